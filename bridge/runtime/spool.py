"""Files on their way to the chat. They lie on disk under their digests, and a store's rows name them."""

import hashlib
import time
from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bridge.runtime.home import write_private
from bridge.runtime.threads import in_thread


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ready: list[tuple[bytes, str]] = []

    @asynccontextmanager
    async def ready(self, content: bytes) -> AsyncIterator[None]:
        """Writes it beside the loop. Meanwhile `put` has nothing left to do, and the file is not removed."""
        entry = content, await in_thread(_digest, content)
        self._ready.append(entry)
        try:
            with suppress(OSError):  # `put` meets it again
                await in_thread(self._write, *entry)
            yield
        finally:
            self._ready.remove(entry)

    def put(self, content: bytes) -> str:
        """The file is safe on disk before any row can name it."""
        name = next((name for known, name in self._ready if known is content), "") or _digest(content)
        self._write(content, name)
        return name

    def _write(self, content: bytes, name: str) -> None:
        if (self._folder / name).exists():
            (self._folder / name).touch()
        else:
            write_private(self._folder / name, content)

    def open(self, name: str) -> BinaryIO:
        return (self._folder / name).open("rb")

    def size(self, name: str) -> int:
        with suppress(OSError):
            return (self._folder / name).stat().st_size
        return 0

    def read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def keep_only(self, names: Container[str], spare_seconds: float = 0) -> None:
        """A file that is younger than `spare_seconds` may be about to get its row."""
        for path in self._folder.glob("*"):
            is_unused = path.name not in names and path.is_file() and not self._is_ready(path.name)
            if is_unused and abs(time.time() - path.stat().st_mtime) >= spare_seconds:
                path.unlink(missing_ok=True)

    def _is_ready(self, file_name: str) -> bool:
        """Also under the name that it has while it is written."""
        return any(name in file_name for _, name in self._ready)
