"""gonogo on a machine with no bot of its own: it waits for the bot's link, or has joined and opens it."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

import psutil

from bot.running import only_bridge, together
from bridge.api.values import Value
from bridge.ipc.link import host_process, sockets, ssh
from bridge.ipc.link.host_end import Server
from bridge.ipc.link.wire import Broken, Hello, Wire, check_versions, listen, own_version
from bridge.machine import LocalMachine
from bridge.runtime.home import Home, write_private
from bridge.runtime.store import MachineStore


class Joined(Value):
    destination: str
    program: str
    name: str

    def command(self, may_ask: bool = False) -> list[str]:
        return ssh.command(self.destination, self.program, "--as", self.name, may_ask=may_ask)


def joined(store: MachineStore) -> Joined | None:
    stored = store.get("joined")
    return Joined.model_validate(stored) if stored else None


async def introduce(wanted: Joined, store: MachineStore, may_ask: bool) -> str:
    """Returns the name that the bot's machine knows this one by."""
    async with ssh.dial(wanted.command(may_ask), may_ask) as wire:
        hello = await wire.greet(
            Hello(identity=store.identity(), latest=store.latest(), joining=True), may_ask
        )
        check_versions(hello.version, "this machine", wanted.destination)
        return await wire.welcome()


class Far:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._machine = LocalMachine(home)
        self._server = Server(home, self._machine)

    async def start(self) -> None:
        await self._machine.start()
        write_private(host_process.mark(self._home), f"{os.getpid()} {own_version()}")
        self._listener = await listen(sockets.of_machine(self._home), self._attached)

    async def run(self) -> None:
        jobs = [self._machine.run()]
        if to := joined(MachineStore(self._home)):
            jobs.append(ssh.keep_dialling(to.command(), self._server.serve, self._server.lost))
        try:
            await asyncio.gather(*jobs)
        finally:
            self._listener.close()

    async def _attached(self, pid: str, wire: Wire) -> None:
        with suppress(psutil.Error):  # a link answers gates, which an agent must not do for itself
            if any(self._machine.is_agent(parent.pid) for parent in psutil.Process(int(pid)).parents()):
                raise Broken("An agent cannot open a link to its own machine.")
        try:
            await self._server.serve(wire)
        finally:
            self._server.lost("")


async def run(home: Home, on_ready: Callable[[], None]) -> None:
    with only_bridge(home):
        far = Far(home)
        await far.start()
        on_ready()
        await together(far.run())
