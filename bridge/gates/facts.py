"""What a card says beside a command: what it would cost, and which scripts of the project's it starts."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from bridge.api.values import Ask, Fact
from bridge.repo import consequences, fetch
from bridge.shell import calls, code_files

MOST_SCRIPTS = 3
PATIENCE_SECONDS = 10
AT_A_TAP_SECONDS = 2


def prepared(ask: Ask) -> Ask:
    """With all that takes no time to find."""
    if not (ask.runs and ask.folder) or ask.is_folder_a_guess or len(ask.code) > consequences.LONGEST_COMMAND:
        return ask
    return ask.but(scripts=_scripts(ask), facts=None if consequences.may_have_any(ask.code) else ())


def _scripts(ask: Ask) -> tuple[str, ...]:
    with suppress(OSError, ValueError):
        root = f"{os.path.realpath(ask.folder)}/"
        started = code_files.started_by(calls.of_text(ask.code), Path(ask.folder))
        own = [path.removeprefix(root) for path in started if path.startswith(root)]
        offered = (
            path
            for path in own
            if fetch.is_offered(path) and "node_modules/" not in path and path.isprintable()
        )
        return tuple(offered)[:MOST_SCRIPTS]
    return ()


async def worked_out(ask: Ask, seconds: float = PATIENCE_SECONDS) -> tuple[Fact, ...] | None:
    """None if that takes too long."""
    if ask.runs and ask.folder and not ask.is_folder_a_guess and consequences.may_have_any(ask.code):
        with suppress(TimeoutError, ValueError):
            async with asyncio.timeout(seconds):
                return await consequences.of(ask.code, ask.folder)
        return None
    return ()
