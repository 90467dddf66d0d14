"""Levain, written from its source. It has never been run against a real install."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.api.errors import Problem
from bridge.api.projects import Happening, Item
from bridge.api.roadmap import SHOW, Offer, Phase, Roadmap, Snapshot, Stage, Story
from bridge.projects.systems.levain import cards, changes, happenings, tool
from bridge.projects.systems.levain.tool import ORCH, REGISTRY, Install
from bridge.projects.systems.system import Details, Plan
from bridge.secrets.excerpts import tail

PREVIEW = "dry run"
_PIPELINE: dict[str, Stage] = {
    **dict.fromkeys(("draft", "ready"), "todo"),
    **dict.fromkeys(("active", "verify", "testing", "accept"), "doing"),
    **dict.fromkeys(changes.FINISHED, "done"),
}


class Levain(Install):
    name = "Levain"
    verbs = ("step", "bug")
    logs_moves = False
    drives_itself = True

    def is_here(self) -> bool:
        return bool(self.role())

    def log(self) -> Path:
        return self.root / ORCH / "events.log"

    def describe(self, lines: Sequence[bytes]) -> Iterator[Happening]:
        return happenings.describe(lines)

    def state_files(self) -> list[Path]:
        named = (REGISTRY, f"{ORCH}/daemon.pid", ".git/HEAD")
        return [*(self.root / name for name in named), *cards.gate_files(self.root)]

    def gate_files(self) -> list[Path]:
        found = cards.gate_files(self.root)
        plans = [cards.context_file(self.root, tool.values(tool.read(path))) for path in found]
        branches = (f".git/refs/heads/{branch}" for branch in sorted(set(cards.PROMOTIONS.values())))
        # What decides whether an open gate still fits.
        others = [REGISTRY, ".git/HEAD", ".git/packed-refs", *branches, *filter(None, plans)] if found else []
        return [*(self.root / name for name in (ORCH, f"{ORCH}/gates", *others)), *found]

    async def waiting(self) -> dict[str, Plan]:
        return await cards.waiting(self)

    async def propose(self, verb: str, words: Sequence[str]) -> Plan | Item:
        if verb not in changes.VERBS:
            return await super().propose(verb, words)
        tool.writable(self.root)
        return await changes.VERBS[verb](self, words)

    async def details(self, story: Story) -> Details:
        labels = {"hold": "Hold", "release-hold": "Release hold"}
        offers = tuple(Offer(label=label, verb=verb, words=(story.id,)) for verb, label in labels.items())
        return Details(offers=() if story.stage == "done" else offers)

    async def show(self, item: str) -> Item:
        if item != PREVIEW:
            return await super().show(item)
        ran = await tool.call(self, "lv-orchestrate.sh", "--sweep", "--dry-run")
        if ran.status != 0:
            raise Problem(f"The dry run failed: {tail(ran.err) or 'no answer'}")
        return Item(title="What the next sweep would do", text=tail(ran.out))

    async def snapshot(self) -> Snapshot:
        headline = "daemon running" if await tool.daemon_runs(self) else "daemon off"
        offers = (
            Offer(label="Dry run", verb=SHOW, words=(PREVIEW,)),
            Offer(label="Drive a plan…", verb="step"),
            Offer(label="File a bug…", verb="bug"),
        )
        if why := tool.off_develop(self.root):  # the registry of another branch is not the truth
            return Snapshot(headline=f"{headline} · not on develop", facts=(why,), offers=offers[:1])
        gated = {
            tool.number(path.stem): tool.values(tool.read(path)).get("GATE_NAME", "a gate")
            for path in cards.gate_files(self.root)
        }
        by_state: dict[str, list[Story]] = {state: [] for state in _PIPELINE}
        for row in tool.registry(self.root):
            gate = gated.get(tool.number(row.id))
            notes = [gate and f"waits at {gate}", row.priority, row.needs and f"needs {row.needs}"]
            stage = "blocked" if gate else _PIPELINE.get(row.state, "todo")
            story = Story(
                id=row.id, title=row.slug, status=row.state, stage=stage, note=", ".join(filter(None, notes))
            )
            by_state.setdefault(row.state, []).append(story)
        phases = tuple(Phase(title=state, stories=tuple(found)) for state, found in by_state.items() if found)
        return Snapshot(roadmaps=(Roadmap(phases=phases, pipeline=True),), headline=headline, offers=offers)
