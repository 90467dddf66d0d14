"""Delivery Workbench (`dw`), as measured on version 1.15.0."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.api.errors import Gone, Problem
from bridge.api.projects import Happening
from bridge.api.roadmap import Offer, Phase, Roadmap, Snapshot, Story
from bridge.projects.systems.system import Plan, System
from bridge.projects.systems.workbench import approvals, changes, happenings, shapes
from bridge.projects.systems.workbench.approvals import PROGRAMS, RUNS
from bridge.projects.systems.workbench.tool import Dw

_OVER = ("complete", "cancelled", "revoked")


class Workbench(System):
    name = "Delivery Workbench"
    verbs = ("flip", "step")

    def is_here(self) -> bool:
        if not (self.root / ".githooks/dw").is_file():
            return False
        if not (self.root / ".git").is_dir():
            raise Problem(
                f"dw records nothing in a linked worktree such as {self.root}. Add the main checkout."
            )
        return True

    def code(self) -> list[Path]:
        # dw prefers a copy of itself in lib/, and puts whichever folder it uses first on its import path.
        if (self.root / "lib/dw_pmo/__init__.py").exists():
            return [self.root / ".githooks", self.root / "lib"]
        return [self.root / ".githooks"]

    def log(self) -> Path:
        return self.root / ".git/pmo-events.jsonl"

    def describe(self, lines: Sequence[bytes]) -> Iterator[Happening]:
        return map(happenings.describe, lines)

    def gate_files(self) -> list[Path]:
        folders = [
            path for name in (RUNS, PROGRAMS) for path in ((self.root / name).parent, self.root / name)
        ]
        return [*folders, *self._ledgers()]

    def _ledgers(self) -> list[Path]:
        return approvals.ledgers(self.root, RUNS) + approvals.ledgers(self.root, PROGRAMS)

    def state_files(self) -> list[Path]:
        return [self.root / "pm/roadmap", self.root / ".git/logs/HEAD", *self._ledgers()]

    async def waiting(self) -> dict[str, Plan]:
        return await approvals.waiting(Dw(self))

    async def gate(self, subject: str) -> Plan:
        if plan := (await approvals.requests(Dw(self), subject.split()[0])).get(subject):
            return plan
        raise Gone("This no longer waits: it was decided, paused or has expired.")

    async def propose(self, verb: str, words: Sequence[str]) -> Plan:
        return await (
            changes.VERBS[verb](Dw(self), words) if verb in changes.VERBS else super().propose(verb, words)
        )

    def offers(self, story: Story) -> tuple[Offer, ...]:
        others = [status for status in changes.STATUSES if status != story.status]
        return tuple(Offer(label=f"→ {status}", verb="flip", words=(story.id, status)) for status in others)

    async def snapshot(self) -> Snapshot:
        dw = Dw(self)
        state, programs = await asyncio.gather(
            dw.json(shapes.State, "state"), approvals.listed(dw, "program")
        )
        roadmaps = await asyncio.gather(*(_roadmap(dw, project) for project in state.projects))
        offers = []
        if roadmaps:
            offers += [Offer(label="Flip a story…", verb="flip"), Offer(label="Next step…", verb="step")]
        runs = [
            run
            for run in state.orchestration_runs.runs + programs
            if not run.expired and run.state not in _OVER
        ]
        facts = []
        for run in runs:
            what = f"program {run.program}" if run.program else f"run on {run.story}"
            facts.append(f"The {what} is {run.state}")
            if run.state not in ("blocked", "awaiting-certification", "unreadable"):
                action = "resume" if run.state == "paused" else "pause"
                offers.append(
                    Offer(label=f"{action.title()} {what}", verb=f"{action}-run", words=(run.run_id,))
                )
            if run.state == "active" and (goes_on := approvals.continuation(dw, run.run_id)):
                offers.append(goes_on)
        return Snapshot(roadmaps=tuple(roadmaps), facts=tuple(facts), offers=tuple(offers))


async def _roadmap(dw: Dw, project: shapes.Project) -> Roadmap:
    slug = project.slug
    holds, status = await asyncio.gather(
        dw.json(shapes.Holds, "holds", slug), dw.json(shapes.Status, "status", slug)
    )
    paused = {paused.phase: paused.note for paused in holds.paused_phases}
    phases = []
    for phase in project.phases:
        place, action = (slug, str(phase.number)), "resume" if phase.number in paused else "pause"
        offers = (
            Offer(label="New story…", verb="story", words=place),
            Offer(label=f"{action.title()} phase", verb=f"{action}-phase", words=place),
        )
        phases.append(
            Phase(
                title=phase.title,
                stories=tuple(_story(story) for story in project.stories if story.phase == phase.number),
                note=f"paused: {paused[phase.number]}" if phase.number in paused else "",
                offers=offers if phase.status == "open" else (),
            )
        )
    upcoming = [f"Next: {story.story_id} {story.title}" for story in [project.next_story] if story]
    return Roadmap(
        name=slug, phases=tuple(phases), facts=(status.summary[:1].upper() + status.summary[1:], *upcoming)
    )


def _story(story: shapes.Story) -> Story:
    status, _, note = story.status.partition(" ")
    stage = changes.STAGES.get(status, "todo")
    note = note.removeprefix("(").removesuffix(")")
    return Story(id=story.story_id, title=story.title, status=status, stage=stage, note=note)
