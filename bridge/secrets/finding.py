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


def find(text: str) -> list[Span]:
    """The start and end of each secret, in order and without overlaps."""
    merged: list[Span] = []
    for start, end in sorted(_candidates(text)):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return [piece.span() for span in merged for piece in _BETWEEN_OPERATORS.finditer(text, *span)]


def _candidates(original: str) -> Iterator[Span]:
    unwrapped = Unwrapped(original)
    text = unwrapped.text
    lower = text.encode("ascii", "replace").lower().decode()  # as long as the text, unlike str.lower
    found = [
        span
        for finder in (assignments, positions, prose, tables, nearby)
        for span in finder.find(text, lower)
    ]
    found = list(shapes.outside_public_keys(text, found)) if found else []
    found += [*_repeats(text, found), *shapes.find(text), *known.find(text)]
    yield from map(unwrapped.in_original, found)
    if text != original:  # a backslash may also be a part of a known secret
        yield from known.find(original)


def _repeats(text: str, found: list[Span]) -> Iterator[Span]:
    """What is a secret in one place is one wherever else it stands."""
    distinct = list(dict.fromkeys(text[start:end] for start, end in found))
    for secret in filter(appearance.is_like_a_password, distinct[:MOST_REPEATED]):
        start = text.find(secret)
        while start >= 0:
            yield start, start + len(secret)
            start = text.find(secret, start + len(secret))
