"""A throw-away machine: its own home, tmux server and Bot API. Nothing of the user's is read or changed."""

import os
import re
import secrets
import shlex
import shutil
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import libtmux
import psutil

from bot.demo import phone
from bot.demo.botapi import BOT, BotApi
from bot.demo.phone import Phone
from bot.demo.web import serve_api
from bridge.api.errors import Problem
from bridge.runtime.python import GONOGO, PYTHON


def eventually[T](look: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + phone.PATIENCE_SECONDS
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited in vain for {what}.")
        time.sleep(0.01)
    return found


class Sandbox:
    def __init__(self) -> None:
        for program in ("tmux", "git"):
            if shutil.which(program) is None:
                raise Problem(
                    f"{program} is not installed. Install it with your package manager, then try again."
                )
        # Under /tmp, because the path of tmux's socket must be short.
        self.home = Path(tempfile.mkdtemp(prefix="gonogo-", dir="/tmp")).resolve()
        self.api = BotApi(f"{BOT['id']}:{secrets.token_urlsafe(26)}")
        self.phone = Phone(self.api, 1001, "You")
        self._web = serve_api(self.api)
        self._children: list[subprocess.Popen[str]] = []
        self._tmux: libtmux.Session | None = None
        self.log = self.home / "bridge.log"
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "TMUX_TMPDIR": str(self.home),
            "GONOGO_HOME": str(self.home / "gonogo"),
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.home}/no-bus",  # for systemd-inhibit
            "GONOGO_API_URL": self._web.url,
            **({"TZ": os.environ["TZ"]} if "TZ" in os.environ else {}),
        }
        if site.ENABLE_USER_SITE:  # `pip install --user` puts gonogo in the real home
            self.env["PYTHONUSERBASE"] = site.getuserbase()
        (self.home / "gonogo").mkdir()
        (self.home / ".claude").mkdir()

    def start(self, *argv: str | Path, token: bool = False, **options: Any) -> subprocess.Popen[str]:
        env = {
            **self.env,
            **({"GONOGO_BOT_TOKEN": self.api.token} if token else {}),
            **options.pop("env", {}),
        }
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        child = subprocess.Popen(
            argv, env=env, text=True, start_new_session=True, **{"cwd": self.home, **pipes, **options}
        )
        self._children.append(child)
        return child

    def run(self, *argv: str | Path, **options: Any) -> str:
        child = self.start(*argv, **options)
        out, err = child.communicate(timeout=120)
        if child.returncode:
            raise Problem(f"`{shlex.join(map(str, argv))}` failed: {err.strip() or out.strip()}")
        return out

    def start_bridge(self, argv: Sequence[str] = (*GONOGO, "run")) -> subprocess.Popen[str]:
        with self.log.open("a") as log:
            before = log.tell()
            bridge = self.start(*argv, token=True, stdout=log, stderr=log)
        eventually(
            lambda: b"Running as" in self.log.read_bytes()[before:] or bridge.poll() is not None, "the bridge"
        )
        if bridge.returncode is not None:
            raise Problem(f"The bridge did not start: {self.log.read_text().strip()}")
        return bridge

    def pairing_code(self) -> str:
        return str(re.findall(r"start=(\S+)", self.run(*GONOGO, "pair"))[0])

    def pair(self) -> None:
        self.phone.write(f"/start {self.pairing_code()}")
        self.phone.sees("Paired")

    def open_pane(self, argv: Sequence[str | Path], folder: Path) -> libtmux.Pane:
        if self._tmux is None:
            # Started by us, as libtmux would hand the server our own environment.
            self.run("tmux", "-u", "-f", os.devnull, "new-session", "-d", "-x80", "-y24", "cat")
            self._tmux = libtmux.Server(socket_path=self.home / f"tmux-{os.getuid()}/default").sessions[0]
        folder.mkdir(parents=True, exist_ok=True)
        command = ["env", f"PATH={self.env['PATH']}", *map(str, argv)]  # tmux would hand on ours
        window = self._tmux.new_window(start_directory=folder, window_shell=f"exec {shlex.join(command)}")
        return window.panes[0]

    def panes(self) -> list[libtmux.Pane]:
        return list(self._tmux.server.panes) if self._tmux else []

    def agent_command(
        self, source: str = "from bot.demo.agent import SampleAgent\nSampleAgent().run()"
    ) -> list[str]:
        """The bridge knows an agent by the name of its program."""
        script = self.home / "claude"
        if not script.exists():
            script.write_text(source)
        return [*PYTHON, str(script)]

    def put_on_the_path(self, agent: Sequence[str]) -> None:
        """As the first `claude` that `/new` finds."""
        program = self.home / "bin/claude"
        program.parent.mkdir(exist_ok=True)
        program.write_text(f'#!/bin/sh\nexec {shlex.join(agent)} "$@"\n')
        program.chmod(0o755)
        self.env["PATH"] = f"{program.parent}{os.pathsep}{self.env['PATH']}"
        # The system's own profile would put its folders first.
        (self.home / ".profile").write_text(f"export PATH={shlex.quote(self.env['PATH'])}\n")

    def close(self) -> None:
        doomed = []
        if self._tmux:
            with suppress(psutil.Error, ValueError, IndexError):
                server = psutil.Process(int(self._tmux.cmd("display", "-p", "#{pid}").stdout[0]))
                doomed += [server, *server.children(recursive=True)]
        for child in self._children:
            if child.poll() is None:
                with suppress(psutil.Error):
                    doomed += [psutil.Process(child.pid), *psutil.Process(child.pid).children(recursive=True)]
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
        for child in self._children:
            child.__exit__(None, None, None)
        self._web.close()
        shutil.rmtree(self.home, ignore_errors=True)
