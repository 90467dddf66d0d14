"""Requests for what an agent's pane shows, and for what it has changed."""

from typing import Literal

from pydantic import NonNegativeInt

from bridge.api.machine import Reply, Request
from bridge.api.screen import Screen
from bridge.api.values import Agent, Id, Ids, Value

View = Literal["turn", "uncommitted", "commit", "branch"]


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
    view: View = "uncommitted"
    review: str = ""  # for the view of a turn; with none, the agent's last that changed anything
    paths: tuple[str, ...] = ()  # only these
    start: NonNegativeInt = 0  # in the list of files, the largest first


class Change(Value):
    path: str
    added: int
    removed: int
    note: str = ""
    paths: Ids = ()  # two, if it has moved


class Changes(Reply):
    name: Id
    about: str = "Not yet committed"
    review: Id = ""
    folder: Id
    files: int
    added: int
    removed: int
    largest: tuple[Change, ...]
    patch: bytes  # with secrets masked
    whole: bool = True  # if not, `patch` is only the start
    notes: tuple[str, ...] = ()
