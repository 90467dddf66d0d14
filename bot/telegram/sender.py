"""Delivers the outbox, at least once, within each chat's budget."""

import asyncio
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cache, partial
from typing import BinaryIO, NamedTuple

from telegram import Bot
from telegram.error import BadRequest, ChatMigrated, Forbidden, RetryAfter, TelegramError

from bot import pairing
from bot.store import BotStore
from bot.telegram import api, groups, order, places, posting
from bot.telegram.budget import Budget, Purpose
from bot.telegram.outbox import Outbox, Post, Queued, Rank
from bot.telegram.places import Place
from bot.telegram.traffic import LARGE_BYTES, Flight, Traffic
from bridge import secrets
from bridge.runtime.tasks import AGAIN_SECONDS, insist, log, report, until_a_tick, wait
from bridge.secrets.excerpts import clip
from renderers.text.message import Message, command, moment, plain

UNDELIVERED = "undelivered"
UPLOAD_TRIES = 4
UPLOAD_SECONDS = 300  # for which a file is tried at least, unless a card waits behind it
SETTLE_SECONDS = 2
LONGEST_DELAY = 300  # nothing is put off for longer, unless the clock has gone back


def trouble(store: BotStore) -> str:
    """Why messages are waiting, if they are."""
    for chat in Outbox(store).chats():
        standing = store.chats.get(chat)
        if words := _pause_in_words(store, chat):
            return words
        if standing.cannot_send:
            return f"Cannot send to the chat ({standing.cannot_send}). Messages are kept until it works."
    return ""


def _pause_in_words(store: BotStore, chat: int) -> str:
    if (seconds := flood_delay(store, chat)) <= 10:
        return ""
    until = f"{seconds:.0f} s from now" if seconds < 60 else moment(store.chats.get(chat).paused_until)
    return f"Telegram takes no more messages until {until}. They are kept until then."


def flood_delay(store: BotStore, chat: int) -> float:
    standing, now = store.chats.get(chat), time.time()
    if now < standing.paused_at:  # the clock went back, so Telegram is asked again
        return 0
    return standing.paused_until - now


class _FailedUpload(NamedTuple):
    since: float
    tries: int = 0
    retry_at: float = 0


