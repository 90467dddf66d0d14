"""A terminal screen as rows of styled text, and the parser for `tmux capture-pane -e`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from bridge.api.values import Value

RGB = 1 << 24  # set on a true colour; below it, a colour is an index into the 256 of a terminal


class Style(NamedTuple):
    fg: int | None = None
    bg: int | None = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: int = 0  # 1 single, 2 double, 3 curly, 4 dotted, 5 dashed
    reverse: bool = False
    hidden: bool = False
    strike: bool = False
    overline: bool = False
    underline_colour: int | None = None


Run = tuple[str, Style]
Row = tuple[Run, ...]


class Screen(Value):
    rows: tuple[Row, ...]
    width: int
    cursor: tuple[int, int] = (0, 0)  # column, row
    cursor_shown: bool = False
    is_masked: bool = False  # so that it is not searched again on its way out

    def lines(self) -> list[str]:
        return ["".join(text for text, _ in row) for row in self.rows]


# Escape sequences, of which only colours and line drawing count, and controls other than the tab.
_CONTROL = re.compile(
    r"(\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~]?)|[\0-\x08\x0b-\x1f\x7f-\x9f])"
)
_SETS_STYLE = re.compile(r"\x1b\[(?:\d{0,9}[;:])*\d{0,9}m")
_SHIFTS = {"\x0e": True, "\x1b(0": True, "\x0f": False, "\x1b(B": False}
_LINE_DRAWING = str.maketrans("+,-.0`abcdefghijklmnopqrstuvwxyz{|}~", "→←↑↓▮◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

# What each code changes.
_CODES: dict[str, dict[str, Any]] = {
    "": Style()._asdict(),  # 0, without its leading zeros
    **{
        str(code + off): {name: not off}
        for code, name in ((3, "italic"), (7, "reverse"), (8, "hidden"), (9, "strike"))
        for off in (0, 20)
    },
    "1": {"bold": True},
    "2": {"dim": True},
    "22": {"bold": False, "dim": False},
    **{f"4:{kind}": {"underline": kind} for kind in range(6)},
    "4": {"underline": 1},
    "21": {"underline": 2},
    "24": {"underline": 0},
    "53": {"overline": True},
    "5:3": {"overline": True},  # as tmux writes it
    "55": {"overline": False},
    **{
        str(first + bright * 60 + colour): {name: bright * 8 + colour}
        for first, name in ((30, "fg"), (40, "bg"))
        for bright in (0, 1)
        for colour in range(8)
    },
    "39": {"fg": None},
    "49": {"bg": None},
    "59": {"underline_colour": None},
}
_COLOURS = {"38": "fg", "48": "bg", "58": "underline_colour"}


def parse(dump: str) -> tuple[Row, ...]:
    """tmux does not repeat attributes on a new line, so the state runs through the whole dump."""
    style, drawing = Style(), False
    rows = []
    for line in dump.removesuffix("\n").split("\n"):
        runs = []
        for index, piece in enumerate(_CONTROL.split(line)):
            if index % 2 == 0:
                if piece:
                    runs.append((piece.translate(_LINE_DRAWING) if drawing else piece, style))
            elif piece in _SHIFTS:
                drawing = _SHIFTS[piece]
            elif len(piece) < 200:
                style = _restyle(style, piece)
        rows.append(tuple(runs))
    return tuple(rows)


@lru_cache(maxsize=4096)
def _restyle(style: Style, sequence: str) -> Style:
    if not _SETS_STYLE.fullmatch(sequence):
        return style
    changes: dict[str, Any] = {}
    codes = iter(sequence[2:-1].split(";"))
    for code in codes:
        head, *parts = code.split(":")
        if head in _COLOURS:
            if len(parts) > 4:
                del parts[1]  # the colour space
            changes[_COLOURS[head]] = _colour(iter(parts) if parts else codes)
        else:
            changes |= _CODES.get(code.lstrip("0"), {})
    return style._replace(**changes)


def _colour(codes: Iterator[str]) -> int:
    colour, is_true = 0, next(codes, "") == "2"
    for _ in range(3 if is_true else 1):
        colour = colour << 8 | int(next(codes, "") or 0) & 255
    return colour | RGB if is_true else colour
