"""`host`, `join`, and the two commands that they run for you: `link` and `machine`."""

import json
import os
import sys
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

import click

from bot.cli.running_bridge import bridge_status, wait_until
from bot.cli.scripts import json_option, printable
from bridge.api.errors import Problem
from bridge.runtime.home import Home

if TYPE_CHECKING:
    from bot.hosts.store import HostStore

LINK_SECONDS = 15

program_option = click.option(
    "--program", default="gonogo", metavar="PATH", help="Where gonogo is on the other machine."
)


def _store() -> HostStore:
    from bot.hosts.store import HostStore

    return HostStore(Home.find())


def _introduce[T](destination: str, attempt: Callable[[bool], Coroutine[Any, Any, T]]) -> T:
    """As the link will run, with no prompts. Only if the host key is new may ssh ask, at the terminal."""
    import asyncio

    from bridge.ipc.link.ssh import UnknownKey
    from bridge.ipc.link.wire import Broken

    try:
        try:
            return asyncio.run(attempt(False))
        except UnknownKey:
            if not sys.stdin.isatty():
                raise
            asyncio.run(attempt(True))
            return asyncio.run(attempt(False))
    except Broken as broken:
        raise Problem(printable(f"{destination}: {broken}")) from None


def _print(words: str) -> None:
    click.echo("\n".join(map(printable, words.splitlines())))


@click.group()
def host() -> None:
    """Bring other machines into the same chat, over SSH."""


@host.command("add")
@click.argument("name")
@click.argument("destination")
@program_option
def add_host(name: str, destination: str, program: str) -> None:
    """Link the machine that `ssh DESTINATION` reaches, and install the hooks there."""
    from bot.hosts.store import checked_name
    from bridge.ipc.link import host_process, ssh
    from bridge.ipc.link.wire import Hello, Prepare, check_versions
    from bridge.runtime.store import MachineStore

    name, store = checked_name(name), _store()

    async def attempt(may_ask: bool) -> str:
        async with ssh.dial(ssh.command(destination, program, may_ask=may_ask), may_ask) as wire:
            hello = await wire.greet(Hello(), patient=may_ask)
            check_versions(hello.version, "this machine", name)
            if hello.identity == MachineStore(Home.find()).identity():
                host_process.stop(Home.find())
                raise Problem("That is this machine, which is in the chat already.")
            if may_ask:
                return ""
            wire.send(Prepare())
            words = await wire.welcome()
            store.add(name, destination, program, hello)
            return words

    _print(_introduce(destination, attempt))
    if bridge_status() is None:
        click.echo(f"Added {name}. It is linked once the bridge runs.")
    elif wait_until(lambda: not store.entries()[name].trouble, LINK_SECONDS):
        click.echo(f"Added {name}. In the chat, its agents and projects are {name}:NAME.")
    else:
        raise Problem(
            printable(f"Added {name}, but the bridge cannot link it. {store.entries()[name].trouble}")
        )


@host.command("list")
@json_option
def list_hosts(as_json: bool) -> None:
    """List the hosts, and the state of each link."""
    idle = "" if bridge_status() else "The bridge is not running."
    hosts = [
        {"name": entry.name, "destination": entry.destination, "trouble": idle or entry.trouble}
        for entry in _store().entries().values()
    ]
    rows = ((host["name"], host["destination"] or "(joins)", host["trouble"] or "Linked.") for host in hosts)
    table = "\n".join("\t".join(map(printable, row)) for row in rows)
    none = "No hosts yet. Add one with `gonogo host add NAME DESTINATION`."
    click.echo(json.dumps({"hosts": hosts}) if as_json else table or none)


@host.command("remove")
@click.argument("name")
def remove_host(name: str) -> None:
    """Take a host out of the chat. Its agents keep running."""
    _store().remove(name.lower())
    click.echo(f"Removed {name}. To end gonogo there too, run `gonogo machine --stop` on it.")


@click.command()
@click.argument("destination", required=False)
@click.option("--name", help="What the chat calls this machine (its host name).")
@program_option
@click.option("--leave", is_flag=True, help="End the link, and forget the destination.")
def join(destination: str | None, name: str | None, program: str, leave: bool) -> None:
    """Link this machine to the bot on DESTINATION, from this end.

    The link runs in the background. After a reboot, `gonogo join` alone starts it again.
    """
    from functools import partial

    from bot.hosts import far
    from bot.hosts.store import checked_name
    from bridge.ipc.link import host_end, host_process
    from bridge.runtime.store import MachineStore

    home = Home.find()
    host_process.stop_if_old(home)
    store = MachineStore(home)
    earlier = far.joined(store)
    to = earlier
    if destination and not leave:
        name = name or (earlier.name if earlier else os.uname().nodename.partition(".")[0][:32])
        to = far.Joined(destination=destination, program=program, name=checked_name(name))
    if to is None:
        raise Problem("This machine has joined no bot. Run `gonogo join DESTINATION`.")
    if leave:
        store.set("joined", None)
        store.set("report", {})
        host_process.stop(home)
        click.echo(f"Left. On {to.destination}, `gonogo host remove {to.name}` takes it off the board.")
        return
    if bridge_status() and not host_process.is_running(home):
        raise Problem("This machine runs a bot of its own. Stop that bridge first.")
    if destination:
        known_as = _introduce(destination, partial(far.introduce, to, store))
        to = to.but(name=checked_name(known_as))
        store.set("joined", to.model_dump())
        _print(host_end.install_hooks(home))
    if to != earlier:
        host_process.stop(home)
    host_process.attach(home).close()

    def unlinked() -> str:
        now = bridge_status() or {"trouble": [], "bot": ""}
        untold = "" if now["bot"] else host_end.UNLINKED
        return next((words for words in now["trouble"] if words.startswith(host_end.UNLINKED)), untold)

    if not wait_until(lambda: not unlinked(), LINK_SECONDS):
        raise Problem(printable(f"{unlinked()} gonogo keeps trying."))
    click.echo(f"Joined. In the chat, this machine's agents and projects are {to.name}:NAME.")


@click.command(hidden=True)
@click.option(
    "--as", "name", metavar="NAME", help="On the bot's machine: the link of the host NAME, which joins."
)
def link(name: str | None) -> None:
    """Carry a link on standard input and output. The other machine runs this through ssh."""
    from bridge.ipc.link import host_process, sockets

    if sys.stdin.isatty():
        raise Problem("ssh runs this for `gonogo host add` and `gonogo join`. Use one of those.")
    if name is None:
        sockets.carry(host_process.attach(Home.find()), str(os.getpid()))
    elif bot := sockets.connect(sockets.of_bot(Home.find())):
        sockets.carry(bot, printable(name))
    else:
        raise Problem("The bridge is not running there. Start it with `gonogo run`.")


@click.command(hidden=True)
@click.option("--stop", is_flag=True, help="End the one that runs in the background.")
def machine(stop: bool) -> None:
    """Watch this machine for a bot on another, in the foreground. A link starts this by itself."""
    if stop:
        from bridge.ipc.link import host_process

        click.echo("Stopped." if host_process.stop(Home.find()) else "It was not running.")
        return
    import asyncio

    from bot import running
    from bot.hosts import far

    running.log_to_stderr()
    asyncio.run(far.run(Home.find(), lambda: click.echo("Running as a host.")))


COMMANDS = (host, join, link, machine)
