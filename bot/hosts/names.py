"""Puts a host's name on all that comes from it, and so keeps it from speaking for any other.

Whatever has an id gets its `host`. A name that the owner reads becomes `HOST:NAME`.
"""

import re
from typing import Any

from bridge.api.agents import Exchange, Keyboard, PastSession
from bridge.api.captures import Changes
from bridge.api.errors import Problem
from bridge.api.machine import Notice, Overview, Present, Progress, Refusal
from bridge.api.projects import Happening
from bridge.api.roadmap import Project, Worker
from bridge.api.screen import Screen
from bridge.api.values import Agent, Ask, Gate, Outcome, Value
from bridge.secrets.excerpts import clip
from renderers.text.message import one_line

CHARACTERS = 1_200_000  # a card's attachment, with room for masks
ITEMS = 50_000
LISTED = 500  # of a host's agents, gates or projects
NAME_CHARACTERS = 500
SKEW_SECONDS = 5  # a smaller difference between two clocks may be the link's own delay
UNREADABLE = Notice(who="gonogo", text="An event was malformed or too large, and is left out.")

Fields = dict[type[Value], tuple[str, ...]]
_IDS: Fields = {
    Agent: ("id",),
    Gate: ("id",),
    Ask: ("agent", "checks"),
    Outcome: ("started",),
    Project: ("agents",),
    Keyboard: ("gate",),
}
_NAMES: Fields = {
    Agent: ("name", "pane", "folder"),
    Ask: ("who", "project"),
    Notice: ("who", "project"),
    Project: ("name", "folder"),
    Changes: ("name", "folder"),
    Worker: ("name",),
    PastSession: ("name",),
}
_MAY_BE_EMPTY = ("agent", "checks", "started", "gate", "project", "pane")
_LINES: Fields = {
    Agent: ("title", "task", "reach", "advice"),
    Project: ("system", "trouble", "headline"),
    Overview: ("trouble",),
}
_MOMENTS: Fields = {
    Agent: ("since",),
    Gate: ("opened_at", "changed_at", "decided_at"),
    Ask: ("expires_at", "quiet_until"),
    Progress: ("began_at",),
    Happening: ("at",),
    PastSession: ("at",),
    Exchange: ("at",),
}


class Unacceptable(Problem):
    def __init__(self) -> None:
        super().__init__("What it sent was malformed or too large.")


def qualified[V: Value](host: str, value: V, ahead: float = 0) -> V:
    """Also checks its size, and moves its times to our clock. Raises `Unacceptable`."""
    kind, ahead = type(value), round(ahead) if abs(ahead) > SKEW_SECONDS else 0

    def convert(name: str, field: Any) -> Any:
        if isinstance(field, Screen):  # the renderer has limits of its own
            return field
        if isinstance(field, Value):
            return qualified(host, field, ahead)
        if isinstance(field, tuple):
            _need(len(field) <= (LISTED if kind in (Overview, Present) else ITEMS))
            return tuple(convert(name, member) for member in field)
        if isinstance(field, float):
            _need(0 <= field < 1e11)
            return max(field - ahead, 1) if field and name in _MOMENTS.get(kind, ()) else field
        if not isinstance(field, str) or (not field and name in _MAY_BE_EMPTY):
            return field
        _need(len(field) <= CHARACTERS)
        if name == "host":
            return host
        if name in _IDS.get(kind, ()):
            _need(re.fullmatch(r"[\w-]{1,64}", field))
            return field
        if name in _NAMES.get(kind, ()):
            return f"{host}:{clip(field, NAME_CHARACTERS)}"
        return one_line(clip(field, NAME_CHARACTERS)) if name in _LINES.get(kind, ()) else field

    return value.but(**{name: convert(name, field) for name, field in value})


def _need(condition: object) -> None:
    if not condition:
        raise Unacceptable


def refusal(host: str, refused: Refusal) -> Refusal:
    return Refusal(why=f"{host}: {clip(refused.why, 2000)}", offers=refused.offers[:100])
