"""Whether the owner is at the desk."""

import time

DESK_SECONDS = 120


class Desk:
    def __init__(self) -> None:
        self.keyboard_at = 0.0  # the last input from a tmux client
        self._phone_at = 0.0

    def note_the_phone(self) -> None:
        self._phone_at = time.time()

    def is_occupied(self) -> bool:
        """Unless the phone has been used since."""
        return self.keyboard_at > max(time.time() - DESK_SECONDS, self._phone_at)
