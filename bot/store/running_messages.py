"""Messages that are still changing: bursts of news or cards, live pictures, and what is put by."""

from typing import NamedTuple

from bridge.api.machine import Notice
from bridge.api.values import Agent
from bridge.runtime.database import Database
from bridge.runtime.spool import Spool


class Burst(NamedTuple):
    """One message that grows."""

    key: str = ""
    text: str = ""
    at: float = 0


class RunningMessages:
    def __init__(self, database: Database, spool: Spool) -> None:
        self._database = database
        self._spool = spool

    def burst(self, subject: str) -> Burst:
        row = self._database.run("SELECT key, text, at FROM bursts WHERE subject = ?", subject).fetchone()
        return Burst(*row) if row else Burst()

    def set_burst(self, subject: str, burst: Burst) -> None:
        self._database.run("REPLACE INTO bursts VALUES (?, ?, ?, ?)", subject, *burst)

    def live_pictures(self) -> dict[str, Agent]:
        rows = self._database.run("SELECT key, agent FROM live_pictures")
        return {key: Agent.model_validate_json(text) for key, text in rows}

    def add_live_picture(self, key: str, agent: Agent) -> None:
        self._database.run("REPLACE INTO live_pictures VALUES (?, ?)", key, agent.model_dump_json())

    def remove_live_picture(self, key: str) -> None:
        self._database.run("DELETE FROM live_pictures WHERE key = ?", key)

    def capped_since(self) -> dict[str, float]:
        """The machines that have something put by."""
        return dict(self._database.run("SELECT host, capped_at FROM machines WHERE capped_at"))

    def start_putting_by(self, host: str, now: float) -> None:
        self._database.run("UPDATE machines SET capped_at = ? WHERE host = ?", now, host)

    def put_by(self, host: str, notice: Notice, most_bytes: int) -> None:
        """Past `most_bytes` it is only counted."""
        text = notice.but(file=b"").model_dump_json()
        size = len(text.encode()) + len(notice.file)
        if self._database.one("SELECT total(size) FROM put_by WHERE host = ?", host) + size > most_bytes:
            self._database.run("INSERT INTO put_by VALUES (?, NULL, '', 0)", host)
        else:
            file = self._spool.put(notice.file) if notice.file else ""
            self._database.run("INSERT INTO put_by VALUES (?, ?, ?, ?)", host, text, file, size)

    def take_what_was_put_by(self, host: str) -> tuple[list[Notice], int]:
        """With the number that did not fit."""
        rows = self._database.run(
            "SELECT notice, file FROM put_by WHERE host = ? ORDER BY rowid", host
        ).fetchall()
        self._database.run("DELETE FROM put_by WHERE host = ?", host)
        self.start_putting_by(host, 0)
        notices = [
            Notice.model_validate_json(text).but(file=self._spool.read(file) if file else b"")
            for text, file in rows
            if text
        ]
        return notices, len(rows) - len(notices)
