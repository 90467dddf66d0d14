"""Opens a window on the user's default tmux server, which is started if need be."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from bridge.agents.drivers.terminal.tmux.panes import SECONDS, tmux
from bridge.api.errors import Problem

SESSION = "gonogo"


async def open_window(folder: Path, argv: Sequence[str], variables: Mapping[str, str]) -> str:
    """Returns its pane. libtmux would hand the program to a shell, so that is started in a second step."""
    pane = await asyncio.to_thread(_empty_pane, folder)
    settings = [word for name, value in variables.items() for word in ("-e", f"{name}={value}")]
    # On standard input, since `ps` shows arguments to every user.
    command = " ".join(map(_quoted, ["respawn-pane", "-k", "-t", pane, *settings, "--", *argv]))
    await tmux("", "source-file", "-", stdin=f"{command}\n".encode())
    return pane


async def name_window(pane: str, name: str) -> None:
    await tmux(
        "",
        "source-file",
        "-",
        stdin=f"rename-window -t {pane} -- {_quoted(name.replace('#', '##'))}\n".encode(),
    )


def _quoted(word: str) -> str:
    """Each byte by its number, so that tmux's parser finds nothing to act on."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(word)) + '"'


def _empty_pane(folder: Path) -> str:
    import libtmux  # it is slow to load, and most runs never need it

    server = libtmux.Server(socket_name="default", timeout=SECONDS)
    try:
        if sessions := server.sessions:
            last_used = max(sessions, key=lambda session: int(session.session_activity or 0))
            window = last_used.new_window(start_directory=folder, window_shell="cat")
        else:
            session = server.new_session(SESSION, start_directory=folder, window_command="cat", x=100, y=36)
            window = session.active_window
        return str(window.panes[0].pane_id)
    except libtmux.exc.LibTmuxException as error:
        raise Problem(f"tmux: {error}") from error
