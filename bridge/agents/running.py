"""One live agent."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from bridge.agents import processes
from bridge.agents.drivers.terminal import dialogs
from bridge.agents.drivers.terminal.tmux.listing import Sign
from bridge.agents.drivers.terminal.tmux.panes import Pane
from bridge.agents.kinds.kind import Activity, Announced, Glimpse, Kind
from bridge.api.screen import Screen
from bridge.api.values import Agent, Value
from bridge.secrets.excerpts import first_words


class Turn(Value):
    id: str
    began_at: float
    from_phone: bool
    prompt: str
    steps: int = 0
    ended_at: float = 0

    @property
    def open(self) -> bool:
        return not self.ended_at


class Record(Value):
    """What is stored of an agent. It is kept after the agent's end, so that it can be resumed."""

    agent: Agent
    kind: str
    folder: str
    pid: int
    started: str  # with the pid, this names one process for good
    session: str = ""
    transcript: str = ""
    turn: Turn | None = None
    put_off: tuple[str, ...] = ()  # hooks' input, with questions to ask when the turn ends
    ended_at: float = 0

    def job(self) -> processes.Job | None:
        job = processes.job(self.pid)
        return job if job and job.started == self.started else None


@dataclass(eq=False)
class Running:
    """The typist sets `unreported`, and a hook about a turn clears it. The lookout does the rest."""

    record: Record
    kind: Kind
    pane: Pane
    pids: list[int]  # its launcher, then the program itself if that is another process
    environment: dict[str, str]
    sign: Sign = field(default_factory=Sign)
    born_at: float = 0
    input: asyncio.Lock = field(default_factory=asyncio.Lock)  # held while text or a key is on its way
    heard: set[Callable[[str], bool]] = field(default_factory=set)  # asked if a prompt is the one they typed
    announced: list[Announced] = field(default_factory=list)  # their dialogs have not shown yet
    unreported: Literal["", "message", "command", "work"] = ""  # under way, and no hook has spoken of it
    is_warm: bool = False  # it has finished starting
    blocked: bool = False  # on a screen that is no known dialog

    @property
    def agent(self) -> Agent:
        return self.record.agent

    @property
    def open_turn(self) -> Turn | None:
        return self.record.turn if self.record.turn and self.record.turn.open else None

    def with_task(self, note: str) -> str:
        return " · ".join(filter(None, [note, self.agent.task and f'task: "{self.agent.task}"']))

    def job(self) -> processes.Job | None:
        return self.record.job()

    def in_foreground(self) -> bool:
        job = self.job()
        return job is not None and job.group == job.foreground

    def activity(self) -> Activity | None:
        return self.kind.activity(Glimpse(self.pids[-1], self.environment, self.sign.title))

    def dialog(self, screen: Screen) -> dialogs.Dialog | None:
        """Under an input box that has the focus, or when the agent denies it, a dialog is only quoted."""
        activity = self.activity() if self.kind.reports_dialogs else None
        if activity and activity.state != "waiting":
            return None
        return None if self.kind.always_shows_box and self.kind.input_box(screen) else dialogs.read(screen)


def task_of(prompt: str) -> str:
    """The start of what the user asked for. Messages that the agent sends itself begin with a tag."""
    line = first_words(re.sub(r"^\s*<pasted_content[^>]*>", "", prompt), 60)
    return "" if line.startswith("<") else line
