"""gonogo beside its peers and the floor, which is the same work with no bridge. See docs/performance.md."""

import json
import os
import shlex
import socket
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from bot.demo.sandbox import GONOGO, eventually
from bridge.agents.kinds.claude import Claude
from tests.bench.peer import Peer, start_aipager
from tests.real import agents
from tests.real.model import Model
from tests.support.projects import write
from tests.support.world import World

ROUNDS, PEER_ROUNDS = 15, 5
RESTING = 50
REST_SECONDS = 3  # lets the chat's budget fill up again
TIMES = ("Message to permission card, ms", "Message to reply, ms", "Tap to effect, ms")

BARE_HOOK = """
import _socket, sys
link = _socket.socket(_socket.AF_UNIX)
link.connect(sys.argv[1])
link.sendall(sys.stdin.buffer.read() + b"\\n")
sys.stdout.buffer.write(link.recv(4096))
"""
BARE_MOD = """
async function follow($) {
  for await (const piece of $.process.spawn({ argv: ['cat', '%s/lines'] })) {
    await $.prompt.submit({ text: piece.text, asUser: true })
  }
}
export function register(on) {
  on('session.start', async ($, e, next) => {
    follow($).catch(() => {})
    return next(e)
  })
}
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


class Aipager(Gonogo):
    """It paces its own sends, so its times depend on the rest between messages."""

    def __init__(self, world, model):
        self.phone = world.phone
        agents.open_desk(world, start_aipager(world), model.folder)
        # dtach may attach after Claude has drawn its screen, so the pane tells nothing.
        eventually(lambda: list(world.home.glob(".claude/sessions/*.json")), "Claude")
        time.sleep(5)
        self.write("/shop")
        time.sleep(5)

    def card(self):
        self.shown = self.phone.sees("Allow", "Deny")

    def allow(self):
        tapped = time.time()
        self.phone.start_tap(
            self.shown, next(label for label in self.shown.labels if label.endswith("Allow"))
        )
        return tapped


class Floor:
    """One tmux call pastes and presses Enter, and a bare hook hands its input to a socket."""

    events = ("PermissionRequest", "Stop")

    def __init__(self, world, model):
        self.world = world
        self.server = socket.create_server(str(world.home / "floor"), family=socket.AF_UNIX)
        (world.home / "hook.py").write_text(BARE_HOOK)
        command = f"{sys.executable} -I -S {world.home}/hook.py {world.home}/floor"
        hooks = {it: [{"hooks": [{"type": "command", "command": command}]}] for it in self.events}
        settings = world.home / ".claude/settings.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | {"hooks": hooks}))
        self.pane = agents.start(world, model, "claude").pane.pane_id

    def write(self, text):
        paste = ["set-buffer", text, ";", "paste-buffer", "-p", "-t", self.pane]
        self.world.run("tmux", *paste, ";", "send-keys", "-t", self.pane, "Enter")

    def take_a_hook(self):
        self.hook = self.server.accept()[0]
        return self.hook.recv(1 << 16)

    def card(self):
        self.take_a_hook()

    def allow(self):
        tapped = time.time()
        self.hook.sendall(json.dumps(ALLOW).encode())
        self.hook.close()
        return tapped

    def reply(self, words):
        self.take_a_hook()
        self.hook.close()


class FloorByMod(Floor):
    """The same, but a bare mod submits each line of a pipe."""

    def __init__(self, world, model):
        os.mkfifo(world.home / "lines")
        self.lines = os.open(world.home / "lines", os.O_RDWR)
        for name, text in (Claude().mod_files([]) | {"hooks/register.js": BARE_MOD % world.home}).items():
            write(world.home / ".claude/skills/floor" / name, text)
        super().__init__(world, model)

    def write(self, text):
        os.write(self.lines, text.encode())


class FloorWithTheRules(FloorByMod):
    """The same, but it also waits for what a true card and a true reply need from Claude."""

    events = (*Floor.events, "UserPromptSubmit")

    def write(self, text):
        """Only the prompt's hook tells of turns that begin at the desk."""
        super().write(text)
        self.take_a_hook()
        self.hook.close()

    def card(self):
        """The words that led to the call are only in the transcript."""
        told = json.loads(self.take_a_hook())
        call = json.dumps({"command": told["tool_input"]["command"]}, separators=",:")[1:-1]
        until_it_holds(Path(told["transcript_path"]), call)

    def reply(self, words):
        """Another hook may set the turn going again."""
        super().reply(words)
        until_it_holds(next(self.world.home.glob(".claude/sessions/*.json")), '"status":"idle"')


