"""The machine's own secrets, which are masked wherever they appear. They are kept in memory only."""

import base64
import html
import json
import re
import threading
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

from ahocorasick_rs import AhoCorasick

from bridge.runtime import surrogates
from bridge.secrets.appearance import Span

MOST_VALUES = 20_000  # past that, the oldest are forgotten
_BASE64_AFTER = re.compile(r"[A-Za-z0-9+/_-]{0,2}={0,2}")


class _Known:
    """Threads search while the loop learns, so a search uses a finder that never changes."""

    def __init__(self) -> None:
        self.values: dict[str, None] = {}  # oldest first
        self.version = 0
        self._lock = threading.Lock()
        self._finder: tuple[AhoCorasick, list[bool]] | None = None

    def add(self, value: str) -> None:
        if value not in self.values:
            with self._lock:
                self.values[value] = None
                if len(self.values) > MOST_VALUES:
                    del self.values[next(iter(self.values))]
                self._finder = None
                self.version += 1

    def finder(self) -> tuple[AhoCorasick, list[bool]]:
        """With it comes, for each of its patterns, whether that is base64."""
        with self._lock:
            if self._finder is None:
                forms = {form: True for value in self.values for form in _in_base64(value)}
                forms |= {form: False for value in self.values for form in _spellings(value)}
                self._finder = AhoCorasick(list(forms)), list(forms.values())
            return self._finder


_known = _Known()


def version() -> int:
    """Changes whenever the same text may be masked differently."""
    return _known.version


def remember(secret: str) -> None:
    """Mask this from now on, whatever it looks like."""
    _known.add(surrogates.replaced(secret))


def _spellings(value: str) -> set[str]:
    escaped = {quote(value, safe=safe) for safe in ("", "/", "!*'()")} | {quote_plus(value)}
    in_lower_case = {re.sub("%..", lambda escape: escape[0].lower(), form) for form in escaped}
    signs = (r"([^\w])", r"([!$`\"])", r"([$])", r"([_*])")  # as shells and Markdown escape them
    escaped |= {html.escape(value), *(re.sub(sign, r"\\\1", value) for sign in signs)}
    return {value, json.dumps(value)[1:-1], value.encode().hex(), *escaped, *in_lower_case}


def _in_base64(value: str) -> Iterator[str]:
    """What it becomes at each of the three offsets, without the characters that its neighbours share."""
    for offset in range(3):
        raw = bytes(offset) + value.encode()
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(raw).decode()[(offset * 8 + 5) // 6 : len(raw) * 8 // 6]


def find(text: str) -> Iterator[Span]:
    if not _known.values:
        return
    finder, is_base64 = _known.finder()
    for pattern, start, end in finder.find_matches_as_indexes(surrogates.replaced(text), overlapping=True):
        rest = _BASE64_AFTER.match(text, end) if is_base64[pattern] else None
        yield start, rest.end() if rest else end
