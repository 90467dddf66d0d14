"""The proposal to take back what changed during a turn."""

import uuid
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bridge.api.errors import Gone, Problem
from bridge.api.machine import Reviewed
from bridge.api.values import APPROVE, CANCEL, Ask, Decision, Outcome, State
from bridge.gates import rules
from bridge.gates.keeper import Keeper, Kept, Proposal, Standing
from bridge.repo import restoring
from bridge.repo.snapshots import Difference, Snapshot, Snapshots
from bridge.reviews.store import Review, Reviews
from bridge.reviews.turns import Turns, printable
from bridge.runtime.home import short_path
from bridge.runtime.stamps import disk_time
from bridge.runtime.threads import in_thread
from bridge.secrets.excerpts import first_rows

SOURCE = "undo"
UNDO = APPROVE.but(label="Undo", past="Undone")
NOT_COVERED = (
    "Not covered: commits, what is staged, ignored files, files that are named like secrets or over 10 MB, "
    "and anything outside this repository."
)
NOT_KEPT = "By `ignore` or `snapshots` in config.toml, gonogo now leaves that folder alone."


class Plan(NamedTuple):
    now: Snapshot
    saved_at: float
    changes: list[Difference]
    left: list[Difference]  # they have changed since


class Undoing:
    def __init__(
        self,
        keeper: Keeper,
        reviews: Reviews,
        turns: Turns,
        publish: Callable[[Reviewed], None],
        tell_the_agent: Callable[[str, str, str], Awaitable[str]],
    ) -> None:
        """`tell_the_agent` takes a request's id, an agent's id and a text. It returns what came of that."""
        self._reviews = reviews
        self._turns = turns
        self._publish = publish
        self._tell_the_agent = tell_the_agent
        keeper.sources[SOURCE] = self._reread

    async def propose(self, review_id: str) -> Proposal:
        return Proposal(SOURCE, review_id, await self._read(self._reviews.get(review_id)))

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        review = self._reviews.get(kept.subject)
        ask = await self._read(review)
        return Standing(ask, partial(self._undo, review, ask.fingerprint))

    async def _read(self, review: Review) -> Ask:
        snapshots = self._turns.snapshots(Path(review.root))
        async with snapshots.lock:
            return _ask(review, await self._plan(review, snapshots, "proposal"))

    async def _plan(self, review: Review, snapshots: Snapshots, name: str) -> Plan:
        """All that it would overwrite is saved under this name."""
        if review.refusal or not (review.before and review.after):
            raise Gone(f"That cannot be undone. {review.refusal or 'It changed no file.'}")
        if not self._turns.may_keep(snapshots.root):
            raise Gone(NOT_KEPT)
        if not snapshots.has(f"{review.id}-after"):
            raise Gone("gonogo no longer has the snapshots of that turn.")
        if self._turns.working_in(snapshots.root):
            raise Problem("An agent is working there. Undo once it has finished, or /stop it.")
        saved_at = disk_time()
        now = (await snapshots.take(saved_at, name)).snapshot
        if now.head != review.after.head:
            raise Gone("That cannot be undone. HEAD has moved since, by a commit or a checkout.")
        every = await snapshots.differences(review.before.tree, review.after.tree)
        since = {one.path for one in await snapshots.differences(review.after.tree, now.tree)}
        untouched = [
            one for one in every if one.path not in since and printable(one.path) not in review.unsure
        ]
        changes = await in_thread(restoring.without_obstacles, snapshots.root, untouched)
        if not changes:
            names = _named(one.path for one in every)
            raise Gone(f"Nothing is left to undo, as each file has changed since: {names}.")
        return Plan(now, saved_at, changes, sorted(set(every).difference(changes)))

    async def _undo(self, review: Review, shown: str, decision: Decision) -> Outcome:
        snapshots, undo_id = self._turns.snapshots(Path(review.root)), uuid.uuid4().hex
        assert review.before
        async with snapshots.lock:
            plan = await self._plan(review, snapshots, f"{undo_id}-before")
            if _ask(review, plan).fingerprint != shown:
                raise Problem("A file has just changed, so nothing was done. Tap Undo again.")
            paths = [change.path for change in plan.changes]
            tree = await snapshots.with_only(plan.now.tree, review.before.tree, paths, f"{undo_id}-after")
            undone = review.but(id=undo_id, before=plan.now, after=plan.now.but(tree=tree), is_an_undo=True)
            # The way back is offered first, so that no crash midway can take it away.
            self._publish(
                await self._turns.announce(None, undone.but(unsure=(), beyond=(), offered=(), pictures=()))
            )
            try:
                left = await restoring.restore(
                    snapshots, review.before.tree, plan.changes, plan.saved_at, Path(review.folder)
                )
            except OSError as error:
                return Outcome(state=State.UNKNOWN, words=f"It stopped midway ({error.strerror}). See /diff.")
        done = sorted(set(paths).difference(left))
        words = await self._tell_the_agent(undo_id, review.agent.id, _for_the_agent(review, done))
        if left:
            words += f" These changed just then, and stay as they are: {_named(left)}"
        return Outcome(state=State.DONE, words=words)


def _named(paths: Iterable[str]) -> str:
    return ", ".join(first_rows(list(map(printable, paths)), 20))


def _ask(review: Review, plan: Plan) -> Ask:
    def row(change: Difference) -> str:
        verb = "delete" if not change.was_there else "restore" if change.is_there else "bring back"
        path = printable(change.path).replace("\n", "⏎")
        return f"{verb} {path}" + ("" if review.is_an_undo or path in review.own else " (?)")

    rows = list(map(row, plan.changes))
    notes = [NOT_COVERED]
    if any(one.endswith("(?)") for one in rows):
        notes.insert(0, "(?) was changed by a command, the agent's or somebody else's, or by hand.")
    warnings = []
    if plan.left:
        warnings.append(
            f"These have changed since, and stay as they are: {_named(one.path for one in plan.left)}"
        )
    if review.beyond:
        warnings.append(f"These changed too, and cannot be put back: {_named(review.beyond)}")
    return Ask(
        who=review.agent.name,
        title="undo the Undo?" if review.is_an_undo else "undo this turn?",
        code="\n".join(rows),
        options="\n".join(notes),
        warning="\n".join(warnings),
        note=f"in {short_path(review.root)}",
        choices=(UNDO, CANCEL),
        fingerprint=rules.fingerprint(review.id, plan.changes),
        proposal=True,
    )


def _for_the_agent(review: Review, paths: list[str]) -> str:
    what = "my earlier undo" if review.is_an_undo else "the changes of one of your turns"
    listed = "\n".join(first_rows([f"- {printable(path)!r}" for path in paths], 40))
    advice = "Do nothing about it now, and read them again before you rely on them."
    return f"I have undone {what}, in these files under {review.root}. {advice}\n{listed}"
