"""A session's state, and what follows from it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from bridge.agents.state.observations import Activity, Announced, AnswerSent, Box, Presence, Replied, Status
from bridge.agents.state.story import Story
from bridge.api.machine import Reviewed, TurnEnded
from bridge.api.values import Agent, Ask, Value

STATUS_LAG_SECONDS = 1  # what an agent says of itself trails the start of its turn
STARTING_SECONDS = 30


class Now(NamedTuple):
    at: float
    owner_at_desk: bool = False
    phone_is_reachable: bool = True


class Phase(StrEnum):
    STARTING = "starting"
    IDLE = "idle"
    WORKING = "working"
    WAITING = "waiting"
    FAILED = "failed"
    SUSPENDED = "suspended"
    ENDED = "ended"
    UNKNOWN = "unknown"


class Traits(NamedTuple):
    """The ways in which kinds of agent differ, as far as their state goes."""

    has_hooks: bool = False
    has_a_desk: bool = True  # at which its prompts can be answered too
    queues_text: bool = False  # it keeps what is typed during a turn for later
    reports_dialogs: bool = False  # its status says "waiting" whenever a dialog is open
    always_shows_box: bool = True
    resubmits: bool = False  # a hook that sends it back to work looks like a new prompt
    transcript_lag: float = 0  # where its hook and its transcript word the same reply differently
    warm_up: float = 0  # at its start, the box takes a paste only once the screen has been still for so long
    boots_behind_box: bool = False  # text that comes before its first hook may run without a resumed history


class Turn(Value):
    id: str
    began_at: float
    from_phone: bool
    prompt: str
    ended_at: float = 0
    reply_digest: str = ""
    failed: bool = False

    @property
    def is_open(self) -> bool:
        return not self.ended_at


class Record(Value):
    """What is stored of a session. It is kept after its end, so that it can be resumed."""

    agent: Agent
    kind: str
    folder: str
    pid: int  # 0 for a session that cannot be tied to a process
    started: str  # with the pid, this names one process for good
    config_folder: str | None = None  # as its own variable named it: "" if that was not set
    session: str = ""  # its own id, once a hook has told it
    transcript: str = ""
    story: str = ""  # of a project, on which it was started
    turn: Turn | None = None
    sent_digest: str = ""  # of text from the phone that it has not yet reported as a prompt
    for_later: tuple[Ask, ...] = ()  # to be asked when the turn ends
    unread: TurnEnded | None = None  # it ended while the owner was at the desk
    unread_review: Reviewed | None = None
    continue_at: float = 0
    to_tell: tuple[str, ...] = ()  # when it continues
    ended_at: float = 0


class Route(StrEnum):
    """How the answer to a prompt goes in."""

    HOOK = "hook"
    HOOK_LOST = "hook lost"  # keys will do, if the screen shows that it still stands
    PROTOCOL = "protocol"
    KEYS = "keys"
    INLINE = "inline"  # by keys, and it blocks nothing
    DESK = "desk"  # the phone can only be told of it
    MESSAGE = "message"  # it blocks nothing


@dataclass(frozen=True)
class Prompt:
    """One occurrence of one question to the owner. Its gate holds all of it that must outlive a restart."""

    gate: str
    ask: Ask
    at: float
    route: Route
    call: str = ""
    hook_input: str = ""
    occurrence: str = ""
    takes_keys: bool = True
    outlives_turn: bool = False
    hides_dialog: bool = False  # the desk sees none while its hook waits
    typed_at: float | None = None  # its terminal's last input, as of its start
    queued: int = 0
    was_seen: bool = False  # its dialog has shown, or the status has said "waiting"
    lost_at: float = 0
    found_at: float = 0  # when its dialog was first seen, if that was after `at`
    is_from_before: bool = False  # nobody watched it while the bridge was down
    is_being_answered: bool = False
    is_over: bool = False  # it ended while its answer was on its way, perhaps by that very answer


@dataclass(frozen=True)
class SentAnswer:
    """It has gone in, and what came of it is not known yet."""

    prompt: Prompt
    sent: AnswerSent
    at: float
    moved_on_at: float = 0
    ran: bool | None = None
    by_desk: bool = False
    has_witness: bool = False  # a status or a transcript, which would show a "No" at the desk
    has_stopped: bool = False  # the turn has ended, or the agent is idle
    was_interrupted: bool = False


@dataclass(frozen=True)
class Sight:
    """What its screen has shown, and since when."""

    mark: str = ""
    since: float = 0
    looked_at: float = 0
    in_doubt_at: float = 0  # when its dialog may have been a hook's that is yet to come, or one just answered
    box: Box = Box.CANNOT_TELL
    has_dialog: bool = False
    is_settled: bool = False  # nothing more comes of it unless it changes
    has_shown_box: bool = False  # ever
    asks: bool = False  # in words of any kind, in place of its input box
    had_a_gate: bool = False
    is_blocked: bool = False  # on something that is no known dialog
    is_unreadable: bool = False


@dataclass(frozen=True)
class Session:
    record: Record
    traits: Traits
    born_at: float = 0
    phase: Phase = Phase.UNKNOWN
    presence: Presence = Presence.FOREGROUND
    status: Status = field(default_factory=Status)
    sight: Sight = Sight()
    is_warm: bool = False  # it has finished starting
    prompts: tuple[Prompt, ...] = ()
    announced: tuple[Announced, ...] = ()  # their dialogs have not shown yet
    answers: tuple[SentAnswer, ...] = ()
    typing: str = ""
    last_typed: str = ""
    typed_at: float = 0
    has_receipt: bool = False  # for what was last typed
    # What is under way with no hook to speak of it, so that only the screen can tell its end.
    unheard: Literal["", "message", "command", "work"] = ""
    unheard_since: float = 0
    has_worked_unheard: bool = False
    story: Story = field(default_factory=Story)
    has_a_meter: bool = False  # its protocol tells its usage, better than its transcript
    steps: int = 0
    doing: str = ""
    progress_due_at: float = 0
    replies: tuple[str, ...] = ()  # of a turn that has not surely ended yet
    replied_at: float = 0
    was_interrupted: bool = False  # its last turn
    waits_since: float = 0  # for something that has no card
    is_in_the_net: bool = False  # the owner has been told of that
    likely_ending: Replied | None = None  # unless a hook soon says otherwise
    likely_since: float = 0
    submitted_at: float = 0  # when the open turn began, which may be well before it was heard of
    turn_before: Turn | None = None  # the one before the open one
    may_have_missed_a_turn: bool = False
    cut_off_at: float = 0  # when the channel that told of its turns broke, unless any has spoken since
    stopping_at: float = 0  # when the phone last interrupted it
    denied_at: float = 0  # or said no to it
    answered_at_rest_at: float = 0  # or answered a dialog between turns, which may begin one
    desk_stop_at: float = 0  # when the desk stopped its last turn
    last_words: str = ""
    ids_made: int = 0

    @property
    def agent(self) -> Agent:
        return self.record.agent

    @property
    def has_screen(self) -> bool:
        return bool(self.agent.pane)

    @property
    def open_turn(self) -> Turn | None:
        turn = self.record.turn
        return turn if turn and turn.is_open else None

    def turn_began_by(self, moment: float) -> bool:
        turn = self.open_turn
        return turn is not None and min(turn.began_at, self.submitted_at or turn.began_at) <= moment

    @property
    def blocking(self) -> list[Prompt]:
        """The prompts whose dialogs stand between the owner and the input box."""
        return [prompt for prompt in self.prompts if prompt.route not in (Route.MESSAGE, Route.INLINE)]

    def prompt(self, gate: str) -> Prompt | None:
        return next((prompt for prompt in self.prompts if prompt.gate == gate), None)

    def is_typing(self, submitted: str) -> bool:
        """Whether this is the text on its way. The agent may wrap a paste in tags, and expand its tabs."""
        return bool(self.typing) and "".join(self.typing.split()) in "".join(submitted.split())


def phase_of(session: Session, now: float) -> Phase:
    """The first that holds, in this order."""
    turn = session.record.turn
    if session.presence is Presence.GONE:
        return Phase.ENDED
    if session.presence is Presence.SUSPENDED:
        return Phase.SUSPENDED
    if session.blocking or session.sight.is_blocked or session.is_in_the_net:
        return Phase.WAITING
    if _is_working(session, now):
        return Phase.WORKING
    if not session.record.pid:
        return Phase.UNKNOWN
    if session.sight.is_unreadable and session.status.activity is Activity.CANNOT_TELL:
        return Phase.UNKNOWN
    is_ready = session.sight.box in (Box.EMPTY, Box.DRAFT) and (session.is_warm or not session.traits.warm_up)
    if session.has_screen and turn is None and not is_ready and now - session.born_at < STARTING_SECONDS:
        return Phase.STARTING
    return Phase.FAILED if turn and turn.failed else Phase.IDLE


def _is_working(session: Session, now: float) -> bool:
    if session.status.activity is Activity.WORKING:
        return True
    if session.open_turn:
        began_at = session.open_turn.began_at
    elif session.unheard:
        began_at = session.unheard_since
    else:
        return False
    return session.status.activity is not Activity.IDLE or abs(now - began_at) < STATUS_LAG_SECONDS
