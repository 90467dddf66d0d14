"""`gonogo demo`."""

import os
import shlex
import signal
import sys
import webbrowser
from contextlib import closing, suppress

from bot.demo import project
from bot.demo.page import Page
from bot.demo.sandbox import Sandbox
from bot.demo.tour import Tour
from bridge.api.errors import Problem
from bridge.runtime.python import GONOGO

CONFIG = """
[commands.greet]
about = "Print a greeting"
argv = ["echo", "Hello,", "{who}"]
params.who = { choices = ["world", "shop"] }
"""


def main(tour: bool) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))  # so that the sandbox is cleared away
    print("Setting up a sample project and agent in a throw-away folder…", flush=True)
    with closing(Sandbox()) as sandbox:
        try:
            _present(sandbox, tour)
        except TimeoutError as error:
            raise Problem(f"The demo is stuck. {error}\n{sandbox.log.read_text()}") from error


def _present(sandbox: Sandbox, tour: bool) -> None:
    shop = sandbox.home / "shop"
    (sandbox.home / "gonogo/config.toml").write_text(CONFIG)
    project.create(sandbox, shop)
    run = project.start_run(sandbox, shop)
    sandbox.run(*GONOGO, "hooks", "install")
    sandbox.run(*GONOGO, "project", "add", shop)
    pane = sandbox.open_pane(sandbox.agent_command(), shop)
    bridge = sandbox.start_bridge()
    sandbox.pair()
    if tour:
        Tour(sandbox, shop, run).play()
        return
    page = Page(sandbox.phone, pane)
    print(f"Your phone:  {page.url}")
    print(f"The desk:    tmux -S {sandbox.home}/tmux-{os.getuid()}/default attach")
    print(f"A script:    GONOGO_HOME={sandbox.env['GONOGO_HOME']} {shlex.join(GONOGO)} gate 'Ship it?'")
    print("Ctrl-C ends the demo and removes the folder.", flush=True)
    if sys.stdout.isatty() and (
        sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    ):
        webbrowser.open(page.one_time_url())
    with suppress(KeyboardInterrupt):
        bridge.wait()
        raise Problem(f"The bridge stopped: {sandbox.log.read_text().strip()}")
