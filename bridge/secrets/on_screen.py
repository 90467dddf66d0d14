"""Masks secrets on a screen."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple
from unicodedata import east_asian_width

from bridge.api.screen import Row, Screen
from bridge.secrets.finding import find

_EDGES = " \xa0│┃║▌█"
_GUTTER = re.compile(rf"[{_EDGES}]*(?:(?<=  )[+-] *)?")  # an indent, a box's side, a diff's sign


class _Piece(NamedTuple):
    row: int
    start: int
    text: str


def mask_screen(screen: Screen) -> Screen:
    """Blot out secrets cell by cell, also where one wraps or changes colour midway."""
    if screen.is_masked:
        return screen
    hidden: dict[int, set[int]] = {}
    for pieces in _readings(screen):
        if found := find("".join([piece.text for piece in pieces])):
            places = [
                (piece.row, at)
                for piece in pieces
                for at in range(piece.start, piece.start + len(piece.text))
            ]
            for row, at in (place for start, end in found for place in places[start:end]):
                hidden.setdefault(row, set()).add(at)
    if not hidden:
        return screen
    rows = (_blot(row, hidden[number]) if number in hidden else row for number, row in enumerate(screen.rows))
    return screen.but(rows=tuple(rows))


def _readings(screen: Screen) -> Iterator[list[_Piece]]:
    """Programs wrap their own lines, short of the edge and with an indent, and a screen does not say where.

    So it is read as it stands, as if every wrap cut a word, and as if only words that fill a line were cut.
    """
    lines = screen.lines()
    wraps = [_may_wrap(line, screen.width) for line in lines]
    newline, space = _Piece(-1, 0, "\n"), _Piece(-1, 0, " ")
    yield [piece for row, line in enumerate(lines) for piece in (_Piece(row, 0, line.rstrip(" ")), newline)]
    for at_spaces in (False, True) if any(wraps) else ():
        pieces = []
        for row, line in enumerate(lines):
            start = gutter.end() if (gutter := _GUTTER.match(line)) else 0
            text = line[start:].rstrip(_EDGES)
            pieces.append(_Piece(row, start, text))
            if not wraps[row] or (at_spaces and " " in text):
                pieces.append(space if wraps[row] else newline)
        yield pieces


def _may_wrap(line: str, width: int) -> bool:
    text = line.rstrip(_EDGES).expandtabs()
    if text and line[len(text) :][:4].strip():  # it reaches the side of a box
        return True
    wide = 0 if text.isascii() else sum(east_asian_width(character) in "WF" for character in text)
    return len(text) + wide >= width - max(6, width // 4)


def _blot(row: Row, hidden: set[int]) -> Row:
    starts = accumulate((len(text) for text, _ in row), initial=0)
    return tuple(
        ("".join("•" if at in hidden else character for at, character in enumerate(text, start)), style)
        for (text, style), start in zip(row, starts, strict=False)
    )
