"""Finds the agent's own process in a pane. The pane's pid would outlive an agent that exits to its shell."""

import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

from bridge.agents.kinds.kind import Kind
from bridge.shell.programs import INTERPRETER, SHELL


class Job(NamedTuple):
    started: str  # with the pid, this names one process for good
    group: int
    foreground: int  # the group that its terminal gives input to


class Found(NamedTuple):
    kind: Kind
    pid: int
    parent: int
    role: str


def job(pid: int) -> Job | None:
    """None once the process has ended. psutil does not know a terminal's foreground group."""
    if sys.platform == "linux":
        try:
            with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
                stat = file.read(4096).rpartition(b")")[2].decode().split(maxsplit=20)
        except (FileNotFoundError, ProcessLookupError):
            return None
        return None if stat[0] == "Z" else Job(stat[19], int(stat[2]), int(stat[5]))
    argv = ["ps", "-o", "state=,pgid=,tpgid=,lstart=", "-p", str(pid)]
    stat = subprocess.run(argv, capture_output=True, text=True, check=False).stdout.split(maxsplit=3)
    return Job(stat[3], int(stat[1]), int(stat[2])) if stat and stat[0][0] != "Z" else None


def _identify(pid: int, kinds: Sequence[Kind]) -> Found | None:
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
    return Found(kind, pid, parent, kind.role(argv[argv.index(program) + 1 :])) if kind else None


def in_foreground(pane_pids: Iterable[int], kinds: Sequence[Kind]) -> dict[int, list[Found]]:
    """For each pane's pid, the interactive agent that has its terminal: its launcher first, if it has one."""
    groups = defaultdict(list)
    for pid in psutil.pids():
        with suppress(OSError):
            groups[os.getpgid(pid)].append(pid)
    agents = {}
    for pane_pid in pane_pids:
        pane = job(pane_pid)
        members = [
            member for pid in (groups[pane.foreground] if pane else []) if (member := _identify(pid, kinds))
        ]
        found = {member.pid: member for member in members if member.role == "interactive"}
        if outer := [member for member in found.values() if member.parent not in found]:
            inner = [
                member
                for member in found.values()
                if member.parent == outer[0].pid and member.kind is outer[0].kind
            ]
            agents[pane_pid] = [outer[0], *inner[:1]]
    return agents


def behind_hook(pid: int, kind: Kind) -> Found | None:
    """The nearest agent above a hook. A worker that an agent started is not that agent."""
    with suppress(psutil.Error):
        while pid := psutil.Process(pid).ppid():
            if found := _identify(pid, [kind]):
                return found
    return None


def with_program(pid: int, kind: Kind) -> list[int]:
    """A known agent's launcher, then its program if that is another process."""
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children():
            if (found := _identify(child.pid, [kind])) and found.role == "interactive":
                return [pid, child.pid]
    return [pid]
