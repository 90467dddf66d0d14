"""`pair`, `unpair`, `lock`, `unlock` and `log`: who may act from the chat, and what they did."""

import json
import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from bot.settings import Settings, stored
from bridge.api.errors import Problem
from bridge.runtime import lock as machine_lock
from bridge.runtime.home import Home

if TYPE_CHECKING:
    from bot.store import BotStore


def _new_link(store: BotStore, name: str) -> str:
    from bot import pairing

    return f"https://t.me/{name}?start={pairing.issue(store)}"


def print_link(store: BotStore, name: str) -> None:
    import io

    import segno

    link, code = _new_link(store, name), io.StringIO()
    segno.make(link, error="L").terminal(code, compact=True, border=2)
    for row in code.getvalue().splitlines():
        click.secho(row, fg="bright_white", bg="black")  # a light theme would turn it into its negative
    click.echo(f"Scan this, or open the link on your phone. It works once, for 10 minutes.\n{link}")


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print only the link, as a JSON object.")
@click.pass_obj
def pair(token: str, as_json: bool) -> None:
    """Print a one-time link and QR code that pair a phone."""
    from bot.store import BotStore

    store = BotStore(Home.find())
    name = store.get(f"name-of:{Settings.read(token).bot_id}" if token or stored() else "name")
    if not name:
        from bot.telegram import api

        settings = Settings.read(token)
        name = api.call(settings, lambda bot: api.learn_name(bot, store, settings))
    if as_json:
        click.echo(json.dumps({"link": _new_link(store, name)}))
    else:
        print_link(store, name)


@click.command()
@click.pass_obj
def unpair(token: str) -> None:
    """Forget the owner, tell them, and remove the files and texts that they sent."""
    import asyncio

    from bot import pairing, running
    from bot.store import BotStore
    from bot.telegram import api
    from bot.telegram.outbox import Outbox
    from bot.telegram.places import Place
    from bot.telegram.sender import Sender
    from renderers.text.message import plain

    home = Home.find()
    store = BotStore(home)
    outbox = Outbox(store)
    with store.transaction():
        old = pairing.forget(store)
        words = "Unpaired: `gonogo unpair` was run on the machine. This chat no longer controls it."
        outbox.show(Place(old.id), plain(words, ring=True))

    async def told() -> None:
        deadline = time.monotonic() + 5
        while old.id in outbox.chats() and time.monotonic() < deadline:
            await asyncio.sleep(0.05)

    try:
        with running.only_bridge(home):
            asyncio.run(
                running.together(Sender(api.make_bot(Settings.read(token)), store, outbox).run(), told())
            )
    except running.Busy:
        asyncio.run(told())
    except Problem:
        pass  # with no token, the next run sends it
    _remove_leftovers(home, store)
    waiting = old.id in outbox.chats()
    click.echo(
        f"Unpaired from {old}. "
        + ("They are told when the bridge can next send." if waiting else "They were told.")
    )


def _remove_leftovers(home: Home, store: BotStore) -> None:
    """A host does the same when it next hears from the bot."""
    from bot.cli.running_bridge import ask_bridge
    from bot.hosts.store import HostStore
    from bridge.runtime import leftovers
    from bridge.runtime.store import MachineStore

    try:
        ask_bridge("unpaired", {})
    except OSError:
        leftovers.remove(MachineStore(home), home)
    HostStore(home).forget_taps()
    store.drop_unused_files()
    store.wipe_free_space()


@click.command()
@click.option("-n", "count", type=click.IntRange(1, 10**9), default=50, help="How many entries (50).")
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line, with nothing shortened.")
def log(count: int, as_json: bool) -> None:
    """Show who decided what, when, and what came of it."""
    from bot import audit
    from bot.store import BotStore
    from bridge.secrets.excerpts import clip
    from renderers.text.message import one_line

    entries = audit.latest(BotStore(Home.find()), count)
    if not entries and not as_json:
        click.echo("Nothing has been decided yet.")
    for entry in entries:
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.at))
        outcome = ": ".join(filter(None, [entry.state, entry.outcome]))
        columns = [when, entry.by or "nobody", entry.decision, entry.what, f"→ {outcome}"]
        click.echo(
            entry.model_dump_json()
            if as_json
            else "  ".join(one_line(clip(column, 200)) for column in columns if column)
        )


def _note(decision: str) -> None:
    from bot import audit
    from bot.store import BotStore

    audit.note(BotStore(Home.find()), "the command line", decision)


@click.command()
def lock() -> None:
    """Allow no actions on this machine from the chat. Cards and replies still arrive."""
    machine_lock.lock(Home.find())
    _note("Locked")
    click.echo("Locked. `gonogo unlock` undoes it.")


@click.command()
def unlock() -> None:
    """Allow actions from the chat again."""
    from bot.cli.running_bridge import ask_bridge

    was_locked = machine_lock.is_locked(Home.find())
    machine_lock.unlock(Home.find())
    _note("Unlocked")
    if was_locked:  # or "Locked" would stay the chat's last word
        with suppress(OSError, Problem):
            ask_bridge("notify", {"text": "Unlocked at the desk.", "who": "gonogo", "folder": os.getcwd()})
    click.echo("Unlocked.")


COMMANDS = (pair, unpair, lock, unlock, log)
