"""Requests about projects."""

from bridge.api.machine import Reply, Request
from bridge.api.roadmap import Offer, Project, Snapshot, Worker
from bridge.api.values import Id, Ids, Value


class ReadState(Request):
    """Answered by `ProjectState`, from the last reading if none of the project's files has changed since."""

    project: str
    afresh: bool = False


class ProjectState(Reply):
    project: Project
    snapshot: Snapshot
    workers: tuple[Worker, ...] = ()
    aged: bool = False  # reading afresh may find more


class ReadItem(Request):
    """A story, or what an offer to show names. Answered by `Item`."""

    project: str
    id: str


class Item(Reply):
    title: str
    story: Id = ""
    is_whole: bool = True
    facts: tuple[str, ...] = ()
    markdown: str = ""
    text: str = ""  # a program's output
    offers: tuple[Offer, ...] = ()


class ReadEvents(Request):
    """Answered by `Happenings`."""

    project: str


class Happening(Value):
    text: str
    at: float = 0  # 0 when the system does not say
    ring: bool = False
    story: Id = ""  # that has moved
    failed: bool = False


class Happenings(Reply):
    latest: tuple[Happening, ...]  # oldest first


class FindFile(Request):
    """Answered by `Found`."""

    project: str
    path: str


class Found(Reply):
    """A file with its content, or else the paths to choose from. A folder's path ends in a slash."""

    path: Id
    content: bytes = b""
    choices: Ids = ()
    more: int = 0
