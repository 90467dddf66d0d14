"""Follows the projects' files. A resting project starts no process, and none waits for another."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bridge.api.errors import Problem
from bridge.projects.approvals import ProjectGates
from bridge.projects.news import News
from bridge.projects.readings import Readings, survey
from bridge.projects.registry import Registry
from bridge.projects.systems.system import Paused, System
from bridge.runtime.stamps import stamp
from bridge.runtime.tasks import log, spawn, until_a_tick, wait

GLANCE_SECONDS = 2  # the safety net under file events, for logs and gates
SURVEY_SECONDS = 60  # the same for states, and the pause before a failed reading is tried again
# Changes are gathered until they pause for the first, at most for the second. With a shorter pause, a file
# that `tool > file` is writing would be read while it is empty.
QUIET_MS, BURST_MS = 100, 250


class Follower:
    """One project. Its log, its gates and its state each go at their own pace."""

    def __init__(self, system: System, watch: Watch) -> None:
        self.system = system
        self.folders: set[str] = set()
        self._watch = watch
        self._log_mark: object = None
        self._gates_mark: object = None
        self._state_mark = ""
        self._failed = False
        self._gates, self._state = asyncio.Event(), asyncio.Event()
        self._surveyed_at = time.monotonic()
        self._state.set()
        jobs = ((self._gates, self._read_gates), (self._state, self._read_state))
        self.tasks = [asyncio.create_task(self._repeat(*job)) for job in jobs]

    def glance(self, touched: bool) -> None:
        if time.monotonic() - self._surveyed_at > SURVEY_SECONDS:
            self._surveyed_at, touched = time.monotonic(), True
            if self._failed:
                self._failed, self._gates_mark, self._state_mark = False, None, ""
        events, files = self.system.log(), self.system.gate_files()
        if events and (now := stamp(events)) != self._log_mark:
            self._log_mark = now
            self._watch_also({str(events.parent)})
            self._watch.news.follow(self.system)
        if (mark := [stamp(path) for path in (self.system.home.config, *files)]) != self._gates_mark:
            self._gates_mark = mark
            self._watch_also({str(path.parent) for path in (events, *files) if path})
            self._gates.set()
        if touched:
            self._state.set()

    def _watch_also(self, folders: set[str]) -> None:
        if new := {folder for folder in folders - self.folders if os.path.isdir(folder)}:
            self.folders |= new
            self._watch.wake.set()

    async def _repeat(self, due: asyncio.Event, job: Callable[[], Awaitable[None]]) -> None:
        while await due.wait():
            due.clear()
            try:
                await job()
            except Paused:
                self._gates.set()
            except Problem:
                self._failed = True  # the board says so
            except Exception:
                log.exception("Could not read %s.", self.system.project)

    async def _read_gates(self) -> None:
        if not await self._watch.gates.refresh(self.system.project):
            self._failed = True

    async def _read_state(self) -> None:
        mark, folders = await asyncio.to_thread(survey, self.system)
        self._watch_also(folders)
        if mark == self._state_mark:
            return
        if self._state_mark and self.system.gates_follow_state:
            self._gates.set()
        self._state_mark, name = mark, self.system.project
        if not self._watch.readings.holds(name, mark):
            # A turn lasts a second at most: enough to spread the load, too short to hold anyone up.
            async with self._watch.turns:
                await asyncio.wait([reading := self._watch.readings.read(self.system)], timeout=1)
            await asyncio.wait([reading])  # a shield would log its failure, once this had been cancelled
            reading.result()
        if name in self._watch.gates.trouble:  # its cause may have been mended too
            self._gates.set()


class Watch:
    def __init__(self, registry: Registry, gates: ProjectGates, readings: Readings, news: News) -> None:
        self._registry = registry
        self.gates = gates
        self.readings = readings
        self.news = news
        self.wake = gates.changed
        self.turns = asyncio.Semaphore(max(4, os.cpu_count() or 0))
        self._followers: dict[str, Follower] = {}
        self._touched: set[str] = set()

    async def run(self) -> None:
        watched: set[str] = set()
        stop = asyncio.Event()
        for removed in self.gates.projects_with_cards() - self._registry.systems().keys():
            spawn(self.gates.refresh(removed))
        try:
            while True:
                self.wake.clear()
                self._glance()
                folders = {folder for follower in self._followers.values() for folder in follower.folders}
                if folders != watched:
                    stop.set()
                    fresh, watched, stop = folders - watched, folders, asyncio.Event()
                    spawn(self._listen(folders, fresh, stop))
                await wait(self.wake, until_a_tick(GLANCE_SECONDS))
        finally:
            stop.set()
            for name in list(self._followers):
                self._drop(name)

    async def _listen(self, folders: set[str], fresh: set[str], stop: asyncio.Event) -> None:
        from watchfiles import awatch

        await asyncio.sleep(0.02)  # at the start, every project brings its own folders
        present = [folder for folder in folders if os.path.isdir(folder)]
        if stop.is_set() or not present:
            return
        # What changed before the watch began gives no event.
        asyncio.get_running_loop().call_later(0.1, self._touch, fresh)
        # A folder may vanish, or the system may be out of watches. The safety net remains.
        with suppress(OSError, RuntimeError):
            async for changes in awatch(
                *present,
                watch_filter=None,
                recursive=False,
                step=QUIET_MS,
                debounce=BURST_MS,
                stop_event=stop,
            ):
                self._touch({os.path.dirname(path) for _, path in changes})

    def _touch(self, folders: set[str]) -> None:
        self._touched |= folders
        self.wake.set()

    def _glance(self) -> None:
        projects, touched = self._registry.systems(), self._touched
        self._touched = set()
        for name in [
            name for name, follower in self._followers.items() if projects.get(name) is not follower.system
        ]:
            self._drop(name)
            self.readings.forget(name)
            spawn(self.gates.refresh(name))
        for name, system in projects.items():
            if name not in self._followers:
                self._followers[name] = Follower(system, self)
            follower = self._followers[name]
            try:
                follower.glance(not touched.isdisjoint(follower.folders))
            except (Problem, OSError) as problem:
                self.gates.trouble[name] = str(problem)

    def _drop(self, name: str) -> None:
        for task in self._followers.pop(name).tasks:
            task.cancel()
