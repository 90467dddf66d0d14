"""Fingerprints of files: cheap ones that say "look again", and exact ones of the code that gonogo runs."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from bridge.api.errors import Problem
from bridge.runtime.stamps import Stamp, stamp

Code = dict[str, str]  # a digest for each file


def walk(tops: Iterable[Path]) -> Iterator[str]:
    """Each of these paths, and everything under those that are folders."""
    stack, seen = [str(top) for top in tops], set()
    while stack:
        yield (path := stack.pop())
        try:
            with os.scandir(path) as listing:
                entries = list(listing)
            if (inode := os.stat(path)[1:3]) in seen:  # links may form a ring
                continue
            seen.add(inode)
        except OSError:
            continue
        for entry in entries:
            if not entry.is_dir():
                yield entry.path
            elif entry.name != "__pycache__":
                stack.append(entry.path)


def read_code(root: Path, tops: Iterable[Path]) -> Code:
    code = {}
    for path in walk(tops):
        if os.path.isfile(path) and (now := stamp(path)):
            # Two writes within one tick of the file system's clock would share a stamp.
            digest = _digest if time.time() - now[2] / 1e9 > 2 else _digest.__wrapped__
            code[path.removeprefix(f"{root}/")] = digest(path, now)
    return code


@lru_cache(maxsize=8192)
def _digest(path: str, as_of: Stamp) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from error
