"""The guide's side of the terminal. Each question has a flag, so a script can answer it beforehand."""

import itertools
import sys
from collections.abc import Mapping

import click

from bot.cli.scripts import printable
from bridge.api.errors import Problem


class Dialogue:
    def __init__(self, flags: Mapping[str, bool | None], take_defaults: bool) -> None:
        self._flags = flags
        self._take_defaults = take_defaults
        self._steps = itertools.count(1)
        self.interactive = sys.stdin.isatty() and not take_defaults

    def step(self, title: str) -> None:
        click.secho(f"\n{next(self._steps)}. {title}", bold=True)

    def say(self, *lines: str) -> None:
        for line in lines:
            click.echo(f"   {printable(line)}")

    def done(self, line: str) -> None:
        click.echo(f" {click.style('✓', fg='green')} {printable(line)}")

    def warn(self, line: str) -> None:
        click.echo(f" {click.style('!', fg='yellow')} {printable(line)}")

    def declined(self, flag: str) -> bool:
        return self._flags[flag] is False

    def opts_in(self, flag: str, question: str) -> bool:
        """Unlike the other questions, it needs no answer where there is no terminal."""
        is_answered = self._flags[flag.replace("-", "_")] is not None
        return (is_answered or (self.interactive and sys.stdout.isatty())) and self.agrees(
            flag, question, False
        )

    def agrees(self, flag: str, question: str, default: bool = True) -> bool:
        if (answer := self._flags[flag.replace("-", "_")]) is not None:
            return answer
        if self._take_defaults:
            return default
        if not self.interactive:
            raise Problem(f"There is no terminal to ask in. Give --{flag} or --no-{flag}, or --yes.")
        return click.confirm(f"   {printable(question)}", default)
