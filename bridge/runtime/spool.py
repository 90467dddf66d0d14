"""Files on their way to the chat. They lie on disk under their digests, and a store's rows name them."""

import hashlib
import time
from collections.abc import Container
from pathlib import Path

from bridge.runtime.home import write_private


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, content: bytes) -> str:
        """The file is safe on disk before any row can name it."""
        name = hashlib.sha256(content).hexdigest()
        if (self._folder / name).exists():
            (self._folder / name).touch()
        else:
            write_private(self._folder / name, content)
        return name

    def read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def keep_only(self, names: Container[str], spare_seconds: float = 0) -> None:
        """A file that is younger than `spare_seconds` may be about to get its row."""
        for path in self._folder.glob("*"):
            is_unused = path.name not in names and path.is_file()
            if is_unused and abs(time.time() - path.stat().st_mtime) >= spare_seconds:
                path.unlink(missing_ok=True)
