"""Which agents are running, and their short names."""

import time
from dataclasses import replace
from pathlib import Path

import psutil

from bridge import config
from bridge.agents import processes
from bridge.agents.desk import Desk
from bridge.agents.drivers.terminal.tmux import listing
from bridge.agents.drivers.terminal.tmux.panes import Pane
from bridge.agents.kinds.generic import Generic
from bridge.agents.kinds.kind import Kind
from bridge.agents.kinds.known import KINDS
from bridge.agents.running import Running, presence
from bridge.agents.sessions import Sessions
from bridge.agents.state.observations import Polled, Presence
from bridge.agents.state.session import Phase, Record, Session
from bridge.agents.store import AgentStore
from bridge.api.errors import Gone, Problem
from bridge.api.machine import AgentChanged
from bridge.api.values import Agent
from bridge.gates import rules
from bridge.runtime.home import Home, short_path
from bridge.runtime.store import MachineStore
from bridge.secrets import env_files, learning
from bridge.secrets.excerpts import free_name

RESCAN_SECONDS = 1.9


class Registry:
    def __init__(
        self, store: MachineStore, records: AgentStore, home: Home, sessions: Sessions, desk: Desk
    ) -> None:
        self._store = store
        self._records = records
        self._home = home
        self._sessions = sessions
        self._desk = desk
        self._listing = listing.Listing({})
        self._swept_at = 0.0
        self._kinds: list[Kind] = []
        self._configured: object = None
        # Those that ran when the bridge last did, until it is known what became of them.
        self._from_before = {key: record for key, record in records.records().items() if not record.ended_at}
        self.running: dict[str, Running] = {}
        self.trouble = ""

    def kinds(self) -> list[Kind]:
        configured = config.current(self._home.config).agents
        if configured != self._configured:
            own = {kind.name for kind in KINDS}
            self._kinds = KINDS + [
                Generic(name, entry) for name, entry in configured.items() if name not in own
            ]
            self._configured, self._swept_at = configured, 0
        return self._kinds

    def agents(self) -> tuple[Agent, ...]:
        records = [*(running.record for running in self.running.values()), *self._from_before.values()]
        return tuple(record.agent for record in records if not record.ended_at)

    def with_pid(self, pid: int) -> Running | None:
        return next((one for one in self.running.values() if pid in one.pids and one.is_alive()), None)

    def find(self, agent_id: str) -> Running:
        running = self.running.get(agent_id)
        if running is None or not running.is_alive():
            raise Gone("That agent has ended. See /agents.")
        return running

    async def sweep(self, thorough: bool = False, at_once: bool = False) -> None:
        """One listing. Processes are looked at only in panes that have changed and hold no known agent.

        `at_once` takes in the free panes that have not changed, and `thorough` all the rest too.
        """
        began_at = time.time()
        try:
            now = await listing.read()
        except Problem as problem:
            self.trouble = str(problem)  # not knowing is no reason to call an agent ended
            return
        kinds, before = self.kinds(), self._listing
        self._listing, self._desk.keyboard_at, self.trouble = now, now.input_at, ""
        self._take_up_the_old(kinds)
        taken = self._check_the_known()
        is_time = began_at - self._swept_at > RESCAN_SECONDS  # a wrapper may start its agent at any moment
        changed = {}
        for pane, sign in now.panes.items():
            may_have_one = at_once or (is_time and sign.output_at >= int(self._swept_at))
            if thorough or pane not in before.panes or (may_have_one and pane not in taken):
                changed[pane.pid] = pane
        if is_time:
            self._swept_at = began_at
        found = processes.in_foreground(changed, kinds) if changed else {}
        if arrived := [new for pid, members in found.items() if (new := self._meet(changed[pid], members))]:
            self._admit(arrived)

    def _check_the_known(self) -> set[Pane]:
        """Returns the panes in which they have the foreground."""
        signs = {(pane.server, pane.id): sign for pane, sign in self._listing.panes.items()}
        taken = set()
        for running in list(self.running.values()):
            running.sign = signs.get((running.pane.server, running.pane.id), running.sign)
            where = presence(running.record)
            if where is Presence.FOREGROUND:
                taken.add(running.pane)
            elif where is Presence.GONE:
                self._end(running)
        return taken

    def _end(self, running: Running) -> None:
        ending = running.kind.ending(running.record.transcript, has_stopped=True)
        self._sessions.observe(
            running, Polled(Presence.GONE, ending=ending if ending and ending.text else None)
        )
        if running.session.phase is Phase.ENDED:
            del self.running[running.agent.id]

    def _take_up_the_old(self, kinds: list[Kind]) -> None:
        """Suspended ones too, which no search of the panes' foregrounds would find."""
        panes = {pane.id: pane for pane in self._listing.panes} if self._from_before else {}
        for record in list(self._from_before.values()):
            kind = next((kind for kind in kinds if kind.name == record.kind), None)
            is_alive = presence(record) is not Presence.GONE
            pane = panes.get(record.agent.pane) or Pane(record.agent.pane, "", 0, "")
            pids = processes.with_program(record.pid, kind) if kind and is_alive else [record.pid]
            running = self._running(record, kind or KINDS[0], pane, pids)
            del self._from_before[record.agent.id]
            self.running[record.agent.id] = running
            self._sessions.take_up(running)
            if not (is_alive and kind):
                self._end(running)

    def _running(self, record: Record, kind: Kind, pane: Pane, pids: list[int]) -> Running:
        try:
            process = psutil.Process(pids[-1])
            environment, born_at = process.environ(), process.create_time()
        except psutil.Error:
            environment, born_at = {}, 0
        learning.from_variables(environment)
        env_files.watch(record.folder)
        session = Session(record, kind.traits, born_at)
        if presence(record) is Presence.SUSPENDED:
            session = replace(session, presence=Presence.SUSPENDED)
        return Running(session, kind, pane, pids, environment, self._listing.panes.get(pane, listing.Sign()))

    def _meet(self, pane: Pane, found: list[processes.Found]) -> Running | None:
        pids, kind = [member.pid for member in found], found[0].kind
        if met := self.with_pid(pids[0]):
            met.pids = pids  # a launcher may since have started its program
            return None
        try:
            folder = psutil.Process(pids[-1]).cwd()
        except psutil.Error:
            return None
        if (job := processes.job(pids[0])) is None:
            return None
        agent = Agent(
            id=rules.fingerprint(pane.server, pane.id, pids[0], job.started)[:16],
            name=Path(folder).name.strip() or kind.name,
            title=kind.title,
            pane=pane.id,
            folder=short_path(folder),
            since=time.time(),
        )
        record = Record(agent=agent, kind=kind.name, folder=folder, pid=pids[0], started=job.started)
        return self._running(record, kind, pane, pids)

    def _admit(self, arrived: list[Running]) -> None:
        """An agent keeps its name for life, across restarts of the bridge."""
        taken = {agent.name for agent in self.agents()}
        with self._store.transaction():
            for running in arrived:
                agent = running.agent.but(name=free_name(running.agent.name, taken))
                taken.add(agent.name)
                running.session = replace(running.session, record=running.record.but(agent=agent))
                self._records.save(running.record)
                self._store.publish(AgentChanged(agent=agent))
        self.running |= {running.agent.id: running for running in arrived}
