"""How long a card takes while the bridge is busy with something else."""

import json
import time
from contextlib import closing
from statistics import median

from bridge.ipc.client import Call
from bridge.runtime.home import Home
from tests.bench.pictures import put_on
from tests.bench.samples import noise, prose, source
from tests.bench.stopwatch import Stopwatch
from tests.real.agents import PROGRAMS
from tests.real.test_voice import voice_note
from tests.support.projects import repository, write
from tests.support.world import World

ROUNDS = 10
SETTINGS = f"""
voice.model = "{PROGRAMS.parents[2] / "whisper"}"
[[projects.custom]]
folder = "~/slow"
state = ["sh", "-c", "sleep 2; echo {{}}"]
watch = ["queue"]
"""


def card(world, text):
    """Seconds from a script's call to its card."""
    body = json.dumps({"id": text, "text": text, "folder": "/"}).encode()
    began_at = time.perf_counter()
    call = Call(str(Home.inside(world.chat_home).socket), "ask", body, 5)
    world.phone.sees(text, "Approve")
    seconds = time.perf_counter() - began_at
    call.write(b"")
    return seconds


def chores(world, desk):
    """Each with how to begin it, about how many seconds it takes, and the words that it ends in."""
    phone, note = world.phone, voice_note(world, "Please run all the tests, and tell me what you find.")
    yield "nothing", lambda: None, 0, ""
    yield "a transcription", lambda: phone.attach("voice", note), 2, "what was heard"
    yield (
        "a slow project",
        lambda: (write(world.home / "slow/queue", "x"), phone.write("/state slow")),
        2,
        "slow",
    )
    yield (
        "a reply of 100 KB",
        lambda: phone.write(desk.scripted(reply=prose(100_000))),
        0.3,
        "the whole reply",
    )
    yield "a reply of 1 MB", lambda: phone.write(desk.scripted(reply=prose(1_000_000))), 1, "the whole reply"
    yield "`/send` of 19 MB", lambda: phone.write("/send slow notes.txt"), 2, "slow · notes.txt"
    desk.pane.cmd("resize-window", "-x", "300", "-y", "100")
    world.deliver("hello")
    put_on(desk, noise(300, 100))
    yield "a picture of 300x100 in random colours", lambda: phone.write("/screen"), 0.8, "shop · Claude"


if __name__ == "__main__":
    print("| A card during, in ms | Median | Slowest |\n|---|---|---|")
    with closing(World()) as world:
        watch, desk = Stopwatch(world, is_large=True), world.agent()
        world.config.write_text(SETTINGS)
        write(repository(world, "slow") / "notes.txt", source(19_000_000))
        world.output("project", "add", "slow")
        watch.start_bridge()
        world.bind()
        for name, begin, seconds, words in chores(world, desk):
            times = []
            for number in range(ROUNDS):
                watch.rest()
                watch.forget_the_chat()
                begin()
                time.sleep(seconds * (number + 0.5) / ROUNDS)  # the cards fall all through it
                times.append(card(world, f"Card {time.time()}?") * 1000)
                watch.sees(words)
            print(f"| {name} | {median(times):.0f} | {max(times):.0f} |", flush=True)
