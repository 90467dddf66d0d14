"""`gonogo setup`. Each step looks first and does only what is missing, so it can run any number of times."""

import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import click
from telegram import Bot

from bot import audit, pairing
from bot.cli import hooks, projects
from bot.cli.owner import print_link
from bot.cli.running_bridge import bridge_is_ready, bridge_status, wait_until
from bot.cli.scripts import REJECTED
from bot.settings import TOKEN, TOKEN_SHAPE, BadToken, Settings, stored, stored_file
from bot.setup import service
from bot.setup.dialogue import Dialogue
from bot.setup.service import START_SECONDS
from bot.store import BotStore
from bot.telegram import api
from bot.telegram.outbox import Outbox
from bridge.agents.drivers.hooks import hook_command, install
from bridge.agents.drivers.protocol import mod_files
from bridge.api.errors import Problem
from bridge.projects.registry import Registry
from bridge.projects.systems.plain import PlainGit
from bridge.runtime.home import Home, short_path
from bridge.runtime.python import GONOGO
from bridge.runtime.store import MachineStore

FIRST_CARD = "This is how a decision reaches you. Tap Approve to finish the set-up."


def _token_in(text: str) -> str:
    """It may come in quotes, after a variable's name, or inside the whole of BotFather's message."""
    return str(max(re.findall(TOKEN_SHAPE, text, re.ASCII), key=len, default="none"))


