"""Delivery Workbench (`dw`), as measured on version 1.15.0."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.api.errors import Gone, Problem
from bridge.api.projects import Happening, Item
from bridge.api.roadmap import START, Offer, Phase, Roadmap, Snapshot, Story
from bridge.projects.code import Code
from bridge.projects.systems.system import Details, Plan, System
from bridge.projects.systems.workbench import (
    approvals,
    changes,
    evidence,
    happenings,
    runs,
    shapes,
    steps,
    stories,
    supervising,
)
from bridge.projects.systems.workbench.runs import PROGRAMS, RUNS
from bridge.projects.systems.workbench.tool import Dw, newer_version

_VERBS = {**changes.VERBS, "step": steps.step, supervising.CONTINUE: supervising.propose}
_OVER = ("complete", "cancelled", "revoked")


class Workbench(System):
    name = "Delivery Workbench"
    verbs = ("flip", "step")
    gates_follow_state = True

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

    def read_code(self) -> Code:
        if self.root.is_dir() and not (self.root / ".githooks/dw").is_file():
            raise Problem("Its dw is missing. At the desk, put .githooks/dw back, or remove the project.")
        return super().read_code()

    def entry_for_runs(self) -> str:
        return (
            "" if supervising.allowed_command(self, f"run-{'0' * 24}") else supervising.allow_list_entry(self)
        )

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
        return runs.ledgers(self.root, RUNS) + runs.ledgers(self.root, PROGRAMS)

    def state_files(self) -> list[Path]:
        return [self.root / "pm/roadmap", self.root / ".git/logs/HEAD", *self._ledgers()]

    async def waiting(self) -> dict[str, Plan]:
        asked, finished = await asyncio.gather(approvals.waiting(Dw(self)), stories.with_evidence(Dw(self)))
        return asked | finished

    async def gate(self, subject: str) -> Plan:
        first = subject.split()[0]
        if first == stories.EVIDENCE:
            return await super().gate(subject)
        if plan := (await approvals.requests(Dw(self), first)).get(subject):
            return plan
        raise Gone("This no longer waits: it was decided, paused or has expired.")

    async def propose(self, verb: str, words: Sequence[str]) -> Plan | Item:
        return await (_VERBS[verb](Dw(self), words) if verb in _VERBS else super().propose(verb, words))

    async def details(self, story: Story) -> Details:
        return await stories.details(Dw(self), story)

    async def begin(self, story: Story) -> tuple[str, Plan | None]:
        return await stories.begin(Dw(self), story)

    async def evidence_request(self, story: Story) -> str:
        return stories.evidence_request(story)

    async def snapshot(self) -> Snapshot:
        dw = Dw(self)
        state, programs = await asyncio.gather(dw.json(shapes.State, "state"), runs.listed(dw, "program"))
        roadmaps = await asyncio.gather(*(_roadmap(dw, project) for project in state.projects))
        offers = [Offer(label="What next?", verb=START)] * any(roadmap.next_story for roadmap in roadmaps)
        if roadmaps:
            offers += [Offer(label="Move a story…", verb="flip"), Offer(label="Next step…", verb="step")]
        every = state.orchestration_runs.runs + programs
        live = [run for run in every if not run.expired and run.state not in _OVER]
        facts = [
            newer_version(self.root),
            *(f"The {runs.title(run)} is {run.state.replace('-', ' ')}" for run in live),
        ]
        return Snapshot(
            roadmaps=tuple(roadmaps),
            facts=tuple(filter(None, facts)),
            offers=(*offers, *(offer for run in live for offer in self._offers_for(run))),
            endings=await runs.endings(dw, every),
        )

    def _offers_for(self, run: shapes.RunSummary) -> Iterator[Offer]:
        if run.state not in ("blocked", "awaiting-certification", "unreadable"):
            action = "resume" if run.state == "paused" else "pause"
            yield Offer(
                label=f"{action.title()} {runs.title(run)}", verb=f"{action}-run", words=(run.run_id,)
            )
        if run.state == "active" and supervising.allowed_command(self, run.run_id):
            yield Offer(label=f"Continue {runs.title(run)}", verb=supervising.CONTINUE, words=(run.run_id,))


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
                stories=tuple(
                    _story(slug, story) for story in project.stories if story.phase == phase.number
                ),
                note=f"paused: {paused[phase.number]}" if phase.number in paused else "",
                offers=offers if phase.status == "open" else (),
            )
        )
    roadmap = Roadmap(name=slug, phases=tuple(phases), facts=(evidence.in_plain_words(status.summary),))
    if story := project.next_story:
        return roadmap.but(
            facts=(*roadmap.facts, f"Next: {story.story_id} {story.title}"), next_story=story.story_id
        )
    return roadmap


def _story(slug: str, story: shapes.Story) -> Story:
    status, _, note = story.status.partition(" ")
    stage = changes.STAGES.get(status, "todo")
    note = note.removeprefix("(").removesuffix(")")
    place = slug, str(story.phase), story.story_id
    return Story(id=story.story_id, title=story.title, status=status, stage=stage, note=note, place=place)
