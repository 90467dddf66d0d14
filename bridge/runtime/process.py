"""Runs a child from an argument list, with a time limit and bounded output."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import NamedTuple, cast

from bridge.api.errors import Problem
from bridge.runtime.tasks import wait


class Finished(NamedTuple):
    status: int | None  # None when it was killed at the time limit
    out: str
    err: str
    cut: bool  # the start of the output was dropped


def exit_words(status: int | None) -> str:
    """The one wording of how a child ended."""
    if status is None:
        return "No answer in time."
    if status == -signal.SIGINT:
        return "Interrupted with Ctrl-C."
    return f"Ended by signal {-status}." if status < 0 else f"Exit status {status}."


class _Collector(asyncio.SubprocessProtocol):
    def __init__(self, keep: int) -> None:
        self.keep = keep
        self.output = {1: bytearray(), 2: bytearray()}
        self.cut = False
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.output[fd] += data
        if len(self.output[fd]) > self.keep:
            del self.output[fd][: -self.keep]
            self.cut = True

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


def _kill(pid: int) -> None:
    """With its group, and with descendants that have left the group."""
    import psutil

    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(pid).children(recursive=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()


async def run(
    argv: Sequence[str],
    *,
    seconds: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes | None = None,
    merge: bool = False,
    keep: int = 32 << 20,
    errors: str = "replace",
) -> Finished:
    try:
        transport, child = await asyncio.get_running_loop().subprocess_exec(
            lambda: _Collector(keep),
            *argv,
            cwd=cwd,
            env={**os.environ, **env} if env else None,
            stdin=DEVNULL if stdin is None else PIPE,
            stderr=STDOUT if merge else PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise Problem(f"Cannot start {argv[0]}: {error.strerror}.") from error
    try:
        if stdin is not None:
            pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
            pipe.write(stdin)
            pipe.close()
        in_time = await wait(child.exited, seconds)
    finally:
        if not child.exited.is_set():
            _kill(transport.get_pid())
        await wait(child.drained, 0.5)  # a daemon that it left behind may hold the pipes for ever
        transport.close()
    out, err = (child.output[fd].decode(errors=errors) for fd in (1, 2))
    return Finished(transport.get_returncode() if in_time else None, out, err, child.cut)
