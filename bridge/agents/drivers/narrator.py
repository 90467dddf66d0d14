"""Follows a transcript as it grows."""

import os
from contextlib import suppress

from bridge.agents.kinds import transcripts
from bridge.agents.kinds.kind import Kind
from bridge.agents.state.entries import Began, Entry, HitLimit, Listed, Used

MOST_BYTES = 4 << 20  # of one turn that was under way before we came, or of one reading
UNKNOWN_SHAPE = (LookupError, TypeError, AttributeError, ValueError, OSError)


def entries_of(kind: Kind, record: transcripts.Json | None) -> list[Entry]:
    with suppress(*UNKNOWN_SHAPE):
        return list(filter(_is_sound, kind.entries(record))) if record else []
    return []


def _is_sound(entry: Entry) -> bool:
    return isinstance(entry, Listed | Used | HitLimit) or all(
        isinstance(value, str | bool) for value in vars(entry).values()
    )


class Narrator:
    def __init__(self) -> None:
        self._path = ""
        self._position = 0

    def news(self, kind: Kind, path: str) -> list[Entry]:
        if path != self._path:
            self._path, self._position = path, _start_of_the_last_turn(kind, path)
        with suppress(OSError):
            if os.stat(path).st_size != self._position:
                return self._read(kind)
        return []

    def _read(self, kind: Kind) -> list[Entry]:
        with open(self._path, "rb") as file:
            if not 0 <= file.seek(0, 2) - self._position <= MOST_BYTES:  # it was written anew, or has leapt
                self._position = _start_of_the_last_turn(kind, self._path)
            file.seek(self._position)
            block = file.read(MOST_BYTES)
        whole = block[: block.rfind(b"\n") + 1]
        self._position += len(whole) or (MOST_BYTES if len(block) == MOST_BYTES else 0)
        return [entry for line in whole.split(b"\n") for entry in entries_of(kind, transcripts.parsed(line))]


def _start_of_the_last_turn(kind: Kind, path: str) -> int:
    position = read = 0
    for position, line in transcripts.lines_from_the_end(path):
        read += len(line) + 1
        if read > MOST_BYTES or Began() in entries_of(kind, transcripts.parsed(line)):
            return position
    return position
