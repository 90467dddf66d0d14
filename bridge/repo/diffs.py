"""A repository's uncommitted changes, read without writing anything to it."""

import asyncio
import os
import re
import shutil
import tempfile
from contextlib import suppress
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

from bridge import secrets
from bridge.api.captures import Change, Changes
from bridge.api.errors import Problem
from bridge.repo import file_check, gitleaks
from bridge.repo.git import git
from bridge.runtime.home import short_path
from bridge.runtime.threads import in_thread

PATCH_BYTES = 20 << 20
LISTED = 20
# Plumbing, so no setting for diffs applies. It stays out of submodules, which name programs of their own.
_DIFF = """
    -c core.bigFileThreshold=1m -c core.quotePath=false diff-index --no-ext-diff --no-textconv
    --ignore-submodules=dirty -M -l200 --numstat -z --patch
"""
_COUNTS = re.compile(rb"(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0")
_HIDDEN = re.compile(r'(^"?|/)\.')
_SECTION = re.compile(rb"\n(?=diff --git )")
# git heads a hunk with some line above it, cut short. A secret in that would no longer be recognised.
_HEADING = re.compile(rb"(\n@@ [-+\d, ]+ @@) .*")


class _File(NamedTuple):
    path: str
    old_path: str
    added: int
    removed: int
    is_binary: bool


class _Diff(NamedTuple):
    files: list[_File]
    patch: bytes
    whole: bool


async def read(name: str, folder: Path, scratch: Path) -> Changes:
    try:
        top, index = (await git(folder, "rev-parse", "--show-toplevel", "--git-path", "index")).splitlines()
    except Problem as problem:
        if "not a git repository" in str(problem):
            raise Problem(f"{short_path(folder)} is not in a git repository, so it has no diff.") from None
        raise
    root = Path(top)
    ignoring = git(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    base, untracked, ignored = await asyncio.gather(_base(root), _untracked(root, folder), ignoring)
    hidden = [_File(path.strip('"'), "", 0, 0, False) for path in untracked if _HIDDEN.search(path)]
    untracked = [path for path in untracked if not _HIDDEN.search(path)]
    with tempfile.TemporaryDirectory(prefix="diff-", dir=scratch) as temporary:
        # git shows only files that an index names, so the untracked ones are named in a copy of it.
        env, output = {"GIT_INDEX_FILE": f"{temporary}/index"}, Path(temporary, "patch")
        with suppress(FileNotFoundError):
            shutil.copy2(folder / index, env["GIT_INDEX_FILE"])
        entries = "".join(f"100644 {'1' * len(base)}\t{path}\n" for path in untracked).encode()
        await git(root, "update-index", "--no-split-index", "--index-info", env=env, stdin=entries)
        withheld: list[_File] = []
        while True:
            skip = [
                f":(exclude,literal){path}"
                for file in withheld
                for path in (file.path, file.old_path)
                if path
            ]
            await git(root, *_DIFF.split(), f"--output={output}", base, "--", *skip, env=env)
            diff = await in_thread(_load, output)
            if not (secret := await _secret(diff.files, root, folder, ignored.split("\0"))):
                return await in_thread(_describe, name, root, diff, withheld + hidden)
            if set(secret) & set(withheld):
                raise Problem(f"{secret[0].path} may hold secrets, so no diff was sent.")
            withheld += secret


async def _secret(changed: list[_File], root: Path, folder: Path, ignored: list[str]) -> list[_File]:
    """Those that are named like secrets, ignored or under a gitleaks rule, before or after a move."""
    paths = {path for file in changed for path in (file.path, file.old_path) if path}
    ruled = await gitleaks.matches(folder.resolve(), root, (f"{root}/{path}" for path in paths))
    named = await in_thread(lambda: set(filter(file_check.has_secret_name, paths)))
    locked = named | paths.intersection(ignored) | {path.removeprefix(f"{root}/") for path in ruled}
    return [file for file in changed if file.path in locked or file.old_path in locked]


async def _base(root: Path) -> str:
    try:
        return (await git(root, "rev-parse", "--verify", "HEAD")).strip()
    except Problem:  # nothing is committed yet
        return (await git(root, "hash-object", "-t", "tree", "--stdin")).strip()


async def _untracked(root: Path, folder: Path) -> list[str]:
    """Quoted as git quotes them. Where the whole home folder is a repository, only those in `folder`."""
    home = Path.home().resolve()
    if folder.resolve() == root == home:
        return []
    listing = ("-c", "core.quotePath=true", "ls-files", "--others", "--exclude-standard", "--full-name")
    paths = (await git(folder if root == home else root, *listing)).splitlines()
    return [path for path in paths if not path.endswith(("/", '/"'))]  # a repository inside this one


def _load(output: Path) -> _Diff:
    with output.open("rb") as file:
        content = file.read(2 * PATCH_BYTES)
    counts, _, patch = content.partition(b"\0\0")
    changed = [
        _File(
            os.fsdecode(path),
            os.fsdecode(old),
            int(added.strip(b"-") or 0),
            int(removed.strip(b"-") or 0),
            added == b"-",
        )
        for added, removed, old, path in (found.groups(b"") for found in _COUNTS.finditer(counts + b"\0"))
    ]
    whole = len(patch) <= PATCH_BYTES
    return _Diff(changed, patch if whole else patch[: patch.rfind(b"\n", 0, 1 << 16) + 1], whole)


def _describe(name: str, root: Path, diff: _Diff, withheld: list[_File]) -> Changes:
    plain = _HEADING.sub(rb"\1", diff.patch)
    # File by file: a regular expression keeps every other thread waiting until it is through.
    patch = b"\n".join(
        secrets.mask(section.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        for section in _SECTION.split(plain)
    )
    notes = {
        "Secrets in it are masked, so the patch may not apply.": patch != plain,
        "Files that may hold secrets are left out of the patch.": bool(withheld),
        "Binary files, and files over 1 MB, are only named.": any(file.is_binary for file in diff.files),
        f"The patch is over {PATCH_BYTES >> 20} MB, so it was not sent.": not diff.whole,
    }
    every = withheld + diff.files
    largest = nlargest(LISTED, every, key=lambda file: file.added + file.removed)
    return Changes(
        name=name,
        folder=short_path(root),
        files=len(every),
        added=sum(file.added for file in every),
        removed=sum(file.removed for file in every),
        largest=tuple(_change(file, file in withheld) for file in sorted(largest)),
        patch=patch,
        whole=diff.whole,
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def _change(file: _File, is_withheld: bool) -> Change:
    path = " → ".join(filter(None, (file.old_path, file.path))).encode(errors="replace").decode()
    note = "binary or large" if file.is_binary else ""
    if is_withheld:
        note = "left out"
    return Change(path=path, added=file.added, removed=file.removed, note=note)
