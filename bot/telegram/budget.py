"""What one chat may be sent: about a message a second with short bursts, 60 a minute, and 20 edits of those.

A group takes a third of that. The less the owner waits for something, the more room it must leave.
"""

from collections import deque
from enum import Enum, auto
from typing import NamedTuple

BURST = 10
PER_MINUTE, EDITS_PER_MINUTE = 60, 20
MINUTE = 61  # a call reaches Telegram a little after it is counted here
BUSY_CARDS = 16  # with more in a minute, replies go before outcomes
BUSY_EDITS = 8
BOARD_SECONDS = 12  # between its edits, once edits are scarce
SPARE_PER_MINUTE = 8
SLOWER, CAUTION_SECONDS = 0.8, 600  # after each refusal


class Purpose(Enum):
    CARD = auto()  # buttons that the owner is waiting for
    ANSWER = auto()  # to what the owner has just done
    BOARD = auto()
    OUTCOME = auto()  # it only takes buttons away
    TURN = auto()
    NEWS = auto()
    SPARE = auto()  # progress, or a live picture


class _Room(NamedTuple):
    """What must be left over for more urgent calls."""

    of_burst: int
    of_minute: float
    of_edits: float


_ROOM = {
    Purpose.CARD: _Room(0, 0, 0),
    Purpose.ANSWER: _Room(1, 0.05, 0),
    Purpose.BOARD: _Room(2, 0.08, 0),
    Purpose.OUTCOME: _Room(3, 0.13, 0),
    Purpose.TURN: _Room(3, 0.13, 0.25),
    Purpose.NEWS: _Room(5, 0.25, 0.4),
    Purpose.SPARE: _Room(5, 0.3, 0.5),
}


class _Call(NamedTuple):
    at: float
    purpose: Purpose
    is_edit: bool


def _until_fewer(calls: list[_Call], most: float, now: float) -> float:
    """Seconds until the minute holds fewer than `most` of these."""
    allowed = max(int(most), 1)
    return calls[-allowed].at + MINUTE - now if len(calls) >= allowed else 0


class Budget:
    def __init__(self, is_group: bool = False) -> None:
        self._share = 1 / 3 if is_group else 1
        self._full_at = 0.0  # each call moves this on
        self._calls: deque[_Call] = deque()
        self._refused_at: deque[float] = deque(maxlen=5)

    def _trust(self, now: float) -> float:
        return SLOWER ** sum(now - at < CAUTION_SECONDS for at in self._refused_at)

    def _seconds_each(self, now: float) -> float:
        return 1 / (self._share * self._trust(now))

    def _lately(self, now: float) -> list[_Call]:
        while self._calls and now - self._calls[0].at >= MINUTE:
            self._calls.popleft()
        return list(self._calls)

    def delay(self, now: float, purpose: Purpose, is_edit: bool) -> float:
        """Seconds until this call may go."""
        calls, room = self._lately(now), _ROOM[purpose]
        share = self._share * self._trust(now)
        cards = sum(call.purpose is Purpose.CARD for call in calls)
        if purpose is Purpose.OUTCOME and cards > BUSY_CARDS * share:
            room = room._replace(of_burst=4, of_minute=0.25)
        return max(
            0,
            self._full_at - (BURST - 1 - room.of_burst) * self._seconds_each(now) - now,
            _until_fewer(calls, PER_MINUTE * share * (1 - room.of_minute), now),
            self._delay_of_edit(now, purpose) if is_edit else 0,
        )

    def _delay_of_edit(self, now: float, purpose: Purpose) -> float:
        edits = [call for call in self._lately(now) if call.is_edit]
        alike = [call for call in edits if call.purpose is purpose]
        per_minute = EDITS_PER_MINUTE * self._trust(now)
        delay = _until_fewer(edits, per_minute * (1 - _ROOM[purpose].of_edits), now)
        is_scarce = len(edits) >= BUSY_EDITS * self._share or len(alike) >= 4 * self._share
        if purpose is Purpose.BOARD and alike and is_scarce:
            return max(delay, alike[-1].at + BOARD_SECONDS / self._share - now)
        if purpose is Purpose.SPARE:
            return max(delay, _until_fewer(alike, SPARE_PER_MINUTE, now))
        if purpose is Purpose.BOARD:
            return delay
        # The board keeps its share, or it would freeze just when most is going on.
        others = [call for call in edits if call.purpose is not Purpose.BOARD]
        return max(delay, _until_fewer(others, per_minute - MINUTE // BOARD_SECONDS, now))

    def has_an_edit_to_spare(self, now: float) -> bool:
        """Otherwise buttons come sooner in a new message."""
        return self._delay_of_edit(now, Purpose.CARD) <= 0

    def spend(self, now: float, purpose: Purpose, is_edit: bool) -> None:
        self._full_at = max(self._full_at, now) + self._seconds_each(now)
        self._calls.append(_Call(now, purpose, is_edit))

    def note_a_refusal(self, now: float) -> None:
        """Telegram's limits are unpublished, so a 429 lowers ours. Calls that overlap are one lesson."""
        if not self._refused_at or now - self._refused_at[-1] > 1:
            self._refused_at.append(now)
