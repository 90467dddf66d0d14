"""Which terminal shows a thread. The daemon does not say, so this goes by folder and time."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress

import psutil

from bridge.agents.drivers.protocol.codex.thread import Thread
from bridge.agents.running import Running

START_SECONDS = 60  # within which a terminal opens its first thread, unless it asks something first
CLOCK_SECONDS = 2  # both times are rounded


def _arguments(terminal: Running) -> list[str]:
    with suppress(psutil.Error):
        return psutil.Process(terminal.pids[-1]).cmdline()
    return []


def could_show(terminal: Running, thread: Thread) -> bool:
    if terminal.runs_its_hooks or "--no-daemon" in _arguments(terminal):
        return False
    own = terminal.channel
    # A terminal does not leave a running turn, and its threads all have one originator.
    if isinstance(own, Thread) and (own.is_active or own.about.originator != thread.about.originator):
        return False
    return os.path.realpath(terminal.record.folder) == os.path.realpath(thread.about.cwd)


def is_free(terminal: Running) -> bool:
    return terminal.channel is None or not terminal.channel.is_surely_its_own


def of_new(thread: Thread, candidates: Sequence[Running], now: float) -> Running | None:
    """For a thread that one of them has just opened."""
    if len(candidates) == 1 and thread.about.is_of_a_terminal:
        return candidates[0]
    starting = [one for one in candidates if not one.channel and now - one.session.born_at < START_SECONDS]
    return starting[0] if len(starting) == 1 else None


def of_spoken(thread: Thread, candidates: Sequence[Running]) -> Running | None:
    """For a thread into which one of them has just typed."""
    free = candidates if len(candidates) == 1 else list(filter(is_free, candidates))
    return free[0] if len(free) == 1 and thread.about.is_of_a_terminal else None


def of_old(terminal: Running, threads: Sequence[Thread], others: Sequence[Running]) -> Thread | None:
    """For a terminal whose thread gonogo did not see start. `threads` are those that it could show."""
    for thread in threads:
        if thread.about.id == terminal.record.session or thread.about.id in _arguments(terminal):
            return thread
    if threads and {"resume", "--last"} <= set(_arguments(terminal)):
        # Were a later one meant, it would now be loaded.
        return max(threads, key=lambda thread: thread.used_at)
    born_at = terminal.session.born_at
    next_at = min((one.session.born_at for one in others if one.session.born_at >= born_at), default=math.inf)
    its = [thread for thread in threads if born_at - CLOCK_SECONDS < thread.about.created_at < next_at]
    is_apart = all(abs(one.session.born_at - born_at) > 2 * CLOCK_SECONDS for one in others)
    if is_apart and len(its) == 1 and its[0].about.created_at < born_at + START_SECONDS:
        return its[0]
    return None
