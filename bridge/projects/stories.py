"""A story of any system: its page, and putting an agent on it."""

import asyncio
import uuid
from collections.abc import Callable, Sequence

from bridge.agents.handlers import Agents
from bridge.agents.launcher import Launch
from bridge.agents.running import Running
from bridge.api.errors import Gone, Problem, Refused
from bridge.api.projects import Item
from bridge.api.roadmap import START, Offer, Snapshot, Story
from bridge.api.values import APPROVE, CANCEL, Ask, Decision, Outcome, State
from bridge.gates import rules
from bridge.projects import workers
from bridge.projects.readings import SLOW_SECONDS, Readings
from bridge.projects.systems.system import ASK_FOR_EVIDENCE, Details, Plan, System, explained

ANOTHER = "?"  # in place of a kind of agent
OFFERED = 10
_STATES = {"waiting": "waits for you"}


class Stories:
    def __init__(
        self, readings: Readings, agents: Agents, agents_in: Callable[[System], Sequence[Running]]
    ) -> None:
        self._readings = readings
        self._agents = agents
        self._agents_in = agents_in
        self.verbs = {START: self._start, ASK_FOR_EVIDENCE: self._ask_for_evidence}

    def _on(self, system: System, snapshot: Snapshot, story: Story) -> list[Running]:
        stories = snapshot.stories
        return [
            one for one in self._agents_in(system) if workers.worker(one.record, stories).story == story.id
        ]

    async def page(self, system: System, snapshot: Snapshot, story: Story) -> Item:
        is_whole = True
        try:
            details = await asyncio.wait_for(explained(system.details(story)), SLOW_SECONDS)
        except TimeoutError:
            details = Details(facts=(f"{system.project} is slow to answer, so the rest is left out.",))
            is_whole = False
        except Problem as problem:
            details, is_whole = Details(facts=(f"The rest cannot be read. {problem}",)), False
        working = self._on(system, snapshot, story)
        facts = [
            f"{one.agent.name} is on it ({_STATES.get(one.agent.state, one.agent.state)})"
            for one in working
            if story.stage != "done"
        ]
        offers = [
            Offer(
                label=f"Ask {one.agent.name} for evidence",
                verb=ASK_FOR_EVIDENCE,
                words=(story.id, one.agent.id),
            )
            for one in working
            if details.lacks_evidence and one.agent.takes_text
        ]
        if story.stage != "done":
            offers.append(Offer(label="Start an agent", verb=START, words=(story.id,)))
            if not system.drives_itself and len(await self._agents.launcher.installed()) > 1:
                offers.append(Offer(label="Choose the agent…", verb=START, words=(story.id, ANOTHER)))
        return Item(
            title=f"{story.id} {story.title}",
            story=story.id,
            is_whole=is_whole,
            facts=(story.status, story.note, *facts, *details.facts),
            markdown=details.markdown,
            offers=tuple(sorted([*offers, *details.offers], key=lambda offer: not offer.is_foremost)),
        )

    async def _find(self, system: System, words: Sequence[str]) -> tuple[Snapshot, Story]:
        snapshot = (await self._readings.read(system)).snapshot
        wanted = words[0] if words else self._next(system, snapshot)
        story = next((story for story in snapshot.stories if story.id == wanted), None)
        if story is None or story.stage == "done":
            raise Gone(f"{wanted} is done." if story else f"{wanted} is no longer on the roadmap.")
        return snapshot, story

    def _next(self, system: System, snapshot: Snapshot) -> str:
        ids = [roadmap.next_story for roadmap in snapshot.roadmaps]
        upcoming = [story for story in snapshot.stories if story.id in ids]
        if len(upcoming) != 1:
            raise Refused("Which story?" if upcoming else "No story is ready to start.", _choices(upcoming))
        if working := self._on(system, snapshot, upcoming[0]):
            others = [story for story in snapshot.stories if story.stage == "todo" and story != upcoming[0]]
            words = f"{upcoming[0].id} is next, and {working[0].agent.name} is on it."
            raise Refused(f"{words} Start an agent on another?" if others else words, _choices(others))
        return upcoming[0].id

    async def _start(self, system: System, words: Sequence[str]) -> Plan | Item:
        if system.drives_itself:
            return await system.propose("step", words)
        snapshot, story = await self._find(system, words)
        launcher, kind = self._agents.launcher, "".join(words[1:2])
        if kind == ANOTHER:
            kinds = (await launcher.installed()).values()
            raise Refused("Which agent?", tuple((one.title, (story.id, one.name)) for one in kinds))
        task, flip = await system.begin(story)
        folder = str(system.root)
        launch = Launch(
            kind=kind or await launcher.usual_kind(folder), folder=folder, prompt=task, story=story.id
        )
        starting = await launcher.standing(launch, uuid.uuid4().hex)
        before = [flip.ask] if flip else []

        async def act(decision: Decision) -> Outcome:
            flipped = await flip.act(decision) if flip else Outcome(state=State.DONE)
            if flipped.state is not State.DONE:
                return flipped.but(words=f"No agent was started. {flipped.words}".strip())
            try:
                started = await starting.act(decision)
            except Problem as problem:
                started = Outcome(state=State.FAILED, words=str(problem))
            return started.but(words=f"{flipped.words} {started.words}".strip())

        warnings = [f"{one.agent.name} is on it already." for one in self._on(system, snapshot, story)]
        if story.stage in ("held", "blocked"):
            warnings.append(f"It is {story.status}{f' ({story.note})' if story.note else ''}.")
        ask = starting.ask.but(
            who="",
            title=f"{starting.ask.title.removesuffix('?')} on {story.id}?",
            code="\n".join(ask.code for ask in (*before, starting.ask)),
            warning=" ".join(warnings),
            choices=(APPROVE, CANCEL),
            story=story.id,
            fingerprint=rules.fingerprint([ask.fingerprint for ask in (*before, starting.ask)]),
        )
        return Plan(ask, act)

    async def _ask_for_evidence(self, system: System, words: Sequence[str]) -> Plan | Item:
        _, story = await self._find(system, words)
        running = self._agents.registry.running.get(words[1])
        if running is None:
            raise Gone("That agent has ended. The story's page can start another.")
        name, text = running.agent.name, await system.evidence_request(story)

        async def act(decision: Decision) -> Outcome:
            typed = await self._agents.messenger.send_when_ready(uuid.uuid4().hex, running, text)
            if typed.result == "delivered":
                return Outcome(state=State.DONE, words="Its evidence will come as a card.")
            state = State.UNKNOWN if typed.result == "unsure" else State.FAILED
            return Outcome(state=state, words=f"{name} {typed.why}.")

        ask = Ask(
            title=f"ask {name} for evidence?",
            text=text,
            choices=(APPROVE.but(label="Send", past="Sent"), CANCEL),
            story=story.id,
            fingerprint=rules.fingerprint(running.agent.id, text),
        )
        return Plan(ask, act)


def _choices(stories: Sequence[Story]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    return tuple((f"{story.id} {story.title}", (story.id,)) for story in stories[:OFFERED])
