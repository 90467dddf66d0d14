"""Whether the phone is in the owner's hand."""

import time

IN_HAND_SECONDS = 20  # after a tap or a message, nothing rings
PUT_DOWN_SECONDS = 30  # and then what was kept quiet does


class Hand:
    def __init__(self) -> None:
        self._acted_at = 0.0

    def note(self, at: float) -> None:
        self._acted_at = max(min(self._acted_at, time.time()), min(at, time.time()))

    def holds_the_phone(self) -> bool:
        return 0 <= time.time() - self._acted_at < IN_HAND_SECONDS

    def has_put_it_down(self) -> bool:
        return not 0 <= time.time() - self._acted_at < PUT_DOWN_SECONDS
