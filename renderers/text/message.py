"""A chat message as text and styles, never as markup, so nothing in the text can change its meaning."""

import re
import time
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bridge.api.values import Ref
from renderers.text.actions import Action, AgentVerb, Command, OnAgent

UNITS = 4096  # of UTF-16, in one message
ENTITIES = 100  # Telegram ignores any more
FOLD = "expandable_blockquote"
QUOTES = ("blockquote", FOLD)
LISTED = 90  # buttons in a column; a keyboard holds 100


class Span(NamedTuple):
    text: str
    styles: tuple[str, ...] = ()  # Telegram's entity types
    language: str = ""
    is_advice: bool = False  # gonogo's own words, in which a command may be tapped
    at: int = 0  # the moment that a "date_time" stands for


class Button(NamedTuple):
    label: str
    action: Action
    tone: str = "plain"


@dataclass(frozen=True)
class Message:
    spans: Sequence[Span]
    buttons: Sequence[Sequence[Button]] = ()
    ring: bool = False
    pin: bool = False
    file: tuple[str, bytes] | None = None  # its name and content; it arrives first
    signature: Span | None = None  # stands under it if it takes several messages
    wants_reply: bool = False


class Entity(NamedTuple):
    type: str
    offset: int
    length: int
    language: str
    at: int = 0


class Part(NamedTuple):
    text: str
    entities: tuple[Entity, ...]


def plain(text: str, buttons: Sequence[Sequence[Button]] = (), ring: bool = False) -> Message:
    return Message([advice(text)], buttons, ring)


def advice(text: str) -> Span:
    return Span(text, is_advice=True)


def bold(text: str) -> Span:
    return Span(text, ("bold",))


def block(text: str, language: str = "") -> Span:
    return Span(text, ("pre",), language)


def quoted(spans: Sequence[Span], is_folded: bool = False) -> list[Span]:
    style = FOLD if is_folded else "blockquote"
    return [
        span._replace(styles=(style, *(one for one in span.styles if one not in QUOTES))) for span in spans
    ]


def is_long(text: str) -> bool:
    """More than a glance takes in."""
    return len(text) > 700 or text.count("\n") >= 14


def when(at: float) -> Span:
    """The phone shows it in its own zone."""
    return Span(moment(at), ("date_time",), at=int(at))


def row(*pieces: Span | str) -> list[Span]:
    return [Span(piece) if isinstance(piece, str) else piece for piece in pieces]


def lines(*rows: Span | Sequence[Span] | str) -> list[Span]:
    """Each row on a line of its own. Empty ones are left out."""
    spans: list[Span] = []
    for line in rows:
        pieces = _pieces(line)
        if any(piece.text for piece in pieces):
            spans += [Span("\n"), *pieces] if spans else pieces
    return spans


def _pieces(line: Span | Sequence[Span] | str) -> Sequence[Span]:
    return row(line) if isinstance(line, str | Span) else line


def grid(buttons: Sequence[Button], width: int = 2) -> list[list[Button]]:
    return [list(buttons[start : start + width]) for start in range(0, len(buttons), width)]


def column(buttons: Iterable[Button]) -> list[list[Button]]:
    return [[button] for button in buttons][:LISTED]


def command(label: str, name: str, arguments: str = "") -> Button:
    """A button that does what typing the command would."""
    return Button(label, Command(name=name, arguments=arguments))


def on_agent(label: str, verb: AgentVerb, agent: Ref) -> Button:
    return Button(label, OnAgent(agent=agent, verb=verb))


def counted(number: int, thing: str) -> str:
    return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"


def and_more(left_out: int) -> str:
    return f"and {left_out:,} more" if left_out > 0 else ""


def clock(moment: float) -> str:
    return time.strftime("%H:%M", time.localtime(moment))


def moment(at: float) -> str:
    """With its day, unless that is plain."""
    return (
        clock(at) if abs(time.time() - at) < 20 * 3600 else time.strftime("%d %b %H:%M", time.localtime(at))
    )


# Blanks and marks outside the control and format categories that show as nothing, or that Telegram drops.
_UNSEEN = re.compile(
    "[\u030a\u0333\u033f\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)


def visible(text: str) -> str:
    """Text that shows every character it has, and cannot push its end out of sight."""

    def show(found: re.Match[str]) -> str:
        character = found[0]
        if character == "\t":
            return "⇥"
        hidden = unicodedata.category(character)[0] in "CZ" or _UNSEEN.match(character)
        return f"⟨U+{ord(character):04X}⟩" if hidden else character

    text = re.sub(r"[^\n -~]", show, text)
    text = re.sub(r" {60,}", lambda run: f" ⟨{len(run[0])} spaces⟩ ", text)
    return re.sub(r"\n(?: *\n){4,}", lambda run: f"\n⟨{run[0].count('\n') - 1} empty lines⟩\n", text)


def in_order(text: str) -> str:
    """Shows the characters that would make other text read backwards."""
    return re.sub("[\u202a-\u202e\u2066-\u2069]", lambda found: visible(found[0]), text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "⏎")


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split(spans: Iterable[Span], most: int | None = None) -> list[Part]:
    """As many messages as it takes, cut at line ends where possible, with each style carried over."""
    parts: list[Part] = []
    text, used = "", 0
    entities: list[Entity] = []
    for span in spans:
        whole, start = span.text.expandtabs(4), 0  # Telegram would turn a tab into one space
        while start < len(whole):
            room = UNITS - used if len(entities) + len(span.styles) <= ENTITIES else 0
            piece = _fitting(whole, start, room)
            _add_styles(entities, span, used, piece)
            text, used, start = text + piece, used + units(piece), start + len(piece)
            if start < len(whole):
                parts.append(Part(text, tuple(entities)))
                text, used, entities = "", 0, []
                if len(parts) == most:
                    rest = Part(f"… The rest is left out, as this took more than {most} messages.", ())
                    return [part for part in (*parts, rest) if part.text.strip()]
    parts.append(Part(text, tuple(entities)))
    return [part for part in parts if part.text.strip()]


def _add_styles(entities: list[Entity], span: Span, offset: int, piece: str) -> None:
    """The spans of a quote make one quote."""
    for style in span.styles:
        going_on = (
            number
            for number, old in enumerate(entities)
            if old.type == style and old.offset + old.length == offset
        )
        if style in QUOTES and (number := next(going_on, None)) is not None:
            entities[number] = entities[number]._replace(length=entities[number].length + units(piece))
        elif piece.strip():
            entities.append(Entity(style, offset, units(piece), span.language * (style == "pre"), span.at))


def _fitting(text: str, start: int, room: int) -> str:
    piece = (
        text[start : start + room].encode("utf-16-le", "replace")[: room * 2].decode("utf-16-le", "ignore")
    )
    if start + len(piece) == len(text):
        return piece
    for separator in "\n ":
        end = piece.rfind(separator) + 1
        if len(piece) - end < UNITS // 4:  # with little room left, this moves all of it to the next message
            return piece[:end]
    return piece
