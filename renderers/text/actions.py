"""What a button does. These are stored for as long as their messages, so a change needs a migration."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from bridge.api.captures import View
from bridge.api.proposals import Proposed
from bridge.api.values import FORGETFUL, Ref, Value

AgentVerb = Literal[
    "bind", "unbind", "screen", "live", "keys", "diff", "stop", "panel", "model", "compact", "last"
]


class Command(Value):
    """As if the owner had typed it."""

    kind: Literal["command"] = "command"
    name: str
    arguments: str = ""


class Propose(Value):
    kind: Literal["propose"] = "propose"
    host: str
    what: Proposed


class OnCard(Value):
    kind: Literal["card"] = "card"
    gate: Ref
    verb: Literal["show", "other"]


class Choose(Value):
    kind: Literal["choose"] = "choose"
    gate: Ref
    choice: str
    is_confirmed: bool = False


class OnQuestion(Value):
    """It names its question and the state that it wants, so a repeated tap changes nothing more."""

    kind: Literal["question"] = "question"
    gate: Ref
    verb: Literal["back", "pick", "untick", "done"]
    question: int
    option: int = 0


class OnAgent(Value):
    kind: Literal["agent"] = "agent"
    agent: Ref
    verb: AgentVerb


class Retry(Value):
    kind: Literal["retry"] = "retry"
    agent: Ref
    turn: str


class PressKey(Value):
    kind: Literal["key"] = "key"
    agent: Ref
    picture: str  # the key of the message that holds it
    name: str = ""  # with none, it only looks
    seen: str = ""


class Page(Value):
    kind: Literal["page"] = "page"
    agent: Ref
    picture: str
    back: int = 0  # rows into the scrollback
    shown: int = 0


class PageAsText(Value):
    kind: Literal["page-text"] = "page-text"
    agent: Ref
    back: int


class GoLive(Value):
    kind: Literal["live"] = "live"
    agent: Ref
    picture: str


class SendHeld(Value):
    kind: Literal["send"] = "send"
    held: str
    agent: Ref
    clear: str = ""  # the mark of the draft that was shown


class AfterTheTurn(Value):
    kind: Literal["after"] = "after"
    held: str


class DiscardHeld(Value):
    kind: Literal["discard"] = "discard"
    held: str


class UseOnCard(Value):
    kind: Literal["to-card"] = "to-card"
    held: str
    gate: Ref
    question: int


class ShowState(Value):
    kind: Literal["state"] = "state"
    project: Ref


class ShowPhases(Value):
    kind: Literal["phases"] = "phases"
    project: Ref
    roadmap: int


class ShowPhase(Value):
    kind: Literal["phase"] = "phase"
    project: Ref
    roadmap: int
    title: str
    start: int = 0


class ShowItem(Value):
    kind: Literal["item"] = "item"
    project: Ref
    item: str


class Recall(Value):
    """More of what a line of `/status` sums up."""

    kind: Literal["recall"] = "recall"
    entries: tuple[int, ...]


class FetchFile(Value):
    kind: Literal["file"] = "file"
    project: Ref
    path: str


class ShowDiff(Value):
    kind: Literal["diff"] = "diff"
    of: Ref
    is_a_project: bool = False
    view: View = "uncommitted"
    review: str = ""
    with_patch: bool = False  # and a picture
    start: int = 0  # in the list of files
    paths: tuple[str, ...] = ()  # of one file
    page: int = 0
    message: str = ""  # the key of the one whose page is turned


class OpenFile(Value):
    kind: Literal["open"] = "open"
    agent: Ref
    review: str
    path: str


class ReadScript(Value):
    kind: Literal["script"] = "script"
    gate: Ref
    path: str


class SendFailure(Value):
    kind: Literal["failure"] = "failure"
    gate: Ref
    agent: Ref


class Continue(Value):
    kind: Literal["continue"] = "continue"
    agent: Ref
    turn: str = ""  # with none, it cancels


class JoinGroup(Value):
    kind: Literal["join"] = "join"
    chat: int
    then: Command


class LeaveGroup(Value):
    kind: Literal["leave"] = "leave"


class ChooseTopics(Value):
    kind: Literal["topics"] = "topics"
    per: Literal["agent", "project", ""]


class Lock(Value):
    kind: Literal["lock"] = "lock"


Action = (
    Command
    | Propose
    | OnCard
    | Choose
    | OnQuestion
    | OnAgent
    | Retry
    | PressKey
    | Page
    | PageAsText
    | GoLive
    | SendHeld
    | AfterTheTurn
    | DiscardHeld
    | UseOnCard
    | ShowState
    | ShowPhases
    | ShowPhase
    | ShowItem
    | Recall
    | FetchFile
    | ShowDiff
    | OpenFile
    | ReadScript
    | SendFailure
    | Continue
    | JoinGroup
    | LeaveGroup
    | ChooseTopics
    | Lock
)
ACTION: TypeAdapter[Action] = TypeAdapter(
    Annotated[Action, Field(discriminator="kind")], config=FORGETFUL | {"defer_build": True}
)
