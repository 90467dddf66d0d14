"""Adds to a JSON text and takes away from it, leaving its comments, layout and line ends as they are."""

import json
import re
from typing import Any, NamedTuple

Where = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_DECODE = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    name: str | int
    start: int
    value: int
    end: int


def without_comments(text: str) -> str:
    """Everything else stays on its line and in its column."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text
    )


def _members(bare: str, where: Where) -> tuple[list[_Member], int]:
    """What the object or list at `where` holds, and the place of its closing bracket."""
    opening = len(bare) - len(bare.lstrip())
    if where:  # of two equal names, the last counts
        opening = {member.name: member.value for member in _members(bare, where[:-1])[0]}[where[-1]]

    def skip(at: int) -> int:
        return gap.end() if (gap := _GAP.match(bare, at)) else at

    found: list[_Member] = []
    start = skip(opening + 1)
    while bare[start] not in "]}":
        name, value = _DECODE(bare, start) if bare[opening] == "{" else (len(found), start)
        found.append(_Member(name, start, skip(value), _DECODE(bare, skip(value))[1]))
        start = skip(found[-1].end)
    return found, start


def append(text: str, where: Where, value: Any, name: str | None = None) -> str:
    """`name` is for an object. The text must be valid."""
    members, closing = _members(without_comments(text), where)
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    new = json.dumps(value, indent=step, ensure_ascii=False)
    new = f"\n{json.dumps(name)}: {new}" if name else f"\n{new}"
    new = new.replace("\n", newline + step * (len(where) + 1))
    at = len(text[:closing].rstrip())  # after any comment on the last member
    if members:
        return f"{text[: members[-1].end]},{text[members[-1].end : at]}{new}{text[at:]}"
    return text[:at] + new + (newline + step * len(where)) * (at == closing) + text[at:]


def remove(text: str, where: Where) -> str:
    bare = without_comments(text)
    members, _ = _members(bare, where[:-1])
    place = {member.name: place for place, member in enumerate(members)}[where[-1]]
    start, end = len(text[: members[place].start].rstrip()), members[place].end
    follows_a_comment = bare[start - 1] != text[start - 1] and not text.endswith("*/", 0, start)
    if follows_a_comment and not re.match(r",?[ \t]*[\r\n]", text[end:]):
        start = members[place].start  # which needs its line end
    if place + 1 < len(members):
        comma = bare.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if place == 0:
        return text[:start] + text[end:]
    comma = bare.index(",", members[place - 1].end)
    return text[:comma] + text[comma + 1 : start] + text[end:]
