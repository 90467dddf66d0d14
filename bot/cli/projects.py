"""`project`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.running_bridge import ask_bridge
from bridge.api.errors import Problem
from bridge.runtime.home import Home, short_path

if TYPE_CHECKING:
    from bot.setup.dialogue import Dialogue
    from bridge.projects.registry import Registry
    from bridge.projects.systems.system import System

CONTINUE_RUNS = "Let the phone continue a dw project's runs, but never its programs. The default is no."


@click.group()
def project() -> None:
    """Choose the projects whose state, events and gates come to the chat."""


def _registry() -> Registry:
    from bridge.projects.registry import Registry
    from bridge.runtime.store import MachineStore

    return Registry(MachineStore(Home.find()), Home.find())


def _tell_the_bridge() -> None:
    with suppress(OSError):  # one that is not running reads the list when it starts
        ask_bridge("projects-changed", {})


@project.command("add")
@click.argument("path", type=Path)
@click.option("--continue-runs/--no-continue-runs", default=None, help=CONTINUE_RUNS)
def add_project(path: Path, continue_runs: bool | None) -> None:
    """Follow the project at PATH, and trust its tool's code as it is now."""
    from bot.setup.dialogue import Dialogue

    offer_to_continue_runs(Dialogue({"continue_runs": continue_runs}, False), follow(path))


def follow(path: Path) -> System:
    registry = _registry()
    system, members = _add(registry, path)
    for member in members:
        try:
            _add(registry, member)
        except Problem as problem:
            click.echo(f"Left out one of its projects: {problem}")
    _tell_the_bridge()
    return system


def offer_to_continue_runs(talk: Dialogue, system: System) -> None:
    from bridge import config

    question = f"May the phone continue {system.project}'s runs? They start agents and checks."
    entry = system.entry_for_runs()
    if entry == "" and talk.declined("continue_runs"):
        talk.warn(
            f"The phone may still continue its runs, until you delete that entry in {system.home.config}."
        )
    if entry and talk.opts_in("continue-runs", question):
        config.append(system.home.config, entry)
        talk.done(f"The phone may continue {system.project}'s runs: see {short_path(system.home.config)}.")


def _add(registry: Registry, path: Path) -> tuple[System, list[Path]]:
    """With the projects that come with it. Adding it again must not trust a list that has changed."""
    system, is_new = registry.add(path)
    verb = "Added" if is_new else "Already following"
    click.echo(f"{verb} {system.project} ({system.name}) in {short_path(system.root)}")
    return system, system.members() if is_new else []


@project.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON list.")
def list_projects(as_json: bool) -> None:
    """List the projects."""
    if as_json:
        systems = _registry().systems().items()
        click.echo(
            json.dumps(
                [
                    {"name": name, "system": system.name, "folder": str(system.root)}
                    for name, system in systems
                ]
            )
        )
        return
    rows = [f"{name}\t{system.name}\t{system.root}" for name, system in _registry().systems().items()]
    click.echo("\n".join(rows) or "No projects yet. Add one with `gonogo project add PATH`.")


@project.command("remove")
@click.argument("name")
def remove_project(name: str) -> None:
    """Stop following a project, given its name or folder. Its files are left alone."""
    registry = _registry()
    by_folder = {system.root: known for known, system in registry.systems().items()}
    name = name if name in by_folder.values() else by_folder.get(Path(name).resolve(), name)
    registry.remove(name)
    _tell_the_bridge()
    click.echo(f"Removed {name}")


COMMANDS = (project,)
