"""Finds common secrets in a text.

A find never covers white space, quotes or shell operators, so its mask cannot swallow the rest of a command.
"""

import re
from bisect import bisect
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        sk-(?=[\w-]{0,80}\d)[\w-]{20,}          # Anthropic, OpenAI and their imitators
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
_WORD = r"[\w+/=.~!@#%^*-][\w+/=.~!@#%^*$?-]"
_GIVEN = rf"""["']?({_WORD}{{5,}}+)"""
# These are matched against the text in lower case. Each starts with a fixed word, which is quick to find.
_VALUES = [
    re.compile(rule, re.ASCII)
    for rule in (
        r":(?<=\d{6}:)([\w-]{34,})",  # a Telegram bot token
        r"://[^\s:/@]{0,80}:([\w+=.~!%^*#&?-][\w+=.~!%^*$@#&?-]{2,200})@",
        r":(?<=\w:)([\w+=.~!%^*#&?-][\w+=.~!%^*$@#&?-]{3,80})@(?:tcp|unix)\(",
        r"echo (?:-n )?[\"']?([^\s\"'`$][^\s\"'`]{5,80})[\"']? *\| *(?:sudo -s|[^\n]{0,80}--password-stdin)",
        *(
            rf"{word}[\"'\])]{{0,2}} ?(?:\|\||\?\?|or) ?[\"']([^\s\"'`$<]{{6,200}})[\"']"
            for word in ("secret", "password", "token", "_key")
        ),
        r"env[\w.]{0,12}\([\"']\w{0,40}(?:secret|password|token|_key)[\"'], ?[\"']([^\s\"'`$<]{6,200})[\"']",
        r"\.login\([\"'][^\"'\n]{1,80}[\"'], ?[\"']([^\s\"'`$<]{6,200})[\"']",
        r"://([0-9a-f]{32,64})@",
        *(rf"{word} (?=[\w+/=.~-]{{0,80}}[\d=])([\w+/=.~-]{{16,}})" for word in ("bearer", "basic")),
        r"authorization[\"']?: ?[\"']?\w{3,12} (?=[\w+/=.~-]{0,80}\d)([\w+/=.~-]{16,})",
        r"hooks\.slack\.com/services/([\w/]{20,})",
        r"<(?:password|passphrase|secret|token)>([^\s<>$]{6,200})</",
        r"(?m)pass(?<=^pass)(?:word|wd)=([\w+=.~!@#%^*-]{6,200})\r?$",
        r"(?m)^[\w.*-]{1,80}:\d{4}:[\w*-]{1,60}:[\w-]{1,60}:([^\s:]{6,200})$",  # .pgpass
        *(rf"{word} ([0-9a-f]{{32,64}})\b" for word in ("login", "token", "auth")),
        r"/api/webhooks/\d+/([\w-]{30,})",
        rf"curl [^\n]{{0,200}}?(?:-u|--user) ?[\"']?[\w.@-]{{1,80}}:{_GIVEN}",
        rf"mysql\w* [^\n]{{0,200}}?(?<= )-p{_GIVEN}",
        rf"sshpass -p ?{_GIVEN}",
        rf"ldap\w+ [^\n]{{0,200}}?-w {_GIVEN}",
        rf" pass:{_GIVEN}",
        rf"sqlcmd [^\n]{{0,200}}?-p {_GIVEN}",
        rf"echo [\"']?\w{{1,32}}:{_GIVEN}(?=[^\n]{{0,20}}chpasswd)",
        rf"password for [\w @.'-]{{1,40}}: (?=\S{{0,80}}\d){_GIVEN}",
        r"/v\d/([0-9a-f]{32})(?![\w/.-])",
        rf"redis-cli [^\n]{{0,200}}?-a {_GIVEN}",
        rf"login [^\n]{{0,200}}?(?<= )(?:-p|password) {_GIVEN}",
        r"identified (?:with \w{1,40} )?by ['\"]([^\s'\"`$][^\s'\"`]{5,200})",
        r"password '([^\s'`$][^\s'`]{5,200})(?=' *(?:;|$))",
    )
]
_NAMED = re.compile(
    r"""(?P<name>pass(?:w(?:or)?d|phrase)?|pwd?|psk|secret|token|key|auth|credentials?|sig|session|cookie|salt
          |appid)
        (?P<more>[\w-]{0,20}+)
        (?P<sign>
            (?: ["'\]]{0,2} (?:\ \d)? [ \t]{0,20} (?: :\ ?&?\w{1,12}\ = | := | => | [:=>](?!//) )
              | ["'],(?=\ ?["']) | ["']?\s{1,40}value[:=] | \ is:?(?=\ \S{0,80}\d) )
            [ \t]{0,20} (?:[bru]?(?P<quote>["']))? (?:base64:)?
          | \ ["']?(?=\S{0,80}\d) )"""
    rf"""(?P<value>(?<=["'])(?!\$)(?:(?!\$\()[^\s"'`<>\\]){{6,200}}+(?=["'])
          | (?<=:\ )[\w!@\#%^&*+=-]{{8,64}}+(?=\r?\n|\Z)
          | {_WORD}{{5,}}+(?::+\w++){{0,3}}+(?![(\[]))""",
    re.ASCII | re.VERBOSE,
)
_SURELY_NAMED = re.compile(
    r"(?:passw(?:or)?d|passphrase|(?:\b|[_-]|store|key|require)pass|(?:[_-]|root|bind)pwd?|psk|secret|token"
    r"|(?:api|access|private|secret|auth)[_-]?key)$"
)
_PUBLIC_NAME = re.compile(r"pub|(?:ency|cache|from)[ _-]key$|(?:[ _-]id|hash|sha\d*|name|path|file|url)$")
_NOT_A_SECRET = re.compile(
    r"[=.~/{]|%[(\w]\w*[)%]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+$|\d{1,9}$|[A-Z_]+$|\[masked\]|\w+://"
    r"|[\^v]?\d+\.\d+\.\d+$|(?:required|nullable)\|"
)
_SIGNS_IN = re.compile(
    r"(?:login|auth|sign|verify|jwt|hmac|crypt|credential|connect|client)[\w.=]{0,30}\(.{0,160}"
)
_PASSPHRASE = re.compile(
    r"""(?:PASSPHRASE|PASSWORD|MNEMONIC|passphrase|mnemonic)["']? ?[=:] ?["']((?:[a-z]+ ){2,23}[a-z]+)["']"""
)
_MENTION = re.compile(
    r"(?:pass(?:word|phrase|wd)|secret|token|api key|credentials|log ?in (?:with|as)|sign ?in (?:with|as))"
    r"\b(?: id)?"
)
_SET_OFF = re.compile(
    r"""(?:[`"']|(?:\b(?:is|to|was)|[:/]\*{0,2}) )([\w+=!@#%^*&$-]{8,100})(?=[`"'\\]|[.,]?(?:\s|$))""",
    re.ASCII,
)
_QUOTED = re.compile(r"""["']([\w+/=!@#%^*-]{8,})["']""")
_BETWEEN_OPERATORS = re.compile(r"[^;&|()]+")
# Turns what a token may hold into x, so that a plain search finds the few places that have room for one.
_AS_X = bytes(120 if re.match(rb"[\w+/=.-]", bytes([byte])) else 32 for byte in range(256))
_ROOM = re.compile(b"x" * 15 + b"x*")
_LONG_RUN = re.compile(r"[\w+/=-]{32,}", re.ASCII)
_NAMES_A_THING = re.compile(
    r"(\w*(sha\d*|hash|digest|sum|uu?id)=|\w+=[\da-f]{8}(-[\da-f]{4}){3}-)", re.IGNORECASE
)
_BARE = re.compile(r"(?:\w+=)?(?!sha\d|AAAA|(?:toolu|msg|req|call|chatcmpl|pk)[_-])([\w-]{32,}={0,2})")
_ARMOUR = re.compile(r"-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{4,}(?=(?:[\s│+-]|\\n){0,20}\Z)")
_LAST_LINE = re.compile(r"[ │\r]*\n(?:[ \d]{1,8}[ │:]+)?[ +-]?([A-Za-z0-9+/=]{8,70})(?!\S)")
_KEY_BYTES = 16_000

