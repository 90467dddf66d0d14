"""One cheap call that says which panes exist, which have changed, and when somebody last typed."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from bridge.agents.drivers.terminal.tmux.panes import Pane, tmux
from bridge.api.errors import Problem


class Sign(NamedTuple):
    title: str = ""
    output_at: int = 0  # of the whole window, in seconds


class Listing(NamedTuple):
    panes: dict[Pane, Sign]
    input_at: int = 0


_PANE = "#{pane_dead}\t#{pane_id}\t#{pid}-#{start_time}\t#{pane_pid}\t#{window_activity}\t"
_PANE += "#{pane_current_command}\t#{pane_title}"


def socket() -> Path:
    """Of the user's default server."""
    return Path(os.environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}/default")


async def read() -> Listing:
    """Empty when no server runs. `Problem` means that it could not tell."""
    if not os.path.exists(socket()):
        return Listing({})
    try:
        listing = await tmux("list-panes", "-a", "-F", _PANE, ";", "list-clients", "-F", "#{client_activity}")
    except Problem as problem:
        if "no server running" in str(problem):
            return Listing({})
        raise
    rows = re.findall(r"^0\t(%\d+)\t(\S+)\t(\d+)\t(\d+)\t([^\t\n]*)\t(.*)$", listing, re.MULTILINE)
    panes = {
        Pane(pane, server, int(pid), command): Sign(title, int(at))
        for pane, server, pid, at, command, title in rows
    }
    return Listing(panes, max(map(int, re.findall(r"^\d+$", listing, re.MULTILINE)), default=0))
