"""The bridge's end of a mod or a shim. Jobs go down one long call, and each report is a call of its own."""

import asyncio
import re
import time
import uuid
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from bridge.agents.drivers.protocol.channel import (
    DELIVERED,
    IN_DOUBT,
    STOPPED_AT_THE_DESK,
    UNCONFIRMED_STOP,
    Channel,
)
from bridge.agents.drivers.protocol.reports import Ended, Report
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state import needs
from bridge.agents.state.observations import Measured, Replied
from bridge.api.agents import Typed
from bridge.api.errors import Problem
from bridge.ipc.server import Caller
from bridge.secrets.excerpts import first_words

TAKE_SECONDS = 3  # a job that is read later than this is not done
PATIENCE_SECONDS = 8
COMMAND = re.compile(r"/([\w:-]+)(?:\s+(.*))?", re.DOTALL)
HOW: Mapping[str, Literal["done", "interrupted"]] = {"answer": "done", "aborted": "interrupted"}


class Pipe(Channel):
    def __init__(self, caller: Caller, pid: int, running: Running, sessions: Sessions) -> None:
        self._caller = caller
        self._pid = pid
        self._running = running
        self._sessions = sessions
        self._reports: dict[str, asyncio.Queue[Report]] = {}

    def close(self) -> None:
        self._caller.hang_up()

    @abstractmethod
    def greet(self) -> None:
        """It has just been joined to its session."""

    def has_the_session(self) -> bool:
        """The mod of a terminal lives on when its session has moved to a worker."""
        return self._running.status().worker in (None, self._pid)

    async def look_ahead(self, report: Report) -> None:
        for ended in (report.ended, *report.told):
            if isinstance(ended, Ended):
                await self._sessions.look_ahead(self._running, as_replied(ended))

    def take(self, report: Report) -> None:
        if queue := self._reports.get(report.job):
            queue.put_nowait(report)
        if report.usage:
            self._sessions.observe(self._running, Measured(report.usage.plain()))

    def _start(self, verb: str, **given: object) -> str:
        job = uuid.uuid4().hex
        self._reports[job] = asyncio.Queue()
        self._caller.reply({"id": job, "verb": verb, "until": (time.time() + TAKE_SECONDS) * 1000, **given})
        return job

    async def _next(self, job: str, seconds: float) -> Report | None:
        with suppress(TimeoutError):
            return await asyncio.wait_for(self._reports[job].get(), seconds)
        return None

    async def _do(self, verb: str, seconds: float = PATIENCE_SECONDS, /, **given: object) -> Report | None:
        job = self._start(verb, **given)
        try:
            return await self._next(job, seconds)
        finally:
            del self._reports[job]

    async def interrupt(self) -> None:
        report = await self._do("stop")
        if report and report.result == "idle":
            raise Problem(f"{self._running.agent.name} is in no turn that could be stopped.")
        if report is None or report.result != "done":
            raise Problem(UNCONFIRMED_STOP)


def as_replied(ended: Ended) -> Replied:
    return Replied(ended.answer, HOW.get(ended.reason, "failed"))


def as_typed(report: Report | None) -> Typed:
    match report:
        case Report(result="done" | "begun"):
            return DELIVERED
        case Report(result="busy" | "late"):
            return needs.BUSY
        case Report(result="dropped") if "stopped" in report.text:
            return STOPPED_AT_THE_DESK
        case Report(result="dropped" | "failed"):
            return Typed(result="refused", why=f"did not take this ({first_words(report.text, 200)})")
    return IN_DOUBT
