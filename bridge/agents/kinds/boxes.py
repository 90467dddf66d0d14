"""Finds an input box by the cursor and by the mark at its start. Lines and shades round it come and go."""

import re

from bridge.agents.kinds.kind import InputBox
from bridge.api.screen import Screen

_SCROLLED = re.compile(r"─+ ↑ \d+ more")


def marked_box(screen: Screen, mark: str) -> InputBox | None:
    """Its later rows are indented to the width of the mark, and a placeholder is dim."""
    lines, (column, row) = screen.lines(), screen.cursor
    top = next((above for above in range(row, -1, -1) if not _goes_on(lines[above])), None)
    if top is None or column < len(mark):
        return None
    is_scrolled = bool(_SCROLLED.match(lines[top])) and top < row
    if is_scrolled:
        top += 1
    elif not f"{lines[top]} ".startswith(mark):
        return None
    rows = range(top, _end(lines, row))
    runs = [run for number in rows for run in (*screen.rows[number], ("\n", None))]
    # A hint begins at the cursor, whose own cell is not dim.
    after = "".join(" " * len(text) if style.dim else text for text, style in screen.rows[row])[column + 1 :]
    has_hint = lines[row][column + 1 :].strip() and not after.strip()
    typed = "".join(text for text, style in runs if not (has_hint and style and (style.dim or style.reverse)))
    return InputBox(re.sub(r" *\n {0,2}", "\n", typed.removeprefix(mark[0])).strip(), rows, is_scrolled)


def _goes_on(line: str) -> bool:
    return line.startswith("  ") or not line.strip()


def _end(lines: list[str], cursor_row: int) -> int:
    """At a line across the screen, or else at the gap above the footer, which is the last paragraph."""
    below = range(cursor_row + 1, len(lines))
    edge = next((row for row in below if not _goes_on(lines[row])), None)
    if edge is not None and lines[edge].startswith("─"):
        return edge
    written = [row for row in below[: None if edge is None else edge - below.start] if lines[row].strip()]
    while len(written) > 1 and written[-1] - written[-2] == 1:
        written.pop()
    return max([cursor_row, *written[:-1]]) + 1
