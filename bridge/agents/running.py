"""One live agent: its process, its pane and its session."""

import asyncio
from dataclasses import dataclass, field

from bridge.agents import processes
from bridge.agents.drivers.terminal import dialogs
from bridge.agents.drivers.terminal.tmux.listing import Sign
from bridge.agents.drivers.terminal.tmux.panes import Pane
from bridge.agents.kinds.kind import Glimpse, Kind
from bridge.agents.state.observations import Activity, Presence, Recalled, Status
from bridge.agents.state.session import Record, Session
from bridge.api.screen import Screen
from bridge.api.values import Agent


def presence(record: Record) -> Presence:
    job = processes.job(record.pid)
    if job is None or job.started != record.started:
        return Presence.GONE
    return Presence.FOREGROUND if job.group == job.foreground else Presence.SUSPENDED


@dataclass(eq=False)
class Running:
    session: Session  # only `Sessions` replaces it
    kind: Kind
    pane: Pane
    pids: list[int]  # its launcher, then the program itself if that is another process
    environment: dict[str, str]
    sign: Sign = field(default_factory=Sign)
    input: asyncio.Lock = field(default_factory=asyncio.Lock)  # held while text or a key is on its way
    changed: asyncio.Event = field(default_factory=asyncio.Event)  # set, and replaced, at each step

    @property
    def record(self) -> Record:
        return self.session.record

    @property
    def agent(self) -> Agent:
        return self.session.agent

    def is_alive(self) -> bool:
        return presence(self.record) is not Presence.GONE

    def in_foreground(self) -> bool:
        return presence(self.record) is Presence.FOREGROUND

    def status(self) -> Status:
        return self.kind.status(Glimpse(self.pids[-1], self.environment, self.sign.title))

    def recall(self) -> Recalled:
        return Recalled(tuple(self.kind.endings(self.record.transcript))[::-1])

    def dialog(self, screen: Screen) -> dialogs.Dialog | None:
        """Under an input box that has the focus, or when the agent denies it, a dialog is only quoted."""
        traits = self.kind.traits
        if traits.reports_dialogs and self.status().activity in (Activity.IDLE, Activity.WORKING):
            return None
        if traits.always_shows_box and self.kind.input_box(screen):
            return None
        return dialogs.read(screen)
