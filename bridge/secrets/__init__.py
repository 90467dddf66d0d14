"""Masks secrets, once, as text leaves the machine."""

import hashlib
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from bridge.api.screen import Screen
from bridge.api.values import IDENTIFIER, Value
from bridge.secrets import known
from bridge.secrets.appearance import Span
from bridge.secrets.finding import find
from bridge.secrets.on_screen import mask_screen

MASK = "[masked]"


def mask(text: str) -> str:
    """Most texts are states and labels, which come again and again."""
    return _mask_short(text, known.version()) if len(text) < 200 else _mask(text, _secrets_in(text))


@lru_cache(maxsize=4096)
def _mask_short(text: str, as_of: int) -> str:
    return _mask(text, find(text))


def _secrets_in(text: str) -> list[Span]:
    """A reply is masked as its turn ends, and again as it is published. A long one is searched ahead."""
    kept = _findings(hashlib.sha256(text.encode(errors="surrogatepass")).digest(), known.version())
    if not kept:
        kept.append(find(text))
    return kept[0]


@lru_cache(maxsize=32)
def _findings(digest: bytes, as_of: int) -> list[list[Span]]:
    """A place for what a search finds. It goes by a digest, so that no long text stays in memory."""
    return []


def _mask(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], MASK]
        position = end
    return "".join(pieces) + text[position:]


def mask_together(texts: Sequence[str], gap: str = "\n\n") -> list[str]:
    """As one text, since a name may end one and its value begin the next."""
    spans, start, result = _secrets_in(gap.join(texts)), 0, []
    for text in texts:
        pieces, position = [], 0
        for first, last in spans:
            if first < start + len(text) and last > start:
                pieces += [text[position : max(first - start, 0)], MASK]
                position = last - start
        result.append("".join(pieces) + text[position:])
        start += len(text) + len(gap)
    return result


def masked[V: Value](value: V) -> V:
    """The same value with every text in it masked. Its identifiers stay as they are."""
    fields = ((name, getattr(value, name)) for name in _text_fields(type(value)))
    changes = {name: new for name, old in fields if (new := _masked(old)) != old}
    return value.but(**changes) if changes else value


@cache
def _text_fields(kind: type[Value]) -> list[str]:
    return [name for name, field in kind.model_fields.items() if IDENTIFIER not in field.metadata]


def _masked(field: Any) -> Any:
    if type(field) is str:
        return mask(field)
    if isinstance(field, tuple):
        return tuple(map(_masked, field))
    if isinstance(field, Screen):
        return mask_screen(field)
    return masked(field) if isinstance(field, Value) else field
