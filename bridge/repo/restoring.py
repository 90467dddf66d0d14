"""Puts files back as a snapshot has them, and touches nothing else."""

import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath

from bridge.repo.git import nul_separated
from bridge.repo.snapshots import Difference, Snapshots
from bridge.runtime.threads import in_thread

CLOCK_TICK_SECONDS = 0.01  # by which the time on a file may trail


def without_obstacles(root: Path, changes: Sequence[Difference]) -> list[Difference]:
    """Those that can be taken back with nothing else overwritten, such as an ignored file or a new link."""
    going = {change.path for change in changes if not change.was_there}
    return [change for change in changes if not change.was_there or _has_room(root, change, going)]


def _has_room(root: Path, change: Difference, going: Collection[str]) -> bool:
    for above in reversed(PurePosixPath(change.path).parents[:-1]):
        if str(above) in going or not os.path.lexists(root / above):
            return True
        if (root / above).is_symlink() or not (root / above).is_dir():
            return False
    path = root / change.path
    if change.is_there or not os.path.lexists(path):
        return True
    if path.is_symlink() or not path.is_dir():
        return False
    return all(
        str(inner.relative_to(root)) in going
        for inner in path.rglob("*")
        if inner.is_symlink() or not inner.is_dir()
    )


async def restore(
    snapshots: Snapshots, tree: str, changes: Sequence[Difference], saved_at: float, in_use: Path
) -> list[str]:
    """Returns those that it has left, as they changed after `saved_at`. The folder `in_use` stays."""
    with tempfile.TemporaryDirectory(prefix="undo-", dir=snapshots.folder) as temporary:
        index = f"{temporary}/index"
        wanted = nul_separated(change.path for change in changes if change.was_there)
        await snapshots.git("read-tree", tree, index=index)
        await snapshots.git(
            "checkout-index", f"--prefix={temporary}/files/", "-z", "--stdin", stdin=wanted, index=index
        )
        return await in_thread(_apply, snapshots, Path(temporary, "files"), changes, saved_at, in_use)


def _apply(
    snapshots: Snapshots, old: Path, changes: Sequence[Difference], saved_at: float, in_use: Path
) -> list[str]:
    root, private, left = snapshots.root, snapshots.private(), []
    for change in sorted(changes, key=lambda change: change.was_there):  # those that go make room
        path = root / change.path
        if _is_newer(path, saved_at):
            left.append(change.path)
        elif change.was_there:
            _put_back(old / change.path, path, change.path in private)
        else:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # at the first that holds anything else
                for above in takewhile(lambda above: above not in (root, in_use), path.parents):
                    above.rmdir()
    return left


def _is_newer(path: Path, moment: float) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError):
        found = path.lstat()
        return not stat.S_ISDIR(found.st_mode) and found.st_ctime > moment - CLOCK_TICK_SECONDS
    return False


def _put_back(source: Path, path: Path, was_private: bool) -> None:
    """git keeps only whether a file can be run, so one that is there keeps its other permissions."""
    if path.is_dir() and not path.is_symlink():
        for folder, _, _ in path.walk(top_down=False):
            folder.rmdir()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".undo-", dir=path.parent) as beside:
        new = Path(shutil.copy(source, beside, follow_symlinks=False))
        if not new.is_symlink():
            is_there = path.is_file() and not path.is_symlink()
            mode = stat.S_IMODE((path if is_there else new).stat().st_mode) & 0o666
            if was_private and not is_there:
                mode &= 0o600
            can_be_run = new.stat().st_mode & stat.S_IXUSR
            new.chmod(mode | (mode & 0o444) >> 2 if can_be_run else mode)
        new.replace(path)
