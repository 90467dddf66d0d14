"""Starts the bridge with crash points wrapped round it. The product itself has none.

faulty.py ROOT [OPTION]...

Each line on standard input forks one bridge, so a restart does not pay for the imports again. The bridge
kills itself at the point that the file ROOT/crash names.

unpaced    no sending budget, so that a test can bring hours of load in minutes
unmarked   no marker is written before an action, which the crash tests must notice
forgetful  history is kept for a minute in place of a month, so that a soak sees it level off
"""

import asyncio
import inspect
import os
import signal
import sys
from pathlib import Path

ROOT, OPTIONS = Path(sys.argv[1]), sys.argv[2:]
sys.path.append(str(Path(__file__).parents[2]))

import bot.store  # noqa: E402
import bridge.runtime.store  # noqa: E402
from bot import app  # noqa: E402
from bot.chat.router import Router  # noqa: E402
from bot.cli.main import main  # noqa: E402
from bot.telegram.budget import Budget  # noqa: E402
from bot.telegram.poll import Poller  # noqa: E402
from bot.telegram.sender import Sender  # noqa: E402
from bridge.agents.drivers.terminal.tmux import guarded  # noqa: E402
from bridge.agents.drivers.terminal.typist import Typist  # noqa: E402
from bridge.agents.store import AgentStore  # noqa: E402
from bridge.gates import allow_list  # noqa: E402
from bridge.gates.keeper import Keeper  # noqa: E402
from bridge.runtime import process  # noqa: E402
from bridge.runtime.home import Home  # noqa: E402
from tests.support.launch import move_the_clock  # noqa: E402


def is_armed(point):
    return (ROOT / "crash").exists() and (ROOT / "crash").read_text() == point


def reach(point):
    if is_armed(point):
        (ROOT / "crash").unlink()
        os.kill(os.getpid(), signal.SIGKILL)


def wrap(owner, name, before="", after="", when=lambda *arguments: True):
    real = getattr(owner, name)

    def plain(*arguments):
        reach(before if when(*arguments) else "")
        result = real(*arguments)
        reach(after if when(*arguments) else "")
        return result

    async def awaited(*arguments):
        reach(before if when(*arguments) else "")
        result = await real(*arguments)
        reach(after if when(*arguments) else "")
        return result

    setattr(owner, name, awaited if inspect.iscoroutinefunction(real) else plain)


def add_crash_points():
    def is_for_the_test(sender, queued, *rest):
        return not queued.key.startswith("board:")

    wrap(Poller, "_keep", "fetched", "stored", when=lambda poller, updates: updates)
    wrap(allow_list, "_run", "claimed", "finished")
    wrap(process._Collector, "connection_made", "started", when=lambda child, _: child.keep < 1 << 20)
    wrap(guarded, "paste", "claimed", "started")
    wrap(Typist, "_submit", after="finished")
    wrap(Sender, "_send", after="sent", when=is_for_the_test)
    wrap(Sender, "_attempt", after="recorded", when=is_for_the_test)
    handle = Router.handle

    async def held_back(router, item):
        while is_armed("confirmed"):  # only the Bot API can tell, so the test does the killing
            await asyncio.sleep(60)
        await handle(router, item)

    Router.handle = held_back


def take_out_the_markers():
    save = Keeper._save
    Keeper._save = lambda keeper, kept: kept if kept.gate.state == "claimed" else save(keeper, kept)
    AgentStore.mark = lambda *arguments: None


def forget_quickly():
    bot.store.KEEP_SECONDS = bot.store.AUDIT_SECONDS = bridge.runtime.store.KEEP_SECONDS = 60
    together = app.together

    async def prune():
        stores = bot.store.BotStore(Home.find()), bridge.runtime.store.MachineStore(Home.find())
        while True:
            await asyncio.sleep(5)
            for store in stores:
                store.prune()

    app.together = lambda *jobs: together(*jobs, prune())


move_the_clock(ROOT)
add_crash_points()
if "unpaced" in OPTIONS:
    Budget.delay = lambda *arguments: 0
if "unmarked" in OPTIONS:
    take_out_the_markers()
if "forgetful" in OPTIONS:
    forget_quickly()
for _ in sys.stdin:
    if os.fork() == 0:
        sys.argv[1:] = ["run"]
        main()
    os.wait()
