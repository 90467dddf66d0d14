"""Text that stands in an input box: whose it is, and how to delete it."""

from contextlib import suppress
from functools import partial

from bridge.agents.drivers.terminal import keys
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.kinds.kind import InputBox, Stroke, squeezed
from bridge.agents.running import Running
from bridge.agents.state.session import Phase
from bridge.api.errors import Problem
from bridge.api.screen import Screen
from bridge.gates import rules
from bridge.secrets.on_screen import mask_screen

MOST_STROKES = 400
SCROLLING_ROWS = 4  # a box with fewer shows all that it holds
SURE_LETTERS = 12
_STROKES = (("C-e", "C-u"), ("BSpace",), ("DC",))
_LAST_RESORT = (
    "C-c",
)  # Codex in vim's normal mode takes no other. It would stop a turn, or an unknown agent.


def mark(box: InputBox) -> str:
    return rules.fingerprint(squeezed(box.text))


def in_words(running: Running, screen: Screen) -> str:
    """Masked as a screen, since a secret may wrap."""
    box = running.kind.input_box(mask_screen(screen))
    if box is None or not box.text:
        return "(It cannot be shown.)"
    return f"(It starts further up.)\n{box.text}" if box.is_scrolled else box.text


def box_with(running: Running, screen: Screen, text: str) -> InputBox | None:
    box = running.kind.input_box(screen)
    return box if box and running.kind.shows(box, text) else None


async def note_as_ours(running: Running, text: str, seconds: float = 0) -> None:
    """If the box shows this, perhaps folded, it is cleared once it stands in the way."""
    with suppress(Problem):
        _, box = await keys.until(running, lambda screen: box_with(running, screen, text), seconds)
        # A few letters that somebody is typing may happen to be its end.
        is_sure = box and len(squeezed(box.text)) >= min(len(squeezed(text)), SURE_LETTERS)
        running.left_in_box = mark(box) if box and is_sure else ""


def is_our_own(running: Running, box: InputBox) -> bool:
    """A paste that did not go in, or a prompt from the phone that a stop has put back."""
    return squeezed(running.session.last_typed) == squeezed(box.text) or mark(box) == running.left_in_box


async def clear(running: Running, box: InputBox) -> bool:
    """Whether the box is empty now. It begins only while the box holds this very text."""
    screen = await panes.capture(running.pane)
    now, fruitless = running.kind.input_box(screen), 0
    if now is None or mark(now) != mark(box):
        return False
    for _ in range(MOST_STROKES):
        is_at_rest = running.kind.traits.has_hooks and running.session.phase in (Phase.IDLE, Phase.FAILED)
        strokes = (*_STROKES, _LAST_RESORT) if is_at_rest else _STROKES
        if now is None or not now.text or fruitless >= len(strokes):
            break
        await keys.send(running, screen, Stroke(strokes[fruitless], now.rows))
        screen, changed = await keys.until(running, partial(_differs, running, now), 0.3)
        before, now = now, running.kind.input_box(screen)
        if now and len(now.text) > len(before.text) and len(before.rows) < SCROLLING_ROWS:
            break  # somebody is typing
        fruitless = 0 if changed else fruitless + 1
    running.left_in_box = ""
    return now is not None and not now.text


def _differs(running: Running, before: InputBox, screen: Screen) -> bool:
    box = running.kind.input_box(screen)
    return box is not None and (box.text, len(box.rows)) != (before.text, len(before.rows))
