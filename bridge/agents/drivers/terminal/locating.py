"""Finds the pane that shows an agent."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from bridge.agents import jobs, processes
from bridge.agents.drivers.terminal.tmux.panes import Pane


class Location(NamedTuple):
    pane: Pane
    relay: int = 0  # the program in the pane, such as `script`, that gave the agent a terminal of its own


def locate(pid: int, panes: Iterable[Pane]) -> Location | None:
    by_pid = {pane.pid: pane for pane in panes}
    line = [pid, *processes.ancestors(pid)]
    pane = next((by_pid[one] for one in line if one in by_pid), None)
    if pane is None:
        return None
    terminals = {one: job.terminal for one in line if (job := jobs.job(one))}
    own, outer = terminals.get(pid), terminals.get(pane.pid)
    if not (own and outer):
        return None
    if own == outer:
        return Location(pane)
    # An editor's terminal is smaller than the pane, and its keys are the editor's.
    if _size(own) is None or _size(own) != _size(outer):
        return None
    return Location(pane, next(one for one, terminal in terminals.items() if terminal == outer))


def _size(terminal: str) -> os.terminal_size | None:
    with suppress(OSError):
        device = os.open(terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            return os.get_terminal_size(device)
        finally:
            os.close(device)
    return None
