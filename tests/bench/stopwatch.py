"""Times operations through the chat and the command line, on a small input and on a large one."""

import mmap
import os
import shlex
import struct
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import psutil

from bot.demo.sandbox import eventually
from tests.support.hosts import Site

ROUNDS = 3


class Stopwatch:
    def __init__(self, world, is_large):
        self.world, self.phone, self.is_large = world, world.phone, is_large
        self.prefix, self.figures, self.bridge = "", {}, None
        self.links = 0  # children of the bridge that stay
        world.api.limits = []  # as the bridge's budget is lifted too
        (world.home / "pause").write_bytes(bytes(8))
        with open(world.home / "pause", "r+b") as file:
            self._pause = mmap.mmap(file.fileno(), 8)

    def start_bridge(self):
        argv = [sys.executable, "-I", Path(__file__).with_name("launch.py"), self.world.home]
        self.bridge, self._store = psutil.Process(self.world.start_bridge(argv).pid), self.world.store()
        self.world.pair()

    def rest(self):
        """Until the bridge has finished what the last operation left it to do."""

        def is_resting():
            busy = self._store.one("SELECT 1 FROM outbox WHERE not_before = 0")
            return (
                self.bridge.cpu_percent(0.2) < 20 and not busy and len(self.bridge.children()) <= self.links
            )

        if self.bridge:
            eventually(is_resting, "the bridge to rest")

    def time(self, name, act, *words, before=None, rounds=ROUNDS):
        """From `act(round)` until a new or changed message holds the words, in which {} is the round."""
        times, pauses = [], []
        for number in range(rounds):
            if before:
                before(number)
            os.sync()  # or the first commit would wait for the benchmark's own large files
            self.rest()
            self.forget_the_chat()
            self._pause[:], began_at = bytes(8), time.perf_counter()
            act(number)
            if words:
                self.shown = self.sees(*(word.format(number) for word in words))
            times.append(time.perf_counter() - began_at)
            self.rest()
            pauses += struct.unpack("d", self._pause)
        self.record(name, median(times), max(pauses) if self.bridge else None)

    def record(self, name, seconds, pause=None):
        self.figures[self.prefix + name] = seconds, pause
        print(f"{self.prefix}{name}: {seconds * 1000:.0f}", file=sys.stderr)

    def forget_the_chat(self):
        self._earlier = {(it.id, it.text) for it in self.phone.bubbles}

    def sees(self, *words):
        def look():
            new = (it for it in self.phone.bubbles if it.from_bot and (it.id, it.text) not in self._earlier)
            shown = ((it, f"{it.text} {it.labels} {it.file_name} {it.kind}") for it in new if not it.pinned)
            return next((it for it, text in shown if all(word in text for word in words)), None)

        return self.phone.until(look, f"{words}")

    def chat(self, text, *words, name="", **options):
        self.time(
            name or f"`{text.split()[0]}`", lambda it: self.phone.write(text.format(it)), *words, **options
        )

    def card(self, name, text, label, *words):
        """From the tap on the card that this text brings."""

        def ask(number):
            self.forget_the_chat()
            text(number) if callable(text) else self.phone.write(text.format(number))
            self.shown = self.sees(f"'{label}'")

        self.tap(name, label, *words, before=ask, rounds=ROUNDS)

    def tap(self, name, label, *words, rounds=1, **options):
        """On the message that was seen last. The words must be those of an action that has worked."""
        self.time(name, lambda _: self.phone.start_tap(self.shown, label), *words, rounds=rounds, **options)
        assert self.world.audit()[-1]["state"] == "done", self.shown

    def shell(self, line, name="", statuses=(0,), token=False, rounds=5, **options):
        """From the start of the command to its exit."""

        def run(number):
            ended = self.world.finish(self.world.gonogo(*shlex.split(line.format(number)), token=token))
            assert ended[0] in statuses, ended

        self.time(f"`gonogo {name or line}`", run, rounds=rounds, **options)


def long_log(path, line):
    """100 MB of this line."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as log:
        log.write(line * (100_000_000 // len(line)))


def report(*benchmarks):
    """Runs each on a small input and on a large one, in worlds of their own. The slowest comes first."""
    small, large = {}, {}
    for figures in (small, large):
        for benchmark in benchmarks:
            with closing(Site()) as world:
                benchmark(watch := Stopwatch(world, figures is large))
                figures |= watch.figures
    print("| Milliseconds | Small | Large | Longest pause |\n|---|---|---|---|")
    for name in sorted(small, key=lambda name: -large[name][0]):
        row = small[name][0], large[name][0], large[name][1]
        print(f"| {name} | " + " | ".join("" if it is None else f"{it * 1000:,.0f}" for it in row) + " |")
