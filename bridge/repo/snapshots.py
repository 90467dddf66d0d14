"""The files of a work tree at one moment, kept by git in gonogo's own state. The repository is only read."""

import asyncio
import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from bridge.api.errors import Problem
from bridge.api.values import Value
from bridge.gates.rules import fingerprint
from bridge.repo.file_check import has_secret_name
from bridge.repo.git import git, ignored_among, nul_separated, split_at_nuls
from bridge.runtime.threads import in_thread

LARGEST_FILE = 10 << 20
MOST_FILES = 200_000
MOST_NEW_BYTES = 1 << 30
PACKED_FROM_FILES = 1000
FILES_IN_A_PACK = 10_000
SECONDS = 600
_EXACT_BYTES = "* -text -eol -filter -ident -working-tree-encoding !diff\n"
_SETTINGS = """[core]
repositoryformatversion = 0
autocrlf = false
compression = 1
fsync = none
[index]
version = 4
[gc]
auto = 0
"""


class Snapshot(Value):
    tree: str
    head: str  # the repository's, and empty before its first commit


class Taken(NamedTuple):
    snapshot: Snapshot
    # What is there, and ignored, too large or named like secrets. A folder ends in a slash.
    left_out: frozenset[str]
    unkept: Mapping[str, tuple[int, int]]  # the time and size of the files among those that may matter
    late: frozenset[str]  # the files and folders that changed after the moment for which it was wanted


class Difference(NamedTuple):
    path: str
    was_there: bool
    is_there: bool


