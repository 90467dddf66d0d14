"""Requests that steer an agent. What needs a tap first is a `Propose`."""

from typing import Literal

from bridge.api.captures import Captured
from bridge.api.machine import Reply, Request
from bridge.api.values import Id, Ids


class Type(Request):
    """Answered by `Typed`."""

    agent: str
    text: str = ""
    files: tuple[str, ...] = ()  # as `Saved` named them
    retry: str = ""  # in place of a text: the prompt of this turn, which failed
    command: str = ""  # or the agent's own command for this, such as "compact"
    waited: float = 0  # seconds since the owner wrote it, or tapped Send
    is_confirmed: bool = True  # by a tap
    clear: str = ""  # the mark of a draft that may be deleted to make room


class Typed(Reply):
    # Unless "delivered" or "unsure", the pane is untouched and the same request may be tried again.
    result: Literal["delivered", "busy", "dialog", "blocked", "refused", "gone", "unsure"]
    why: str = ""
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


class LastWords(Request):
    """Answered by `Words`."""

    agent: str


class Words(Reply):
    text: str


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
