"""A turn's live message in a private chat: a draft, which Telegram shows for 30 seconds and keeps nowhere.

It takes nothing from a chat's budget, and goes out only while no card or reply waits.
"""

import asyncio
import time
import zlib
from dataclasses import dataclass

from telegram import Bot
from telegram.error import BadRequest, InvalidToken, RetryAfter, TelegramError

from bot.store import BotStore
from bot.telegram import api, places, posting
from bot.telegram.outbox import Outbox, Post, Rank, first_part
from bot.telegram.places import Place
from bot.telegram.sender import flood_delay
from bridge.api.values import Ref
from bridge.runtime.tasks import wait
from renderers.text.message import Message

PAUSE_SECONDS = 1  # between any two
RENEW_SECONDS = 20


@dataclass
class _Live:
    place: Place
    key: str
    message: Message
    sent: Post | None = None
    sent_at: float = 0


class LiveMessages:
    def __init__(self, bot: Bot, store: BotStore, outbox: Outbox) -> None:
        self._bot = bot
        self._store = store
        self._outbox = outbox
        self._by_agent: dict[Ref, _Live] = {}
        self._changed = asyncio.Event()
        self._has_drafts = True  # an older Bot API server has none

    def show(self, place: Place, agent: Ref, key: str, message: Message) -> None:
        if place.is_group or not self._has_drafts or self._outbox.place_of(key):
            self._outbox.show(place, message, key, Rank.PROGRESS)
            return
        live = self._by_agent.setdefault(agent, _Live(place, key, message))
        live.place, live.key, live.message = place, key, message
        self._changed.set()

    def end(self, agent: Ref) -> None:
        self._by_agent.pop(agent, None)

    async def run(self) -> None:
        while True:
            self._changed.clear()
            if live := min(self._due(), key=lambda live: live.sent_at, default=None):
                await asyncio.sleep(await self._send(live))
            else:
                await wait(self._changed, PAUSE_SECONDS if self._by_agent else None)

    def _due(self) -> list[_Live]:
        due = []
        for agent, live in self._by_agent.items():
            known = self._store.view.agent(agent)
            is_working = (
                known and known.state == "working" and agent.host not in self._store.view.out_of_reach()
            )
            is_free = (
                not self._outbox.has_urgent(live.place.chat)
                and flood_delay(self._store, live.place.chat) <= 0
            )
            is_stale = (
                live.sent != first_part(live.message) or time.monotonic() - live.sent_at > RENEW_SECONDS
            )
            if is_working and is_free and is_stale:
                due.append(live)
        return due

    async def _send(self, live: _Live) -> float:
        """Returns how long to wait before the next."""
        live.sent, live.sent_at = first_part(live.message), time.monotonic()
        thread, _ = places.thread_of(self._store, live.place) or (None, "")
        number = zlib.crc32(live.key.encode()) >> 1 or 1
        try:
            await posting.draft(self._bot, live.place.chat, thread, number, live.sent)
        except RetryAfter as error:  # only drafts wait, as a card may still get through
            return api.retry_seconds(error)
        except (BadRequest, InvalidToken) as error:  # the second is how the library reports a 404
            self._has_drafts = isinstance(error, BadRequest)
            self._by_agent = {agent: one for agent, one in self._by_agent.items() if one.key != live.key}
            self._outbox.show(live.place, live.message, live.key, Rank.PROGRESS)
        except TelegramError:
            return RENEW_SECONDS
        return PAUSE_SECONDS
