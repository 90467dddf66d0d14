"""Whether the owner is at the desk."""

import time
from collections.abc import Callable

DESK_SECONDS = 120


class Desk:
    def __init__(self, phone_is_reachable: Callable[[], bool]) -> None:
        self.phone_is_reachable = phone_is_reachable
        self.keyboard_at = 0.0  # the last input from a tmux client
        self._sign_at = 0.0
        self._phone_at = 0.0
        self._started_at = time.time()

    def note_a_sign(self, at: float) -> None:
        """A prompt or an answer that did not come from the phone."""
        self._sign_at = at

    def note_the_phone(self) -> None:
        self._phone_at = time.time()

    def last_action_at(self) -> float:
        """At the desk or on the phone. Until one is seen, the start of the bridge stands in."""
        return max(self.keyboard_at, self._sign_at, self._phone_at) or self._started_at

    def is_occupied(self) -> bool:
        """Unless the phone has been used since."""
        now = time.time()
        return any(
            max(now - DESK_SECONDS, self._phone_at) < at <= now for at in (self.keyboard_at, self._sign_at)
        )
