"""`[commands.NAME]`: the owner's allow-list."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from bridge.model import Value
from bridge.programs import INTERPRETER, SHELL

Name = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$")]

_GIVES_CODE = re.compile(r"(-\S+ )*(-[a-zA-Z]*[ceEpr]|--eval|--print|eval)")
_JOIN_FOR_A_SHELL = {"ssh", "watch", "tmux"}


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
            if param.pattern and any(map(self._read_by_a_shell, places)):
                raise ValueError(
                    f"{slot} would reach a shell or be run as code; give it choices, or pass it by itself"
                )
        return self

    def _read_by_a_shell(self, place: int) -> bool:
        before = [Path(word).name for word in self.argv[:place]]
        if _JOIN_FOR_A_SHELL.intersection(before):
            return True
        # A script is the first word after -c, or an interpreter's -e, that is not itself an option.
        flags = "".join(f" {word}" for word in self.argv[:place])
        if any(SHELL.fullmatch(word) or word == "su" for word in before):
            return bool(re.search(r" -[a-z]*c[a-z]*( -\S*)*$", flags))
        return any(
            INTERPRETER.fullmatch(word) and _GIVES_CODE.fullmatch(" ".join(self.argv[after:place]))
            for after, word in enumerate(before, 1)
        )
