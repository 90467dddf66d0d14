"""Keeps a process that runs for months from growing."""

import ctypes

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc has it


def give_back() -> None:
    """glibc keeps what was freed between blocks that are still in use, until it is asked."""
    if _TRIM:
        _TRIM(0)
