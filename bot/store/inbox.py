"""Updates from Telegram, from before they are confirmed until they are handled."""

from bridge.runtime.database import Database


class Inbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, update_id: str, at: float, incoming: str) -> bool:
        """False for one that has come before."""
        insert = "INSERT OR IGNORE INTO inbox VALUES (?, ?, ?)"
        return bool(self._database.run(insert, update_id, at, incoming).rowcount)

    def unhandled(self) -> list[str]:
        rows = self._database.run("SELECT incoming FROM inbox WHERE incoming NOTNULL ORDER BY rowid")
        return [text for (text,) in rows]

    def strike_off(self, update_id: str) -> None:
        self._database.run("UPDATE inbox SET incoming = NULL WHERE id = ?", update_id)

    def remove(self, update_id: str) -> None:
        self._database.run("DELETE FROM inbox WHERE id = ?", update_id)
