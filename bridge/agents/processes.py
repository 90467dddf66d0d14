"""Finds an agent's own process. A pane's pid would outlive an agent that exits to its shell."""

import os
import termios
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

from bridge.agents.jobs import job
from bridge.agents.kinds.kind import Kind, Role
from bridge.shell.programs import INTERPRETER, SHELL

YOUNG_SECONDS = 5  # within which a new process may still turn into an agent


class Found(NamedTuple):
    kind: Kind
    pid: int
    parent: int
    role: Role


def environment(pid: int) -> dict[str, str]:
    try:
        return psutil.Process(pid).environ()
    except psutil.Error:
        return {}


def born_at(pid: int) -> float:
    try:
        return psutil.Process(pid).create_time()
    except psutil.Error:
        return 0


def ancestors(pid: int) -> Iterator[int]:
    """The nearest first."""
    with suppress(psutil.Error):
        while pid := psutil.Process(pid).ppid():
            yield pid


def identify(pid: int, kinds: Sequence[Kind]) -> Found | None:
    try:
        process = psutil.Process(pid)
        argv, parent = process.cmdline() or [""], process.ppid()
    except psutil.Error:
        return None
    in_shell = bool(SHELL.fullmatch(argv[0]))
    if in_shell and "-c" in argv:
        return None
    interpreted = in_shell or bool(INTERPRETER.fullmatch(argv[0]))
    program = next((word for word in argv[interpreted:] if not word.startswith("-")), "")
    # A shell script of a known agent's name is a wrapper, which may go on when the agent has ended.
    kind = next(
        (kind for kind in kinds if kind.is_program(program) and (kind.runs_in_a_shell or not in_shell)), None
    )
    if kind is None:
        return None
    return Found(kind, pid, parent, kind.role(argv[argv.index(program) + 1 :], environment(pid)))


def in_foreground(pane_pids: Iterable[int], kinds: Sequence[Kind]) -> list[Found]:
    """The interactive agents that have these panes' terminals."""
    groups = defaultdict(list)
    for pid in psutil.pids():
        with suppress(OSError):
            groups[os.getpgid(pid)].append(pid)
    members = (pid for pane in map(job, pane_pids) if pane for pid in groups[pane.foreground])
    found = filter(None, (identify(pid, kinds) for pid in members))
    return [one for one in found if one.role == "interactive"]


class Scanner:
    """Finds agents in any terminal. Only those with the bridge's own home are the owner's."""

    def __init__(self) -> None:
        self._first_seen: dict[int, float] = {}

    def find(self, kinds: Sequence[Kind], known: set[int]) -> list[Found]:
        now = time.monotonic()
        self._first_seen = {pid: self._first_seen.get(pid, now) for pid in psutil.pids()}
        young = (pid for pid, at in self._first_seen.items() if now - at < YOUNG_SECONDS and pid not in known)
        found = filter(None, (identify(pid, kinds) for pid in young if _has_a_terminal(pid)))
        home = os.environ.get("HOME")
        sessions = (one for one in found if one.role in ("interactive", "background"))
        return [one for one in sessions if environment(one.pid).get("HOME") == home]


def _has_a_terminal(pid: int) -> bool:
    found = job(pid)
    return bool(found and found.terminal)


def behind_hook(pid: int, kind: Kind, starter: int = 0) -> Found | None:
    """The nearest agent above a hook. A worker that an agent started is not that agent.

    `starter` leads there when the hook has given up waiting and exited.
    """
    found = _nearest(ancestors(pid), kind)
    if found or starter <= 0:
        return found
    found = _nearest([starter, *ancestors(starter)], kind)
    return found if _arguments(starter) else None  # one that is ending may have been a worker


def _nearest(pids: Iterable[int], kind: Kind) -> Found | None:
    return next(filter(None, (identify(pid, [kind]) for pid in pids)), None)


def _arguments(pid: int) -> list[str]:
    try:
        return psutil.Process(pid).cmdline()
    except psutil.Error:
        return []


def of_session(found: Found, kinds: Sequence[Kind]) -> list[int]:
    """Its launcher, then its program. Nothing for a worker, which has no terminal or an agent's."""
    if found.role == "background":
        return [found.pid]
    own, launcher = job(found.pid), identify(found.parent, [found.kind])
    if own is None or not (found.role == "hosted" or (found.role == "interactive" and own.terminal)):
        return []
    if found.kind.hides_arguments and not _reads_keys(own.terminal):
        return []
    is_program = launcher and (above := job(launcher.pid)) and above.group == own.group
    first = found.parent if is_program and found.role == "interactive" else found.pid
    for pid in ancestors(first):
        above = job(pid)
        is_on_the_same = above and own.terminal == above.terminal and found.role == "interactive"
        if is_on_the_same and identify(pid, kinds):
            return []
    return with_program(first, found.kind)


def _reads_keys(terminal: str) -> bool:
    """One by one, and not a line at a time."""
    with suppress(OSError, termios.error):
        opened = os.open(terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            return not termios.tcgetattr(opened)[3] & termios.ICANON
        finally:
            os.close(opened)
    return False


def with_program(pid: int, kind: Kind) -> list[int]:
    """A known agent's launcher, then its program if that is another process."""
    with suppress(psutil.Error, OSError):
        parent = psutil.Process(pid)
        for child in _children_at_its_terminal(pid):
            found = None if _is_a_mere_copy(child, parent) else identify(child.pid, [kind])
            if found and found.role == "interactive":
                return [pid, child.pid]
    return [pid]


def _children_at_its_terminal(parent: int) -> Iterator[psutil.Process]:
    """psutil's own list of children reads a file for every process on the machine."""
    session = os.getsid(parent)
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if os.getsid(pid) == session and (child := psutil.Process(pid)).ppid() == parent:
                yield child


def _is_a_mere_copy(child: psutil.Process, parent: psutil.Process) -> bool:
    """Any command that an agent starts looks like the agent for a moment."""
    try:
        return (child.cmdline(), child.environ()) == (parent.cmdline(), parent.environ())
    except psutil.Error:
        return True
