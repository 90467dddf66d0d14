"""A machine's memory: gates, typing markers, agents, projects and the journal of events."""

import asyncio
import json
import sqlite3
import time
import uuid
from contextlib import suppress

from bridge import secrets
from bridge.api.errors import Problem
from bridge.api.machine import EVENT, AgentChanged, Event, Notice, Report
from bridge.api.values import Gate
from bridge.runtime.database import Database, Migration
from bridge.runtime.home import Home
from bridge.runtime.spool import Spool
from bridge.runtime.threads import in_thread
from bridge.secrets import env_files

KEEP_SECONDS = 30 * 86400
KEEP_BYTES = 256 << 20  # of the journal, with the files that it names
SPOOL = "journal-files"
EVERYWHERE = "everywhere"  # whether the owner wants sessions outside the default tmux relayed


def _mask_closed_gates(store: Database) -> None:
    closed = store.run("SELECT id, gate FROM gates WHERE state NOT IN ('open', 'claimed')").fetchall()
    for gate_id, text in closed:
        gate = secrets.masked(Gate.model_validate_json(text))
        store.run("UPDATE gates SET subject = '', gate = ? WHERE id = ?", gate.model_dump_json(), gate_id)


def _reshape_records(store: Database) -> None:
    """A turn's steps are no longer stored, and questions for later are kept as they will be asked."""
    from bridge.agents.kinds import questions

    for agent_id, text in store.run("SELECT id, agent FROM agents").fetchall():
        record = json.loads(text)
        (record["turn"] or {}).pop("steps", None)
        told = (json.loads(hook_input)["tool_input"] for hook_input in record.pop("put_off"))
        record["for_later"] = [questions.read("Codex", given).model_dump() for given in told]
        store.run("UPDATE agents SET agent = ? WHERE id = ?", json.dumps(record), agent_id)


def _spool_files(store: Database) -> None:
    store.run("ALTER TABLE journal ADD COLUMN file TEXT NOT NULL DEFAULT ''")
    store.run("ALTER TABLE journal ADD COLUMN size INTEGER NOT NULL DEFAULT 0")
    store.run("UPDATE journal SET size = length(event)")
    store.run("CREATE INDEX journal_sizes ON journal (number, size)")  # adding them up then reads no event
    spool = Spool(store.path.with_name(SPOOL))
    for (number,) in store.run(
        "SELECT number FROM journal WHERE json_extract(event, '$.file') != ''"
    ).fetchall():
        notice = Notice.model_validate_json(store.one("SELECT event FROM journal WHERE number = ?", number))
        row = notice.but(file=b"").model_dump_json(), spool.put(notice.file), number
        store.run("UPDATE journal SET event = ?, file = ? WHERE number = ?", *row)


def _to_format_2(store: Database) -> None:
    _mask_closed_gates(store)
    _reshape_records(store)
    _spool_files(store)
    if store.get("report", {}).get("paired"):
        store.set(EVERYWHERE, "not asked")


