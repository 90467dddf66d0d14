"""Proposals to run a command from the allow-list."""

import asyncio
import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from bridge import config
from bridge.api.errors import Gone, Refused
from bridge.api.values import Ask, Outcome, State
from bridge.config.commands import Command
from bridge.gates import rules
from bridge.gates.commands import exited, fill
from bridge.gates.keeper import Keeper, Proposal, Standing
from bridge.runtime import process
from bridge.runtime.home import short_path
from bridge.secrets import env_files
from bridge.secrets.excerpts import tail
from bridge.shell import code_files

SOURCE = "command"
VALUE_CHARACTERS = 1000


class Commands:
    def __init__(self, keeper: Keeper, config_file: Path) -> None:
        self._keeper = keeper
        self._config_file = config_file
        keeper.sources[SOURCE] = lambda kept, _: self.reread(shlex.split(kept.subject))

    async def propose(self, words: Sequence[str]) -> Proposal:
        ask = (await asyncio.to_thread(self._read, words)).ask
        env_files.watch(ask.folder)
        return Proposal(SOURCE, shlex.join(words), ask)

    async def reread(self, words: Sequence[str]) -> Standing:
        """For words that were once accepted."""
        try:
            return await asyncio.to_thread(self._read, words)
        except Refused as refused:
            raise Gone(f"The allow-list has changed. {refused}") from refused

    def _read(self, words: Sequence[str]) -> Standing:
        """An edit needs no restart, and a removal holds at once."""
        commands = config.current(self._config_file).commands
        if not words or words[0] not in commands:
            config.load(self._config_file)  # a bad edit may be why
        if not commands:
            raise Refused(f"No commands are allowed yet. Add one to {short_path(self._config_file)}.")
        if not words or words[0] not in commands:
            why = f"{words[0]} is not one of your commands. These are:" if words else "Which command?"
            labels = {
                name: f"{name} · {entry.about}" if entry.about else name
                for name, entry in commands.items()
                if not entry.must_be_typed
            }
            rows = [
                f"To be typed: `/run {name} {' '.join(f'{key}=…' for key in entry.params)}`"
                for name, entry in commands.items()
                if entry.must_be_typed
            ]
            raise Refused("\n".join([why, *rows]), tuple((label, (name,)) for name, label in labels.items()))
        name, command = words[0], commands[words[0]]
        argv = fill(command.argv, _values(command, words))
        folder = Path(os.path.expanduser(command.cwd))
        if not folder.is_dir():
            raise Refused(f"{name} runs in {command.cwd}, which is not a folder. Fix its cwd in config.toml.")
        program = shutil.which(folder / os.path.expanduser(argv[0]) if "/" in argv[0] else argv[0])
        if program is None:
            raise Refused(f"{argv[0]} is missing or not executable. Fix that, or its argv in config.toml.")
        code = code_files.fingerprints(argv, folder)
        ask = Ask(
            who=name,
            title="run this?",
            code=shlex.join(argv),
            runs=True,
            folder=str(folder),
            note=" · ".join(filter(None, [command.about, f"in {short_path(folder)}"])),
            fingerprint=rules.fingerprint(argv, folder.resolve(), code, command.timeout),
            proposal=True,
        )
        return Standing(ask, lambda _: _run([os.path.abspath(program), *argv[1:]], folder, command.timeout))


async def _run(argv: Sequence[str], folder: Path, seconds: float) -> Outcome:
    ran = await process.run(argv, cwd=folder, seconds=seconds, merge=True, keep=1 << 16)
    env_files.watch(folder)  # it may have made a secret, and printed it
    if ran.status is None:
        words = f"It was stopped at its limit of {seconds:g} s: check how far it got."
        return Outcome(state=State.UNKNOWN, words=words, output=tail(ran.out))
    return exited(ran.status, tail(ran.out))


def _values(command: Command, words: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for word in words[1:]:
        key, equals, value = word.partition("=")
        if not equals or key not in command.params:
            takes = " ".join(f"{key}=…" for key in command.params)
            hint = f"{takes}. Put a value with spaces in quotes" if takes else "no parameters"
            raise Refused(f"{words[0]} does not take {word}. It takes {hint}.")
        if key in values:
            raise Refused(f"{key} is given twice.")
        if len(value) > VALUE_CHARACTERS or "\0" in value:
            raise Refused(f"{key} must be text of at most {VALUE_CHARACTERS} characters.")
        values[key] = value
    for key, param in command.params.items():
        given = values.get(key, param.default)
        if given is not None and param.accepts(given):
            values[key] = given
        elif param.pattern:
            raise Refused(f"{words[0]} needs {key}=… with a value that matches {param.pattern.pattern}")
        else:
            others = [word for word in words if not word.startswith(f"{key}=")]
            why = (
                f"Choose “{key}” for {words[0]}:" if given is None else f"{key} cannot be {given}. It can be:"
            )
            raise Refused(why, tuple((choice, (*others, f"{key}={choice}")) for choice in param.choices))
    return values
