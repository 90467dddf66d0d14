"""The command line that agents run as their hook.

It names nothing but the state folder, which holds a script that finds Python and a copy of the client. So
it is the same after an upgrade or a reinstall. Do not change it: Codex trusts a hook by a hash of this line.
"""

import re
import shlex
import sys
from pathlib import Path

from bridge.ipc import client
from bridge.runtime.home import Home, write_private

MARK = "# gonogo"
_USUAL_PYTHONS = ("/opt/homebrew/bin/python3", "/usr/local/bin/python3", "/usr/bin/python3")


def _files(home: Home) -> tuple[Path, Path]:
    return home.state / "hook/python", home.state / "hook/client.py"


def client_argv(home: Home) -> list[str]:
    python, script = _files(home)
    return [str(python), "-I", "-S", str(script), str(home.socket)]


def command(agent_name: str, home: Home) -> str:
    """Always exits 0, even after gonogo has been deleted: to an agent, status 2 means "block"."""
    return f"{shlex.join([*client_argv(home), agent_name])} 2>/dev/null || true {MARK}"


def is_in(settings: Path) -> bool:
    try:
        return MARK.encode() in settings.read_bytes()
    except OSError:
        return False


def python_finder(python: Path) -> str:
    """Homebrew deletes a Python at each upgrade, and keeps a link to its successor."""
    successor = re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", str(python))
    pythons = shlex.join(dict.fromkeys([str(python), successor, *_USUAL_PYTHONS]))
    return f"""#!/bin/sh
for python in {pythons}; do
    [ -x "$python" ] && exec "$python" "$@"
done
exec python3 "$@"
"""


def _contents() -> tuple[bytes, bytes]:
    python = Path(sys.executable).resolve()  # the real one outlives a virtual environment
    return python_finder(python).encode(), Path(client.__file__).read_bytes()


def is_fresh(home: Home) -> bool:
    try:
        return tuple(path.read_bytes() for path in _files(home)) == _contents()
    except OSError:
        return False


def refresh(home: Home) -> None:
    """Points the command at this install. An agent may be running it meanwhile."""
    if not is_fresh(home):
        home.private("hook")
        for path, content in zip(_files(home), _contents(), strict=True):
            write_private(path, content, 0o700)