MIGRATIONS: list[Migration] = [
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE journal (number INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, event TEXT NOT NULL);
    CREATE TABLE gates (
        id TEXT PRIMARY KEY, state TEXT NOT NULL, at REAL NOT NULL,
        source TEXT NOT NULL, subject TEXT NOT NULL, gate TEXT NOT NULL);
    CREATE INDEX gates_by_state ON gates (state);
    CREATE TABLE typed (request TEXT PRIMARY KEY, at REAL NOT NULL, result TEXT NOT NULL);
    CREATE TABLE agents (id TEXT PRIMARY KEY, agent TEXT NOT NULL);
    CREATE TABLE projects (
        name TEXT PRIMARY KEY, folder TEXT NOT NULL UNIQUE, system TEXT NOT NULL,
        code TEXT NOT NULL, cursor TEXT NOT NULL, reading TEXT);
    CREATE TABLE happenings (project TEXT NOT NULL, at REAL NOT NULL, text TEXT NOT NULL);
    CREATE INDEX happenings_by_project ON happenings (project);
    CREATE TABLE set_aside (
        project TEXT NOT NULL, subject TEXT NOT NULL, fingerprint TEXT NOT NULL, for_good INTEGER NOT NULL,
        PRIMARY KEY (project, subject, fingerprint));
    -- Numbers start at the clock, so the chat's place in a journal that was deleted hides nothing new.
    INSERT INTO sqlite_sequence VALUES ('journal', strftime('%s') * 1000)
    """,
    _to_format_2,
    "CREATE TABLE reviews (id TEXT PRIMARY KEY, at REAL NOT NULL, agent TEXT NOT NULL, review TEXT NOT NULL)",
    # So that pruning reads no event.
    "CREATE INDEX journal_ages ON journal (at); CREATE INDEX journal_files ON journal (file)",
]


class MachineStore(Database):
    def __init__(self, home: Home) -> None:
        super().__init__(home.private("machine.db"), MIGRATIONS)
        self.grew = asyncio.Event()  # set, and replaced, when the journal grows
        self._spool = Spool(home.state / SPOOL)
        self.holds_leftovers = True  # its write-ahead log may hold a closed gate's secrets
        self.report = Report.model_validate(self.get("report", {}))

    def keep_report(self, report: Report) -> None:
        """It is also held in memory, as it may say that the disk is full."""
        self.report = report
        with suppress(sqlite3.OperationalError):
            self.set("report", report.model_dump())

    def identity(self) -> str:
        """Tells this machine's journal from any other, and from an earlier one that was deleted."""
        if self.get("identity") is None:
            self.run("INSERT OR IGNORE INTO facts VALUES ('identity', json_quote(?))", uuid.uuid4().hex)
        return str(self.get("identity"))

    def latest(self) -> int:
        return int(self.one("SELECT seq FROM sqlite_sequence WHERE name = 'journal'"))

    def publish(self, event: Event, file: str = "", size: int = 0) -> None:
        if not isinstance(event, AgentChanged):
            env_files.refresh()
        text = secrets.masked(event).model_dump_json()
        row = time.time(), text, file, size + len(text)
        self.run("INSERT INTO journal (at, event, file, size) VALUES (?, ?, ?, ?)", *row)
        self.wake_readers()

    async def spool(self, content: bytes) -> str:
        """Returns the name to publish it under."""
        try:
            return await in_thread(self._spool.put, content) if content else ""
        except OSError as error:
            raise Problem(f"The bridge could not store the file: {error.strerror}.") from error

    def wake_readers(self) -> None:
        """Also called when the command line has added to the journal."""
        self.grew.set()
        self.grew = asyncio.Event()

    async def event_after(self, after: int) -> tuple[int, Event] | None:
        """It waits for nothing when there is none, so the caller then knows that it has seen all."""
        query = "SELECT number, event, file FROM journal WHERE number > ? ORDER BY number LIMIT 1"
        for number, text, file in self.run(query, after).fetchall():
            event = EVENT.validate_json(text)
            try:
                return number, event.but(file=await in_thread(self._spool.read, file)) if file else event
            except OSError as error:
                return number, Notice(who="gonogo", text=f"A file on its way here is lost: {error.strerror}.")
        return None

    def prune(self) -> None:
        before = time.time() - KEEP_SECONDS
        with self.transaction():
            self.run("DELETE FROM journal WHERE at < ?", before)
            if self.one("SELECT total(size) FROM journal") > KEEP_BYTES:
                newer = "SELECT number, sum(size) OVER (ORDER BY number DESC) AS total FROM journal"
                excess = f"SELECT max(number) FROM ({newer}) WHERE total > ?"
                self.run(f"DELETE FROM journal WHERE number <= ({excess})", KEEP_BYTES)
            self.run("DELETE FROM typed WHERE at < ?", before)
            self.run("DELETE FROM gates WHERE at < ? AND state NOT IN ('open', 'claimed')", before)
        self.drop_unused_files(spare_seconds=600)

    def drop_unused_files(self, spare_seconds: float = 0) -> None:
        self._spool.keep_only(
            {name for (name,) in self.run("SELECT DISTINCT file FROM journal")}, spare_seconds
        )
