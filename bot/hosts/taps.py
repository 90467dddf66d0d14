"""Decisions on their way to a host. One made during a gap waits a little, also through a restart."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.chat.input.leases import FRESH_SECONDS
from bot.hosts.link import Link, OutOfReach
from bot.hosts.store import HostStore
from bridge.api.errors import Problem
from bridge.api.machine import Decide, Propose, Refusal, Reply
from bridge.api.proposals import InProject, NewAgent, ResumeAgent
from bridge.api.roadmap import START
from bridge.api.values import Gate
from bridge.gates import rules
from bridge.runtime.tasks import wait

START_SECONDS = 15 * 60  # for the proposal to wait, and then for the agent to start


class Taps:
    def __init__(
        self,
        host: str,
        link: Link,
        store: HostStore,
        may_act: Callable[[], bool],
        say: Callable[[str], None],
        is_open: Callable[[str], Awaitable[bool]],
    ) -> None:
        self._host = host
        self._link = link
        self._store = store
        self._may_act = may_act
        self._say = say
        self._is_open = is_open
        self._kept = asyncio.Event()
        self._under_way: set[str] = set()

    async def decide(self, request_id: str, request: Decide) -> Reply:
        at = self._store.keep_tap(self._host, request_id, request)
        self._under_way.add(request_id)
        try:
            reply = await self._link.call(request_id, request, at + FRESH_SECONDS)
        except OutOfReach:
            self._kept.set()
            raise
        finally:
            self._under_way.discard(request_id)
        self._store.finish_tap(request_id)
        return reply

    async def run(self) -> None:
        while True:
            self._kept.clear()
            waiting = self._store.waiting_taps(self._host)
            for request_id, (request, at) in waiting.items():
                still_waits = request_id in self._store.waiting_taps(self._host)
                if still_waits and request_id not in self._under_way:
                    with suppress(OutOfReach, Problem):
                        await self._try_again(request_id, request, at)
            await wait(self._kept, 0.25 if waiting else None)

    async def _try_again(self, request_id: str, request: Decide, at: float) -> None:
        why = ""
        if not self._may_act():
            why = "gonogo was locked or unpaired meanwhile."
        elif time.time() - at > FRESH_SECONDS:
            why = "It is over 2 minutes old. If its card stays open, tap again."
        elif self._link.trouble:
            return
        else:
            reply = await self._link.call(request_id, request, at + FRESH_SECONDS)
            # If the gate has closed, perhaps by an earlier copy of this very tap, its card tells the rest.
            if isinstance(reply, Refusal) and await self._is_open(request.gate):
                why = reply.why[:300]
        if self._store.finish_tap(request_id) and why:
            self._say(f"The tap that waited for {self._host} is dropped. {why}")

    def proposing(self, request_id: str, request: Propose) -> None:
        what = request.what
        if isinstance(what, NewAgent | ResumeAgent) or (isinstance(what, InProject) and what.verb == START):
            self._store.note_start(self._host, rules.fingerprint(request_id))

    def verified(self, gate: Gate) -> Gate:
        """A host cannot put words in the owner's mouth, or move a binding unless asked to start an agent."""
        since = time.time() - START_SECONDS
        if gate.ask.starts_agent and not self._store.was_asked_to_start(self._host, gate.id, since):
            gate = gate.but(ask=gate.ask.but(starts_agent=False))
        if gate.decision:
            for made in self._store.decisions_on(self._host, gate.id):
                if made.choice == gate.decision.choice:
                    return gate.but(decision=made)
        return gate.but(decision=None)
