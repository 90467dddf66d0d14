"""The agent of a card that has closed, or of a message that the owner wrote."""

import time
from typing import NamedTuple

from bridge.api.values import Ref
from bridge.runtime.database import Database


class Addressee(NamedTuple):
    agent: Ref
    digest: str = ""  # of the message's text


class Addressees:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, key: str, addressee: Addressee) -> None:
        row = key, str(addressee.agent), addressee.digest, time.time()
        self._database.run("REPLACE INTO addressees VALUES (?, ?, ?, ?)", *row)

    def get(self, key: str) -> Addressee | None:
        row = self._database.run("SELECT agent, digest FROM addressees WHERE key = ?", key).fetchone()
        return Addressee(Ref.parse(row[0]), row[1]) if row else None
