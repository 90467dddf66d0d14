"""A day's work on a host behind a real sshd, with the sample agent and a local namesake beside it."""

import json
import re
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

from bot.demo.sandbox import eventually
from bot.hosts import host
from tests.real.sshd import SshSite
from tests.real.test_hosts import connect
from tests.support import projects
from tests.support.hosts import executable
from tests.support.world import HERE, Desk

template = projects.template

# Its first "flaky" turn fails, and Escape ends a "slow" one.
AGENT = """
class Moody(ScriptedAgent):
    def respond(self, prompt):
        if prompt.startswith("/exit"):
            raise SystemExit
        reply = super().respond(prompt)
        if prompt == "flaky" and not os.path.exists("failed"):
            open("failed", "w").close()
            return self.report("StopFailure", error="rate_limit", last_assistant_message="Overloaded")
        if prompt == "slow":
            os.read(0, 1)
            return None
        return reply

Moody().run()
"""


@pytest.fixture
def linked(sites):
    hub, far = sites(SshSite), sites(SshSite)
    hub.boot().pair()
    source = (HERE / "agent.py").read_text().replace("ScriptedAgent().run()", AGENT)
    far.agent_command(source)
    executable(far.home / "bin/claude", f"#!{sys.executable}\n{source}")
    connect("host add", hub, far)
    return hub, far


def test_steering_an_agent(linked):
    hub, far = linked
    phone, here, desk = hub.phone, hub.agent(), far.agent()
    panel = hub.panel(hub.bind("lab:shop"))

    phone.write("/live")
    live = phone.sees("lab:shop", "live until")
    phone.attach("photo", b"\xff\xd8 a photo", caption="see this")
    path = Path(re.search(r"/\S+\.jpg", desk.recorded("prompts", 1)[0])[0])
    assert (path.is_relative_to(far.home), path.read_bytes()) == (True, b"\xff\xd8 a photo")
    phone.until(lambda: hub.api.bubbles[live.id].file != live.file, "a new picture")
    phone.tap(live, "Stop live")
    phone.tap(phone.sees("Refresh", on=live), "Text")
    phone.sees("lab:shop", "Sample agent")

    phone.write("/keys")
    assert phone.tap(phone.sees("lab:shop", "↑"), "↑") == ""
    hub.deliver("flaky")
    failure = phone.sees("lab:shop · Claude failed", "Retry")
    assert (phone.tap(failure, "Retry"), phone.tap(failure, "Retry")) == ("", "")
    phone.sees("I got 5")
    hub.deliver("slow")
    phone.write("/stop")
    phone.sees("Interrupted lab:shop")
    assert desk.recorded("prompts")[1:] == ["flaky", "flaky", "slow"]

    far.output("lock")
    for command in ("/screen", "/keys", "/diff", "/stop", "/new lab:shop", "/run lab:count", "hello"):
        phone.write(command)
        phone.sees("lab: Locked")
    phone.write("/screen shop")
    phone.sees("shop · Claude · idle", "Refresh")
    far.output("unlock")

    phone.tap(panel, "Mode")
    phone.sees("lab:", "mode")
    phone.tap(panel, "End")
    phone.tap(phone.sees("lab:shop · end Claude?"), "Approve")
    phone.tap(phone.sees("lab:shop has ended"), "Resume")
    phone.tap(phone.sees("lab:shop", "Claude?", "Reject"), "Approve")
    phone.sees("Bound to lab:shop")
    hub.deliver("again")
    assert (desk.recorded("prompts", 5)[4:], here.recorded("prompts")) == (["again"], [])


def test_a_slow_host_is_waited_for_rather_than_deny_what_it_has(linked, template):
    hub, far = linked
    far.output("project", "add", shutil.copytree(template, far.home / "shop"))
    hub.phone.sees("lab:shop", "Now following")
    far.signal("machine", signal.SIGSTOP)
    hub.phone.write("/state lab:shop")
    time.sleep(4 * host.LOOK_SECONDS)  # this is how slow it is
    far.signal("machine", signal.SIGCONT)
    hub.phone.sees("lab:shop · 0 of 3 done")


def test_projects_and_topics(linked, template):
    hub, far = linked
    phone, shop = hub.phone, shutil.copytree(template, far.home / "shop")
    far.output("project", "add", shop)
    phone.sees("lab:shop", "Now following")
    phone.write("/state lab:shop")
    phone.sees("lab:shop · 0 of 3 done")
    assert phone.sees("lab:shop · roadmap").file.startswith(b"\x89PNG")
    phone.write("/flip lab:shop SH-0-03 ready")
    projects.answer(hub, phone.sees("lab:shop", "dw story status"), "Approve", "SH-0-03 is now ready")
    assert projects.status_of(far, shop, "SH-0-03") == "ready"

    (shop / "notes.txt").write_text("far away\n")
    phone.write("/diff lab:shop")
    phone.sees("lab:shop", "notes.txt")
    phone.until(lambda: any(b"+far away" in (it.file or b"") for it in phone.bubbles), "the patch")
    phone.write("/send lab:shop")
    phone.tap(phone.sees("lab:shop", "notes.txt", "pm/"), "notes.txt")
    assert phone.sees("lab:shop · notes.txt").file == b"far away\n"

    far.config.write_text(f"[projects]\nnew_under = {json.dumps(str(far.home))}")
    phone.write("/newproject lab:Corner Shop")
    projects.answer(hub, phone.sees("lab:", "create this project?"), "Approve", "corner-shop is ready")
    assert ((far.home / "corner-shop").is_dir(), (hub.home / "corner-shop").exists()) == (True, False)

    hub.api.forums.add(1001)
    here = hub.agent()
    phone.write("/topics")
    phone.tap(phone.sees("Where should"), "A topic per agent")
    phone.write("/new lab:shop claude")
    phone.tap(phone.sees("lab:shop · start Claude?"), "Approve")
    there = phone.at(1001, phone.sees("Bound to lab:shop").thread)
    there.write("build it")
    there.tap(there.sees("lab:shop · Claude wants to run"), "Allow")
    eventually((shop / "build/ok").exists, "the build")
    assert hub.api.topics[there.thread] == (1001, "lab:shop")
    assert (Desk(far, None, shop).recorded("prompts"), here.recorded("prompts")) == (["build it"], [])
