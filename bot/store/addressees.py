"""The agent of a closed card or of a message that the owner wrote, and where it was last addressed."""

import time
from typing import NamedTuple

from bridge.api.values import Ref
from bridge.runtime.database import Database


class Addressee(NamedTuple):
    agent: Ref
    detail: str = ""  # a digest of the message's text, the file that it shows, or the place


class Addressees:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, key: str, addressee: Addressee) -> None:
        row = key, str(addressee.agent), addressee.detail, time.time()
        self._database.run("REPLACE INTO addressees VALUES (?, ?, ?, ?)", *row)

    def get(self, key: str) -> Addressee | None:
        row = self._database.run("SELECT agent, detail FROM addressees WHERE key = ?", key).fetchone()
        return Addressee(Ref.parse(row[0]), row[1]) if row else None
