"""Every command that is the same for all agents and projects.

Large: 200 agents, a year of audit records, a journal of 100 MB, files of 20 MB and 50 prompts at once.
"""

import random
import time
from contextlib import closing

from bot import audit
from bot.demo.sandbox import eventually
from bridge.api.machine import Notice
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from tests.bench.core import rest_agents
from tests.bench.samples import prose, screen, source
from tests.bench.stopwatch import report
from tests.support.hosts import Site

SETTINGS = '[commands.true]\nargv = ["true"]\n[projects]\nnew_under = "~"\n'


def add_history(world):
    store, machine = world.store(), MachineStore(Home.inside(world.chat_home))
    with store.transaction(), machine.transaction():
        for number in range(100_000):
            audit.note(store, "Owner", "Allowed", f"shop · Claude wants to run: make {number}")
        event = Notice(who="shop", text=prose(2000)).model_dump_json()
        for _ in range(50_000):
            last = machine.run("INSERT INTO journal (at, event) VALUES (?, ?)", time.time(), event).lastrowid
        store.view.set_bookmark("", last)


def machine(watch):
    world = watch.world
    world.config.write_text(SETTINGS)
    world.agent()
    if watch.is_large:
        rest_agents(world, 199)
        add_history(world)

    started = []

    def stop(_=0):
        for bridge in started:
            bridge.terminate()
            bridge.wait()

    watch.time("`gonogo run`", lambda _: started.append(world.start_bridge()), before=stop)
    stop()
    watch.start_bridge()
    in_the_chat(watch)
    in_the_shell(watch)


def in_the_chat(watch):
    for text, *words in (
        ("/status", "waits for you"),
        ("/inbox", "waits for you"),
        ("/agents", "New agent"),
        ("/help", "/bind"),
        ("/mute", "Mute for"),
        ("/topics", "A topic per agent"),
        ("/lock", "Lock gonogo?"),
        ("/projects", "No projects"),
        ("/run true", "run this?"),
        ("/newproject p{}", "create this project?"),
        ("/bind shop", "Bound to"),
    ):
        watch.chat(text, *words)
    watch.chat("/unbind", "Unbound", before=lambda _: watch.world.bind())
    watch.card("`/run`, from its tap", "/run true", "Approve", "Exit status 0")
    watch.card("`/newproject`, from its tap", "/newproject q{}", "Approve", "is ready")


def in_the_shell(watch):
    world, size = watch.world, 19_000_000 if watch.is_large else 2000
    (world.home / "notes.txt").write_text(source(size))
    (world.home / "data.bin").write_bytes(
        bytes(it | 128 for it in random.randbytes(size))
    )  # no secret by chance
    (world.home / "dump").write_text(screen(*(300, 100) if watch.is_large else (80, 24)))
    for line in ("--help", "--version", "status", "log", "project list", "host list", "completion bash"):
        watch.shell(line)
    for line, undo in ("hooks uninstall", "hooks install"), ("lock", "unlock"):
        watch.shell(line, before=lambda _, undo=undo: world.output(*undo.split()))
        watch.shell(undo, before=lambda _, line=line: world.output(*line.split()))
    watch.shell("hooks status")
    watch.shell("service status", statuses=(1,))
    watch.shell("doctor", statuses=(0, 1), token=True)
    watch.shell("render dump -o out.png", "render")
    watch.shell("notify hello", "notify")
    watch.shell("notify Here --file notes.txt", "notify --file TEXT", rounds=1)
    watch.shell("notify Here --file data.bin", "notify --file BINARY", rounds=1)
    watch.shell("setup --yes --no-service --no-card", "setup", token=True, rounds=1)
    for name in ("gate", "ask"):
        watch.time(
            f"`gonogo {name}`, to its card", lambda it, name=name: world.gonogo(name, f"Go {it}?"), "Go {}?"
        )
    with closing(Site()) as far:
        watch.links = 1
        watch.shell(f"host add far {far.destination}", "host add", rounds=1)
        watch.shell("host remove far", "host remove", rounds=1)
    with closing(Site()) as far:
        watch.time(
            "`gonogo join`", lambda _: far.output("join", world.destination, "--name", "lap"), rounds=1
        )
    watch.shell("unpair", rounds=1)
    watch.shell("pair")


def prompts_at_once(watch):
    """With the chat's real budget, until it shows the last of them as a card or in a summary."""
    world, count = watch.world, 50 if watch.is_large else 1
    desks = [world.agent(f"agent{number}") for number in range(count)]
    world.start_bridge()
    world.pair()
    for number, desk in enumerate(desks):
        desk.script(("Wait", "../go"), ("Bash", {"command": f"echo {number}."}))
    time.sleep(12)  # lets the budget fill up again

    def release(_):
        (world.home / "go").touch()
        eventually(lambda: all(f"echo {it}." in str(world.bot_texts()) for it in range(count)), "them all")

    watch.time("Prompts at once", release, rounds=1)


if __name__ == "__main__":
    report(machine, prompts_at_once)
