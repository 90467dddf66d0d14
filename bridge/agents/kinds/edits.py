"""An edit as a card shows it: with line numbers, and a few lines round each change."""

import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from bridge import secrets
from bridge.repo.file_check import has_secret_name

CONTEXT_LINES = 2
MASKED_ALONG_LINES = 60  # on each side, where the name of a secret or the start of a key may stand
LARGEST = 1 << 20
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


class _Row(NamedTuple):
    sign: str
    number: int
    text: str


def numbered(path: str, diff: str) -> str:
    """Of a unified diff. Whatever is not one stays as it is."""
    if not _HUNK.match(diff):
        return diff
    hunks: list[list[_Row]] = []
    old = new = 0
    for line in diff.removesuffix("\n").split("\n"):
        if found := _HUNK.match(line):
            old, new = int(found[1]), int(found[2])
            hunks.append([])
        elif line[:1] in ("", " ", "-", "+"):
            sign = line[:1] or " "
            hunks[-1].append(_Row(sign, old if sign == "-" else new, line[1:]))
            old, new = old + (sign != "+"), new + (sign != "-")
        else:
            hunks[-1].append(_Row("!", new, line))
    return "\n…\n".join(_shown(rows, 0 if has_secret_name(path) else CONTEXT_LINES) for rows in hunks)


def replacing(path: str, old: str, new: str) -> str:
    """As the file stands now. The two texts alone, unless the old one stands there just once."""
    before = "" if has_secret_name(path) else _text(Path(path))
    was, will_be = (text.removesuffix("\n").split("\n") for text in (before, before.replace(old, new, 1)))
    if not old or before.count(old) != 1 or was == will_be:
        sides = [_Row(sign, 0, line) for sign, text in (("-", old), ("+", new)) for line in text.split("\n")]
        return "\n".join(f"{row.sign} {row.text}" for row in _masked(sides))
    head = _alike(was, will_be)
    tail = _alike(was[head:][::-1], will_be[head:][::-1])
    end = len(will_be) - tail
    ranges = (
        (" ", will_be, range(max(head - MASKED_ALONG_LINES, 0), head)),
        ("-", was, range(head, len(was) - tail)),
        ("+", will_be, range(head, end)),
        (" ", will_be, range(end, min(end + MASKED_ALONG_LINES, len(will_be)))),
    )
    return _shown(
        [_Row(sign, at + 1, lines[at]) for sign, lines, places in ranges for at in places], CONTEXT_LINES
    )


def _alike(one: list[str], other: list[str]) -> int:
    """How many lines they start with in common."""
    return sum(takewhile(bool, map(str.__eq__, one, other, strict=False)))


def _masked(rows: list[_Row]) -> list[_Row]:
    """Each side as the text that it is, since numbers and signs would come between a name and its value."""
    result = list(rows)
    for other in "+-":
        side = [at for at, row in enumerate(rows) if row.sign != other]
        for at, text in zip(side, secrets.mask_together([rows[at].text for at in side], "\n"), strict=True):
            if text != rows[at].text:
                result[at] = rows[at]._replace(text=text)
    return result


def _shown(rows: list[_Row], context: int) -> str:
    changed = [at for at, row in enumerate(rows) if row.sign != " "]
    near = {at + step for at in changed for step in range(-context, context + 1)}
    return "\n".join(
        f"{row.number} {row.sign} {row.text}" for at, row in enumerate(_masked(rows)) if at in near
    )


def _text(path: Path) -> str:
    """A link may lead to a file of secrets, whatever its own name."""
    with suppress(OSError, ValueError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= LARGEST:
            return path.read_bytes().decode()
    return ""
