"""The `gonogo` command, and the one place where a failure becomes a line and an exit status."""

import gc
import os
import sys
from collections.abc import Iterator
from importlib import import_module

import click

from bot.cli.examples import epilog
from bot.settings import take_token
from bridge.api.errors import Problem

# Each has a table COMMANDS. They load in this order until the command is found, so scripts start fastest.
MODULES = ("scripts", "bridge", "setup", "hooks", "projects", "render", "owner", "hosts", "attach")


def _commands() -> Iterator[click.Command]:
    for module in MODULES:
        yield from import_module(f"bot.cli.{module}").COMMANDS


class _Gonogo(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(str(command.name) for command in _commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for command in _commands():
            self.add_command(command)  # click suggests from these when a name is misspelt
            if command.name == cmd_name:
                command.epilog = command.epilog or epilog(cmd_name)
                return command
        return None


@click.group(cls=_Gonogo, epilog=epilog(""))
@click.version_option(package_name="gonogo", message="%(package)s %(version)s")
def gonogo() -> None:
    """Approve gates, answer coding agents and type to them from Telegram."""


def main() -> None:
    gc.set_threshold(20_000)  # imports make many objects and no garbage
    try:
        status = gonogo(
            prog_name="gonogo",
            obj=take_token(),
            standalone_mode=False,
            help_option_names=["-h", "--help"],
            max_content_width=110,
            color=False if os.environ.get("NO_COLOR") else None,
        )
        gc.freeze()  # or the exit would go through them all once more
        sys.exit(status)
    except click.ClickException as error:
        error.show()
    except click.Abort, KeyboardInterrupt:
        sys.exit(130)
    except Problem as problem:
        click.echo(f"gonogo: {problem}", err=True)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        click.echo(f"gonogo: {where}{error.strerror or error}.", err=True)
    sys.exit(1)
