"""One cheap call to each server: which panes exist, which have changed, and when somebody last typed."""

import asyncio
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from socket import AF_UNIX
from socket import socket as Socket
from typing import NamedTuple

import psutil

from bridge.agents.drivers.terminal.tmux.panes import Pane, tmux
from bridge.api.errors import Problem
from bridge.ipc import client

STILL_SECONDS = 20  # after which it is asked anyway
PATIENCE_SECONDS = 1  # one server that hangs must not hold up the others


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


async def _read(path: str) -> Listing:
    """Empty when no server runs. `Problem` means that it could not tell."""
    try:
        listing = await tmux(
            path, "list-panes", "-a", "-F", _PANE, ";", "list-clients", "-F", "#{client_activity}"
        )
    except Problem as problem:
        if re.search("no server running|server exited|no current target", str(problem)):
            return Listing({})
        raise
    rows = re.findall(r"^0\t(%\d+)\t(\S+)\t(\d+)\t(\d+)\t([^\t\n]*)\t(.*)$", listing, re.MULTILINE)
    panes = {
        Pane(pane, server, int(pid), command, path): Sign(title, int(at))
        for pane, server, pid, at, command, title in rows
    }
    return Listing(panes, max(map(int, re.findall(r"^\d+$", listing, re.MULTILINE)), default=0))


def _listens(path: str) -> bool:
    """tmux leaves the sockets of dead servers behind, and asking it about each would start a process."""
    try:
        with Socket(AF_UNIX) as probe, suppress(BlockingIOError):
            probe.setblocking(False)
            client.attach(probe, path)
        return os.stat(path).st_uid == os.getuid() and shutil.which("tmux") is not None
    except OSError:
        return False


class _Count(NamedTuple):
    """Of the bytes that a server had read when it was last listed."""

    total: int = 0
    meanwhile: int = 0  # during that listing
    is_clean: bool = False  # nothing but the listing made it read
    at: float = 0


def _bytes_read(listing: Listing | None) -> int:
    """By its server, from panes, keyboards and signals. 0 if not known, and only Linux tells."""
    if listing and listing.panes:
        pid = int(next(iter(listing.panes)).server.partition("-")[0])
        with suppress(psutil.Error, AttributeError):
            return psutil.Process(pid).io_counters().read_chars
    return 0


class Servers:
    """Those in tmux's socket folder, and those that an agent's environment has named."""

    def __init__(self) -> None:
        self._learnt: set[str] = set()
        self._listings: dict[str, Listing] = {}  # of one that cannot be read, the last good one
        self._counts: dict[str, _Count] = {}
        self._slow: dict[str, asyncio.Task[None]] = {}
        self._troubles: dict[str, str] = {}

    def learn(self, tmux_variable: str) -> None:
        if path := tmux_variable.rsplit(",", 2)[0]:
            self._learnt.add(os.path.realpath(path))

    @property
    def trouble(self) -> str:
        """Only of the default server, and of those whose panes were once seen."""
        return " ".join(words for path, words in self._troubles.items() if not path or path in self._listings)

    def _has_been_still(self, path: str) -> bool:
        """Then asking it, which starts a process, would bring nothing new."""
        count = self._counts.get(path, _Count())
        is_recent = time.monotonic() - count.at < STILL_SECONDS and path not in self._troubles
        return is_recent and count.is_clean and count.total == _bytes_read(self._listings.get(path))

    async def read(self, only_if_stirred: bool = False) -> Listing:
        default = socket().resolve()
        self._learnt = set(filter(os.path.exists, self._learnt))
        beside = {str(path) for path in default.parent.glob("*") if path.is_socket()}
        paths = {"", *beside, *self._learnt} - {str(default)}
        self._slow = {path: task for path, task in self._slow.items() if not task.done()}
        still = {path for path in paths if only_if_stirred and self._has_been_still(path)}
        tasks = {
            path: asyncio.create_task(self._read_one(path)) for path in paths - still - self._slow.keys()
        }
        if in_order := [task for path, task in tasks.items() if path not in self._troubles]:
            await asyncio.wait(in_order, timeout=PATIENCE_SECONDS)
        self._slow |= {path: task for path, task in tasks.items() if not task.done()}
        self._troubles = {path: words for path, words in self._troubles.items() if path in paths}
        self._counts = {path: count for path, count in self._counts.items() if path in paths}
        self._listings = {path: listing for path, listing in self._listings.items() if path in paths}
        panes = {pane: sign for listing in self._listings.values() for pane, sign in listing.panes.items()}
        return Listing(panes, max((listing.input_at for listing in self._listings.values()), default=0))

    async def _read_one(self, path: str) -> None:
        try:
            was_there = path in self._listings and self._listings[path].panes
            is_there = (was_there and os.path.exists(path or socket())) or _listens(path or str(socket()))
            before = _bytes_read(self._listings.get(path))
            self._listings[path] = await _read(path) if is_there else Listing({})
            self._count(path, before)
            self._troubles.pop(path, None)
        except Problem as problem:
            self._troubles[path] = str(problem)

    def _count(self, path: str, before: int) -> None:
        """A listing makes it read the same each time. Any more is output that the listing may have missed."""
        total, last = _bytes_read(self._listings[path]), self._counts.get(path, _Count())
        is_clean = before > 0 and total - before == last.meanwhile
        self._counts[path] = _Count(total, total - before, is_clean, time.monotonic())
