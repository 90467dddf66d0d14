"""Any other system, through the JSON contract in docs/projects.md. The owner names its commands."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from bridge.api.errors import Problem
from bridge.api.projects import Happening
from bridge.api.roadmap import Phase, Roadmap, Snapshot, Stage, Story
from bridge.api.values import APPROVE, HOLD, REJECT, Ask, Choice, Decision, Outcome, State
from bridge.config.projects import AnswerSettings, CustomSettings
from bridge.gates import rules
from bridge.gates.commands import fill
from bridge.projects.systems.system import Plan, System, as_argument, not_done, timestamp
from bridge.repo.git import safe_environment
from bridge.runtime.process import Finished, exit_words
from bridge.secrets.excerpts import tail

_STAGES: dict[str, Stage] = {"doing": "doing", "blocked": "blocked", "held": "held", "done": "done"}


class _Shape(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: object) -> object:
        """jq prints null for a missing field, and Go for an empty list."""
        return (
            {key: value for key, value in given.items() if value is not None}
            if isinstance(given, dict)
            else given
        )


class _Story(_Shape):
    id: str
    title: str
    status: str = "todo"
    note: str = ""


class _Phase(_Shape):
    title: str
    stories: tuple[_Story, ...] = ()


class _Gate(_Shape):
    id: str
    title: str
    text: str = ""
    command: str = ""
    version: str = ""
    answers: tuple[str, ...] = ("approve", "reject")

    @field_validator("id")
    @classmethod
    def _is_a_plain_word(cls, value: str) -> str:
        if not re.fullmatch(r"\w[\w.:-]{0,99}", value):
            raise ValueError("an id is letters, digits and _ . : - and starts with none of the last three")
        return value


class _State(_Shape):
    summary: str = ""
    facts: tuple[str, ...] = ()
    phases: tuple[_Phase, ...] = ()
    gates: tuple[_Gate, ...] = ()


class _Event(_Shape):
    text: str
    at: str = ""
    ring: bool = False


class Custom(System):
    name = "custom"

    def is_here(self) -> bool:
        return any(entry.is_for(self.root) for entry in self.settings.projects.custom)

    @property
    def _own(self) -> CustomSettings:
        return self.own(self.settings.projects.custom)

    def code(self) -> list[Path]:
        """Of each command, the program if it is named by path, and else the first file that it is given."""
        own, found = self._own, []
        for program, *words in (own.state, *(answer.argv for answer in own.answers.values())):
            files = [
                path for path in map(self.path, words) if os.path.isfile(path) and not self._is_data(path)
            ]
            inside = "/" in program and self.path(program).is_relative_to(self.root)
            found += [self.path(program)] if inside else files[:1]
        return [*found, *map(self.path, own.code)]

    def _is_data(self, file: Path) -> bool:
        """Such as the file in `cat queue/state.json`, whose every change would pause the project."""
        watched = self.state_files()
        return file in watched or (file.suffix == ".json" and any(map(file.is_relative_to, watched)))

    def log(self) -> Path | None:
        return self.path(self._own.events) if self._own.events else None

    def describe(self, lines: Sequence[bytes]) -> Iterator[Happening]:
        for line in lines:
            try:
                event = _Event.model_validate_json(line.decode("utf-8-sig", "replace"))
                yield Happening(text=event.text, at=timestamp(event.at), ring=event.ring)
            except ValidationError as error:
                yield Happening(text=f"An event {_breach(error, 'its line')}")

    def state_files(self) -> list[Path]:
        return [self.path(name) for name in (self._own.events, *self._own.watch) if name]

    def gate_files(self) -> list[Path]:
        return [file for path in self.state_files() for file in (path, *sorted(path.glob("*")))]

    async def _call(self, argv: Sequence[str], git: Mapping[str, str], seconds: float = 60) -> Finished:
        # Python would load a script's modules from a __pycache__, which is not in the approved hash.
        env = {"PYTHONPYCACHEPREFIX": str(self.home.state / "pycache"), **git}
        return await self.run([os.path.expanduser(argv[0]), *argv[1:]], env, seconds)

    async def _state(self) -> _State:
        ran = await self._call(self._own.state, await safe_environment(self.root))
        if ran.status != 0:
            said = tail(ran.err).rpartition("\n")[2] or exit_words(ran.status)
            raise Problem(f"Its state command failed: {said}")
        try:
            state = _State.model_validate_json(ran.out.removeprefix("\ufeff"))
        except ValidationError as error:
            raise Problem(f"Its state command {_breach(error, 'the output')}") from error
        if len({gate.id for gate in state.gates}) < len(state.gates):
            raise Problem("Its state command lists two gates with one id.")
        return state

    async def snapshot(self) -> Snapshot:
        state = await self._state()
        phases = tuple(
            Phase(title=phase.title, stories=tuple(map(_story, phase.stories))) for phase in state.phases
        )
        roadmaps = (Roadmap(phases=phases),) if phases else ()
        return Snapshot(roadmaps=roadmaps, headline=state.summary, facts=state.facts)

    async def waiting(self) -> dict[str, Plan]:
        return {gate.id: self._plan(gate) for gate in (await self._state()).gates}

    def _plan(self, gate: _Gate) -> Plan:
        answers = {name: answer for name, answer in self._own.answers.items() if name in gate.answers}

        async def act(decision: Decision) -> Outcome:
            answer = answers[decision.choice]
            argv = fill(answer.argv, {"gate": gate.id, "reason": as_argument(decision.reason)})
            # git keeps its hooks and filters: without them a deploy would skip its checks, or LFS.
            ran = await self._call(argv, {}, answer.timeout)
            if ran.status != 0:
                return not_done(ran, exit_words(ran.status))
            try:
                still_open = gate in (await self._state()).gates
            except Problem as problem:
                return Outcome(
                    state=State.UNKNOWN, words=f"The command ran, but: {problem}", output=tail(ran.out)
                )
            if still_open:
                words = "The command exited 0, but the gate is still listed."
                return Outcome(state=State.REFUSED, words=words, output=tail(ran.out))
            return Outcome(state=State.DONE, output=tail(ran.out))

        blanks = {"gate": gate.id, "reason": "…"}
        runs = [
            f"{_choice(name, answer).label} runs {shlex.join(fill(answer.argv, blanks))}"
            for name, answer in answers.items()
        ]
        ask = Ask(
            title=gate.title,
            text=gate.text,
            code=gate.command,
            runs=bool(gate.command),
            note=" · ".join(runs),
            warning="" if answers else "None of its answers is allowed in config.toml.",
            choices=(*(_choice(*entry) for entry in answers.items()), HOLD),
            fingerprint=rules.fingerprint(gate, answers),
        )
        return Plan(ask, act)


def _breach(error: ValidationError, whole: str) -> str:
    first = error.errors()[0]
    return f"breaks the contract at {'.'.join(map(str, first['loc'])) or whole}: {first['msg']}."


def _story(story: _Story) -> Story:
    return Story(**story.model_dump(), stage=_STAGES.get(story.status.strip().lower(), "todo"))


def _choice(name: str, answer: AnswerSettings) -> Choice:
    label = answer.label or name.capitalize()
    usual = {choice.id: choice for choice in (APPROVE, REJECT)}.get(name) or Choice(
        id=name, label="", past=f"Chose {label}"
    )
    return usual.but(
        label=label, takes_reason=answer.reason != "no", needs_reason=answer.reason == "required"
    )
