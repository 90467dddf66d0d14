"""`[projects]`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from bridge.api.values import Value
from bridge.config.commands import Command, Name, Param


def _anchored(path: str) -> str:
    if not path.startswith(("/", "~/")) and path != "~":
        raise ValueError("it must start with / or ~/")
    return path


Folder = Annotated[str, AfterValidator(_anchored)]
Argv = Annotated[tuple[str, ...], Field(min_length=1)]


class Placed(Value):
    """The settings of one project. Other paths in them start at its folder."""

    folder: Folder

    def is_for(self, root: Path) -> bool:
        return Path(self.folder).expanduser().resolve() == root


class HeldActions(Value):
    """Where leanwerk keeps held actions, and what their fields are called. A dot leads into an object."""

    path: str
    records: str = ""
    id: str
    command: str
    payload: str
    task: str = ""
    where: dict[str, str] = Field(default_factory=dict)


class LeanwerkSettings(Placed):
    binary: str
    held: HeldActions | None = None
    stop_file: str = ""
    ledger: tuple[str, ...] = ()


class AnswerSettings(Value):
    argv: Argv
    label: str = ""
    reason: Literal["no", "optional", "required"] = "no"
    timeout: float = Field(default=600, gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _values_stay_values(self) -> Self:
        slots = [name for name in ("gate", "reason") if any(f"{{{name}}}" in word for word in self.argv)]
        if "gate" not in slots:
            raise ValueError("argv never uses {gate}")
        if ("reason" in slots) != (self.reason != "no"):
            raise ValueError('use {reason} in argv together with reason = "optional" or "required"')
        anything = Param.model_validate({"pattern": ".*"})
        Command(argv=self.argv, params=dict.fromkeys(slots, anything))  # the allow-list's own rules
        return self


class CustomSettings(Placed):
    state: Argv
    events: str = ""
    watch: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    answers: dict[Name, AnswerSettings] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _can_be_watched(self) -> Self:
        if not (self.events or self.watch):
            raise ValueError("give events or watch, or gonogo cannot tell when the state changes")
        return self


class ProjectSettings(Value):
    new_under: Folder | None = None
    leanwerk: tuple[LeanwerkSettings, ...] = ()
    custom: tuple[CustomSettings, ...] = ()
