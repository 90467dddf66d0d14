"""The command line that agents run as their hook.

It names nothing but the state folder, which holds a link to Python and a copy of the client. So it is the
same after an upgrade or a reinstall. Do not change it: Codex trusts a hook by a hash of this line.
"""

import os
import shlex
import sys
from pathlib import Path

from bridge.ipc import client
from bridge.runtime.home import Home, write_private

MARK = "# gonogo"


def _files(home: Home) -> tuple[Path, Path]:
    return home.state / "hook/python", home.state / "hook/client.py"


def client_argv(home: Home) -> list[str]:
    python, script = _files(home)
    return [str(python), "-I", "-S", str(script), str(home.socket)]


def command(agent_name: str, home: Home) -> str:
    """Always exits 0, even after gonogo has been deleted: to an agent, status 2 means "block"."""
    return f"{shlex.join([*client_argv(home), agent_name])} 2>/dev/null || true {MARK}"


def is_fresh(home: Home) -> bool:
    python, script = _files(home)
    try:
        return python.samefile(sys.executable) and script.read_bytes() == Path(client.__file__).read_bytes()
    except OSError:
        return False


def refresh(home: Home) -> None:
    """Points the command at this install. An agent may be running it meanwhile."""
    if is_fresh(home):
        return
    python, script = _files(home)
    link = home.private(f"python.{os.getpid()}")
    write_private(script, Path(client.__file__).read_text(encoding="utf-8"))
    link.unlink(missing_ok=True)
    link.symlink_to(Path(sys.executable).resolve())  # the real one outlives a virtual environment
    link.replace(python)
