"""What a command would destroy or publish, worked out without running it. What is not sure is not said."""

import codecs
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from bridge.api.errors import Problem
from bridge.api.values import Fact
from bridge.repo.git import git, top_of
from bridge.runtime.threads import in_thread
from bridge.shell import steps
from bridge.shell.steps import Step

MOST_FILES = 100_000
LONGEST_COMMAND = 20_000
_MAY_HAVE_ANY = re.compile(r"\brm\b|\bgit\b.*\b(push|reset|checkout|restore|clean)\b")
_RM_OPTION = re.compile(r"-[rRfv]+|--(recursive|force|verbose)")
_GIT_READS = ("status", "log", "diff", "show")
_FORCES = {"-f", "--force", "--force-with-lease"}


class _NotSure(Exception):
    pass


def may_have_any(command: str) -> bool:
    return len(command) <= LONGEST_COMMAND and bool(_MAY_HAVE_ANY.search(command))


def is_worse(now: Iterable[Fact], before: Iterable[Fact]) -> bool:
    old = {fact.kind: fact.counts for fact in before}
    return any(
        fact.kind not in old
        or any(count > was for count, was in zip(fact.counts, old[fact.kind], strict=True))
        for fact in now
    )


async def of(command: str, folder: str) -> tuple[Fact, ...]:
    doomed: set[str] = set()
    facts: list[Fact] = []
    with suppress(_NotSure, Problem, OSError):
        for step in await in_thread(lambda: list(steps.sure(command, folder))):
            if step.words[0] == "rm":
                doomed |= await in_thread(_removed, step)
                continue
            if step.words[0] != "git" or doomed:
                break
            words, there = step.words[1:], Path(step.folder)
            if words[:1] == ["-C"] and len(words) > 2:
                words, there = words[2:], there / words[1]
            if words[:1] == ["clean"]:
                doomed |= await _cleaned(there, words[1:])
            elif "".join(words[:1]) in _GIT_READS:
                continue
            else:
                facts += await _of_git(there, words)
            break
    with suppress(Problem):
        facts += [await _deletion(doomed)] if doomed else []
    return tuple(facts)


def _counted(number: int, thing: str) -> str:
    return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"


def _removed(step: Step) -> set[str]:
    words = step.words[1:]
    end = words.index("--") if "--" in words else len(words)
    options = [word for word in words[:end] if word.startswith("-")]
    paths = [word for word in words[:end] if not word.startswith("-")] + words[end + 1 :]
    if not all(map(_RM_OPTION.fullmatch, options)):
        raise _NotSure
    is_recursive = any(re.match(r"-\w*[rR]|--recursive", option) for option in options)
    files: set[str] = set()
    for path in paths:
        whole = os.path.join(step.folder, path)
        above, name = os.path.split(whole.rstrip("/"))
        if name in ("", ".", "..") or (path.endswith("/") and not _is_a_folder(whole.rstrip("/"))):
            raise _NotSure
        whole = os.path.join(os.path.realpath(above), name)
        if is_recursive or not _is_a_folder(whole):
            files |= _files_in(whole)
    return files


def _is_a_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _files_in(path: str) -> set[str]:
    if not _is_a_folder(path):
        return {path} if os.path.lexists(path) else set()
    files: set[str] = set()
    folders = [path]
    while folders and len(files) <= MOST_FILES:
        with os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    files.add(entry.path)
    return files


async def _deletion(files: set[str]) -> Fact:
    if len(files) > MOST_FILES:
        return Fact(kind="delete", words=f"Deletes over {MOST_FILES:,} files.", counts=(MOST_FILES,) * 3)
    words = f"Deletes {_counted(len(files), 'file')}."
    if any("/.git/" in file for file in files):
        return Fact(kind="delete", words=f"{words} A git repository is among them.", counts=(len(files),) * 3)
    tracked = changed = 0
    for top, inside in (await in_thread(_by_repository, files)).items():
        common = await in_thread(os.path.commonpath, inside) or "."
        listed = await git(top, "--literal-pathspecs", "ls-files", "-z", "--", common)
        tracked += len(inside.intersection(listed.split("\0")))
        changed += len(inside.intersection(await _changed(top, [f":(literal){common}"])))
    if outside := len(files) - tracked:
        words += (
            " It is not in git."
            if len(files) == 1
            else f" {outside:,} {'is' if outside == 1 else 'are'} not in git."
        )
    if changed:
        words += f" {changed:,} {'has' if changed == 1 else 'have'} uncommitted changes."
    return Fact(kind="delete", words=words, counts=(len(files), outside, changed))


