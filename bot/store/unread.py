"""Messages that were worth a ring, and that the owner has shown no sign of having seen."""

import time

from bot.telegram.places import Place
from bridge.runtime.database import Database


class Unread:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: str, place: Place, is_hushed: bool) -> None:
        """One that is hushed came without its ring, which is still owed."""
        self._database.run("REPLACE INTO unread VALUES (?, ?, ?, ?, ?)", key, *place, time.time(), is_hushed)

    def every(self) -> list[str]:
        return [key for (key,) in self._database.run("SELECT key FROM unread")]

    def mark_as_read(self, place: Place, before: float) -> bool:
        """Whether any was not. A card that has been seen still waits."""
        query = "DELETE FROM unread WHERE chat = ? AND topic = ? AND at <= ? AND key NOT LIKE 'gate:%'"
        return bool(self._database.run(query, *place, before).rowcount)

    def remove(self, key: str) -> None:
        self._database.run("DELETE FROM unread WHERE key = ?", key)

    def has_hushed(self) -> bool:
        return bool(self._database.one("SELECT 1 FROM unread WHERE is_hushed"))

    def take_hushed(self) -> list[tuple[str, Place]]:
        query = "UPDATE unread SET is_hushed = false WHERE is_hushed RETURNING key, chat, topic"
        return [(key, Place(chat, topic)) for key, chat, topic in self._database.run(query).fetchall()]
