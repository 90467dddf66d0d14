"""The last reading of each project's state. It is kept across restarts, and repeated only for a reason."""

import asyncio
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bridge.api.errors import Problem
from bridge.api.projects import Happening
from bridge.api.roadmap import Snapshot
from bridge.api.values import Value
from bridge.gates import rules
from bridge.projects.code import walk
from bridge.projects.news import News
from bridge.projects.store import ProjectStore
from bridge.projects.systems.system import System, explained
from bridge.runtime.stamps import stamp
from bridge.runtime.store import MachineStore
from bridge.runtime.tasks import log

SLOW_SECONDS = 3
READING_FORMAT = 2


class Reading(Value):
    mark: str
    at: float
    snapshot: Snapshot


class Survey(NamedTuple):
    mark: str  # changes when a reading might
    folders: set[str]


def survey(system: System) -> Survey:
    # A reading that an older gonogo stored may lack what this one shows.
    mark: list[object] = [READING_FORMAT, stamp(system.home.config), system.approved]
    folders = set()
    for path in walk([*system.state_files(), *system.code()]):
        if os.path.isdir(path):
            folders.add(path)  # its own stamp would change with each __pycache__
        else:
            folders.add(os.path.dirname(path))
            mark.append((path, stamp(path)))
    return Survey(rules.fingerprint(mark), folders)


class Readings:
    def __init__(self, store: MachineStore, news: News) -> None:
        self._store = store
        self._projects = ProjectStore(store)
        self._news = news
        self._last: dict[str, Reading] = {}
        self._turn: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._since: dict[str, float] = {}
        self._failed: dict[str, str] = {}
        self._tasks: set[asyncio.Task[Reading]] = set()

    def last(self, name: str) -> Reading | None:
        if name not in self._last and (stored := self._projects.reading(name)):
            self._last[name] = Reading.model_validate_json(stored)
        return self._last.get(name)

    def forget(self, name: str) -> None:
        self._last.pop(name, None)
        self._failed.pop(name, None)

    def trouble(self, name: str) -> str:
        slow = name in self._since and time.monotonic() - self._since[name] >= SLOW_SECONDS * 0.9
        return "slow to answer" if slow else self._failed.get(name, "")

    def holds(self, name: str, mark: str) -> Reading | None:
        last = self.last(name)
        return last if last and last.mark == mark and name not in self._failed else None

    def read(self, system: System, afresh: bool = False) -> asyncio.Task[Reading]:
        """It goes on whether or not anyone waits for it. `trouble` tells of a failure."""
        task = asyncio.create_task(self._read(system, afresh))
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Reading]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and not isinstance(error := task.exception(), Problem | None):
            log.error("Could not read a project.", exc_info=error)

    async def _read(self, system: System, afresh: bool) -> Reading:
        name, asked_at = system.project, time.time()
        if not afresh and (last := self.holds(name, (await asyncio.to_thread(survey, system)).mark)):
            return last
        async with self._turn[name]:
            mark = (await asyncio.to_thread(survey, system)).mark
            if (last := self.holds(name, mark)) and (not afresh or last.at >= asked_at):
                return last
            self._since[name], at = time.monotonic(), time.time()
            try:
                await system.check_code()
                reading = Reading(mark=mark, at=at, snapshot=await explained(system.snapshot()))
            except Problem as problem:
                self._failed[name] = str(problem)
                raise
            finally:
                del self._since[name]
            self._failed.pop(name, None)
            self._save(system, reading)
            return reading

    def _save(self, system: System, reading: Reading) -> None:
        name, before = system.project, self.last(system.project)
        with self._store.transaction():
            self._projects.set_reading(name, reading.model_dump_json())
            if before and before.snapshot.roadmaps:
                moves = list(_moves(before.snapshot, reading.snapshot))
                self._news.tell(name, self._unlogged(system, moves) if system.logs_moves else moves)
            if before and "endings" in before.snapshot.model_fields_set:  # or an older gonogo read it
                self._news.tell(name, _new_endings(before.snapshot, reading.snapshot))
        self._last[name] = reading

    def _unlogged(self, system: System, moves: list[Happening]) -> list[Happening]:
        """Those that were made by editing its files."""
        logged = [event.text for event in self._news.latest(system)] if moves else []

        def is_logged(move: Happening) -> bool:
            last = next(
                (text for text in reversed(logged) if re.match(rf"{re.escape(move.story)}: .*→", text)), ""
            )
            return move.text.partition("→")[2] in last

        return [move for move in moves if move.story and not is_logged(move)]


def _moves(before: Snapshot, after: Snapshot) -> Iterator[Happening]:
    was = {story.id: story.status for story in before.stories}
    for story in after.stories:
        if story.id not in was:
            yield Happening(text=f"{story.id} {story.title} created ({story.status})")
        elif was[story.id] != story.status:
            yield Happening(text=f"{story.id}: {was[story.id]} → {story.status}", story=story.id)


def _new_endings(before: Snapshot, after: Snapshot) -> list[Happening]:
    told = {ending.id for ending in before.endings}
    return [
        Happening(text=one.words, ring=True, failed=one.failed) for one in after.endings if one.id not in told
    ]
