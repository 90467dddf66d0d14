"""The board, `/state`, events and rest, with 30 real dw repositories and 1,000 stories."""

import os
import shutil
import statistics
import time
from contextlib import closing

import psutil

from bot.demo import project
from bot.demo.sandbox import eventually
from bridge.projects.registry import Registry
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from tests.support.projects import write
from tests.support.world import World

PROJECTS, STORIES, ROUNDS, REST_SECONDS = 30, 1000, 7, 20
PAUSE_SECONDS = 3  # lets the chat's budget fill up again


def fill(folder, count):
    """Writes stories as dw does, without starting it for each."""
    phase = folder / "pm/roadmap/shop/phase-0-setup"
    model = next(phase.glob("story-03-*"))
    table = phase / "current-phase-status.md"
    row = next(line for line in table.read_text().splitlines(keepends=True) if model.name in line)
    rows = [row]
    for number in range(4, count + 1):
        names = {"SH-0-03": f"SH-0-{number:02}", "story-03": f"story-{number:02}"}
        texts = [model.name, model.read_text(), row]
        for old, new in names.items():
            texts = [text.replace(old, new) for text in texts]
        write(phase / texts[0], texts[1])
        rows.append(texts[2])
    table.write_text(table.read_text().replace(row, "".join(rows)))


def timed(world, act, *words):
    times = []
    for number in range(ROUNDS):
        time.sleep(PAUSE_SECONDS)
        newest, start = world.phone.bubbles[-1].id, time.time()
        act(number)

        def reply(newest=newest, number=number):
            wanted = [word.format(number) for word in words]
            new = (it for it in world.phone.bubbles if it.id > newest and it.from_bot)
            return next((it for it in new if all(word in it.text for word in wanted)), None)

        times.append((world.phone.until(reply, words).at - start) * 1000)
    return f"{statistics.median(times):.0f} ms (worst {max(times):.0f})"


def started(world):
    """How often the bridge has started git, which every call of dw begins with."""
    return len((world.home / "started").read_text())


def measure(world):
    home, phone = Home.inside(world.home / "gonogo"), world.phone
    registry = Registry(MachineStore(home), home)
    project.create(world, world.home / "template")
    sizes = {f"p{it}": STORIES // PROJECTS + (it < STORIES % PROJECTS) for it in range(PROJECTS)}

    def add(name, size):
        fill(shutil.copytree(world.home / "template", world.home / name), size)
        registry.add(world.home / name)

    def all_read():
        time.sleep(PAUSE_SECONDS)
        phone.write("/projects")
        return "not read yet" not in phone.sees("Nothing waits").text

    for name, size in sizes.items():
        add(name, size)
    counter = f'#!/bin/sh\nprintf . >>{world.home}/started\nexec {shutil.which("git")} "$@"\n'
    write(world.home / "counting/git", counter).chmod(0o755)
    world.env["PATH"] = f"{world.home}/counting{os.pathsep}{world.env['PATH']}"
    world.boot().pair()
    while not all_read():
        pass
    eventually(lambda: not world.store().one("SELECT 1 FROM outbox"), "the chat to rest")

    before = started(world)
    world.restart()
    time.sleep(PAUSE_SECONDS)
    bridge = psutil.Process(world.bridges[0].pid)
    bridge.cpu_percent()
    time.sleep(REST_SECONDS)
    yield f"CPU of the bridge at rest, over {REST_SECONDS} s", f"{bridge.cpu_percent():.1f}% of a core"
    yield "Calls of dw or git in a restart and that rest", started(world) - before
    yield "`/projects`", timed(world, lambda _: phone.write("/projects"), "p29 · 0 of 33 done")
    yield "`/state`", timed(world, lambda it: phone.write(f"/state p{it}"), "p{} · 0 of 34 done")
    yield "`/state`, to its picture", timed(world, lambda it: phone.write(f"/state p{it}"), "p{} · roadmap")

    def event(number):
        with (world.home / f"p{number}/.git/pmo-events.jsonl").open("a") as log:
            log.write('{"event": "phase_closed", "detail": {"phase": 7}}\n')

    yield "An event, from its log to the chat", timed(world, event, "p{}\nPhase 7 closed")
    yield "`/send`", timed(world, lambda _: phone.write("/send p1 CLAUDE.md"), "p1 · CLAUDE.md")
    add("big", STORIES)
    while not all_read():
        pass
    yield (
        "`/state` of one more project, with 1,000 stories",
        timed(world, lambda _: phone.write("/state big"), "big · 0 of 1,000"),
    )


if __name__ == "__main__":
    print(f"| {PROJECTS} projects, {STORIES:,} stories | Median of {ROUNDS} |\n|---|---|")
    with closing(World()) as world:
        for name, figure in measure(world):
            print(f"| {name} | {figure} |", flush=True)
