"""What every part of the conversation works with."""

import asyncio
import copy
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from telegram import Bot

from bot import pairing
from bot.chat.input.leases import Lease
from bot.pairing import Owner
from bot.store import BotStore
from bot.telegram.outbox import Outbox, Rank
from bot.telegram.places import Place
from bridge.api.machine import Look, Machine, Overview, R, Request, expect
from bridge.runtime.home import Home
from renderers.text.message import Message, plain


class Interaction(NamedTuple):
    """One thing that the owner did. Its id makes the requests that it causes safe to repeat."""

    id: str
    by: Owner


class Chat:
    """The conversation, as seen from one place: the owner's private chat, a group, or a topic in either."""

    def __init__(self, home: Home, store: BotStore, outbox: Outbox, machine: Machine, bot: Bot) -> None:
        self.bot = bot
        self.home = home
        self.store = store
        self.outbox = outbox
        self._machine = machine
        self._place: Place | None = None
        self._keyboards: defaultdict[Place, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.may_type = asyncio.Event()  # something that held text back may be over
        self.changed = asyncio.Event()  # the board may be out of date

    def at(self, place: Place | None) -> "Chat":
        there = copy.copy(self)
        there._place = place
        return there

    @property
    def place(self) -> Place:
        owner = pairing.owner(self.store)
        return self._place or Place(owner.id if owner else 0)

    @property
    def keyboard(self) -> asyncio.Lock:
        """Keeps binding and typing here in the order that they were sent."""
        return self._keyboards[self.place]

    def say(
        self,
        message: Message | str,
        key: str = "",
        rank: Rank = Rank.REPLY,
        reply_to: int | None = None,
        delay: float = 0,
        if_shown: bool = False,
    ) -> None:
        if pairing.owner(self.store):
            message = plain(message) if isinstance(message, str) else message
            self.outbox.show(self.place, message, key, rank, reply_to, delay, if_shown)

    def upload(
        self,
        kind: Literal["photo", "document"],
        name: str,
        file: bytes,
        caption: Message,
        key: str = "",
        rank: Rank = Rank.UPLOAD,
    ) -> None:
        if pairing.owner(self.store):
            self.outbox.upload(self.place, kind, name, file, caption, key, rank)

    async def ask(self, request: Request, wanted: type[R], request_id: str = "") -> R:
        """Raises `Refused`, whose words are for the owner."""
        return expect(await self._machine.request(request_id or uuid.uuid4().hex, request), wanted)

    async def look(self) -> Overview:
        return await self.ask(Look(), Overview)

    @property
    def lease(self) -> Lease | None:
        lease = self.stored_lease
        return None if lease and lease.paused_for else lease

    @lease.setter
    def lease(self, lease: Lease | None) -> None:
        if lease:
            self.store.run("REPLACE INTO leases VALUES (?, ?, ?)", *self.place, lease.model_dump_json())
        else:
            self.store.run("DELETE FROM leases WHERE chat = ? AND topic = ?", *self.place)

    @property
    def stored_lease(self) -> Lease | None:
        stored = self.store.one("SELECT lease FROM leases WHERE chat = ? AND topic = ?", *self.place)
        return Lease.model_validate_json(stored) if stored else None

    @property
    def project(self) -> str:
        """The project that this place is bound to."""
        return self.store.one("SELECT project FROM followed WHERE chat = ? AND topic = ?", *self.place) or ""


class Command(NamedTuple):
    run: Callable[[Chat, Interaction, str], Awaitable[None]]
    arguments: str
    about: str


# A button's action is a name in this table, then the words that its handler gets after the chat and turn.
Taps = dict[str, Callable[..., Awaitable[None]]]
