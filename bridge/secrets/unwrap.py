"""Undoes what is wrapped round text on its way: continued lines, escapes and colour codes."""

import re
from bisect import bisect_right

from bridge.secrets.appearance import Span

_WRAPPING = re.compile(
    r"""\\(?:\r?\n[ \t]*|\\{0,6}["'/]|r\\n|n)|\x1b\[[\d;]*m|&(?:quot|#34|amp);| [`^]\r?\n"""
)
_BY_ENDING = {'"': '"', "'": "'", "/": "/", "n": "\n", "m": ""}


def _meaning(wrapping: str) -> str:
    if "\n" in wrapping:
        return " " if wrapping.endswith((" ", "\t")) or wrapping.startswith(" ") else ""
    if wrapping.startswith("&"):
        return "&" if wrapping == "&amp;" else '"'
    return _BY_ENDING[wrapping[-1]]


def _plain_signs(text: str) -> str:
    for sign, plain in zip("│┃║：＝“”", '|||:=""', strict=True):
        text = text.replace(sign, plain)
    return text


class Unwrapped:
    def __init__(self, original: str) -> None:
        self._ends = [0]  # of each replacement, in the new text
        self._shifts = [0]  # how much longer the original is up to there

        def replace(found: re.Match[str]) -> str:
            meaning = _meaning(found[0])
            if meaning == " " and found[0].startswith("\\") and found.string.endswith(" ", 0, found.start()):
                meaning = ""
            self._shifts.append(self._shifts[-1] + len(found[0]) - len(meaning))
            self._ends.append(found.end() - self._shifts[-1])
            return meaning

        self.text = _WRAPPING.sub(replace, _plain_signs(original))

    def in_original(self, span: Span) -> Span:
        start, end = span
        start_shift = self._shifts[bisect_right(self._ends, start) - 1]
        is_replaced = self._ends[(place := bisect_right(self._ends, end) - 1)] == end
        if is_replaced and place and self.text[end - 1] not in "/&":  # what was dropped lies beyond the span
            place -= 1
        return start + start_shift, end + self._shifts[place]
