"""The projects, as one part of a machine."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bridge.agents.handlers import Agents
from bridge.agents.running import Running
from bridge.api.captures import Changes, ReadChanges
from bridge.api.errors import Problem
from bridge.api.machine import Handlers
from bridge.api.projects import (
    FindFile,
    Found,
    Happenings,
    Item,
    ProjectState,
    ReadEvents,
    ReadItem,
    ReadState,
)
from bridge.api.proposals import InProject, NewProject
from bridge.api.roadmap import Offer, Project, Snapshot
from bridge.gates.keeper import Keeper, Proposal
from bridge.projects import workers
from bridge.projects.approvals import ProjectGates, Subject
from bridge.projects.news import News
from bridge.projects.readings import SLOW_SECONDS, Reading, Readings
from bridge.projects.registry import Registry
from bridge.projects.stories import Stories
from bridge.projects.systems.plain import PlainGit
from bridge.projects.systems.system import Paused, System
from bridge.projects.watch import Watch
from bridge.repo import diffs, fetch
from bridge.runtime.home import Home, short_path
from bridge.runtime.store import MachineStore
from bridge.secrets import env_files
from bridge.secrets.excerpts import free_name

AGED_SECONDS = 10
BRING_BACK = "bring-back"


class Projects:
    def __init__(self, keeper: Keeper, store: MachineStore, home: Home, agents: Agents) -> None:
        self._home = home
        self._agents = agents
        self._registry = Registry(store, home)
        self._news = News(store)
        self._readings = Readings(store, self._news)
        self._stories = Stories(self._readings, agents, self._agents_in)
        self._gates = ProjectGates(keeper, store, home, self._registry, self._stories, agents.desk)
        self._watch = Watch(self._registry, self._gates, self._readings, self._news)
        self.handlers: Handlers = {
            ReadState: self._state,
            ReadItem: self._item,
            ReadEvents: self._events,
            FindFile: self._file,
            ReadChanges: self._changes,
        }

    async def run(self) -> None:
        await self._watch.run()

    def look_again(self) -> None:
        self._watch.wake.set()

    def list(self) -> tuple[Project, ...]:
        """From memory, so that no project can hold it up."""
        return tuple(self._describe(*found) for found in self._all().values())

    async def propose(self, what: InProject | NewProject) -> Proposal | Item | None:
        if isinstance(what, NewProject):
            return await self._gates.propose("", what.kind, what.words)
        if what.verb == BRING_BACK:
            await self._gates.bring_back(what.project)
        elif what.project in self._registry.systems():
            result = await self._gates.propose(what.project, what.verb, what.words)
            if isinstance(result, Item) and result.story:
                page = await self._item("", ReadItem(project=what.project, id=result.story))
                return page.but(facts=(*result.facts, *page.facts))
            return result
        else:  # it says why it cannot
            await self._find(what.project)[0].propose(what.verb, what.words)
        return None

    def _all(self) -> dict[str, tuple[System, set[str]]]:
        """Each with the ids of its agents. An agent's repository counts as plain git until it is added."""
        found = {name: (system, set[str]()) for name, system in self._registry.systems().items()}
        names = {system.root: name for name, (system, _) in found.items()}
        for running in self._agents.registry.running.values():
            root = workers.root_of(running.agent, names)
            if root and root not in names and not Path.home().is_relative_to(root):
                system = PlainGit(root, self._home)
                system.project = free_name(root.name, found)
                names[root] = system.project
                found[system.project] = system, set()
            if root in names:
                found[names[root]][1].add(running.agent.id)
        return found

    def _find(self, name: str) -> tuple[System, set[str]]:
        if found := self._all().get(name):
            return found
        raise Problem(f"{name} is no longer one of the projects. See /projects.")

    def _describe(self, system: System, agents: set[str]) -> Project:
        name = system.project
        reading = self._readings.last(name)
        snapshot = reading.snapshot if reading else Snapshot(headline="" if system.cheap else "not read yet")
        stages = Counter(story.stage for story in snapshot.stories)
        return Project(
            id=name,
            name=name,
            folder=short_path(system.root),
            system=system.name,
            trouble=self._gates.trouble.get(name) or self._readings.trouble(name),
            headline=snapshot.headline,
            stories=stages.total(),
            done=stages["done"],
            blocked=stages["blocked"],
            set_aside=self._gates.held(name),
            agents=tuple(sorted(agents)),
            verbs=system.verbs,
        )

    async def _read(self, system: System, afresh: bool = False) -> Reading:
        """A slow project goes on being read, and meanwhile its last reading stands in."""
        name = system.project
        reading = self._readings.read(system, afresh or system.cheap)
        await asyncio.wait([reading], timeout=None if afresh else SLOW_SECONDS)
        if not reading.done():
            return self._readings.last(name) or Reading(mark="", at=0, snapshot=Snapshot())
        try:
            return reading.result()
        except Paused:
            await self._gates.bring_back(name, Subject(name, "code"))
            raise
        except Problem as problem:
            raise Problem(f"{name} cannot be read. {problem}") from problem

    def _agents_in(self, system: System) -> Sequence[Running]:
        return self._running(self._find(system.project)[1])

    def _running(self, agents: set[str]) -> Sequence[Running]:
        return [running for running in self._agents.registry.running.values() if running.agent.id in agents]

    async def _state(self, request_id: str, request: ReadState) -> ProjectState:
        system, agents = self._find(request.project)
        reading = await self._read(system, request.afresh)
        project, snapshot = self._describe(system, agents), reading.snapshot
        if project.set_aside:
            back = Offer(label=f"Show {project.set_aside} held", verb=BRING_BACK)
            snapshot = snapshot.but(offers=(back, *snapshot.offers))
        aged = time.time() - reading.at > AGED_SECONDS or bool(self._readings.trouble(project.name))
        working = tuple(workers.worker(running.record, snapshot.stories) for running in self._running(agents))
        return ProjectState(project=project, snapshot=snapshot, workers=working, aged=aged)

    async def _item(self, request_id: str, request: ReadItem) -> Item:
        system, _ = self._find(request.project)
        snapshot = (await self._read(system)).snapshot
        story = next((story for story in snapshot.stories if story.id == request.id), None)
        if story is None:
            return await system.show(request.id)
        return await self._stories.page(system, snapshot, story)

    async def _events(self, request_id: str, request: ReadEvents) -> Happenings:
        system = self._find(request.project)[0]
        return Happenings(latest=self._news.latest(system))

    async def _file(self, request_id: str, request: FindFile) -> Found:
        env_files.watch(root := self._find(request.project)[0].root)
        return await fetch.find(root, request.path, self._home)

    async def _changes(self, request_id: str, request: ReadChanges) -> Changes:
        if request.project:
            name, folder = request.project, self._find(request.project)[0].root
        else:
            record = self._agents.registry.find(request.agent).record
            name, folder = record.agent.name, Path(record.folder)
        env_files.watch(folder)
        return await diffs.read(
            name, folder, self._home.state, request.view, diffs.Wanted(request.paths, request.start)
        )
