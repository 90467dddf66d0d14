"""`setup`, `doctor`, `service`, `voice` and `completion`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import click

from bot.cli.projects import CONTINUE_RUNS
from bot.cli.scripts import json_option
from bot.settings import API_URL, TOKEN, Settings, stored
from bridge.api.errors import Problem
from bridge.runtime.home import Home, short_path

LINGER = "Linux: keep the service running after you log out."


def _question(name: str, about: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(f"--{name}/--no-{name}", default=None, help=about)


@click.command()
@click.option(
    "--token-file",
    type=click.File("rb"),
    metavar="F",
    help="Read the bot token from F (- is standard input).",
)
@_question("delete-webhook", "Delete the bot's webhook, if it has one.")
@_question("hooks", "Add gonogo's hooks to each agent's settings.")
@_question("projects", "Follow the projects in which agents are running.")
@click.option("--project", "folders", type=Path, multiple=True, metavar="PATH", help="Follow this one too.")
@_question("continue-runs", CONTINUE_RUNS)
@_question("pair", "Show the QR code and wait for the scan.")
@_question("service", "Run the bridge in the background.")
@_question("linger", LINGER)
@_question("card", "End with a card to tap.")
@click.option("-y", "--yes", is_flag=True, help="Take the default answer to every other question.")
@click.pass_obj
def setup(
    token: str, /, token_file: BinaryIO | None, folders: tuple[Path, ...], yes: bool, **flags: bool | None
) -> None:
    """Connect a bot, your agents and your phone. Run it again to repair what is missing."""
    from bot.setup.dialogue import Dialogue
    from bot.setup.guide import Guide

    Guide(Home.find(), Dialogue(flags, yes)).run(token, token_file, folders)


@click.command()
@json_option
@click.pass_obj
def doctor(token: str, as_json: bool) -> int:
    """Check everything, and say how to fix what is wrong.

    Exits 1 if something is. The output is safe to paste into a bug report.
    """
    from bot.setup.doctor import examine

    findings = []
    for finding in examine(token):
        findings.append(finding)
        if not as_json:
            colour = {"ok": "green", "note": "yellow", "FAIL": "red"}[finding.level]
            click.echo(
                f"{click.style(finding.level.ljust(4), fg=colour)}  {finding.check:<12} {finding.words}"
            )
    healthy = all(finding.level != "FAIL" for finding in findings)
    if as_json:
        click.echo(json.dumps({"ok": healthy, "findings": [finding._asdict() for finding in findings]}))
    return int(not healthy)


@click.group()
def service() -> None:
    """Run the bridge in the background, under systemd or launchd."""


@service.command("install")
@click.option("--linger", is_flag=True, help=LINGER)
@click.pass_obj
def install_service(token: str, linger: bool) -> None:
    """Write the service, and start or restart it. Agents keep running."""
    from bot.setup import service

    manager, settings = service.find(Home.find()), Settings.read(token)
    if not stored():
        from telegram import Bot

        from bot.telegram import api

        api.call(settings, Bot.get_me)
        settings.store()
    elif stored() != settings._asdict():
        raise Problem(
            f"{TOKEN} or {API_URL} differs from what is stored for the service. "
            "Unset it, or store it with `gonogo setup`."
        )
    manager.install()
    click.echo(f"The bridge runs from {short_path(manager.file)}. Its log: {manager.log}")
    if linger:
        manager.linger()
    elif manager.stops_at_logout():
        click.echo(f"{service.LINGERING} Switch it on with `gonogo service install --linger`.")


@service.command("uninstall")
def uninstall_service() -> None:
    """Stop the service and remove it. Agents keep running."""
    from bot.setup import service

    manager = service.find(Home.find())
    click.echo(f"Removed {short_path(manager.file)}." if manager.uninstall() else "No service is installed.")


@service.command("status")
@json_option
def service_status(as_json: bool) -> int:
    """Say whether the service runs. Exits 1 if it does not."""
    from bot.setup import service

    manager = service.find(Home.find())
    state = manager.state()
    facts = {"state": state, "file": str(manager.file), "log": manager.log}
    click.echo(json.dumps(facts) if as_json else manager.describe(state))
    return int(state != "running")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete gonogo's commands."""
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "gonogo", "_GONOGO_COMPLETE", f"{shell}_source")


@click.command()
def voice() -> None:
    """Download the model that transcribes voice notes. Needs the voice extra."""
    from bot.chat.input.voice import download, need_the_extra
    from bridge import config

    need_the_extra()
    click.echo(
        f"Voice notes are ready. The model is in {download(config.load(Home.find().config).voice.model)}"
    )


COMMANDS = (setup, doctor, service, voice, completion)
