"""What Telegram has said about each chat."""

from typing import NamedTuple

from bridge.runtime.database import Database


class Standing(NamedTuple):
    paused_at: float = 0  # when Telegram asked for a pause
    paused_until: float = 0
    cannot_send: str = ""  # why
    hears_everything: bool = False  # in a group


class Chats:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, chat: int) -> Standing:
        row = self._database.run("SELECT * FROM chats WHERE chat = ?", chat).fetchone()
        return Standing(*row[1:]) if row else Standing()

    def _put(self, chat: int, standing: Standing) -> None:
        if standing != self.get(chat):
            self._database.run("REPLACE INTO chats VALUES (?, ?, ?, ?, ?)", chat, *standing)

    def pause(self, chat: int, since: float, until: float) -> None:
        self._put(chat, self.get(chat)._replace(paused_at=since, paused_until=until))

    def set_cannot_send(self, chat: int, why: str) -> None:
        self._put(chat, self.get(chat)._replace(cannot_send=why))

    def set_hears_everything(self, chat: int, hears: bool) -> None:
        self._put(chat, self.get(chat)._replace(hears_everything=hears))
