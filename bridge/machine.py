"""This machine, behind `events` and `request`."""

import asyncio
import itertools
import os
import shutil
from collections.abc import AsyncIterator

from bridge import config, secrets
from bridge.agents.drivers.hooks import hook_command
from bridge.agents.drivers.protocol import mod_files
from bridge.agents.handlers import Agents
from bridge.agents.kinds.known import KINDS
from bridge.api.captures import ReadChanges
from bridge.api.errors import Problem
from bridge.api.machine import (
    Decide,
    Done,
    Event,
    Look,
    Overview,
    Present,
    Propose,
    Refusal,
    Reply,
    Report,
    Request,
)
from bridge.api.projects import Item
from bridge.api.proposals import InProject, NewProject, Proposed, ResumeSession, RunCommand, Undo
from bridge.api.values import APPROVE, Decision
from bridge.gates import allow_list, rules
from bridge.gates.keeper import Keeper, Proposal
from bridge.gates.scripts import Scripts
from bridge.ipc import server
from bridge.projects.handlers import Projects
from bridge.reviews.handlers import Reviewing
from bridge.runtime import leftovers, lock, memory
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from bridge.runtime.tasks import persist, tick
from bridge.secrets import env_files, learning

SWEEP_SECONDS = 2


class LocalMachine:
    def __init__(self, home: Home) -> None:
        config.current(home.config)
        learning.from_variables(os.environ)  # the commands that it runs inherit these
        self._home = home
        self._store = MachineStore(home)
        self.identity, self.latest = self._store.identity(), self._store.latest
        self.link_trouble = ""
        self._keeper = Keeper(self._store)
        self._agents = Agents(self._keeper, self._store, home)
        self._commands = allow_list.Commands(self._keeper, home.config)
        self._scripts = Scripts(self._keeper, self._store)
        self._projects = Projects(self._keeper, self._store, home, self._agents)
        self._agents.catching_up.project_folders = self._project_folders
        self._reviewing = Reviewing(self._keeper, self._store, home, self._agents)
        self._handlers = {
            **self._reviewing.handlers,
            **self._agents.handlers,
            **self._projects.handlers,
        }

    async def start(self) -> None:
        hook_command.refresh(self._home)
        for kind in KINDS:
            mod_files.refresh(kind, self._home)
        self._keeper.recover()
        await self._agents.start()
        handlers: dict[str, server.Handler] = {
            "ask": self._scripts.ask,
            "notify": self._scripts.notify,
            "status": self._status,
            "unpaired": self._unpaired,
            "projects-changed": self._projects_changed,
            **self._agents.callers,
        }
        self._server = await server.listen(self._home.socket, handlers)

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for job in (
                    self._projects.run,
                    self._reviewing.run,
                    *self._agents.jobs,
                    self._scripts.drop_those_that_left,
                    self._keep_house,
                ):
                    group.create_task(persist(job))
        finally:
            self._server.close()
            self._home.socket.unlink(missing_ok=True)

    async def _keep_house(self) -> None:
        for sweep in itertools.count():
            if sweep % 10_000 == 0:
                self._store.prune()
            if sweep % 30 == 0:
                memory.give_back()
            self._keeper.expire()
            if self._store.holds_leftovers:
                self._store.holds_leftovers = not self._store.wipe_log()
            await tick(SWEEP_SECONDS)

    async def events(self, after: int) -> AsyncIterator[tuple[int, Event]]:
        is_caught_up = False
        while True:
            grew = self._store.grew
            if found := await self._store.event_after(after):
                after = found[0]
                yield found
                await asyncio.sleep(0)  # a backlog must not hold up the loop
            elif is_caught_up:
                await grew.wait()
            else:
                is_caught_up, after = True, self.latest()
                yield after, secrets.masked(self.present())

    def present(self) -> Present:
        gates = tuple(kept.gate for kept in self._keeper.waiting())
        return Present(agents=self._agents.registry.agents(), gates=gates)

    def is_agent(self, pid: int) -> bool:
        return self._agents.registry.with_pid(pid) is not None

    async def request(self, request_id: str, request: Request) -> Reply:
        reply: Reply
        if isinstance(request, Decide | Propose):
            self._agents.desk.note_the_phone()
        try:
            reply = await self._answer(request_id, request)
        except Problem as problem:
            offers = tuple((secrets.mask(label), words) for label, words in problem.offers)
            reply = Refusal(why=str(problem), offers=offers)
        return secrets.masked(reply)

    async def _answer(self, request_id: str, request: Request) -> Reply:
        if not isinstance(request, Look | Report) and lock.is_locked(self._home):
            raise Problem(lock.LOCKED)
        match request:
            case Look():
                return await self.overview()
            case Decide():
                await self._keeper.decide(request)
            case Propose():
                proposal = await self._proposal(request.what)
                if isinstance(proposal, Item):
                    return proposal
                if proposal:
                    await self._propose(proposal, request, rules.fingerprint(request_id))
            case ReadChanges(view="turn"):
                return await self._reviewing.changes_of_a_turn(request)
            case Report():
                if request.unpaired_at > self._store.report.unpaired_at:
                    self._forget_the_chat()
                self._store.keep_report(request)
            case _:
                env_files.refresh()
                return await self._handlers[type(request)](request_id, request)
        return Done()

    async def _propose(self, proposal: Proposal, request: Propose, gate_id: str) -> None:
        is_new = self._keeper.get(gate_id) is None
        self._keeper.propose(proposal, request.origin, gate_id)
        if is_new and request.approved_by and isinstance(request.what, ResumeSession):
            decision = Decision(choice=APPROVE.id, by=request.approved_by)
            await self._keeper.decide(
                Decide(gate=gate_id, fingerprint=proposal.ask.fingerprint, decision=decision)
            )

    def _project_folders(self) -> dict[str, str]:
        return {project.name: project.folder for project in self._projects.list()}

    async def _proposal(self, what: Proposed) -> Proposal | Item | None:
        if isinstance(what, RunCommand):
            proposal = await self._commands.propose(what.words)
            return proposal._replace(
                ask=proposal.ask.but(checks=self._agents.last_at_work_in(proposal.ask.folder))
            )
        if isinstance(what, Undo):
            return await self._reviewing.undoing.propose(what.review)
        if isinstance(what, InProject | NewProject):
            return await self._projects.propose(what)
        return await self._agents.propose(what, self._project_folders())

    def _forget_the_chat(self) -> None:
        for kept in self._keeper.waiting():
            if kept.gate.ask.proposal:
                self._keeper.withdraw(kept.gate.id, "Its owner was unpaired.")
        self._agents.forget_the_owner()
        leftovers.remove(self._store, self._home)

    async def _unpaired(self, caller: server.Caller) -> None:
        self._forget_the_chat()
        caller.reply({})

    async def overview(self) -> Overview:
        await self._agents.refresh()
        trouble = self._agents.registry.trouble
        if lock.is_locked(self._home):
            trouble.append(lock.LOCKED)
        try:
            config.load(self._home.config)
        except Problem as problem:
            trouble.append(str(problem))
        projects, settings = self._projects.list(), config.current(self._home.config)
        is_set_up = {
            "projects": projects,
            "commands": settings.commands,
            "new_under": settings.projects.new_under,
            "tmux": shutil.which("tmux"),
        }
        verbs = {verb for project in projects for verb in project.verbs}
        return Overview(
            latest=self.latest(),
            projects=projects,
            features=(*(name for name, is_so in is_set_up.items() if is_so), *sorted(verbs)),
            trouble=tuple(filter(None, trouble)),
        )

    async def _status(self, caller: server.Caller) -> None:
        report = self._store.report
        overview = secrets.masked(await self.overview())
        present = secrets.masked(self.present())
        caller.reply(
            {
                "running": True,
                "bot": report.bot,
                "paired": report.paired,
                "agents": [agent.model_dump(exclude={"host"}) for agent in present.agents],
                "gates": [{"who": gate.ask.who, "title": gate.ask.title} for gate in present.gates],
                "projects": [project.model_dump(exclude={"host", "id"}) for project in overview.projects],
                "trouble": list(filter(None, [self.link_trouble or report.trouble, *overview.trouble])),
            }
        )

    async def _projects_changed(self, caller: server.Caller) -> None:
        self._store.wake_readers()
        self._projects.look_again()
        caller.reply({})
