"""A place in a log that others append to, and sometimes truncate, trim or replace."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

KNOWN_LINES = 50
READ_BYTES = 8 << 20  # of a longer backlog, only the end is read


class Cursor(NamedTuple):
    offset: int = 0
    known: Sequence[tuple[int, int]] = ()  # the length and checksum of the last lines before it


def advance(path: Path, cursor: Cursor) -> tuple[list[bytes], Cursor]:
    """The whole lines that are new, and the place after them."""
    try:
        with path.open("rb") as log:
            intact = _is_intact(log, cursor)
            size, wanted = log.seek(0, 2), cursor.offset if intact else 0
            start = log.seek(max(wanted, size - READ_BYTES))
            if start > wanted:
                start += len(log.readline(READ_BYTES))
            data = log.read(max(0, size - start))
    except OSError:
        return [], cursor
    *ended, rest = data.split(b"\n")
    lines = [line + b"\n" for line in ended]
    if _is_whole(rest):
        lines.append(rest)
    keys = [_key(line) for line in (lines[-KNOWN_LINES:] if intact else lines)]
    known = [*(cursor.known if intact and start == wanted else ()), *keys][-KNOWN_LINES:]
    new = lines if intact else lines[_already_read(keys, list(cursor.known)) :]
    return [line for line in new if line.strip()], Cursor(start + sum(map(len, lines)), tuple(known))


def _is_whole(rest: bytes) -> bool:
    """A line with no end is still being written, unless it is a whole JSON object."""
    try:
        return isinstance(json.loads(rest), dict)
    except ValueError, RecursionError:
        return False


def _key(line: bytes) -> tuple[int, int]:
    return len(line), zlib.crc32(line)


def _is_intact(log: BinaryIO, cursor: Cursor) -> bool:
    """Its size does not tell: a truncated log may since have grown past the old place."""
    log.seek(cursor.offset - sum(length for length, _ in cursor.known))
    return all(_key(log.read(key[0])) == key for key in cursor.known)


def _already_read(keys: list[tuple[int, int]], known: list[tuple[int, int]]) -> int:
    """How many lines of a rewritten log are left from the old one."""
    for kept in range(len(known), 0, -1):  # its start was trimmed
        if keys[:kept] == known[-kept:]:
            return kept
    older = keys.index(known[0]) if len(known) == KNOWN_LINES and known[0] in keys else 0
    same = [now == then for now, then in zip(keys[older:], known, strict=False)]  # its end was cut
    return older + [*same, False].index(False)
