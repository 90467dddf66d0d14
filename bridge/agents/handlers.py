"""The agents, as one part of a machine."""

from collections.abc import Mapping

from bridge.agents.controls import Controls
from bridge.agents.drivers.hooks.listener import Hearing
from bridge.agents.drivers.terminal import typist
from bridge.agents.later import Later
from bridge.agents.launcher import Launcher
from bridge.agents.lookout import Lookout
from bridge.agents.prompts import Prompts
from bridge.agents.registry import Roster
from bridge.agents.running import Running
from bridge.agents.switches import Switches
from bridge.agents.turns import Turns
from bridge.agents.uploads import Uploads
from bridge.api.agents import Interrupt, Press, Save, Type, Typed
from bridge.api.errors import Problem
from bridge.api.machine import Handlers, Propose
from bridge.api.values import Agent
from bridge.gates.keeper import Keeper, Proposal
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from bridge.runtime.tasks import wait

VERBS = ("new", "agent-resume", "agent-mode", "agent-end")


class Agents:
    def __init__(self, keeper: Keeper, store: MachineStore, home: Home) -> None:
        self.roster = roster = Roster(store, home)
        self._prompts = prompts = Prompts(keeper, roster)
        self._typist = typist.Typist(store, roster, prompts)
        self._later = Later(keeper, roster, self._typist)
        turns = Turns(store, roster, prompts, self._later)
        self._lookout = lookout = Lookout(store, roster, prompts, turns)
        self._uploads = Uploads(home)
        self._switches = Switches(keeper, roster, self._typist)
        self._launcher = Launcher(keeper, roster, self._typist)
        controls = Controls(home, roster, prompts, self._typist)
        self.find = roster.find
        self.hear = Hearing(roster, prompts, turns, lookout).hear
        self.handlers: Handlers = {
            Type: self._type,
            Save: self._uploads.save,
            Press: controls.press,
            Interrupt: controls.interrupt,
        }

    async def start(self) -> None:
        await self.roster.sweep()
        await self._prompts.recover()

    async def run(self) -> None:
        while True:
            self.roster.stirred.clear()
            pause = await self._lookout.round()
            self._later.withdraw()
            await wait(self.roster.stirred, pause)

    async def list(self) -> tuple[Agent, ...]:
        await self.roster.sweep(at_once=True)
        return tuple(map(self.describe, self.roster.running.values()))

    def describe(self, running: Running) -> Agent:
        return running.agent.but(state=self._lookout.state(running, running.activity()))

    async def propose(self, request: Propose, projects: Mapping[str, str]) -> Proposal:
        if request.verb == "new":
            return self._launcher.propose_new(request.words, projects)
        if request.verb == "agent-resume":
            return self._launcher.propose_resume(request.words[0])
        return await self._switches.propose(request.verb, request.words[0])

    async def _type(self, request_id: str, request: Type) -> Typed:
        running = self.roster.running.get(request.agent)
        if running is None:
            return self._typist.earlier(request_id) or typist.GONE
        if request.retry and (earlier := self._typist.earlier(request_id)):
            return earlier
        return await self._typist.type(request_id, running, self._text(running, request))

    def _text(self, running: Running, request: Type) -> str:
        if request.command:
            if request.command not in running.kind.commands:
                raise Problem(
                    f"gonogo does not know {running.agent.title}'s command for that. Type it yourself."
                )
            return running.kind.commands[request.command]
        if request.retry:
            if (turn := running.record.turn) is None or turn.id != request.retry or not turn.prompt:
                raise Problem(f"{running.agent.name} has moved on since.")
            return turn.prompt
        mentions = [running.kind.mention(self._uploads.path(file)) for file in request.files]
        return "\n".join([request.text or "See this:", *mentions]) if mentions else request.text
