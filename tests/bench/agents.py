"""Everything that is done to an agent, for the real ones and for one with no hooks.

Large: a pane of 200x60, a reply of 100 KB, and a transcript of 100 MB.
"""

import json
import shutil
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from bot.demo.sandbox import eventually
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from tests.bench.samples import prose
from tests.bench.stopwatch import long_log, report
from tests.real import agents
from tests.real.model import Model
from tests.support.world import HERE


def pictures(watch):
    watch.chat("/screen", "Refresh")
    watch.chat("/live", "Stop live", rounds=1)
    watch.phone.tap(watch.shown, "Stop live")
    watch.chat("/keys", "Esc")


def head(path):
    with path.open(errors="replace") as file:
        return file.read(200_000)


def cards(watch, model):
    def ask(number):
        watch.phone.write(f"do-shell touch {number}-{len(model.prompts)}")

    def allow(number):
        if number:
            watch.phone.tap(watch.shown, "Allow")
            watch.sees("Done:")

    watch.time("a message, to its card", ask, "'Deny'", before=allow)
    allow(1)
    watch.card("a tap, to the reply", ask, "Allow", "Done:")


def real(name, watch):
    world, watch.prefix = watch.world, f"{name.capitalize()}: "
    with closing(Model(world.home / "shop")) as model:
        agents.prepare(world, model)
        world.output("hooks", "install")
        desk = agents.start(world, model, name, size=(200, 60) if watch.is_large else (80, 24))
        watch.start_bridge()
        world.bind()
        world.deliver("hello")
        watch.phone.sees("Received")
        record = json.loads(MachineStore(Home.inside(world.chat_home)).one("SELECT agent FROM agents"))
        transcript = Path(record["transcript"]) if record["transcript"] else None  # a shim tells all
        if watch.is_large and transcript:
            long_log(transcript, json.dumps({"type": "note", "payload": {}, "text": prose(1000)}) + "\n")
        watch.chat("hello {}", "Received", name="a message, to its reply")

        if name != "pi":  # it never asks
            cards(watch, model)
        pictures(watch)

        def set_to_work(_):
            count = len(model.prompts)
            world.deliver("do-wait")
            eventually(lambda: len(model.prompts) > count, "the turn")

        watch.chat("/stop", "Interrupted", before=set_to_work, rounds=1)
        world.deliver("hello")
        watch.sees("Received")
        model.essay = prose(100_000 if watch.is_large else 1000) + "\n```\n\nThe end."
        watch.chat("do-write", "The end.", name="a long reply, to its last part", rounds=1)
        watch.chat(f"/new shop {name}", "'Approve'")
        world.deliver("hello")
        watch.sees("Received")
        watch.chat("/last", "You: hello")
        desk.pane.kill()
        watch.sees("has ended")
        if transcript:
            past_sessions(watch, transcript)


def past_sessions(watch, transcript):
    for number in range(300 * watch.is_large):
        transcript.with_stem(f"{transcript.stem}-{number}").write_text(head(transcript))
    transcript.touch()
    watch.chat("/sessions", "Resume 1.")


def other(watch):
    world, watch.prefix = watch.world, "No hooks: "
    world.config.write_text("[agents.plain]\n")
    script = shutil.copy(HERE / "plain_agent.py", world.home / "plain")
    size = (200, 60) if watch.is_large else (80, 24)
    agents.open_desk(world, [sys.executable, "-I", script], world.home / "shop", size).shows("plain>")
    watch.start_bridge()
    world.bind()
    watch.chat("hello {}", "now shows", name="a message, to its reply")
    pictures(watch)
    watch.chat("confirm", "'Yes'", name="a message, to its card", rounds=1)
    watch.tap("a tap, to the next card", "Yes", "'Yes'")


if __name__ == "__main__":
    report(*(partial(real, name) for name in agents.READY), other)
