"""python -m bridge.acp.host SOCKET NAME SESSION PROGRAM [ARGUMENT]...

It returns once the agent has a session, with the pid of the process that stays, or with why it has none.
"""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO, cast

import acp

from bridge.acp.calls import tail
from bridge.acp.pipe import Pipe
from bridge.acp.session import Session, cause
from bridge.ipc import client

START_SECONDS = 60
LAST_WORDS_SECONDS = 3600  # for a bridge that is away to come back
NONSENSE = "It has sent something that is not ACP, which was passed over."


class _Complaints(logging.Handler):
    """The library logs what it cannot read. The owner hears of the first."""

    def __init__(self, pipe: Pipe) -> None:
        super().__init__(logging.WARNING)
        self._pipe: Pipe | None = pipe

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        is_only_unsupported = getattr(error, "code", None) == -32601
        if self._pipe and not is_only_unsupported:
            self._pipe.tell(type="note", text=NONSENSE)
            self._pipe = None


async def _last_lines(stream: asyncio.StreamReader, kept: bytearray) -> None:
    while piece := await stream.read(1 << 16):
        kept[:] = (kept + piece)[-4000:]


async def _keep(verdict: TextIO, socket: str, name: str, earlier: str, argv: Sequence[str]) -> None:
    session = Session(socket, name, title_is_the_command=Path(argv[0]).name == "gemini")
    logging.getLogger().addHandler(_Complaints(session.pipe))
    options = {"stderr": asyncio.subprocess.PIPE, "limit": client.MAX_BODY}
    spawning = acp.spawn_agent_process(
        cast(acp.Client, session), *argv, env=os.environ, transport_kwargs=options
    )
    async with spawning as (agent, process):
        assert process.stderr
        errors = bytearray()
        reading = asyncio.create_task(_last_lines(process.stderr, errors))
        try:
            async with asyncio.timeout(START_SECONDS):
                await session.open(agent, os.getcwd(), earlier)
        except (acp.RequestError, ValueError, OSError) as error:
            await asyncio.wait([reading], timeout=0.2)
            why = "It did not answer." if isinstance(error, TimeoutError) else cause(error)
            print(why, tail(errors.decode(errors="replace"), 600), sep="\n", file=verdict, flush=True)
            return
        with verdict:
            print(os.getpid(), file=verdict)
        ending = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, ending.set)
        work = [*map(asyncio.create_task, (session.pipe.run(), process.wait(), ending.wait()))]
        await asyncio.wait(work, return_when=asyncio.FIRST_COMPLETED)
        if process.returncode is not None:
            await asyncio.wait([reading], timeout=0.2)
            said = tail(errors.decode(errors="replace"), 600)
            session.pipe.tell(type="note", text=f"It has exited with status {process.returncode}.\n\n{said}")
            with suppress(TimeoutError):
                await asyncio.wait_for(session.pipe.drain(), LAST_WORDS_SECONDS)


def main(socket: str, name: str, earlier: str, *argv: str) -> None:
    reading, writing = os.pipe()
    if os.fork():
        os.close(writing)
        verdict = os.fdopen(reading).read()
        print(verdict)
        sys.exit(0 if verdict.strip().isdigit() else 1)
    os.setsid()
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    try:
        asyncio.run(_keep(os.fdopen(writing, "w"), socket, name, earlier, argv))
    finally:
        os.killpg(0, signal.SIGKILL)  # with whatever the agent has left running


if __name__ == "__main__":
    main(*sys.argv[1:])
