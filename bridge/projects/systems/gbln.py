"""A reader for GBLN 1.0. Where the specification and its reference parser differ, it takes both forms."""

import re
from typing import NoReturn

from bridge.api.errors import Problem

type Data = "dict[str, Data] | list[Data] | str | int | float | bool | None"

DEEPEST = 100
_GAP = re.compile(r"(?:\s+|:\|[^\r\n]*)*+")
_KEY = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_TYPE = re.compile(r"<\s*([iu](?:8|16|32|64)|f32|f64|s[0-9]{1,9}|b|n)\s*>")
_WORD = re.compile(r"(?:(?!:\|)[^\s\[\]])+")
_SPECIAL = re.compile(r"\\.|[()]", re.DOTALL)
_ESCAPE = re.compile(r"\\([\\nrt()])")
_INTEGER = re.compile(r"([+-]?)0*([0-9]{1,20})")
_FLOAT = re.compile(r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|nan)", re.IGNORECASE)
_BOOLEANS = {"t": True, "true": True, "1": True, "f": False, "false": False, "0": False}


def loads(text: str, as_written: bool = False) -> Data:
    """One value, or a run of records as an object. Raises `Problem`, which names the line.

    `as_written` checks each scalar against its type, but gives its text: 0007 stays 0007.
    """
    reader = _Reader(text, as_written)
    found = reader.value(0) if reader.peek() in ("{", "[", "<") else reader.records("", 0)
    if reader.peek():
        reader.fail("there is more after the value")
    return found


class _Reader:
    def __init__(self, text: str, as_written: bool) -> None:
        self._text = text
        self._as_written = as_written
        self._at = 0

    def fail(self, why: str) -> NoReturn:
        line = self._text.count("\n", 0, self._at) + 1
        raise Problem(f"line {line}: {why}")

    def _take(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        found = pattern.match(self._text, self._at) or self.fail(f"expected {what}")
        self._at = found.end()
        return found

    def peek(self) -> str:
        self._take(_GAP, "")
        return self._text[self._at : self._at + 1]

    def _closes(self, end: str) -> bool:
        if (found := self.peek()) == end:
            self._at += len(end)
        elif not found:
            self.fail(f"expected {end}")
        return found == end

    def records(self, end: str, depth: int) -> Data:
        found: dict[str, Data] = {}
        while not self._closes(end):
            if (key := self._take(_KEY, "a key")[0]) in found:
                self.fail(f"{key} is given twice")
            found[key] = self.value(depth)
        return found

    def value(self, depth: int) -> Data:
        if depth > DEEPEST:
            self.fail(f"nested more than {DEEPEST} deep")
        kind = self._take(_TYPE, "a type")[1] if self.peek() == "<" else ""
        opening = self.peek()
        if opening not in (("(", "[") if kind else ("(", "[", "{")):
            self.fail("expected a value")
        self._at += 1
        if opening == "(":
            return self._typed(kind, self._scalar())
        if opening == "{":
            return self.records("}", depth + 1)
        items = []
        while not self._closes("]"):
            bare = kind or self.peek() not in "<{[("
            items.append(self._typed(kind, self._take(_WORD, "a word")[0]) if bare else self.value(depth + 1))
        return items

    def _scalar(self) -> str:
        depth = 1
        for found in _SPECIAL.finditer(self._text, self._at):
            depth += {"(": 1, ")": -1}.get(found[0], 0)
            if not depth:
                raw, self._at = self._text[self._at : found.start()], found.end()
                return _ESCAPE.sub(
                    lambda escape: {"n": "\n", "r": "\r", "t": "\t"}.get(escape[1], escape[1]), raw
                )
        return self.fail("expected )")

    def _typed(self, kind: str, text: str) -> Data:
        found = self._convert(kind, text)
        return text if self._as_written else found

    def _convert(self, kind: str, text: str) -> Data:
        """With no type it stays text."""
        family, size, word = kind[:1], int(kind[1:] or 0), text.strip().lower()
        if not kind or (family == "s" and len(text) <= size):
            return text
        if family in "iu" and (whole := _INTEGER.fullmatch(word)):
            lowest = -(1 << size - 1) if family == "i" else 0
            if lowest <= (number := int(whole[1] + whole[2])) < lowest + (1 << size):
                return number
        if family == "f" and _FLOAT.fullmatch(word):
            return float(word)
        if family == "b" and word in _BOOLEANS:
            return _BOOLEANS[word]
        if family == "n" and word in ("", "n", "null"):
            return None
        return self.fail(f"the value does not fit <{kind}>")
