"""Projects' events: kept for `/events`, and told to the chat once."""

import json
import time
from collections.abc import Sequence

from bridge.api.machine import Notice
from bridge.api.projects import Happening
from bridge.projects.cursor import Cursor, advance
from bridge.projects.systems.system import System
from bridge.runtime.store import MachineStore
from bridge.secrets.excerpts import first_words

KEPT_EVENTS = 30
TOLD_EVENTS = 100
EVENT_CHARACTERS = 400


class News:
    def __init__(self, store: MachineStore) -> None:
        self._store = store

    def follow(self, system: System, quietly: bool = False) -> None:
        """Takes in what its log has gained. The message and the bookmark are stored together."""
        stored = self._store.one("SELECT cursor FROM projects WHERE name = ?", system.project)
        if stored is None or (log := system.log()) is None:
            return
        offset, known = json.loads(stored)
        before = Cursor(offset, tuple(map(tuple, known)))
        lines, after = advance(log, before)
        if after != before:
            told = list(system.describe(lines[-KEPT_EVENTS:] if quietly else lines))
            with self._store.transaction():
                query = "UPDATE projects SET cursor = ? WHERE name = ?"
                self._store.run(query, json.dumps(after), system.project)
                (self._keep if quietly else self.tell)(system.project, told)

    def tell(self, project: str, happenings: Sequence[Happening]) -> None:
        if not happenings:
            return
        early, late = happenings[:-TOLD_EVENTS], happenings[-TOLD_EVENTS:]
        urgent = [happening for happening in early if happening.ring][-TOLD_EVENTS:]
        rows = [first_words(happening.text, EVENT_CHARACTERS) for happening in (*urgent, *late)]
        if left_out := len(early) - len(urgent):
            rows.insert(0, f"{left_out:,} earlier events are left out")
        ring = any(happening.ring for happening in happenings)
        with self._store.transaction():
            self._keep(project, late)
            self._store.publish(Notice(who=project, project=project, text="\n".join(rows), ring=ring))

    def _keep(self, project: str, happenings: Sequence[Happening]) -> None:
        for happening in happenings[-KEPT_EVENTS:]:
            row = (project, happening.at or time.time(), first_words(happening.text, EVENT_CHARACTERS))
            self._store.run("INSERT INTO happenings VALUES (?, ?, ?)", *row)
        newest = "SELECT rowid FROM happenings WHERE project = ?1 ORDER BY rowid DESC LIMIT ?2"
        query = f"DELETE FROM happenings WHERE project = ?1 AND rowid NOT IN ({newest})"
        self._store.run(query, project, KEPT_EVENTS)

    def latest(self, system: System) -> tuple[Happening, ...]:
        self.follow(system)
        query = "SELECT at, text FROM happenings WHERE project = ? ORDER BY rowid"
        kept = tuple(Happening(at=at, text=text) for at, text in self._store.run(query, system.project))
        if kept or (log := system.log()) is None:
            return kept
        return tuple(system.describe(advance(log, Cursor())[0][-KEPT_EVENTS:]))  # it was never added