known: set[str] = set()  # exact texts, whatever they look like


def find(text: str) -> list[tuple[int, int]]:
    """The start and end of each secret, in order and without overlaps."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(_candidates(text)):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    for secret in known:
        yield from (found.span() for found in re.finditer(re.escape(secret), text))
    plain = text.encode("ascii", "replace")
    lower = plain.lower().decode()  # as long as the text, unlike str.lower
    rooms = [found.span() for found in _ROOM.finditer(plain.translate(_AS_X))]
    for start, end in rooms:
        if _TOKEN.search(text, start, end):
            yield from (found.span() for found in _TOKEN.finditer(text, start, end))
    for rule in _VALUES:
        for found in rule.finditer(lower) if rule.search(lower) else ():
            yield from _pieces(text, *found.span(1))
    yield from _spoken_of(text, lower)
    for phrase in _PASSPHRASE.finditer(text):
        yield from (word.span() for word in re.compile(r"\w+").finditer(text, *phrase.span(1)))
    yield from _named(text, lower)
    for call in _SIGNS_IN.finditer(lower):  # here a secret has a place, and no name
        quoted = _QUOTED.finditer(text, *call.span())
        yield from (it.span(1) for it in quoted if _looks_random(it[1]) or _looks_chosen(it[1]))
    public = []
    for start, end, label in _armoured(text):
        if "PRIVATE" in label:
            yield from (found.span() for found in _KEY_LINE.finditer(text, start, end))
        else:
            public += [start, end]
    yield from (span for span in _unnamed(text, rooms) if bisect(public, span[0]) % 2 == 0)


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    yield from (piece.span() for piece in _BETWEEN_OPERATORS.finditer(text, start, end))


def _spoken_of(text: str, lower: str) -> Iterator[tuple[int, int]]:
    """In prose, Markdown or escaped JSON, the secret is the odd word that soon follows its mention."""
    for mention in _MENTION.finditer(lower):
        for word in _SET_OFF.finditer(text, mention.end(), mention.end() + 160):
            if word.start() - mention.end() > 60 or "\n" in text[mention.end() : word.start()]:
                break
            if _looks_chosen(word[1]) or (_looks_random(word[1]) and not _PUBLIC_NAME.search(mention[0])):
                yield from _pieces(text, *word.span(1))


def _named(text: str, lower: str) -> Iterator[tuple[int, int]]:
    position = 0
    while found := _NAMED.search(lower, position):
        start, position = found.span("value")
        if _is_a_secret(text, found):
            yield from _pieces(text, start, position)
        elif position - start < 200:  # another name may start inside it
            position = start


def _is_a_secret(text: str, found: re.Match[str]) -> bool:
    value, sign = text[slice(*found.span("value"))], found["sign"]
    name = text[max(found.start() - 12, 0) : found.start()].lower() + found["name"] + found["more"]
    is_sure, is_spaced = bool(_SURELY_NAMED.search(name)), not sign.strip(" \"'")
    if any(map(_looks_random, re.split("[.:]", value))) and not _PUBLIC_NAME.search(name[-14:]):
        return is_sure or not is_spaced
    if _NOT_A_SECRET.match(value) or not is_sure:
        return False
    if sign[1:2] == "," and re.fullmatch(r"[a-z]+(?:[_-][a-z]+)*", value):  # the next name in a list
        return False
    if found["quote"] and re.fullmatch(r"[A-Z][a-z]+ [a-z]", text[found.start("value") : found.end() + 2]):
        return False  # a sentence about one
    if is_spaced:
        return bool(re.search(r"--[\w-]*$", name) or re.fullmatch(r"(?=.*[a-zA-Z]{3})[\w!@#%^*]{8,}", value))
    # `token = other_name` is code. A quoted value, a digit, `NAME=value` or `&name=value` is data.
    is_setting = sign == "=" and (text[found.start()].isupper() or re.search(r"(?:[?&;]|--)[\w-]*$", name))
    return bool(found["quote"] or re.search(r"\d|[!@#%^].", value) or is_setting)


def _looks_random(value: str) -> bool:
    """Words and numbers keep to one kind of character for a while. Keys do not."""
    if len(value) < 16 or value.startswith("Bearer") or re.search(r"[:(\[{]", value):
        return False
    value = value[:200]
    if re.fullmatch(r"[a-z]*+(?:[A-Z][a-z]{2,}+)++", value):  # a name in camel case
        return False
    in_words = sum(map(len, re.findall(r"[A-Z][a-z]{3,}", value)))
    changes = len(re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])|\d(?=[A-Za-z])", value))
    return changes >= len(value) / 5 and in_words <= len(value) / 2


def _looks_chosen(value: str) -> bool:
    """As a password: words and then digits, or mixed letters with signs among them."""
    is_words = re.fullmatch(
        r"[A-Za-z][A-Za-z_-]{3,}[a-z](?:\d{2,4}[!@#%*]?|\d[!@#%*])|[A-Za-z]{10,}\d", value
    )
    has_signs = (
        re.search(r"\w[!@#%^*&]+\w", value) and re.search(r"[A-Z]", value) and re.search(r"[a-z]", value)
    )
    return bool(is_words or has_signs) and not re.search(
        r"(?i:sha|base|int|float|aes|[ehr]s|utf)-?\d+$|^[$%]", value
    )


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
        it for start, end in rooms if end - start >= 32 for it in _LONG_RUN.finditer(text, start, end)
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
        elif (bare := _BARE.fullmatch(word)) and _looks_random(bare[1]) and not _holds_a_known_kind(word):
            yield start + bare.start(1), run.end()


def _holds_a_known_kind(word: str) -> bool:
    """On a screen whose lines were joined, the word before a token is no part of it."""
    return any(_TOKEN.match(word[start:]) for start in range(1, 20) if word[:start].isalpha())
