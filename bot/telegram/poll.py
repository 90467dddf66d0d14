"""Fetches updates. python-telegram-bot's own loop confirms them before they are safe, so it is not used."""

import asyncio
import sqlite3
import time
from collections.abc import Awaitable, Callable, Sequence

from telegram import Bot, Update
from telegram.error import Conflict, InvalidToken, RetryAfter, TelegramError

from bot import pairing
from bot.settings import Settings
from bot.store import BotStore
from bot.telegram import api, incoming, sender
from bot.telegram.incoming import INCOMING, Incoming
from bridge import secrets
from bridge.runtime.tasks import AGAIN_SECONDS, insist, log, spawn

TAPS_KEPT_SECONDS = 150
POLL_SECONDS = 25


class Poller:
    def __init__(
        self,
        bot: Bot,
        store: BotStore,
        settings: Settings,
        handle: Callable[[Incoming], Awaitable[None]],
        on_gap: Callable[[float], None],
    ) -> None:
        self._bot = bot
        self._store = store
        self._settings = settings
        self._handle = handle
        self._on_gap = on_gap
        self._trouble = ""
        self._working: set[str] = set()

    @property
    def trouble(self) -> str:
        """What stands between the owner and the bridge, in either direction."""
        found = [self._trouble or sender.trouble(self._store), self._store.trouble()]
        return " ".join(filter(None, found))

    async def run(self) -> None:
        for text in self._store.inbox.unhandled():
            self._begin(INCOMING.validate_json(text))
        offset, failures, seconds = None, 0, 0  # after a start or a failure, hear back at once
        while True:
            try:
                updates = await self._bot.get_updates(
                    offset,
                    timeout=seconds,
                    allowed_updates=[Update.MESSAGE, Update.EDITED_MESSAGE, Update.CALLBACK_QUERY],
                )
                self._keep(updates)
            except RetryAfter as error:
                self.report(
                    f"Telegram asks for a pause in fetching messages ({api.retry_seconds(error):.0f} s)."
                )
                seconds = 0
                await asyncio.sleep(api.retry_seconds(error))
            except Exception as error:  # whatever it is, the status must say that nothing is heard
                self.report(self._explain(error))
                failures, seconds = failures + 1, POLL_SECONDS if isinstance(error, Conflict) else 0
                await asyncio.sleep(min(0.25 * 2 ** min(failures, 6), 10))
            else:
                self.report("")
                # An offset is sent only to confirm. Kept for longer, it could swallow ids that went down.
                offset, failures, seconds = updates[-1].update_id + 1 if updates else None, 0, POLL_SECONDS

    def _keep(self, updates: Sequence[Update]) -> None:
        now, heard_at = time.time(), self._store.get("heard_at")
        with self._store.transaction():
            self._store.set("heard_at", now)
            if heard_at and now - heard_at > TAPS_KEPT_SECONDS:
                self._on_gap(heard_at)
            read = filter(None, map(self._read, updates))
            new = [item for item in read if self._store.inbox.add(item.id, now, item.model_dump_json())]
        for item in new:
            self._begin(item)

    def _read(self, update: Update) -> Incoming | None:
        try:
            item = incoming.read(
                update, int(self._settings.bot_id), api.known_name(self._store, self._settings)
            )
            if item:
                item.model_dump_json()
        except (
            ValueError,
            TypeError,
            AttributeError,
            LookupError,
            RecursionError,
        ):  # it would come again for ever, ahead of all the rest
            log.warning("Update %s cannot be read, and is skipped.", update.update_id)
            return None
        owner = pairing.owner(self._store)
        return item if item and (owner is None or owner.id == item.sender.id) else None

    def _begin(self, item: Incoming) -> None:
        if item.id not in self._working:
            self._working.add(item.id)
            spawn(self._work(item))

    async def _work(self, item: Incoming) -> None:
        """An update whose handling is cut short is handled again at the next start."""
        while True:
            try:
                await self._handle(item)
                break
            except sqlite3.OperationalError:  # the disk is full
                await asyncio.sleep(AGAIN_SECONDS)
        owner = pairing.owner(self._store)
        is_owners = owner and owner.id == item.sender.id  # of anyone else, nothing is kept
        finish = self._store.inbox.strike_off if is_owners else self._store.inbox.remove
        await insist(lambda: finish(item.id))
        self._working.discard(item.id)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, InvalidToken):
            return api.BAD_TOKEN
        if not isinstance(error, TelegramError):
            return f"Messages cannot be taken in ({secrets.mask(repr(error))[:200]})."
        if not isinstance(error, Conflict):
            return api.unreachable(self._settings, error)
        if "webhook" in error.message.lower():
            return "This bot has a webhook, so it cannot be polled. Delete the webhook, or use another bot."
        return "Another program is polling with this bot token. Stop it, or give each its own bot."

    def report(self, trouble: str) -> None:
        if trouble.partition("(")[0] != self._trouble.partition("(")[0]:  # the cause's wording varies
            log.warning("%s", f"{trouble} Still trying." if trouble else "Connected again.")
        self._trouble = trouble
