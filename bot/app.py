"""Puts the bridge together and runs it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from telegram import Bot

from bot import pairing
from bot.chat import board, cap, cards, menu, relay
from bot.chat.commands import screens, sound
from bot.chat.context import Chat
from bot.chat.hosts import HostNews
from bot.chat.input import delivery
from bot.chat.router import Router
from bot.hosts.fleet import Fleet
from bot.running import only_bridge, together
from bot.settings import Settings
from bot.store import BotStore
from bot.telegram import api
from bot.telegram.outbox import Outbox
from bot.telegram.poll import Poller
from bot.telegram.sender import Sender
from bridge.api.machine import Machine, Report
from bridge.machine import LocalMachine
from bridge.runtime.home import Home
from bridge.runtime.stamps import stamp
from bridge.runtime.tasks import persist, tick


class App:
    """The chat's half of the bridge, on any machine."""

    def __init__(self, home: Home, settings: Settings, machine: Machine) -> None:
        self._settings = settings
        self._fleet = Fleet(home, machine)
        self.store = BotStore(home)
        self._bot: Bot = api.make_bot(settings)
        outbox = Outbox(self.store)
        self._chat = Chat(home, self.store, outbox, self._fleet, self._bot)
        self._sender = Sender(
            self._bot,
            self.store,
            outbox,
            partial(sound.is_quiet, self._chat),
            self._chat.hand.holds_the_phone,
            partial(cards.without_its_file, self._chat),
        )
        router = Router(self._chat, self._sender, self._report)
        self._poller = Poller(self._bot, self.store, settings, router.handle, partial(relay.gap, self._chat))
        self._reported: Report | None = None

    async def run(self, on_ready: Callable[[str], None]) -> None:
        try:
            await api.learn_name(self._bot, self.store, self._settings)
        except api.Unreachable as problem:
            # A bot that has worked before waits for the network. A first run is more likely set up wrong.
            if not api.known_name(self.store, self._settings):
                raise
            self._poller.report(str(problem))
        self._fleet.start(HostNews(self._chat))
        await self._report()
        on_ready(api.known_name(self.store, self._settings))
        duties = (
            delivery.keep_trying,
            board.keep_up,
            menu.keep_up,
            sound.keep_reminding,
            screens.end_stale,
            cap.keep_sending,
        )
        chores = (partial(duty, self._chat) for duty in duties)
        jobs: tuple[Callable[[], Awaitable[None]], ...]
        jobs = (
            self._poller.run,
            self._sender.run,
            self._chat.live.run,
            partial(api.keep_warm, self._bot),
            *chores,
            self._keep_house,
        )
        await asyncio.gather(*map(persist, jobs), self._fleet.run())

    async def _report(self) -> None:
        name = api.known_name(self.store, self._settings)
        report = Report(
            bot=name,
            paired=pairing.owner(self.store) is not None,
            unpaired_at=self.store.get("unpaired-at", 0),
            trouble=self._poller.trouble,
        )
        if report != self._reported:
            self._reported = report
            self._chat.outbox.nudge()  # `gonogo unpair` leaves a message, and waits for it to go
            await self._fleet.report(report)

    async def _keep_house(self) -> None:
        pruned_at, settings = 0.0, stamp(self._chat.home.config)
        while True:
            await tick(1)
            await self._report()
            if (now := stamp(self._chat.home.config)) != settings:
                settings = now
                self._chat.menu_is_stale.set()
            if time.time() - pruned_at > 86400:
                pruned_at = time.time()
                self.store.prune()


async def run(home: Home, settings: Settings, on_ready: Callable[[BotStore, str], None]) -> None:
    with only_bridge(home):
        machine = LocalMachine(home)
        app = App(home, settings, machine)
        await machine.start()
        await together(machine.run(), app.run(partial(on_ready, app.store)))
