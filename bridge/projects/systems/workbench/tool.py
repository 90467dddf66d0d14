"""Calls the repository's own copy of dw."""

import re
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from bridge.api.errors import Problem
from bridge.projects.systems.system import System
from bridge.projects.systems.workbench.shapes import Shape
from bridge.repo.git import safe_environment
from bridge.runtime import process

TESTED = "1.15.0"


def newer_version(root: Path) -> str:
    """Words on a dw that is newer than the tested one. It is read, since running it takes 150 ms."""
    with suppress(OSError):
        source = (root / ".githooks/dw_pmo/__init__.py").read_text(errors="replace")
        found = re.search(r'^__version__ = "((\d+)\.(\d+)[^"]*)"', source, re.MULTILINE)
        if found and [int(found[2]), int(found[3])] > list(map(int, TESTED.split(".")[:2])):
            return f"Its dw is {found[1]}, and gonogo is tested with {TESTED}."
    return ""


def python(scratch: Path) -> list[str]:
    """A repository's own __pycache__ is not in the approved hash, so it must not be used."""
    return [sys.executable, "-I", "-S", "-X", "utf8", "-X", f"pycache_prefix={scratch / 'pycache'}"]


class Dw:
    def __init__(self, system: System) -> None:
        self.system = system
        self.root = system.root

    async def json[S: Shape](self, shape: type[S], *arguments: str) -> S:
        ran = await self.run(*arguments, "--json")
        try:
            return shape.model_validate_json(ran.out)  # some answers come with a non-zero status
        except ValidationError as error:
            said = ran.err.strip().rpartition("\n")[2] or "gonogo cannot read its answer."
            if ran.status is None:
                said = "it gave no answer within a minute."
            raise Problem(f"{newer_version(self.root)} `dw {arguments[0]}` failed: {said}".strip()) from error

    async def run(self, *arguments: str) -> process.Finished:
        env, scratch = await safe_environment(self.root), self.system.home.state
        env |= await self._own_hooks(env)
        env |= self.own_cache()
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            # Even reads lock git's index for a moment, which would break the user's `git add`.
            index = Path(folder, "index")
            with suppress(FileNotFoundError):
                shutil.copy2(self.root / ".git/index", index)
            argv = [*python(scratch), str(self.root / ".githooks/dw"), *arguments]
            return await self.system.run(argv, {**env, "GIT_INDEX_FILE": str(index)})

    def own_cache(self) -> dict[str, str]:
        """For a dw that is started by its first line, as by a step."""
        return {"PYTHONPYCACHEPREFIX": str(self.system.home.state / "pycache")}

    async def _own_hooks(self, env: dict[str, str]) -> dict[str, str]:
        """With hooks off, dw calls the repository broken and resumes nothing. Its own are approved code."""
        ran = await process.run(["git", "config", "core.hooksPath"], cwd=self.root, seconds=10)
        if (self.root / ran.out.strip()).resolve() != (self.root / ".githooks").resolve():
            return {}
        return {
            key.replace("KEY", "VALUE"): ".githooks"
            for key, value in env.items()
            if value == "core.hooksPath"
        }
