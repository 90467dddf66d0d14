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
    if folder.exists() and not (folder / _MARK).exists() and any(folder.iterdir()):
        raise Problem(f"{short_path(folder)} is not gonogo's, and is where its mod belongs. Move it away.")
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
    shutil.rmtree(folder)
    with suppress(OSError):  # unless it holds something else
        folder.parent.rmdir()
    return True


def _files(kind: Kind, home: Home) -> dict[str, str]:
    return {_MARK: str(home.state), **kind.mod_files(hook_command.client_argv(home))}


def _read(path: Path) -> str | None:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return None
