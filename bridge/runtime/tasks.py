"""Background work that must neither be lost nor take the bridge down."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any

from bridge.api.errors import Problem

AGAIN_SECONDS = 2
SLICE_SECONDS = 0.004


def _as_one_line(record: logging.LogRecord) -> bool:
    """A name or an error in a message can neither forge a line of the log nor steer the terminal."""
    record.msg = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in record.getMessage())
    record.args = None
    return True


log = logging.getLogger("gonogo")
log.addFilter(_as_one_line)

_running: set[asyncio.Task[Any]] = set()  # the loop alone would let a task be collected


def spawn(work: Coroutine[Any, Any, object]) -> None:
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_finished)


def _finished(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and task.exception():
        report("A background task failed", task.exception())


def report(what: str, error: BaseException | None) -> None:
    if isinstance(error, sqlite3.OperationalError):  # the disk's fault, so a traceback would not help
        log.error("%s: %s.", what, error)
    else:
        log.error("%s.", what, exc_info=error)


async def persist(job: Callable[[], Awaitable[None]]) -> None:
    """Start a job again after an unexpected error. A `Problem` is for the user, and ends the bridge."""
    last = ""
    while True:
        try:
            return await job()
        except Problem:
            raise
        except Exception as error:
            if repr(error) != last:
                report("A job failed, and starts again", error)
            last = repr(error)
            await asyncio.sleep(AGAIN_SECONDS)


async def insist[T](write: Callable[[], T]) -> T:
    """Record what has already happened. On a full disk this waits for room, so it is not done again."""
    while True:
        with suppress(sqlite3.OperationalError):
            return write()
        await asyncio.sleep(AGAIN_SECONDS)


async def in_slices[T](items: Iterable[T]) -> AsyncIterator[T]:
    """For work that must stay on the loop. Other tasks run between its slices."""
    began_at = time.monotonic()
    for item in list(items):
        if time.monotonic() - began_at > SLICE_SECONDS:
            await asyncio.sleep(0)
            began_at = time.monotonic()
        yield item


def until_a_tick(seconds: float) -> float:
    """Chores that keep to one beat share a wake-up, which costs more than any of them."""
    return seconds - time.monotonic() % seconds or seconds


async def tick(seconds: float) -> bool:
    return await asyncio.sleep(until_a_tick(seconds), True)


async def wait(event: asyncio.Event, seconds: float | None) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
