"""The end of an agent's transcript, for what its hooks leave out."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

TAIL_BYTES = 256 << 10


def newest_first(path: str) -> Iterator[dict[str, Any]]:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, file.seek(0, 2) - TAIL_BYTES))
            lines = file.read().splitlines()
    except OSError:
        return
    for line in reversed(lines):
        with suppress(ValueError):  # the first line may be cut, and the last half written
            if isinstance(record := json.loads(line), dict):
                yield record
