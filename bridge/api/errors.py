"""The expected failures."""

Offers = tuple[tuple[str, tuple[str, ...]], ...]  # each a label, and the words to propose instead


class Problem(Exception):
    """Something the user can fix. The text is one line: the cause, then the next step."""

    def __init__(self, why: str, offers: Offers = ()) -> None:
        super().__init__(why)
        self.offers = offers


class Refused(Problem):
    """What was asked for cannot be, so asking again will not help."""


class Gone(Refused):
    """What a gate asked is no longer being asked."""
