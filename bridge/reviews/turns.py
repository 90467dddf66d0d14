"""Takes a snapshot as each turn begins and as it ends, beside the turn and never in its way."""

import asyncio
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bridge import config
from bridge.agents.handlers import Agents
from bridge.agents.running import Running
from bridge.agents.state.effects import TurnBegan, TurnFinished
from bridge.agents.state.session import Phase
from bridge.api.errors import Problem
from bridge.api.machine import Reviewed
from bridge.repo.git import top_of
from bridge.repo.snapshots import Snapshots, Taken
from bridge.reviews import offers
from bridge.reviews.store import KEEP_SECONDS, Review, Reviews
from bridge.runtime.home import Home
from bridge.runtime.stamps import disk_time
from bridge.runtime.tasks import log, spawn
from bridge.runtime.threads import in_thread

MOST_STORED_BYTES = 2 << 30  # for one repository
PRUNE_SECONDS = 3600
MOST_CHECKS = 3
TOO_LATE = "Its snapshot was not finished before the turn's first action."
SHARED = "Another agent worked there during that turn."
HEAD_MOVED = "HEAD moved during that turn, and Undo does not take back commits or checkouts."


@dataclass
class _Open:
    turn: str
    began_at: float
    snapshots: Snapshots | None
    taking: asyncio.Task[Taken | None] | None
    refusal: str = ""


class Turns:
    def __init__(
        self,
        home: Home,
        reviews: Reviews,
        agents: Agents,
        is_paired: Callable[[], bool],
    ) -> None:
        self._home = home
        self._reviews = reviews
        self._agents = agents
        self._is_paired = is_paired
        self._open: dict[str, _Open] = {}  # by agent
        self._by_root: dict[Path, Snapshots] = {}

    def snapshots(self, root: Path) -> Snapshots:
        return self._by_root.setdefault(root, Snapshots(self._home.snapshots, root))

    def working_in(self, root: Path) -> list[Running]:
        """Of one that is not followed, nothing tells that it rests."""
        registry = self._agents.registry
        busy = (
            one
            for one in registry.every_process()
            if one.session.phase is Phase.WORKING
            or one.session.open_turn
            or one.agent.id not in registry.running
        )
        return [one for one in busy if top_of(Path(one.record.folder)) == root]

    def take(self, running: Running, effect: TurnBegan | TurnFinished) -> None:
        if isinstance(effect, TurnBegan):
            self._begin(running, effect)
        else:
            opened = self._open.pop(running.agent.id, None)
            if opened and opened.snapshots and self._others(running, opened.snapshots.root):
                opened.refusal = SHARED
            if opened and opened.turn == effect.turn:
                spawn(self._finish(running, opened, effect, disk_time()))

    def _others(self, running: Running, root: Path) -> list[Running]:
        return [one for one in self.working_in(root) if one is not running]

    def may_keep(self, root: Path) -> bool:
        is_wanted = self._is_paired() and config.current(self._home.config).snapshots
        return is_wanted and root != Path.home().resolve() and not self._agents.scope.ignores_a_part_of(root)

    def _begin(self, running: Running, began: TurnBegan) -> None:
        at, root = disk_time() - began.late_by, top_of(Path(running.record.folder))
        opened = self._open[running.agent.id] = _Open(began.turn, at, None, None)
        if root is None or not self.may_keep(root):
            return
        for other in self._others(running, root):
            opened.refusal = SHARED
            if other.agent.id in self._open:
                self._open[other.agent.id].refusal = SHARED
        opened.snapshots = self.snapshots(root)
        opened.taking = asyncio.create_task(self._take(opened.snapshots, at, f"{began.turn}-before"))

    async def _take(self, snapshots: Snapshots, as_of: float, name: str) -> Taken | None:
        try:
            async with snapshots.lock:
                taken = await snapshots.take(as_of, name) if self._is_paired() else None
                if not self._is_paired():  # it may have been unpaired meanwhile
                    await in_thread(shutil.rmtree, snapshots.folder, True)
                return taken
        except (Problem, OSError) as error:
            log.info("No snapshot of %s: %s", snapshots.root, error)
            return None

    async def _finish(self, running: Running, opened: _Open, turn: TurnFinished, ended_at: float) -> None:
        review = Review(id=turn.turn, agent=running.agent, folder=running.record.folder)
        made: list[str] = []
        before = await opened.taking if opened.taking else None
        if (
            opened.snapshots
            and before
            and (after := await self._take(opened.snapshots, ended_at, f"{turn.turn}-after"))
        ):
            with suppress(Problem, OSError):
                review, made = await _with_changes(review, opened.snapshots, before, after, turn)
                review = review.but(refusal=opened.refusal or review.refusal)
        offered, pictures = await in_thread(
            offers.of_turn, review.folder, turn, opened.began_at, made, self._agents.scope.ignores
        )
        if (review.root or offered) and self._is_paired():
            await self.announce(running, review.but(offered=tuple(offered), pictures=tuple(pictures)))

    async def announce(self, running: Running | None, review: Review) -> Reviewed:
        event = Reviewed(
            agent=review.agent,
            review=review.id,
            offered=review.offered,
            is_an_undo=review.is_an_undo,
            refusal=review.refusal,
        )
        if review.before and review.after:
            snapshots = self.snapshots(Path(review.root))
            counts = await snapshots.git(
                "diff-tree", "-r", "-M", "-l200", "--numstat", review.before.tree, review.after.tree
            )
            rows = re.findall(r"^(\d*)-?\t(\d*)-?\t", counts, re.MULTILINE)
            added, removed = (sum(int(row[side] or 0) for row in rows) for side in (0, 1))
            event = event.but(
                files=len(rows), added=added, removed=removed, checks=self._checks(Path(review.root))
            )
        self._reviews.add(review)
        if running:
            self._agents.tell_of_review(running, event)
        return event

    def _checks(self, root: Path) -> tuple[str, ...]:
        commands = config.current(self._home.config).commands
        ours = (
            name
            for name, one in commands.items()
            if Path(os.path.realpath(os.path.expanduser(one.cwd))).is_relative_to(root)
            and not one.must_be_typed
        )
        return tuple(ours)[:MOST_CHECKS]

    async def keep_pruning(self) -> None:
        while True:
            await asyncio.sleep(60)
            roots = {*map(Path, self._reviews.prune()), *self._by_root}
            for snapshots in map(self.snapshots, roots):
                with suppress(Problem, OSError):
                    async with snapshots.lock:
                        await snapshots.prune(disk_time() - KEEP_SECONDS, MOST_STORED_BYTES)
            for folder in set(self._home.snapshots.glob("*")) - {
                one.folder for one in self._by_root.values()
            }:
                await in_thread(shutil.rmtree, folder, True)
            await asyncio.sleep(PRUNE_SECONDS)


