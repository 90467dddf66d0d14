"""The folders under the owner's `roots`, in which `/new` may start an agent."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path


def _real(roots: Sequence[str]) -> list[Path]:
    return [Path(os.path.realpath(os.path.expanduser(root))) for root in roots]


def folder(roots: Sequence[str], word: str) -> str | None:
    """By its path from a root, or by its whole path. No link and no `..` leads out."""
    for root in _real(roots):
        with suppress(OSError, ValueError):
            found = Path(os.path.realpath(root / os.path.expanduser(word)))
            if found.is_relative_to(root) and found.is_dir():
                return str(found)
    return None


def repositories(roots: Sequence[str]) -> list[str]:
    """One or two levels down, the last used first."""
    found = sorted((one for root in _real(roots) for one in _dated(root)), reverse=True)
    return [path for _, path in found if folder(roots, path)]


def _dated(root: Path) -> Iterator[tuple[float, str]]:
    for git in (*root.glob("[!.]*/.git"), *root.glob("[!.]*/[!.]*/.git")):
        with suppress(OSError):
            yield git.stat().st_mtime, str(git.parent)
