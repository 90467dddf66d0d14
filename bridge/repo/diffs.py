"""A repository's changes, read without writing anything to it."""

import asyncio
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

from bridge import secrets
from bridge.api.captures import Change, Changes, View
from bridge.api.errors import Problem
from bridge.repo import file_check, gitleaks
from bridge.repo.git import git, ignored_among
from bridge.runtime.home import short_path
from bridge.runtime.threads import in_steps, in_thread
from bridge.secrets.excerpts import first_words

PATCH_BYTES = 20 << 20
LISTED = 20
# Plumbing, so no setting for diffs applies. It stays out of submodules, which name programs of their own.
_SETTINGS = "-c core.bigFileThreshold=1m -c core.quotePath=false"
_OPTIONS = "--no-ext-diff --no-textconv --ignore-submodules=dirty -M -l200 --numstat -z --patch"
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


class Wanted(NamedTuple):
    paths: Sequence[str] = ()
    start: int = 0


EVERYTHING = Wanted()


class Comparison(NamedTuple):
    """A git command that compares two states of the work tree `root`."""

    root: Path
    command: Sequence[str]
    about: str
    env: Mapping[str, str] = {}
    is_of_snapshots: bool = False


async def read(
    name: str, folder: Path, scratch: Path, view: View = "uncommitted", wanted: Wanted = EVERYTHING
) -> Changes:
    try:
        top, index = (await git(folder, "rev-parse", "--show-toplevel", "--git-path", "index")).splitlines()
    except Problem as problem:
        if "not a git repository" in str(problem):
            raise Problem(f"{short_path(folder)} is not in a git repository, so it has no diff.") from None
        raise
    root = Path(top)
    if view == "commit":
        return await compare(name, folder, scratch, await _last_commit(root), wanted)
    (base, about), untracked = await asyncio.gather(_base(root, view), _untracked(root, folder))
    hidden = [_File(path.strip('"'), "", 0, 0, False) for path in untracked if _HIDDEN.search(path)]
    untracked = [path for path in untracked if not _HIDDEN.search(path)]
    with tempfile.TemporaryDirectory(prefix="diff-", dir=scratch) as temporary:
        # git shows only files that an index names, so the untracked ones are named in a copy of it.
        env = {"GIT_INDEX_FILE": f"{temporary}/index"}
        with suppress(FileNotFoundError):
            shutil.copy2(folder / index, env["GIT_INDEX_FILE"])
        entries = "".join(f"100644 {'1' * len(base)}\t{path}\n" for path in untracked).encode()
        await git(root, "update-index", "--no-split-index", "--index-info", env=env, stdin=entries)
        comparison = Comparison(root, ["diff-index", base], about, env)
        return await compare(name, folder, scratch, comparison, wanted, () if wanted.paths else hidden)


