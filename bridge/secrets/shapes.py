"""Secrets that show by their shape alone: vendors' tokens, private keys and long random words."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator

from bridge.secrets import appearance, names
from bridge.secrets.appearance import Span

_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        sk-[\w-]{20,}  # Anthropic, OpenAI and their imitators
      | [sr]k_(?:live|test)_\w{16,} | whsec_\w{24,}
      | gh[pousr]_\w{30,} | github_pat_\w{30,} | gl(?:pat|rt|dt|ptt)-[\w-]{20,}
      | xox[abeprs]-[\w-]{10,} | xapp-\d-[\w-]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,}
      | (?:npm|hf|gsk|shp(?:at|ss|ca)|do[opr]_v1|sbp|lin_api|ntn|r8)_[A-Za-z0-9]{30,}
      | (?:pypi|xai)-[\w-]{50,} | (?:pplx|nvapi|tskey|PMAK|xkeysib)-[\w-]{30,} | hv[sb]\.[\w-]{24,}
      | (?:dapi|key-|SK)[0-9a-f]{32}\b | ATATT[\w=-]{50,} | sq[apu]_[0-9a-f]{40} | pat\w{14}\.[0-9a-f]{64}
      | (?<!,)eyJ[\w+/]{100,}+(?!\.)  # encoded JSON, unless it is a data: address
      | [MNO][\w-]{23,26}\.[\w-]{6}\.[\w-]{27,}  # Discord
      | SG\.[\w-]{16,64}\.[\w-]{16,} | AGE-SECRET-KEY-1\w{50,}
      | eyJ[\w-]{8,600}\.eyJ[\w-]{8,}\.[\w-]{8,}  # a signed web token
    )""",
    re.ASCII | re.VERBOSE,
)
# Turns what a token may hold into x, so that a plain search finds the few places that have room for one.
_AS_X = bytes(120 if re.match(rb"[\w+/=.-]", bytes([byte])) else 32 for byte in range(256))
_ROOM = re.compile(b"x" * 15 + b"x*")
_LONG_RUN = re.compile(r"[\w+/=-]{32,}", re.ASCII)
_NAMES_A_THING = re.compile(
    r"(\w*(sha\d*|hash|digest|sum|uu?id)=|\w+=[\da-f]{8}(-[\da-f]{4}){3}-)", re.IGNORECASE
)
_BARE = re.compile(r"(?:\w+=)?(?!sha\d|AAAA|(?:toolu|msg|req|call|chatcmpl|pk)[_-]|_Z)([\w-]{32,}={0,2})")
_ARMOUR = re.compile(r"-----(BEGIN|END) ([A-Za-z0-9 ]{1,40})-----")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{4,}(?=(?:[\s|+-]|\\n){0,20}\Z)")
_LAST_LINE = re.compile(r"[ |\r]*\n(?:[ \d]{1,8}[ |:]+)?[ +-]?([A-Za-z0-9+/=]{8,70})(?!\S)")
_LOWER_CASE_NAME = re.compile(r"[a-z]+([-_]([a-z]{1,20}\d{0,2}|\d{1,8})){2,}")  # as sk-learn-experiments-2024
_PRIVATE = re.compile(r"PRIVATE|Static key")
_ARMOURED_LINE = re.compile(r"[\d |+-]*[A-Za-z0-9+/=]+[ |\r]*$", re.MULTILINE)
_PUBLIC_START = re.compile(r"AAAA[BCE]\w|(?<=SHA256:)|(?<=;base64,)")
_KEY_BYTES = 16_000


def find(text: str) -> Iterator[Span]:
    as_x = text.encode("ascii", "replace").translate(_AS_X)
    rooms = [found.span() for found in _ROOM.finditer(as_x)]
    for start, end in rooms:
        for token in _TOKEN.finditer(text, start, end):
            if not _LOWER_CASE_NAME.fullmatch(token[0]):
                yield token.span()
    for start, end, label in _armoured(text):
        if _PRIVATE.search(label):
            yield from (found.span() for found in _KEY_LINE.finditer(text, start, end))
    yield from outside_public_keys(text, _unnamed(text, rooms))


def outside_public_keys(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """Leaves out what lies in a certificate, a public key, a fingerprint or an embedded picture."""
    edges = [edge for *span, label in _armoured(text) if not _PRIVATE.search(label) for edge in span]
    for start, end in spans:
        is_armoured = bisect(edges, start) % 2 and _ARMOURED_LINE.match(text, text.rfind("\n", 0, start) + 1)
        if not (is_armoured or _PUBLIC_START.match(text, start)):
            yield start, end


def _armoured(text: str) -> Iterator[tuple[int, int, str]]:
    """What lies between a BEGIN line and an END line, of which one may be out of view."""
    lines = list(_ARMOUR.finditer(text))
    for place, line in enumerate(lines):
        if line[1] == "BEGIN":
            end = lines[place + 1].start() if place + 1 < len(lines) else len(text)
            yield line.end(), min(end, line.end() + _KEY_BYTES), line[2]
        elif place == 0 or lines[place - 1][1] == "END":
            start = max(lines[place - 1].end() if place else 0, line.start() - _KEY_BYTES)
            above = list(re.finditer(r"[^\n]+", text[start : line.start()]))[:-1]
            # It reaches up to the last line that is plainly something else.
            others = [row.end() for row in above[:-1] if not _LONG_RUN.search(row[0])]
            yield start + max(others, default=0), line.start(), line[2]


def _unnamed(text: str, rooms: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Tokens of no known kind, and the middle of a key: lines of base64, as wide as PEM's or OpenSSH's."""
    last = None
    for run in (
        run for start, end in rooms if end - start >= 32 for run in _LONG_RUN.finditer(text, start, end)
    ):
        start = run.start() + (run[0][0] in "+-")  # a diff's sign
        word = text[start : run.end()]
        is_a_hash = text.endswith(("h1:", "SHA256:"), 0, run.start()) or _NAMES_A_THING.match(word)
        if is_a_hash or len(word) > 100 or word in (word.lower(), word.upper()):
            continue
        is_next = last and "\n" in text[last[1] : last[1] + 8] and start - last[1] < 24
        if len(word) in (63, 64, 69, 70) and not re.search("[_-]", word):
            if last and is_next and abs(last[1] - last[0] - len(word)) < 2:
                yield from (last, (start, run.end()))
                if rest := _LAST_LINE.match(text, run.end()):
                    yield rest.span(1)
            last = start, run.end()
        elif (
            (bare := _BARE.fullmatch(word))
            and appearance.is_random(bare[1])
            and not _holds_a_known_kind(word)
        ):
            start += bare.start(1)
            has_both_cases = not (bare[1].islower() or bare[1].isupper() or bare[1].isdigit())
            if has_both_cases and not names.introduces_something_public(text, start):
                yield start, run.end()


def _holds_a_known_kind(word: str) -> bool:
    """On a screen whose lines were joined, the word before a token is no part of it."""
    return any(_TOKEN.match(word[start:]) for start in range(1, 20) if word[:start].isalpha())
