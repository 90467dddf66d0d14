"""The chat's memory: pairing, updates in, messages out, cards, held text and the audit log."""

import time

from bridge.runtime.database import Database
from bridge.runtime.home import Home

KEEP_SECONDS = 30 * 86400
AUDIT_SECONDS = 365 * 86400

MIGRATIONS = [
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE codes (digest TEXT PRIMARY KEY, expires_at REAL NOT NULL);
    -- A handled update keeps only its id, so that it is known if it comes again.
    CREATE TABLE inbox (id TEXT NOT NULL UNIQUE, at REAL NOT NULL, incoming TEXT);
    CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, chat INTEGER NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL,
        part INTEGER NOT NULL, rank INTEGER NOT NULL, not_before REAL NOT NULL, post TEXT NOT NULL,
        file BLOB NOT NULL);
    CREATE TABLE sent (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL, part INTEGER NOT NULL,
        message INTEGER NOT NULL, digest TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (key, part));
    CREATE TABLE topics (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, thread INTEGER, title TEXT NOT NULL,
        PRIMARY KEY (chat, topic));
    CREATE TABLE leases (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, lease TEXT NOT NULL, PRIMARY KEY (chat, topic));
    CREATE TABLE followed (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, project TEXT NOT NULL, folder TEXT,
        PRIMARY KEY (chat, topic));
    -- The groups that the owner agreed to, and the one chat, perhaps their own, in which topics are made.
    CREATE TABLE groups (chat INTEGER PRIMARY KEY, per TEXT);
    CREATE TABLE agents (id TEXT PRIMARY KEY, agent TEXT NOT NULL);
    CREATE INDEX sent_by_message ON sent (chat, message);
    CREATE TABLE buttons (token TEXT PRIMARY KEY, action TEXT NOT NULL, at REAL NOT NULL);
    CREATE TABLE cards (id TEXT PRIMARY KEY, gate TEXT NOT NULL, draft TEXT NOT NULL, remind_at REAL);
    CREATE TABLE held (id TEXT PRIMARY KEY, chat INTEGER NOT NULL, topic TEXT NOT NULL, held TEXT NOT NULL);
    CREATE TABLE audit (id TEXT PRIMARY KEY, at REAL NOT NULL, entry TEXT NOT NULL);
    CREATE INDEX audit_by_time ON audit (at)
    """
]


class BotStore(Database):
    def __init__(self, home: Home) -> None:
        super().__init__(home.private("bot.db"), MIGRATIONS)

    def prune(self) -> None:
        before = time.time() - KEEP_SECONDS
        with self.transaction():
            self.run("DELETE FROM inbox WHERE at < ? AND incoming IS NULL", before)
            self.run("DELETE FROM sent WHERE at < ?", before)
            self.run("DELETE FROM buttons WHERE at < ?", before)
            self.run("DELETE FROM audit WHERE at < ?", time.time() - AUDIT_SECONDS)
