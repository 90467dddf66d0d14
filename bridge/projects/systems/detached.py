"""Work that may take hours, and that must not be cut short by a time limit or by the bridge's end."""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import Sequence

from bridge.api.errors import Problem
from bridge.projects.systems.system import System
from bridge.secrets.excerpts import tail


async def run_detached(system: System, argv: Sequence[str]) -> tuple[int, str]:
    """Its exit status and the end of its output. That goes to a file, as a pipe would break with us."""
    await system.check_code()
    with tempfile.TemporaryFile(dir=system.home.state) as output:
        try:
            child = subprocess.Popen(
                argv,
                cwd=system.root,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            raise Problem(f"Cannot start {argv[0]}: {error.strerror}.") from error
        pause = 0.01
        while child.poll() is None:
            await asyncio.sleep(pause := min(pause * 1.2, 2))
        start = max(0, os.fstat(output.fileno()).st_size - 65536)
        return child.returncode, tail(os.pread(output.fileno(), 65536, start).decode(errors="replace"))
