"""What is stored of agents: each session's record, and the marker of each thing typed."""

import time
from contextlib import suppress

from bridge.agents.state.session import Record
from bridge.api.agents import Typed
from bridge.runtime.store import MachineStore

ENDED_KEPT = 100


class AgentStore:
    def __init__(self, store: MachineStore) -> None:
        self._store = store

    def records(self) -> dict[str, Record]:
        rows = self._store.run("SELECT id, agent FROM agents")
        return {agent_id: _with_plain_start(Record.model_validate_json(text)) for agent_id, text in rows}

    def save(self, record: Record) -> None:
        self._store.run("REPLACE INTO agents VALUES (?, ?)", record.agent.id, record.model_dump_json())
        if record.ended_at:
            ended_at = "json_extract(agent, '$.ended_at')"
            oldest = f"SELECT id FROM agents WHERE {ended_at} ORDER BY {ended_at} DESC LIMIT -1 OFFSET ?"
            self._store.run(f"DELETE FROM agents WHERE id IN ({oldest})", ENDED_KEPT)

    def marker(self, request_id: str) -> Typed | None:
        """What came of this request before."""
        marked = self._store.one("SELECT result FROM typed WHERE request = ?", request_id)
        return Typed.model_validate_json(marked) if marked else None

    def mark(self, request_id: str, result: Typed) -> None:
        self._store.run(
            "REPLACE INTO typed VALUES (?, ?, ?)", request_id, time.time(), result.model_dump_json()
        )

    def unmark(self, request_id: str) -> None:
        self._store.run("DELETE FROM typed WHERE request = ?", request_id)


def _with_plain_start(record: Record) -> Record:
    """On macOS, release 0.1 stored a start as `ps` words it, in local time."""
    if ":" in record.started:
        with suppress(ValueError):
            return record.but(started=str(int(time.mktime(time.strptime(record.started.strip())))))
    return record