class Snapshots:
    """Of one work tree. The caller holds `lock` while it takes or restores."""

    def __init__(self, state: Path, root: Path) -> None:
        self.root = root
        self.folder = state / fingerprint(root)
        self.lock = asyncio.Lock()
        self.env = {
            "GIT_DIR": str(self.folder),
            "GIT_WORK_TREE": str(root),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_SYSTEM": os.devnull,
        }
        self._known: set[str] | None = None  # the paths in its index

    async def git(self, *arguments: str, stdin: bytes | None = None, index: str = "") -> str:
        env = self.env | ({"GIT_INDEX_FILE": index} if index else {})
        return await git(
            self.root, *arguments, env=env, stdin=stdin, seconds=SECONDS, errors="surrogateescape"
        )

    async def take(self, as_of: float, name: str) -> Taken:
        """It is kept under `name`. That takes time, so `late` says where it may not be as of that moment."""
        known = await self._open()
        self._known = None  # until its index is sure to agree
        listed, ignored, head, stale = await asyncio.gather(
            _listed(self.root, "--cached", "--others"),
            self._ignored(),
            head_of(self.root),
            self.git("diff-files", "-z", "--name-only"),
        )
        if len(listed) > MOST_FILES:
            raise Problem(f"the folder has over {MOST_FILES:,} files")
        kept, gone, skipped = await in_thread(self._compare, known, listed, stale)
        if gone:
            await self.git("update-index", "-z", "--force-remove", "--stdin", stdin=nul_separated(gone))
        await self._add(kept)
        tree = (await self.git("write-tree", "--missing-ok")).strip()
        left_out = frozenset(ignored | skipped)
        late = await in_thread(self._changed_since, as_of, kept, gone, listed, left_out)
        unkept = await in_thread(self._marks, skipped, ignored)
        self._keep(tree, name)
        if not late:  # or a file may have gone before git came to it
            known -= gone
            known.update(kept)
            self._known = known
        return Taken(Snapshot(tree=tree, head=head), left_out, unkept, frozenset(late))

    def _compare(
        self, known: set[str], listed: list[str], stale: str
    ) -> tuple[list[str], set[str], set[str]]:
        """What its index must take in, what it must drop, and what is there and is not kept."""
        changed = set(split_at_nuls(stale))
        fresh = [path for path in dict.fromkeys(listed) if path in changed or path not in known]
        kept, skipped = self._sort_out(fresh)
        gone = known.difference(listed) | known.intersection(fresh).difference(kept)
        return kept, gone, skipped

    async def _add(self, paths: list[str]) -> None:
        """Many go into packs, and in batches: git takes time by the square of the files in one pack."""
        packed = ["-c", "core.bigFileThreshold=1"] if len(paths) >= PACKED_FROM_FILES else []
        add = [*packed, "update-index", "-z", "--add", "--remove", "--replace", "--stdin"]
        for batch in batched(paths, FILES_IN_A_PACK, strict=False):
            await self.git(*add, stdin=nul_separated(batch))

    async def _open(self) -> set[str]:
        if not (self.folder / "HEAD").exists():
            for name in ("objects", "refs/tags", "info"):
                (self.folder / name).mkdir(parents=True, exist_ok=True)
            (self.folder / "config").write_text(_SETTINGS)
            (self.folder / "info/attributes").write_text(_EXACT_BYTES)
            (self.folder / "HEAD").write_text("ref: refs/heads/none\n")
            self._known = None
        if self._known is None:
            (self.folder / "index.lock").unlink(missing_ok=True)  # a crash may have left it
            listing = await self.git("ls-files", "-z")
            return await in_thread(lambda: set(split_at_nuls(listing)))
        return self._known

    async def _ignored(self) -> set[str]:
        """git also lists a folder that only happens to hold nothing else."""
        listed = set(await _listed(self.root, "--others", "--ignored", "--directory"))
        folders = {path for path in listed if path.endswith("/")}
        ruled_out = await ignored_among(self.root, (path.removesuffix("/") for path in folders))
        return listed - folders | {f"{path}/" for path in ruled_out}

    def _marks(self, skipped: set[str], ignored: set[str]) -> dict[str, tuple[int, int]]:
        marks = {}
        for path in skipped | set(filter(has_secret_name, ignored)):
            with suppress(OSError):
                if stat.S_ISREG((found := os.lstat(f"{self.root}/{path}")).st_mode):
                    marks[path] = found.st_mtime_ns, found.st_size
        return marks

    def private(self) -> set[str]:
        """The paths that others could not read in some snapshot. git itself does not keep that."""
        with suppress(FileNotFoundError):
            return set(split_at_nuls(os.fsdecode((self.folder / "private").read_bytes())))
        return set()

    def _sort_out(self, paths: list[str]) -> tuple[list[str], set[str]]:
        """Those to keep, and those that are there and are not kept."""
        kept, skipped, private, total = [], set(), set(), 0
        real_folders: dict[str, bool] = {}
        for path in paths:
            whole = f"{self.root}/{path}"
            above = os.path.dirname(whole.removesuffix("/"))
            if above not in real_folders:
                real_folders[above] = os.path.realpath(above) == above
            with suppress(OSError):
                found = os.lstat(whole)
                is_a_file = (
                    stat.S_ISREG(found.st_mode)
                    and found.st_size <= LARGEST_FILE
                    and os.access(whole, os.R_OK)
                )
                if not real_folders[above]:
                    continue
                if stat.S_ISDIR(found.st_mode):
                    if os.path.lexists(f"{whole}/.git"):  # a repository of its own
                        skipped.add(f"{path.removesuffix('/')}/")
                elif (is_a_file or stat.S_ISLNK(found.st_mode)) and not has_secret_name(path):
                    kept.append(path)
                    total += found.st_size
                    if not found.st_mode & stat.S_IROTH:
                        private.add(path)
                else:
                    skipped.add(path)
        if total > MOST_NEW_BYTES:
            raise Problem(f"the folder holds over {MOST_NEW_BYTES >> 30} GB")
        if private:
            with open(self.folder / "private", "ab") as file:
                file.write(nul_separated(private - self.private()))
        return kept, skipped

    def _changed_since(
        self, moment: float, kept: list[str], gone: set[str], listed: list[str], left_out: frozenset[str]
    ) -> set[str]:
        """A deleted file leaves only a mark on a folder above it. So does an ignored one that is made."""

        def is_late(path: str, if_missing: bool = False) -> bool:
            with suppress(OSError):
                return os.lstat(f"{self.root}/{path}").st_ctime > moment
            return if_missing

        marked = set(filter(is_late, _folders_above([*listed, *gone])))
        beside = (path.removesuffix("/") for path in left_out)
        explained = {
            os.path.dirname(path) for path in beside if os.path.dirname(path) in marked and is_late(path)
        }
        late_files = {path for path in kept if is_late(path, if_missing=True)}
        return late_files | marked - (explained - _folders_above(gone))

    async def differences(self, before: str, after: str) -> list[Difference]:
        fields = (
            await self.git("diff-tree", "-r", "-z", "--no-renames", "--name-status", before, after)
        ).split("\0")
        return [
            Difference(path, how != "A", how != "D")
            for how, path in zip(fields[::2], fields[1::2], strict=False)
        ]

    async def with_only(self, before: str, after: str, paths: Iterable[str], name: str) -> str:
        """The tree `before`, with these paths as they are in `after`."""
        wanted = set(paths)
        raw = (await self.git("diff-tree", "-r", "-z", "--no-renames", before, after)).split("\0")
        rows = [
            (about.split(), path) for about, path in zip(raw[::2], raw[1::2], strict=False) if path in wanted
        ]
        entries = [
            f"{about[1]} {about[3]}\t{path}" for about, path in sorted(rows, key=lambda row: row[0][1])
        ]
        index = str(self.folder / "scratch-index")
        await self.git("read-tree", before, index=index)
        await self.git(
            "update-index", "-z", "--replace", "--index-info", stdin=nul_separated(entries), index=index
        )
        tree = (await self.git("write-tree", index=index)).strip()
        self._keep(tree, name)
        return tree

    def _keep(self, tree: str, name: str) -> None:
        (self.folder / "refs/tags" / name).write_text(f"{tree}\n")

    def has(self, name: str) -> bool:
        return (self.folder / "refs/tags" / name).exists()

    async def prune(self, before: float, most_bytes: int) -> None:
        """Drops the snapshots that are older, or all of them if they take too much room."""
        names = list(self.folder.glob("refs/tags/*"))
        old = [name for name in names if name.stat().st_mtime < before]
        size = await in_thread(lambda: sum(path.stat().st_size for path in self.folder.glob("objects/*/*")))
        if len(old) == len(names) or size > most_bytes or not self.root.is_dir():
            await in_thread(shutil.rmtree, self.folder, True)
        elif old:
            for name in old:
                name.unlink()
            await self.git("repack", "-a", "-d", "-q", "--window=0")
            await self.git("prune")


async def _listed(root: Path, *options: str) -> list[str]:
    listing = await git(root, "ls-files", "-z", "--exclude-standard", *options, errors="surrogateescape")
    return await in_thread(split_at_nuls, listing)


def _folders_above(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    while paths := {path.rpartition("/")[0] for path in paths} - found:
        found |= paths
    return found


async def head_of(root: Path) -> str:
    with suppress(Problem):
        return (await git(root, "rev-parse", "--verify", "--quiet", "HEAD")).strip()
    return ""
