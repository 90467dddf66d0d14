"""The host's end of the shims' protocol, as `pipe.js` is a plugin's."""

import asyncio
import json
import os
import socket
import time
import uuid
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from typing import Any

from bridge.ipc import client

Json = dict[str, Any]

MOST_TOLD = 1000  # while the bridge is away; the oldest go first
MOST_WORDS = 1 << 20
PAUSE_SECONDS = 0.02  # between two reports, so that a flood comes in batches


class Pipe:
    def __init__(
        self, path: str, name: str, present: Callable[[], Json], carry_out: Callable[[Json], Awaitable[str]]
    ) -> None:
        self._path = path
        self._hello = {"link": uuid.uuid4().hex, "name": name}
        self._present = present
        self._carry_out = carry_out
        self._told: deque[Json] = deque(maxlen=MOST_TOLD)
        self._is_due = asyncio.Event()
        self._sending = asyncio.Lock()

    def tell(self, **event: object) -> None:
        if self._told and event.get("type") == self._told[-1]["type"] == "words":
            self._told[-1]["text"] = f"{self._told[-1]['text']}{event['text']}"[-MOST_WORDS:]
        elif event:
            self._told.append({"at": time.time() * 1000, **event})
        self._is_due.set()

    async def _call(self, verb: str, body: Json) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        opened = socket.socket(socket.AF_UNIX)
        opened.settimeout(client.ACK_SECONDS)
        client.attach(opened, self._path)
        reader, writer = await asyncio.open_unix_connection(sock=opened, limit=client.MAX_BODY)
        text = json.dumps(self._hello | body)
        writer.write(f"{verb}:acp {os.getpid()} {len(text)}\n{text}".encode())
        return reader, writer

    async def send(self, **more: object) -> None:
        async with self._sending:
            told, reply = list(self._told), b""
            self._told.clear()
            with suppress(OSError):
                reader, writer = await self._call("mod", {"told": told, **self._present(), **more})
                with closing(writer):
                    reply = await reader.read()
            if b"taken" not in reply:
                self._told = deque([*told, *self._told], maxlen=MOST_TOLD)

    async def drain(self) -> None:
        await self.send()
        while self._told:
            await asyncio.sleep(client.BEAT_SECONDS)
            await self.send()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_sending())
            while True:
                with suppress(OSError, ValueError):
                    reader, writer = await self._call("follow", {})
                    with closing(writer):
                        async for line in reader:
                            if line != b"wait\n":
                                tasks.create_task(self._take(json.loads(line)))
                await asyncio.sleep(client.BEAT_SECONDS)

    async def _keep_sending(self) -> None:
        while await self._is_due.wait():
            self._is_due.clear()
            await self.send()
            await asyncio.sleep(PAUSE_SECONDS)

    async def _take(self, job: Json) -> None:
        is_late = time.time() * 1000 > job.get("until", 0)
        await self.send(job=job.get("id", ""), result="late" if is_late else await self._carry_out(job))