async def compare(
    name: str,
    folder: Path,
    scratch: Path,
    comparison: Comparison,
    wanted: Wanted,
    left_out: Sequence[_File] = (),
) -> Changes:
    root, (verb, *states) = comparison.root, comparison.command
    ignored = await git(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    only = [f":(literal){path}" for path in wanted.paths]
    withheld: list[_File] = []
    with tempfile.TemporaryDirectory(prefix="diff-", dir=scratch) as temporary:
        output = Path(temporary, "patch")
        while True:
            skip = [
                f":(exclude,literal){path}"
                for file in withheld
                for path in (file.path, file.old_path)
                if path
            ]
            options = [*_SETTINGS.split(), verb, *_OPTIONS.split(), f"--output={output}"]
            await git(root, *options, *states, "--", *only, *skip, env=comparison.env)
            diff = await in_thread(_load, output)
            secret = await _secret(diff.files, root, folder, ignored.split("\0"))
            if comparison.is_of_snapshots:
                secret += await _hidden_and_untracked(diff.files, root)
                now_ignored = await ignored_among(root, (file.path for file in diff.files))
                secret += [file for file in diff.files if file.path in now_ignored]
            if not secret:
                changes = await _describe(name, root, diff, [*withheld, *left_out], wanted.start)
                return changes.but(about=comparison.about)
            if set(secret) & set(withheld):
                raise Problem(f"{secret[0].path} may hold secrets, so no diff was sent.")
            withheld += dict.fromkeys(secret)


async def _hidden_and_untracked(changed: list[_File], root: Path) -> list[_File]:
    """A snapshot holds these too."""
    hidden = [file for file in changed if _HIDDEN.search(file.path) or _HIDDEN.search(file.old_path)]
    tracked = (await git(root, "ls-files", "-z")).split("\0") if hidden else []
    return [file for file in hidden if not {file.path, file.old_path or file.path}.issubset(tracked)]


async def _last_commit(root: Path) -> Comparison:
    try:
        parents, subject = (await git(root, "log", "-1", "--no-show-signature", "--format=%P%n%s")).split(
            "\n"
        )[:2]
    except Problem:
        raise Problem("Nothing is committed yet.") from None
    before = parents.partition(" ")[0] or await _empty_tree(root)
    return Comparison(root, ["diff-tree", before, "HEAD"], f"The last commit, “{first_words(subject, 80)}”,")


async def _secret(changed: list[_File], root: Path, folder: Path, ignored: list[str]) -> list[_File]:
    """Those that are named like secrets, ignored or under a gitleaks rule, before or after a move."""
    paths = {path for file in changed for path in (file.path, file.old_path) if path}
    ruled = await gitleaks.matches(folder.resolve(), root, (f"{root}/{path}" for path in paths))
    named = await in_thread(lambda: set(filter(file_check.has_secret_name, paths)))
    locked = named | paths.intersection(ignored) | {path.removeprefix(f"{root}/") for path in ruled}
    return [file for file in changed if file.path in locked or file.old_path in locked]


async def _base(root: Path, view: View) -> tuple[str, str]:
    """With the words for what differs from it."""
    if view == "branch":
        for trunk in ("origin/HEAD", "origin/main", "origin/master", "main", "master"):
            with suppress(Problem):
                base = (await git(root, "merge-base", trunk, "HEAD")).strip()
                name = (await git(root, "rev-parse", "--abbrev-ref", trunk)).strip()
                return base, f"All that {name} lacks, committed or not,"
        raise Problem("There is no main or master branch to compare with.")
    try:
        return (await git(root, "rev-parse", "--verify", "HEAD")).strip(), "Not yet committed"
    except Problem:
        return await _empty_tree(root), "Not yet committed"


async def _empty_tree(root: Path) -> str:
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


def _sections(patch: bytes) -> list[bytes]:
    return _SECTION.split(_HEADING.sub(rb"\1", patch))


def _masked(section: bytes) -> bytes:
    return secrets.mask(section.decode(errors="surrogateescape")).encode(errors="surrogateescape")


async def _describe(name: str, root: Path, diff: _Diff, withheld: list[_File], start: int) -> Changes:
    # File by file: a regular expression keeps every other thread waiting until it is through.
    plain = await in_thread(_sections, diff.patch)
    masked = await in_steps(map(_masked, plain))
    notes = {
        "Secrets in it are masked, so the patch may not apply.": masked != plain,
        "Files that may hold secrets are left out of the patch.": bool(withheld),
        "Binary files, and files over 1 MB, are only named.": any(file.is_binary for file in diff.files),
        "Work inside submodules is not shown.": (root / ".gitmodules").exists(),
        f"The patch is over {PATCH_BYTES >> 20} MB, so it was not sent.": not diff.whole,
    }
    every = withheld + diff.files
    largest = nlargest(start + LISTED, every, key=lambda file: file.added + file.removed)[start:]
    return Changes(
        name=name,
        folder=short_path(root),
        files=len(every),
        added=sum(file.added for file in every),
        removed=sum(file.removed for file in every),
        largest=tuple(_change(file, file in withheld) for file in sorted(largest)),
        patch=b"\n".join(masked),
        whole=diff.whole,
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def _change(file: _File, is_withheld: bool) -> Change:
    paths = tuple(path.encode(errors="replace").decode() for path in (file.old_path, file.path) if path)
    path = " → ".join(paths)
    note = "binary or large" if file.is_binary else ""
    if is_withheld:
        note = "left out"
    return Change(path=path, added=file.added, removed=file.removed, note=note, paths=paths)
