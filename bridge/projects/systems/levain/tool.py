"""Calls a Levain install's scripts, and reads the files that they keep."""

import asyncio
import os
import re
import shlex
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from bridge.api.errors import Problem
from bridge.projects.systems.plain import branch_of
from bridge.projects.systems.system import System
from bridge.repo.git import SAFE_GIT, safe_environment
from bridge.runtime import process

ORCH = ".claude/orchestrator"
REGISTRY = "plans/REGISTRY.md"
ID = re.compile(r"[A-Z]{1,5}-\d+")
_COMMITTING = ("lv-gate-close.sh", "lv-replan-target.sh", "lv-direct.sh", "lv-bug-new.sh", "lv-dep-notify.sh")

# Levain has no lock of its own, and claims from one process do not exclude each other.
turns: dict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)


class Row(NamedTuple):
    id: str
    slug: str
    state: str
    priority: str
    needs: str


def read(path: Path) -> str:
    """Empty when it is missing. Levain makes its files on demand."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    except OSError:
        return ""


def config_file(root: Path) -> Path:
    old = root / "claude-workflow.yml"
    return old if old.exists() and not (root / "levain.yml").exists() else root / "levain.yml"


def registry(root: Path) -> list[Row]:
    rows = []
    for line in read(root / REGISTRY).splitlines():
        cells = ["" if cell.strip() == "—" else cell.strip() for cell in line.strip().split("|")[1:]]
        if len(cells) >= 4 and ID.fullmatch(cells[0]):
            rows.append(Row(cells[0], cells[1], cells[2], cells[3], needs="".join(cells[8:9])))
    return rows


def number(item: str) -> str:
    """BUG-31 and PLN-031 are one item."""
    return item.rpartition("-")[2].lstrip("0")


def values(text: str) -> dict[str, str]:
    """`KEY='value'` records. Nothing, when a reader caught half a file."""
    try:
        return dict(word.partition("=")[::2] for word in shlex.split(text) if "=" in word)
    except ValueError:
        return {}


def off_develop(root: Path) -> str:
    branch = branch_of(root)
    if branch == "develop":
        return ""
    return f"The checkout is on {branch or 'no branch'}, and Levain is only safe to change on develop."


def writable(root: Path) -> None:
    if why := off_develop(root):
        raise Problem(why)


def command(*arguments: str, session: bool = True) -> list[str]:
    """Inherited variables could switch Levain's guards off. A claim lasts as long as its session's pid."""
    unset = [f"-u{name}" for name in os.environ if name.startswith(("LV_", "WF_", "CLAUDE_"))]
    own = [f"LV_SESSION_PID={os.getpid()}"] if session else []
    return ["env", *unset, *own, "./scripts/lv-exec.sh", *arguments]


async def call(system: System, *arguments: str) -> process.Finished:
    # Two minutes, as approving a deploy fetches from the network.
    return await system.run(command(*arguments), await _git_for(system.root, arguments[0]), 120)


async def _git_for(root: Path, script: str) -> dict[str, str]:
    if script == "lv-unclaim.sh":  # it can launch a worker, which must not inherit a git with no hooks
        return {}
    # With its filters off, a commit would store in the clear what git-crypt encrypts.
    return SAFE_GIT if script in _COMMITTING else await safe_environment(root)


async def daemon_runs(system: System) -> bool:
    return (await call(system, "lv-orchestrate.sh", "--daemon-status")).status == 0


def shown(*arguments: str) -> str:
    return shlex.join(["lv-exec.sh", *arguments])


def title_word(title: str) -> str:
    """No script takes `--`, so a leading dash would be read as an option."""
    return f"Report: {title}" if title.startswith("-") else title


class Install(System):
    """What a project and a coordinator share."""

    def role(self) -> str:
        if not all((self.root / "scripts" / name).is_file() for name in ("lv-exec.sh", "version-map.txt")):
            return ""
        if (self.root / ".git").is_file():
            raise Problem(f"Levain works in the main checkout, and {self.root} is a linked one. Add that.")
        found = re.search(r"^role:\s*[\"']?(\w+)", read(config_file(self.root)), re.MULTILINE)
        return found[1] if found else "client"

    def code(self) -> list[Path]:
        # The configuration counts, as it names the hooks that the scripts run.
        scripts = self.root / "scripts"
        named = [scripts / "version-map.txt", config_file(self.root)]
        return [*named, *sorted(scripts.glob("lv-*")), *sorted(scripts.glob("v[0-9]*"))]
