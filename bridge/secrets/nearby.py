"""Words that can hardly be anything but a secret, near a mention of one or where a program takes one."""

import re
from collections.abc import Iterator

from bridge.secrets import appearance, names
from bridge.secrets.appearance import Span

REACH = 200  # characters before and after a mention
_MENTION = re.compile(
    r"pass(?:w|ph|co|\b)|pwd?\b|secret|token|cred|log ?in|sign(?: ?in|\()|auth(?!or\b)|crypt"
    r"|unlock|connect|user|bind|jwt|hmac|wifi|api.?key|keys?\b|passe\b|contrase|senha"
    r"|wachtwoord|kennwort|community"
)
_WORD = re.compile(r"""(?<![^\s"'`:=>(,])(?:[^\s"'`:=<>(),;\\]{8,200}+={0,2})(?![^\s"'`),;<])""")
_AFTER_AN_OPTION = re.compile(
    r"""[ "](?:-p(?=\w)|(?:-[a-zA-Z]?[pPkKwWaA]|/r?p|--user|-u|<<<)[ :] ?)"""
    r"""["']?(?:[\w.@-]+:)?([^\s"']{8,200})"""
)
_SIGNS_WITH = re.compile(
    r"""(?i:sign|verify|hmac|login|auth)[\w.]*[( ](?:.{0,80}, )?b?["']([\da-f]{32,})["']"""
)
_ALONE = re.compile(
    r"""\s*(?:[\w.-]+ +\| )?[\s+:>-]*(?:\d+\. )?(?:<value>|"?value"? ?[:=] ?)?"""
    r"""["'`]?([^\s"'`<:]{8,200})["'`]?[,;)]*(?:</value>)?\s*"""
)
_KUBERNETES_SECRET = re.compile(r"^kind: Secret\r?$(?:(?!\n---).){0,20000}", re.MULTILINE | re.DOTALL)
_DATA = re.compile(r"^(?:data|stringData):\r?\n((?: +.*\n?)+)", re.MULTILINE)
_ENTRY = re.compile(r"""^ +[\w.-]+: +["']?([^\s"']{6,})["']?\r?$""", re.MULTILINE)


def find(text: str, lower: str) -> Iterator[Span]:
    searched = 0
    while mention := _MENTION.search(lower, searched):
        start = max(text.rfind("\n", searched, mention.start()) + 1, searched, mention.start() - REACH)
        end = text.find("\n", mention.end(), mention.end() + REACH)
        searched = end if end >= 0 else min(mention.end() + REACH, len(text))
        for word in _WORD.finditer(text, start, searched + 1):
            if mention.start() not in range(*word.span()) or not appearance.is_words(word[0]):
                yield from _if_a_password(text, *word.span())
        if call := _SIGNS_WITH.search(text, mention.start(), searched):
            yield call.span(1)
        if end >= 0:
            yield from _below(text, end + 1)
    for found in _AFTER_AN_OPTION.finditer(text):
        yield from _if_a_password(text, *found.span(1))
    for manifest in _KUBERNETES_SECRET.finditer(text) if "kind: Secret" in text else ():
        for data in _DATA.finditer(text, *manifest.span()):
            entries = _ENTRY.finditer(text, *data.span(1))
            yield from (
                entry.span(1)
                for entry in entries
                if appearance.is_like_a_password(entry[1]) and not appearance.stands_in(entry[1])
            )


def _below(text: str, start: int) -> Iterator[Span]:
    """Lines that hold one such word and nothing else, as in a list of options or a command's output."""
    while (end := text.find("\n", start, start + REACH)) >= 0 or len(text) - start < REACH:
        alone = _ALONE.fullmatch(text, start, end if end >= 0 else len(text))
        found = list(_if_a_password(text, *alone.span(1))) if alone else []
        yield from found
        if not found or end < 0:
            return
        start = end + 1


def _if_a_password(text: str, start: int, end: int) -> Iterator[Span]:
    word = text[start:end].rstrip(".")
    if word.startswith("Bearer"):  # a screen's lines were joined, and another reading finds the token
        return
    if appearance.is_plainly_a_password(word) and not names.introduces_something_public(text, start):
        yield start, start + len(word)
