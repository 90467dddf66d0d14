"""Hosts behind a real sshd: the round trip with the real Claude Code, and links that fail."""

import json
import shlex
import signal
import sys
from contextlib import closing

import pytest

from bot.demo.sandbox import eventually
from tests.real import agents
from tests.real.model import Model
from tests.real.sshd import SshSite
from tests.support.hosts import executable
from tests.support.shell import open_shell
from tests.support.world import Desk

FORCED = 'restrict,command="gonogo link{}"'

# Stands around the real ssh. At the first bytes that hold the words in the file, it drops them and cuts.
SABOTEUR = """#!{python} -IS
import os, pathlib, subprocess, sys, threading
trap = pathlib.Path({trap!r})
ssh = subprocess.Popen([*{ssh!r}, *sys.argv[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
def carry(source, target):
    while chunk := os.read(source, 1 << 16):
        if trap.exists() and trap.read_bytes() in chunk:
            trap.unlink()
            break
        target.write(chunk)
        target.flush()
    ssh.kill()
    os._exit(255)
threading.Thread(target=carry, args=[0, ssh.stdin]).start()
carry(ssh.stdout.fileno(), sys.stdout.buffer)
"""


@pytest.fixture
def hub(sites):
    hub = sites(SshSite)
    hub.boot().pair()
    return hub


@pytest.fixture
def far(sites):
    return sites(SshSite)


def connect(way, hub, far):
    """With keys that permit the link and nothing else. Returns the world whose ssh carries the link."""
    if way == "host add":
        far.serve()
        far.start_tmux()
        far.admit(hub, "lab", FORCED.format(""))
        assert "Claude: hooks installed" in hub.output("host", "add", "lab", "lab")
        return hub
    hub.serve()
    hub.admit(far, "hub", FORCED.format(" --as lab"))
    said = far.output("join", "hub", "--name", "some-other")
    assert ("Claude: hooks installed" in said, "lab:NAME" in said) == (True, True)
    return far


ways = pytest.mark.parametrize("way", ["host add", "join"])


@ways
def test_the_whole_round_trip_with_claude_code(way, hub, far):
    phone = hub.phone
    with closing(Model(far.home / "shop")) as model:
        agents.prepare(far, model, far.home / "blog")
        dialler = connect(way, hub, far)
        desk = agents.start(far, model, "claude")
        assert "lab:shop" in hub.bind(f"lab:{desk.pane.pane_id}").text
        hub.deliver("do-shell echo x >> runs.txt")
        card = phone.sees("lab:shop · Claude wants to run", "echo x >> runs.txt")
        phone.tap(card, "Screen")
        assert phone.sees("lab:shop", "Refresh").file.startswith(b"\x89PNG")
        dialler.clients()[0].kill()
        phone.tap(card, "Allow")
        phone.sees("Allowed at", on=card)
        phone.sees("lab:shop · Claude\n", "Done:")
        assert (desk.folder / "runs.txt").read_text() == "x\n"

        hub.deliver("do-ask")
        phone.tap(phone.sees("Which database?"), "SQLite")
        phone.sees("Done:", '"Which database?"="SQLite"')

        phone.write("/new lab:shop claude hello")
        phone.tap(phone.sees("lab:shop · start Claude?"), "Approve")
        phone.sees("Bound to lab:shop-2")
        phone.sees("lab:shop-2 · Claude\nReceived")

    alias = "lab" if dialler is hub else "hub"
    dialler.finish(dialler.start(*shlex.split(dialler.ssh), alias, "touch forced"))
    assert not (far.home / "forced").exists()
    assert not (hub.home / "forced").exists()


