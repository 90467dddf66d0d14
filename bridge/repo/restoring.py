"""Puts files back as a snapshot has them, and touches nothing else."""

import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from bridge.repo.snapshots import Difference, Snapshots, nul_separated
from bridge.runtime.threads import in_thread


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


async def restore(snapshots: Snapshots, tree: str, changes: Sequence[Difference]) -> None:
    with tempfile.TemporaryDirectory(prefix="undo-", dir=snapshots.folder) as temporary:
        index = f"{temporary}/index"
        wanted = nul_separated(change.path for change in changes if change.was_there)
        await snapshots.git("read-tree", tree, index=index)
        await snapshots.git(
            "checkout-index", f"--prefix={temporary}/files/", "-z", "--stdin", stdin=wanted, index=index
        )
        await in_thread(_apply, snapshots.root, Path(temporary, "files"), changes)


def _apply(root: Path, old: Path, changes: Sequence[Difference]) -> None:
    for change in changes:
        if not change.was_there:
            (root / change.path).unlink()
            with suppress(OSError):  # at the first that holds anything else
                for above in PurePosixPath(change.path).parents[:-1]:
                    (root / above).rmdir()
    for change in changes:
        if change.was_there:
            _put_back(old / change.path, root / change.path)


def _put_back(source: Path, path: Path) -> None:
    """git keeps only whether a file can be run, so one that is there keeps its other permissions."""
    if path.is_dir() and not path.is_symlink():
        for folder, _, _ in path.walk(top_down=False):
            folder.rmdir()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".undo-", dir=path.parent) as beside:
        new = Path(shutil.copy(source, beside, follow_symlinks=False))
        if path.is_file() and not (path.is_symlink() or new.is_symlink()):
            mode = stat.S_IMODE(path.stat().st_mode) & ~0o111
            new.chmod(mode | ((mode & 0o444) >> 2 if new.stat().st_mode & 0o100 else 0))
        new.replace(path)
