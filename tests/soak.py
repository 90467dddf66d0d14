"""Fifty sample agents and a real one on each channel, under load and faults: python -m tests.soak [MINUTES]

Exits 1 unless every job is accounted for and memory, file handles and disk stay flat. The bridge is killed
only in the first quarter, as a restart would hide a leak. It runs with no sending budget and keeps a minute
of history, so that half an hour stands for months.
"""

import itertools
import random
import statistics
import sys
import time
from collections import Counter
from contextlib import closing

import psutil

from bot.demo.botapi import ApiError
from tests.real import agents, places
from tests.real.model import Model
from tests.support.faults import Faulty, intercept
from tests.support.load import Load

AGENTS = 50
REAL = {
    "mod": ("claude", "plain"),
    "daemon": ("codex", "plain"),
    "plugin": ("opencode", "plain"),
    "extension": ("pi", "plain"),
}
FAULTS = ("outage", "bridge paused", "502", "tmux paused", "429", "lost answer")
# How far the last quarter may lie above the third, in the unit of each.
ALLOWED = {"memory (MB)": 3, "file handles": 6, "disk (MB)": 1.5}


class Weather:
    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        self.fault, self.until = "", 0
        self.counts, self._turns = Counter(), itertools.cycle(FAULTS)
        self.tmux = psutil.Process(int(world.run("tmux", "display", "-p", "#{pid}")))
        intercept(world, self._answer)

    def _answer(self, method, given, call):
        fault = self.fault if time.monotonic() < self.until else ""
        if fault == "outage":
            raise ConnectionResetError
        if fault == "502":
            raise ApiError(502, "Bad Gateway")
        if fault == "429" and method != "getUpdates":
            raise ApiError(429, "Too Many Requests: retry after 2", retry_after=2)
        result = call()
        if fault == "lost answer":
            raise ConnectionResetError
        return result

    def strike(self, may_kill):
        self.fault = "SIGKILL" if may_kill and self.fault != "SIGKILL" else next(self._turns)
        self.counts[self.fault] += 1
        seconds = self.random.uniform(0.3, 3)
        self.until = time.monotonic() + seconds
        if self.fault == "SIGKILL":
            self.world.restart()
        elif self.fault.endswith("paused"):
            process = self.tmux if self.fault == "tmux paused" else self.world.bridge
            process.suspend()
            time.sleep(seconds)
            process.resume()


def measure(world):
    disk = sum(path.stat().st_size for path in (world.chat_home / "state").glob("*.db*"))
    return world.bridge.memory_info().rss / 1e6, world.bridge.num_fds(), disk / 1e6


def start_real_agents(world, model):
    """Each in a folder that is named after its channel."""
    for channel, (name, place) in REAL.items():
        model.folder = world.home / channel
        places.start(world, model, name, place)
    with world.config.open("a") as settings:
        settings.write("[agents.opencode]\nacp = true\nargv = ['opencode', 'acp']\n")
    world.run("git", "init", "-q", "acp")
    world.output("project", "add", "acp")
    world.phone.write("/new acp opencode-acp")
    world.phone.tap(world.phone.sees("acp · start", "Approve"), "Approve")
    world.phone.sees("acp runs in")
    return [*REAL, "acp"]


def soak(world, model, seconds):
    agents.prepare(world, model, *(world.home / channel for channel in REAL if channel != "mod"))
    load, samples = Load(world, AGENTS, seed=1, at_once=6), [[], [], [], []]
    load.real_agents = start_real_agents(world, model)
    weather = Weather(world, seed=1)
    began_at = struck_at = time.monotonic()
    while (quarter := int(4 * (time.monotonic() - began_at) / seconds)) < 4:
        load.step()
        samples[quarter].append(measure(world))
        if time.monotonic() - struck_at > 10:
            weather.strike(may_kill=quarter == 0)
            struck_at = time.monotonic()
        time.sleep(0.1)
    print(f"Faults: {dict(weather.counts)}")
    growing = []
    for column, (name, allowed) in enumerate(ALLOWED.items()):
        medians = [statistics.median(sample[column] for sample in quarter) for quarter in samples]
        print(f"{name}, median of each quarter: " + "  ".join(f"{it:.1f}" for it in medians))
        growing += [name] * (medians[3] - medians[2] > allowed)
    endings = load.finish()
    print(f"{endings.total()} jobs, none lost and none done twice: {dict(sorted(endings.items()))}")
    assert not growing, f"Still growing: {growing}"
    world.check_health()


if __name__ == "__main__":
    with closing(Faulty("unpaced", "forgetful")) as world, closing(Model(world.home / "mod")) as model:
        soak(world, model, 60 * float(sys.argv[1] if sys.argv[1:] else 30))
