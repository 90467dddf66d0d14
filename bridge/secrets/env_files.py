"""Learns the secrets in the `.env` files of the folders in which agents and projects work."""

import os
import re
from collections import deque
from contextlib import suppress
from itertools import islice
from pathlib import Path

from bridge.runtime.stamps import Stamp, stamp
from bridge.secrets import learning

LARGEST = 1 << 18
DEEPEST, MOST_FOLDERS, MOST_ENTRIES = 3, 200, 2000  # of the search below a folder, and in each one
MOST_WATCHED = 500
_ENV_FILE = re.compile(
    r"\.env(rc)?|\.env[._-](?!example|sample|template|dist).+|.+\.env|\.dev\.vars|\.flaskenv"
)
_SKIPPED = re.compile(
    r"\.(git|venv|tox|next|\w*cache)|node_modules|vendor|venv|__pycache__|build|dist|target|site-packages"
)


class _Tree:
    """A folder, those above it in its repository, and those a little below it."""

    def __init__(self, folder: str) -> None:
        self._near = [folder, *_above(folder)]
        self._folders: dict[str, tuple[Stamp | None, list[str]]] = {}  # each with the folders in it
        self._files: dict[str, Stamp | None] = {}

    def refresh(self, deep: bool) -> None:
        for folder in self._near:
            self._list(folder)
        queue = deque([(self._near[0], 0)] if deep else [])
        for _ in range(MOST_FOLDERS):
            if not queue:
                break
            folder, depth = queue.popleft()
            inner = self._list(folder)
            if depth < DEEPEST:
                queue += ((path, depth + 1) for path in inner)
        for path, before in self._files.items():
            if (now := stamp(path)) != before:
                self._files[path] = now
                _read(path)

    def _list(self, folder: str) -> list[str]:
        now = stamp(folder)
        if folder not in self._folders or self._folders[folder][0] != now:
            inner = []
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in islice(entries, MOST_ENTRIES):
                    if entry.is_dir(follow_symlinks=False):
                        inner += [] if _SKIPPED.fullmatch(entry.name) else [entry.path]
                    elif _ENV_FILE.fullmatch(entry.name) or "/.envs/" in entry.path:
                        self._files.setdefault(entry.path, None)
            if os.path.isfile(usual := f"{folder}/.env"):  # also in a folder too large to list
                self._files.setdefault(usual, None)
            self._folders[folder] = now, inner
        return self._folders[folder][1]


def _above(folder: str) -> list[str]:
    folders = [folder, *map(str, Path(folder).parents)]
    top = next((place for place, folder in enumerate(folders) if os.path.exists(f"{folder}/.git")), 0)
    return folders[1 : top + 1]


def _read(path: str) -> None:
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= LARGEST:
            learning.from_env_file(Path(path).read_text(encoding="utf-8-sig", errors="replace"))


_trees: dict[str, _Tree] = {}


def watch(folder: Path | str) -> None:
    """Read this folder's files now, and at each `refresh`."""
    tree = _trees.pop(str(folder), None) or _Tree(str(folder))
    _trees[str(folder)] = tree
    if len(_trees) > MOST_WATCHED:
        del _trees[next(iter(_trees))]
    tree.refresh(deep=True)


def refresh() -> None:
    """Read those that have changed. Only `watch` finds a new file further down."""
    for tree in _trees.values():
        tree.refresh(deep=False)