def _by_repository(files: set[str]) -> dict[Path, set[str]]:
    tops = {folder: top_of(Path(folder)) for folder in set(map(os.path.dirname, files))}
    found = defaultdict(set)
    for file in files:
        if top := tops[os.path.dirname(file)]:
            found[top].add(
                file.removeprefix(f"{top}/").encode(errors="surrogateescape").decode(errors="replace")
            )
    return found


async def _changed(folder: Path, paths: Sequence[str] = (), is_staged_too: bool = True) -> list[str]:
    status = ("status", "--porcelain", "-z", "-uno", "--no-renames", "--ignore-submodules=all")
    entries = (await git(folder, *status, "--", *paths)).split("\0")[:-1]
    return [entry[3:] for entry in entries if is_staged_too or entry[1] != " "]


async def _cleaned(folder: Path, words: list[str]) -> set[str]:
    options = [word for word in words if word.startswith("-")]
    if not all(re.fullmatch(r"-[fdxX]+|--force", option) for option in options) or "f" not in "".join(
        options
    ):
        raise _NotSure
    said = await git(folder, "-c", "core.quotePath=true", "clean", "--dry-run", *words, env={"LC_ALL": "C"})
    names = (
        name.removeprefix('"').removesuffix('"')
        for name in re.findall("^Would remove (.*)", said, re.MULTILINE)
    )
    paths = [os.fsdecode(codecs.decode(name, "unicode_escape").encode("latin-1")) for name in names]
    real = os.path.realpath(folder)
    return await in_thread(
        lambda: {file for path in paths for file in _files_in(os.path.normpath(f"{real}/{path}"))}
    )


async def _of_git(folder: Path, words: list[str]) -> list[Fact]:
    match words:
        case ["push", *rest]:
            return await _pushed(folder, rest)
        case ["reset", "--hard", *target] if len(target) < 2 and not "".join(target).startswith("-"):
            dropped = await _commits(folder, f"{''.join(target) or 'HEAD'}..HEAD")
            fact = Fact(
                kind="reset", words=f"Takes {_counted(dropped, 'commit')} off the branch.", counts=(dropped,)
            )
            return _discarded(await _changed(folder)) + [fact] * bool(dropped)
        case ["checkout", "--", *paths] | ["restore", "--", *paths] | ["restore", *paths] if paths:
            pass
        case ["checkout", "."]:
            paths = ["."]
        case _:
            return []
    if any(path.startswith("-") for path in paths):
        return []
    await git(folder, "ls-files", "--error-unmatch", "--", *paths)  # or git would refuse them all
    return _discarded(await _changed(folder, paths, is_staged_too=False))


def _discarded(paths: list[str]) -> list[Fact]:
    words = f"Discards your changes in {_counted(len(paths), 'file')}."
    return [Fact(kind="discard", words=words, counts=(len(paths),))] * bool(paths)


async def _commits(folder: Path, between: str) -> int:
    return int(await git(folder, "rev-list", "--count", between, "--"))


async def _pushed(folder: Path, words: list[str]) -> list[Fact]:
    options = {word for word in words if word.startswith("-")}
    if options - _FORCES - {"-u", "--set-upstream", "-q", "--quiet", "-v", "--no-verify"}:
        raise _NotSure
    is_forced = bool(options & _FORCES)
    if (await git(folder, "config", "--default=", "push.default")).strip() == "matching":
        raise _NotSure
    match [word for word in words if word not in options]:
        case []:
            source, theirs = (
                "HEAD",
                (await git(folder, "rev-parse", "--symbolic-full-name", "@{push}")).strip(),
            )
            branch = theirs.split("/", 3)[-1]
        case [remote, refspec]:
            is_forced |= refspec.startswith("+")
            source, _, branch = refspec.removeprefix("+").partition(":")
            own = (await git(folder, "rev-parse", "--symbolic-full-name", source or "-")).strip()
            branch = (branch or own).removeprefix("refs/heads/")
            theirs = f"refs/remotes/{remote}/{branch}"
        case _:
            raise _NotSure
    ahead, behind = (
        await _commits(folder, f"{theirs}..{source}"),
        await _commits(folder, f"{source}..{theirs}"),
    )
    if not (ahead or behind) or (behind and not is_forced):
        return []
    replacing = f", replacing {behind:,}" if behind else ""
    said = f"Pushes {_counted(ahead, 'commit')} to {branch}{replacing}"
    return [
        Fact(
            kind=f"push {branch}",
            words=f"{said}." + " That is as of the last fetch." * is_forced,
            counts=(ahead, behind),
        )
    ]
