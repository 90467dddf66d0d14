"""What has happened lately, for the start of `/status`."""

import time
from collections.abc import Iterable

from bot.telegram.places import Place
from bridge.runtime.database import Database
from renderers.text.recent import Entry


class Recent:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, subject: str, place: Place, entry: Entry) -> None:
        """It takes the place of an earlier one on the same subject."""
        row = subject, *place, time.time(), entry.model_dump_json()
        self._database.run("REPLACE INTO recent VALUES (NULL, ?, ?, ?, ?, ?, false)", *row)

    def unseen(self, after: float = 0) -> dict[int, Entry]:
        """Newest first, by their numbers."""
        query = "SELECT id, entry FROM recent WHERE NOT is_seen AND at > ? ORDER BY id DESC"
        return {number: Entry.model_validate_json(text) for number, text in self._database.run(query, after)}

    def get(self, numbers: Iterable[int]) -> list[Entry]:
        texts = (self._database.one("SELECT entry FROM recent WHERE id = ?", number) for number in numbers)
        return [Entry.model_validate_json(text) for text in texts if text]

    def mark_as_seen(self) -> None:
        self._database.run("UPDATE recent SET is_seen = true WHERE NOT is_seen")

    def mark_turns_as_read(self, place: Place, before: float) -> None:
        here = "chat = ? AND topic = ? AND at <= ? AND subject LIKE 'turn:%' AND NOT is_seen"
        if self._database.one(f"SELECT 1 FROM recent WHERE {here}", *place, before):  # a write costs a sync
            self._database.run(f"UPDATE recent SET is_seen = true WHERE {here}", *place, before)
