"""All that the chat may know of a machine: numbered events, and requests that are safe to repeat.

Everything here survives a trip through JSON, so a machine can live in another process. This module has the
events and the requests about gates; each module beside it adds the requests of one area.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Annotated, Any, Literal, Protocol

from pydantic import Field, TypeAdapter

from bridge.api.errors import Offers, Refused
from bridge.api.proposals import Proposed
from bridge.api.roadmap import Project
from bridge.api.values import FORGETFUL, IDENTIFIER, Agent, Decision, Gate, Id, Ids, Todo, Value


class GateChanged(Value):
    kind: Literal["gate"] = "gate"
    gate: Gate


class AgentChanged(Value):
    """It has appeared, or has another state or task."""

    kind: Literal["agent"] = "agent"
    agent: Agent


class Progress(Value):
    """Of a turn that was begun from the phone."""

    kind: Literal["progress"] = "progress"
    agent: Agent
    turn: Id
    began_at: float
    steps: int
    doing: str
    over: bool = False
    words: str = ""  # the latest, in whole lines
    todos: tuple[Todo, ...] = ()
    command: str = ""  # the last that has ended
    output: str = ""


class TurnEnded(Value):
    kind: Literal["turn"] = "turn"
    agent: Agent
    turn: Id  # empty if its prompt is not known, so that it cannot be tried again
    reply: str
    earlier: str = ""  # all else that it said in this turn
    failed: bool = False
    ring: bool = True
    limit_ends_at: float = 0  # it has failed at a limit of its plan


class Reviewed(Value):
    """What a turn, or an Undo, has changed, and the files that are worth a look."""

    kind: Literal["review"] = "review"
    agent: Agent
    review: Id
    files: int = 0
    added: int = 0
    removed: int = 0
    is_an_undo: bool = False
    refusal: str = ""  # why it cannot be undone
    offered: Ids = ()
    checks: Ids = ()  # names on the allow-list


class Remark(Value):
    """A word about an agent, and not from it."""

    kind: Literal["remark"] = "remark"
    agent: Agent
    text: str
    at: float = 0  # a moment, with which the text ends
    once: Id = ""  # of all remarks that have this, only the first is shown
    offers_compact: bool = False
    ring: bool = False


class WorthALook(Value):
    """Only the screen can tell what came of a message, or what the agent is blocked on."""

    kind: Literal["look"] = "look"
    agent: Agent
    blocked: bool
    is_asked_for: bool = False  # the owner's own command opened it


class AgentEnded(Value):
    kind: Literal["agent-ended"] = "agent-ended"
    agent: Agent
    at_desk: bool
    may_run_on: bool = False  # gonogo only stops following it


class Highlight(Value):
    """A line of a project's notice that is still worth knowing the next morning."""

    text: str
    story: Id = ""  # that has moved
    failed: bool = False


class Notice(Value):
    kind: Literal["notice"] = "notice"
    who: Id
    text: str
    ring: bool = False
    project: Id = ""
    file_name: str = ""
    file: bytes = b""
    highlights: tuple[Highlight, ...] = ()
    is_advice: bool = False  # `text` is gonogo's own


class Present(Value):
    """All that is, as of this number in the journal. Each reading gets one, after its backlog."""

    kind: Literal["present"] = "present"
    agents: tuple[Agent, ...] = ()
    gates: tuple[Gate, ...] = ()


Event = Annotated[
    GateChanged
    | AgentChanged
    | Progress
    | TurnEnded
    | Reviewed
    | Remark
    | WorthALook
    | AgentEnded
    | Notice
    | Present,
    Field(discriminator="kind"),
]
EVENT: TypeAdapter[Event] = TypeAdapter(Event, config=FORGETFUL)


class Request(Value):
    pass


class Reply(Value):
    pass


# How a machine's parts say what they answer. A handler gets the request's id, then the request.
Handlers = Mapping[type[Request], Callable[[str, Any], Awaitable[Reply]]]


class Look(Request):
    """Answered by `Overview`."""


class Decide(Request):
    """Answered by `Done` once the gate is claimed. Its outcome follows as an event."""

    gate: str
    fingerprint: str
    decision: Decision


class Propose(Request):
    """Answered by `Done`, and the gate follows as an event. What only reads is answered by its `Item`."""

    what: Proposed
    origin: str = ""  # comes back in the gate
    approved_by: str = ""  # the button showed all that the card would, so its tap is the decision


class Report(Request):
    """The chat's side of things, for `gonogo status` and for scripts. Answered by `Done`."""

    bot: str = ""
    paired: bool = False
    unpaired_at: float = 0  # when an owner was last forgotten
    trouble: str = ""


class Done(Reply):
    pass


class Overview(Reply):
    """What no event tells. Its agents and gates are in the journal, up to `latest`."""

    latest: int = 0
    projects: tuple[Project, ...] = ()
    trouble: tuple[str, ...] = ()
    features: Ids = ()  # that it is set up for, as the chat's commands name them


class Refusal(Reply):
    """Any request may get this."""

    why: str
    offers: Annotated[Offers, IDENTIFIER] = ()


class Machine(Protocol):
    def events(self, after: int) -> AsyncIterator[tuple[int, Event]]:
        """Every event with a higher number, in order and for ever."""

    async def request(self, request_id: str, request: Request) -> Reply:
        """A request that is repeated with the same id has its effect at most once."""


def expect[R: Reply](reply: Reply, wanted: type[R]) -> R:
    if isinstance(reply, Refusal):
        raise Refused(reply.why, reply.offers)
    if not isinstance(reply, wanted):
        raise TypeError(f"expected {wanted.__name__}, got {type(reply).__name__}")
    return reply
