"""One far machine as the chat may use it: named, checked, and never waited for long."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from bot.hosts import names
from bot.hosts.link import Link, OutOfReach
from bot.hosts.store import Entry, HostStore
from bot.hosts.taps import Taps
from bridge.api.agents import Save
from bridge.api.errors import Problem
from bridge.api.machine import (
    Decide,
    Event,
    GateChanged,
    Look,
    Overview,
    Present,
    Propose,
    Refusal,
    Reply,
    Report,
    Request,
)
from bridge.ipc.link import ssh
from bridge.ipc.link.wire import Hello, Wire, check_versions
from bridge.runtime.tasks import log, spawn
from renderers.text.message import moment, one_line

LOOK_SECONDS = 0.25  # after that, what its events have told will do
PATIENT_SECONDS = 3  # unless they have not told of what the owner names
STALE_SECONDS = 20  # a request is not repeated for longer than this


class Host:
    def __init__(
        self,
        entry: Entry,
        store: HostStore,
        may_act: Callable[[], bool],
        say: Callable[[str], None],
        on_change: Callable[[], None],
        is_open: Callable[[str], Awaitable[bool]],
    ) -> None:
        self.entry = entry
        self.name = entry.name
        self.link = Link(self._link_changed)
        self.taps = Taps(entry.name, self.link, store, may_act, say, is_open)
        self.report = Report()
        self._store = store
        self._on_change = on_change
        self._known = Overview()
        self._looking: asyncio.Task[None] | None = None
        self._is_slow = False
        self._is_member = True

    async def keep_linked(self) -> None:
        self._store.note(self.name, self.link.trouble, self.link.since)
        if self.entry.destination:
            argv = ssh.command(self.entry.destination, self.entry.program)
            await ssh.keep_dialling(argv, self._dialled, self.link.lost)

    async def _dialled(self, wire: Wire) -> None:
        hello = await wire.greet(Hello())
        check_versions(hello.version, "the bot's machine", self.name)
        if hello.identity != self.entry.identity:  # its state was deleted, so the fleet starts it afresh
            self._store.renew(self.name, hello)
            await asyncio.Future()
        await self.link.carry(wire, hello)

    def _link_changed(self) -> None:
        if not self._is_member:
            return
        log.info("%s: %s", self.name, one_line(self.link.trouble) or "Linked.")
        self._store.note(self.name, self.link.trouble, self.link.since)
        self._on_change()
        if not self.link.trouble:
            spawn(self.request("report", self.report))
            spawn(self.look())

    @property
    def lost(self) -> str:
        return self.link.trouble and f"{self.name} is out of reach since {moment(self.link.since)}"

    async def events(self, after: int) -> AsyncIterator[tuple[int, Event]]:
        async for number, event in self.link.events(after, self.entry.first):
            if isinstance(event, GateChanged):
                event = GateChanged(gate=self.taps.verified(event.gate))
            elif isinstance(event, Present):
                event = event.but(gates=tuple(map(self.taps.verified, event.gates[: names.LISTED + 1])))
            try:
                event = names.qualified(self.name, event, self.link.ahead)
            except names.Unacceptable:
                event = names.qualified(self.name, names.UNREADABLE)
            if self._is_slow:  # nobody waits for its list of projects, so that must be fetched ahead
                spawn(self.look())
            yield number, event

    async def look(self, is_patient: bool = False) -> Overview:
        if self.link.trouble:
            return self._known.but(latest=0, trouble=(f"{self.lost}. {one_line(self.link.trouble)}",))
        if is_patient:  # one that is under way may have left too early
            self._looking = asyncio.create_task(self._look())
            await asyncio.wait([self._looking], timeout=PATIENT_SECONDS)
            return self._known
        if self._looking is None or self._looking.done():
            self._looking = asyncio.create_task(self._look())
        if not self._is_slow:
            self._is_slow = not (await asyncio.wait([self._looking], timeout=LOOK_SECONDS))[0]
        return self._known.but(latest=0) if self._is_slow else self._known

    async def _look(self) -> None:
        began_at = time.monotonic()
        reply = await self.request("look", Look())
        self._is_slow = time.monotonic() - began_at > LOOK_SECONDS
        if isinstance(reply, Overview):
            trouble = tuple(f"{self.name}: {words}" for words in reply.trouble)
            self._known = reply.but(trouble=trouble)
        elif isinstance(reply, Refusal):
            self._known = self._known.but(trouble=(one_line(reply.why),))

    async def request(self, request_id: str, request: Request) -> Reply:
        if isinstance(request, Propose):
            self.taps.proposing(request_id, request)
        try:
            if isinstance(request, Decide):
                reply = await self.taps.decide(request_id, request)
            else:
                stale_at = 0 if isinstance(request, Save | Look | Report) else time.time() + STALE_SECONDS
                reply = await self.link.call(request_id, request, stale_at)
            reply = names.qualified(self.name, reply, self.link.ahead)
        except OutOfReach as gap:
            if isinstance(request, Decide):
                words = ". Your tap waits for 2 minutes, and acts only if the card is unchanged."
            else:
                words = ", and may or may not have got this." if gap.was_sent else ", so nothing was done."
            return Refusal(why=f"{self.name} is out of reach{words}")
        except Problem as problem:
            reply = Refusal(why=str(problem))
        return names.refusal(self.name, reply) if isinstance(reply, Refusal) else reply

    async def part(self, for_good: bool) -> None:
        self._is_member = False
        if for_good and not self.link.trouble:  # so that its scripts wait for no phone
            with suppress(TimeoutError):
                await asyncio.wait_for(self.request("report", Report()), 1)
        self.link.hang_up("It is no longer a host of that bot.")
