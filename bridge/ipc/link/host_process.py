"""Starts and stops the process that watches a machine with no bot of its own. It outlives every link."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from bridge.api.errors import Problem
from bridge.ipc.link import sockets
from bridge.runtime.home import Home
from bridge.runtime.python import GONOGO

START_SECONDS = 25
LOG_BYTES = 1 << 20


def mark(home: Home) -> Path:
    """Holds the pid and the version of the process."""
    return home.private("machine.pid")


def attach(home: Home) -> socket.socket:
    """Starts the process if need be. One from before an upgrade is replaced."""
    stop_if_old(home)
    if link := sockets.connect(sockets.of_machine(home)):
        return link
    log, deadline = home.private("machine.log"), time.monotonic() + START_SECONDS
    with log.open("wb" if log.exists() and log.stat().st_size > LOG_BYTES else "ab") as file:
        before = file.tell()
        child = subprocess.Popen(
            [*GONOGO, "machine"],
            cwd=Path.home(),
            env={**os.environ, "PATH": _path(), "GONOGO_HOME": _absolute("GONOGO_HOME")},
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    while not (link := sockets.connect(sockets.of_machine(home))):
        if child.poll() is not None or time.monotonic() > deadline:
            said = log.read_bytes()[before:].decode(errors="replace").strip().splitlines()
            raise Problem(said[-1].removeprefix("gonogo: ") if said else f"gonogo did not start. See {log}.")
        time.sleep(0.02)
    return link


def stop_if_old(home: Home) -> None:
    if is_running(home) and mark(home).read_text().split()[1] != version("gonogo"):
        stop(home)


def _absolute(variable: str) -> str:
    return os.environ.get(variable, "") and str(Path(os.environ[variable]).expanduser().absolute())


def _path() -> str:
    """A command over ssh does not get the PATH of a login, and that is where the agents are."""
    login = []
    with suppress(OSError, subprocess.TimeoutExpired):
        argv = [os.environ.get("SHELL") or "/bin/sh", "-lc", "echo; printenv PATH"]
        ran = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=5, check=False)
        login = os.fsdecode(ran.stdout).rstrip().rpartition("\n")[2].split(os.pathsep)
    # A relative entry would find programs inside whichever repository a command runs in.
    return os.pathsep.join(
        filter(os.path.isabs, [folder for folder in os.get_exec_path() if folder not in login] + login)
    )


def is_running(home: Home) -> bool:
    if link := sockets.connect(sockets.of_machine(home)):
        link.close()
    return link is not None


def stop(home: Home) -> bool:
    """Returns whether it was running."""
    import psutil

    if not is_running(home):
        return False
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(int(mark(home).read_text().split()[0]))
        process.send_signal(signal.SIGTERM)
        deadline = time.monotonic() + START_SECONDS
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                raise Problem(f"gonogo (pid {process.pid}) does not stop. End it with `kill -9`.")
            time.sleep(0.02)
    return True
