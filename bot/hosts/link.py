"""The bot's end of a link: one far machine, over whichever connection there is."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable

from pydantic import ValidationError

from bot.hosts.names import UNREADABLE
from bridge import secrets
from bridge.api.errors import Problem
from bridge.api.machine import EVENT, Event, Present, Reply, Request
from bridge.ipc.link.wire import (
    BEAT_SECONDS,
    DEAD_SECONDS,
    REPLIES,
    Beat,
    Broken,
    Follow,
    Frame,
    Hello,
    Late,
    Wire,
)
from bridge.runtime.tasks import wait

PATIENCE_SECONDS = 3  # for a sign of life; an answer may take longer
START_SECONDS = 10
ANSWER_SECONDS = 300
NOT_YET = "Not linked yet."


class OutOfReach(Exception):
    def __init__(self, was_sent: bool) -> None:
        self.was_sent = was_sent


class Link:
    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        self.trouble = NOT_YET
        self.since = time.time()
        self.ahead = 0.0  # its clock, less ours
        self._on_change = on_change
        self._wire: Wire | None = None
        self._changed = asyncio.Event()
        self._hope_until = time.monotonic() + START_SECONDS  # with no connection, a request waits until then
        self._silent_since: float | None = None  # when we sent something that has had no sign of life yet
        self._calls: dict[int, asyncio.Future[Reply | None]] = {}
        self._numbers = itertools.count(1)
        self._events: asyncio.Queue[tuple[int, Event]] = asyncio.Queue(16)
        self._follow: Follow | None = None

    def lost(self, why: str) -> None:
        if self._wire is None:
            self._tell(secrets.mask(why))

    def _tell(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.since = self.since if trouble and self.trouble else time.time()
            self.trouble = trouble
            self._on_change()

    def hang_up(self, why: str) -> None:
        if wire := self._wire:
            self._use(None)
            wire.close(why)

    def _use(self, wire: Wire | None) -> None:
        self._wire, self._silent_since = wire, None
        self._hope_until = time.monotonic() + PATIENCE_SECONDS
        for call in self._calls.values():
            if not call.done():
                call.set_result(None)
        self._changed.set()
        self._changed = asyncio.Event()

    async def carry(self, wire: Wire, hello: Hello) -> None:
        """Takes over from any earlier connection. Ends by raising `Broken`."""
        self.hang_up("Another link has taken over.")
        self._use(wire)
        self.ahead = hello.clock - time.time()
        wire.on_bytes = lambda: self._heard(wire)
        self._send(self._follow or Beat())
        jobs = [asyncio.create_task(job) for job in (self._read(wire), self._keep_alive(wire))]
        try:
            await asyncio.gather(*jobs)
        finally:
            for job in jobs:
                job.cancel()
            if self._wire is wire:
                self._use(None)

    def _heard(self, wire: Wire) -> None:
        if self._wire is wire:
            self._silent_since = None
            self._tell("")

    def _silence(self) -> float:
        return 0 if self._silent_since is None else time.monotonic() - self._silent_since

    def _send(
        self, value: Request | Follow | Beat, number: int = 0, request_id: str = "", at: float = 0
    ) -> None:
        if self._wire:
            self._wire.send(value, number=number, request_id=request_id, at=at)
            self._silent_since = self._silent_since or time.monotonic()

    async def _keep_alive(self, wire: Wire) -> None:
        while self._wire is wire and self._silence() < DEAD_SECONDS:
            await asyncio.sleep(BEAT_SECONDS)
            if self._silence() > PATIENCE_SECONDS:
                self._tell("It does not answer.")
            self._send(Beat())
        raise Broken("It does not answer.")

    async def _read(self, wire: Wire) -> None:
        while (frame := await wire.receive()) and self._wire is wire:
            if frame.head.kind == Beat.__name__:
                self.ahead = frame.head.at - time.time()
            elif frame.head.kind in REPLIES:
                self._answered(frame)
            elif self._follow and (
                frame.head.number > self._follow.after or frame.head.kind == Present.__name__
            ):
                await self._events.put((frame.head.number, _event(frame)))
                self._follow = Follow(after=frame.head.number, first=self._follow.first)
            await asyncio.sleep(0)  # however much it sends, the others get their turn
        raise Broken("Another link has taken over.")

    def _answered(self, frame: Frame) -> None:
        if (call := self._calls.get(frame.head.number)) and not call.done():
            try:
                call.set_result(REPLIES[frame.head.kind].model_validate_json(frame.body))
            except ValidationError:
                call.set_exception(Problem("Its answer was malformed."))

    async def events(self, after: int, first: int = 0) -> AsyncIterator[tuple[int, Event]]:
        if self._follow:  # the stream cannot be turned back
            self.hang_up("The chat is starting afresh.")
        self._follow, self._events = Follow(after=after, first=first), asyncio.Queue(16)
        self._send(self._follow)
        while True:
            number, event = await self._events.get()
            if number > after or isinstance(event, Present):
                yield (after := number), event

    async def call(self, request_id: str, request: Request, stale_at: float = 0) -> Reply:
        """Repeats the request if the link is back at once.

        With `stale_at`, it takes effect only before then, and only while we still wait for it: a copy that
        is stuck in a frozen connection does nothing when that thaws.
        """
        was_sent = False
        for _ in range(3):
            if self._wire is None:
                await wait(self._changed, max(self._hope_until - time.monotonic(), 0))
            if self._wire is None or self._silence() > PATIENCE_SECONDS:
                break
            number, began_at = next(self._numbers), time.monotonic()
            until = stale_at and max(min(stale_at, time.time() + PATIENCE_SECONDS) + self.ahead, 1)
            self._send(request, number, request_id, until)
            call: asyncio.Future[Reply | None] = asyncio.get_running_loop().create_future()
            self._calls[number] = call
            was_sent = True
            try:
                while not (await asyncio.wait([call], timeout=0.5))[0]:
                    if self._silence() > PATIENCE_SECONDS:
                        self._tell("It does not answer.")
                        raise OutOfReach(was_sent)
                    if time.monotonic() - began_at > ANSWER_SECONDS:
                        raise OutOfReach(was_sent)
                    if self._silent_since is None:  # to learn early if it dies meanwhile
                        self._send(Beat())
            finally:
                del self._calls[number]
            if (reply := call.result()) is not None and not isinstance(reply, Late):
                return reply
        raise OutOfReach(was_sent)


def _event(frame: Frame) -> Event:
    try:
        return EVENT.validate_json(frame.body)
    except ValidationError:
        return UNREADABLE
