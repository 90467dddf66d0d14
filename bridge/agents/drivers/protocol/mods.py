"""Joins each mod or shim that calls to its session."""

import asyncio

from pydantic import ValidationError

from bridge.agents import processes
from bridge.agents.drivers.protocol.channel import log_once
from bridge.agents.drivers.protocol.mod import Mod
from bridge.agents.drivers.protocol.pipe import Pipe
from bridge.agents.drivers.protocol.reports import Report
from bridge.agents.drivers.protocol.shim import SAY_SECONDS, Shim
from bridge.agents.kinds.acp import Acp
from bridge.agents.kinds.kind import Kind
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.ipc.server import Caller

ADMIT_SECONDS = 2


class Mods:
    def __init__(self, registry: Registry, sessions: Sessions) -> None:
        self._registry = registry
        self._sessions = sessions
        self._by_link: dict[str, Pipe] = {}

    async def follow(self, kind: Kind | None, caller: Caller) -> None:
        """Returns once the caller has gone. Until it has a session, it gets no job."""
        hello = Report.model_validate_json(caller.body)
        listed = {one.name: one for one in self._registry.kinds()}
        kind = kind or Acp(hello.name, ())  # its entry may have gone since it was started
        if not kind.shim:
            found = processes.behind_hook(caller.pid, kind)
        elif kind.is_started_by_gonogo or listed[kind.name] is kind:
            found = processes.identify(caller.pid, [kind])
        else:  # the owner's own entry has it read off its screen
            found = None
        caller.keep_waiting()
        while found and not caller.last_words.done():
            if running := await self._registry.of_process(found):
                mod = (Shim if kind.shim else Mod)(caller, found.pid, running, self._sessions)
                await self._carry(hello.link, caller, mod, running)
            elif not (found.role == "background" or self._registry.may_yet_follow(found.pid)):
                break
            await asyncio.wait([caller.last_words], timeout=ADMIT_SECONDS)
        await asyncio.shield(caller.last_words)

    async def _carry(self, link: str, caller: Caller, mod: Pipe, running: Running) -> None:
        if not mod.has_the_session():
            return
        self._by_link[link] = mod
        self._sessions.connect(running, mod)
        mod.greet()
        try:
            while not caller.last_words.done() and mod.has_the_session():
                await asyncio.wait([caller.last_words], timeout=ADMIT_SECONDS)
        finally:
            self._sessions.disconnect(running, mod)
            # The child may have been killed with a job already passed on, whose report is still to come.
            asyncio.get_running_loop().call_later(SAY_SECONDS, self._forget, link, mod)

    def _forget(self, link: str, mod: Pipe) -> None:
        if self._by_link.get(link) is mod:
            del self._by_link[link]

    async def hear(self, caller: Caller) -> None:
        """A shim keeps what it has told until it reads "taken"."""
        try:
            report = Report.model_validate_json(caller.body)
        except ValidationError as error:
            caller.reply("taken")  # or it would come again for ever
            log_once("A mod or a plugin", str(error.errors()[0]["loc"]))
            return
        if mod := self._by_link.get(report.link):
            await mod.look_ahead(report)
            caller.reply("taken")
            mod.take(report)
