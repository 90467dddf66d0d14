"""The variables that the owner's terminals have. A service has next to none of them."""

import os
import pwd
import re
import time
import uuid
from contextlib import suppress
from pathlib import Path

from bridge.api.errors import Problem
from bridge.runtime import process
from bridge.runtime.tasks import log

PATIENCE_SECONDS = 10
FRESH_SECONDS = 60
TOKEN = "GONOGO_BOT_TOKEN"
_START = "gonogo-environment-follows"
_PRINT = f"echo {_START}; /usr/bin/env -0"  # all that the shell is ever given
# Most set-up is in the file for interactive shells. csh takes -l only alone, and a set-up may wait for input.
_OPTIONS = (("-l", "-i"), ("-l",), ())
# These describe that one shell and its terminal.
_NOT_HANDED_ON = re.compile(rf"{TOKEN}|TERM(_PROGRAM\w*)?|TMUX(_PANE)?|(OLD)?PWD|SHLVL|_|COLUMNS|LINES")


class LoginShell:
    def __init__(self) -> None:
        self.last_known: dict[str, str] = {}
        self._read_at = 0.0

    async def environment(self) -> dict[str, str]:
        if not self.last_known or time.monotonic() - self._read_at > FRESH_SECONDS:
            found = await _ask_the_shell() or dict(os.environ)
            # A relative entry would find programs inside whichever repository the agent runs in.
            folders = filter(os.path.isabs, [*os.get_exec_path(found), *os.get_exec_path()])
            found["PATH"] = os.pathsep.join(dict.fromkeys(folders))
            self.last_known = {name: value for name, value in found.items() if _is_handed_on(name)}
            self._read_at = time.monotonic()
        return dict(self.last_known)


def _is_handed_on(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_]\w*", name)) and not _NOT_HANDED_ON.fullmatch(name)


async def _ask_the_shell() -> dict[str, str]:
    shell = os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell
    # Many a set-up starts tmux otherwise. tmux deletes a file that this names, so it must name none.
    as_in_a_pane = {"TMUX": f"/{uuid.uuid4()}/no-server,0,0", "TERM": "screen"}
    for options in _OPTIONS:
        with suppress(Problem):
            argv = [shell, *options, "-c", _PRINT]
            ran = await process.run(argv, seconds=PATIENCE_SECONDS, cwd=Path.home(), env=as_in_a_pane)
            entries = ran.out.partition(f"{_START}\n")[2].split("\0")[:-1]
            if entries:
                return {name: value for name, _, value in (entry.partition("=") for entry in entries)}
    log.warning("%s does not tell its variables, so new agents get those of the bridge.", shell)
    return {}
