"""`/send`: finds a file in a project, and takes it through eight locks. One that cannot decide refuses."""

import asyncio
import os
import re
import stat
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from bridge.api.errors import Problem
from bridge.api.projects import Found
from bridge.repo import file_check, gitleaks
from bridge.repo.file_check import Locked
from bridge.repo.git import SAFE_GIT, git, top_of
from bridge.runtime import process
from bridge.runtime.home import Home
from bridge.runtime.threads import in_thread

CHOICES = 40
_TYPED = str.maketrans({"‘": "'", "’": "'", "–": "-", "—": "--", "\\": "/"})


async def find(root: Path, wanted: str, home: Home) -> Found:
    """The file at this path, or what a folder holds, or the files with these words in their path."""
    if "\0" in wanted or len(wanted) > 1000:
        raise Problem("That is not a path.")
    if not os.path.lexists(root / wanted):  # it may be copied from an agent, as in `src/app.py:12`
        wanted = re.sub(r"(:\d+)+$", "", wanted.strip().strip("\"'`“”‘’"))
    path = root / os.path.expanduser(wanted)
    if os.path.lexists(path) and not os.path.isdir(path):
        return Found(path=wanted, content=await read(root, wanted, home))
    inside = _place(root, wanted, home)
    if os.path.isdir(path):
        prefix = f"{inside}/" if inside.parts else ""
        below = (name.partition("/") for name in await _listing(root / inside) if is_offered(prefix + name))
        choices = sorted(
            {prefix + name + slash for name, slash, _ in below}, key=lambda name: (name[-1] != "/", name)
        )
    else:
        prefix, choices = wanted, await in_thread(_matching, await _listing(root), wanted)
    # git also lists a file that has been deleted.
    shown = tuple(islice((name for name in choices if os.path.lexists(root / name)), CHOICES))
    if not shown:
        raise Problem(f"Found no file to send for {wanted or 'this project'}.")
    return Found(path=prefix, choices=shown, more=len(choices) - CHOICES if len(shown) == CHOICES else 0)


def is_offered(path: str) -> bool:
    return not _hidden(Path(path)) and not file_check.has_secret_name(path)


def _matching(paths: list[str], wanted: str) -> list[str]:
    words = _folded(wanted).replace("*", " ").split()
    found = (path for path in paths if all(map(_folded(path).__contains__, words)))
    return sorted(filter(is_offered, found), key=len)


def _folded(text: str) -> str:
    """Without what differs between a name on disk and the same name typed on a phone."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold()).translate(_TYPED)


async def _listing(root: Path) -> list[str]:
    if top_of(root):
        listed = await git(
            root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"
        )
        return listed.split("\0")[:-1]

    def walk() -> Iterator[str]:
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (os.path.relpath(os.path.join(folder, name), root) for name in names)

    return await asyncio.to_thread(lambda: [name for name in islice(walk(), 100_000) if name.isprintable()])


async def read(root: Path, wanted: str, home: Home) -> bytes:
    """The file is read once, so the bytes that are checked are the bytes that are sent."""
    real = _place(root, wanted, home)
    # A link passes only if its own name and its target's both do.
    written = Path(os.path.normpath(root / os.path.expanduser(wanted)))
    names = {real, written.relative_to(root) if written.is_relative_to(root) else real}
    for name in names:
        if file_check.has_secret_name(str(name)):
            raise Locked("secret's name", f"{name} is named like a file of secrets")
        if _hidden(name):
            raise Locked("hidden", f"{name} is a hidden file, or in a hidden folder")
    content = await asyncio.to_thread(_content, root, real)
    await _not_ignored(root, real)
    await _not_ruled_out(root, names)
    await file_check.check(real.name, content)
    return content


async def read_out_of_sight(root: Path, wanted: str, home: Home) -> bytes:
    """For a picture that an agent's own tools have put in a temporary or hidden folder."""
    real = _place(root, wanted, home)
    if file_check.has_secret_name(str(real)):
        raise Locked("secret's name", f"{real} is named like a file of secrets")
    content = await asyncio.to_thread(_content, root, real)
    await _not_ruled_out(root, [real])
    await file_check.check(real.name, content)
    return content


async def _not_ruled_out(root: Path, names: Iterable[Path]) -> None:
    for rule in (
        await gitleaks.matches(root, top_of(root) or root, [root / name for name in names])
    ).values():
        raise Locked("gitleaks", f"its path matches the repository's {rule}")


def _hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _place(root: Path, wanted: str, home: Home) -> Path:
    """Where it is in the project, with every link followed."""
    real = Path(os.path.realpath(root / os.path.expanduser(wanted)))
    for own in (home.state, home.config):
        if os.path.exists(own) and any(
            os.path.exists(path) and path.samefile(own) for path in (real, *real.parents)
        ):
            raise Locked("gonogo's own state", f"{wanted} belongs to gonogo itself")
    if not real.is_relative_to(root):
        raise Locked("outside the project", f"{wanted} leads out of the project's folder")
    if os.path.isdir(real) and _hidden(real.relative_to(root)):
        raise Locked("hidden", f"{wanted} is a hidden folder")
    return real.relative_to(root)


def _content(root: Path, real: Path) -> bytes:
    """Opened one step at a time and through no link, so nothing can be swapped in after the check."""
    lock, opened = "size and kind", []
    try:
        if not stat.S_ISREG(os.lstat(root / real).st_mode):
            raise Locked(lock, f"{real} is not a regular file")
        opened.append(os.open(root, os.O_RDONLY | os.O_DIRECTORY))
        for part in real.parts:
            opened.append(os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=opened[-1]))
        found = os.fstat(opened[-1])
        if not stat.S_ISREG(found.st_mode) or found.st_size > file_check.LARGEST:
            raise Locked(lock, f"{real} is not a regular file of at most {file_check.LARGEST >> 20} MB")
        if found.st_nlink > 1:
            raise Locked("outside the project", f"{real} is a hard link, whose other names could be anywhere")
        with open(opened[-1], "rb", closefd=False) as file:
            return file.read(found.st_size)
    except OSError as error:
        raise Locked(lock, f"{real} cannot be read: {error.strerror}") from error
    finally:
        for descriptor in opened:
            os.close(descriptor)


async def _not_ignored(root: Path, real: Path) -> None:
    """Asks the project's repository, and also the file's own if it lies in a nested one."""
    for top in filter(None, {top_of(root), top_of((root / real).parent)}):
        path = os.fsencode(f"./{(root / real).relative_to(top)}\0")
        argv = ["git", "check-ignore", "--no-index", "--stdin", "-z"]
        ran = await process.run(argv, cwd=top, env=SAFE_GIT, stdin=path, seconds=10)
        if ran.status != 1 or ran.err:
            why = f"git ignores {real}" if ran.status == 0 else f"git cannot say whether it ignores {real}"
            raise Locked("ignored by git", why)
