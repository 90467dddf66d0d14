"""Reads from one of the user's tmux servers."""

import os
from typing import NamedTuple

from bridge.api import screen
from bridge.api.errors import Problem
from bridge.api.screen import Screen
from bridge.runtime import process
from bridge.runtime.threads import in_thread

SECONDS = 5


class Pane(NamedTuple):
    id: str
    server: str  # pane ids start again when the server does
    pid: int
    command: str
    socket: str = ""  # empty for the default server

    @property
    def label(self) -> str:
        return f"{self.id}@{os.path.basename(self.socket)}" if self.socket else self.id


async def tmux(socket: str, *arguments: str, stdin: bytes | None = None) -> str:
    # Without -u, and with no UTF-8 locale, tabs in a format come back as "_". Without -L, a bridge
    # that was started inside another server's pane would talk to that server.
    server = ["-S", socket] if socket else ["-L", "default"]
    ran = await process.run(["tmux", "-u", *server, *arguments], stdin=stdin, seconds=SECONDS)
    if ran.status != 0:
        raise Problem(f"tmux: {ran.err.strip() or process.exit_words(ran.status)}")
    return ran.out


async def capture(pane: Pane) -> Screen:
    facts = "#{pane_pid} #{pane_width} #{cursor_x} #{cursor_y} #{cursor_flag}"
    output = await tmux(
        pane.socket, "display", "-p", "-t", pane.id, facts, ";", "capture-pane", "-peN", "-t", pane.id
    )
    head, _, dump = output.partition("\n")
    pid, width, x, y, shown = map(int, head.split())
    if pid != pane.pid:
        raise Problem("Its terminal now runs something else.")
    # A large pane with a colour for each cell takes half a second.
    rows = screen.parse(dump) if len(dump) < 30_000 else await in_thread(screen.parse, dump)
    return Screen.model_construct(rows=rows, width=width, cursor=(x, y), cursor_shown=bool(shown))