class Sender:
    def __init__(
        self,
        bot: Bot,
        store: BotStore,
        outbox: Outbox,
        is_quiet: Callable[[], bool] = bool,
        is_in_hand: Callable[[], bool] = bool,
        instead_of_card: Callable[[str, str], Message | None] = lambda key, why: None,
    ) -> None:
        self._bot = bot
        self._store = store
        self._outbox = outbox
        self._is_quiet = is_quiet
        self._is_in_hand = is_in_hand
        self._instead_of_card = instead_of_card
        self._budgets: dict[int, Budget] = {}
        self._failures: dict[int, int] = {}
        self._failed_at: dict[int, float] = {}
        self._retry_at: dict[int, float] = {}
        self._touch_again_at: dict[int, float] = {}
        self._remade_for = 0
        self._making_topic = asyncio.Lock()
        self._traffic = Traffic()
        outbox.on_their_way = self._traffic.flights
        self._failed_uploads: dict[int, _FailedUpload] = {}  # by row

    async def run(self) -> None:
        try:
            while True:
                changed = self._outbox.changed
                await wait(changed, self._start_the_next())
        finally:
            for flight in self._traffic.flights.values():
                flight.task.cancel()

    async def settled(self) -> None:
        """Wait until what is on its way has been recorded."""
        if tasks := [flight.task for flight in self._traffic.flights.values() if not flight.is_large]:
            await asyncio.wait(tasks, timeout=SETTLE_SECONDS)

    def heard_from(self, chat: int) -> None:
        """The network works and the bot is not blocked, so there is no need to back off."""
        if self._retry_at.pop(chat, None):
            self._outbox.nudge()

    async def answer(self, chat: int, query: str, text: str, is_a_refusal: bool = False) -> None:
        """Stop a button's spinner. This is worthless seconds later, so it is not queued."""
        words = clip(f"{text} {_pause_in_words(self._store, chat)}".replace("`", "").strip(), 190)
        with suppress(TelegramError):
            await self._bot.answer_callback_query(query, words, show_alert=is_a_refusal)

    def _start_the_next(self) -> float:
        """Returns how long to wait before looking again."""
        if (head_start := self._traffic.head_start()) > 0:
            return head_start
        pause = until_a_tick(2)  # the command line also adds to the outbox
        paused_for, earlier_parts = cache(partial(flood_delay, self._store)), set()
        waiting = order.by_urgency(self._outbox.waiting())
        closed = {queued.chat for queued in waiting if self._traffic.is_being_written(queued)}
        for queued in waiting:
            is_large = bool(queued.file) and self._store.spool.size(queued.file) > LARGE_BYTES
            must_wait = queued.key in earlier_parts or (queued.chat in closed and not queued.is_edit)
            earlier_parts.add(queued.key)
            if must_wait or self._traffic.is_in_the_way(queued, is_large):
                continue
            if (delay := max(self._delay(queued), paused_for(queued.chat))) <= 0:
                task = asyncio.create_task(self._fly(queued))
                self._traffic.flights[queued.key] = Flight(queued, is_large, time.monotonic(), task)
                return 0.001  # by then it has taken its share of the budget
            pause = min(pause, delay)
        return pause

    async def _fly(self, queued: Queued) -> None:
        try:
            await self._attempt(queued)
        except Exception as error:
            report("Could not send a message", error)
            await asyncio.sleep(AGAIN_SECONDS)
        finally:
            del self._traffic.flights[queued.key]
            self._outbox.nudge()

    def _budget(self, chat: int) -> Budget:
        if chat not in self._budgets:
            self._budgets[chat] = Budget(Place(chat).is_group)
        return self._budgets[chat]

    def _goes_as_an_edit(self, queued: Queued) -> bool:
        if queued.is_out_of_order:
            return False
        is_waited_for = queued.has_buttons and queued.purpose in (Purpose.CARD, Purpose.ANSWER)
        if queued.is_edit and is_waited_for:
            return self._budget(queued.chat).has_an_edit_to_spare(time.monotonic())
        return queued.is_edit

    def _delay(self, queued: Queued) -> float:
        now, put_off = time.monotonic(), queued.not_before - time.time()
        delays = [put_off if put_off < LONGEST_DELAY else 0, self._retry_at.get(queued.chat, 0) - now]
        if failed := self._failed_uploads.get(queued.id):
            delays.append(failed.retry_at - now)
        if queued.rank == Rank.TOUCH:
            delays.append(self._touch_again_at.get(queued.chat, 0) - now)
        elif not self._is_an_unchanged_part(queued):
            delays.append(self._budget(queued.chat).delay(now, queued.purpose, self._goes_as_an_edit(queued)))
        return max(delays)

    def _is_an_unchanged_part(self, queued: Queued) -> bool:
        """It needs no call, so later parts must not wait for its share of the budget."""
        post = self._outbox.post(queued) if queued.is_edit and queued.part < queued.last_part else None
        return post is not None and queued.is_shown_as(post)

    async def _attempt(self, queued: Queued) -> None:
        post, message, left_at = self._outbox.post(queued), queued.message, time.monotonic()
        if post is None:
            return
        try:
            if not (queued.is_shown_as(post) or (post.if_shown and message is None)):
                message = await self._send(queued, post)
        except FileNotFoundError:
            self._refused(queued._replace(message=None), post, "its file is no longer on disk")
            return
        except RetryAfter as error:
            await self._slow_down(queued, api.retry_seconds(error))
            return
        except ChatMigrated as error:
            groups.renumber(self._store, queued.chat, error.new_chat_id)
            return
        except BadRequest as error:
            if "not modified" not in error.message.lower():
                self._refused(queued, post, error.message)
                return
        except TelegramError as error:  # it may have arrived; sending it again is the lesser harm
            if isinstance(error, Forbidden) and queued.place.is_group:
                self._group_lost(queued, error.message)
                return
            if queued.file and not isinstance(error, Forbidden) and await self._is_reachable():
                self._upload_failed(queued, post)
            elif left_at > self._failed_at.get(queued.chat, 0):  # calls that overlap meet the same fault
                self._back_off(queued.chat, error)
            return
        self._failures.pop(queued.chat, None)
        self._failed_uploads.pop(queued.id, None)
        await insist(partial(self._outbox.record, queued, post, message))

    async def _slow_down(self, queued: Queued, seconds: float) -> None:
        if queued.rank == Rank.TOUCH:  # these may have limits of their own, and a card may still get through
            self._touch_again_at[queued.chat] = time.monotonic() + seconds
            return
        self._budget(queued.chat).note_a_refusal(time.monotonic())
        await insist(partial(self._store.chats.pause, queued.chat, time.time(), time.time() + seconds))

    def _back_off(self, chat: int, error: TelegramError) -> None:
        failures = self._failures[chat] = self._failures.get(chat, 0) + 1
        self._failed_at[chat] = time.monotonic()
        longest = 300 if isinstance(error, Forbidden) else 15
        self._retry_at[chat] = time.monotonic() + min(0.25 * 2 ** min(failures, 12), longest)
        self._store.chats.set_cannot_send(chat, clip(secrets.mask(error.message), 100))
        if failures == 1:
            log.warning("Could not send to the chat (%s). Messages are kept until it works.", error.message)

    async def _is_reachable(self) -> bool:
        with suppress(TelegramError):
            return bool(await self._bot.get_me())
        return False

    def _upload_failed(self, queued: Queued, post: Post) -> None:
        """Though the network works. During an outage a file waits, for however long."""
        failed = self._failed_uploads.pop(queued.id, _FailedUpload(since=time.time()))
        tries, is_a_cards = failed.tries + 1, queued.rank == Rank.CARD
        if tries < UPLOAD_TRIES or (time.time() - failed.since < UPLOAD_SECONDS and not is_a_cards):
            retry_at = time.monotonic() + min(2**failed.tries, 30)
            self._failed_uploads[queued.id] = _FailedUpload(failed.since, tries, retry_at)
            return
        words = f"{post.file_name} could not be uploaded in {tries} tries, so gonogo has given up on it."
        with self._store.transaction():
            if is_a_cards and queued.has_buttons:  # or its buttons would approve what was not shown
                self._outbox.cancel(queued.key)
            else:
                self._outbox.skip(queued)
            message = self._instead_of_card(queued.key, words) or plain(words, ring=True)
            self._outbox.show(queued.place, message, f"{UNDELIVERED}:{queued.id}")

    def _refused(self, queued: Queued, post: Post, why: str) -> None:
        if queued.message is not None:  # it was deleted or is too old to edit, so send it anew
            self._outbox.send_anew(queued)
            return
        if re.search("thread not found|topic_(closed|deleted)", why, re.IGNORECASE):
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
            if not queued.key.startswith(UNDELIVERED):
                words = f"Telegram refused a message ({secrets.mask(why)}). It began: {clip(post.text, 100)}"
                self._outbox.show(queued.place, plain(words), f"{UNDELIVERED}:{queued.id}")

    def _group_lost(self, queued: Queued, why: str) -> None:
        if owner := pairing.owner(self._store):
            with self._store.transaction():
                groups.leave(self._store, queued.chat, owner.id)
                words = f"gonogo can no longer post in your group ({why}), so it posts here again."
                words += " Open decisions are in the inbox."
                notice = plain(words, [[command("Inbox", "inbox")]], ring=True)
                self._outbox.show(Place(owner.id), notice, rank=Rank.CARD)

    def _topic_lost(self, queued: Queued) -> None:
        """Make it again, once. Telegram has at times refused every topic of a private chat."""
        if self._remade_for == queued.id:
            self._outbox.to_main_chat(queued.place)
        else:
            self._remade_for = queued.id
            places.set_thread(self._store, queued.place, None)

    async def _thread(self, place: Place) -> int | None:
        async with self._making_topic:  # several calls may need it at once
            thread, title = places.thread_of(self._store, place) or (None, "")
            if title and thread is None:
                self._budget(place.chat).spend(time.monotonic(), Purpose.TURN, is_edit=False)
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
        if queued.rank == Rank.TOUCH:
            await posting.touch(self._bot, queued.chat, post)
            return None
        with self._store.spool.open(queued.file) if queued.file else nullcontext() as file:
            if queued.message is None or not self._goes_as_an_edit(queued):
                return await self._send_anew(queued, post.but(ring=post.ring and not queued.is_edit), file)
            self._budget(queued.chat).spend(time.monotonic(), queued.purpose, is_edit=True)
            await posting.edit(self._bot, queued.chat, queued.message, post, file)
            return queued.message

    async def _send_anew(self, queued: Queued, post: Post, file: BinaryIO | None) -> int:
        self._budget(queued.chat).spend(time.monotonic(), queued.purpose, is_edit=False)
        thread = await self._thread(queued.place) if queued.topic else None
        if queued.part and post.keyboard and queued.rank == Rank.CARD:  # other messages may stand between
            post = post.but(reply_to=self._outbox.start_of(queued.key))
        is_hushed = self._is_in_hand()
        as_sent = post.but(ring=post.ring and not (is_hushed or self._is_quiet()))
        if post.ring:  # before it is sent, since the owner may answer it at once
            with suppress(sqlite3.OperationalError):  # a full disk must not keep it from the chat
                self._store.unread.add(queued.key, queued.place, is_hushed)
        return await posting.send(self._bot, queued.chat, thread, as_sent, file)
