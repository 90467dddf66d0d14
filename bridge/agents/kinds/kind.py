"""What gonogo needs to know about one kind of agent, and what it hears from one."""

import os
import re
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from bridge.agents.drivers.terminal.dialogs import Dialog
from bridge.agents.kinds import transcripts
from bridge.agents.kinds.transcripts import Json
from bridge.agents.state.entries import Entry
from bridge.agents.state.observations import CallResult, Observation, Replied, Status
from bridge.agents.state.session import Traits
from bridge.api.screen import Screen
from bridge.api.values import Ask, Choice, Decision
from bridge.runtime.home import short_path

# One that is hosted has an editor or an app, and no terminal, between it and the owner.
# One in the background has a terminal of its own, to which another may attach.
Role = Literal["interactive", "hosted", "background", "headless", "server"]

ASKING = "Manual"  # the mode in which an agent asks
ASK_INSTEAD = Choice(
    id="ask-instead", label="Switch to asking and try again", past="Switched to asking", tone="go"
)


class Stroke(NamedTuple):
    keys: tuple[str, ...]  # none: this step turns out not to be needed
    rows: Sequence[int] = ()  # the rows of the screen that prove which dialog it is for
    paste: str = ""
    again: bool = False  # this only moves towards the step's goal


Step = Callable[[Screen], Stroke | None]  # None: the screen is not what the step is for


class Fit(NamedTuple):
    """What the dialog on a screen asks, and the keys for each answer to it."""

    ask: Ask
    steps: Callable[[Decision], list[Step]]
    queued: int = 0  # the dialogs that wait behind it
    # Where the keys only close the dialog: the output for the hook that then collects the answer.
    to_collect: Callable[[Decision], str] | None = None


class Heard(NamedTuple):
    session: str
    transcript: str
    observations: Sequence[Observation]
    folder: str = ""
    has_hit_a_limit: bool = False
    has_left_auto_mode: bool = False
    collects: str = ""  # the start of the call whose answer it could carry, should one be ready


class Heading(NamedTuple):
    """What a line of a transcript tells of its session."""

    session: str = ""
    folder: str = ""
    title: str = ""
    is_a_worker: bool = False


class Glimpse(NamedTuple):
    """What can be known of an agent without reading its screen."""

    pid: int
    environment: Mapping[str, str]
    title: str


class InputBox(NamedTuple):
    text: str
    rows: Sequence[int]
    is_scrolled: bool = False


class Mode(NamedTuple):
    name: str
    sign: str  # what the screen shows below the input box in this mode, as a pattern
    grant: str = ""
    offered: bool = True


def squeezed(text: str) -> str:
    """Without the white space, which wrapping changes."""
    return "".join(text.split())


