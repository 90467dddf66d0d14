"""The bridge's end of a shim that tells all, so that its agent needs no hooks."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import ValidationError

from bridge.agents.drivers.protocol import reports, shim_requests
from bridge.agents.drivers.protocol.channel import DROPPED, UNCONFIRMED_STOP, Respond, log_once
from bridge.agents.drivers.protocol.pipe import COMMAND, Pipe, as_replied, as_typed
from bridge.agents.drivers.protocol.reports import Report
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state import entries
from bridge.agents.state import observations as seen
from bridge.agents.state.observations import Activity, Observation, Status
from bridge.api.agents import Typed
from bridge.api.errors import Problem
from bridge.api.values import Ask, Decision
from bridge.ipc.server import Caller
from bridge.runtime.stamps import disk_time
from bridge.secrets.excerpts import first_words

STOP_SECONDS = 5
SAY_SECONDS = 20  # on a busy machine, OpenCode takes 8 s and more over its first message


class Shim(Pipe):
    def __init__(self, caller: Caller, pid: int, running: Running, sessions: Sessions) -> None:
        super().__init__(caller, pid, running, sessions)
        self.title = running.kind.shim
        self.can_steer = not running.kind.is_started_by_gonogo
        self._state = reports.State(activity="idle")
        self._status = Status()
        self._open: dict[str, tuple[reports.Request, Ask]] = {}
        self._sent: deque[str] = deque(maxlen=20)  # and not yet heard back as a prompt
        self._words = ""  # the start of a passage

    def greet(self) -> None:
        self._start("hello", arguments=self._running.arguments())

    def status(self) -> Status:
        return self._status

    # What it says.

    def take(self, report: Report) -> None:
        if state := report.state:
            self._note(state)
        for told in report.told:
            if told is None:
                log_once(self._running.kind.title, "an event")
            else:
                self._observe(self._observations(told))
        if state:
            self._observe(self._requests(state.requests[: reports.MOST_REQUESTS]))
        if any(isinstance(told, reports.Prompt | reports.Ended) for told in report.told):
            self._observe(self.still_asked())  # by another of its sessions, whose turn goes on
        super().take(report)
        self._sessions.note_reach(self._running)

    def _observe(self, observations: Sequence[Observation]) -> None:
        for observation in observations:
            self._sessions.observe(self._running, observation)

    def _note(self, state: reports.State) -> None:
        self._state, activity = state, Activity.WAITING if state.requests else Activity(state.activity)
        if (activity, state.session) != (self._status.activity, self._status.session):
            self._status = Status(activity, time.time(), state.session)
            self._observe([seen.Identified(state.session, "")])
            self._sessions.stirred.set()

    def _observations(self, told: reports.Told) -> list[Observation]:
        if isinstance(told, reports.Words):
            passages, _, self._words = (self._words + told.text).rpartition("\n\n")
            return _narrated(entries.Said(passages)) if passages else []
        match told:
            case reports.Prompt(text=text, joins=joins):
                late_by = max(disk_time() - told.at / 1000, 0)
                began = [] if joins else _narrated(entries.Began())
                return [*self._last_words(), *began, seen.Submitted(text, self._sender(text), joins, late_by)]
            case reports.Call():
                called = entries.Called(told.id, told.command, told.wrote, told.read)
                over = _narrated(called, entries.Returned(told.id, told.output))
                return [*self._last_words(), *over, seen.CallEnded(told.id, told.command or told.tool)]
            case reports.Todos(todos=todos):
                return _narrated(entries.Listed(tuple(entries.todo(it.content, it.status) for it in todos)))
            case reports.Answered():
                return [seen.Resolved(told.id, told.allowed)]
            case reports.Ended():
                dropped = self._dropped() if told.reason == "aborted" else []
                return [*self._last_words(), as_replied(told), *dropped]
        if told.type == "compacted" and "/compact" in self._sent:
            self._sent.remove("/compact")
            return [seen.CommandAnswered("Compacted.")]
        if told.type == "note":
            return [seen.CommandAnswered(told.text)]
        return [seen.Retrying()] if told.type == "retrying" else _narrated(entries.Compacted())

    def _dropped(self) -> list[Observation]:
        """What was to join a turn, and was still waiting when that was stopped."""
        texts = [text for text in self._sent if text != "/compact"]
        self._sent.clear()
        return [seen.CommandAnswered(f"{DROPPED}\n\n> {first_words(text, 200)}") for text in texts]

    def _sender(self, prompt: str) -> Literal["", "phone"]:
        if prompt in self._sent:
            self._sent.remove(prompt)
        elif not self._running.kind.is_started_by_gonogo:
            return ""
        return "phone"

    def _last_words(self) -> list[Observation]:
        words, self._words = self._words, ""
        return _narrated(entries.Said(words)) if words else []

    def _requests(self, requests: list[reports.Request]) -> list[Observation]:
        old, self._open = self._open, {}
        news: list[Observation] = []
        for request in requests:
            if request.id in old and old[request.id][0] == request:
                self._open[request.id] = old[request.id]
                continue
            try:
                ask = shim_requests.card(request, self._running.kind.title, self._running.record.folder)
            except ValidationError:  # its status still says that it waits
                log_once(self._running.kind.title, "a question")
                continue
            self._open[request.id] = request, ask
            news += [*self._last_words(), seen.Requested(request.id, ask)]
        return [*(seen.Resolved(call) for call in old if call not in self._open), *news]

    def still_asked(self) -> list[Observation]:
        return [seen.Requested(call, ask) for call, (_, ask) in self._open.items()]

    # What it is told.

    def takes(self, text: str) -> bool:
        """A terminal's commands are its own."""
        return not COMMAND.fullmatch(text) or text == "/compact" or self._running.kind.is_started_by_gonogo

    async def send(self, request_id: str, text: str) -> Typed:
        self._sent.append(text)
        typed = as_typed(await self._do("say", SAY_SECONDS, text=text))
        if typed.result not in ("delivered", "unsure") and text in self._sent:
            self._sent.remove(text)
        return typed

    async def interrupt(self) -> None:
        await super().interrupt()
        if not await self._running.until(lambda _: self._status.activity is Activity.IDLE, STOP_SECONDS):
            raise Problem(f"{UNCONFIRMED_STOP} If it hangs, End it in /agents.")

    async def prepare_answer(self, call: str, decision: Decision) -> Respond:
        if await self._do("recap") is None:
            raise Problem(f"{self._running.agent.name} does not answer just now. Tap again.")

        async def respond(on_sending: Callable[[], None]) -> None:
            on_sending()
            if call in self._open:
                await self._do("answer", request=call, **shim_requests.answer(*self._open[call], decision))

        return respond

    def modes(self) -> tuple[Sequence[reports.Mode], reports.Mode | None]:
        modes = self._state.modes
        return modes, next((mode for mode in modes if mode.id == self._state.mode), None)

    async def switch_to(self, mode: reports.Mode) -> bool:
        await self._do("mode", mode=mode.id)
        return self._state.mode == mode.id


def _narrated(*news: entries.Entry) -> list[Observation]:
    return [seen.Narrated(news)]
