"""What the owner can propose. Each opens a gate, whose card shows exactly what would be done."""

from typing import Annotated, Literal

from pydantic import Field

from bridge.api.values import Value


class Worded(Value):
    """Its refusal may offer other words to propose instead."""

    words: tuple[str, ...] = ()


class RunCommand(Worded):
    kind: Literal["run"] = "run"


class NewAgent(Worded):
    """The words are a project and, optionally, all the rest as one text."""

    kind: Literal["new"] = "new"


class NewProject(Worded):
    kind: Literal["newproject"] = "newproject"


class InProject(Worded):
    kind: Literal["in-project"] = "in-project"
    project: str
    verb: str  # one that its system offers


class ResumeAgent(Value):
    kind: Literal["agent-resume"] = "agent-resume"
    agent: str


class ResumeSession(Value):
    kind: Literal["session-resume"] = "session-resume"
    agent_kind: str
    session: str


class Undo(Value):
    kind: Literal["undo"] = "undo"
    review: str


class ChangeMode(Value):
    kind: Literal["agent-mode"] = "agent-mode"
    agent: str


class EndAgent(Value):
    kind: Literal["agent-end"] = "agent-end"
    agent: str


Proposed = Annotated[
    RunCommand
    | NewAgent
    | NewProject
    | InProject
    | ResumeAgent
    | ResumeSession
    | Undo
    | ChangeMode
    | EndAgent,
    Field(discriminator="kind"),
]
