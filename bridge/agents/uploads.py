"""Files from the phone, kept privately and outside every work tree."""

import asyncio
import re
import shutil
import time
from pathlib import Path

from bridge.api.agents import Save, Saved
from bridge.api.errors import Problem
from bridge.gates import rules
from bridge.runtime.home import Home

KEEP_SECONDS = 30 * 86400


class Uploads:
    def __init__(self, home: Home) -> None:
        self._folder = home.uploads

    async def save(self, request_id: str, request: Save) -> Saved:
        # Only plain characters: the name goes into a message, and from there often into a command.
        name = re.sub(r"[^\w.]+", "-", request.name).strip(".-").encode()[-100:].decode(errors="ignore")
        file = f"{rules.fingerprint(request_id)[:10]}/{name.strip('.-') or 'file'}"
        try:
            await asyncio.to_thread(self._write, self._folder / file, request.content)
        except OSError as error:
            raise Problem(f"The file could not be saved: {error.strerror}.") from error
        return Saved(file=file)

    def _write(self, path: Path, content: bytes) -> None:
        for old in self._folder.glob("*"):
            if old.stat().st_mtime < time.time() - KEEP_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(content)

    def path(self, file: str) -> Path:
        if not re.fullmatch(r"\w+/\w[\w.-]*", file) or not (self._folder / file).is_file():
            raise Problem("That file is no longer kept. Send it again.")
        return self._folder / file
