"""The list of hosts, which the command line shares with the bridge, and the taps that were meant for them."""

import re
import time
from typing import NamedTuple

from bot.hosts.link import NOT_YET
from bridge.api.errors import Problem
from bridge.api.machine import Decide
from bridge.api.values import Decision
from bridge.ipc.link.wire import HOST_NAME, Broken, Hello
from bridge.runtime.database import Database
from bridge.runtime.home import Home

KEEP_SECONDS = 30 * 86400

MIGRATIONS = [
    """
    CREATE TABLE hosts (
        name TEXT PRIMARY KEY, destination TEXT NOT NULL, program TEXT NOT NULL, identity TEXT NOT NULL,
        first INTEGER NOT NULL, trouble TEXT NOT NULL, since REAL NOT NULL, added_at REAL NOT NULL);
    CREATE TABLE taps (
        id TEXT PRIMARY KEY, host TEXT NOT NULL, gate TEXT NOT NULL, decide TEXT NOT NULL, at REAL NOT NULL,
        waits INTEGER NOT NULL);
    CREATE INDEX taps_by_gate ON taps (gate);
    CREATE TABLE starts (host TEXT NOT NULL, gate TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (host, gate))
    """
]


class Entry(NamedTuple):
    name: str
    destination: str  # empty for one that joins
    program: str
    identity: str
    first: int  # its events up to this one came before it was a host
    trouble: str  # empty while it is linked
    since: float
    added_at: float

    @property
    def mark(self) -> str:
        """While this stays the same, what the chat knows of the host holds."""
        return f"{self.identity} {self.added_at}"

    def is_same(self, other: Entry) -> bool:
        return self._replace(trouble=other.trouble, since=other.since) == other


def checked_name(name: str) -> str:
    if not re.fullmatch(HOST_NAME, name.lower()):
        raise Problem(
            "A host's name is up to 32 letters, digits, dots, dashes and underscores, such as lab-1."
        )
    return name.lower()


class HostStore(Database):
    def __init__(self, home: Home) -> None:
        super().__init__(home.private("hosts.db"), MIGRATIONS)

    def entries(self) -> dict[str, Entry]:
        return {row[0]: Entry(*row) for row in self.run("SELECT * FROM hosts ORDER BY name")}

    def add(self, name: str, destination: str, program: str, hello: Hello) -> None:
        """Adding the same machine again changes only the way to it."""
        with self.transaction():
            for entry in self.entries().values():
                if (entry.name == name) != (entry.identity == hello.identity):
                    clash = "Another machine is" if entry.name == name else "That machine is already"
                    raise Broken(
                        f"{clash} the host {entry.name}. To replace it, "
                        f"run `gonogo host remove {entry.name}` on the bot's machine."
                    )
            now = time.time()
            change = "destination = excluded.destination, program = excluded.program"
            row = (name, destination, program, hello.identity, hello.latest, NOT_YET, now, now)
            self.run(
                f"INSERT INTO hosts VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET {change}", *row
            )

    def remove(self, name: str) -> None:
        if not self.run("DELETE FROM hosts WHERE name = ?", name).rowcount:
            raise Problem(f"There is no host {name}. See `gonogo host list`.")

    def renew(self, name: str, hello: Hello) -> None:
        self.run(
            "UPDATE hosts SET identity = ?, first = ? WHERE name = ?", hello.identity, hello.latest, name
        )

    def note(self, name: str, trouble: str, since: float) -> None:
        self.run("UPDATE hosts SET trouble = ?, since = ? WHERE name = ?", trouble, since, name)

    def keep_tap(self, host: str, request_id: str, tap: Decide) -> float:
        """Returns when it was first made. A change of mind replaces the tap that still waits."""
        row = (request_id, host, tap.gate, tap.model_dump_json(), time.time())
        with self.transaction():
            self.run("UPDATE taps SET waits = 0 WHERE host = ? AND gate = ?", host, tap.gate)
            upsert = "INSERT INTO taps VALUES (?, ?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET waits = 1"
            return float(self.one(f"{upsert} RETURNING at", *row))

    def waiting_taps(self, host: str) -> dict[str, tuple[Decide, float]]:
        rows = self.run("SELECT id, decide, at FROM taps WHERE host = ? AND waits ORDER BY at", host)
        return {request_id: (Decide.model_validate_json(text), at) for request_id, text, at in rows}

    def finish_tap(self, request_id: str) -> bool:
        """Returns whether it still waited."""
        return bool(self.run("UPDATE taps SET waits = 0 WHERE id = ? AND waits", request_id).rowcount)

    def decisions_on(self, host: str, gate: str) -> list[Decision]:
        rows = self.run("SELECT decide FROM taps WHERE host = ? AND gate = ?", host, gate)
        return [Decide.model_validate_json(text).decision for (text,) in rows]

    def note_start(self, host: str, gate: str) -> None:
        self.run("REPLACE INTO starts VALUES (?, ?, ?)", host, gate, time.time())

    def was_asked_to_start(self, host: str, gate: str, since: float) -> bool:
        return bool(
            self.one("SELECT 1 FROM starts WHERE host = ? AND gate = ? AND at > ?", host, gate, since)
        )

    def forget_taps(self) -> None:
        self.run("DELETE FROM taps")
        self.wipe_free_space()

    def prune(self) -> None:
        for table in ("taps", "starts"):
            self.run(f"DELETE FROM {table} WHERE at < ?", time.time() - KEEP_SECONDS)
