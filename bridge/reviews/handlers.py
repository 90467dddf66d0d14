"""Reviews, as one part of a machine."""

import os
from pathlib import Path

from bridge.agents.handlers import Agents
from bridge.api.captures import Changes, ReadChanges
from bridge.api.errors import Gone
from bridge.api.machine import Handlers
from bridge.api.reviews import Fetched, GetFile, GetScript
from bridge.gates.keeper import Keeper
from bridge.repo import diffs, fetch
from bridge.reviews import offers
from bridge.reviews.store import Reviews
from bridge.reviews.turns import Turns
from bridge.reviews.undo import NOT_KEPT, Undoing
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from bridge.secrets import env_files


class Reviewing:
    def __init__(self, keeper: Keeper, store: MachineStore, home: Home, agents: Agents) -> None:
        self._keeper = keeper
        self._home = home
        self._agents = agents
        self._reviews = Reviews(store)
        self._turns = Turns(home, self._reviews, agents, lambda: store.report.paired)
        agents.sessions.on_turn = self._turns.take
        self.undoing = Undoing(keeper, self._reviews, self._turns, store.publish, agents.tell)
        self.run = self._turns.keep_pruning
        self.handlers: Handlers = {GetFile: self._file, GetScript: self._script}

    async def changes_of_a_turn(self, request: ReadChanges) -> Changes:
        review = (
            self._reviews.get(request.review)
            if request.review
            else self._reviews.last_with_changes(request.agent)
        )
        if not (review.before and review.after):
            raise Gone("gonogo has no changes of that turn to show.")
        if not self._turns.may_keep(Path(review.root)):
            raise Gone(NOT_KEPT)
        env_files.watch(review.folder)
        root, trees = Path(review.root), [review.before.tree, review.after.tree]
        about = "Changed by the Undo" if review.is_an_undo else "Changed during the turn"
        running = self._agents.registry.running.get(review.agent.id)
        if running and running.record.turn and running.record.turn.id != review.id and not review.is_an_undo:
            about = "Changed during an earlier turn"
        comparison = diffs.Comparison(
            root, ["diff-tree", *trees], about, self._turns.snapshots(root).env, is_of_snapshots=True
        )
        wanted = diffs.Wanted(request.paths, request.start)
        changes = await diffs.compare(
            review.agent.name, Path(review.folder), self._home.state, comparison, wanted
        )
        return changes.but(review=review.id)

    async def _file(self, request_id: str, request: GetFile) -> Fetched:
        review = self._reviews.get(request.review)
        if request.path not in review.offered or self._agents.registry.ignores(request.path):
            raise Gone("That file is not on offer.")
        env_files.watch(review.folder)
        return await offers.read(review, request.path, self._home)

    async def _script(self, request_id: str, request: GetScript) -> Fetched:
        kept = self._keeper.get(request.gate)
        if kept is None or request.path not in kept.gate.ask.scripts:
            raise Gone("That file is not on offer.")
        root = Path(os.path.realpath(kept.gate.ask.folder))
        return Fetched(name=request.path, content=await fetch.read(root, request.path, self._home))