class Kind(ABC):
    name: str  # its command
    title: str
    tested_version = ""
    config_variable = ""  # names its config folder
    usual_folder = ""  # from the home, unless it is a dot and its name
    resume_option = ""  # takes a session's id, where `--continue` takes up the last one
    settings_name = "settings.json"  # the file there that holds its hooks
    hook_events: Mapping[str, int] = {}  # each with its time limit, in the agent's own unit
    optional_events: Sequence[str] = ()  # those of them that an install by an earlier release lacks
    hook_fields: Mapping[str, str] = {}
    takes_comments = False  # in its settings' JSON
    traits = Traits()
    shim = ""  # what it calls the piece of gonogo's that tells all in place of hooks
    is_started_by_gonogo = False  # and has no terminal
    hides_its_view = False  # from its shim, so only typed text surely goes to the session and mode on show
    hides_arguments = False  # from `ps`, so only its terminal tells whether a person uses it
    status_is_in_title = False
    runs_in_a_shell = False
    slow_to_listen = False  # a dialog may be drawn well before it takes keys
    enter_pause = 0.0
    interrupt_key = "Escape"
    asks_first = r"(?!)"  # a dialog that it puts between a message and its receipt
    retrying = r"(?!)"  # the line that it shows while its model does not answer
    folded_paste = r"(?!)"  # how its box shows a long paste, without white space
    commands: Mapping[str, str] = {}  # its own for "model", "compact", "permissions" and "quit"
    modes: Sequence[Mode] = ()  # those that Shift-Tab goes through; the last fits any screen

    @abstractmethod
    def is_program(self, path: str) -> bool: ...

    @abstractmethod
    def input_box(self, screen: Screen) -> InputBox | None:
        """The ordinary input box, if it shows and has the focus."""

    def role(self, arguments: Sequence[str], environment: Mapping[str, str]) -> Role:
        return "interactive"

    def folder(self, arguments: Sequence[str], started_in: str) -> str:
        return started_in

    def argv(self, resume: str | None = None) -> list[str]:
        """`resume` is a session's id, or "" for the folder's last one."""
        if resume is None or not self.resume_option:
            return [self.name]
        return [self.name, self.resume_option, resume] if resume else [self.name, "--continue"]

    def config_folder(self, environment: Mapping[str, str]) -> Path:
        home = environment.get("HOME") or Path.home()
        return Path(environment.get(self.config_variable) or Path(home, self.usual_folder or f".{self.name}"))

    def settings_file(self, environment: Mapping[str, str] = os.environ) -> Path:
        return self.config_folder(environment) / self.settings_name

    def install_command(self, environment: Mapping[str, str]) -> str:
        """What the owner runs to give hooks to an agent that has these variables."""
        if self.config_folder(environment) == self.config_folder(os.environ):
            return "`gonogo hooks install`"
        folder = (
            short_path(environment[self.config_variable]) if environment.get(self.config_variable) else ""
        )
        word = re.sub(r"^'~/", "~/'", shlex.quote(folder)) if re.search(r"[^\w~/.-]", folder) else folder
        return f"`{self.config_variable}={word} gonogo hooks install`"

    def protocol_advice(self, environment: Mapping[str, str]) -> str:
        """For a session that lacks its own protocol, if this kind has one."""
        return ""

    def mod_folder(self) -> Path | None:
        return None

    def mod_files(self, client: Sequence[str]) -> dict[str, str]:
        """By their paths in that folder. `client` is the command that reaches the bridge."""
        return {}

    def is_installed(self) -> bool:
        return bool(shutil.which(self.name)) or self.settings_file().parent.exists()

    def hook_advice(self) -> str:
        """What the user must still do before installed hooks run."""
        return ""

    def read_hook(self, payload: str) -> Heard:
        return Heard("", "", ())

    def hook_answer(self, hook_input: str, decision: Decision, then_asks: bool = False) -> str:
        raise NotImplementedError  # only for a kind whose hooks wait

    def check_answer(self, hook_input: str, decision: Decision) -> None:
        """Raises `Problem` for one that the agent would not take."""
        return

    def inline_question(self, screen: Screen) -> Fit | None:
        return None

    def fit(self, hook_input: str, screen: Screen, dialog: Dialog | None) -> Fit | None:
        """If the screen shows the dialog for what this hook told."""
        return None

    def status(self, glimpse: Glimpse) -> Status:
        return Status()

    def is_a_spare(self, glimpse: Glimpse) -> bool:
        """Whether a process in the background has no session of its own, or may be about to get another's."""
        return False

    def has_rested(self, transcript: str, since: float) -> bool | None:
        """Whether a turn that began then is over for good. None: its transcript cannot tell."""
        return None

    def entries(self, record: Json) -> Iterator[Entry]:
        """Of one line of its transcript. May raise for a line of an unknown shape."""
        return iter(())

    def heading(self, record: Json, transcript: Path) -> Heading:
        return Heading()

    def transcripts(self, config_folder: Path, session: str = "") -> Iterator[Path]:
        """Those of all its sessions, or those that may be this one's."""
        return iter(())

    def dated_transcripts(self, config_folder: Path, session: str = "") -> Iterator[tuple[Path, float]]:
        for path in self.transcripts(config_folder, session):
            with suppress(OSError):
                yield path, path.stat().st_mtime

    def records(self, transcript: str, most_bytes: int, newest_first: bool) -> Iterator[Json]:
        return (transcripts.newest_first if newest_first else transcripts.oldest_first)(
            transcript, most_bytes
        )

    def ending(self, transcript: str, has_stopped: bool) -> Replied | None:
        """How the last turn ended, if it has. `has_stopped` is the word of its status."""
        return None

    def endings(self, transcript: str) -> Iterator[Replied]:
        """Each reply that surely ended a turn, newest first."""
        return iter(())

    def result(self, transcript: str, hook_input: str) -> CallResult | None:
        """Whether the call that this hook asked about has run."""
        return None

    def mode(self, screen: Screen) -> Mode | None:
        if (box := self.input_box(screen)) is None:
            return None
        lines = screen.lines()
        above = range(max(box.rows[0] - 4, 0), box.rows[0])
        rule = min((row for row in above if lines[row].startswith("───")), default=box.rows[0])
        around = "\n".join([*lines[rule : box.rows[0]], *lines[box.rows[-1] + 1 :]])
        return next((mode for mode in self.modes if re.search(mode.sign, around, re.MULTILINE)), None)

    def is_restrained(self, screen: Screen) -> bool:
        """By a mode that was chosen at the desk, and that only typed text would keep."""
        return False

    def echoes(self, screen: Screen, prompt: str) -> bool:
        """Whether this is the last prompt on the screen. Needed where a shared server runs the hooks."""
        return False

    def mention(self, path: Path) -> str:
        """How a message points the agent at a file."""
        return str(path)

    def to_paste(self, text: str) -> str | None:
        """The text, changed as little as it takes to be read as a message. None: it cannot be."""
        if text.startswith("!"):
            text = f" {text}"  # or the rest would run in a shell
        # A final backslash or a word that is being completed would take the Enter for itself.
        return f"{text} " if re.search(r"\\\Z|(^|\s)[@/:$]\S*\Z", text[-400:]) else text

    def shows(self, box: InputBox, text: str) -> bool:
        """Whether the box holds this paste and nothing else. A small box scrolls to its end."""
        seen = squeezed(box.text)
        if re.fullmatch(r"/\S+ ?", text):  # a hint about its arguments may follow a command
            seen = re.sub(r"[<\[].*", "", seen)
        return bool(re.fullmatch(self.folded_paste, seen) or (seen and squeezed(text).endswith(seen)))
