"""The formats of `bot.db`. Never edit one that was released."""

import base64
import json
import re
from typing import Any

from bridge.runtime.database import Database, Migration
from bridge.runtime.spool import Spool

Json = dict[str, Any]

SPOOL = "outbox-files"

_FORMAT_1 = """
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

_NEW_TABLES = """
    CREATE TABLE machines (
        host TEXT PRIMARY KEY, mark TEXT NOT NULL, number INTEGER NOT NULL DEFAULT 0,
        lost TEXT NOT NULL DEFAULT '', capped_at REAL NOT NULL DEFAULT 0);
    CREATE TABLE put_by (host TEXT NOT NULL, notice TEXT, file TEXT NOT NULL, size INTEGER NOT NULL);
    CREATE TABLE bursts (subject TEXT PRIMARY KEY, key TEXT NOT NULL, text TEXT NOT NULL, at REAL NOT NULL);
    CREATE TABLE live_pictures (key TEXT PRIMARY KEY, agent TEXT NOT NULL);
    CREATE TABLE favourites (
        chat INTEGER NOT NULL, topic TEXT NOT NULL, agent TEXT NOT NULL, PRIMARY KEY (chat, topic));
    CREATE TABLE chats (
        chat INTEGER PRIMARY KEY, paused_at REAL NOT NULL DEFAULT 0, paused_until REAL NOT NULL DEFAULT 0,
        cannot_send TEXT NOT NULL DEFAULT '', hears_everything INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE guesses (sender INTEGER PRIMARY KEY, count INTEGER NOT NULL)
"""


def _to_format_2(store: Database) -> None:
    """Facts get tables, ids their hosts, buttons their types, and files a folder."""
    for statement in _NEW_TABLES.split(";"):
        store.run(statement)
    spool = Spool(store.path.with_name(SPOOL))
    _move_facts(store, spool)
    for table, column in (("agents", "agent"), ("cards", "gate")):
        for key, text in store.run(f"SELECT id, {column} FROM {table}").fetchall():
            store.run(f"UPDATE {table} SET {column} = ? WHERE id = ?", _with_host(json.loads(text)), key)
    hosts = set(store.get("hosts", {}))
    for token, text in store.run("SELECT token, action FROM buttons").fetchall():
        if action := _typed_action(json.loads(text), hosts):
            store.run("UPDATE buttons SET action = ? WHERE token = ?", json.dumps(action), token)
        else:
            store.run("DELETE FROM buttons WHERE token = ?", token)
    for (number,) in store.run("SELECT id FROM outbox WHERE length(file)").fetchall():
        spool.put(store.one("SELECT file FROM outbox WHERE id = ?", number))
    store.run("ALTER TABLE outbox DROP COLUMN file")
    store.run("DELETE FROM facts WHERE name IN ('hosts', 'event', 'lost-hosts', 'last-place', 'pile')")


def _with_host(value: Json) -> str:
    """An agent or a gate, whose ids began with HOST~."""
    value["host"], _, value["id"] = value["id"].rpartition("~")
    if "ask" in value:
        value["ask"]["agent"] = value["ask"]["agent"].rpartition("~")[2]
    return json.dumps(value)


def _move_facts(store: Database, spool: Spool) -> None:
    store.run("INSERT INTO machines (host, mark, number) VALUES ('', '', ?)", store.get("event", 0))
    for host, mark in store.get("hosts", {}).items():
        store.run("INSERT INTO machines (host, mark) VALUES (?, ?)", host, mark)
    for name, text in store.run(
        "SELECT name, value FROM facts WHERE name LIKE '%:%' ORDER BY name"
    ).fetchall():
        kind, _, subject = name.partition(":")
        if kind != "name-of":
            _move_fact(store, spool, kind, subject, json.loads(text))
            store.run("DELETE FROM facts WHERE name = ?", name)


def _move_fact(store: Database, spool: Spool, kind: str, subject: str, value: Any) -> None:
    first, _, rest = subject.partition(":")
    if kind in ("retry-after", "cannot-send"):
        store.run("INSERT OR IGNORE INTO chats (chat) VALUES (?)", int(subject))
    match kind:
        case "event-of":
            store.run("UPDATE machines SET number = ? WHERE host = ?", value, subject)
        case "agent-of":
            store.run("INSERT INTO favourites VALUES (?, ?, ?)", int(first), rest, _with_host(value))
        case "live":
            store.run("INSERT INTO live_pictures VALUES (?, ?)", subject, _with_host(value))
        case "burst":
            store.run("INSERT INTO bursts VALUES (?, ?, ?, ?)", f"news of {subject}", *value)
        case "guesses":
            store.run("INSERT INTO guesses VALUES (?, ?)", int(subject), value)
        case "retry-after":
            store.run("UPDATE chats SET paused_at = ?, paused_until = ? WHERE chat = ?", *value, int(subject))
        case "cannot-send":
            store.run("UPDATE chats SET cannot_send = ? WHERE chat = ?", value, int(subject))
        case "overflow" if rest == "tally":  # it sorts after the notices that it counts
            store.run("UPDATE machines SET capped_at = ? WHERE host = ?", value[0], first)
            for _ in range(value[1] - store.one("SELECT count(*) FROM put_by WHERE host = ?", first)):
                store.run("INSERT INTO put_by VALUES (?, NULL, '', 0)", first)
        case "overflow":
            notice = json.loads(value)
            content = base64.urlsafe_b64decode(notice.pop("file"))
            row = first, json.dumps(notice), spool.put(content) if content else "", len(value)
            store.run("INSERT INTO put_by VALUES (?, ?, ?, ?)", *row)


def _project(label: str, hosts: set[str]) -> str:
    host, found, name = label.partition(":")
    return f"{host}~{name}" if found and host in hosts else f"~{label}"


def _typed_action(words: list[str], hosts: set[str]) -> Json | None:
    """None for a button that is best told "too old"."""
    match words:
        case ["command", "unbind", _]:
            return None  # it does not say which agent it stood under
        case ["command", verb, agent] if re.fullmatch(r"(\S+~)?[0-9a-f]{16}", agent) and verb in _ON_AGENTS:
            return {"kind": "agent", "agent": agent, "verb": verb}
        case ["command", name, arguments]:
            return {"kind": "command", "name": name, "arguments": arguments}
        case ["propose", "allowed", project, _, _, value]:
            return {"kind": "propose", **_proposal("continue-run", project, [value.partition("=")[2]], hosts)}
        case ["propose", verb, project, *rest]:
            return {"kind": "propose", **_proposal(verb, project, rest, hosts)}
        case ["show" | "other" as verb, gate]:
            return {"kind": "card", "gate": gate, "verb": verb}
        case ["choose" | "confirm" as verb, gate, choice]:
            return {"kind": "choose", "gate": gate, "choice": choice, "is_confirmed": verb == "confirm"}
        case ["back" | "pick" | "untick" | "done" as verb, gate, question, *option]:
            numbers = {"question": int(question), "option": int(option[0]) if option else 0}
            return {"kind": "question", "gate": gate, "verb": verb, **numbers}
        case ["panel", agent]:
            return {"kind": "agent", "agent": agent, "verb": "panel"}
        case ["own-command", agent, verb]:
            return {"kind": "agent", "agent": agent, "verb": verb}
        case ["join", chat, name, arguments]:
            return {"kind": "join", "chat": int(chat), "then": {"name": name, "arguments": arguments}}
    kind, *values = words
    fields = dict(zip(_FIELDS[kind].split(), values, strict=True))
    if "project" in fields:
        fields["project"] = _project(fields["project"], hosts)
    return {"kind": kind, **fields}


def _proposal(verb: str, project: str, words: list[str], hosts: set[str]) -> Json:
    if project:
        host, _, name = _project(project, hosts).partition("~")
        return {"host": host, "what": {"kind": "in-project", "project": name, "verb": verb, "words": words}}
    if verb.startswith("agent-"):
        host, _, agent = words[0].rpartition("~")
        return {"host": host, "what": {"kind": verb, "agent": agent}}
    host, _, first = _project("".join(words[:1]), hosts).partition("~")
    return {"host": host, "what": {"kind": verb, "words": [*filter(None, [first]), *words[1:]]}}


_ON_AGENTS = ("bind", "screen", "live", "keys", "diff", "stop")
_FIELDS = {
    "retry": "agent turn",
    "key": "agent picture name seen",
    "page": "agent picture back shown",
    "page-text": "agent back",
    "live": "agent picture",
    "send": "held agent",
    "discard": "held",
    "to-card": "held gate question",
    "phases": "project roadmap",
    "phase": "project roadmap title start",
    "item": "project item",
    "file": "project path",
    "topics": "per",
    "leave": "",
    "lock": "",
}

_TO_FORMAT_3 = """
    CREATE TABLE unread (
        key TEXT PRIMARY KEY, chat INTEGER NOT NULL, topic TEXT NOT NULL, at REAL NOT NULL,
        is_hushed INTEGER NOT NULL);
    CREATE TABLE addressees (
        key TEXT PRIMARY KEY, agent TEXT NOT NULL, detail TEXT NOT NULL, at REAL NOT NULL)
    """

_TO_FORMAT_4 = """
    CREATE TABLE pages (key TEXT PRIMARY KEY, project TEXT NOT NULL, action TEXT NOT NULL, at REAL NOT NULL);
    CREATE TABLE recent (
        id INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT NOT NULL UNIQUE, chat INTEGER NOT NULL,
        topic TEXT NOT NULL, at REAL NOT NULL, entry TEXT NOT NULL, is_seen INTEGER NOT NULL)
    """

MIGRATIONS: list[Migration] = [_FORMAT_1, _to_format_2, _TO_FORMAT_3, _TO_FORMAT_4]
