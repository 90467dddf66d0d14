"""`gate`, `ask`, `notify` and `status`: what any script can ask of the running bridge."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from bot.cli.running_bridge import PATIENCE_SECONDS, ask_bridge, bridge_status
from bridge.api.errors import Problem
from bridge.ipc.client import Call

REJECTED, NO_ANSWER = 10, 20
FILE_BYTES = 20 << 20
NO_BRIDGE = (
    "The bridge is not running, or does not answer. Start it with `gonogo run`, or see `gonogo doctor`."
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
timeout_option = click.option(
    "--timeout", type=click.FloatRange(0, 10**8, min_open=True), metavar="S", help="Give up after S seconds."
)


def _need_text(text: str) -> str:
    if not text.strip():
        raise Problem("The text is empty. Say what this is about.")
    return text


def _patience() -> dict[str, float]:
    """A bridge that was paused must not act on a call that has since been given up."""
    return {"waits_until": time.monotonic() + PATIENCE_SECONDS - 2}


def _wait_for_owner(text: str, timeout: float | None, **more: object) -> tuple[Call, str]:
    """Returns the call and the answer, or exits with the status for a rejection or for silence."""
    deadline = time.time() + timeout if timeout else None
    request = {
        "id": os.urandom(16).hex(),
        "text": _need_text(text),
        "folder": os.getcwd(),
        "deadline": deadline,
    }
    give_up_at = 0.0
    while True:
        waiting = False
        try:
            call, _ = ask_bridge("ask", request | more | _patience())
            waiting = True
            # The bridge keeps the time, so a tap and the deadline cannot both win. This is for a stuck one.
            reply = json.loads(call.read(deadline and max(deadline - time.time(), 0) + 2))
            break
        except OSError as error:
            if waiting and isinstance(error, TimeoutError):
                reply = {"expired": True}
                break
            if waiting:  # it may be restarting, and then the same card still counts
                give_up_at = min(time.time() + PATIENCE_SECONDS, deadline or float("inf"))
            if time.time() > give_up_at:
                raise Problem(NO_BRIDGE) from None
            time.sleep(0.1)
    if reply.get("rejected") is False:
        return call, reply["answer"]
    _tell(call, "taken")
    click.echo("gonogo: Rejected." if reply.get("rejected") else "gonogo: No answer in time.", err=True)
    for row in reply.get("reason", "").splitlines():
        click.echo(printable(row), err=True)
    sys.exit(REJECTED if reply.get("rejected") else NO_ANSWER)


def _tell(call: Call, outcome: str) -> None:
    with suppress(OSError):
        call.write(outcome.encode())


@click.command()
@click.argument("text")
@timeout_option
@click.argument("command", nargs=-1, metavar="[-- CMD...]")
def gate(text: str, timeout: float | None, command: tuple[str, ...]) -> int:
    """Wait for approval of TEXT, then run CMD if one is given.

    Exits 0 if approved (or with CMD's status), 10 if rejected, 20 with no answer in time, 1 on an error.
    """
    import base64
    import shutil

    from bot.cli import tee
    from bridge.shell.code_files import fingerprints

    tee.open_missing_streams()
    if command and "--" not in sys.argv:
        raise Problem('Put the text in quotes, and a command after --: gonogo gate "Ship it?" -- ./deploy.sh')
    if command and shutil.which(command[0]) is None:
        raise Problem(f"{command[0]} is missing or not executable, so nothing was asked.")
    shown = command and fingerprints(command, Path.cwd())
    call, _ = _wait_for_owner(text, timeout, command=command)
    if not command:
        _tell(call, "taken")
        return 0
    if fingerprints(command, Path.cwd()) != shown:
        _tell(call, "changed")
        raise Problem("The command's program or script changed after the card was sent, so it was not run.")
    status, output = tee.run(command)
    _tell(call, f"exit {status} {base64.b64encode(output).decode() if status else ''}")
    return status if status >= 0 else 128 - status


@click.command()
@click.argument("text")
@click.option(
    "--option", "options", multiple=True, metavar="X", help="An answer to offer. Repeat it for more."
)
@timeout_option
def ask(text: str, options: tuple[str, ...], timeout: float | None) -> None:
    """Ask the owner, and print the answer. With no options, they answer in their own words.

    Exits 0 if answered, 10 if rejected, 20 with no answer in time, 1 on an error.
    """
    call, answer = _wait_for_owner(text, timeout, options=options)
    print(answer, flush=True)
    _tell(call, "taken")


@click.command()
@click.argument("text")
@click.option("--file", type=Path, metavar="F", help="Attach a file of up to 20 MB.")
def notify(text: str, file: Path | None) -> None:
    """Send the owner one message.

    If the file cannot be sent, the text still goes, with the reason, and the exit status is 1.
    """
    if file is None:
        _notify(_need_text(text))
        return
    try:
        if not os.path.isfile(file) or not os.access(file, os.R_OK) or file.stat().st_size > FILE_BYTES:
            raise Problem(f"{file} must be a readable, regular file of at most 20 MB.")
        _notify(text, file.name, file.read_bytes())
    except Problem as problem:
        if not text.strip() or str(problem) == NO_BRIDGE:
            raise
        _notify(f"{text}\n\nIts file is left out. {problem}")  # the text may be an alarm
        raise Problem(f"Only the text was sent. {problem}") from None


def _notify(text: str, file_name: str = "", content: bytes = b"") -> None:
    request = {"text": text, "folder": os.getcwd(), "file_name": file_name, "file_size": len(content)}
    try:
        ask_bridge("notify", request | _patience(), content)
    except OSError:
        raise Problem(NO_BRIDGE) from None


def printable(row: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in row)


@click.command()
@json_option
def status(as_json: bool) -> int:
    """Say what the bridge is doing. Exits 1 if it is not running."""
    now = bridge_status()
    if now is None:
        click.echo(json.dumps({"running": False}) if as_json else NO_BRIDGE)
        return 1
    rows = [
        f"Running as @{now['bot']}, " + ("paired." if now["paired"] else "not paired. Run `gonogo pair`."),
        *(
            f"Agent    {agent['name']} · {agent['title']} · {agent['state']} · {agent['pane'] or 'no pane'}"
            for agent in now["agents"]
        ),
        *(
            f"Project  {project['name']} · {project['trouble'] or project['system']}"
            for project in now["projects"]
        ),
        *(f"Waiting  {gate['who']} · {gate['title']}" for gate in now["gates"]),
        *(f"Trouble  {trouble}" for trouble in now["trouble"]),
    ]
    click.echo(json.dumps(now) if as_json else "\n".join(map(printable, rows)))
    return 0


COMMANDS = (gate, ask, notify, status)
