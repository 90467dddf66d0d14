"""The real agents by their own protocols. The floor is a bare client of Codex's daemon."""

import itertools
import json
import statistics
import time
from contextlib import ExitStack, closing

from websockets.sync.client import unix_connect

from bot.demo.sandbox import eventually
from bridge.agents.drivers.protocol.codex.rpc import PASSIVE_NAME
from tests.bench.core import Gonogo, rounds
from tests.real import agents, places
from tests.real.model import Model
from tests.support.terminals import PlainDesk
from tests.support.world import World


class ByProtocol(Gonogo):
    def __init__(self, world, model, name, place):
        self.phone = world.phone
        world.output("hooks", "install")
        world.start_bridge()
        world.pair()
        places.start(world, model, name, place)
        world.bind()


class BareClient:
    def __init__(self, world, model, stack):
        agents.use_the_daemon(world)
        PlainDesk(world, [agents.PROGRAMS / "codex"], model.folder)
        self.thread = eventually(lambda: list(world.home.glob(".codex/tui-thread-*/*")), "a thread")[0].name
        path = (world.home / ".codex/app-server-control/app-server-control.sock").resolve()
        self.socket = stack.enter_context(unix_connect(str(path), "ws://localhost/", compression=None))
        self.numbers = itertools.count()
        self.call("initialize", clientInfo={"name": PASSIVE_NAME, "version": "1"})
        self.write("hello")
        eventually(lambda: "result" in self.call("thread/resume", threadId=self.thread), "a subscription")
        self.reply("")

    def until(self, is_it):
        return next(filter(is_it, map(json.loads, self.socket)))

    def call(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        return self.until(lambda message: message.get("id") == number and "method" not in message)

    def write(self, text):
        self.call("turn/start", threadId=self.thread, input=[{"type": "text", "text": text}])

    def card(self):
        self.asked = self.until(lambda message: message.get("method", "").endswith("requestApproval"))

    def allow(self):
        tapped = time.time()
        self.socket.send(json.dumps({"id": self.asked["id"], "result": {"decision": "accept"}}))
        return tapped

    def reply(self, words):
        self.until(lambda message: message.get("method") == "turn/completed")


def measure(name, place):
    with closing(World()) as world, closing(Model(world.home / "shop")) as model, ExitStack() as stack:
        agents.prepare(world, model)
        bridge = ByProtocol(world, model, name, place) if name else BareClient(world, model, stack)
        return [
            statistics.median(column) * 1000 for column in zip(*rounds(bridge, model.folder), strict=True)
        ]


if __name__ == "__main__":
    print("| | Message to card | Message to reply | Tap to effect |\n|---|---|---|---|")
    for label, name, place in [
        ("Claude Code, plain terminal", "claude", "plain"),
        ("Codex, plain terminal", "codex", "plain"),
        ("Codex, tmux", "codex", "tmux"),
        ("OpenCode, plain terminal", "opencode", "plain"),
        ("Codex, a bare client of its daemon", "", ""),
    ]:
        print(
            f"| {label} | " + " | ".join(f"{figure:.0f}" for figure in measure(name, place)) + " |",
            flush=True,
        )
