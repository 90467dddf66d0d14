"""One live agent: its process, its channels and its session."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

from bridge.agents import jobs
from bridge.agents.drivers.narrator import Narrator
from bridge.agents.drivers.protocol.channel import Channel
from bridge.agents.drivers.terminal import dialogs
from bridge.agents.drivers.terminal.locating import Location
from bridge.agents.drivers.terminal.tmux.listing import Sign
from bridge.agents.drivers.terminal.tmux.panes import Pane
from bridge.agents.kinds.kind import Glimpse, Kind
from bridge.agents.state.observations import Activity, Presence, Recalled, Replied, Status
from bridge.agents.state.session import Record, Session
from bridge.api.errors import Problem
from bridge.api.screen import Screen
from bridge.api.values import Agent
from bridge.runtime.tasks import wait

ASLEEP_SECONDS = 60


class Collection(NamedTuple):
    """An answer that waits for a hook to collect it."""

    call: str
    output: str
    taken: asyncio.Event


@dataclass(eq=False)
class Running:
    session: Session  # only `Sessions` replaces it
    kind: Kind
    location: Location | None
    pids: list[int]  # its launcher, then the program itself if that is another process; none if not known
    environment: dict[str, str]
    sign: Sign = field(default_factory=Sign)
    channel: Channel | None = None
    is_hosted: bool = False  # by an editor or a daemon, whose terminal it may have inherited
    has_been_in: set[str] = field(default_factory=set)  # ignored folders that its hooks or its thread named
    runs_its_hooks: bool = False  # so it shares no server
    narrator: Narrator = field(default_factory=Narrator)
    left_in_box: str = ""  # by gonogo, as the box shows it
    replies_ahead: list[Replied] = field(default_factory=list)  # heard, and still being searched for secrets
    to_collect: Collection | None = None
    is_leaving_auto_mode: bool = False  # with the next answer that a hook carries
    expires_at: float = math.inf  # with no process to go by, it is let go then
    input: asyncio.Lock = field(default_factory=asyncio.Lock)  # held while text or a key is on its way
    _changed: asyncio.Event = field(default_factory=asyncio.Event, init=False)  # set anew at each step
    _asleep_until: float = field(default=0, init=False)

    @property
    def pane(self) -> Pane:
        if self.kind.is_started_by_gonogo:
            raise Problem(f"{self.agent.name} has no terminal, and so no screen or keys.")
        if self.location is None:
            raise Problem(f"{self.agent.name} runs outside tmux, so only the desk has its screen and keys.")
        return self.location.pane

    @property
    def record(self) -> Record:
        return self.session.record

    @property
    def agent(self) -> Agent:
        return self.session.agent

    def presence(self) -> Presence:
        if not self.record.pid:
            return Presence.FOREGROUND
        job = jobs.job(self.record.pid)
        if job is None or job.started != self.record.started:
            return Presence.GONE
        relay = jobs.job(self.location.relay) if self.location and self.location.relay else None
        is_in_front = all(not one.terminal or one.group == one.foreground for one in (job, relay) if one)
        return Presence.FOREGROUND if is_in_front or self.is_hosted else Presence.SUSPENDED

    def sleep(self) -> None:
        """While it rests and its pane is still, it is not polled."""
        self._asleep_until = time.monotonic() + ASLEEP_SECONDS

    def wake(self) -> None:
        self._asleep_until = 0

    def is_asleep(self) -> bool:
        return time.monotonic() < self._asleep_until

    def move_on(self, session: Session) -> None:
        self.session = session
        self.wake()
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, holds: Callable[[Session], object], seconds: float) -> bool:
        """Whether it came to hold in that time."""
        deadline = time.monotonic() + seconds
        while not holds(self.session):
            if time.monotonic() >= deadline:
                return False
            await wait(self._changed, deadline - time.monotonic())
        return True

    def is_alive(self) -> bool:
        return self.presence() is not Presence.GONE

    def in_foreground(self) -> bool:
        return self.presence() is Presence.FOREGROUND

    def arguments(self) -> list[str]:
        with suppress(psutil.Error):
            return psutil.Process(self.pids[-1]).cmdline()[1:]
        return []

    def typed_at(self) -> float:
        """The system notes when a terminal was last read from, to within 8 seconds."""
        job = jobs.job(self.record.pid) if self.record.pid else None
        with suppress(OSError):
            return os.stat(job.terminal).st_atime if job else 0
        return 0

    def status(self) -> Status:
        told = self.channel.status() if self.channel else None
        if told or not self.pids:
            return told or Status()
        return self.kind.status(Glimpse(self.pids[-1], self.environment, self.sign.title))

    def recall(self) -> Recalled:
        return Recalled(tuple(self.kind.endings(self.record.transcript))[::-1])

    def dialog(self, screen: Screen) -> dialogs.Dialog | None:
        """Under an input box that has the focus, or when the agent denies it, a dialog is only quoted."""
        traits, status = self.kind.traits, self.status()
        if traits.reports_dialogs and status.activity in (Activity.IDLE, Activity.WORKING):
            return None
        if traits.always_shows_box and self.kind.input_box(screen):
            return None
        return dialogs.read(screen)
