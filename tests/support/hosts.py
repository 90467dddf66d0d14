"""A bot's machine and its hosts, each a world of its own, with links that a test can cut and freeze."""

import os
import shlex
import signal
import sys
from contextlib import suppress

import psutil

from bot.demo.sandbox import eventually
from bot.hosts.store import HostStore
from bridge.ipc.link import host_process
from bridge.runtime.home import Home
from tests.support.world import World

# In place of ssh: runs the command in the environment of the world that the destination names.
SSH = """#!/bin/sh
while [ "$1" != -- ]; do shift; done
[ -e "$2/unplugged" ] && { echo "ssh: connect to host: No route to host" >&2; exit 255; }
exec sh "$2/enter" "$3"
"""


def executable(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


class Site(World):
    """A world that other worlds can reach."""

    def __init__(self):
        super().__init__()
        self.env["PATH"] = f"{self.home / 'bin'}{os.pathsep}{self.env['PATH']}"
        self.destination = str(self.home)
        executable(self.home / "bin/ssh", SSH)
        self.write_entrance()

    def write_entrance(self):
        variables = shlex.join(f"{name}={value}" for name, value in self.env.items())
        (self.home / "enter").write_text(f'cd {self.home} && exec env -i {variables} sh -c "exec $1"\n')

    def add(self, name, far):
        return self.output("host", "add", name, far.destination)

    def trouble(self, name):
        return HostStore(Home.inside(self.chat_home)).entries()[name].trouble

    def linked(self, name):
        eventually(lambda: not self.trouble(name), f"the link to {name}")

    def processes(self, word):
        """Its own gonogo processes that run this command."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                argv = process.cmdline()
                is_gonogo = word in argv[2:] and ("bot" in argv or argv[1].endswith("/gonogo"))
                if is_gonogo and process.environ().get("HOME") == str(self.home):
                    found.append(process)
        return found

    def signal(self, word, number):
        found = self.processes(word)
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return found

    def unplug(self):
        (self.home / "unplugged").touch()
        eventually(lambda: not self.signal("link", signal.SIGKILL), "the link to end")

    def plug_in(self):
        (self.home / "unplugged").unlink()

    def crash(self):
        pid = int(host_process.mark(Home.inside(self.chat_home)).read_text().split()[0])
        os.kill(pid, signal.SIGKILL)

    def close(self):
        (self.home / "unplugged").touch()
        for word in ("link", "machine"):  # they are nobody's children
            self.signal(word, signal.SIGKILL)
        super().close()

    def check_health(self):
        super().check_health()
        log = self.home / "gonogo/state/machine.log"
        assert "Traceback" not in (text := log.read_text() if log.exists() else ""), text

    def allow_counting(self):
        """Allow-lists `count`, which leaves a line each time it runs."""
        self.config.write_text('[commands.count]\nargv = ["./count.sh"]\ncwd = "~"\n')
        executable(self.home / "count.sh", "#!/bin/sh\necho ran >> runs\n")

    def runs(self):
        return len((self.home / "runs").read_text().split()) if (self.home / "runs").exists() else 0

    def impostor(self, source):
        """A far `gonogo` that runs this Python instead."""
        executable(self.home / "impostor", f"#!{sys.executable}\n{source}")
        return str(self.home / "impostor")
