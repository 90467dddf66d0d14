"""Requests for the files that a card or a finished turn offers."""

from bridge.api.machine import Reply, Request
from bridge.api.values import Id


class GetScript(Request):
    """One that this gate's card offers. Answered by `Fetched`."""

    gate: str
    path: str


class GetFile(Request):
    """One that this review offers. Answered by `Fetched`."""

    review: str
    path: str


class Fetched(Reply):
    name: Id
    content: bytes
    is_a_picture: bool = False
