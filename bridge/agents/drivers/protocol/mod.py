"""The bridge's end of Claude Code's mod, which takes text and commands. Hooks tell the rest."""

import re

from bridge.agents.drivers.protocol.channel import DELIVERED
from bridge.agents.drivers.protocol.pipe import COMMAND, HOW, PATIENCE_SECONDS, Pipe, as_typed
from bridge.agents.drivers.protocol.reports import Report
from bridge.agents.state.observations import CommandAnswered, Replied, TookText, TurnOver, Typing
from bridge.api.agents import Typed
from bridge.runtime.tasks import spawn

COMMAND_SECONDS = 0.5  # for a command to turn out unknown
OUTPUT_SECONDS = 600
# With no pane to close it by, a panel would jam the session.
_OPENS_A_PANEL = re.compile(
    r"/(agents|config|effort|help|hooks|login|mcp|memory|model|permissions|plugin|resume|rewind|skills|status"
    r"|tasks|theme|usage|cost)"
)


class Mod(Pipe):
    title = "its mod"
    is_like_typing = False

    def greet(self) -> None:
        if not self._running.is_leaving_auto_mode:  # an earlier bridge may have been
            self.judge_again()

    def takes(self, text: str) -> bool:
        is_a_jam = _OPENS_A_PANEL.fullmatch(text.strip()) and not self._running.location
        return self.has_the_session() and not is_a_jam

    def take(self, report: Report) -> None:
        # A failure has a hook of its own, which tells the cause.
        if (ended := report.ended) and ended.reason in HOW:
            self._sessions.observe(
                self._running, TurnOver(Replied(ended.answer, HOW[ended.reason], ended.at / 1000))
            )
        super().take(report)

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
