"""Finds the secrets in a text, by every means at once.

A find never covers white space, quotes or shell operators, so its mask cannot swallow the rest of a command.
"""

import re
from collections.abc import Iterator

from bridge.secrets import appearance, assignments, known, nearby, positions, prose, shapes, tables
from bridge.secrets.appearance import Span
from bridge.secrets.unwrap import Unwrapped

MOST_REPEATED = 50
_BETWEEN_OPERATORS = re.compile(r"""(?:[^\s;&|()<>"'`\\]|\\(?![\s"']))+""")


def find(text: str, by_value: bool = True) -> list[Span]:
    """The start and end of each secret, in order and without overlaps. `by_value` takes in the known ones."""
    unwrapped = Unwrapped(text)
    found = by_rules(unwrapped.text)
    if by_value:
        found += known.find(unwrapped.text)
    spans = list(map(unwrapped.in_original, found))
    if by_value and unwrapped.text != text:  # a backslash may also be a part of a known secret
        spans += known.find(text)
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return [piece.span() for span in merged for piece in _BETWEEN_OPERATORS.finditer(text, *span)]


def by_rules(text: str) -> list[Span]:
    """Those that a name, a place or a shape gives away, in a text that is unwrapped."""
    lower = text.encode("ascii", "replace").lower().decode()  # as long as the text, unlike str.lower
    found = [
        span
        for finder in (assignments, positions, prose, tables, nearby)
        for span in finder.find(text, lower)
    ]
    found = list(shapes.outside_public_keys(text, found)) if found else []
    return [*found, *_repeats(text, found), *shapes.find(text)]


def _repeats(text: str, found: list[Span]) -> Iterator[Span]:
    """What is a secret in one place is one wherever else it stands."""
    distinct = list(dict.fromkeys(text[start:end] for start, end in found))
    for secret in filter(appearance.is_like_a_password, distinct[:MOST_REPEATED]):
        start = text.find(secret)
        while start >= 0:
            yield start, start + len(secret)
            start = text.find(secret, start + len(secret))
