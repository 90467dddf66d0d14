"""Which agents are running, and their short names."""

import os
import re
import time
from dataclasses import asdict, replace
from pathlib import Path

import psutil

from bridge import config
from bridge.agents import jobs, processes, reach
from bridge.agents.desk import Desk
from bridge.agents.discovery import Discovery
from bridge.agents.drivers.terminal.locating import locate
from bridge.agents.drivers.terminal.tmux.listing import Sign
from bridge.agents.kinds.acp import Acp
from bridge.agents.kinds.kind import Glimpse, Kind
from bridge.agents.kinds.known import KINDS, with_configured
from bridge.agents.processes import Found
from bridge.agents.running import Running
from bridge.agents.scope import LEFT_OUT, Scope
from bridge.agents.sessions import Sessions
from bridge.agents.state.observations import LetGo, Polled, Presence
from bridge.agents.state.session import Phase, Record, Session
from bridge.agents.store import AgentStore
from bridge.api.errors import Gone
from bridge.api.machine import AgentChanged
from bridge.api.values import Agent
from bridge.gates import rules
from bridge.runtime.home import Home, short_path
from bridge.runtime.store import MachineStore
from bridge.secrets import env_files, learning
from bridge.secrets.excerpts import free_name

RETURN_SECONDS = 10  # for a session with no known process to be heard of again, after a restart
MOST_UNTIED = 50


