"""The two ends of an agent's transcript, which may be far too large to read whole."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from bridge.runtime import surrogates

Json = dict[str, Any]

TAIL_BYTES = 256 << 10
LONGEST_LINE = 2 << 20  # a longer one holds a picture or a file, and nobody's words
MOST_SEARCHED = 200 << 20


def parsed(line: bytes) -> Json | None:
    """None for a line that is damaged, or half written."""
    with suppress(ValueError, RecursionError):
        record = json.loads(surrogates.mended(line) if b"\\ud" in line else line)
        return record if isinstance(record, dict) else None
    return None


def lines_from_the_end(path: str) -> Iterator[tuple[int, bytes]]:
    """Each with the place at which it starts."""
    with suppress(OSError), open(path, "rb") as file:
        position = size = file.seek(0, 2)
        rest: bytes | None = b""  # None: inside a line that is too long
        while position and size - position < MOST_SEARCHED:
            end, position = position, max(position - (1 << 16 if rest is not None else 1 << 20), 0)
            file.seek(position)
            block = file.read(end - position)
            if rest is None:
                if (cut := block.rfind(b"\n")) < 0:
                    continue
                block, rest = block[:cut], b""
            first, *lines = (block + rest).split(b"\n")
            start = position + len(block) + len(rest) + 1
            for line in reversed(lines):
                start -= len(line) + 1
                yield start, line
            rest = first if len(first) <= LONGEST_LINE else None
        if rest and not position:
            yield 0, rest


def newest_first(path: str, most_bytes: int = TAIL_BYTES) -> Iterator[Json]:
    for _, line in lines_from_the_end(path):
        if record := parsed(line):
            yield record
        if (most_bytes := most_bytes - len(line) - 1) < 0:
            return


def oldest_first(path: str, most_bytes: int = TAIL_BYTES) -> Iterator[Json]:
    with suppress(OSError), open(path, "rb") as file:
        while most_bytes > 0 and (line := file.readline(most_bytes)):
            most_bytes -= len(line)
            if record := parsed(line):
                yield record


def text_of(content: object) -> str:
    """Of a message or a tool's result, which is a text or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(
            str(block["text"]) for block in content if isinstance(block, dict) and "text" in block
        )
    return content if isinstance(content, str) else ""


def moment(record: dict[str, Any]) -> float:
    """When a line was written. 0 if it does not say."""
    try:
        return datetime.fromisoformat(record["timestamp"]).timestamp()
    except KeyError, TypeError, ValueError:
        return 0
