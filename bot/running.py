"""What a long-running gonogo process needs, whether it has the bot or not."""

import asyncio
import fcntl
import gc
import logging
import os
import signal
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from bridge import secrets
from bridge.api.errors import Problem
from bridge.ipc.link import host_process
from bridge.runtime.database import BRIDGE_LOCK
from bridge.runtime.home import Home
from bridge.runtime.tasks import log


class Busy(Problem):
    pass


@contextmanager
def only_bridge(home: Home) -> Iterator[None]:
    with home.private(BRIDGE_LOCK).open("a+") as lock:
        lock.seek(0)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if host_process.is_running(home):
                raise Busy(
                    "gonogo already runs here, for a bot on another machine. `gonogo machine --stop` ends it."
                ) from None
            raise Busy(
                f"Another bridge (pid {lock.read()}) is already running on {home.state}. "
                "Stop it, or give this one its own GONOGO_HOME."
            ) from None
        lock.truncate(0)
        lock.write(str(os.getpid()))
        lock.flush()
        yield


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return secrets.mask(super().format(record))  # tracebacks too: the token is in every URL


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Masking("%(asctime)s %(message)s", "%H:%M:%S"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    log.setLevel(logging.INFO)
    logging.getLogger("libtmux").setLevel(logging.CRITICAL)  # to it, no server yet is an error


async def together(*jobs: Coroutine[Any, Any, None]) -> None:
    """Run until one job ends or fails, or a signal asks to stop."""
    gc.freeze()  # a collection that went through all that is loaded would hold up a card
    gc.set_threshold(700)  # the usual one again, or large messages would linger
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup ignores it
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    tasks = [asyncio.create_task(job) for job in (*jobs, stop.wait())]
    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=2)
    # A task that is cancelled while it starts a child can hang in asyncio until it is cancelled again.
    # `asyncio.run` does that once and then waits for ever, so the first time is here.
    if rest := asyncio.all_tasks() - {asyncio.current_task()}:
        for other in rest:
            other.cancel()
        await asyncio.wait(rest, timeout=1)
    for task in done:
        task.result()