def test_a_host_key_is_never_accepted_silently_and_a_jump_host_works(hub, far, sites):
    jump = sites(SshSite)
    jump.serve()
    jump.admit(hub, "gateway")
    far.serve()
    far.admit(hub, "lab", known=False, settings="StrictHostKeyChecking no\n ProxyJump gateway")
    known = (hub.keys / "known_hosts").read_text()
    assert "host key is not known" in hub.error("host", "add", "lab", "lab")
    assert (hub.keys / "known_hosts").read_text() == known

    desk = open_shell(hub, "bash", "--norc")
    desk.enter("gonogo host add lab lab")
    desk.shows("continue connecting")
    desk.press("yes", "Enter")
    desk.shows("Added lab")
    assert "Accepted publickey" in (jump.keys / "log").read_text()
    assert "already the host lab" in hub.error("host", "add", "twin", "lab")
    assert "not installed there" in hub.error("host", "add", "lab", "lab", "--program", "nothing")
    assert "ok    hosts        lab: linked." in hub.finish(hub.gonogo("doctor", token=True))[1]

    other_key = (jump.keys / "host.pub").read_text()
    (hub.keys / "known_hosts").write_text(f"{known}[127.0.0.1]:{far.port} {other_key}")
    hub.clients()[0].kill()
    eventually(lambda: "host key has changed" in hub.trouble("lab"), "the refusal")
    (hub.keys / "known_hosts").write_text(
        f"{known}[127.0.0.1]:{far.port} {(far.keys / 'host.pub').read_text()}"
    )
    (far.keys / "authorized_keys").write_text("")
    assert "works with no prompt" in hub.error("host", "add", "lab", "lab")


@ways
def test_a_cut_at_each_step_loses_nothing_and_repeats_nothing(way, hub, far):
    phone, trap = hub.phone, hub.home / "trap"
    for site in (hub, far):
        saboteur = SABOTEUR.format(python=sys.executable, trap=str(trap), ssh=shlex.split(site.ssh))
        executable(site.home / "bin/ssh", saboteur)
    far.allow_counting()
    connect(way, hub, far)

    def arm(words):
        (hub.home / "next-trap").write_text(words)
        (hub.home / "next-trap").rename(trap)

    before = ['"kind":"Propose"', '"state":"open"']
    after = ['"kind":"Decide"', '"kind":"Done"', '"state":"claimed"', '"state":"done"']
    for count, step in enumerate(before + after, 1):
        if step in before:
            arm(step)
        phone.write("/run lab:count")
        card = phone.sees("lab:count · run this?", "Approve\n")
        if step in after:
            arm(step)
        phone.tap(card, "Approve")
        phone.sees("Approved at", "Exit status 0", on=card)
        assert (trap.exists(), far.runs()) == (False, count), step
    assert len(hub.cards_with("run this?")) == far.runs() == 6

    desk = far.agent()
    hub.bind("lab:shop")
    for count, step in enumerate(['"kind":"Type"', '"kind":"Typed"'], 1):
        arm(step)
        hub.deliver(f"hello {count}")
        assert (trap.exists(), len(desk.recorded("prompts", count))) == (False, count)
        phone.sees("lab:shop · Claude\n")


def test_a_frozen_link_delays_no_other_and_only_a_fresh_tap_acts(hub, far):
    phone = hub.phone
    far.allow_counting()
    connect("host add", hub, far)
    desk, here = far.agent(), hub.agent("blog")
    hub.bind("lab:shop")
    script = far.gonogo("gate", "Ship it?")
    gate = phone.sees("Ship it?")
    phone.write("/run lab:count")
    count = phone.sees("run this?")

    ssh = hub.clients()[0]
    ssh.send_signal(signal.SIGSTOP)
    waiting = phone.start_tap(gate, "Approve")
    phone.write("/status")
    phone.sees("lab:shop", "blog")
    assert hub.api.answers[waiting] is None
    assert "Your tap waits" in phone.answer(waiting)
    assert "Your tap waits" in phone.tap(gate, "Reject")  # the first is already in the frozen pipe
    assert "Your tap waits" in phone.tap(count, "Approve")
    phone.write("for the far one")
    held = phone.sees("Held", "lab is out of reach")
    assert phone.sees("⚠ lab is out of reach").pinned
    executable(far.home / "count.sh", "#!/bin/sh\necho changed >> runs\n")
    ssh.send_signal(signal.SIGCONT)
    assert far.finish(script)[0] == 10
    phone.sees("Withdrawn", "It changed", on=count)
    count = phone.sees("run this?", "Approve\n")
    assert desk.recorded("prompts") == []
    phone.tap(held, "Send")
    assert desk.recorded("prompts", 1) == ["for the far one"]

    ssh.send_signal(signal.SIGSTOP)
    assert "Your tap waits" in phone.tap(count, "Approve")
    hub.bind("blog")
    hub.deliver("for the near one")
    assert here.recorded("prompts", 1) == ["for the near one"]
    hub.move_clock(121)
    phone.sees("is dropped", "over 2 minutes old")
    # Left frozen, it is given up and opened again.
    ssh.wait(60)
    hub.linked("lab")
    assert far.runs() == 0
    phone.tap(count, "Approve")
    phone.sees("Exit status 0", on=count)
    assert far.runs() == 1


