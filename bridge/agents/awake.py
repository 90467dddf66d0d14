"""Keeps the machine from idle sleep while the phone may still need it."""

import asyncio
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from bridge import config
from bridge.agents.desk import Desk
from bridge.agents.registry import Registry
from bridge.gates.keeper import Keeper
from bridge.runtime.home import Home
from bridge.runtime.tasks import tick

LONGEST_SECONDS = 3600  # after the owner's last action
CHECK_SECONDS = 2


def inhibitor(platform: str) -> list[str]:
    """It holds for as long as `cat` reads from us, so it cannot outlast the bridge."""
    if platform == "darwin":
        return ["caffeinate", "-i", "cat"]
    why = "--why=A turn or a decision is open on the phone"
    return ["systemd-inhibit", "--what=idle", "--who=gonogo", why, "cat"]


class Awake:
    def __init__(self, home: Home, keeper: Keeper, registry: Registry, desk: Desk) -> None:
        self._home = home
        self._keeper = keeper
        self._registry = registry
        self._desk = desk

    async def run(self) -> None:
        while True:
            await self._until(is_wanted=True)
            holder = None
            with suppress(OSError):  # a machine without the program has no such sleep
                holder = await asyncio.create_subprocess_exec(
                    *inhibitor(sys.platform),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
            try:
                await self._until(is_wanted=False)
            finally:
                if holder and holder.stdin:
                    holder.stdin.close()

    async def _until(self, is_wanted: bool) -> None:
        while self._is_wanted() != is_wanted:
            await tick(CHECK_SECONDS)

    def _is_wanted(self) -> bool:
        turns = (running.session.open_turn for running in self._registry.running.values())
        has_phone_turn = any(turn and turn.from_phone for turn in turns)
        is_recent = time.time() - self._desk.last_action_at() < LONGEST_SECONDS
        if not (is_recent and config.current(self._home.config).keep_awake):
            return False
        return (has_phone_turn or bool(self._keeper.waiting())) and _is_on_mains()


def _is_on_mains() -> bool:
    with suppress(OSError):
        battery = psutil.sensors_battery()
        return battery is None or battery.power_plugged is not False
    return True
