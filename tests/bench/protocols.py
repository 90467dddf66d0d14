"""Real agents in a plain terminal, by their own protocols. The floor is a bare client of Codex's daemon."""

import itertools
import json
import time
from contextlib import ExitStack
from functools import partial

from websockets.sync.client import unix_connect

from bot.demo.sandbox import eventually
from bridge.agents.drivers.protocol.codex.rpc import PASSIVE_NAME
from tests.bench.core import Gonogo, in_turn, set_up
from tests.real import agents, places
from tests.support.terminals import PlainDesk


class ByProtocol(Gonogo):
    def __init__(self, name, world, model):
        self.phone = world.phone
        world.output("hooks", "install")
        world.start_bridge()
        world.pair()
        places.start(world, model, name, "plain")
        world.bind()


class BareClient:
    def __init__(self, stack, world, model):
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


def measure(kinds):
    with ExitStack() as stack:
        set_ups = [
            set_up(stack, partial(kind, stack) if kind is BareClient else kind) for kind in kinds.values()
        ]
        for label, figures in zip(kinds, in_turn(set_ups, count=9), strict=True):
            print(f"| {label} | " + " | ".join(f"{it:.0f}" for it in figures.values()) + " |", flush=True)


if __name__ == "__main__":
    print("| | Message to card | Message to reply | Tap to effect |\n|---|---|---|---|")
    measure({"Codex": partial(ByProtocol, "codex"), "Codex, a bare client of its daemon": BareClient})
    measure({"Claude Code": partial(ByProtocol, "claude"), "OpenCode": partial(ByProtocol, "opencode")})
