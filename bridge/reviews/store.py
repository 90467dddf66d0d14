"""What is kept of a turn that changed or offered files."""

import time

from bridge.api.errors import Gone
from bridge.api.values import Agent, Value
from bridge.repo.snapshots import Snapshot
from bridge.runtime.store import MachineStore

KEEP_SECONDS = 7 * 86400


class Review(Value):
    id: str
    agent: Agent
    folder: str
    root: str = ""  # of its repository; with the two snapshots, only if it changed anything
    before: Snapshot | None = None
    after: Snapshot | None = None  # `before`, with this turn's changes and no others
    refusal: str = ""  # why it cannot be undone
    unsure: tuple[str, ...] = ()  # paths that changed again while `after` was being taken
    beyond: tuple[str, ...] = ()  # paths that changed too, and that no snapshot holds
    own: tuple[str, ...] = ()  # paths that the agent's own tools are known to have written
    offered: tuple[str, ...] = ()
    pictures: tuple[str, ...] = ()  # those of them that its tools made or read
    is_an_undo: bool = False


class Reviews:
    def __init__(self, store: MachineStore) -> None:
        self._store = store

    def add(self, review: Review) -> None:
        row = review.id, time.time(), review.agent.id, review.model_dump_json()
        self._store.run("REPLACE INTO reviews VALUES (?, ?, ?, ?)", *row)

    def get(self, review_id: str) -> Review:
        text = self._store.one(
            "SELECT review FROM reviews WHERE id = ? AND at > ?", review_id, time.time() - KEEP_SECONDS
        )
        if text is None:
            raise Gone("gonogo keeps a turn for 7 days, and no longer has this one.")
        return Review.model_validate_json(text)

    def last_with_changes(self, agent_id: str) -> Review:
        query = (
            "SELECT id FROM reviews WHERE agent = ? AND json_extract(review, '$.root') != '' ORDER BY at DESC"
        )
        if (review_id := self._store.one(query, agent_id)) is None:
            raise Gone("None of its turns has changed a file, as far as gonogo has seen.")
        return self.get(review_id)

    def prune(self) -> set[str]:
        """Returns the roots that are still named."""
        self._store.run("DELETE FROM reviews WHERE at < ?", time.time() - KEEP_SECONDS)
        return {
            root
            for (root,) in self._store.run("SELECT DISTINCT json_extract(review, '$.root') FROM reviews")
            if root
        }
