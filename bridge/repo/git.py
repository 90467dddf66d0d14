"""git, kept from starting any program that a repository's settings name."""

import os
from collections.abc import Mapping
from pathlib import Path

from bridge.api.errors import Problem
from bridge.runtime import process

_SETTINGS = {"core.fsmonitor": "false", "diff.external": "", "core.hooksPath": "/dev/null"}


def _environment(settings: dict[str, str]) -> dict[str, str]:
    return {"GIT_OPTIONAL_LOCKS": "0", "GIT_CONFIG_COUNT": str(len(settings))} | {
        f"GIT_CONFIG_{part}_{number}": text
        for number, setting in enumerate(settings.items())
        for part, text in zip(("KEY", "VALUE"), setting, strict=True)
    }


SAFE_GIT = _environment(_SETTINGS)


def top_of(folder: Path) -> Path | None:
    """The top of the work tree that holds this folder."""
    path = str(folder)  # as text, which is several times quicker: lists do this for every agent
    while not os.path.exists(f"{path}/.git"):
        if (above := os.path.dirname(path)) == path:
            return None
        path = above
    return Path(path)


async def safe_environment(folder: Path) -> dict[str, str]:
    """Filters have no common switch, so each one is emptied by name."""
    listing = ["git", "config", "--null", "--name-only", "--get-regexp", r"^filter\."]
    names = (await process.run(listing, cwd=folder, env=SAFE_GIT, seconds=10)).out.split("\0")[:-1]
    return _environment(_SETTINGS | {name: "false" if name.endswith(".required") else "" for name in names})


async def git(
    folder: Path,
    *arguments: str,
    seconds: float = 30,
    env: Mapping[str, str] = {},
    stdin: bytes | None = None,
    errors: str = "replace",
) -> str:
    """Its output. A diff also needs --no-ext-diff and --no-textconv."""
    # With no transport allowed, a partial clone cannot start the ssh command that it names.
    guards = SAFE_GIT if "GIT_DIR" in env else await safe_environment(folder)  # one of gonogo's has no filter
    safe = {**env, **guards, "GIT_ALLOW_PROTOCOL": ""}
    ran = await process.run(
        ["git", *arguments], cwd=folder, env=safe, stdin=stdin, seconds=seconds, errors=errors
    )
    if ran.status != 0:
        raise Problem(f"git: {ran.err.encode(errors='replace').decode().strip() or 'no answer in time'}")
    if ran.cut:
        raise Problem("git printed more than 32 MB. Look at this at the desk.")
    return ran.out
