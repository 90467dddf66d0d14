"""What every part of the conversation works with."""

import asyncio
import copy
import time
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple, Protocol
from weakref import WeakValueDictionary

from telegram import Bot

from bot import pairing
from bot.chat.hand import Hand
from bot.chat.input.leases import Lease
from bot.pairing import Owner
from bot.store import BotStore
from bot.telegram.layout import LaidOut
from bot.telegram.live import LiveMessages
from bot.telegram.outbox import Outbox, Rank
from bot.telegram.places import Place
from bridge.api.machine import Overview, Reply, Request, expect
from bridge.api.values import Ref
from bridge.runtime.home import Home
from bridge.runtime.tasks import wait
from renderers.text.lists import Everything
from renderers.text.message import Message, plain

CATCH_UP_SECONDS = 1


class Machines(Protocol):
    """This one, whose name is empty, and the hosts."""

    def hosts(self) -> list[str]: ...

    async def request(self, host: str, request_id: str, request: Request) -> Reply: ...

    async def look(self, is_patient: bool) -> dict[str, Overview]: ...


class Interaction(NamedTuple):
    """One thing that the owner did. Its id makes the requests that it causes safe to repeat."""

    id: str
    by: Owner


class Chat:
    """The conversation, as seen from one place: the owner's private chat, a group, or a topic in either."""

    def __init__(self, home: Home, store: BotStore, outbox: Outbox, machines: Machines, bot: Bot) -> None:
        self.bot = bot
        self.home = home
        self.store = store
        self.outbox = outbox
        self.view = store.view
        self.machines = machines
        self._place: Place | None = None
        self._keyboards: defaultdict[Place, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._lines: WeakValueDictionary[tuple[Place, Ref | None], asyncio.Lock] = WeakValueDictionary()
        self.hand = Hand()
        self.live = LiveMessages(bot, store, outbox)
        self.may_type = asyncio.Event()  # something that held text back may be over
        self.changed = asyncio.Event()  # the board may be out of date
        self.menu_is_stale = asyncio.Event()
        self.relayed = asyncio.Event()  # the view has taken in an event

    def at(self, place: Place | None) -> Chat:
        there = copy.copy(self)
        there._place = place
        return there

    @property
    def place(self) -> Place:
        owner = pairing.owner(self.store)
        return self._place or Place(owner.id if owner else 0)

    @property
    def keyboard(self) -> asyncio.Lock:
        """Keeps all that changes the addressee here in the order that it was sent. Never held for long."""
        return self._keyboards[self.place]

    async def after_earlier_input(self) -> None:
        """Returns once all that was sent here before has its addressee."""
        async with self.keyboard:
            pass

    def line_to(self, agent: Ref | None) -> asyncio.Lock:
        """Keeps text from here to one agent in order. Join it with no wait after leaving the keyboard."""
        return self._lines.setdefault((self.place, agent), asyncio.Lock())

    def say(
        self,
        message: Message | LaidOut | str,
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

    async def send_file(
        self, kind: Literal["photo", "document"], name: str, file: bytes, caption: Message, key: str = ""
    ) -> None:
        """`upload`, for what may be large."""
        async with self.store.spool.ready(file):
            self.upload(kind, name, file, caption, key)

    async def ask[R: Reply](self, host: str, request: Request, wanted: type[R], request_id: str = "") -> R:
        """Raises `Refused`, whose words are for the owner."""
        return expect(await self.machines.request(host, request_id or uuid.uuid4().hex, request), wanted)

    async def look_for(self, name: str, needs_a_project: bool = False) -> Everything:
        """A slow host is waited for, rather than say that what is wanted does not exist."""
        everything = await self.look()
        names = [one.name for one in everything.agents] + [one.name for one in everything.projects]
        lacks_the_name = ":" in name and name.lower() not in map(str.lower, names)
        if lacks_the_name or (needs_a_project and not everything.projects):
            return await self.look(is_patient=True)
        return everything

    async def look(self, is_patient: bool = False) -> Everything:
        """The view, once it holds what each machine has just found. A slow one is seldom worth the wait."""
        overviews = await self.machines.look(is_patient)
        deadline = time.monotonic() + CATCH_UP_SECONDS
        while any(self.view.bookmark(host) < overview.latest for host, overview in overviews.items()):
            self.relayed.clear()
            if not await wait(self.relayed, deadline - time.monotonic()):
                break
        projects = [project for overview in overviews.values() for project in overview.projects]
        trouble = [words for overview in overviews.values() for words in overview.trouble]
        features = {feature for overview in overviews.values() for feature in overview.features}
        return Everything(self.view.agents(), self.view.gates(), projects, trouble, features)

    @property
    def lease(self) -> Lease | None:
        lease = self.store.bindings.lease(self.place)
        return None if lease and lease.paused_for else lease

    @lease.setter
    def lease(self, lease: Lease | None) -> None:
        self.store.bindings.set_lease(self.place, lease)
        self.changed.set()

    @property
    def bound(self) -> Ref | None:
        """The agent that text goes to with no further tap."""
        lease = self.lease
        return lease.agent if lease and not lease.lapsed(time.time()) else None

    @property
    def project(self) -> str:
        """The name of the project that this place follows."""
        return self.store.bindings.followed(self.place)[0]


class Command(NamedTuple):
    run: Callable[[Chat, Interaction, str], Awaitable[None]]
    arguments: str
    about: str
    needs: str = ""  # the feature of a machine without which it is left out of the menu
