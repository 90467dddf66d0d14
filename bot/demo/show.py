"""`gonogo demo`."""

import os
import shlex
import signal
import sys
import webbrowser
from contextlib import closing, suppress
from pathlib import Path

from bot.demo import project, shop
from bot.demo.page import Page
from bot.demo.sandbox import Sandbox
from bot.demo.tour import Tour
from bridge.agents.kinds.claude import STAND_IN
from bridge.agents.kinds.known import with_configured
from bridge.api.errors import Problem
from bridge.runtime.python import GONOGO

CONFIG = """keep_awake = false

[projects]
new_under = "~"

[commands.test]
about = "Run the shop's tests"
argv = ["python3", "-B", "-m", "unittest"]
cwd = "~/shop"

[commands.greet]
about = "Print a greeting"
argv = ["echo", "Hello,", "{name}"]
params.name = { choices = ["world", "shop"] }
"""
AGENT = "from bot.demo.shop_agent import ShopAgent\nShopAgent().run()"


def main(tour: bool) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))  # so that the sandbox is cleared away
    print("Setting up a sample project and agent in a throw-away folder…", flush=True)
    with closing(Sandbox()) as sandbox:
        try:
            _present(sandbox, tour)
        except TimeoutError as error:
            raise Problem(f"The demo is stuck. {error}\n{sandbox.log.read_text()}") from error


def _hide_real_agents(sandbox: Sandbox) -> None:
    """They may share a folder with git or sh, so the demo gets links to all else."""
    links, agents = sandbox.home / ".programs", {kind.argv()[0] for kind in with_configured({})}
    links.mkdir()
    for folder in filter(os.path.isabs, os.get_exec_path(sandbox.env)):
        with suppress(OSError):
            for name in set(os.listdir(folder)) - set(os.listdir(links)) - agents:
                (links / name).symlink_to(Path(folder, name))
    sandbox.env["PATH"] = str(links)


def prepare(sandbox: Sandbox) -> str:
    """All but the bridge. Returns the id of the run that waits."""
    folder, agent = sandbox.home / "shop", sandbox.agent_command(AGENT)
    _hide_real_agents(sandbox)
    sandbox.env[STAND_IN] = "1"
    sandbox.put_on_the_path(agent)
    sandbox.api.forums.add(sandbox.phone.chat)
    (sandbox.home / "gonogo/config.toml").write_text(CONFIG)
    project.create(sandbox, folder)
    shop.stock(folder)
    project.commit(sandbox, folder, "Add the cart")
    run = project.start_run(sandbox, folder)
    sandbox.run(*GONOGO, "hooks", "install")
    sandbox.run(*GONOGO, "project", "add", folder, "--continue-runs")
    sandbox.open_pane(agent, folder).window.rename_window("shop")
    return run


def _present(sandbox: Sandbox, tour: bool) -> None:
    run = prepare(sandbox)
    bridge = sandbox.start_bridge()
    sandbox.pair()
    if tour:
        Tour(sandbox, sandbox.home / "shop", run).play()
        return
    page = Page(sandbox)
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
