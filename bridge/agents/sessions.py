"""Runs the state machine: an observation goes in, and the new state is stored together with its effects."""

import asyncio
import sqlite3
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from bridge import secrets
from bridge.agents import reach
from bridge.agents.desk import Desk
from bridge.agents.drivers.protocol.channel import Channel
from bridge.agents.running import Running
from bridge.agents.state import effects
from bridge.agents.state.observations import (
    Announced,
    Asked,
    AskedForLater,
    ChannelLost,
    CouldNotLook,
    LeftOpen,
    Looked,
    Narrated,
    Observation,
    Polled,
    Presence,
    Reached,
    Replied,
    Requested,
    Restarted,
    TurnOver,
)
from bridge.agents.state.session import Now, Session
from bridge.agents.state.step import step
from bridge.agents.store import AgentStore
from bridge.api.values import Outcome, Value
from bridge.gates.keeper import Keeper, Kept
from bridge.ipc.server import Caller
from bridge.runtime.store import MachineStore
from bridge.runtime.tasks import report
from bridge.runtime.threads import in_thread

PROMPT, FOR_LATER = "agent", "later"  # the sources of a session's gates
MOST_UNSTORED = 10_000
SLOW_TO_MASK = 30_000  # characters


class Subject(Value):
    """Enough to take a prompt up again after a restart."""

    hook_input: str = ""
    occurrence: str = ""
    request: str = ""


class Sessions:
    def __init__(self, store: MachineStore, records: AgentStore, keeper: Keeper, desk: Desk) -> None:
        self._store = store
        self._records = records
        self._keeper = keeper
        self._desk = desk
        self._unstored: deque[tuple[Running, Observation, Now]] = deque(maxlen=MOST_UNSTORED)
        self.hooks: dict[str, Caller] = {}  # those that wait, by gate
        self.outcomes: dict[str, Outcome] = {}  # of answers, until their actions collect them
        self.on_turn: Callable[[Running, effects.TurnBegan | effects.TurnFinished], None] = lambda *_: None
        self.woken = asyncio.Event()  # some session has taken a step
        self.stirred = asyncio.Event()  # something has happened, so the watcher should not sleep on

    def now(self) -> Now:
        return Now(time.time(), self._desk.is_occupied(), self._desk.phone_is_reachable())

    def observe(self, running: Running, observation: Observation) -> None:
        is_in_a_turn = running.session.open_turn or running.session.replies
        if isinstance(observation, Asked | Announced | Replied | TurnOver) or (
            is_in_a_turn and isinstance(observation, Polled)
        ):
            self.read_on(running)
        if isinstance(observation, Polled) and observation.presence is Presence.GONE:
            for replied in running.replies_ahead:  # after its end, nothing more is heard
                self._take(running, replied)
        self._take(running, observation)

    async def look_ahead(self, running: Running, replied: Replied) -> None:
        """A step cannot wait, so a thread first tries out a long turn's end, and searches its words."""
        self.read_on(running)
        if len(replied.text) + running.session.story.characters > SLOW_TO_MASK:
            running.replies_ahead.append(replied)
            try:
                await in_thread(_try_out_the_end, running.session, replied, self.now(), is_urgent=True)
            finally:
                running.replies_ahead.remove(replied)

    def read_on(self, running: Running) -> None:
        """In its transcript, unless its protocol tells the same."""
        is_told = running.channel and running.channel.status()
        if not is_told and (news := running.narrator.news(running.kind, running.record.transcript)):
            self._take(running, Narrated(tuple(news)))

    def _take(self, running: Running, observation: Observation) -> None:
        """On a full disk it waits in memory, in its order, unless it is of a kind that comes again anyway."""
        was_behind = bool(self._unstored)
        self._unstored.append((running, observation, self.now()))
        try:
            while self._unstored:
                self._apply_the_oldest()
        except sqlite3.OperationalError as error:
            if not was_behind:
                report("An agent's news cannot be stored yet", error)
            if isinstance(observation, Polled | Looked | CouldNotLook | Reached):
                self._unstored.pop()

    def _apply_the_oldest(self) -> None:
        oldest = self._unstored.popleft()
        running, observation, now = oldest
        session, wanted = step(running.session, observation, now)
        if wanted or session.record != running.record:
            try:
                with self._store.transaction():
                    self._records.save(session.record)
                    for effect in wanted:
                        self._store_effect(effect)
            except sqlite3.OperationalError:
                self._unstored.appendleft(oldest)
                raise
        running.move_on(session)
        self.woken.set()
        for effect in wanted:
            if isinstance(effect, effects.SettleAnswer):
                self.outcomes[effect.gate] = effect.outcome
            elif isinstance(effect, effects.CloseGate | effects.ReleaseHook):
                self.release(effect.gate)
            elif isinstance(effect, effects.SawTheOwner):
                self._desk.note_a_sign(now.at)
            elif isinstance(effect, effects.TurnBegan | effects.TurnFinished):
                self.on_turn(running, effect)

    def connect(self, running: Running, channel: Channel) -> None:
        running.channel = channel
        self.note_reach(running)

    def disconnect(self, running: Running, channel: Channel) -> None:
        if running.channel is channel:
            running.channel = None
            self.observe(running, ChannelLost(told_of_turns=channel.status() is not None))
            self.note_reach(running)

    def note_reach(self, running: Running) -> None:
        reached, agent = reach.of(running), running.agent
        if any(getattr(agent, name) != value for name, value in vars(reached).items()):
            self.observe(running, reached)

    def release(self, gate: str) -> None:
        if hook := self.hooks.pop(gate, None):
            hook.release()

    def _store_effect(self, effect: effects.Effect) -> None:
        match effect:
            case effects.Tell(event):
                self._store.publish(event)
            case effects.OpenGate(gate, ask, hook_input, occurrence, is_for_later, request):
                subject = Subject(
                    hook_input=hook_input, occurrence=occurrence, request=request
                ).model_dump_json()
                self._keeper.open(FOR_LATER if is_for_later else PROMPT, subject, ask, gate)
            case effects.NarrowGate(gate, ask):
                self._keeper.narrow(gate, ask)
            case effects.CloseGate(gate, why):
                self._keeper.withdraw(gate, why)

    def take_up(self, running: Running) -> None:
        """For an agent that was known before the bridge started."""
        kept = [one for one in self._open_gates() if one.gate.ask.agent == running.agent.id]
        self.observe(running, Restarted(tuple(_left_open(running, one) for one in kept)))

    def _open_gates(self) -> list[Kept]:
        return self._keeper.waiting(PROMPT) + self._keeper.waiting(FOR_LATER)


def _try_out_the_end(session: Session, replied: Replied, now: Now) -> None:
    _, wanted = step(session, replace(replied, may_go_on=False), now)
    for effect in wanted:
        if isinstance(effect, effects.Tell):
            secrets.masked(effect.event)


def _left_open(running: Running, kept: Kept) -> LeftOpen:
    gate = kept.gate
    if kept.source == FOR_LATER:
        return LeftOpen(gate.id, gate.ask, gate.opened_at, AskedForLater(gate.ask), "")
    subject = Subject.model_validate_json(kept.subject)
    if subject.request:
        return LeftOpen(gate.id, gate.ask, gate.opened_at, Requested(subject.request, gate.ask), "")
    heard = running.kind.read_hook(subject.hook_input).observations if subject.hook_input else ()
    told = next((one for one in heard if isinstance(one, Asked | Announced)), None)
    return LeftOpen(gate.id, gate.ask, gate.opened_at, told, subject.occurrence)
