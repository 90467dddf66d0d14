"""Text that is made short. Outside text is masked before it is cut, as half a secret is not recognised."""

import itertools
import re
from collections.abc import Container

from bridge import secrets

OUTPUT_CHARACTERS = 3000


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def first_words(text: str, length: int) -> str:
    """Its start, on one line."""
    return clip(" ".join(secrets.mask(text[: 40 * length]).split()), length)


def tail(output: str) -> str:
    """A program's last lines, which say how it went."""
    text = secrets.mask(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output[-(1 << 16) :])).strip("\n").rstrip()
    is_cut = len(text) > OUTPUT_CHARACTERS or len(output) >= 1 << 16
    return f"[earlier output dropped]\n{text[-OUTPUT_CHARACTERS:]}" if is_cut else text


def first_rows(rows: list[str], most: int) -> list[str]:
    return rows if len(rows) <= most else [*rows[:most], f"… and {len(rows) - most:,} more"]


def free_name(wanted: str, taken: Container[str]) -> str:
    """One word: shop, or else shop-2."""
    base = "-".join(wanted.split())
    names = itertools.chain([base], (f"{base}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
