"""`hooks`."""

import json
from typing import TYPE_CHECKING

import click

from bridge.api.errors import Problem
from bridge.runtime.home import Home, short_path

if TYPE_CHECKING:
    from bridge.agents.kinds.kind import Kind


@click.group()
def hooks() -> None:
    """Let agents tell gonogo when they need you."""


def agents_found() -> list[Kind]:
    from bridge.agents.kinds.known import WITH_HOOKS

    found = [kind for kind in WITH_HOOKS if kind.is_installed()]
    if not found:
        names = ", ".join(kind.name for kind in WITH_HOOKS)
        raise Problem(f"No agent was found ({names}). Install one, then try again.")
    return found


def lacks(kind: Kind, home: Home) -> list[str]:
    """What an install by an earlier release does not have. All that it did have still works."""
    from bridge.agents.drivers.hooks import install
    from bridge.agents.drivers.protocol import mod_files

    if mod_files.is_missing(kind, home):
        return [mod_files.MISSING]
    return [] if install.is_complete(kind, home) else [install.INCOMPLETE]


@hooks.command("install")
def install_hooks() -> None:
    """Add gonogo's hooks for every agent found, and Claude's mod. Other settings stay as they are."""
    from bridge.agents.drivers.hooks import install
    from bridge.agents.drivers.protocol import mod_files

    for kind in agents_found():
        done = "hooks installed" if install.install(kind, Home.find()) else "hooks were already installed"
        click.echo(f"{kind.title}: {done} in {short_path(kind.settings_file())}")
        if mod_files.install(kind, Home.find()):
            click.echo(f"{kind.title}: mod installed. Sessions get it at their next start.")
        if advice := install.advice(kind, Home.find()):
            click.echo(advice)


@hooks.command("uninstall")
def uninstall_hooks() -> None:
    """Take gonogo's hooks and mod out again."""
    from bridge.agents.drivers.hooks import install
    from bridge.agents.drivers.protocol import mod_files
    from bridge.agents.kinds.known import WITH_HOOKS

    for kind in WITH_HOOKS:
        done = "hooks removed from" if install.uninstall(kind) else "no hooks of gonogo's in"
        click.echo(f"{kind.title}: {done} {short_path(kind.settings_file())}")
        if mod_files.uninstall(kind):
            click.echo(f"{kind.title}: mod removed.")


@hooks.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def hooks_status(as_json: bool) -> int:
    """Say whether the hooks are in place. Exits 1 if some are not."""
    from bridge.agents.drivers.hooks import install

    states = {kind.title: install.status(kind, Home.find()) for kind in agents_found()}
    rows = (
        f"{title}: {state}" if state == "installed" else f"{title}: {state}. Run `gonogo hooks install`."
        for title, state in states.items()
    )
    click.echo(
        json.dumps({title.lower(): state for title, state in states.items()}) if as_json else "\n".join(rows)
    )
    for kind in agents_found():
        if not as_json and states[kind.title] == "installed":
            for lack in lacks(kind, Home.find()):
                click.echo(f"{kind.title}: {lack}")
    return int(set(states.values()) != {"installed"})


COMMANDS = (hooks,)
