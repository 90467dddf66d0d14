"""Requests that steer an agent. What needs a tap first is a `Propose`."""

from typing import Literal

from bridge.api.captures import Captured
from bridge.api.machine import Reply, Request
from bridge.api.values import Id, Ids, Value


class Type(Request):
    """Answered by `Typed`."""

    agent: str
    text: str = ""
    files: tuple[str, ...] = ()  # as `Saved` named them
    retry: str = ""  # in place of a text: the prompt of this turn, which failed
    failure: str = ""  # or what came of this gate, a check that failed
    command: str = ""  # or the agent's own command for this, such as "compact"
    waited: float = 0  # seconds since the owner wrote it, or tapped Send
    is_confirmed: bool = True  # by a tap
    may_steer: bool = True  # it may join a running turn
    clear: str = ""  # the mark of a draft that may be deleted to make room


class Typed(Reply):
    # Unless "delivered" or "unsure", the pane is untouched and the same request may be tried again.
    result: Literal["delivered", "busy", "dialog", "blocked", "refused", "gone", "unsure"]
    why: str = ""
    could_steer: bool = False
    draft: str = ""  # that stands in the way
    draft_mark: Id = ""


class Save(Request):
    """Keep a file from the phone where agents can read it. Answered by `Saved`."""

    name: str
    content: bytes


class Saved(Reply):
    file: Id


class Interrupt(Request):
    """Answered by `Done`."""

    agent: str


class ContinueLater(Request):
    """Once the limit at which this turn failed has ended. With no turn, it cancels. Answered by `Due`."""

    agent: str
    turn: str = ""


class Due(Reply):
    at: float


class LastTurn(Request):
    """Answered by `Exchange`."""

    agent: str


class Exchange(Reply):
    prompt: str = ""
    earlier: str = ""
    reply: str = ""
    at: float = 0


class HasFile(Request):
    """Whether a mention names something in the agent's folder. Answered by `Verdict`."""

    agent: str
    path: str


class Verdict(Reply):
    yes: bool


class ListSessions(Request):
    """Answered by `PastSessions`."""

    project: str = ""


class PastSession(Value):
    kind: Id
    session: Id
    agent_title: str
    name: Id
    title: str
    reply: str  # its start
    at: float


class PastSessions(Reply):
    sessions: tuple[PastSession, ...] = ()


class Press(Request):
    """Answered by `Keyboard`. With no key, it only looks."""

    agent: str
    key: str = ""
    seen: str = ""


class Keyboard(Reply):
    captured: Captured
    seen: Id  # a key is pressed only on the screen that this names
    keys: Ids
    gate: Id = ""  # the screen shows a known dialog, which only its card may answer
    stale: bool = False  # the screen had changed, so the key was not pressed
