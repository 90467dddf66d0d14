"""What waits in projects, what the owner proposes, and changes to their code, all as gates."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from bridge.agents.desk import Desk
from bridge.agents.state.prompts import QUIET_SECONDS
from bridge.api.errors import Gone, Problem
from bridge.api.machine import Notice
from bridge.api.projects import Item
from bridge.api.values import ANSWER, CANCEL, HOLD, REJECT, Ask, Decision, Outcome, Question, State
from bridge.gates import rules
from bridge.gates.keeper import CHANGED, Keeper, Kept, Proposal, Standing
from bridge.projects.code import Code
from bridge.projects.registry import Registry
from bridge.projects.store import ProjectStore
from bridge.projects.stories import Stories
from bridge.projects.systems.system import SETTLED, Missing, Paused, Plan, System, explained
from bridge.projects.systems.workbench import starter
from bridge.repo import fetch
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from bridge.runtime.tasks import spawn

SOURCE = "project"
RESTORED = "The code is as it was again."


class Subject(NamedTuple):
    project: str
    kind: Literal["gate", "code", "proposal"]
    words: tuple[str, ...] = ()  # the adapter's name for its gate, or a verb and its words

    @classmethod
    def of(cls, kept: Kept) -> Subject:
        project, kind, words = json.loads(kept.subject)
        return cls(project, kind, tuple(words))

    def __str__(self) -> str:
        return json.dumps(self)


class ProjectGates:
    def __init__(
        self,
        keeper: Keeper,
        store: MachineStore,
        home: Home,
        registry: Registry,
        stories: Stories,
        desk: Desk,
    ) -> None:
        self._keeper = keeper
        self._store = store
        self._projects = ProjectStore(store)
        self._home = home
        self._registry = registry
        self._stories = stories
        self._desk = desk
        self._turn: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.trouble: dict[str, str] = {}
        self.changed = asyncio.Event()  # set when an action may have changed the list of projects
        keeper.sources[SOURCE] = self._reread

    async def propose(self, project: str, verb: str, words: Sequence[str]) -> Proposal | Item:
        subject = Subject(project, "proposal", (verb, *words))
        plan = await self._plan(subject)
        return plan if isinstance(plan, Item) else Proposal(SOURCE, str(subject), self._ask(subject, plan))

    def projects_with_cards(self) -> set[str]:
        return {kept.gate.ask.project for kept in self._keeper.waiting(SOURCE)} - {""}

    def held(self, name: str) -> int:
        subjects = {subject for subject, _ in self._projects.held(name)}
        return len(subjects - {kept.subject for kept in self._keeper.acting()}) if subjects else 0

    async def bring_back(self, name: str, only: Subject | None = None) -> None:
        self._projects.bring_back(name, str(only) if only else None)
        await self.refresh(name)

    async def refresh(self, name: str, settled: Subject | None = None) -> bool:
        """Make the open cards match what waits in the project. False when it could not be read."""
        async with self._turn[name]:
            if settled:  # only now, as a reading begun before the action would bring its card back
                self._projects.bring_back(name, str(settled))
            self.trouble.pop(name, None)
            try:
                system = self._find(name)
                await system.check_code()
                waiting = await explained(system.waiting())
            except Gone as removed:
                for kept in self._cards(name).values():
                    self._keeper.withdraw(kept.gate.id, str(removed))
            except Paused as paused:
                self.trouble[name] = "paused until you approve its changed code"
                self._show(system, {Subject(name, "code"): self._lift_pause(system, paused.code)})
            except Problem as problem:
                self.trouble[name] = str(problem)
                return False
            else:
                plans = {Subject(name, "gate", (key,)): plan for key, plan in waiting.items()}
                with self._store.transaction():
                    self._drop_the_rest(name, plans)
                    self._show(system, plans)
        return True

    def _drop_the_rest(self, name: str, plans: dict[Subject, Plan]) -> None:
        for subject, kept in self._cards(name).items():
            if subject not in plans and subject.kind != "proposal":
                self._keeper.withdraw(kept.gate.id, RESTORED if subject.kind == "code" else SETTLED)
        current = {(str(subject), plan.ask.fingerprint) for subject, plan in plans.items()}
        for over in self._projects.held(name) - current:
            self._projects.bring_back(name, *over)

    def _cards(self, name: str) -> dict[Subject, Kept]:
        cards = {Subject.of(kept): kept for kept in self._keeper.waiting(SOURCE)}
        return {subject: kept for subject, kept in cards.items() if subject.project == name}

    def _show(self, system: System, plans: dict[Subject, Plan]) -> None:
        cards, acting = self._cards(system.project), {kept.subject for kept in self._keeper.acting()}
        for subject, plan in plans.items():
            ask = self._ask(subject, plan)
            if card := cards.get(subject):
                if card.gate.ask.fingerprint == ask.fingerprint:
                    continue
                self._keeper.withdraw(card.gate.id, CHANGED)
            if str(subject) not in acting and not self._projects.is_set_aside(
                str(subject), plan.ask.fingerprint
            ):
                if ask.story and self._desk.is_occupied():  # where it may well be finished in a moment
                    ask = ask.but(quiet_until=time.time() + QUIET_SECONDS)
                self._keeper.open(SOURCE, str(subject), ask)
                spawn(self._attach(system, plan.attachment))

    async def _attach(self, system: System, path: str) -> None:
        if not path:
            return
        told = Notice(who=system.project, project=system.project, text="")
        try:
            content = await fetch.read(system.root, path, self._home)
            file = await self._store.spool(content)
        except Problem as problem:
            self._store.publish(told.but(text=f"The card's file was not attached. {problem}"))
        else:
            self._store.publish(told.but(file_name=path.rpartition("/")[2]), file, len(content))

    def _ask(self, subject: Subject, plan: Plan) -> Ask:
        """The fingerprint also covers the folder and the code that would run."""
        system = self._find(subject.project) if subject.project else None
        whole = rules.fingerprint(plan.ask.fingerprint, system and (system.root, system.approved))
        names = {"who": plan.ask.who or subject.project, "project": subject.project}
        return plan.ask.but(**names, fingerprint=whole, proposal=subject.kind == "proposal")

    def _find(self, name: str) -> System:
        if system := self._registry.systems().get(name):
            return system
        raise Gone(f"{name} is no longer one of the projects.")

    async def _plan(self, subject: Subject, origin: str = "") -> Plan | Item:
        try:
            if not subject.project:
                return starter.plan(self._home, self._registry.add, subject.words[1:])
            system = self._find(subject.project)
            if subject.kind == "code":
                return self._lift_pause(system, await asyncio.to_thread(system.read_code))
            await system.check_code()
            verb, *words = subject.words
            if subject.kind == "gate":
                return await explained(system.gate(verb))
            of_any_system = self._stories.verbs.get(verb)
            return await explained(
                of_any_system(system, words) if of_any_system else system.propose(verb, words)
            )
        except Missing as missing:
            return self._ask_for_words(subject, str(missing), origin)
        except Paused:
            await self.bring_back(subject.project, Subject(subject.project, "code"))
            raise

    def _ask_for_words(self, subject: Subject, question: str, origin: str) -> Plan:
        """Text never approves: the answer opens the proposal, whose card shows what would run."""

        async def act(decision: Decision) -> Outcome:
            verb, *words = subject.words
            proposal = await self.propose(subject.project, verb, [*words, decision.answers[0].text])
            if isinstance(proposal, Proposal):
                self._keeper.propose(proposal, origin)
            return Outcome(state=State.DONE)

        ask = Ask(
            who=subject.project or "New project",
            title="one question first",
            questions=(Question(text=question, free=True),),
            choices=(ANSWER, CANCEL),
            fingerprint=rules.fingerprint(question),
        )
        return Plan(ask, act)

    def _lift_pause(self, system: System, code: Code) -> Plan:
        before = system.approved
        changed = sorted(path for path in before.keys() | code.keys() if before.get(path) != code.get(path))
        if not changed:
            raise Gone(RESTORED)

        async def act(decision: Decision) -> Outcome:
            self._registry.approve(system.project, code)
            return Outcome(state=State.DONE, words="The project is active again.")

        def what_became_of(path: str) -> str:
            if path not in before:
                return "added"
            return "changed" if path in code else "removed"

        rows = (f"{what_became_of(path)} {path}" for path in changed)
        ask = Ask(
            title="paused: run its changed code?",
            code="\n".join(rows),
            note="gonogo runs these files to read the project. Approve only if you expected the change.",
            fingerprint=rules.fingerprint(code),
        )
        return Plan(ask, act)

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        plan = await self._plan(subject := Subject.of(kept), kept.gate.ask.origin)
        if isinstance(plan, Item):
            raise Gone(CHANGED)
        ask = self._ask(subject, plan)
        if plan.attachment and ask.fingerprint != kept.gate.ask.fingerprint:
            spawn(self._attach(self._find(subject.project), plan.attachment))
        return Standing(ask, partial(self._act, subject, plan))

    async def _act(self, subject: Subject, plan: Plan, decision: Decision) -> Outcome:
        held = decision.choice == HOLD.id or (subject.kind == "code" and decision.choice == REJECT.id)
        gate = subject.project, str(subject), plan.ask.fingerprint
        if subject.kind != "proposal":  # written first, so that no crash brings the card back by itself
            self._projects.set_aside(*gate, for_good=plan.once and not held)
        if held:
            return Outcome(
                state=State.DONE, words="Nothing was run, and it still waits. /state brings it back."
            )
        try:
            outcome = await plan.act(decision)
        except Problem as problem:
            outcome = Outcome(state=State.FAILED, words=str(problem))
            if subject.kind != "proposal":  # nothing ran, so it is not spent
                self._projects.set_aside(*gate, for_good=False)
        self.changed.set()
        if subject.project:  # what still waits, after a refusal say, gets a new card
            spawn(self.refresh(subject.project, None if outcome.state is State.UNKNOWN else subject))
        return outcome
