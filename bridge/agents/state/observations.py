"""What a driver can tell of a session. Each is plain data, and may come late, twice or never."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from bridge.agents.state.entries import Entry
from bridge.api.machine import Reviewed
from bridge.api.values import Ask, Usage


class Activity(StrEnum):
    """What an agent says that it is doing."""

    IDLE = "idle"
    WORKING = "working"
    WAITING = "waiting"
    CANNOT_TELL = "cannot tell"


class Box(StrEnum):
    """Its input box."""

    EMPTY = "empty"
    DRAFT = "draft"
    HIDDEN = "hidden"
    CANNOT_TELL = "cannot tell"


class Presence(StrEnum):
    FOREGROUND = "foreground"
    SUSPENDED = "suspended"
    GONE = "gone"


@dataclass(frozen=True)
class Status:
    activity: Activity = Activity.CANNOT_TELL
    since: float = 0  # 0 when it does not say
    session: str = ""
    worker: int | None = None  # the process to which it has moved, or 0 if that has ended
    is_off_screen: bool = False  # its terminal shows something else, perhaps another session


# From its hooks.


@dataclass(frozen=True)
class Identified:
    session_id: str
    transcript: str


@dataclass(frozen=True)
class Submitted:
    text: str
    by: Literal["", "phone", "agent"] = ""  # where its channel tells
    joins_turn: bool = False
    late_by: float = 0  # seconds, where it is known to have waited


@dataclass(frozen=True)
class Asked:
    """A hook waits to carry the answer."""

    call: str  # tells this tool call from the agent's other ones
    ask: Ask
    hook_input: str
    takes_keys: bool  # should the hook go, its dialog can be recognised and answered
    gate: str = ""  # also names the hook


@dataclass(frozen=True)
class Announced:
    """A hook that may not wait has told what is coming. It is a prompt once its dialog shows."""

    call: str
    hook_input: str
    outlives_turn: bool = False  # a sub-agent's
    ask: Ask | None = None  # for a session whose screen cannot be read
    can_wait: bool = False  # its hook could carry the answer, but the desk sees no dialog meanwhile
    gate: str = ""  # names that hook


@dataclass(frozen=True)
class AskedForLater:
    """Questions that have no dialog, and that the turn does not wait for."""

    ask: Ask


@dataclass(frozen=True)
class CallBlocked:
    """By the agent's own judge, so nothing waits."""

    call: str
    ask: Ask


@dataclass(frozen=True)
class CallEnded:
    call: str
    doing: str = ""
    ran: bool | None = None  # where its channel tells


@dataclass(frozen=True)
class Replied:
    text: str
    how: Literal["done", "failed", "interrupted", "goes on"] = "done"
    at: float = 0  # when its transcript says so
    is_a_guess: bool = False  # it only went idle
    may_go_on: bool = False  # another tool's hook may yet send it back to work


@dataclass(frozen=True)
class HookLeft:
    gate: str
    took_answer: bool = False


@dataclass(frozen=True)
class HookBack:
    """It has outlasted a restart of the bridge."""

    gate: str


# From its own protocol.


@dataclass(frozen=True)
class Requested:
    """Its dialog shows at the desk too. A request that is still open comes again after a reconnection."""

    call: str
    ask: Ask
    outlives_turn: bool = False


@dataclass(frozen=True)
class Resolved:
    call: str
    was_allowed: bool | None = None  # where its channel tells


@dataclass(frozen=True)
class ChannelLost:
    told_of_turns: bool = False  # in place of its hooks


@dataclass(frozen=True)
class TurnOver:
    """A hook has most often said so already, and the next turn may have begun."""

    replied: Replied


@dataclass(frozen=True)
class CommandAnswered:
    text: str


@dataclass(frozen=True)
class Measured:
    usage: Usage


@dataclass(frozen=True)
class Retrying:
    """Its model does not answer, and it tries again."""


# From its process, its status and its transcript.


