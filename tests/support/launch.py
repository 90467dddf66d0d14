"""Starts the bridge for a test: whole, or as a machine and a chat in two processes with a real link between.

launch.py whole|machine|chat ROOT

The file ROOT/clock holds the seconds by which the wall clock is moved on. While ROOT/unplugged exists, the
machine runs on its battery.
"""

import asyncio
import mmap
import os
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil

from bot import app, running
from bot.cli.main import main
from bot.hosts.link import Link
from bot.settings import Settings, take_token
from bridge.ipc.link import sockets
from bridge.ipc.link.wire import Broken, Hello, Wire
from bridge.runtime.home import Home


def move_the_clock(root):
    with open(root / "clock", "r+b") as file:
        shared = mmap.mmap(file.fileno(), 8)
    real = time.time
    time.time = lambda: real() + struct.unpack("d", shared)[0]


class OnlyMachine(Link):
    """It stands where the local machine would, so that names are the same as in one process."""

    request = Link.call

    async def keep_linked(self):
        """Not through `gonogo link`, which would start a machine when a test has killed it."""
        while await asyncio.sleep(0.02, True):
            with suppress(OSError, Broken):
                reader, writer = await asyncio.open_unix_connection(sockets.of_machine(Home.find()))
                writer.write(b"%d\n" % os.getpid())
                wire = Wire(reader, writer)
                await self.carry(wire, await wire.greet(Hello()))


async def run_chat(root, token):
    machine = OnlyMachine()
    chat = app.App(Home.inside(root / "chat"), Settings.read(token), machine)
    await asyncio.gather(machine.keep_linked(), chat.run(lambda name: print("Running as", name, flush=True)))


def stand_in_for_the_battery(root):
    psutil.sensors_battery = lambda: SimpleNamespace(power_plugged=not (root / "unplugged").exists())


if __name__ == "__main__":
    half, root = sys.argv[1], Path(sys.argv[2])
    move_the_clock(root)
    stand_in_for_the_battery(root)
    if half != "chat":
        sys.argv[1:] = ["run" if half == "whole" else "machine"]
        main()
    token = take_token()
    running.log_to_stderr()
    asyncio.run(run_chat(root, token))
