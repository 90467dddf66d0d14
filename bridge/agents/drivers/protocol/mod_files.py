"""Puts gonogo's mod where an agent loads it, and takes it out."""

import shutil
from contextlib import suppress
from pathlib import Path

from bridge.agents.drivers.hooks import hook_command
from bridge.agents.kinds.kind import Kind
from bridge.api.errors import Problem
from bridge.runtime.home import Home, short_path, write_private

MISSING = "its mod is missing, so outside tmux it takes no text. Run `gonogo hooks install`."
_MARK = ".gonogo"  # holds the state folder that the mod leads to


def is_missing(kind: Kind, home: Home) -> bool:
    """Or out of date."""
    folder = kind.mod_folder()
    return folder is not None and any(
        _read(folder / name) != text for name, text in _files(kind, home).items()
    )


def install(kind: Kind, home: Home) -> bool:
    """Whether anything changed."""
    folder = kind.mod_folder()
    if folder is None or not is_missing(kind, home):
        return False
    if not (folder / _MARK).exists() and any(path.exists() for path in _own(kind, folder)):
        place = short_path(_own(kind, folder)[0] if kind.shim else folder)
        raise Problem(f"{place} is not gonogo's, and is where its mod belongs. Move it away.")
    for name, text in _files(kind, home).items():
        write_private(folder / name, text)
    return True


def refresh(kind: Kind, home: Home) -> None:
    """After an upgrade. A mod that leads to another bridge is left alone."""
    folder = kind.mod_folder()
    if folder and _read(folder / _MARK) == str(home.state):
        with suppress(OSError):
            install(kind, home)


def uninstall(kind: Kind) -> bool:
    folder = kind.mod_folder()
    if folder is None or not (folder / _MARK).exists():
        return False
    for path in [*_own(kind, folder), folder / _MARK]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    with suppress(OSError):  # unless they hold something else
        folder.rmdir()
        if not kind.shim:
            folder.parent.rmdir()
    return True


def _own(kind: Kind, folder: Path) -> list[Path]:
    """A mod has its folder to itself, and a shim lies among the owner's own."""
    return [folder / name for name in kind.mod_files([""])] if kind.shim else list(folder.glob("*"))


def _files(kind: Kind, home: Home) -> dict[str, str]:
    return {_MARK: str(home.state), **kind.mod_files(hook_command.client_argv(home))}


def _read(path: Path) -> str | None:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return None
