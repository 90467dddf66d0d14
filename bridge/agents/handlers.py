"""The agents, as one part of a machine."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from bridge import config
from bridge.agents.answering import Answers
from bridge.agents.awake import Awake
from bridge.agents.catching_up import CatchingUp
from bridge.agents.continuing import Continuing
from bridge.agents.controls import Controls
from bridge.agents.desk import Desk
from bridge.agents.drivers.hooks.listener import Listener
from bridge.agents.drivers.protocol.codex.daemons import Daemons
from bridge.agents.drivers.protocol.mods import Mods
from bridge.agents.kinds.known import KINDS
from bridge.agents.launcher import Launcher
from bridge.agents.login_shell import LoginShell
from bridge.agents.messages import Messenger
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.scope import Scope
from bridge.agents.sessions import Sessions
from bridge.agents.state import needs
from bridge.agents.state.observations import ContinueAt, ReviewReady, Unpaired
from bridge.agents.store import AgentStore
from bridge.agents.switches import Switches
from bridge.agents.uploads import Uploads
from bridge.agents.watcher import Watcher
from bridge.api.agents import (
    ContinueLater,
    HasFile,
    Interrupt,
    LastTurn,
    ListSessions,
    Press,
    Save,
    Type,
    Typed,
)
from bridge.api.captures import Capture
from bridge.api.errors import Problem
from bridge.api.machine import Handlers, Reviewed
from bridge.api.proposals import ChangeMode, EndAgent, NewAgent, ResumeAgent, ResumeSession
from bridge.gates.keeper import Keeper, Proposal
from bridge.ipc import server
from bridge.repo.git import top_of
from bridge.runtime import lock
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore


class Agents:
    def __init__(self, keeper: Keeper, store: MachineStore, home: Home) -> None:
        self.desk = Desk(lambda: store.report.paired and not (store.report.trouble or lock.is_locked(home)))
        self.scope = Scope(keeper, store, home)
        self._records = AgentStore(store)
        self.sessions = Sessions(store, self._records, keeper, self.desk)
        self.registry = Registry(store, self._records, home, self.sessions, self.desk, self.scope)
        self._watcher = Watcher(self.registry, self.sessions)
        self.messenger = Messenger(self._records, self.sessions, self._watcher, self.desk)
        self._uploads = Uploads(home)
        self._switches = Switches(keeper, self.registry, self._watcher, self.messenger)
        self._answers = Answers(
            keeper, self.registry, self.sessions, self._watcher, self.messenger, self._switches
        )
        shell = LoginShell()
        self.catching_up = CatchingUp(self.registry, self._records, self.scope, shell)
        self._home, self._keeper = home, keeper
        later = Continuing(home, self.registry, self.sessions, self.messenger)
        self.launcher = Launcher(
            keeper, self.registry, self._records, self.sessions, self.messenger, self.scope, shell, home
        )
        controls = Controls(home, self.registry, self._records, self.sessions, self._watcher, self.desk)
        daemons, mods = Daemons(self.registry, self.sessions), Mods(self.registry, self.sessions)
        listener = Listener(self.registry, self.sessions, self._watcher, daemons)
        self.start, self.refresh = self.registry.start, self._watcher.refresh_all
        self.jobs = (
            self._watcher.run,
            daemons.run,
            later.run,
            Awake(home, keeper, self.registry, self.desk).run,
        )
        self.callers: dict[str, server.Handler] = {"hook-back": listener.hear_again}
        self.callers |= {"follow:acp": partial(mods.follow, None), "mod:acp": mods.hear}
        for kind in KINDS:
            self.callers[f"hook:{kind.name}"] = partial(listener.hear, kind)
            self.callers[f"follow:{kind.name}"] = partial(mods.follow, kind)
            self.callers[f"mod:{kind.name}"] = mods.hear
        self.handlers: Handlers = {
            Type: self._type,
            ContinueLater: later.request,
            Save: self._uploads.save,
            Capture: controls.capture,
            LastTurn: self.catching_up.last_turn,
            ListSessions: self.catching_up.list_sessions,
            HasFile: controls.has_file,
            Press: controls.press,
            Interrupt: controls.interrupt,
        }

    def tell_of_review(self, running: Running, event: Reviewed) -> None:
        self.sessions.observe(running, ReviewReady(event))

    async def tell(self, request_id: str, agent_id: str, text: str) -> str:
        """Returns what came of it."""
        running = self.registry.running.get(agent_id)
        if running is None:
            return "The agent has ended, so it was not told."
        name = running.agent.name
        if running.record.continue_at:  # a message now would only hit its limit again
            self.sessions.observe(running, ContinueAt(running.record.continue_at, to_tell=text))
            return f"{name} will be told when it continues."
        why_not = (await self.messenger.send(request_id, running, text)).why
        return f"{name} was not told: it {why_not}." if why_not else f"{name} has been told."

    def last_at_work_in(self, folder: str) -> str:
        """The id of that agent, if there is one in this folder's repository."""
        top = top_of(Path(folder).resolve())
        there = (
            one for one in self.registry.running.values() if top and top_of(Path(one.record.folder)) == top
        )
        last = max(there, key=lambda one: one.record.turn.began_at if one.record.turn else 0, default=None)
        return last.agent.id if last else ""

    def forget_the_owner(self) -> None:
        self.scope.forget_the_owner()
        for running in self.registry.running.values():
            self.sessions.observe(running, Unpaired())

    async def propose(
        self,
        what: NewAgent | ResumeAgent | ResumeSession | ChangeMode | EndAgent,
        projects: Mapping[str, str],
    ) -> Proposal:
        if isinstance(what, NewAgent):
            return await self.launcher.propose_new(
                what.words, projects, config.current(self._home.config).roots
            )
        if isinstance(what, ResumeAgent):
            return await self.launcher.propose_resume(what.agent)
        if isinstance(what, ResumeSession):
            sources = [one for one in self.catching_up.sources() if one.kind.name == what.agent_kind]
            return await self.launcher.propose_past(sources, what.session)
        return await self._switches.propose(what.kind, what.agent)

    async def _type(self, request_id: str, request: Type) -> Typed:
        if earlier := self._records.marker(request_id):
            running = self.registry.running.get(request.agent)
            if running and running.input.locked():  # its first copy may be under way
                async with running.input:
                    return self._records.marker(request_id) or needs.BUSY
            return earlier
        if (running := self.registry.running.get(request.agent)) is None:
            return needs.GONE
        text = self._text(running, request)
        return await self.messenger.send(
            request_id, running, text, request.waited, request.is_confirmed, request.clear, request.may_steer
        )

    def _text(self, running: Running, request: Type) -> str:
        if request.command:
            if request.command not in running.kind.commands:
                title = running.agent.title
                raise Problem(f"gonogo does not know {title}'s command for that. Type it yourself.")
            return running.kind.commands[request.command]
        if request.failure:
            kept = self._keeper.get(request.failure)
            if kept is None or kept.gate.ask.checks != running.agent.id:
                raise Problem("That was too long ago. Run it again.")
            ask, outcome = kept.gate.ask, kept.gate.outcome
            output = f"Its output ends:\n\n```\n{outcome.output}\n```"
            return f"I ran `{ask.code}`, and it failed. {outcome.words} {output}"
        if request.retry:
            turn = running.record.turn
            if turn is None or turn.id != request.retry or not turn.prompt:
                raise Problem(f"{running.agent.name} has moved on since.")
            return turn.prompt
        mentions = [running.kind.mention(self._uploads.path(file)) for file in request.files]
        return "\n".join([request.text or "See this:", *mentions]) if mentions else request.text
