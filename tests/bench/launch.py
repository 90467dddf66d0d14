"""Starts the bridge for a stopwatch: launch.py ROOT

The chat's budget is always unspent. The file ROOT/pause holds the longest time for which the loop was held
up, which is what a card would have had to wait.
"""

import asyncio
import mmap
import struct
import sys
import time

from bot import app
from bot.cli.main import main
from bot.telegram.budget import Budget

TICK_SECONDS = 0.005


async def feel_the_pulse():
    while True:
        due = time.perf_counter() + TICK_SECONDS
        await asyncio.sleep(TICK_SECONDS)
        longest[:] = struct.pack("d", max(time.perf_counter() - due, *struct.unpack("d", longest)))


with open(f"{sys.argv[1]}/pause", "r+b") as file:
    longest = mmap.mmap(file.fileno(), 8)
together = app.together
app.together = lambda *jobs: together(*jobs, feel_the_pulse())
Budget.delay = lambda *arguments: 0
sys.argv[1:] = ["run"]
main()
