"""Keeps Telegram from making text tappable.

Its server turns `/clear` into a command, and `deploy.sh` into a link to a stranger's site, unless it is code.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from renderers.text.message import QUOTES, Span

_TAPPABLE = re.compile(
    r"""(?P<address> https?://\S+ )             # a whole address shows where it leads, so it stays a link
      | (?P<command> (?<![\w/<>]) /\w{1,64} (?:@\w+)? (?![\w/]) )
      | (?<![\w.~/@+%:-]) (?=[\w.~/@+%:-]*? (?:[\w-]\.[^\W\d_]{2}|\d\.\d+\.\d+\.\d|://) ) [\w.~/@+%:-]*[\w/]
      | (?<!\w) (?: @\w{2,} | \#\w*[^\W\d]\w* | \$[A-Z]\w* )""",
    re.VERBOSE,
)
_ALREADY_INERT = {"code", "pre"}


def _with_code(spans: Iterable[Span]) -> Iterator[Span]:
    """gonogo's own words put a command for the desk in backticks."""
    for span in spans:
        pieces = re.split(r"(?<!\S)`([^`\n]+)`(?!\w)", span.text) if span.is_advice else [span.text]
        for number, piece in enumerate(pieces):
            yield span._replace(text=piece, styles=(*span.styles, "code") if number % 2 else span.styles)


def guarded(spans: Iterable[Span]) -> Iterator[Span]:
    # Telegram sees one text, so a name may be spread over several spans.
    for is_inert, run in groupby(_with_code(spans), lambda span: not _ALREADY_INERT.isdisjoint(span.styles)):
        alike = list(run)
        yield from alike if is_inert else _guard_run(alike)


def _guard_run(spans: list[Span]) -> Iterator[Span]:
    matches = (
        found for found in _TAPPABLE.finditer("".join(span.text for span in spans)) if not found["address"]
    )
    found, start = next(matches, None), 0
    for span in spans:
        position, end = start, start + len(span.text)
        while found and found.start() < end:
            if not (found["command"] and span.is_advice and not found.string.endswith("~", 0, found.start())):
                first, last = max(found.start(), position), min(found.end(), end)
                yield span._replace(text=span.text[position - start : first - start])
                quotes = (style for style in span.styles if style in QUOTES)
                yield Span(span.text[first - start : last - start], (*quotes, "code"))
                position = last
            if found.end() > end:
                break
            found = next(matches, None)
        yield span._replace(text=span.text[position - start :])
        start = end
