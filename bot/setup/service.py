"""The bridge as a systemd user unit or a launchd agent. The templates here are links into deploy/."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Literal
from xml.sax.saxutils import escape

import platformdirs

from bot.cli.running_bridge import bridge_is_ready, bridge_status, wait_until
from bridge.api.errors import Problem
from bridge.runtime.home import Home, write_private
from bridge.runtime.process import exit_words
from bridge.runtime.python import GONOGO

START_SECONDS = 30
LINGERING = (
    "Without lingering, systemd stops the bridge when you log out, and starts it only when you log in."
)

# A service starts with next to nothing. These say where things are: a mismatch puts it out of date.
_PLACES = ("GONOGO_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMUX_TMPDIR")
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_ALSO_KEPT = (
    *("SHELL", "TZ", "XDG_CACHE_HOME", "XDG_DATA_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "HF_HOME"),
    "PYTHONUSERBASE",
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"),
    *_PROXIES,
    *map(str.lower, _PROXIES),
)

State = Literal["not installed", "out of date", "stopped", "running"]


def _places() -> dict[str, str]:
    return {name: str(Path(os.environ[name]).expanduser().absolute()) for name in _PLACES if os.getenv(name)}


def _environment() -> dict[str, str]:
    locale = os.getenv("LC_ALL") or os.getenv("LANG") or ""
    if not locale.lower().replace("-", "").endswith(".utf8"):
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    # A relative entry would find programs inside whichever repository a command runs in.
    path = dict.fromkeys(filter(os.path.isabs, os.get_exec_path()))
    kept = {name: os.environ[name] for name in _ALSO_KEPT if os.getenv(name)}
    return {"PATH": os.pathsep.join(path), "LANG": locale, **_places(), **kept}


def _run(*argv: str, check: bool = True) -> str | None:
    """Its output, or None if it failed and need not succeed."""
    try:
        ran = subprocess.run(argv, capture_output=True, text=True, timeout=120, check=False)
        if ran.returncode == 0:
            return ran.stdout.strip()
        cause = " ".join(ran.stderr.split()) or exit_words(ran.returncode)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    if check:
        raise Problem(f"`{shlex.join(argv)}` failed: {cause}")
    return None


class Manager(ABC):
    file: Path
    log: str  # the command that shows it

    def __init__(self, home: Home) -> None:
        self._home = home

    @abstractmethod
    def is_usable(self) -> bool: ...

    @abstractmethod
    def _command(self) -> str: ...

    @abstractmethod
    def _variable(self, name: str, value: str) -> str: ...

    @abstractmethod
    def _is_active(self) -> bool: ...

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _stop(self) -> None: ...

    def stops_at_logout(self) -> bool:
        """Whether it does, and `linger` would change that."""
        return False

    def linger(self) -> None:
        raise Problem("Only systemd has lingering. This service runs while you are logged in.")

    def _text(self) -> str:
        template = Template(files("bot.setup").joinpath(self.file.name).read_text())
        return template.substitute(
            command=self._command(),
            environment="\n".join(self._variable(*pair) for pair in _environment().items()),
            log=escape(str(self._home.private("service.log"))),
        )

    def state(self) -> State:
        if not self.file.exists():
            return "not installed"
        text, places = self.file.read_text(errors="replace"), _places()
        same_places = all(
            self._variable(name, places[name]) in text if name in places else name not in text
            for name in _PLACES
        )
        # An environment has its one Python under several names.
        ours, theirs = (
            re.sub(r"/python[\d.]*", "/python", definition) for definition in (self._command(), text)
        )
        if ours not in theirs or not same_places:
            return "out of date"
        return "running" if self._is_active() else "stopped"

    def describe(self, state: State) -> str:
        return {
            "not installed": "Not installed. `gonogo service install` runs the bridge in the background.",
            "out of date": "It was written for another install of gonogo, or for other folders or another "
            "tmux socket than this shell's. Run `gonogo service install`.",
            "stopped": f"Installed, but not running. See `{self.log}`, then run `gonogo service install`.",
            "running": f"Running. Its log: {self.log}",
        }[state]

    def install(self) -> None:
        if not self.is_usable():
            raise Problem(
                "Neither launchd nor a systemd user session answers. Keep `gonogo run` going in tmux."
            )
        if bridge_status() and not self._is_active():
            raise Problem(
                "A bridge is running outside the service. Stop it, then run `gonogo service install`."
            )
        write_private(self.file, self._text())  # a proxy's address may hold a password
        self._start()
        if not wait_until(bridge_is_ready, START_SECONDS):
            raise Problem(f"The service is installed, but the bridge did not start. See `{self.log}`.")

    def uninstall(self) -> bool:
        if not self.file.exists():
            return False
        if self.is_usable():
            self._stop()
        self.file.unlink(missing_ok=True)
        return True


class Systemd(Manager):
    log = "journalctl --user -u gonogo"

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self.file = platformdirs.user_config_path("systemd") / "user/gonogo.service"

    def is_usable(self) -> bool:
        return _run("systemctl", "--user", "show-environment", check=False) is not None

    @staticmethod
    def _quote(word: str) -> str:
        return '"' + word.translate(str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "%": "%%"})) + '"'

    def _command(self) -> str:
        return " ".join([self._quote(GONOGO[0]), *GONOGO[1:], "run"])

    def _variable(self, name: str, value: str) -> str:
        return "Environment=" + self._quote(f"{name}={value}")

    def _is_active(self) -> bool:
        return _run("systemctl", "--user", "is-active", self.file.name, check=False) is not None

    def _start(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", str(self.file))  # by path: its XDG_CONFIG_HOME may not be ours
        _run("systemctl", "--user", "restart", self.file.name)

    def _stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.file.name)

    def stops_at_logout(self) -> bool:
        return (
            _run("loginctl", "show-user", str(os.getuid()), "--property=Linger", check=False) != "Linger=yes"
        )

    def linger(self) -> None:
        _run("loginctl", "enable-linger", str(os.getuid()))


class Launchd(Manager):
    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self.file = Path.home() / "Library/LaunchAgents/gonogo.plist"
        self.log = f"tail {shlex.quote(str(home.state / 'service.log'))}"
        self._domain = f"gui/{os.getuid()}"

    def is_usable(self) -> bool:
        return _run("launchctl", "print", self._domain, check=False) is not None

    def _command(self) -> str:
        return "".join(f"<string>{escape(word)}</string>" for word in (*GONOGO, "run"))

    def _variable(self, name: str, value: str) -> str:
        return f"    <key>{name}</key><string>{escape(value)}</string>"

    def _loaded(self) -> str | None:
        return _run("launchctl", "print", f"{self._domain}/gonogo", check=False)

    def _is_active(self) -> bool:
        return "state = running" in (self._loaded() or "")

    def _start(self) -> None:
        self._stop()
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def _stop(self) -> None:
        if self._loaded() is not None:
            # It may return before the end.
            _run("launchctl", "bootout", f"{self._domain}/gonogo", check=False)
            if not wait_until(lambda: self._loaded() is None, START_SECONDS):
                raise Problem(f"launchd did not stop the bridge. See `{self.log}`.")


def find(home: Home) -> Manager:
    return Launchd(home) if shutil.which("launchctl") else Systemd(home)
