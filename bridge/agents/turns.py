"""Follows each agent's turns, and says when one has really ended."""

import asyncio
import time
import uuid

from bridge.agents.kinds.kind import Activity, Replied
from bridge.agents.later import Later
from bridge.agents.prompts import Prompts
from bridge.agents.registry import Roster
from bridge.agents.running import Running, Turn, task_of
from bridge.api.machine import Progress, TurnEnded
from bridge.runtime.store import MachineStore
from bridge.secrets.excerpts import first_words

PROGRESS_SECONDS = 2
LATE_HOOK_SECONDS = 1.5


class Turns:
    def __init__(self, store: MachineStore, roster: Roster, prompts: Prompts, later: Later) -> None:
        self._store = store
        self._roster = roster
        self._prompts = prompts
        self._later = later
        self._doing: dict[Running, str] = {}  # those whose progress is about to be told
        self._unreported: dict[Running, tuple[str, float]] = {}

    def begin(self, running: Running, prompt: str) -> None:
        typed = any(listener(prompt) for listener in running.heard) or running.unreported == "message"
        last, task = running.record.turn, task_of(prompt)
        running.unreported = ""
        # A message that joins a turn, or that the agent sends itself, goes on from the one before.
        from_phone = typed or bool(last and last.from_phone and (last.open or not task))
        if not (running.open_turn and running.kind.queues_text):
            self._prompts.end(running)
            self._later.withdraw(running)
            last = Turn(id=uuid.uuid4().hex, began_at=time.time(), from_phone=from_phone, prompt="")
        assert last
        turn = last.but(from_phone=from_phone, prompt=prompt)
        self._roster.update(running, turn=turn, state="working", task=task or running.agent.task)
        self._soon(running, "")

    def step(self, running: Running, doing: str) -> None:
        if turn := running.open_turn:  # counted in memory only: an agent must not wait for a disk
            turn = turn.but(steps=turn.steps + 1)
            running.record = running.record.but(turn=turn)
            self._soon(running, doing)

    def _soon(self, running: Running, doing: str) -> None:
        if running not in self._doing:
            asyncio.get_running_loop().call_later(PROGRESS_SECONDS, self._tell_progress, running)
        self._doing[running] = doing

    def _tell_progress(self, running: Running) -> None:
        doing, turn = self._doing.pop(running), running.open_turn
        if turn and time.time() - turn.began_at < PROGRESS_SECONDS - 0.1:
            self._soon(running, doing)  # the timer was an earlier turn's
        elif turn and not self._prompts.blocking(running):  # a card says more
            self._progress(running, turn, doing)

    def _progress(self, running: Running, turn: Turn, doing: str = "") -> None:
        if turn.from_phone:
            self._store.publish(
                Progress(
                    agent=running.agent,
                    turn=turn.id,
                    began_at=turn.began_at,
                    steps=turn.steps,
                    doing=first_words(doing, 80),
                    over=not turn.open,
                )
            )

    def end(self, running: Running, replied: Replied) -> None:
        turn = running.record.turn or Turn(id=uuid.uuid4().hex, began_at=0, from_phone=False, prompt="")
        was_open, turn = turn.open, turn.but(ended_at=time.time())
        asked, running.unreported = running.record.put_off, ""
        with self._store.transaction():
            self._prompts.end(running)
            self._later.withdraw(running)
            self._roster.update(running, turn=turn, state="idle", put_off=())
            if was_open and time.time() - turn.began_at > PROGRESS_SECONDS - 0.1:
                self._progress(running, turn)
            is_wanted = turn.from_phone or not self._roster.at_desk()
            if is_wanted and replied.how != "interrupted":
                ring = replied.how != "goes on" and not asked  # or what follows rings
                failed = replied.how == "failed"
                self._store.publish(
                    TurnEnded(agent=running.agent, turn=turn.id, reply=replied.text, failed=failed, ring=ring)
                )
            for hook_input in asked:
                self._later.ask(running, hook_input)

    def check(self, running: Running, activity: Activity | None) -> None:
        """An interruption or a failure may fire no hook. The one that does come gets a moment."""
        turn, ending = running.open_turn, None
        if turn and not (activity and activity.state != "idle") and not self._prompts.blocking(running):
            ending = running.kind.unreported_end(running.record.transcript, has_stopped=activity is not None)
            ending = ending or (activity and Replied("", "interrupted"))
        if turn is None or not ending:
            self._unreported.pop(running, None)
            return
        seen, since = self._unreported.setdefault(running, (turn.id, time.monotonic()))
        if seen != turn.id:
            del self._unreported[running]
        elif time.monotonic() - since > LATE_HOOK_SECONDS:
            self.end(running, ending)
