"""The end of an agent's transcript, for what its hooks leave out."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from bridge.runtime import surrogates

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
            record = json.loads(surrogates.mended(line) if b"\\ud" in line else line)
            if isinstance(record, dict):
                yield record


def moment(record: dict[str, Any]) -> float:
    """When a line was written. 0 if it does not say."""
    try:
        return datetime.fromisoformat(record["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError):
        return 0
