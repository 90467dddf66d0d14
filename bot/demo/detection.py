"""The entities that Telegram's server adds by itself, wherever the text is not code."""

import re
from typing import Any

# A few of the endings that it takes for a domain.
_DOMAINS = "com|org|net|io|dev|app|ai|co|me|md|py|sh|rs|pl|cc|so|tf|zip|mov|run|info|name"
_FINDERS = {
    "url": re.compile(rf"https?://\S+[\w/]|(?<![\w@.-])(?:[\w-]+\.)+(?:{_DOMAINS})(?![\w-])", re.ASCII),
    "bot_command": re.compile(r"(?<![\w/<>])/\w{1,64}(?:@\w{3,32})?(?![\w/<>])", re.ASCII),
    "mention": re.compile(r"(?<![\w/])@\w{5,32}\b", re.ASCII),
    "hashtag": re.compile(r"(?<!\w)#\w*[A-Za-z]\w*"),
}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def detected(text: str, given: list[dict[str, Any]]) -> list[dict[str, Any]]:
    taken = [
        (entity["offset"], entity["offset"] + entity["length"])
        for entity in given
        if entity["type"] in ("code", "pre")
    ]
    entities = []
    for kind, finder in _FINDERS.items():
        for found in finder.finditer(text):
            start = _units(text[: found.start()])
            end = start + _units(found[0])
            if all(end <= first or start >= last for first, last in taken):
                taken.append((start, end))
                entities.append({"type": kind, "offset": start, "length": end - start, "text": found[0]})
    return entities
