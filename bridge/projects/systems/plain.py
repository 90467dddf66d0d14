"""A git repository with no project system. None of its code is ever run."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.api.projects import Happening
from bridge.api.roadmap import Snapshot
from bridge.projects.systems.system import System
from bridge.repo.git import git
from bridge.secrets.excerpts import first_rows

SHOWN_CHANGES = 15
_MOVE = re.compile(r"\w+ (\w{7})\w* .* (\d{1,11}) [+-]\d+\t(commit|merge|revert|cherry-pick|pull)\b(.*)")


def git_folder(top: Path) -> Path:
    """In a linked worktree or a submodule, `.git` is a file that names the real one."""
    try:
        return (top / (top / ".git").read_text().removeprefix("gitdir:").strip()).resolve()
    except OSError, ValueError:
        return top / ".git"


def branch_of(top: Path) -> str:
    """Empty when none is checked out."""
    try:
        return (git_folder(top) / "HEAD").read_text(errors="replace").partition("refs/heads/")[2].strip()
    except OSError:
        return ""


class PlainGit(System):
    name = "git"
    cheap = True

    def is_here(self) -> bool:
        return (self.root / ".git").exists()

    def code(self) -> list[Path]:
        return []

    def state_files(self) -> list[Path]:
        return [git_folder(self.root) / "HEAD"]

    def log(self) -> Path:
        return git_folder(self.root) / "logs/HEAD"

    def describe(self, lines: Sequence[bytes]) -> Iterator[Happening]:
        for line in lines:
            if move := _MOVE.match(line.decode(errors="replace")):
                yield Happening(text=f"{move[1]} {move[3]}{move[4]}", at=int(move[2]))

    async def snapshot(self) -> Snapshot:
        # A submodule has settings of its own, which could name a program.
        changes = [
            "-c",
            "core.quotePath=false",
            "status",
            "--porcelain",
            "--branch",
            "--ignore-submodules=dirty",
        ]
        history = ["log", "-5", "--no-show-signature", "--format=%h %s", "--ignore-missing", "HEAD"]
        status, commits = await asyncio.gather(git(self.root, *changes), git(self.root, *history, "--"))
        head, *changed = status.removesuffix("\n").split("\n")
        branch = branch_of(self.root) or "no branch"
        drift = re.search(r" \[(.+)\]$", head)
        count = f"{len(changed):,} changed" if changed else "nothing changed"
        return Snapshot(
            headline=f"on {branch}",
            facts=(" · ".join(filter(None, [drift and drift[1], count])), *commits.splitlines()),
            text="\n".join(first_rows(changed, SHOWN_CHANGES)),
        )
