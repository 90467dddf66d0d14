"""Delivers the outbox, at least once, within each chat's budget."""

import asyncio
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from telegram import Bot
from telegram.error import BadRequest, ChatMigrated, Forbidden, RetryAfter, TelegramError

from bot import pairing
from bot.store import BotStore
from bot.telegram import api, places, posting
from bot.telegram.budget import Budget
from bot.telegram.outbox import Outbox, Post, Queued, Rank
from bot.telegram.places import Place
from bridge import secrets
from bridge.runtime.tasks import insist, log, persist, wait
from bridge.secrets.excerpts import clip
from renderers.text.message import moment, plain

RESERVE = {Rank.CARD: 0, Rank.REPLY: 1, Rank.UPLOAD: 1, Rank.TURN: 3}
RESERVE |= dict.fromkeys((Rank.NEWS, Rank.PROGRESS, Rank.LIVE), 5)
UNDELIVERED = "undelivered"
LONGEST_DELAY = 300  # nothing is put off for longer, unless the clock has gone back


def trouble(store: BotStore) -> str:
    """Why messages are waiting, if they are."""
    for chat in Outbox(store).chats():
        standing = store.chats.get(chat)
        if flood_delay(store, chat) > 10:
            until = moment(standing.paused_until)
            return f"Telegram takes no more messages until {until}. They are kept until then."
        if standing.cannot_send:
            return f"Cannot send to the chat ({standing.cannot_send}). Messages are kept until it works."
    return ""


def flood_delay(store: BotStore, chat: int) -> float:
    standing, now = store.chats.get(chat), time.time()
    if now < standing.paused_at:  # the clock went back, so Telegram is asked again
        return 0
    return standing.paused_until - now


