"""The one path from a tap to an action: read again, compare, mark, act, record."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from bridge import secrets
from bridge.api.errors import Problem, Refused
from bridge.api.machine import Decide, GateChanged
from bridge.api.values import REJECT, Ask, Decision, Fact, Gate, Outcome, State
from bridge.gates import facts, rules
from bridge.repo import consequences
from bridge.runtime.store import MachineStore
from bridge.runtime.tasks import insist, log, spawn
from bridge.secrets import env_files

OPEN_GATES = 200
CHANGED = "It changed after this card was sent. Nothing was done."

# Carries out a choice, and reads back what happened. `Problem` means that nothing was done.
Action = Callable[[Decision], Awaitable[Outcome]]


class Kept(NamedTuple):
    gate: Gate
    source: str
    subject: str  # the source's own record of what is asked, kept here and only until the gate closes


class Proposal(NamedTuple):
    """A gate that the owner's own command is about to open."""

    source: str
    subject: str
    ask: Ask


class Standing(NamedTuple):
    """What a gate asks as it stands now, and how to carry out a choice on exactly that."""

    ask: Ask
    act: Action


# Reads a gate's subject again at a tap. `Refused` withdraws the gate, and another `Problem` leaves it open.
Source = Callable[[Kept, Decision], Awaitable[Standing]]


