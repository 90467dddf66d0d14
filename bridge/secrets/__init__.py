"""Masks secrets before text leaves the machine."""

import re
from functools import lru_cache
from typing import Any, TypeVar

from bridge.model import Value
from bridge.screen import Screen
from bridge.secrets import rules
from bridge.secrets.screens import mask_screen

MASK = "[masked]"


def remember(secret: str) -> None:
    """Mask this exact text from now on, whatever it looks like."""
    rules.known.add(secret)
    _mask_short.cache_clear()


def mask(text: str) -> str:
    """Most texts are names and states, which come again and again."""
    return _mask_short(text) if len(text) < 200 else _mask(text)


@lru_cache(maxsize=4096)
def _mask_short(text: str) -> str:
    return _mask(text)


def _mask(text: str) -> str:
    pieces, position = [], 0
    for start, end in rules.find(text):
        pieces += [text[position:start], MASK]
        position = end
    return "".join(pieces) + text[position:]


_COMMAND_START = r"(?:^|[;&|(`\n{]|\b(?:sudo|env|then|do|else|time|nohup))\s*(?:\w+=\S*\s+){0,9}[\"']?"
_RUNS_DATA = re.compile(
    r"\b(?:eval|exec|source|xargs|base64|base32|xxd|b64decode|atob)\b"
    r"|\|\s*(?:sudo\s+)?\S{0,40}\b(?:(?:ba|z|da)?sh|python[\d.]*|perl|ruby|node)\b"
    r"|\b(?:(?:ba|z|da)?sh|python[\d.]*|perl|ruby|node)\s+(?:-\w*[ce]\b|<|[\"']?\$)"
    rf"|{_COMMAND_START}(?:\$[\w{{]|[\w./-]{{0,200}}{re.escape(MASK)})"
)


def hides_code(command: str) -> bool:
    """Whether the command could run a part of itself that masking hides."""
    masked = mask(command)
    return masked != command and bool(_RUNS_DATA.search(masked))


V = TypeVar("V", bound=Value)


def masked(value: V) -> V:
    """The same value with every text in it masked."""
    changes = {name: new for name, old in vars(value).items() if (new := _masked(old)) != old}
    return value.but(**changes) if changes else value


def _masked(field: Any) -> Any:
    if type(field) is str:
        return mask(field)
    if isinstance(field, tuple):
        return tuple(map(_masked, field))
    if isinstance(field, Screen):
        return mask_screen(field)
    return masked(field) if isinstance(field, Value) else field
