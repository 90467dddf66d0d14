"""What a shim reports. Claude's mod uses only a part of it, as hooks tell the rest."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AliasPath, BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from bridge.api.values import Limit, Usage

MOST_REQUESTS = 20  # open at once; the rest get their cards as these are answered


class _Limit(BaseModel):
    kind: str
    percentUsed: float
    resetsAt: datetime | None = None

    def plain(self) -> Limit:
        name = self.kind.replace("five_hour", "5-hour").replace("seven_day", "weekly").replace("_", " ")
        return Limit(
            name=name, percent=self.percentUsed, resets_at=self.resetsAt.timestamp() if self.resetsAt else 0
        )


class _Usage(BaseModel):
    tokens: int | None = Field(default=0, validation_alias=AliasPath("context", "tokens"))
    window: int | None = Field(default=0, validation_alias=AliasPath("context", "window"))
    dollars: float | None = Field(default=0, validation_alias=AliasPath("cost", "usd"))
    rateLimits: list[_Limit] = []

    def plain(self) -> Usage:
        limits = tuple(limit.plain() for limit in self.rateLimits)
        return Usage(
            tokens=self.tokens or 0, window=self.window or 0, dollars=self.dollars or 0, limits=limits
        )


class Ended(BaseModel):
    type: Literal["ended"] = "ended"
    reason: str  # "answer", "aborted" or "error"
    answer: str = ""
    at: float  # in milliseconds


class Prompt(BaseModel):
    type: Literal["prompt"]
    text: str
    at: float
    joins: bool = False


class Words(BaseModel):
    """A further piece of what it says."""

    type: Literal["words"]
    text: str


class Call(BaseModel):
    """A tool's call that is over."""

    type: Literal["call"]
    id: str
    tool: str = ""
    command: str = ""
    output: str = ""
    wrote: str = ""
    read: str = ""


class _Todo(BaseModel):
    content: str
    status: str


class Todos(BaseModel):
    type: Literal["todos"]
    todos: list[_Todo]


class Answered(BaseModel):
    type: Literal["answered"]
    id: str
    allowed: bool


class Happened(BaseModel):
    type: Literal["retrying", "compacted", "note"]
    text: str = ""


Told = Annotated[Ended | Prompt | Words | Call | Todos | Answered | Happened, Field(discriminator="type")]


def _or_none(event: object, validate: ValidatorFunctionWrapHandler) -> object:
    """One event of another shape must not cost the rest."""
    with suppress(ValidationError):
        return validate(event)
    return None


class Edit(BaseModel):
    path: str
    diff: str  # unified
    fate: str = ""  # if it is deleted or moved


class Request(BaseModel):
    """A permission, or questions. One with no command, edit or detail does not say what would be done."""

    id: str
    by_a_sub_agent: bool = False
    tool: str = ""
    command: str = ""
    folder: str = ""
    edits: list[Edit] = []
    detail: str = ""
    about: str = ""  # the agent's own words, which prove nothing
    can_allow: bool = True
    takes_reason: bool = False
    grants: list[str] = []
    questions: list[dict[str, Any]] = []


class Mode(BaseModel):
    id: str
    name: str
    about: str = ""


class State(BaseModel):
    """All of it comes with each report, so that a new bridge needs no history."""

    session: str = ""
    activity: Literal["idle", "working", "waiting"]
    requests: list[Request] = []
    modes: list[Mode] = []
    mode: str = ""


class Report(BaseModel):
    link: str
    name: str = ""  # of its kind, where the verb does not tell
    job: str = ""
    result: str = ""
    text: str = ""
    ended: Ended | None = None
    usage: _Usage | None = None
    told: list[Annotated[Told | None, WrapValidator(_or_none)]] = []
    state: State | None = None