class Keeper:
    def __init__(self, store: MachineStore) -> None:
        self._store = store
        self.sources: dict[str, Source] = {}

    def get(self, gate_id: str) -> Kept | None:
        return next(iter(self._select("id = ?", gate_id)), None)

    def waiting(self, source: str | None = None) -> list[Kept]:
        return self._select("state = ? AND source = coalesce(?, source)", State.OPEN, source)

    def acting(self) -> list[Kept]:
        return self._select("state = ?", State.CLAIMED)

    def _select(self, condition: str, *values: object) -> list[Kept]:
        query = f"SELECT gate, source, subject FROM gates WHERE {condition} ORDER BY at, rowid"
        return [Kept(Gate.model_validate_json(row[0]), *row[1:]) for row in self._store.run(query, *values)]

    def open(self, source: str, subject: str, ask: Ask, gate_id: str = "", limited: bool = False) -> Gate:
        """Opening a given id again returns the gate that has it."""
        if existing := self.get(gate_id):
            return existing.gate
        if ask.proposal or limited:  # an agent or a project has only so many
            count = "SELECT count(*) FROM gates WHERE state = 'open' AND source = ?"
            if self._store.one(count, source) >= OPEN_GATES:
                raise Problem(f"{OPEN_GATES} of these are already waiting. Answer some, or let them expire.")
        env_files.refresh()
        now = time.time()
        gate = Gate(
            id=gate_id or uuid.uuid4().hex,
            ask=facts.prepared(rules.as_shown(ask, now)),
            opened_at=now,
            changed_at=now,
        )
        if gate.ask.facts is None:
            spawn(self._add_facts(gate))
        return self._save(Kept(gate, source, subject)).gate

    async def _add_facts(self, gate: Gate) -> None:
        self._show_facts(gate.id, await facts.worked_out(gate.ask) or ())

    def _show_facts(self, gate_id: str, found: tuple[Fact, ...]) -> None:
        kept = self.get(gate_id)
        if kept and kept.gate.state is State.OPEN:
            self._save(kept._replace(gate=kept.gate.but(ask=kept.gate.ask.but(facts=found))))

    async def _check_facts(self, gate: Gate, decision: Decision) -> None:
        choice, shown = gate.choice(decision.choice), gate.ask.facts
        if choice and choice.tone != "stop" and shown is not None:
            now = await facts.worked_out(gate.ask, facts.AT_A_TAP_SECONDS)
            if now is None and shown:
                self._show_facts(gate.id, ())
                raise Problem("It could not be counted again in time, and may now do more. Tap again.")
            if now and consequences.is_worse(now, shown):
                self._show_facts(gate.id, now)
                raise Problem(f"It would now do more, so tap again. {' '.join(fact.words for fact in now)}")

    def propose(self, proposal: Proposal, origin: str, gate_id: str = "") -> None:
        self.open(proposal.source, proposal.subject, proposal.ask.but(origin=origin), gate_id)

    def withdraw(self, gate_id: str, why: str, state: State = State.WITHDRAWN) -> bool:
        """Close a gate that nobody has claimed."""
        kept = self.get(gate_id)
        if kept is None or kept.gate.state is not State.OPEN:
            return False
        self._move(kept, Outcome(state=state, words=why))
        return True

    def narrow(self, gate_id: str, still: Ask) -> None:
        """Take from an open gate what can no longer be carried out. Its cautions stay."""
        kept = self.get(gate_id)
        if kept is None or kept.gate.state is not State.OPEN:
            return
        possible, ask = {choice.id: choice for choice in still.choices}, kept.gate.ask
        left = [
            old.but(takes_reason=possible[old.id].takes_reason) for old in ask.choices if old.id in possible
        ]
        narrowed = ask.but(choices=tuple(left), warning=ask.warning or still.warning)
        if not left:
            narrowed = narrowed.but(text=still.text, questions=(), warning=still.warning)
        self._save(kept._replace(gate=kept.gate.but(ask=narrowed, changed_at=time.time())))

    def expire(self) -> None:
        for kept in self.waiting():
            if rules.overdue(kept.gate, time.time()):
                self.withdraw(kept.gate.id, "Nobody answered in time.", State.EXPIRED)

    def recover(self) -> None:
        for kept in self.acting():
            words = "gonogo stopped while this was under way. It will not run again: check its effect."
            self._move(kept, Outcome(state=State.UNKNOWN, words=words))

    async def decide(self, request: Decide) -> None:
        kept, decision = self._decidable(request), request.decision
        is_dropped = kept.gate.ask.proposal and decision.choice == REJECT.id
        await self._check_facts(kept.gate, decision)
        act = None if is_dropped else await self._unchanged(kept, decision)
        kept = self._decidable(request)  # another tap, or the desk, may have come meanwhile
        kept = kept._replace(gate=kept.gate.but(decision=decision, decided_at=time.time()))
        kept = self._move(kept, Outcome(state=State.CLAIMED if act else State.DONE))
        if act:
            spawn(self._act(kept, act, decision))
            await asyncio.sleep(0)  # the action starts before the tap is acknowledged

    def _decidable(self, request: Decide) -> Kept:
        kept = self.get(request.gate)
        if kept is None:
            raise Problem("This no longer waits for an answer.")
        if why := rules.objection(kept.gate, request.fingerprint, request.decision):
            raise Problem(why)
        if rules.overdue(kept.gate, time.time()):
            self.expire()
            raise Problem("This has expired.")
        return kept

    async def _unchanged(self, kept: Kept, decision: Decision) -> Action:
        try:
            ask, act = await self.sources[kept.source](kept, decision)
        except Refused as refused:
            self.withdraw(kept.gate.id, str(refused))
            raise
        if ask.fingerprint != kept.gate.ask.fingerprint:
            if self.withdraw(kept.gate.id, CHANGED):
                self.open(kept.source, kept.subject, ask.but(origin=kept.gate.ask.origin))
            raise Problem("This changed after the card was sent. Read the new card.")
        return act

    async def _act(self, kept: Kept, act: Action, decision: Decision) -> None:
        try:
            outcome = await act(decision)
        except Problem as problem:
            outcome = Outcome(state=State.FAILED, words=str(problem))
        except Exception:
            log.exception("An action ended with an error.")
            outcome = Outcome(state=State.UNKNOWN, words="gonogo hit an error midway: check the effect.")
        await insist(lambda: self._move(kept, outcome))

    def _move(self, kept: Kept, outcome: Outcome) -> Kept:
        gate = kept.gate.but(outcome=outcome, changed_at=time.time())
        return self._save(kept._replace(gate=gate))

    def _save(self, kept: Kept) -> Kept:
        gate, subject = kept.gate, kept.subject
        if gate.state not in (State.OPEN, State.CLAIMED):  # nothing more will be done, so no secret is kept
            gate, subject = secrets.masked(gate), ""
            self._store.holds_leftovers = True
        with self._store.transaction():
            row = (gate.id, gate.state, gate.opened_at, kept.source, subject, gate.model_dump_json())
            self._store.run("REPLACE INTO gates VALUES (?, ?, ?, ?, ?, ?)", *row)
            self._store.publish(GateChanged(gate=kept.gate))
        return kept
