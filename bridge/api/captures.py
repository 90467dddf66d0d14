"""Requests for what an agent's pane shows, and for what it has changed."""

from pydantic import NonNegativeInt

from bridge.api.machine import Reply, Request
from bridge.api.screen import Screen
from bridge.api.values import Agent, Id, Value


class Capture(Request):
    """Answered by `Captured`."""

    agent: str
    back: NonNegativeInt = 0  # rows into the scrollback


class Captured(Reply):
    agent: Agent
    screen: Screen
    back: int = 0  # less than was asked for, at the top of the scrollback


class ReadChanges(Request):
    """Answered by `Changes`. It names an agent or a project."""

    agent: str = ""
    project: str = ""


class Change(Value):
    path: str
    added: int
    removed: int
    note: str = ""


class Changes(Reply):
    """What is not committed yet."""

    name: Id
    folder: Id
    files: int
    added: int
    removed: int
    largest: tuple[Change, ...]
    patch: bytes  # with secrets masked
    whole: bool = True  # if not, `patch` is only the start
    notes: tuple[str, ...] = ()
