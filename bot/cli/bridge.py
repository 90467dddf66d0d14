"""`run` and `demo`."""

import sys
from typing import TYPE_CHECKING

import click

from bot.cli.owner import print_link
from bot.settings import Settings
from bridge.runtime.home import Home

if TYPE_CHECKING:
    from bot.store import BotStore


@click.command()
@click.pass_obj
def run(token: str) -> None:
    """Run the bridge in the foreground. Needs `gonogo setup` first, or GONOGO_BOT_TOKEN."""
    settings = Settings.read(token)
    import asyncio

    from bot import app, running

    running.log_to_stderr()
    asyncio.run(app.run(Home.find(), settings, _greet))


def _greet(store: BotStore, name: str) -> None:
    from bot import pairing

    if owner := pairing.owner(store):
        click.echo(f"Running as @{name}, paired with {owner}.")
    else:
        click.echo(f"Running as @{name}. No phone is paired yet: `gonogo pair` prints a link.")
        if sys.stdout.isatty():  # a code must not end up in a service's log
            print_link(store, name)


@click.command()
@click.option("--tour", is_flag=True, help="Play the three uses by itself, check each one and exit.")
def demo(tour: bool) -> None:
    """Try gonogo with no account, on a sample agent and project."""
    from bot.demo import show

    show.main(tour)


COMMANDS = (run, demo)
