"""Projects' events: kept for `/events`, and told to the chat once."""

import json
import time
from collections.abc import Sequence

from bridge.api.machine import Highlight, Notice
from bridge.api.projects import Happening
from bridge.projects.cursor import Cursor, advance
from bridge.projects.store import ProjectStore
from bridge.projects.systems.system import System
from bridge.runtime.store import MachineStore
from bridge.secrets.excerpts import first_words

KEPT_EVENTS = 30
TOLD_EVENTS = 100
EVENT_CHARACTERS = 400


class News:
    def __init__(self, store: MachineStore) -> None:
        self._store = store
        self._projects = ProjectStore(store)

    def follow(self, system: System, quietly: bool = False) -> None:
        """Takes in what its log has gained. The message and the bookmark are stored together."""
        stored = self._projects.cursor(system.project)
        if stored is None or (log := system.log()) is None:
            return
        offset, known = json.loads(stored)
        before = Cursor(offset, tuple(map(tuple, known)))
        lines, after = advance(log, before)
        if after != before:
            told = list(system.describe(lines[-KEPT_EVENTS:] if quietly else lines))
            with self._store.transaction():
                self._projects.set_cursor(system.project, json.dumps(after))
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
        highlights = tuple(
            Highlight(text=first_words(one.text, EVENT_CHARACTERS), story=one.story, failed=one.failed)
            for one in (*urgent, *late)
            if one.story or one.ring or one.failed
        )
        notice = Notice(who=project, project=project, text="\n".join(rows), ring=ring, highlights=highlights)
        with self._store.transaction():
            self._keep(project, late)
            self._store.publish(notice)

    def _keep(self, project: str, happenings: Sequence[Happening]) -> None:
        for happening in happenings[-KEPT_EVENTS:]:
            text = first_words(happening.text, EVENT_CHARACTERS)
            self._projects.add_happening(project, happening.at or time.time(), text)
        self._projects.keep_happenings(project, KEPT_EVENTS)

    def latest(self, system: System) -> tuple[Happening, ...]:
        self.follow(system)
        kept = self._projects.happenings(system.project)
        if kept or (log := system.log()) is None:
            return kept
        return tuple(system.describe(advance(log, Cursor())[0][-KEPT_EVENTS:]))  # it was never added