def _is_among(path: str, places: frozenset[str]) -> bool:
    """Or under one of those that end in a slash."""
    return path in places or any(path[: found.end()] in places for found in re.finditer("/", path))


async def _with_changes(
    review: Review, snapshots: Snapshots, before: Taken, after: Taken, turn: TurnFinished
) -> tuple[Review, list[str]]:
    """With the paths of the files that it made."""
    differences = await snapshots.differences(before.snapshot.tree, after.snapshot.tree)
    # A file that has only come into sight, or gone out of it, was neither made nor deleted.
    changes = [one for one in differences if not (_is_among(one.path, before.left_out) and not one.was_there)]
    changes = [
        one
        for one in changes
        if one.is_there
        or not _is_among(one.path, after.left_out)
        or not os.path.lexists(snapshots.root / one.path)
    ]
    if not changes:
        return review, []
    tree = after.snapshot.tree
    if changes != differences:
        async with snapshots.lock:
            tree = await snapshots.with_only(
                before.snapshot.tree, tree, (one.path for one in changes), f"{review.id}-after"
            )
    refusal = TOO_LATE if before.late else HEAD_MOVED if before.snapshot.head != after.snapshot.head else ""
    unsure = (
        one.path
        for one in changes
        if one.path in after.late or (not one.is_there and os.path.dirname(one.path) in after.late)
    )
    own = (os.path.relpath(os.path.join(review.folder, path), snapshots.root) for path in turn.written)
    review = review.but(
        root=str(snapshots.root),
        before=before.snapshot,
        after=after.snapshot.but(tree=tree),
        refusal=refusal,
        unsure=tuple(map(printable, unsure)),
        beyond=tuple(sorted({printable(path) for path, _ in before.unkept.items() ^ after.unkept.items()})),
        own=tuple(own),
    )
    return review, [f"{snapshots.root}/{one.path}" for one in changes if not one.was_there]


def printable(path: str) -> str:
    """A name on disk need not be UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")
