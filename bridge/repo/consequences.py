"""What a command would destroy or publish, worked out without running it. What is not sure is not said."""

import codecs
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from bridge.api.errors import Problem
from bridge.api.values import Fact
from bridge.repo.git import git, split_at_nuls, top_of
from bridge.runtime.threads import in_steps, in_thread
from bridge.shell import steps
from bridge.shell.steps import Step

MOST_FILES = 100_000
LONGEST_COMMAND = 20_000
_MAY_HAVE_ANY = re.compile(r"\brm\b|\bgit\b.*\b(push|reset|checkout|restore|clean)\b")
_RM_OPTION = re.compile(r"-[rRfv]+|--(recursive|force|verbose)")
_GIT_READS = (["status"], ["log"], ["diff"], ["show"])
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
    sure, is_all = await in_thread(steps.sure, command, folder)
    unread = [step for step in sure if not (step.words[0] == "git" and _git_words(step)[1][:1] in _GIT_READS)]
    doomed: set[str] = set()
    facts: list[Fact] = []
    with suppress(_NotSure, Problem, OSError):
        will_fail = False  # and then a later step may not run
        while unread and unread[0].words[0] == "rm" and not will_fail:
            files, will_fail = await _removed(unread[0])
            doomed |= files
            del unread[0]
        if unread and unread[0].words[0] == "git" and not (doomed or will_fail):
            there, words = _git_words(unread[0])
            if words[:1] == ["clean"]:
                doomed = await _cleaned(there, words[1:])
            else:
                facts = await _of_git(there, words)
            del unread[0]
    if doomed:
        with suppress(Problem):
            facts = [await _deletion(doomed)]
    if facts and (unread or not is_all):
        facts[-1] = facts[-1].but(words=f"{facts[-1].words} Later steps are not counted.")
    return tuple(facts)


def _git_words(step: Step) -> tuple[Path, list[str]]:
    """With the folder in which it works."""
    match step.words[1:]:
        case ["-C", there, *words]:
            return Path(step.folder, there), words
    return Path(step.folder), step.words[1:]


def _counted(number: int, thing: str) -> str:
    return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"


async def _removed(step: Step) -> tuple[set[str], bool]:
    """And whether it will end with an error."""
    words = step.words[1:]
    end = words.index("--") if "--" in words else len(words)
    options = [word for word in words[:end] if word.startswith("-")]
    paths = [word for word in words[:end] if not word.startswith("-")] + words[end + 1 :]
    if not all(map(_RM_OPTION.fullmatch, options)):
        raise _NotSure
    is_recursive = any(re.match(r"-\w*[rR]|--recursive", option) for option in options)
    is_forced = any(re.match(r"-\w*f|--force", option) for option in options)

    def target(path: str) -> str | None:
        """None if rm will refuse it."""
        whole = os.path.join(step.folder, path)
        above, name = os.path.split(whole.rstrip("/"))
        if name in ("", ".", "..") or (path.endswith("/") and not _is_a_folder(whole.rstrip("/"))):
            raise _NotSure
        whole = os.path.join(os.path.realpath(above), name)
        if (_is_a_folder(whole) and not is_recursive) or not (is_forced or os.path.lexists(whole)):
            return None
        return whole

    targets = await in_steps(map(target, paths))
    return await _files_in(filter(None, targets)), None in targets


def _is_a_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


async def _files_in(paths: Iterable[str]) -> set[str]:
    return set(await in_steps(file for path in paths for file in islice(_walk(path), MOST_FILES + 1)))


def _walk(path: str) -> Iterator[str]:
    folders = [path] if _is_a_folder(path) else []
    if not folders and os.path.lexists(path):
        yield path
    while folders:
        with os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    yield entry.path