@dataclass(frozen=True)
class CallResult:
    call: str
    ran: bool | None  # None: the transcript has the call, and no result for it yet
    by_desk: bool = False
    at: float = 0


@dataclass(frozen=True)
class Narrated:
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Recalled:
    """The ends of turns in its transcript, oldest first. Most have been told already."""

    endings: tuple[Replied, ...]


@dataclass(frozen=True)
class Polled:
    presence: Presence
    status: Status = Status()
    ending: Replied | None = None  # the transcript's last word, if that ends a turn
    results: tuple[CallResult, ...] = ()
    typed_at: float = 0  # when its terminal last had input
    has_rested: bool | None = None  # since its last reply, where its transcript tells


@dataclass(frozen=True)
class Reached:
    pane: str
    reach: str
    advice: str
    takes_text: bool
    has_modes: bool = False  # that need no pane
    switches: tuple[str, ...] = ()


@dataclass(frozen=True)
class LetGo:
    """It may run on, but is no longer followed."""


# From its screen.


@dataclass(frozen=True)
class Fitting:
    """The dialog on the screen is what this call would ask."""

    call: str
    ask: Ask
    queued: int = 0  # the dialogs that wait behind it


@dataclass(frozen=True)
class Looked:
    mark: str  # names the dialog's occurrence, or else all that the screen shows
    box: Box
    dialog: Ask | None = None  # in the screen's own words
    fittings: tuple[Fitting, ...] = ()
    is_blank: bool = False
    ends_with_a_question: bool = False
    is_retrying: bool = False
    inline: Ask | None = None  # a question that stands above its input box, and leaves that usable
    is_for_the_owner: bool = False  # they are looking at it, so a dialog need not prove steady first


@dataclass(frozen=True)
class CouldNotLook:
    pass


# From what gonogo itself does.


@dataclass(frozen=True)
class Typing:
    """This text is on its way into the input box. Empty once that is over."""

    text: str


@dataclass(frozen=True)
class TookText:
    """The screen shows that it has, and no hook has said so."""

    text: str


@dataclass(frozen=True)
class NoReceipt:
    pass


@dataclass(frozen=True)
class Stopping:
    pass


@dataclass(frozen=True)
class Answering:
    gate: str


@dataclass(frozen=True)
class AnswerSent:
    gate: str
    permits: bool
    is_plain: bool  # a bare yes or no, which the desk would have given alike


@dataclass(frozen=True)
class AnswerAbandoned:
    gate: str


@dataclass(frozen=True)
class LeftOpen:
    """A gate from before the bridge started, and what its hook had told."""

    gate: str
    ask: Ask
    at: float
    told: Asked | Announced | AskedForLater | Requested | None
    occurrence: str


@dataclass(frozen=True)
class Restarted:
    gates: tuple[LeftOpen, ...]


@dataclass(frozen=True)
class Assigned:
    story: str


@dataclass(frozen=True)
class ReviewReady:
    event: Reviewed


@dataclass(frozen=True)
class ContinueAt:
    at: float  # 0: not at all
    why_not: str = ""  # it was due, and could not be told
    to_tell: str = ""  # along with that


@dataclass(frozen=True)
class Unpaired:
    pass


Observation = (
    Identified
    | Assigned
    | Submitted
    | Asked
    | Announced
    | AskedForLater
    | CallBlocked
    | CallEnded
    | Replied
    | HookLeft
    | HookBack
    | Requested
    | Resolved
    | ChannelLost
    | TurnOver
    | CommandAnswered
    | Measured
    | Retrying
    | ReviewReady
    | ContinueAt
    | Reached
    | LetGo
    | Stopping
    | Narrated
    | Recalled
    | Polled
    | Looked
    | CouldNotLook
    | Typing
    | TookText
    | NoReceipt
    | Answering
    | AnswerSent
    | AnswerAbandoned
    | Restarted
    | Unpaired
)
