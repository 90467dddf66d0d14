"""Pictures beside ccgram's."""

import json
import time
from contextlib import closing
from statistics import median

from bridge.api.screen import Screen, parse
from bridge.secrets.on_screen import mask_screen
from renderers.images import terminal
from tests.bench import peer
from tests.bench.samples import coloured, noise, screen, source_lines
from tests.real import agents
from tests.real.model import Model
from tests.support.world import Desk, World

ROUNDS = 5  # each on a screen of its own, after one that warms up
REST_SECONDS = 1.5  # lets both bridges' sending budgets fill up again

PEER_DRAWS = """
import asyncio, json, sys, time
from ccgram.screenshot import text_to_image

async def main():
    for dump in json.load(open(sys.argv[1])):
        start = time.perf_counter()
        png = await text_to_image(dump, with_ansi=True)
        print(json.dumps([time.perf_counter() - start, len(png)]))

asyncio.run(main())
"""


def code(columns, rows):
    return coloured(line[:columns] for line in source_lines()[:rows])


def agent_screens():
    with closing(World()) as world, closing(Model(world.home / "shop")) as model:
        agents.prepare(world, model)
        for name in agents.READY:
            desk = agents.start(world, model, name, size=(120, 40))
            words = [word for line in source_lines() for word in line.split() if word.isalpha()]
            for prompt, answer in ((" ".join(words[:100]), "Received"), ("do-shell", "build/ok")):
                desk.press("-l", prompt)
                time.sleep(1)
                desk.press("Enter")
                desk.shows(answer)
                time.sleep(1)
                yield world.run("tmux", "-u", "capture-pane", "-pe", "-t", desk.pane.pane_id).rstrip("\n")
            desk.pane.kill()


def drawing(dumps, columns):
    """Parsing, masking, drawing and encoding."""
    ours = []
    for dump in dumps:
        start = time.perf_counter()
        png = terminal.draw(mask_screen(Screen.model_construct(rows=parse(dump), width=columns)))
        ours.append((time.perf_counter() - start, len(png)))
    with closing(World()) as world:
        (world.home / "dumps").write_text(json.dumps(dumps))
        theirs = list(
            map(json.loads, world.run(peer.program(), "-I", "-c", PEER_DRAWS, "dumps").splitlines())
        )
    return ours, theirs


def arrival(world, write, text):
    """Seconds until a file has reached the Bot API, and its size."""
    time.sleep(REST_SECONDS)
    start, asked = time.perf_counter(), write(text)
    sent = world.phone.until(
        lambda: [it for it in world.phone.bubbles if it.id > asked.id and it.file], "a file"
    )
    return time.perf_counter() - start, len(sent[0].file)


def put_on(desk, dump):
    with open(desk.pane.pane_tty, "w") as tty:
        tty.write("\x1b[0m\x1b[H\x1b[2J" + dump.replace("\n", "\r\n"))


def resting_agent(world):
    command = world.agent_command("import time\nprint('ready')\ntime.sleep(3600)")
    desk = Desk(world, world.open_pane(command, world.home / "shop"), world.home / "shop")
    desk.shows("ready")
    return desk


def uploading(kinds, is_peer):
    """From the command in the chat to the picture's arrival there."""
    with closing(World()) as world:
        desk = resting_agent(world)
        if is_peer:
            ccgram = peer.Peer(world)
            ccgram.start(desk.pane)
            asking = (ccgram.write, "/screenshot")
        else:
            world.start_bridge()
            world.pair()
            world.bind()
            asking = (world.phone.write, "/screen")
        for (columns, rows), dumps in kinds:
            desk.pane.cmd("resize-window", "-x", str(columns), "-y", str(rows))
            yield [put_on(desk, dump) or arrival(world, *asking) for dump in dumps]


def report(name, ours, theirs):
    (time_a, size_a), (time_b, size_b) = (
        [median(it) for it in zip(*runs, strict=True)] for runs in (ours, theirs)
    )
    both = (f"{it * 1000:.1f} ms, {size / 1024:.0f} KiB" for it, size in ((time_a, size_a), (time_b, size_b)))
    print(f"| {name} | {' | '.join(both)} | {time_b / time_a:.1f} | {size_a / size_b:.2f} |", flush=True)


if __name__ == "__main__":
    peer.program()
    makers = {
        "Full 120x40": (screen, 120, 40),
        "Source code, 120x40": (code, 120, 40),
        "Random true colour, 120x40": (noise, 120, 40),
        "Full 300x100": (screen, 300, 100),
    }
    kinds = {name: (size, [make(*size) for _ in range(ROUNDS + 1)]) for name, (make, *size) in makers.items()}
    kinds["The three agents, 120x40"] = ((120, 40), list(agent_screens()))
    heading = "\n| {} | gonogo | ccgram | Times faster | Share of bytes |\n|---|---|---|---|---|"
    print(heading.format("Drawn and encoded"))
    for name, (size, dumps) in kinds.items():
        report(name, *(runs[1:] for runs in drawing(dumps, size[0])))
    print(heading.format("Command to upload"))
    ours, theirs = (list(uploading(kinds.values(), is_peer)) for is_peer in (False, True))
    for name, *both in zip(kinds, ours, theirs, strict=True):
        report(name, *(runs[1:] for runs in both))
    report("First picture after a start", ours[0][:1], theirs[0][:1])