class Guide:
    def __init__(self, home: Home, talk: Dialogue) -> None:
        self._home = home
        self._talk = talk
        self._store = BotStore(home)
        self._service = service.find(home)
        self._name = ""

    def run(self, token: str, token_file: BinaryIO | None, folders: Sequence[Path]) -> None:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # which stops our bridge
        self._connect(_token_in(token_file.read(4096).decode(errors="replace")) if token_file else token)
        self._install_hooks()
        with self._bridge():
            self._add_projects(folders)
            self._pair()
        self._offer_service()
        self._send_card()
        click.echo()
        if not pairing.owner(self._store):
            click.echo("No phone is paired yet: `gonogo pair` prints a link.")
        if bridge_status():
            click.echo("The bridge is running. Start an agent in any terminal, and send /agents to your bot.")
        else:
            click.echo("Now start the bridge with `gonogo run`, and an agent in any terminal.")

    def _connect(self, given: str) -> None:
        talk, before = self._talk, stored()
        talk.step("Your bot")
        token = given or before.get("token") or self._ask_for_token(explain=True)
        while True:
            try:
                settings = Settings.read(token)
                self._learn_name(settings)
                break
            except BadToken as problem:
                if given or not sys.stdin.isatty():
                    raise
                talk.warn(str(problem).replace(", and give it to `gonogo setup`", ""))
                token = self._ask_for_token(explain=False)
        self._clear_webhook(settings)
        changed, now = bool(before) and before != settings._asdict(), bridge_status()
        if now and (changed or now["bot"] != self._name) and self._service.state() != "running":
            raise Problem("A bridge is running with another token. Stop it, then run this again.")
        if pairing.owner(self._store) and not before.get("token", token).startswith(f"{settings.bot_id}:"):
            pairing.forget(self._store)
            talk.say("This is another bot than before, so the phone has to pair again.")
        settings.store()
        talk.done(
            f"@{self._name} works. Its token is in {short_path(stored_file())}, which only you can read."
        )
        if changed and self._service.state() in ("running", "stopped"):
            self._service.install()

    def _learn_name(self, settings: Settings) -> None:
        self._name = api.call(settings, lambda bot: api.learn_name(bot, self._store, settings))

    def _ask_for_token(self, explain: bool) -> str:
        if not sys.stdin.isatty():
            raise Problem(f"There is no terminal to ask for the token in. Give --token-file, or set {TOKEN}.")
        if explain:
            self._talk.say(
                "Open https://t.me/BotFather in Telegram, send /newbot and choose a name.",
                "It answers with a token that looks like 123456789:AAE…",
            )
        return _token_in(click.prompt("   Paste the token (it stays hidden)", hide_input=True))

    def _clear_webhook(self, settings: Settings) -> None:
        if not api.call(settings, Bot.get_webhook_info).url:
            return
        self._talk.warn(f"@{self._name} has a webhook, so another program gets its messages.")
        if not self._talk.agrees("delete-webhook", "Delete the webhook, and cut that program off?", False):
            raise Problem("A bot serves one program. Make a new bot for gonogo, or give --delete-webhook.")
        api.call(settings, Bot.delete_webhook)

    def _install_hooks(self) -> None:
        talk, home = self._talk, self._home
        talk.step("Your agents")
        talk.say("Every session, in any terminal or editor, will send its prompts and replies to the chat.")
        talk.say(f'To keep a folder off the phone, write ignore = ["~/that"] in {short_path(home.config)}.')
        hook_command.refresh(home)
        try:
            kinds = hooks.agents_found()
        except Problem as problem:
            talk.warn(f"{problem} Gates from scripts and projects work without one.")
            return
        for kind in kinds:
            file = short_path(kind.settings_file())
            try:
                missing = install.status(kind, home) != "installed" or mod_files.is_missing(kind, home)
            except Problem as problem:  # one agent's broken settings need not hold up the rest
                talk.warn(str(problem))
                continue
            if missing:
                means = f"{kind.shim}," if kind.shim else f"{len(kind.hook_events)} hooks in"
                talk.say(f"{kind.title} reports through {means} {file}.")
                if not kind.shim and (folder := kind.mod_folder()):
                    talk.say(f"It takes your messages through a mod in {short_path(folder)}.")
                if not talk.agrees("hooks", "Add them? Nothing else in that file changes."):
                    talk.warn(f"{kind.title} is left as it is. `gonogo hooks install` adds them later.")
                    continue
                install.install(kind, home)
                try:
                    mod_files.install(kind, home)
                except Problem as problem:
                    talk.warn(str(problem))
            talk.done(f"{kind.title} has its hooks.")
            if advice := install.advice(kind, home):
                talk.warn(advice)

    @contextmanager
    def _bridge(self) -> Iterator[None]:
        """The one that runs already, or else one of our own for the time being."""
        if bridge_status():
            yield
            return
        with tempfile.TemporaryFile("w+") as log:
            bridge = subprocess.Popen([*GONOGO, "run"], stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            try:
                wait_until(lambda: bridge_is_ready() or bridge.poll() is not None, START_SECONDS)
                if not bridge_is_ready():
                    log.seek(0)
                    raise Problem(log.read().strip().removeprefix("gonogo: ") or "The bridge did not start.")
                yield
                wait_until(lambda: not Outbox(self._store).chats(), 5)
            finally:
                bridge.terminate()
                bridge.wait()

    def _add_projects(self, folders: Sequence[Path]) -> None:
        talk, registry = self._talk, Registry(MachineStore(self._home), self._home)
        talk.step("Your projects")
        for name, system in registry.systems().items():
            talk.done(f"Following {name} in {short_path(system.root)}.")
        for folder in folders:
            projects.follow(folder)
        seen = {system.root for system in registry.systems().values()}
        for agent in (bridge_status() or {}).get("agents", []):
            try:
                system = registry.detect(Path(agent["folder"]).expanduser(), plain_too=True)
            except Problem:
                continue  # it works outside any repository
            if system.root in seen:
                continue
            seen.add(system.root)
            talk.say(f"An agent is working in {short_path(system.root)}, a {system.name} project.")
            harmless = isinstance(system, PlainGit)
            warning = "" if harmless else " gonogo then runs that repository's own tool."
            if talk.agrees("projects", f"Follow it?{warning}", default=harmless):
                projects.follow(system.root)
        for system in registry.systems().values():
            projects.offer_to_continue_runs(talk, system)
        if not registry.systems():
            talk.say("None is followed, and agents need none. `gonogo project add PATH` adds one.")

    def _pair(self) -> None:
        talk, told = self._talk, set[str]()
        talk.step("Your phone")

        def scanned() -> bool:
            now = bridge_status()
            if now is None:
                raise Problem("The bridge has stopped. See `gonogo doctor`, then run this again.")
            for trouble in set(now["trouble"]) - told:
                told.add(trouble)
                talk.warn(trouble)
            return bool(now["paired"] and pairing.owner(self._store))

        if not pairing.owner(self._store):
            if talk.declined("pair"):
                talk.say("Left for later.")
                return
            print_link(self._store, self._name)
            talk.say("Then press Start in Telegram. Waiting…")
            if not wait_until(scanned, pairing.CODE_SECONDS, every=0.25):
                raise Problem("The link has run out. Run `gonogo setup` again for a new one.")
        talk.done(f"Paired with {pairing.owner(self._store)}.")

    def _offer_service(self) -> None:
        talk, manager = self._talk, self._service
        talk.step("The service")
        if talk.declined("service"):
            talk.say("Left as it is. `gonogo service install` adds or restarts it.")
            return
        if manager.state() != "running":
            if not manager.is_usable():
                talk.warn(
                    "There is no launchd or systemd user session here to run the bridge in the background."
                )
                return
            talk.say(f"{short_path(manager.file)} would start the bridge by itself, and after any failure.")
            if not talk.agrees("service", "Install it?"):
                return
            manager.install()
        talk.done(f"The bridge runs in the background. Its log: {manager.log}")
        if manager.stops_at_logout():
            talk.say(service.LINGERING)
            if talk.agrees("linger", "Switch lingering on for your user?"):
                try:
                    manager.linger()
                except Problem as problem:
                    talk.warn(f"{problem} Try it with sudo.")

    def _send_card(self) -> None:
        talk = self._talk
        if talk.declined("card") or not pairing.owner(self._store):
            return
        talk.step("Your first decision")
        with self._bridge():
            talk.say(f"A card is on its way to your chat with @{self._name}. Tap Approve.")
            before = audit.latest(self._store, 1)
            argv = [*GONOGO, "gate", FIRST_CARD, "--timeout", str(pairing.CODE_SECONDS)]
            gate = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
            if gate.returncode not in (0, REJECTED):
                raise Problem(f"{gate.stderr.strip().removeprefix('gonogo: ')} See `gonogo doctor`.")
            talk.done("Rejected, which works just as well." if gate.returncode else "Approved.")

            def closed() -> bool:
                latest = audit.latest(self._store, 1)
                return latest != before and latest[0].state != "claimed"

            wait_until(closed, 5)  # the card should show its outcome before a bridge of ours stops
