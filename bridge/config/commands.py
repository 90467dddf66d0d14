"""`[commands.NAME]`: the owner's allow-list."""

import re
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from bridge.api.values import Value
from bridge.shell import calls
from bridge.shell.programs import INTERPRETER, SHELL

Name = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$")]


class Param(Value):
    choices: tuple[str, ...] = ()
    pattern: re.Pattern[str] | None = None
    default: str | None = None

    @model_validator(mode="after")
    def _is_checked(self) -> Self:
        if bool(self.choices) == bool(self.pattern):
            raise ValueError("give either choices or a pattern")
        if self.default is not None and not self.accepts(self.default):
            raise ValueError("its default is not a value that it accepts")
        return self

    def accepts(self, value: str) -> bool:
        return bool(self.pattern.fullmatch(value)) if self.pattern else value in self.choices


class Command(Value):
    about: str = ""
    argv: tuple[str, ...] = Field(min_length=1)
    cwd: str = "~"
    timeout: float = Field(default=600, gt=0, allow_inf_nan=False)
    params: dict[Name, Param] = Field(default_factory=dict)

    @property
    def must_be_typed(self) -> bool:
        """No button could give all of its values."""
        return any(param.pattern and param.default is None for param in self.params.values())

    @model_validator(mode="after")
    def _values_stay_values(self) -> Self:
        if not self.cwd.startswith(("/", "~")):
            raise ValueError("cwd must start with / or ~")
        for name, param in self.params.items():
            slot = f"{{{name}}}"
            places = [place for place, word in enumerate(self.argv) if slot in word]
            if not places:
                raise ValueError(f"argv never uses {slot}")
            if places[0] == 0:
                raise ValueError(f"{slot} cannot name the program")
            if any(re.match(rf"--?{re.escape(slot)}", self.argv[place]) for place in places):
                raise ValueError(f"{slot} would become an option; write --name={slot}")
            if param.pattern and self._is_run_as_code(slot):
                raise ValueError(
                    f"{slot} would reach a shell or be run as code; give it choices, or pass it by itself"
                )
        return self

    def _is_run_as_code(self, slot: str) -> bool:
        """Each word may start a command of its own, since any program may be a wrapper."""
        for start in range(len(self.argv)):
            for call in calls.of_argv(self.argv[start:]).calls:
                # Even the options of these end up in a shell.
                given = call.arguments if call.program in ("ssh", "tmux", "watch") else []
                if start and not (given or call.program == "su" or _runs_code(call.program)):
                    continue
                if (
                    SHELL.fullmatch(call.program) and "-c" in call.texts[:-1]
                ):  # perhaps after a container's name
                    given = [call.arguments[call.texts.index("-c") + 1]]
                if any(slot in word.text for word in (*call.code, *call.shell_code, *given)):
                    return True
        return False


def _runs_code(program: str) -> bool:
    return bool(SHELL.fullmatch(program) or INTERPRETER.fullmatch(program))