class Registry:
    def __init__(
        self,
        store: MachineStore,
        records: AgentStore,
        home: Home,
        sessions: Sessions,
        desk: Desk,
        scope: Scope,
    ) -> None:
        self._store = store
        self._records = records
        self._home = home
        self._sessions = sessions
        self._desk = desk
        self._scope = scope
        self._discovery = Discovery()
        self._kinds: list[Kind] = []
        self._configured: object = None
        self._left_out: dict[int, Running] = {}  # by the scope, which may change
        self._settings = config.current(home.config)
        self.running: dict[str, Running] = {}

    @property
    def trouble(self) -> list[str]:
        is_unasked = any(not self._is_ignored(one) for one in self._left_out.values())
        return [self._discovery.servers.trouble, LEFT_OUT if is_unasked else ""]

    def kinds(self) -> list[Kind]:
        configured = config.current(self._home.config).agents
        if configured != self._configured:
            self._kinds = with_configured(configured)
            self._configured = configured
            self._discovery.start_afresh()
        return self._kinds

    def agents(self) -> tuple[Agent, ...]:
        return tuple(running.agent for running in self.running.values() if not running.record.ended_at)

    def with_pid(self, pid: int) -> Running | None:
        return next((one for one in self.running.values() if pid in one.pids and one.is_alive()), None)

    def has_pane(self, pane_id: str) -> bool:
        """On the default server."""
        return any(pane.label == pane_id for pane in self._discovery.listing.panes)

    def every_process(self) -> list[Running]:
        return [*self.running.values(), *self._left_out.values()]

    def still_follows(self, running: Running, folder: str) -> bool:
        """Now that it is known to work in this folder."""
        if folder and self._scope.ignores(folder):
            running.has_been_in.add(folder)
            if running.agent.id in self.running:
                self.let_go(running)
        return self.running.get(running.agent.id) is running

    def ignores(self, folder: str) -> bool:
        return self._scope.ignores(folder)

    def may_yet_follow(self, pid: int) -> bool:
        return any(pid in running.pids for running in self._left_out.values())

    def find(self, agent_id: str) -> Running:
        running = self.running.get(agent_id)
        if running is None or not running.is_alive():
            raise Gone("That agent has ended. See /agents.")
        return running

    async def start(self) -> None:
        """Takes up those that ran when the bridge last did, the suspended and the ended ones too."""
        records = [record for record in self._records.records().values() if not record.ended_at]
        for record in filter(lambda record: record.pid, records):
            self._discovery.servers.learn(processes.environment(record.pid).get("TMUX", ""))
        kinds = self.kinds()
        found = await self._discovery.find(kinds, set(), thorough=True, at_once=True)
        for record in records:
            kind = next((kind for kind in kinds if kind.name == record.kind), None)
            host = Acp(record.kind, ())  # one whose entry has gone must still be reached, to be ended
            if kind is None and record.pid and processes.identify(record.pid, [host]):
                kind = host
            running = self._running(record, kind or KINDS[0])
            if running.presence() is Presence.SUSPENDED:
                running.session = replace(running.session, presence=Presence.SUSPENDED)
            if not record.pid:
                running.expires_at = time.monotonic() + RETURN_SECONDS
            self.running[record.agent.id] = running
            is_wanted = kind is not None and self._is_in_scope(running)
            self._sessions.take_up(running)
            if is_wanted:
                self._sessions.observe(running, running.recall())
            else:
                self.let_go(running)
        self._take_in(found)

    async def sweep(self, thorough: bool = False, at_once: bool = False, is_routine: bool = False) -> None:
        """A routine one passes over the agents that sleep."""
        if not is_routine:
            for running in self.running.values():
                running.wake()
        in_panes = [running for running in self.running.values() if running.location]
        taken = {one.pane.pid for one in in_panes if one.is_asleep() or one.in_foreground()}
        taken.update(*(running.pids for running in self.running.values()))
        self._take_in(await self._discovery.find(self.kinds(), taken, thorough, at_once, is_routine))

    def _take_in(self, found: list[Found]) -> None:
        self._desk.keyboard_at = self._discovery.listing.input_at
        self._check_the_known()
        for running in list(self._left_out.values()):
            if not running.is_alive() or self._is_in_scope(running):
                del self._left_out[running.record.pid]
                found = [*found, *filter(None, [processes.identify(running.record.pid, [running.kind])])]
        for one in sorted(found, key=lambda one: one.role == "background"):
            if not (self._is_a_spare(one) or (one.role == "background" and self._front_of(one.pid))):
                self._meet(one)

    def _check_the_known(self) -> None:
        panes = self._discovery.listing.panes
        signs = {(pane.server, pane.id): sign for pane, sign in panes.items()}
        settings, before = config.current(self._home.config), self._settings
        self._settings = settings
        for running in list(self.running.values()):
            sign = signs.get((running.pane.server, running.pane.id)) if running.location else None
            if sign != running.sign or settings is not before:
                running.wake()
            running.sign = sign or running.sign
            if running.is_asleep():
                continue
            if time.monotonic() > running.expires_at or not self._is_in_scope(running):
                self.let_go(running)
            elif not running.is_alive():
                self._end(running)
        for running in self.every_process():
            if "TMUX" in running.environment and not (running.location or running.is_hosted):
                running.location = locate(running.record.pid, panes)  # its server may have hung till now

    def _end(self, running: Running) -> None:
        ending = running.kind.ending(running.record.transcript, has_stopped=True)
        self._sessions.observe(
            running, Polled(Presence.GONE, ending=ending if ending and ending.text else None)
        )
        self._drop(running)
        self._discovery.start_afresh()  # its pane, passed over as taken, may hold the next one already

    def let_go(self, running: Running) -> None:
        self._sessions.observe(running, LetGo())
        self._drop(running)
        if running.record.pid:
            self._left_out[running.record.pid] = running

    def _drop(self, running: Running) -> None:
        if running.session.phase is Phase.ENDED:
            self.running.pop(running.agent.id, None)
            if running.channel:
                running.channel.close()

    async def of_process(self, found: Found, is_at_work: bool = False) -> Running | None:
        """None for a helper or a spare, and for a session that is out of scope."""
        if found.role == "background" and (front := self._front_of(found.pid)):
            if double := self.with_pid(found.pid):
                self.let_go(double)
            return front if front.agent.id in self.running else None
        if self._is_a_spare(found) and not is_at_work:
            return self.with_pid(found.pid)
        is_new = not (self.with_pid(found.pid) or self.may_yet_follow(found.pid))
        if is_new and processes.of_session(found, self.kinds()):
            self._discovery.learn(found)
            await self.sweep()
            self._meet(found)
        return self.with_pid(found.pid)

    def _front_of(self, worker: int) -> Running | None:
        """The session that has moved to this process."""
        alive = (running for running in self.every_process() if running.is_alive())
        return next((running for running in alive if running.status().worker == worker), None)

    def _is_a_spare(self, found: Found) -> bool:
        if found.role != "background":
            return False
        return found.kind.is_a_spare(Glimpse(found.pid, processes.environment(found.pid), ""))

    def untied(self, kind: Kind, session: str, folder: str) -> Running | None:
        """A session whose process is not known."""
        untied = [running for running in self.running.values() if not running.record.pid]
        for running in untied:
            if (running.kind, running.record.session) == (kind, session):
                return running
        agent = _agent(rules.fingerprint(kind.name, session), kind, folder).but(state="unknown")
        record = Record(agent=agent, kind=kind.name, folder=folder, pid=0, started="", session=session)
        running = self._running(record, kind)
        running.session = replace(running.session, born_at=agent.since)  # what it said before is no news
        if len(untied) >= MOST_UNTIED or not self._is_in_scope(running):
            return None
        self._admit(running)
        return running

    def _meet(self, found: Found) -> None:
        if self.with_pid(found.pid) or self.may_yet_follow(found.pid):
            return
        pids = processes.of_session(found, self.kinds())
        if not pids or (job := jobs.job(pids[0])) is None:
            return
        if met := self.with_pid(pids[0]) or self._left_out.get(pids[0]):
            met.pids = pids  # a launcher has since started its program
            return
        try:
            process = psutil.Process(pids[-1])
            folder = found.kind.folder(process.cmdline(), process.cwd())
        except psutil.Error:
            return
        if not folder:  # it is just ending, or starting another program
            return
        agent = _agent(rules.fingerprint(pids[0], job.started, int(psutil.boot_time())), found.kind, folder)
        record = Record(agent=agent, kind=found.kind.name, folder=folder, pid=pids[0], started=job.started)
        named = processes.environment(pids[-1]).get(found.kind.config_variable)
        record = record.but(config_folder=os.path.join(folder, named) if named else "")
        running = self._running(record, found.kind)
        if self._is_in_scope(running):
            self._admit(running)
        else:
            self._left_out[record.pid] = running

    def _is_in_scope(self, running: Running) -> bool:
        if self._is_ignored(running):
            return False
        if running.kind.is_started_by_gonogo:
            return True
        if running.location:
            return not (running.pane.socket or running.location.relay) or self._scope.is_everywhere()
        was_in_the_default = bool(re.fullmatch(r"%\d+", running.agent.pane))  # and tmux is slow to say so
        return was_in_the_default or self._scope.is_everywhere()

    def _is_ignored(self, running: Running) -> bool:
        return any(map(self._scope.ignores, (running.record.folder, *running.has_been_in)))

    def _running(self, record: Record, kind: Kind) -> Running:
        running = Running(Session(record, kind.traits), kind, None, [], {})
        if not (record.pid and running.is_alive()):
            return running
        running.pids = processes.with_program(record.pid, kind)
        running.environment = processes.environment(running.pids[-1])
        running.session = replace(running.session, born_at=processes.born_at(running.pids[-1]))
        found = processes.identify(record.pid, [kind])
        running.is_hosted = bool(found and found.role in ("hosted", "background"))
        if not running.is_hosted:
            running.location = locate(record.pid, self._discovery.listing.panes)
        if running.location:
            running.sign = self._discovery.listing.panes.get(running.pane, Sign())
        learning.from_variables(running.environment)
        env_files.watch(record.folder)
        return running

    def _admit(self, running: Running) -> None:
        """An agent keeps its name for life, across restarts of the bridge."""
        name = free_name(running.agent.name, {agent.name for agent in self.agents()})
        agent = running.agent.but(name=name, **asdict(reach.of(running)))
        running.session = replace(running.session, record=running.record.but(agent=agent))
        with self._store.transaction():
            self._records.save(running.record)
            self._store.publish(AgentChanged(agent=agent))
        self.running[agent.id] = running


def _agent(fingerprint: str, kind: Kind, folder: str) -> Agent:
    name = Path(folder).name.strip() or kind.name
    return Agent(
        id=fingerprint[:16],
        name=name,
        title=kind.title,
        pane="",
        folder=short_path(folder),
        since=time.time(),
    )