class Sender:
    def __init__(
        self,
        bot: Bot,
        store: BotStore,
        outbox: Outbox,
        is_quiet: Callable[[], bool] = bool,
        is_in_hand: Callable[[], bool] = bool,
    ) -> None:
        self._bot = bot
        self._store = store
        self._outbox = outbox
        self._is_quiet = is_quiet
        self._is_in_hand = is_in_hand
        self._budgets: dict[int, Budget] = {}
        self._failures: dict[int, int] = {}
        self._retry_at: dict[int, float] = {}
        self._remade_for = 0
        self._making_topic = asyncio.Lock()
        self._lanes = {(Rank.CARD, Rank.PROGRESS): asyncio.Lock(), (Rank.REACTION, Rank.LIVE): asyncio.Lock()}

    async def run(self) -> None:
        await asyncio.gather(*(persist(partial(self._lane, ranks)) for ranks in self._lanes))

    async def settled(self) -> None:
        """Wait until what is on its way has been recorded."""
        for sending in self._lanes.values():
            async with sending:
                pass

    def heard_from(self, chat: int) -> None:
        """The network works and the bot is not blocked, so there is no need to back off."""
        if self._retry_at.pop(chat, None):
            self._outbox.nudge()

    async def answer(self, chat: int, query: str, text: str) -> None:
        """Stop a button's spinner. This is worthless seconds later, so it is not queued."""
        if flood_delay(self._store, chat) <= 0:
            with suppress(TelegramError):
                await self._bot.answer_callback_query(query, clip(text, 190), show_alert=bool(text))

    async def _lane(self, ranks: tuple[Rank, Rank]) -> None:
        while True:
            changed, pause = self._outbox.changed, 2.0  # the command line also adds to the outbox
            paused_for = cache(partial(flood_delay, self._store))
            for queued in self._outbox.waiting(ranks):
                pause = min(pause, max(self._delay(queued), paused_for(queued.chat)))
                if pause <= 0:
                    async with self._lanes[ranks]:
                        await self._attempt(queued)
                    break
            await wait(changed, pause)

    def _budget(self, chat: int) -> Budget:
        return self._budgets.setdefault(chat, Budget(Place(chat).is_group))

    def _delay(self, queued: Queued) -> float:
        now, put_off = time.monotonic(), queued.not_before - time.time()
        delays = [put_off if put_off < LONGEST_DELAY else 0]
        if queued.rank in RESERVE:
            delays.append(self._budget(queued.chat).delay(now, RESERVE[queued.rank], queued.kind))
        return max(self._retry_at.get(queued.chat, 0) - now, *delays)

    async def _attempt(self, queued: Queued) -> None:
        post, message = self._outbox.post(queued), queued.message
        if post is None:
            return
        try:
            if post.digest != queued.digest and not (post.if_shown and message is None):
                message = await self._send(queued, post)
        except FileNotFoundError:
            self._refused(queued._replace(message=None), post, "its file is no longer on disk")
            return
        except RetryAfter as error:
            pause = time.time(), time.time() + api.retry_seconds(error)
            await insist(partial(self._store.chats.pause, queued.chat, *pause))
            return
        except ChatMigrated as error:
            places.renumber(self._store, queued.chat, error.new_chat_id)
            return
        except BadRequest as error:
            if "not modified" not in error.message.lower():
                self._refused(queued, post, error.message)
                return
        except TelegramError as error:  # it may have arrived; sending it again is the lesser harm
            if isinstance(error, Forbidden) and queued.place.is_group:
                self._group_lost(queued, error.message)
                return
            failures = self._failures.get(queued.chat, 0) + 1
            self._failures[queued.chat] = failures
            longest = 300 if isinstance(error, Forbidden) else 15
            self._retry_at[queued.chat] = time.monotonic() + min(0.25 * 2 ** min(failures, 12), longest)
            self._store.chats.set_cannot_send(queued.chat, clip(secrets.mask(error.message), 100))
            if failures == 1:
                log.warning(
                    "Could not send to the chat (%s). Messages are kept until it works.", error.message
                )
            return
        self._failures.pop(queued.chat, None)
        await insist(partial(self._outbox.record, queued, post, message))

    def _refused(self, queued: Queued, post: Post, why: str) -> None:
        if queued.message is not None:  # it was deleted or is too old to edit, so send it anew
            self._outbox.send_anew(queued)
            return
        if post.kind != "reaction" and re.search(
            "thread not found|topic_(closed|deleted)", why, re.IGNORECASE
        ):
            self._topic_lost(queued)
            return
        if queued.place.is_group and re.search(
            "chat not found|not enough rights|WRITE_FORBIDDEN", why, re.IGNORECASE
        ):
            self._group_lost(queued, why)
            return
        log.warning("Telegram refused a message: %s", why)
        with self._store.transaction():
            self._outbox.cancel(queued.key)  # the later parts too, or buttons would stand under half a card
            if post.kind != "reaction" and not queued.key.startswith(UNDELIVERED):
                words = f"Telegram refused a message ({secrets.mask(why)}). It began: {clip(post.text, 100)}"
                self._outbox.show(queued.place, plain(words), f"{UNDELIVERED}:{queued.id}")

    def _group_lost(self, queued: Queued, why: str) -> None:
        if owner := pairing.owner(self._store):
            with self._store.transaction():
                places.leave(self._store, queued.chat, owner.id)
                words = f"gonogo can no longer post in your group ({why}), so it posts here again."
                self._outbox.show(Place(owner.id), plain(words), rank=Rank.CARD)

    def _topic_lost(self, queued: Queued) -> None:
        """Make it again, once. Telegram has at times refused every topic of a private chat."""
        if self._remade_for == queued.id:
            self._outbox.to_main_chat(queued.place)
        else:
            self._remade_for = queued.id
            places.set_thread(self._store, queued.place, None)

    async def _thread(self, place: Place) -> int | None:
        async with self._making_topic:  # both lanes may need it at once
            thread, title = places.thread_of(self._store, place) or (None, "")
            if title and thread is None:
                self._budget(place.chat).spend(time.monotonic(), "message")
                try:
                    made = await self._bot.create_forum_topic(
                        place.chat, clip(title, places.TITLE_CHARACTERS)
                    )
                except BadRequest as error:
                    log.warning("Could not make a topic (%s), so the main chat is used.", error.message)
                    self._outbox.to_main_chat(place)
                    return None
                thread = made.message_thread_id
                places.set_thread(self._store, place, thread)
            return thread

    async def _send(self, queued: Queued, post: Post) -> int | None:
        file = self._store.spool.read(post.file_digest) if post.file_digest else b""
        if post.kind == "reaction":
            await self._bot.set_message_reaction(queued.chat, post.reply_to or 0, post.text)
            return None
        if queued.message is not None:
            self._budget(queued.chat).spend(time.monotonic(), queued.kind)
            await posting.edit(self._bot, queued.chat, queued.message, post, file)
            return queued.message
        thread = await self._thread(queued.place) if queued.topic else None
        self._budget(queued.chat).spend(time.monotonic(), queued.kind)
        is_hushed = self._is_in_hand()
        as_sent = post.but(ring=post.ring and not (is_hushed or self._is_quiet()))
        if post.ring:  # before it is sent, since the owner may answer it at once
            with suppress(sqlite3.OperationalError):  # a full disk must not keep it from the chat
                self._store.unread.add(queued.key, queued.place, is_hushed)
        return await posting.send(self._bot, queued.chat, thread, as_sent, file)
