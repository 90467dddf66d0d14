"""What one chat may be sent: about a message a second with short bursts, and in a group 20 a minute."""

from collections import deque
from typing import Literal

BURST = 10
# An edit brings the buttons that the owner is waiting for. An outcome only takes them away, and a spare one
# is of progress, the board or a live picture.
Kind = Literal["message", "edit", "outcome", "spare"]


class Budget:
    def __init__(self, is_group: bool = False) -> None:
        self._seconds = 6 if is_group else 1  # with a whole burst, that is still 20 in a group's minute
        self._full_at = 0.0  # each message moves this on
        self._edits: deque[float] = deque(maxlen=20)
        self._unhurried: deque[float] = deque(maxlen=16)
        self._spare: deque[float] = deque(maxlen=8)

    def _minutes(self, kind: Kind) -> list[deque[float]]:
        unhurried = [self._edits, self._unhurried]
        return {
            "message": [],
            "edit": [self._edits],
            "outcome": unhurried,
            "spare": [*unhurried, self._spare],
        }[kind]

    def delay(self, now: float, reserve: int, kind: Kind) -> float:
        """Seconds until a message may go that must leave `reserve` for more urgent ones."""
        for_any = self._full_at - (BURST - 1 - reserve) * self._seconds - now
        full = [times[0] + 60 - now for times in self._minutes(kind) if len(times) == times.maxlen]
        return max(0, for_any, *full)

    def spend(self, now: float, kind: Kind) -> None:
        self._full_at = max(self._full_at, now) + self._seconds
        for times in self._minutes(kind):
            times.append(now)