@ways
def test_either_end_restarts(way, hub, far):
    phone = hub.phone
    far.allow_counting()
    connect(way, hub, far)

    # What happens while the bot is down arrives once, and a gate that came and went gets no card.
    hub.settle()
    hub.kill()
    far.output("notify", "The backup is done")
    assert far.finish(far.gonogo("gate", "Too late?", "--timeout", "0.2"))[0] == 20
    script = far.gonogo("gate", "Ship it?")
    eventually(lambda: json.loads(far.output("status", "--json"))["gates"], "the gate")
    assert "No link to the bot's machine" in far.output("status")
    hub.boot()
    card = phone.sees("Ship it?")

    # A tap that waits outlives the bot.
    far.signal("machine", signal.SIGSTOP)
    assert "Your tap waits" in phone.tap(card, "Approve")
    hub.kill()
    far.signal("machine", signal.SIGCONT)
    hub.boot()
    assert far.finish(script)[0] == 0
    phone.sees("Approved at", on=card)
    told = [sum(words in it for it in hub.bot_texts()) for words in ("backup", "Too late?", "Ship it?")]
    assert told == [1, 0, 1]

    # An action that the host's crash cuts short is not run again.
    executable(
        far.home / "count.sh", "#!/bin/sh\necho ran >> runs\nwhile kill -0 $PPID; do sleep 0.05; done\n"
    )
    phone.write("/run lab:count")
    card = phone.sees("run this?")
    phone.tap(card, "Approve")
    eventually(far.runs, "the command to start")
    far.crash()
    if way == "join":
        far.output("join")
    phone.sees("outcome is unknown", on=card)
    assert far.runs() == 1

    # The process from before an upgrade is replaced, and a host whose state is gone starts afresh.
    old, mark = far.processes("machine")[0], far.chat_home / "state/machine.pid"
    mark.write_text(f"{old.pid} 0.0.1")
    hub.restart() if way == "host add" else far.output("join")
    eventually(lambda: mark.read_text().split()[0] != str(old.pid), "a new process")
    if way == "host add":
        far.gonogo("gate", "Still there?")
        card = phone.sees("Still there?")
        for file in far.chat_home.glob("state/machine.db*"):
            file.unlink()
        far.crash()
        phone.sees("removed or reset", on=card)
    eventually(lambda: "bot, paired" in far.finish(far.gonogo("status"))[1], "the link")
    hub.linked("lab")
    assert "FAIL" not in far.output("doctor")

    hub.output("host", "remove", "lab")
    eventually(lambda: "not paired" in far.output("status"), "the host to be told")
    if way == "join":
        eventually(lambda: "does not know this one" in far.output("status"), "the refusal")
        far.output("join", "--leave")
    else:
        far.output("machine", "--stop")
    assert far.processes("machine") == []


def test_an_agent_cannot_link_to_its_own_machine(hub, far):
    connect("host add", hub, far)
    source = "import subprocess\ninput()\nsubprocess.run('sleep 9 | gonogo link', shell=True)\ninput()"
    desk = Desk(far, far.open_pane(far.agent_command(source), far.home / "shop"), far.home / "shop")
    hub.bind("lab:shop")
    desk.press("Enter")
    desk.shows("An agent cannot open a link")
