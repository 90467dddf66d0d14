"""Which calls may be on their way together. Those that do not depend on each other overlap."""

import asyncio
import time
from typing import NamedTuple

from bot.telegram.outbox import Queued, Rank

HEAD_START_SECONDS = 0.06  # so that calls arrive in the order in which they left
MOST_AT_ONCE = 6
LARGE_BYTES = 2 << 20


class Flight(NamedTuple):
    queued: Queued
    is_large: bool
    left_at: float
    task: asyncio.Task[None]


def _lane(queued: Queued, is_large: bool) -> object:
    """Calls in one lane go one after another. With none, a call waits only for its own message."""
    if queued.file and queued.rank != Rank.CARD:
        if queued.is_a_picture and not is_large:
            return "pictures"
        return "large files" if is_large else "small files"
    if queued.is_edit or queued.rank in (Rank.CARD, Rank.TOUCH):
        return None
    return queued.chat, queued.rank


class Traffic:
    def __init__(self) -> None:
        self.flights: dict[str, Flight] = {}  # by key

    def head_start(self) -> float:
        """Seconds until any further call may leave."""
        texts = (flight for flight in self.flights.values() if not flight.queued.file)
        return max((flight.left_at for flight in texts), default=0) + HEAD_START_SECONDS - time.monotonic()

    def is_in_the_way(self, queued: Queued, is_large: bool) -> bool:
        lane = _lane(queued, is_large)
        is_full = len(self.flights) >= MOST_AT_ONCE and queued.rank != Rank.CARD
        lanes = (_lane(flight.queued, flight.is_large) for flight in self.flights.values())
        return is_full or queued.key in self.flights or (lane is not None and lane in lanes)

    def is_being_written(self, queued: Queued) -> bool:
        """Whether this is the rest of a card whose text is on its way. New messages wait for that."""
        flight = self.flights.get(queued.key)
        is_the_rest = flight and not flight.queued.file and queued.part > flight.queued.part
        return bool(is_the_rest) and queued.rank == Rank.CARD and not queued.is_edit
