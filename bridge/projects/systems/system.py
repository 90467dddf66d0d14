"""What gonogo needs to know about one project system."""

import asyncio
import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import ClassVar, NamedTuple

from bridge import config
from bridge.api.errors import Gone, Problem
from bridge.api.projects import Happening, Item
from bridge.api.roadmap import Offer, Snapshot, Story
from bridge.api.values import Ask, Outcome, State
from bridge.config.projects import Placed
from bridge.gates.keeper import Action
from bridge.projects.code import Code, read_code
from bridge.runtime import process
from bridge.runtime.home import Home, short_path
from bridge.secrets.excerpts import tail

SETTLED = "This was settled elsewhere."
TEXT_CHARACTERS = 1000
ASK_FOR_EVIDENCE = "evidence"  # the verb of an offer whose words are a story and an agent's id


class Plan(NamedTuple):
    """A gate as it stands now, how to carry out a choice on exactly that, and what goes with it."""

    ask: Ask
    act: Action
    attachment: str = ""  # a file of the project that goes with the card
    once: bool = False  # never offered again after an answer, whatever its outcome


class Details(NamedTuple):
    """What a story's page shows beyond the roadmap's line."""

    facts: tuple[str, ...] = ()
    markdown: str = ""
    offers: tuple[Offer, ...] = ()
    lacks_evidence: bool = False


class Missing(Exception):
    """A proposal lacks the owner's own words. The answer becomes its last word."""


class Paused(Problem):
    def __init__(self, name: str, code: Code) -> None:
        super().__init__(f"{name} is paused, because code that gonogo runs in it has changed. See /inbox.")
        self.code = code


class System(ABC):
    """One project. The registry sets what it is called, its approved code, its peers and whom it tells."""

    name: ClassVar[str]
    verbs: ClassVar[tuple[str, ...]] = ()  # the chat's commands that it takes
    cheap: ClassVar[bool] = False  # quicker to read than to tell whether it changed
    logs_moves: ClassVar[bool] = True  # of stories; any others are found by comparing readings
    gates_follow_state: ClassVar[bool] = False  # a change to its state files may open or close one
    drives_itself: ClassVar[bool] = False  # its /step starts the agents for a story

    def __init__(self, root: Path, home: Home) -> None:
        self.root = root
        self.home = home
        self.project = root.name
        self.approved: Code = {}
        self.peers: Callable[[], Mapping[str, System]] = dict
        self.tell: Callable[[Happening], None] = lambda happening: None

    @property
    def settings(self) -> config.Config:
        return config.current(self.home.config)

    @abstractmethod
    def is_here(self) -> bool: ...

    @abstractmethod
    def code(self) -> list[Path]:
        """The files and folders of repository code that this adapter runs."""

    @abstractmethod
    def state_files(self) -> list[Path]:
        """The files, and the folders with all in them, that `snapshot` depends on."""

    @abstractmethod
    async def snapshot(self) -> Snapshot: ...

    def members(self) -> list[Path]:
        """Other projects that are added with this one."""
        return []

    def entry_for_runs(self) -> str | None:
        """The table that would let the phone continue its runs. Empty if it may; None if it has none."""
        return None

    def log(self) -> Path | None:
        """A file of events, one a line."""
        return None

    def describe(self, lines: Sequence[bytes]) -> Iterator[Happening]:
        """Lines of the log in plain words."""
        return iter(())

    def gate_files(self) -> list[Path]:
        """The few files and folders that change when a gate opens, changes or closes."""
        return []

    async def waiting(self) -> dict[str, Plan]:
        """What waits for a person, by the adapter's own name for it."""
        return {}

    async def gate(self, subject: str) -> Plan:
        if plan := (await self.waiting()).get(subject):
            return plan
        raise Gone(SETTLED)

    async def propose(self, verb: str, words: Sequence[str]) -> Plan | Item:
        """What only reads gives its item. Raises `Refused` with the words to choose from, or `Missing`."""
        raise Problem(f"{self.project} is a {self.name} project, which has no /{verb}.")

    async def details(self, story: Story) -> Details:
        return Details()

    async def begin(self, story: Story) -> tuple[str, Plan | None]:
        """The task of an agent that starts on this story, and how to record that it is under way."""
        return " ".join(filter(None, [f"Work on {story.id}: {story.title}.", story.note])), None

    async def evidence_request(self, story: Story) -> str:
        """What to tell the agent of a story that lacks evidence."""
        raise Problem(f"{self.name} keeps no evidence.")

    async def show(self, item: str) -> Item:
        """What one of its own offers to show names."""
        raise Problem(f"{self.project} has no {item} now. See /state.")

    def read_code(self) -> Code:
        if not self.root.is_dir():
            raise Problem(f"Its folder is gone. Run `gonogo project remove {self.project}`.")
        return read_code(self.root, self.code())

    async def check_code(self) -> None:
        if (code := await asyncio.to_thread(self.read_code)) != self.approved:
            raise Paused(self.project, code)

    async def run(
        self, argv: Sequence[str], env: Mapping[str, str] | None = None, seconds: float = 60
    ) -> process.Finished:
        """Nothing of a repository runs unless its code is what the owner added or approved."""
        await self.check_code()
        return await process.run(argv, cwd=self.root, env=env, seconds=seconds)

    def own[P: Placed](self, entries: Sequence[P]) -> P:
        """Its entry, for a system that is described in config.toml."""
        for entry in entries:
            if entry.is_for(self.root):
                return entry
        raise Problem(f"Its [[projects.{self.name}]] is no longer in config.toml.")

    def path(self, configured: str) -> Path:
        return self.root / os.path.expanduser(configured)


async def explained[T](reading: Awaitable[T]) -> T:
    """An adapter need not guard each file that it reads: the board names the one that failed."""
    try:
        return await reading
    except OSError as error:
        raise Problem(f"Cannot read {short_path(error.filename or 'a file')}: {error.strerror}.") from error


def not_done(ran: process.Finished, words: str = "") -> Outcome:
    if ran.status is None:
        return Outcome(state=State.UNKNOWN, words="It did not finish in time: check /state.")
    return Outcome(state=State.REFUSED, words=words, output=tail(ran.err.strip() or ran.out))


def as_argument(text: str) -> str:
    """The owner's words as one argument that cannot forge a line of a log or a table."""
    if len(text) > TEXT_CHARACTERS:
        raise Problem(f"That is longer than {TEXT_CHARACTERS:,} characters. Shorten it.")
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def timestamp(text: str) -> float:
    try:
        return datetime.fromisoformat(text).timestamp()
    except ValueError, OverflowError:
        return 0
