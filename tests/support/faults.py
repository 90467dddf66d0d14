"""A world in which the bridge crashes and Telegram misbehaves."""

import subprocess
import sys
from contextlib import suppress

import psutil

from bot.demo.sandbox import eventually
from tests.support.world import HERE, World

COUNT = """
[commands.count]
argv = ["sh", "-c", 'echo "$1" >> runs', "sh", "{job}"]
params.job = { pattern = '[\\w-]+' }
"""


def intercept(world, around):
    """`around(method, given, call)` stands in Telegram's place. `call()` is what Telegram would do."""
    real = world.api.call
    world.api.call = lambda token, method, given: around(method, given, lambda: real(token, method, given))


class Faulty(World):
    """`faulty.py` explains the options."""

    def __init__(self, *options):
        super().__init__()
        self.config.write_text(COUNT)
        if "unpaced" in options:
            self.api.limits = []
        self._options, self._parent = options, None

    def boot(self, wait=True):
        with self.log.open("a") as log:
            argv = [sys.executable, "-I", HERE / "faulty.py", self.home, *self._options]
            streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
            self._parent = self._parent or self.start(*argv, token=True, **streams)
        before = self.log.stat().st_size
        print(file=self._parent.stdin, flush=True)
        self.bridge = eventually(psutil.Process(self._parent.pid).children, "the bridge's process")[0]
        if wait:
            eventually(lambda: b"Running as" in self.log.read_bytes()[before:], "the bridge")
        return self

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self.bridge.kill()
        self.until_dead()

    def until_dead(self):
        eventually(lambda: not self.bridge.is_running(), "the bridge to die")

    def crash_at(self, point, cause):
        """Do `cause`, see the bridge die at that point, and start it again."""
        (self.home / "crash").write_text(point)
        result = cause()
        if point == "confirmed":
            eventually(lambda: not self.api.updates, "the confirmation")
            self.kill()
            (self.home / "crash").unlink()
        self.until_dead()
        self.boot()
        return result

    def runs(self):
        path = self.home / "runs"
        return path.read_text().split() if path.exists() else []
