"""Everything that is done to a project, for each kind. Levain and leanwerk are stand-ins.

Large: 1,000 stories, an event log of 100 MB, 10,000 changed files, a file of 20 MB and 50 gates at once.
"""

import json
import time
from functools import partial

from bot.demo import project
from bot.demo.sandbox import eventually
from tests.bench.board import fill
from tests.bench.samples import source
from tests.bench.stopwatch import long_log, report
from tests.support.projects import GIT, LevainProject, program, repository, write

CUSTOM = """
[[projects.custom]]
folder = "~/shop"
state = ["cat", ".git/queue/state.json"]
events = ".git/events.jsonl"
watch = [".git/queue"]
answers.approve.argv = ["./approve", "{gate}"]
"""
APPROVE = """import json, sys
state = json.load(open(".git/queue/state.json"))
state["gates"] = [it for it in state["gates"] if it["id"] != sys.argv[1]]
json.dump(state, open(".git/queue/state.json", "w"))
print("Shipped")
"""
LEANWERK = """
[[projects.leanwerk]]
folder = "~/shop"
binary = "lw"
ledger = [".git/ledger"]
held = { path = ".git/held", records = "held", id = "id", command = "command", payload = "payload" }
"""


class Git:
    title, log, open_gates = "git", ".git/logs/HEAD", None
    proposals = ()

    def __init__(self, world, stories):
        self.world, self.folder = world, repository(world, "shop")

    def event(self, words):
        return f"{'0' * 40} {'1' * 40} A <a@example.invalid> {time.time():.0f} +0000\tcommit: {words}\n"


class Workbench(Git):
    title, log = "dw", ".git/pmo-events.jsonl"
    proposals = ("/flip SH-0-03 blocked try {}",)
    outcome = "is now blocked"

    def __init__(self, world, stories):
        self.world, self.folder = world, world.home / "shop"
        project.create(world, self.folder)
        fill(self.folder, stories)

    def event(self, words):
        return json.dumps({"event": "phase_closed", "detail": {"phase": words}}) + "\n"


class Levain(Git):
    title, log = "Levain", ".claude/orchestrator/events.log"
    proposals = ("/step PLN-1", "/bug It is slow {}")
    outcome, approved = "Filed as", "The gate is closed"

    def __init__(self, world, stories):
        self.shop = LevainProject(world, "shop")
        self.folder = self.shop.folder
        rows = (f"| PLN-{it} | plan-{it} | ready | — | — | 2026-11-03 | 15.2.0 |\n" for it in range(stories))
        write(self.folder / "plans/REGISTRY.md", "".join(rows))

    def event(self, words):
        return f"2026-11-03T09:14:07Z\tspawn\tPLN-031\t{words}\n"

    def open_gates(self, numbers):
        for number in numbers:
            self.shop.open_gate(f"PLN-{number}", "merge-failed", f"Gate {number}?")

    approve = "I repaired the merge"


class Coordinator(Git):
    title, log = "Levain coordinator", None
    proposals = ("/bug shop mill It is slow {}",)
    outcome = "Filed as"

    def __init__(self, world, stories):
        world.output("project", "add", member := LevainProject(world, "mill").folder)
        self.folder = LevainProject(
            world, "shop", f'role: coordinator\ncoordinates:\n  - "mill:{member}"\n'
        ).folder


class Leanwerk(Git):
    title, log, approve, approved = "leanwerk", None, "Approve", "Exit status 0"

    def __init__(self, world, stories):
        super().__init__(world, stories)
        world.config.write_text(LEANWERK)
        program(self.folder / "lw", "print('0042 open  Tidy the mill')")
        write(
            self.folder / ".git/ledger",
            "".join(f"s{it}{{id<u16>({it}) name(story)}}" for it in range(stories)),
        )

    def open_gates(self, numbers):
        held = "".join(f"{{id({it}) command(Gate {it}?) payload(text)}}" for it in numbers)
        write(self.folder / ".git/held", f"held[{held}]")


class Custom(Git):
    title, log, approve, approved = "JSON contract", ".git/events.jsonl", "Approve", "Shipped"

    def __init__(self, world, stories):
        super().__init__(world, stories)
        world.config.write_text(CUSTOM)
        program(self.folder / "approve", APPROVE)
        self._stories = [{"id": f"S-{it}", "title": f"Story {it}"} for it in range(stories)]
        self.open_gates([])

    def event(self, words):
        return json.dumps({"text": words}) + "\n"

    def open_gates(self, numbers):
        gates = [{"id": f"g{it}", "title": f"Gate {it}?"} for it in numbers]
        state = {"phases": [{"title": "All", "stories": self._stories}], "gates": gates}
        write(self.folder / ".git/queue/state.json", json.dumps(state))


def measure(kind, watch):
    world, watch.prefix, is_large = watch.world, f"{kind.title}: ", watch.is_large
    shop = kind(world, 1000 if is_large else 3)
    folder, code = shop.folder, source(200_000).splitlines(keepends=True)
    files = [folder / f"src/{number // 100}/{number}.py" for number in range(10_000 if is_large else 3)]
    for number, file in enumerate(files):
        write(file, "".join(code[number % 4000 :][:20]))
    write(folder / "notes.txt", source(19_000_000 if is_large else 2000))
    world.run("git", "add", "-A", cwd=folder)
    world.run(*GIT, "-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0", "commit", "-qm.", cwd=folder)
    if is_large and shop.log:
        long_log(folder / shop.log, shop.event("Something that happened long ago"))
    watch.start_bridge()
    watch.shell("project add shop", "project add", rounds=1)
    watch.chat("/projects", "shop")
    watch.chat("/state shop", "'Diff'")
    if shop.log:

        def log(number):
            with (folder / shop.log).open("a") as file:
                file.write(shop.event(f"new-{number}"))

        watch.time("an event, to the chat", log, "new-{}")
        watch.chat("/events shop", "latest events", "new-2")
    gates(watch, shop)
    for text in shop.proposals:
        watch.chat(text, "'Approve'")
    if kind is Workbench:
        watch.chat("/step", "needs evidence")
    for text in shop.proposals[-1:]:
        watch.card(f"`{text.split()[0]}`, from its tap", text + " again", "Approve", shop.outcome)
    watch.chat("/send shop notes.txt", "document", rounds=1)
    watch.chat("/send shop 1.py", "which file?", name="`/send`, to a list")
    for file in files:
        file.write_text(file.read_text() + "changed = True\n")
    watch.chat("/diff shop", "shop.patch")
    watch.shell("project remove shop", "project remove", rounds=1)


def gates(watch, shop):
    if isinstance(shop, Workbench):
        project.start_run(watch.world, shop.folder)
        watch.shown = watch.phone.sees(project.QUESTION)
        ledger = next(shop.folder.glob(".git/*/runs/*/ledger.jsonl"))
        watch.record("a gate, to its card", watch.shown.at - ledger.stat().st_mtime)
        watch.tap("a tap, to its outcome", "Approve", "The run is")
    elif shop.open_gates:
        watch.time("a gate, to its card", lambda _: shop.open_gates([2]), "Gate 2?", rounds=1)
        watch.tap("a tap, to its outcome", shop.approve, shop.approved)
        numbers = range(100, 150 if watch.is_large else 101)

        def open_all(_):
            shop.open_gates(numbers)
            eventually(
                lambda: all(f"Gate {it}?" in str(watch.world.bot_texts()) for it in numbers), "them all"
            )

        watch.time("gates at once", open_all, rounds=1)


if __name__ == "__main__":
    report(*(partial(measure, kind) for kind in (Git, Workbench, Levain, Coordinator, Leanwerk, Custom)))
