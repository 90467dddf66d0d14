"""A machine's memory: gates, typing markers, agents, projects and the journal of events."""

import asyncio
import json
import sqlite3
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import suppress

from bridge import secrets
from bridge.api.machine import EVENT, AgentChanged, Event, Report
from bridge.api.values import Gate
from bridge.runtime.database import Database, Migration
from bridge.runtime.home import Home
from bridge.secrets import env_files

KEEP_SECONDS = 30 * 86400
KEEP_BYTES = 256 << 20  # of the journal, which holds the files that scripts send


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


def _to_format_2(store: Database) -> None:
    _mask_closed_gates(store)
    _reshape_records(store)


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
]


class MachineStore(Database):
    def __init__(self, home: Home) -> None:
        super().__init__(home.private("machine.db"), MIGRATIONS)
        self._grew = asyncio.Event()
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

    def publish(self, event: Event) -> None:
        if not isinstance(event, AgentChanged):
            env_files.refresh()
        text = secrets.masked(event).model_dump_json()
        self.run("INSERT INTO journal (at, event) VALUES (?, ?)", time.time(), text)
        self.wake_readers()

    def wake_readers(self) -> None:
        """Also called when the command line has added to the journal."""
        self._grew.set()
        self._grew = asyncio.Event()

    async def events(self, after: int) -> AsyncIterator[tuple[int, Event]]:
        while True:
            grew = self._grew
            query = "SELECT number, event FROM journal WHERE number > ? ORDER BY number LIMIT 20"
            rows = self.run(query, after).fetchall()
            for after, text in rows:
                yield after, EVENT.validate_json(text)
            if not rows:
                await grew.wait()

    def prune(self) -> None:
        before = time.time() - KEEP_SECONDS
        with self.transaction():
            self.run("DELETE FROM journal WHERE at < ?", before)
            # Adding up the sizes reads every event, so the store's own size is asked first.
            newer = "sum(length(event)) OVER (ORDER BY number DESC)"
            excess = f"SELECT max(number) FROM (SELECT number, {newer} AS size FROM journal) WHERE size > ?"
            if self.one("PRAGMA page_count") * self.one("PRAGMA page_size") > KEEP_BYTES:
                self.run(f"DELETE FROM journal WHERE number <= ({excess})", KEEP_BYTES)
            self.run("DELETE FROM typed WHERE at < ?", before)
            self.run("DELETE FROM gates WHERE at < ? AND state NOT IN ('open', 'claimed')", before)
