"""Work that may take hours, and that must not be cut short by a time limit or by the bridge's end."""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence

from bridge.api.errors import Problem
from bridge.projects.systems.system import System
from bridge.secrets.excerpts import tail


class Detached:
    """Its output goes to a file, as a pipe would break with the bridge."""

    def __init__(self, system: System, argv: Sequence[str], env: Mapping[str, str]) -> None:
        self._output = tempfile.TemporaryFile(dir=system.home.state)  # noqa: SIM115  (`end` closes it)
        try:
            self._child = subprocess.Popen(
                argv,
                cwd=system.root,
                env={**os.environ, **env},
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                start_new_session=True,
            )
        except OSError as error:
            self._output.close()
            raise Problem(f"Cannot start {argv[0]}: {error.strerror}.") from error

    async def end(self) -> tuple[int, str]:
        """Its exit status and the end of its output."""
        with self._output as output:
            pause = 0.01
            while self._child.poll() is None:
                await asyncio.sleep(pause := min(pause * 1.2, 2))
            start = max(0, os.fstat(output.fileno()).st_size - 65536)
            last = os.pread(output.fileno(), 65536, start)
        return self._child.returncode, tail(last.decode(errors="replace"))


async def start(system: System, argv: Sequence[str], env: Mapping[str, str] | None = None) -> Detached:
    await system.check_code()
    return Detached(system, argv, env or {})


async def run_detached(system: System, argv: Sequence[str]) -> tuple[int, str]:
    return await (await start(system, argv)).end()
