"""Changes as a screen to draw."""

import re
from collections.abc import Iterator
from itertools import islice

from wcwidth import wcwidth

from bridge.api.captures import Changes
from bridge.api.screen import RGB, Row, Screen, Style
from renderers.text.message import counted, visible

COLUMNS, ROWS = 80, 72  # as much as can be read in a photo
FILES = 6
_GUTTER = 6
_TITLE = Style(fg=15, bg=RGB | 0x30363D, bold=True)
_QUIET = Style(dim=True)
_SIGNS = {"+": Style(fg=RGB | 0xB8F0C0, bg=RGB | 0x14391F), "-": Style(fg=RGB | 0xFFC4C0, bg=RGB | 0x4A1A1E)}
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@")


def screen(changes: Changes) -> Screen:
    """The first files, each with a fair share of the rows."""
    sections = changes.patch.split(b"\ndiff --git ", FILES)[:FILES]
    drawn = [
        list(islice(_rows(section[: 1 << 16].decode(errors="replace")), ROWS + 1)) for section in sections
    ]
    share = next(most for most in range(ROWS, 0, -1) if sum(min(len(rows), most) for rows in drawn) <= ROWS)
    shown: list[Row] = []
    for rows in drawn:
        shown += rows if len(rows) <= share else [*rows[: share - 1], ((f"{'…':>{_GUTTER - 1}}", _QUIET),)]
    if (rest := changes.files - len(drawn)) > 0:
        shown.append(((f"and {counted(rest, 'more file')}", _QUIET),))
    return Screen(rows=tuple(shown), width=COLUMNS)


def _rows(section: str) -> Iterator[Row]:
    head, _, body = section.removesuffix("\n").partition("\n@@")
    first, *facts = head.removeprefix("diff --git ").split("\n")
    moved = [fact.split(" ", 2)[2] for fact in facts if fact.startswith("rename ")]
    name = " → ".join(moved) or re.sub('^("?)b/', r"\1", first[len(first) // 2 + 1 :])
    kinds = {"new file": "new", "deleted": "deleted", "new mode": "mode changed", "Binary": "binary or large"}
    notes = [kind for start, kind in kinds.items() if any(fact.startswith(start) for fact in facts)]
    for piece in _wrapped(" · ".join([name, *notes]), COLUMNS - 1):
        yield ((f" {piece}", _TITLE),)
    old = new = 0
    for line in f"@@{body}".split("\n") if body else ():
        if hunk := _HUNK.match(line):
            if old or new:
                yield ((f"{'⋮':>{_GUTTER - 1}}", _QUIET),)
            old, new = int(hunk[1]), int(hunk[2])
        elif (sign := line[:1]) != "\\":
            number = str(old if sign == "-" else new)
            old, new = old + (sign != "+"), new + (sign != "-")
            for piece in _wrapped(line[1:].removesuffix("\r"), COLUMNS - _GUTTER - 2):
                yield (f"{number:>{_GUTTER - 1}} ", _QUIET), (f"{sign} {piece}", _SIGNS.get(sign, Style()))
                number = ""


def _wrapped(text: str, width: int) -> Iterator[str]:
    """In pieces of exactly this many cells."""
    piece, used = "", 0
    for character in visible(text[: width * ROWS].expandtabs(4)):
        cells = wcwidth(character)
        if used + cells > width:
            yield piece + " " * (width - used)
            piece, used = "", 0
        piece, used = piece + character, used + cells
    yield piece + " " * (width - used)
