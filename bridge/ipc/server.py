"""The Unix socket on which hooks and scripts reach the bridge. `client` describes the protocol."""

import asyncio
import io
import json
import re
import socket
import sqlite3
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from bridge.api.errors import Problem
from bridge.ipc import client
from bridge.runtime import surrogates
from bridge.runtime.stamps import disk_time
from bridge.runtime.tasks import log, spawn


class Origin(NamedTuple):
    """What a hook tells of itself."""

    began_at: float
    starter: int = 0
    entrypoint: str = ""


class Caller:
    def __init__(
        self, pid: int, body: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.pid = pid
        self.body = body
        self._reader = reader
        self._writer = writer
        self.origin = Origin(disk_time())
        self.waits = False
        self.last_words: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()

    def keep_waiting(self) -> None:
        """From now on `last_words` gets the caller's one further line, or nothing when it hangs up."""
        self._writer.write(b"wait\n")
        self.waits = True
        spawn(self._listen())

    async def _listen(self) -> None:
        line = b""
        with suppress(OSError, ValueError):
            line = await self._reader.readline()
        if not self.last_words.done():
            self.last_words.set_result(line.strip())

    async def read(self, size: int) -> bytes:
        """What follows its request. Piece by piece, so that it is in memory only once."""
        content = io.BytesIO()
        try:
            async with asyncio.timeout(10):
                while left := size - content.tell():
                    content.write(await self._reader.readexactly(min(left, 1 << 16)))
        except (OSError, EOFError) as error:
            raise Problem("The file did not arrive whole.") from error
        return content.getvalue()

    def reply(self, value: object) -> None:
        self.reply_line(json.dumps(value))

    def reply_line(self, line: str) -> None:
        self._writer.write(line.encode() + b"\n")

    def refuse(self, why: str) -> None:
        if not self.waits:  # a waiting hook would hand it to its agent as the answer
            self.reply({"error": why})

    def release(self) -> None:
        """Tells a waiting hook that there is no answer."""
        if not self.last_words.done():
            self.reply_line("")
        self.hang_up()

    def hang_up(self) -> None:
        self._writer.close()


Handler = Callable[[Caller], Awaitable[None]]


async def bind(
    path: Path, serve: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Coroutine[Any, Any, None]]
) -> asyncio.Server:
    """A socket that only its user can open."""
    path.unlink(missing_ok=True)  # only the holder of the home's lock gets here
    listener = socket.socket(socket.AF_UNIX)
    client.attach(listener, str(path), bind=True)
    path.chmod(0o600)
    return await asyncio.start_unix_server(lambda r, w: spawn(serve(r, w)), sock=listener, backlog=512)


async def listen(path: Path, handlers: Mapping[str, Handler]) -> asyncio.Server:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with asyncio.timeout(10):
                verb, pid, length, *of_a_hook = (await reader.readline()).decode().split()
                if verb not in handlers or int(length) > client.MAX_BODY or not 0 < int(pid) < 1 << 31:
                    raise ValueError(verb)
                body = await reader.readexactly(int(length))
            caller = Caller(int(pid), surrogates.mended(body), reader, writer)
            if of_a_hook:
                began_at, starter, *entrypoint = of_a_hook
                caller.origin = Origin(float(began_at), int(starter), "".join(entrypoint))
        except ValueError, OSError, EOFError, RecursionError:
            writer.close()
            return
        try:
            await handlers[verb](caller)
        except Problem as problem:
            caller.refuse(str(problem))
        except sqlite3.OperationalError as error:
            caller.refuse(f"The bridge could not store this ({error}). See `gonogo status`.")
        except ValidationError as error:
            first = error.errors()[0]
            why = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            why = re.sub(r": \w+ should have (at most \d+ \w+).*", r" may have \1.", why)
            log.warning("Could not read a %s request (%s).", verb, why)
            caller.refuse(why)
        finally:
            writer.close()

    return await bind(path, serve)
