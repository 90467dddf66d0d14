"""Which agents are running, their short names, and whether their owner is at the desk."""

import asyncio
import time
from pathlib import Path

import psutil

from bridge import config
from bridge.agents import processes
from bridge.agents.drivers.terminal.tmux import listing
from bridge.agents.drivers.terminal.tmux.panes import Pane
from bridge.agents.kinds.generic import Other
from bridge.agents.kinds.kind import Kind
from bridge.agents.kinds.known import KINDS
from bridge.agents.running import Record, Running
from bridge.api.errors import Gone, Problem
from bridge.api.machine import AgentChanged, AgentEnded
from bridge.api.values import Agent, Ask
from bridge.gates import rules
from bridge.runtime.home import Home, short_path
from bridge.runtime.store import MachineStore
from bridge.secrets import env_files, learning
from bridge.secrets.excerpts import free_name

DESK_SECONDS = 120
QUIET_SECONDS = 30  # for which the desk has a prompt to itself
ENDED_KEPT = 100
RESCAN_SECONDS = 1.9


class Roster:
    def __init__(self, store: MachineStore, home: Home) -> None:
        self._store = store
        self._home = home
        self._listing = listing.Listing({})
        self._swept_at = 0.0
        self._kinds: list[Kind] = []
        self._named: object = None
        rows = store.run("SELECT id, agent FROM agents")
        self.records = {agent_id: Record.model_validate_json(text) for agent_id, text in rows}
        self.running: dict[str, Running] = {}
        self.trouble = ""
        self.phone_at = 0.0
        self.stirred = asyncio.Event()  # something was done to an agent, so its screen is worth a look

    def kinds(self) -> list[Kind]:
        named = config.current(self._home.config).agents
        if named != self._named:
            own = {kind.name for kind in KINDS}
            self._kinds = KINDS + [Other(name, it) for name, it in named.items() if name not in own]
            self._named, self._swept_at = named, 0
        return self._kinds

    def at_desk(self) -> bool:
        """Unless the phone has been used since."""
        return self._listing.input_at > max(time.time() - DESK_SECONDS, self.phone_at)

    def signed(self, running: Running, ask: Ask) -> Ask:
        quiet_until = time.time() + QUIET_SECONDS if self.at_desk() else 0
        agent, note = running.agent, running.with_task(ask.note)
        return ask.but(
            who=agent.name, agent=agent.id, note=note, quiet_until=quiet_until, folder=running.record.folder
        )

    def with_pid(self, pid: int) -> Running | None:
        return next((one for one in self.running.values() if pid in one.pids and one.job()), None)

    def find(self, agent_id: str) -> Running:
        running = self.running.get(agent_id)
        if running is None or not running.job():
            raise Gone("That agent has ended. See /agents.")
        return running

    def update(self, running: Running, **changes: object) -> None:
        """Change an agent's record, or the state or task that the chat is told of."""
        told: dict[str, object] = {name: changes.pop(name) for name in ("state", "task") if name in changes}
        if told.get("state", running.agent.state) != running.agent.state:
            told["since"] = time.time()
        record = running.record.but(**changes, agent=running.agent.but(**told))
        if record != running.record:
            with self._store.transaction():
                if record.agent != running.agent:
                    self._store.publish(AgentChanged(agent=record.agent))
                running.record = self._save(record)

    def forget_prompts(self) -> None:
        for running in self.running.values():
            if turn := running.record.turn:
                self.update(running, turn=turn.but(prompt=""))

    def _save(self, record: Record) -> Record:
        self.records[record.agent.id] = record
        self._store.run("REPLACE INTO agents VALUES (?, ?)", record.agent.id, record.model_dump_json())
        return record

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
        kinds, by_id = self.kinds(), {(pane.server, pane.id): sign for pane, sign in now.panes.items()}
        jobs = {one: job for one in self.running.values() if (job := one.job())}
        self.running = {one.agent.id: one for one in jobs}
        for one in jobs:
            one.sign = by_id.get((one.pane.server, one.pane.id), one.sign)
        is_time = began_at - self._swept_at > RESCAN_SECONDS  # a wrapper may start its agent at any moment
        taken = {one.pane for one, job in jobs.items() if job.group == job.foreground}
        changed = {
            pane.pid: pane
            for pane, sign in now.panes.items()
            if thorough
            or pane not in self._listing.panes
            or (pane not in taken and (at_once or (is_time and sign.output_at >= int(self._swept_at))))
        }
        self._listing, self.trouble = now, ""
        if is_time:
            self._swept_at = began_at
        found = processes.in_foreground(changed, kinds) if changed else {}
        arrived = [new for pid, it in found.items() if (new := self._meet(changed[pid], it))]
        here = self.running.keys() | {one.agent.id for one in arrived}
        ended = [it for agent_id, it in self.records.items() if agent_id not in here and not it.ended_at]
        ended = [it for it in ended if not it.job()]  # one that is suspended is met again when it comes back
        if arrived or ended:
            with self._store.transaction():
                for record in ended:
                    self._end(record)
                for one in arrived:
                    self._name(one)
                    self.running[one.agent.id] = one

    def _meet(self, pane: Pane, found: list[processes.Found]) -> Running | None:
        pids, kind = [it.pid for it in found], found[0].kind
        if met := self.with_pid(pids[0]):
            met.pids = pids  # a launcher may since have started its program
            return None
        try:
            process = psutil.Process(pids[-1])
            folder, environment, born_at = process.cwd(), process.environ(), process.create_time()
        except psutil.Error:
            return None
        if (job := processes.job(pids[0])) is None:
            return None
        learning.from_variables(environment)
        env_files.watch(folder)
        agent = Agent(
            id=rules.fingerprint(pane.server, pane.id, pids[0], job.started)[:16],
            name=Path(folder).name.strip() or kind.name,
            title=kind.title,
            pane=pane.id,
            folder=short_path(folder),
            since=time.time(),
        )
        record = Record(agent=agent, kind=kind.name, folder=folder, pid=pids[0], started=job.started)
        return Running(record, kind, pane, pids, environment, self._listing.panes[pane], born_at)

    def _name(self, one: Running) -> None:
        """An agent keeps its name for life, across restarts of the bridge."""
        stored = self.records.get(one.agent.id)
        if stored and not stored.ended_at:
            one.record = stored
            return
        taken = {it.agent.name for it in self.records.values() if not it.ended_at}
        agent = one.agent.but(name=free_name(one.agent.name, taken))
        one.record = self._save(one.record.but(agent=agent))
        self._store.publish(AgentChanged(agent=agent))

    def _end(self, record: Record) -> None:
        self._save(record.but(ended_at=time.time(), turn=None))
        self._store.publish(AgentEnded(agent=record.agent, at_desk=self.at_desk()))
        ended = sorted((it for it in self.records.values() if it.ended_at), key=lambda it: it.ended_at)
        for old in ended[:-ENDED_KEPT]:
            self._store.run("DELETE FROM agents WHERE id = ?", self.records.pop(old.agent.id).agent.id)
