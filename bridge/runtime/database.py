"""SQLite as both stores use it: durable commits and numbered migrations."""

import fcntl
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bridge.api.errors import Problem

ROOM_BYTES = 1 << 20
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

Migration = str | Callable[["Database"], None]

BRIDGE_LOCK = "bridge.lock"  # it holds the pid of the bridge
OLD_BRIDGE = (
    "The bridge from before the upgrade is still running. Restart it first: `gonogo service install`, "
    "or stop `gonogo run` and start it again."
)


def _has_another_bridge(folder: Path) -> bool:
    """It would go on writing the old format into a migrated store."""
    with (folder / BRIDGE_LOCK).open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            return lock.read() != str(os.getpid())
    return False


class Database:
    """The format's version is the number of migrations applied. Never edit one that was released."""

    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self.path = path
        try:
            path.touch(mode=0o600)
            self._connection = sqlite3.connect(path, isolation_level=None)
            if self.one("PRAGMA user_version") > len(migrations):
                raise Problem(f"{path} was written by a newer gonogo. Upgrade gonogo to open it.")
            if 0 < self.one("PRAGMA user_version") < len(migrations) and _has_another_bridge(path.parent):
                raise Problem(OLD_BRIDGE)
            if self.one("PRAGMA quick_check(1)") != "ok":
                raise self._set_aside()
            self.run("PRAGMA journal_mode = WAL")
            self.run(f"PRAGMA journal_size_limit = {4 << 20}")  # or one large file would keep it large
            self.run("PRAGMA synchronous = FULL")  # a marker must outlive a power cut
            self.run("PRAGMA secure_delete = ON")  # what is deleted may be a secret
            if self.one("PRAGMA user_version") < len(migrations):
                self._migrate(migrations)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in _DAMAGE:
                raise self._set_aside() from error
            raise Problem(f"Cannot open {path}: {error}. {self.trouble()}".strip()) from error

    def _set_aside(self) -> Problem:
        kept = f"{self.path}.{time.time_ns()}.damaged"
        for ending in ("-wal", "-shm", ""):
            if (file := Path(f"{self.path}{ending}")).exists():
                file.rename(kept + ending)
        return Problem(f"{self.path} is damaged, and is kept as {kept}. The next start makes an empty one.")

    def trouble(self) -> str:
        """What is wrong with the folder that holds the stores."""
        folder = self.path.parent
        if shutil.disk_usage(folder).free < ROOM_BYTES:
            return f"The disk that holds {folder} is full. Nothing can be decided until it has room."
        if kept := next(folder.glob("*.damaged"), None):
            return f"A damaged store was replaced: check the pairing and the projects, then delete {kept}."
        return ""

    def _migrate(self, migrations: Sequence[Migration]) -> None:
        with self.transaction():  # the version is read again inside, as another process may be first
            for migration in migrations[self.one("PRAGMA user_version") :]:
                if callable(migration):
                    migration(self)
                    continue
                for statement in migration.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(migrations)}")

    def wipe_log(self) -> bool:
        """The write-ahead log keeps old versions of rows. False: a reader is in the way, so try again."""
        self.run("PRAGMA busy_timeout = 50")
        try:
            return not self.one("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self.run("PRAGMA busy_timeout = 5000")

    def wipe_free_space(self) -> None:
        """Also what was deleted before deleted rows were overwritten."""
        self.run("VACUUM")
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """May be nested. Never await inside one: every task shares the connection."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)

    def one(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(sql, *values).fetchall()
        return rows[0][0] if rows else None

    def get(self, name: str, default: Any = None) -> Any:
        stored = self.one("SELECT value FROM facts WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def set(self, name: str, value: object) -> None:
        self.run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))
