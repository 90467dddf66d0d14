"""The frozen values that a machine and the chat share."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic_core import core_schema

IDENTIFIER = "identifier"  # marks a field that names something, which masking must leave as it is
Id = Annotated[str, IDENTIFIER]
Ids = Annotated[tuple[str, ...], IDENTIFIER]


# By default pydantic keeps thousands of the strings that it has read, and ids never come again.
FORGETFUL = ConfigDict(cache_strings="keys")


class Value(BaseModel):
    model_config = FORGETFUL | ConfigDict(
        frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64", defer_build=True
    )

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


@dataclass(frozen=True)
class Ref:
    """An agent, a gate or a project, as the chat knows it. `host` is empty for the bot's own machine."""

    host: str
    id: str

    def __str__(self) -> str:
        """As it is stored."""
        return f"{self.host}~{self.id}" if self.host or "~" in self.id else self.id

    @classmethod
    def parse(cls, stored: str) -> Self:
        host, found, rest = stored.partition("~")
        return cls(host, rest) if found else cls("", stored)

    @classmethod
    def of_label(cls, host: str, label: str) -> Self:
        return cls(host, label.removeprefix(cls(host, "").label))

    @property
    def label(self) -> str:
        """A project's, as the owner reads and types it."""
        return f"{self.host}:{self.id}" if self.host else self.id

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> core_schema.CoreSchema:
        parsed = core_schema.no_info_after_validator_function(cls.parse, core_schema.str_schema())
        either = core_schema.union_schema([core_schema.is_instance_schema(cls), parsed])
        return core_schema.json_or_python_schema(
            parsed, either, serialization=core_schema.to_string_ser_schema()
        )


class OnHost(Value):
    """A machine leaves `host` empty. The bot's end of its link fills it in."""

    id: Id
    host: Id = ""

    @property
    def ref(self) -> Ref:
        return Ref(self.host, self.id)


class State(StrEnum):
    OPEN = "open"  # the only state in which a tap does anything
    CLAIMED = "claimed"  # the marker is on disk and the action may have started
    DONE = "done"
    REFUSED = "refused"
    FAILED = "failed"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    UNKNOWN = "unknown"  # it may have happened, so it is never run again


class Choice(Value):
    id: Id
    label: str
    past: str  # how the card reads afterwards: "Allowed"
    tone: Literal["go", "stop", "plain"] = "plain"
    grant: str = ""  # what it permits beyond this once; such a choice is asked twice
    caution: str = ""  # the harm that it may do; such a choice is asked twice too
    takes_reason: bool = False
    needs_reason: bool = False


APPROVE = Choice(id="approve", label="Approve", past="Approved", tone="go")
REJECT = Choice(id="reject", label="Reject", past="Rejected", tone="stop")
CANCEL = Choice(id=REJECT.id, label="Cancel", past="Cancelled", tone="stop")
HOLD = Choice(
    id="set-aside", label="Hold", past="Held"
)  # it runs nothing, and the gate waits on in its project
ANSWER = Choice(id="answer", label="Answer", past="Answered", tone="go")  # made by the last answer


class Option(Value):
    label: str
    about: str = ""


class Question(Value):
    text: str
    options: tuple[Option, ...] = ()
    many: bool = False
    free: bool = False  # takes the owner's own words


class Answer(Value):
    picked: tuple[int, ...] = ()  # positions, because a label may have been masked on its way out
    text: str = ""


class Fact(Value):
    """What a command would destroy or publish."""

    kind: Id
    words: str
    counts: tuple[int, ...]  # each is the worse, the larger it is


class Ask(Value):
    """What a source wants decided."""

    who: Id = ""
    title: str
    words: str = ""  # what its agent said just before
    files: Ids = ()  # that it would change
    text: str = ""
    is_markdown: bool = False  # `text` is
    code: str = ""  # exactly what would run or change
    runs: bool = False  # `code` is a command
    folder: Id = ""  # where it would run
    is_folder_a_guess: bool = False
    facts: tuple[Fact, ...] | None = ()  # None while they are being worked out
    scripts: Ids = ()  # the project's own that it would start, by their paths from `folder`
    options: str = ""  # what the choices mean
    note: str = ""
    warning: str = ""
    choices: tuple[Choice, ...] = (APPROVE, REJECT)
    questions: tuple[Question, ...] = ()
    fingerprint: Id
    agent: Id = ""
    project: Id = ""
    story: Id = ""  # of that project
    checks: Id = ""  # the agent whose work this command checks
    proposal: bool = False  # the owner opened it, so nobody else waits for the answer
    origin: Id = ""  # the chat's own name for the place in which they did
    is_asked_for: bool = False  # an agent's menu, which the owner's own command opened
    starts_agent: bool = False
    has_screen: bool = True  # its agent has
    expires_at: float | None = None
    quiet_until: float = 0  # its owner is at the desk, and may well answer there


class Decision(Value):
    choice: Id
    by: Id
    answers: tuple[Answer, ...] = ()
    reason: str = ""


class Outcome(Value):
    state: State
    words: str = ""
    output: str = ""  # the target's own words
    started: Id = ""  # the id of an agent that this started
    last_reply: str = ""  # of the session that this resumed


class Gate(OnHost):
    ask: Ask
    opened_at: float
    changed_at: float
    outcome: Outcome = Outcome(state=State.OPEN)
    decision: Decision | None = None
    decided_at: float = 0

    @property
    def state(self) -> State:
        return self.outcome.state

    @property
    def agent(self) -> Ref | None:
        return Ref(self.host, self.ask.agent) if self.ask.agent else None

    @property
    def project(self) -> Ref | None:
        return Ref.of_label(self.host, self.ask.project) if self.ask.project else None

    def choice(self, choice_id: str) -> Choice | None:
        return next((choice for choice in self.ask.choices if choice.id == choice_id), None)


class Todo(Value):
    text: str
    state: Literal["open", "doing", "done"] = "open"


class Limit(Value):
    """Of a plan."""

    name: str
    percent: float
    resets_at: float = 0


class Usage(Value):
    """What an agent does not tell is left out."""

    tokens: int = 0  # in its context
    window: int = 0
    dollars: float = 0
    limits: tuple[Limit, ...] = ()

    @property
    def percent(self) -> float:
        return 100 * self.tokens / self.window if self.window else 0

    def updated(self, newer: Usage) -> Usage:
        return self.but(**{name: value for name, value in newer if value})


class Agent(OnHost):
    """Its id names one process or, where none is known, one session."""

    name: Id
    title: str
    pane: Id  # empty outside tmux
    folder: Id
    task: str = ""
    state: Literal["idle", "working", "waiting", "suspended", "unknown"] = "idle"
    since: float = 0
    reach: str = ""  # the channels by which it is reached
    advice: str = ""  # what it lacks, and what would mend that
    takes_text: bool = True
    has_modes: bool = False  # that need no pane
    switches: Ids = ()  # those of "mode", "model" and "compact" that work from the phone
    usage: Annotated[Usage | None, BeforeValidator(lambda told: None if isinstance(told, str) else told)] = (
        None
    )
    hindrance: Literal["", "limit", "retrying"] = ""
    limit_ends_at: float = 0
    has_unread: bool = False  # a reply that waits for the owner to leave the desk

    def with_task(self, note: str) -> str:
        return " · ".join(filter(None, [note, self.task and f'task: "{self.task}"']))
