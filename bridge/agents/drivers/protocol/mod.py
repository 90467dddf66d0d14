"""The bridge's end of Claude Code's mod. Jobs go down one long call, and each report is a call of its own."""

import asyncio
import re
import time
import uuid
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
from bridge.agents.drivers.protocol.reports import Report
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state import needs
from bridge.agents.state.observations import CommandAnswered, Measured, Replied, TookText, TurnOver, Typing
from bridge.api.agents import Typed
from bridge.api.errors import Problem
from bridge.ipc.server import Caller
from bridge.runtime.tasks import spawn
from bridge.secrets.excerpts import first_words

TAKE_SECONDS = 3  # a job that the mod reads later than this is not done
PATIENCE_SECONDS = 8
COMMAND_SECONDS = 0.5  # for a command to turn out unknown
OUTPUT_SECONDS = 600
COMMAND = re.compile(r"/([\w:-]+)(?:\s+(.*))?", re.DOTALL)
# With no pane to close it by, a panel would jam the session.
_OPENS_A_PANEL = re.compile(
    r"/(agents|config|effort|help|hooks|login|mcp|memory|model|permissions|plugin|resume|rewind|skills|status"
    r"|tasks|theme|usage|cost)"
)
HOW: Mapping[str, Literal["done", "interrupted"]] = {"answer": "done", "aborted": "interrupted"}


class Mod(Channel):
    title = "its mod"
    is_like_typing = False

    def __init__(self, caller: Caller, pid: int, running: Running, sessions: Sessions) -> None:
        self._caller = caller
        self._pid = pid
        self._running = running
        self._sessions = sessions
        self._reports: dict[str, asyncio.Queue[Report]] = {}

    def close(self) -> None:
        self._caller.hang_up()

    def greet(self) -> None:
        if not self._running.is_leaving_auto_mode:  # an earlier bridge may have been
            self.judge_again()

    def has_the_session(self) -> bool:
        """The mod of a terminal lives on when its session has moved to a worker."""
        return self._running.status().worker in (None, self._pid)

    def takes(self, text: str) -> bool:
        is_a_jam = _OPENS_A_PANEL.fullmatch(text.strip()) and not self._running.location
        return self.has_the_session() and not is_a_jam

    def take(self, report: Report) -> None:
        if queue := self._reports.get(report.job):
            queue.put_nowait(report)
        # A failure has a hook of its own, which tells the cause.
        if (ended := report.ended) and ended.reason in HOW:
            self._sessions.observe(
                self._running, TurnOver(Replied(ended.answer, HOW[ended.reason], ended.at / 1000))
            )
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

    async def _do(self, verb: str, **given: object) -> Report | None:
        job = self._start(verb, **given)
        try:
            return await self._next(job, PATIENCE_SECONDS)
        finally:
            del self._reports[job]

    async def send(self, request_id: str, text: str) -> Typed:
        if command := COMMAND.fullmatch(text):
            return await self._run(text, command[1], command[2] or "")
        # A prompt may not start with a slash, even that of a path.
        words = re.sub(r"\A\s*(/\S*)", r"`\1`", text)
        self._sessions.observe(self._running, Typing(words))
        report = await self._do("say", text=words)
        return DELIVERED if self._running.session.has_receipt and not report else as_typed(report)

    async def _run(self, text: str, command: str, arguments: str) -> Typed:
        job = self._start("command", command=command, text=arguments)
        report = await self._next(job, PATIENCE_SECONDS)
        if report and report.result == "begun":
            report = await self._next(job, COMMAND_SECONDS) or report
        typed = as_typed(report)
        if typed is DELIVERED and self._running.location:  # its screen tells what came of it
            self._sessions.observe(self._running, TookText(text))
            self._sessions.stirred.set()
        elif report and typed is DELIVERED and text != self._running.kind.commands.get("quit"):
            spawn(self._tell_output(job, command, report))
            return typed
        del self._reports[job]
        return typed

    async def _tell_output(self, job: str, command: str, report: Report) -> None:
        last = await self._next(job, OUTPUT_SECONDS) if report.result == "begun" else report
        del self._reports[job]
        if last:
            self._sessions.observe(self._running, CommandAnswered(last.text or f"`/{command}` is done."))

    async def ask_instead(self) -> bool:
        report = await self._do("ask")
        return report is not None and report.result == "done"

    def judge_again(self) -> None:
        self._caller.reply({"verb": "judge"})

    async def interrupt(self) -> None:
        report = await self._do("stop")
        if report and report.result == "idle":
            raise Problem(f"{self._running.agent.name} is in no turn that could be stopped.")
        if report is None or report.result != "done":
            raise Problem(UNCONFIRMED_STOP)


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