def until_it_holds(file, text):
    deadline = time.monotonic() + 10
    while not (file.exists() and text in file.read_text()):
        assert time.monotonic() < deadline, f"{file} lacks {text}"
        time.sleep(0.002)


def rounds(bridge, folder, rest, count):
    for number in range(count + 1):
        effect = folder / f"effect-{number}"
        time.sleep(rest)
        start = time.perf_counter()
        bridge.write(f"do-shell touch {effect.name} && echo {number}")  # aipager drops a reply that repeats
        bridge.card()
        to_card = time.perf_counter() - start
        time.sleep(1)  # the owner reads the card
        tapped = bridge.allow()
        bridge.reply("Done:")
        to_effect = (
            eventually(lambda path=effect: path.exists() and path.stat().st_mtime, "the effect") - tapped
        )
        time.sleep(rest)
        start = time.perf_counter()
        bridge.write("hello" + "!" * number)
        bridge.reply("Received")
        if number:  # the first round warms the agent up
            yield to_card, time.perf_counter() - start, to_effect


def set_up(stack, kind):
    """In a world of its own."""
    world = stack.enter_context(closing(World()))
    model = stack.enter_context(closing(Model(world.home / "shop")))
    agents.prepare(world, model)
    return world, kind(world, model)


def in_turn(set_ups, rest=1, count=ROUNDS):
    """The medians of each. They take their rounds in turn, so that a slow minute costs them all alike."""
    running = [rounds(bridge, world.home / "shop", rest, count) for world, bridge in set_ups]
    times_of_each = zip(*zip(*running, strict=True), strict=True)
    return [
        {name: statistics.median(one[column] for one in times) * 1000 for column, name in enumerate(TIMES)}
        for times in times_of_each
    ]


def beside_the_floors():
    kinds = {"gonogo": Gonogo, "Floor": FloorByMod, "Floor, with the rules": FloorWithTheRules}
    with ExitStack() as stack:
        set_ups = [set_up(stack, kind) for kind in kinds.values()]
        figures = in_turn(set_ups)
        for one, its_figures in zip(set_ups[:2], figures, strict=False):
            its_figures |= hook_call(*one)
        return dict(zip(kinds, figures, strict=True))


def of_peer(kind, rest=REST_SECONDS):
    with ExitStack() as stack:
        peer = set_up(stack, kind)
        [figures] = in_turn([peer], rest, PEER_ROUNDS)
        return figures if kind is Aipager else figures | hook_call(*peer)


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
    return {"One hook call, ms": statistics.median(times) * 1000}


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


def of_aipager():
    """The better of two paces."""
    quick, slow = of_peer(Aipager, rest=3), of_peer(Aipager, rest=8)
    return {name: min(quick[name], slow[name]) for name in quick}


if __name__ == "__main__":
    columns = beside_the_floors()
    columns["gonogo"] |= at_rest(Gonogo)
    print(columns, file=sys.stderr)  # so that a failure of a peer loses nothing
    if "CCGRAM" in os.environ:
        columns["ccgram"] = of_peer(Ccgram) | at_rest(Ccgram)
        print(columns["ccgram"], file=sys.stderr)
    if "AIPAGER" in os.environ:
        columns["aipager"] = of_aipager()
    print(f"| | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for name in columns["gonogo"]:
        row = [figures.get(name) for figures in columns.values()]
        print(
            f"| {name} | " + " | ".join(f"{it:,.{(it < 20) + (it < 1)}f}" if it else "" for it in row) + " |"
        )
