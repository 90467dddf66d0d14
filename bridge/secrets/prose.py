"""Secrets that a sentence gives away, on its own line or on the next."""

import re
from collections.abc import Iterator

from bridge.secrets import appearance, names
from bridge.secrets.appearance import Span
from bridge.secrets.names import Strength

_MENTION = re.compile(
    r"(?:pass(?:w(?:or)?d|phrase|code)|secret|token|key|credentials|log ?in|logged in|sign ?in)"
    r"(?![a-z])[\w-]*"
)
_WORD_BEFORE = re.compile(r"[\w.-]+ ?[\w-]*$")
_LINKED = re.compile(
    r"""(?: ^[`*"']{0,2} | \b(?:is|to|was|are|be|as|with|now|use|using|it's|and) | [:/=→—–,] ) [*]{0,2} \ \(?
        (?: (?P<mark>`|\*\*`?|["']) (?P<marked>[^\s`"']{4,400}?) (?:`|\*\*(?![^\s.,)])|["'])
          | (?P<bare>[^\s`"']{7,400}?) [.,;)]{0,2} (?=\s|$) )""",
    re.VERBOSE,
)
_DIRECT = re.compile(r"[`*]{0,2}(?: for [^\n:]{1,40}?)?(?: is| was| is now| is set to| to|:)[:*]{0,3}")
_ALONE_BELOW = re.compile(
    r"""[*`]{0,2} \s{0,200}? \n (?: [ \t]*(?:```|~~~)\w*[ \t]*\r?\n )? [ \t>|]* [`*"']{0,2}
        (?P<value>[^\s`"']{4,4000}?) [`*"']{0,2} [ \t|\r]* (?:\n|\Z)""",
    re.VERBOSE,
)
_OTHER_SUBJECT = re.compile(
    r"\b(?:commit|id|fingerprint|hash|digest|checksum|sha\d*|version|request|uuid)\b[^\n]{0,12}$"
)


def find(text: str, lower: str) -> Iterator[Span]:
    for mention in _MENTION.finditer(lower):
        rest = text[mention.end() : mention.end() + 500].partition("\n")[0]
        is_open = rest.rstrip(" *`\r").endswith(":") or not rest.strip(" *`\r")
        if not (is_open or _LINKED.search(rest)):
            continue
        before = _WORD_BEFORE.search(text[max(mention.start() - 24, 0) : mention.start()])
        name = (before[0] if before else "") + text[mention.start() : mention.end()]
        is_login = mention[0].startswith(("log", "sign"))
        strength = Strength.LIKELY if is_login else names.strength(name)
        if lower.endswith("checksum/", 0, mention.start()):
            continue
        if strength:
            yield from _on_this_line(rest, mention.end(), strength)
        if strength and is_open and not is_login and len(rest) < 120:
            yield from _on_the_next_line(text, rest, mention.end(), strength)


def _on_this_line(rest: str, offset: int, strength: Strength) -> Iterator[Span]:
    for found in _LINKED.finditer(rest):
        group = "marked" if found["mark"] else "bare"
        value, between = found[group], rest[: found.start(group)]
        if len(between) > 80 or re.search(r"[.;{=] |[({]\S", between.rstrip("(`\"'*")):
            return  # the sentence has ended, or this is code
        is_direct = bool(found["mark"] and _DIRECT.fullmatch(between.rstrip("`*\"' ")))
        if not _OTHER_SUBJECT.search(between.lower()) and _is_secret(value, strength, is_direct):
            yield offset + found.start(group), offset + found.end(group)


def _on_the_next_line(text: str, rest: str, offset: int, strength: Strength) -> Iterator[Span]:
    found = _ALONE_BELOW.match(text, offset + len(rest))
    if found is None or _is_code(found["value"]) or _OTHER_SUBJECT.search(rest.lower()):
        return
    is_direct = bool(_DIRECT.fullmatch(rest.rstrip())) and found["value"].isalnum()
    if _is_secret(found["value"], strength, is_direct):
        yield found.span("value")


def _is_code(line: str) -> bool:
    return bool(re.search(r"=[^=]|:$|[(<{]|[,;]$", line)) and not appearance.is_generated(line)


def _is_secret(value: str, strength: Strength, is_direct: bool) -> bool:
    if strength is Strength.SURE and re.search(r"[^\w./-]", value) and appearance.is_generated(value):
        return not appearance.stands_in(value) and not re.match(r"[a-z_]{2,}=", value)
    if (
        appearance.stands_in(value)
        or appearance.is_translated(value)
        or re.fullmatch(r"[0-9a-f]{7,12}|.*=[^=].*|[\w-]+:.*", value)
    ):
        return False
    if strength is Strength.WEAK:
        return appearance.is_random(value, 20) and appearance.is_like_a_password(value)
    if appearance.is_like_a_password(value):
        return not appearance.is_words(value) or appearance.is_plainly_a_password(value) or is_direct
    return (
        is_direct
        and strength is Strength.SURE
        and not re.search(r"[._/(]", value)
        and not appearance.names_a_variable(value)
    )
