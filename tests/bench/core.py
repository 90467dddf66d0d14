"""gonogo beside ccgram and the floor, which is the same work with no bridge. See docs/performance.md."""

import json
import os
import shlex
import socket
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import closing

import psutil

from bot.demo.sandbox import GONOGO, eventually
from tests.bench.peer import Peer
from tests.real import agents
from tests.real.model import Model
from tests.support.world import World

ROUNDS = 7
RESTING = 50
REST_SECONDS = 4  # lets the chat's budget fill up again

BARE_HOOK = """
import _socket, sys
link = _socket.socket(_socket.AF_UNIX)
link.connect(sys.argv[1])
link.sendall(sys.stdin.buffer.read() + b"\\n")
sys.stdout.buffer.write(link.recv(4096))
"""
ALLOW = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}


class Gonogo:
    def __init__(self, world, model):
        self.phone = world.phone
        world.output("hooks", "install")
        agents.start(world, model, "claude")
        world.start_bridge()
        world.pair()
        world.bind()

    def write(self, text):
        self.phone.write(text)

    def card(self):
        self.shown = self.phone.sees("wants to run", "Deny")

    def allow(self):
        """Returns the time of the tap."""
        tapped = time.time()
        self.phone.start_tap(self.shown, "Allow")
        return tapped

    def reply(self, words):
        self.phone.sees(words)


class Ccgram(Gonogo):
    def __init__(self, world, model):
        self.phone, peer = world.phone, Peer(world)
        self.write = peer.write
        peer.start(agents.start(world, model, "claude").pane)
        time.sleep(10)  # its first sweep is slow

    def card(self):
        self.shown = self.phone.sees("Do you want", "1. Yes")

    def allow(self):
        """It replaces its card when the agent's words arrive, so only a tap that works counts."""
        while True:
            cards = self.phone.until(
                lambda: [it for it in self.phone.bubbles if "1. Yes" in it.labels], "a card"
            )
            tapped = time.time()
            if not self.phone.tap(cards[-1], "1. Yes"):
                return tapped
            time.sleep(1)


class Floor:
    """One tmux call pastes and presses Enter, and a bare hook hands its input to a socket."""

    def __init__(self, world, model):
        self.world = world
        self.server = socket.create_server(str(world.home / "floor"), family=socket.AF_UNIX)
        (world.home / "hook.py").write_text(BARE_HOOK)
        command = f"{sys.executable} -I -S {world.home}/hook.py {world.home}/floor"
        hooks = {
            it: [{"hooks": [{"type": "command", "command": command}]}] for it in ("PermissionRequest", "Stop")
        }
        settings = world.home / ".claude/settings.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | {"hooks": hooks}))
        self.pane = agents.start(world, model, "claude").pane.pane_id

    def write(self, text):
        paste = ["set-buffer", text, ";", "paste-buffer", "-p", "-t", self.pane]
        self.world.run("tmux", *paste, ";", "send-keys", "-t", self.pane, "Enter")

    def card(self):
        self.hook = self.server.accept()[0]
        self.hook.recv(1 << 16)

    def allow(self):
        tapped = time.time()
        self.hook.sendall(json.dumps(ALLOW).encode())
        self.hook.close()
        return tapped

    def reply(self, words):
        self.card()
        self.hook.close()


def rounds(bridge, folder):
    for number in range(ROUNDS + 1):
        effect = folder / f"effect-{number}"
        time.sleep(REST_SECONDS)
        start = time.perf_counter()
        bridge.write(f"do-shell touch {effect.name}")
        bridge.card()
        to_card = time.perf_counter() - start
        time.sleep(1)  # the owner reads the card
        tapped = bridge.allow()
        bridge.reply("Done:")
        to_effect = (
            eventually(lambda path=effect: path.exists() and path.stat().st_mtime, "the effect") - tapped
        )
        time.sleep(REST_SECONDS / 2)
        start = time.perf_counter()
        bridge.write("hello" + "!" * number)
        bridge.reply("Received")
        if number:  # the first round warms the agent up
            yield to_card, time.perf_counter() - start, to_effect


