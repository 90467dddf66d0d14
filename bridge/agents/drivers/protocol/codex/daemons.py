"""Joins each Codex daemon that is running: that of the bridge's own home, and those that sessions name."""

import asyncio
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from bridge.agents.kinds.known import KINDS
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.runtime.tasks import spawn, tick, wait

if TYPE_CHECKING:
    from bridge.agents.drivers.protocol.codex.daemon import Daemon

LOOK_SECONDS = 2
AWAITED_SECONDS = 0.25  # while a terminal may be starting one
JOIN_SECONDS = 1
CODEX = next(kind for kind in KINDS if kind.name == "codex")


def _socket(environment: Mapping[str, str]) -> str:
    """It is a link to a path that is short enough for a socket."""
    return os.path.realpath(CODEX.config_folder(environment) / "app-server-control/app-server-control.sock")


class Daemons:
    def __init__(self, registry: Registry, sessions: Sessions) -> None:
        self._registry = registry
        self._sessions = sessions
        self._joined: dict[str, Daemon] = {}
        self._joining = asyncio.Lock()

    def _terminals(self) -> list[Running]:
        """Also those that are out of scope, whose threads must not be taken for another's."""
        ours = (running for running in self._registry.every_process() if running.kind is CODEX)
        return [running for running in ours if running.pids and running.is_alive()]

    async def run(self) -> None:
        while True:
            await self._join_all()
            is_awaited = any(
                time.time() - one.session.born_at < 30 and not one.channel for one in self._terminals()
            )
            await tick(AWAITED_SECONDS if is_awaited else LOOK_SECONDS)

    async def _join_all(self) -> None:
        async with self._joining:
            for path in {_socket(os.environ), *(_socket(one.environment) for one in self._terminals())}:
                with suppress(OSError):
                    if path not in self._joined and os.stat(path).st_uid == os.getuid():
                        await self._join(path)

    async def _join(self, path: str) -> None:
        from bridge.agents.drivers.protocol.codex import daemon, rpc  # most machines never need websockets

        def terminals() -> list[Running]:
            return [terminal for terminal in self._terminals() if _socket(terminal.environment) == path]

        with suppress(rpc.Lost):
            connection = await rpc.Connection.open(path)
            self._joined[path] = daemon.Daemon(connection, CODEX, terminals, self._registry, self._sessions)
            spawn(self._follow(path))

    async def _follow(self, path: str) -> None:
        try:
            await self._joined[path].run()
        finally:
            del self._joined[path]

    async def tells_of(self, session: str, may_be_new: bool) -> bool:
        """Whether a daemon tells all that this session's hooks would."""
        if may_be_new and not self._joining.locked():
            await self._join_all()
        for daemon in list(self._joined.values()):
            await wait(daemon.has_joined, JOIN_SECONDS)
            if thread := daemon.threads.get(session):
                return not thread.is_misread
        return False
