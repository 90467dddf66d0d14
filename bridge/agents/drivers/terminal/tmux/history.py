"""A pane's screen, or a page of its scrollback, for people to look at."""

import re
from itertools import takewhile
from typing import NamedTuple

from bridge.agents.drivers.terminal.tmux.panes import Pane, tmux
from bridge.api import screen
from bridge.api.errors import Problem
from bridge.api.screen import Screen
from bridge.secrets.on_screen import mask_screen

CONTEXT = 100  # rows beyond a page that are searched too: a secret may begin or end there
_TALLEST = 1000
_FACTS = "pane_pid pane_width pane_height cursor_x cursor_y cursor_flag history_size alternate_on version"
_SKIN_TONE = re.compile("(?=[\U0001f3fb-\U0001f3ff])")


class Dump(NamedTuple):
    text: str
    width: int
    height: int
    cursor: tuple[int, int] | None
    back: int  # rows between this page and the screen
    above: int  # rows of the text that come before the page

    def page(self) -> Screen:
        """With secrets masked."""
        whole = Screen.model_construct(rows=screen.parse(self.text), width=self.width)
        rows = mask_screen(whole).rows[self.above :][: self.height]
        return Screen.model_construct(
            rows=rows,
            width=self.width,
            cursor=self.cursor or (0, 0),
            cursor_shown=bool(self.cursor),
            is_masked=True,
        )


async def dump(pane: Pane, back: int) -> Dump:
    def capture(flags: str, first: int, last: int) -> list[str]:
        return [";", "capture-pane", flags, "-t", pane.id, "-S", str(first), "-E", str(last)]

    facts = " ".join(f"#{{{name}}}" for name in _FACTS.split())
    captures = (*capture("-p", -back - CONTEXT, -back - 1), *capture("-peN", -back, _TALLEST - back))
    head, *lines = (await tmux(pane.socket, "display", "-p", "-t", pane.id, facts, *captures)).split("\n")
    *numbers, version = head.split(" ", 8)
    pid, width, height, x, y, has_cursor, history, is_alternate = map(int, numbers)
    if pid != pane.pid:
        raise Problem("Its terminal now runs something else.")
    reach = 0 if is_alternate else history  # behind a full-screen program lies what ran before it
    if back > reach:
        return await dump(pane, reach)
    start = max(min(history - back, CONTEXT), 1)  # where there is no row above, tmux gives the first one
    above = _needed(lines[start - min(reach - back, CONTEXT) : start])
    text = "\n".join(lines[start - above : start + height + CONTEXT])
    if re.match(r"3\.[0-3]\D?$", version):
        # Here a mark that asks for an emoji widens nothing, and a skin tone takes cells of its own.
        text = _SKIN_TONE.sub("\u200b", text.replace("\ufe0f", ""))
    return Dump(text, width, height, (x, y) if has_cursor and not back else None, back, above)


def _needed(above: list[str]) -> int:
    """How many of these rows could hold the start of a secret that runs into the page."""
    if any("-----BEGIN" in line for line in above):
        return len(above)
    one_word = takewhile(lambda line: " " not in line.strip(" │+-"), reversed(above))
    return min(len(list(one_word)) + 2, len(above))
