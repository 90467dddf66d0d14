"""Reads a dialog off a screen: a menu with a pointer, or a question on the cursor's line.

A dialog that is only quoted has something under it, such as an input box, and has not got the cursor.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bridge.api.screen import Screen
from bridge.gates import rules


class Item(NamedTuple):
    key: str  # its number, or what is typed to choose it; empty in a menu with no numbers
    label: str
    about: str = ""
    pointed_at: bool = False


class Dialog(NamedTuple):
    body: str
    items: tuple[Item, ...]
    rows: range
    footer: str = ""
    typed: bool = False  # it is answered by typing on its last line
    whole: bool = True  # nothing of it is folded away or has scrolled off
    before: str = ""  # what stands above it, which tells one occurrence from the next

    @property
    def mark(self) -> str:
        """Names this dialog wherever its pointer is, and however it is wrapped."""
        labels = [f"{item.key}{item.label}{item.about}" for item in self.items]
        return rules.fingerprint("".join(f"{self.body}{labels}".split()))

    @property
    def occurrence(self) -> str:
        return rules.fingerprint(self.mark, self.before)


_POINTER = "❯›●>▶➜→◉"
_NUMBERED = re.compile(
    rf" *(?P<pointer>[{_POINTER}])?[↑↓ ]*[(\[]?(?P<number>\d{{1,2}})[.)\]] +(?P<label>\S.*)"
)
_HINT = re.compile(r"\b(enter|return|esc|escape)\b|[↑↓⏎]", re.IGNORECASE)
_INPUT_LINE = re.compile(r" *([\w-]+ ?){0,2}[>❯›!$](\s|$)")
_ECHO = re.compile(r"[A-Za-z-]*[>❯›] \S")
_RULE = re.compile(r" *[╭╰┌└]?[─▔━═]{3,}")
_FOLDED = re.compile(
    r"(…|\.\.\.) *\+?(first |last )?\d+ (more |hidden )?(lines?|hidden)|\d+ more lines", re.IGNORECASE
)
_YES_NO = re.compile(
    r"(?:[(\[] *(?P<short>y/n|y/N|Y/n|Y/N)(?:/[\w?]+)* *[)\]]|(?P<long>[(\[] *yes/no\b[^)\]]*[)\]]+\)?)"
    r"|\(Y\)es/\(N\)o(?:/\(\w\)[\w' ]*)*)(?: *[(\[]\w+[)\]])? *[:?>]? *$",
    re.IGNORECASE,
)
_CHOOSE = re.compile(r"(choose|choice|select|option|number|pick|\d ?- ?\d).*[:?>] *$", re.IGNORECASE)
_SCROLLBAR = ("█", "▀", "▄")
_FOOTER_ROWS = 7


def without_scrollbar(screen: Screen) -> list[str]:
    lines = screen.lines()
    return [
        line[:-1] if line.endswith(_SCROLLBAR) and len(line) > screen.width / 2 else line for line in lines
    ]


def content(screen: Screen) -> list[str]:
    """The rows down to the last one that counts. Under a dialog, Gemini has warnings and Claude its name."""
    text = "\n".join(line.replace("\xa0", " ").rstrip() for line in without_scrollbar(screen)).rstrip("\n")
    text = re.sub(r"\n─{3,} .* ─+\Z", "", text).rstrip("\n")
    return re.sub(r"╯\n+⚠ .*(\n+(⚠|  ) .*)*\Z", "╯", text).split("\n")


def read(screen: Screen) -> Dialog | None:
    raw, (column, row) = content(screen), screen.cursor
    is_at_end = screen.cursor_shown and row == len(raw) - 1 and column >= len(raw[-1])
    return (_question(raw, screen.width) if is_at_end else None) or _menu(
        screen, raw, list(map(_unframed, raw))
    )


def _unframed(line: str) -> str:
    """The sides of a box become spaces, so that columns stay where they were."""
    return re.sub(r"^ ?[│┃](?: [│┃])?|(?:[│┃] +)?[│┃]$", lambda side: " " * len(side[0]), line).rstrip()


def _question(lines: list[str], width: int) -> Dialog | None:
    first = len(lines) - 1
    while first and len(lines[first - 1]) >= width - 1 and not _RULE.match(lines[first - 1]):
        first -= 1  # the line was wrapped
    asked = "".join(line.ljust(width) for line in lines[first:]).rstrip()
    if re.match(r" *[>❯›] ", asked):
        return None  # somebody is typing a message that ends like a question
    if found := _YES_NO.search(asked):
        keys = ("yes", "no") if found["long"] else ("y", "n")
        items, top = (Item(keys[0], "Yes"), Item(keys[1], "No")), len(lines)
    elif _CHOOSE.search(asked) and (listed := _numbered(lines[:first], 1)):
        items, top = tuple(listed[0]), listed[1]  # type: ignore[assignment]
    else:
        return None
    start = _start_without_frame(lines, min(top, first))
    shown = [*lines[start : min(top, first)], asked]
    # With no frame, it is whole if its paragraph begins on the screen.
    whole = start > 0 or "" in lines[:top] or len(lines) < 15
    return _dialog(lines, shown, items, range(start, len(lines)), whole)._replace(typed=True)


def _start_without_frame(lines: Sequence[str], top: int) -> int:
    """Back to a rule or to the echo of a prompt. Never inside the last paragraph, which may be a command."""
    while top and not lines[top - 1]:
        top -= 1
    paragraph = next((row for row in range(top - 1, -1, -1) if not lines[row]), 0)
    return next(
        (row for row in range(paragraph, -1, -1) if _RULE.match(lines[row]) or _ECHO.match(lines[row])), 0
    )


def _numbered(lines: Sequence[str], footer_rows: int) -> tuple[list[Item], int, int] | None:
    """The last run of numbered options, with the rows where it starts and ends."""
    rows = [row for row, line in enumerate(lines) if _NUMBERED.match(line)]
    if not rows:
        return None
    items: list[Item] = []
    start = end = len(lines)
    for row in reversed(rows):
        found = _NUMBERED.match(lines[row])
        assert found
        indent = found.start("label")
        more = row + 1
        while more < start and len(lines[more]) - len(lines[more].lstrip()) > found.start("number"):
            more += 1
        between = "".join(lines[more:start]).strip(" ─")
        if items and (int(found["number"]) != int(items[0].key) - 1 or between):
            break
        label, about = _label([found["label"], *(line[indent - 2 :] for line in lines[row + 1 : more])])
        items.insert(0, Item(found["number"], label, about, bool(found["pointer"])))
        start, end = row, end if len(items) > 1 else more
    below = sum(bool(line) for line in lines[end:])
    return (items, start, end) if len(items) > 1 and below <= footer_rows else None


def _label(rows: list[str]) -> tuple[str, str]:
    """A description stands in a second column, or starts a new sentence on the next row."""
    label, *about = re.split(r" {2,}", rows[0], maxsplit=1)
    for row in (row.strip() for row in rows[1:]):
        if about or row[:1].isupper():
            about.append(row)
        else:
            label += f" {row}"
    return label, " ".join(" ".join(about).split())


def _unnumbered(lines: Sequence[str]) -> tuple[list[Item], int, int] | None:
    """A paragraph of one-line options, one of them behind a pointer, with a hint about keys under it."""
    pointed = [row for row, line in enumerate(lines) if re.match(r" *[❯›▶➜◉] \S", line)]
    if not pointed:
        return None
    indent = len(lines[pointed[-1]]) - len(lines[pointed[-1]].lstrip()) + 2
    start, end = pointed[-1], pointed[-1] + 1
    while start and re.match(rf" {{{indent}}}\S", lines[start - 1]):
        start -= 1
    while end < len(lines) and re.match(rf" {{{indent}}}\S", lines[end]):
        end += 1
    items = [Item("", lines[row][indent:], "", row == pointed[-1]) for row in range(start, end)]
    below = [line for line in lines[end:] if line]
    is_a_form = any(
        re.search(r":  +\S", item.label) for item in items
    )  # its rows are fields, with their values
    return (items, start, end) if len(items) > 1 and 0 < len(below) <= 2 and not is_a_form else None


def _menu(screen: Screen, raw: list[str], lines: list[str]) -> Dialog | None:
    listed = _numbered(lines, _FOOTER_ROWS)
    if not (listed and any(item.pointed_at for item in listed[0])):
        listed = _unnumbered(lines)
    if listed is None:
        return None
    items, top, end = listed
    under = [line for line in lines[end:] if line.strip(" ▲▼↑↓") and not re.match(" ?[╰└]", line)]
    # Nothing but the dialog itself can stand in a frame that goes round it and ends the screen.
    is_framed = re.match(" ?[╰└]", raw[-1]) and all(re.match(" ?[│┃]", line) for line in raw[top:-1])
    footer = " ".join(" ".join(under[-3:]).split())
    if (
        sum(item.pointed_at for item in items) != 1
        or any(re.match(r"\[.\]", item.label) for item in items)  # ticking boxes takes the key toolbar
        or (not is_framed and any(_INPUT_LINE.match(line) or _RULE.match(line) for line in under))
        or (under and not _HINT.search(footer))
        or (screen.cursor_shown and under and not top <= screen.cursor[1] < len(lines))
        or (screen.cursor_shown and screen.cursor[1] > len(lines))
    ):
        return None
    # What a dialog holds is indented, so no text in it can pass for its top edge.
    above = range(top - 1, -1, -1)
    edge = next((row for row in above if lines[row][:1].strip(" ╌") or raw[row].startswith(" ╭")), None)
    start, whole = edge or 0, edge is not None or not lines[0]
    if not lines[top].startswith(" ") and not any(line.startswith(" ") for line in lines[start:top]):
        start = _start_without_frame(lines, top)
    return _dialog(lines, lines[start:top], tuple(items), range(start, len(lines)), whole)._replace(
        footer=footer
    )


def _dialog(
    lines: Sequence[str], shown: Sequence[str], items: tuple[Item, ...], rows: range, whole: bool
) -> Dialog:
    kept = [line for line in shown if line.strip(" ▲▼↑↓") and not re.fullmatch(r"[ ╭╮╰╯┌┐─▔╌━═]+", line)]
    indent = min((len(line) - len(line.lstrip()) for line in kept), default=0)
    body = "\n".join(line[indent:] for line in kept)
    before = re.sub(r"\d+[smh]\b|[\W\d_]", "", " ".join(lines[: rows.start]))[
        -200:
    ]  # no spinner and no clock
    return Dialog(body, items, rows, whole=whole and not _FOLDED.search(body), before=before)


def glance(screen: Screen, spinners: bool = True) -> str:
    """Names what a screen shows, apart from its clocks, and if need be from what spins or counts seconds."""
    text = re.sub(r"\d\d?:\d\d(:\d\d)?| +$", "", "\n".join(screen.lines()), flags=re.MULTILINE)
    lit = [[run for run, style in row if style.reverse or style.bg is not None] for row in screen.rows]
    if not spinners:
        text = re.sub(r"[\u2800-\u28ff✢-✽]|\d+s\b", "", text)
    return rules.fingerprint(text, [re.sub(r"[^A-Za-z]", "", "".join(runs)) for runs in lit])