def latencies(kind):
    with closing(World()) as world, closing(Model(world.home / "shop")) as model:
        agents.prepare(world, model)
        bridge = kind(world, model)
        times = list(rounds(bridge, model.folder))
        medians = [statistics.median(column) * 1000 for column in zip(*times, strict=True)]
        names = ["Message to permission card, ms", "Message to reply, ms", "Tap to effect, ms"]
        return dict(zip(names, medians, strict=True)) | {"One hook call, ms": hook_call(world, bridge)}


def hook_call(world, bridge):
    """The installed command for the end of a turn, from its start to its exit, with the bridge running."""
    command = json.loads((world.home / ".claude/settings.json").read_text())["hooks"]["Stop"][0]["hooks"][0]
    said = {"hook_event_name": "Stop", "session_id": str(uuid.uuid4())}
    tmux = {"TMUX": f"{world.home}/tmux-{os.getuid()}/default,1,0", "TMUX_PANE": "%1"}
    times = []
    for _ in range(31):
        start = time.perf_counter()
        hook = world.start("sh", "-c", command["command"], stdin=subprocess.PIPE, env=tmux)
        hook.stdin.write(json.dumps(said))
        hook.stdin.close()
        if isinstance(bridge, Floor):
            bridge.reply("")
        hook.wait()
        times.append(time.perf_counter() - start)
    assert all(child.poll() in (None, 0) for child in world._children), "the bridge has ended"
    return statistics.median(times) * 1000


def rest_agents(world, count):
    """Stand-ins that show Claude's idle screen, and are named as it is."""
    rule = "─" * 80
    idle = f"● Done.\n\n{rule}\n❯\xa0\n{rule}\n  ? for shortcuts\x1b[4;3H"
    script = f"printf %s {shlex.quote(idle)}; exec -a claude sleep 100000"
    return [world.open_pane(["bash", "-c", script], world.home / f"rest{number}") for number in range(count)]


def at_rest(kind):
    with closing(World()) as world:
        peer = Peer(world) if kind is Ccgram else None
        panes = rest_agents(world, RESTING)
        if peer is None:
            world.boot().pair()
            world.kill()
        polls, start = world.api._polls, time.perf_counter()
        bridge = peer.start(*panes) if peer else world.start(*GONOGO, "run", token=True)
        eventually(lambda: world.api._polls > polls, "the first poll")
        to_start = time.perf_counter() - start
        watched = [
            psutil.Process(bridge.pid),
            psutil.Process(int(world.run("tmux", "display", "-p", "#{pid}"))),
        ]
        time.sleep(10)
        before = sum(sum(it.cpu_times()[:4]) for it in watched)
        time.sleep(30)
        used = sum(sum(it.cpu_times()[:4]) for it in watched) - before
        return {
            f"CPU of bridge and tmux with {RESTING} resting agents, % of a core": used / 30 * 100,
            f"Start to first poll with {RESTING} agents, ms": to_start * 1000,
            "Resident memory, MB": watched[0].memory_info().rss / 1e6,
        }


if __name__ == "__main__":
    ours, floor = latencies(Gonogo) | at_rest(Gonogo), latencies(Floor)
    print(ours, floor, file=sys.stderr)  # so that a failure of the peer loses nothing
    theirs = latencies(Ccgram) | at_rest(Ccgram) if "CCGRAM" in os.environ else {}
    print("| | gonogo | ccgram | Floor | ccgram ÷ gonogo |\n|---|---|---|---|---|")
    for name, value in ours.items():
        row = [value, theirs.get(name), floor.get(name), name in theirs and theirs[name] / value]
        print(
            f"| {name} | " + " | ".join(f"{it:,.{(it < 20) + (it < 1)}f}" if it else "" for it in row) + " |"
        )
