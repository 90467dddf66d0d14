"""Secrets in tables, beside a secret's name or under one."""

import re
from collections.abc import Generator, Iterator
from typing import NamedTuple

from bridge.secrets import appearance, names
from bridge.secrets.appearance import Span
from bridge.secrets.names import Strength

LONGEST_LINE = 2000
_BARS = re.compile(r"(?:^|(?<= ))\||\|(?= |$)|(?<=\w)\|(?=\w)")
_SEPARATORS = (
    _BARS,
    re.compile("\t"),
    re.compile(r',(?=[^"]*+(?:"[^"]*+"[^"]*+)*+$)'),
    re.compile(r"(?<=\S) {2,}"),
)
_NAME_CELL = re.compile(rf"(?:{names.HINT})[\w -]{{0,30}}+[`*\"]{{0,2}}(?: *[|\t]|,\w|  |\r?$)", re.MULTILINE)
_RULE = re.compile(r"[\s|+:=\u2500-\u257f-]*")
_LABEL = re.compile(r"[A-Za-z][\w.-]*(?: [\w()-]+){0,3}")


class _Cell(NamedTuple):
    text: str
    start: int


def find(text: str, lower: str) -> Iterator[Span]:
    end = table_end = 0
    while found := _NAME_CELL.search(lower, end):
        start = text.rfind("\n", end, found.start()) + 1 or end
        end = _line_end(text, found.start())
        line = text[start:end]
        separator = (
            next((separator for separator in _SEPARATORS if separator.search(line)), None)
            if len(line) < LONGEST_LINE
            else None
        )
        if separator:
            cells = _cells(line, start, separator)
            if separator is _BARS or len(cells) == 2:
                yield from _beside(cells, is_drawn=separator is _BARS)
            if start >= table_end and all(map(_is_a_heading, cells)):
                table_end = yield from _below(text, end, cells, separator)
        end += 1


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _cells(line: str, offset: int, separator: re.Pattern[str]) -> list[_Cell]:
    cells, position = [], 0
    for start, end in [*(found.span() for found in separator.finditer(line)), (len(line), 0)]:
        raw = line[position:start]
        text = re.sub(r"^(\*\*)?([`\"]?)(.*?)\2(?(1)\*\*)$", r"\3", raw.strip())
        cells.append(_Cell(text, offset + position + raw.find(text)))
        position = end
    return cells


def _is_a_heading(cell: _Cell) -> bool:
    return not cell.text or bool(_LABEL.fullmatch(cell.text) and not appearance.is_like_a_password(cell.text))


def _strength(cell: _Cell) -> Strength:
    return names.strength(cell.text) if _LABEL.fullmatch(cell.text) else Strength.NONE


def _beside(cells: list[_Cell], is_drawn: bool) -> Iterator[Span]:
    for place, cell in enumerate(cells):
        if strength := _strength(cell):
            for distance, other in enumerate(cells[place + 1 : place + 3]):
                # A capitalised word is more likely the next column's heading.
                is_heading = other.text.istitle() or other.text.isupper() or "_" in other.text
                is_its_value = is_drawn and not distance and not is_heading and not cell.text.islower()
                if _is_secret(other.text, strength, is_its_value):
                    yield other.start, other.start + len(other.text)


def _below(
    text: str, position: int, heading: list[_Cell], separator: re.Pattern[str]
) -> Generator[Span, None, int]:
    """Returns where the table ends."""
    columns = {place: strength for place, cell in enumerate(heading) if (strength := _strength(cell))}
    is_a_setting = any(cell.text.isupper() and "_" in cell.text for cell in heading)
    while columns and not is_a_setting and position < len(text):
        start, position = position + 1, _line_end(text, position + 1)
        line = text[start:position]
        if line.strip() and _RULE.fullmatch(line):
            continue
        cells = _cells(line, start, separator) if len(line) < LONGEST_LINE else []
        if len(cells) != len(heading):
            return start
        for place, strength in columns.items():
            is_column = heading[place].text.lower() in ("password", "passphrase") and place > 1
            if _is_secret(cells[place].text, strength, is_column and separator is _BARS):
                yield cells[place].start, cells[place].start + len(cells[place].text)
    return position


def _is_secret(value: str, strength: Strength, is_its_value: bool) -> bool:
    if len(value) < 4 or " " in value or appearance.stands_in(value):
        return False
    if strength is Strength.WEAK:
        return appearance.is_random(value) and not value.startswith(("AAAA", "SHA256:"))
    is_plain = value.isalnum() and not appearance.names_a_variable(value)
    return appearance.is_like_a_password(value) or (is_its_value and strength is Strength.SURE and is_plain)
