"""git, kept from starting any program that a repository's settings name."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from bridge.api.errors import Problem
from bridge.runtime import process
from bridge.runtime.threads import in_thread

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
    names = split_at_nuls((await process.run(listing, cwd=folder, env=SAFE_GIT, seconds=10)).out)
    return _environment(_SETTINGS | {name: "false" if name.endswith(".required") else "" for name in names})


async def git(
    folder: Path,
    *arguments: str,
    seconds: float = 30,
    env: Mapping[str, str] = {},
    stdin: bytes | None = None,
    errors: str = "replace",
    fine: Collection[int] = (0,),
) -> str:
    """Its output. A diff also needs --no-ext-diff and --no-textconv."""
    # With no transport allowed, a partial clone cannot start the ssh command that it names.
    guards = SAFE_GIT if "GIT_DIR" in env else await safe_environment(folder)  # one of gonogo's has no filter
    safe = {**env, **guards, "GIT_ALLOW_PROTOCOL": ""}
    ran = await process.run(
        ["git", *arguments], cwd=folder, env=safe, stdin=stdin, seconds=seconds, errors=errors
    )
    if ran.status not in fine:
        raise Problem(f"git: {ran.err.encode(errors='replace').decode().strip() or 'no answer in time'}")
    if ran.cut:
        raise Problem("git printed more than 32 MB. Look at this at the desk.")
    return ran.out


def nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def split_at_nuls(listing: str) -> list[str]:
    return listing.split("\0")[:-1]


async def ignored_among(root: Path, paths: Iterable[str]) -> set[str]:
    """By the rules alone, whether or not they are tracked."""

    def is_beyond_a_link(path: str) -> bool:
        above = os.path.dirname(f"{root}/{path.removesuffix('/')}")
        return os.path.realpath(above) != above

    asked = await in_thread(
        lambda: nul_separated(f"./{path}" for path in paths if not is_beyond_a_link(path))
    )
    check = ("check-ignore", "--no-index", "-z", "--stdin")
    said = await git(root, *check, stdin=asked, errors="surrogateescape", fine=(0, 1)) if asked else ""
    return {path.removeprefix("./") for path in split_at_nuls(said)}