async def _deletion(files: set[str]) -> Fact:
    if len(files) > MOST_FILES:
        return Fact(kind="delete", words=f"Deletes over {MOST_FILES:,} files.", counts=(MOST_FILES,) * 3)
    words = f"Deletes {_counted(len(files), 'file')}."
    if any(file.endswith("/.git/HEAD") for file in files):
        return Fact(kind="delete", words=f"{words} A git repository is among them.", counts=(len(files),) * 3)
    tracked = changed = 0
    for top, inside in (await _by_repository(files)).items():
        common = os.path.commonpath([min(inside), max(inside)]) or "."  # what these share, all do
        listed = await git(top, "--literal-pathspecs", "ls-files", "-z", "--", common)
        tracked += len(inside.intersection(listed.split("\0")))
        changed += len(inside.intersection(await _changed(top, [f":(literal){common}"])))
    outside = len(files) - tracked
    if not tracked:
        words += " It is not in git." if outside == 1 else " None is in git."
    elif outside:
        words += f" {outside:,} {'is' if outside == 1 else 'are'} not in git."
    if changed:
        words += f" {changed:,} {'has' if changed == 1 else 'have'} uncommitted changes."
    return Fact(kind="delete", words=words, counts=(len(files), outside, changed))


async def _by_repository(files: set[str]) -> dict[Path, set[str]]:
    """With the names that git's listings have for them."""
    top_above = cache(lambda folder: top_of(Path(folder)))
    found = defaultdict(set)

    def sort_in(file: str) -> None:
        if top := top_above(os.path.dirname(file)):
            found[top].add(os.fsencode(file.removeprefix(f"{top}/")).decode(errors="replace"))

    await in_steps(map(sort_in, files))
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
    return await _files_in(os.path.normpath(f"{real}/{path}") for path in paths)


async def _of_git(folder: Path, words: list[str]) -> list[Fact]:
    match words:
        case ["push", *rest]:
            return await _pushed(folder, rest)
        case ["reset", "--hard"]:
            return _discarded(await _changed(folder))
        case ["reset", "--hard", target] if not target.startswith("-"):
            return await _reset(folder, target)
        case ["checkout", "--", *paths] | ["restore", "--", *paths] | ["restore", *paths] if paths:
            pass
        case ["checkout", *paths] if paths and not await _is_a_revision(folder, paths[0]):
            pass
        case _:
            return []
    if any(path.startswith("-") for path in paths):
        return []
    await git(folder, "ls-files", "--error-unmatch", "--", *paths)  # or git would refuse them all
    return _discarded(await _changed(folder, paths, is_staged_too=False))


async def _is_a_revision(folder: Path, word: str) -> bool:
    return bool(await git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", word, fine=(0, 1)))


async def _reset(folder: Path, target: str) -> list[Fact]:
    """It also overwrites an untracked file that the target has."""
    added = await git(folder, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", target)
    in_the_way = {path for path in split_at_nuls(added) if os.path.lexists(f"{top_of(folder)}/{path}")}
    facts = _discarded(in_the_way.union(await _changed(folder)))
    if dropped := await _commits(folder, f"{target}..HEAD"):
        words = f"Takes {_counted(dropped, 'commit')} off the branch."
        facts.append(Fact(kind="reset", words=words, counts=(dropped,)))
    return facts


def _discarded(paths: Collection[str]) -> list[Fact]:
    words = f"Discards your changes in {_counted(len(paths), 'file')}."
    return [Fact(kind="discard", words=words, counts=(len(paths),))] if paths else []


async def _commits(folder: Path, between: str) -> int:
    return int(await git(folder, "rev-list", "--count", between, "--"))


async def _pushed(folder: Path, words: list[str]) -> list[Fact]:
    options = {word for word in words if word.startswith("-")}
    if options - _FORCES - {"-u", "--set-upstream", "-q", "--quiet", "-v", "--no-verify"}:
        raise _NotSure
    is_forced = bool(options & _FORCES)
    rules = await git(
        folder, "config", "--get-regexp", r"^(push\.default|remote\..*\.(push|mirror))$", fine=(0, 1)
    )
    if "matching" in rules or "remote." in rules:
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
            if not branch and re.search("upstream|tracking", rules):  # it may go to one of another name
                raise _NotSure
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
    said = f"Pushes {_counted(ahead, 'commit')} to {branch}{replacing}."
    if is_forced:
        said += " That is as of the last fetch."
    return [
        Fact(
            kind=f"push {branch}",
            words=said,
            counts=(ahead, behind),
        )
    ]
