"""A cheap sign that a file has changed."""

import os
import time

Stamp = tuple[int, int, int]


def stamp(path: str | os.PathLike[str]) -> Stamp | None:
    """Changes with every write. Unlike the time of modification, ctime cannot be set back."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_ctime_ns


def disk_time() -> float:
    """Now, by the clock that stamps files."""
    return time.time_ns() / 1e9
