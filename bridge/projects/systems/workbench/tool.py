"""Calls the repository's own copy of dw."""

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
            said = ran.err.strip().rpartition("\n")[2] or "its answer was late or unreadable"
            raise Problem(f"`dw {arguments[0]}` failed: {said}") from error

    async def run(self, *arguments: str) -> process.Finished:
        env, scratch = await safe_environment(self.root), self.system.home.state
        env |= await self._own_hooks(env)
        # A step starts dw again, by its first line.
        env |= {"PYTHONPYCACHEPREFIX": str(scratch / "pycache")}
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            # Even reads lock git's index for a moment, which would break the user's `git add`.
            index = Path(folder, "index")
            with suppress(FileNotFoundError):
                shutil.copy2(self.root / ".git/index", index)
            argv = [*python(scratch), str(self.root / ".githooks/dw"), *arguments]
            return await self.system.run(argv, {**env, "GIT_INDEX_FILE": str(index)})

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
