"""Machines as people have them: a Mac, a laptop, a login shell, an agent that has been upgraded."""

import ctypes
import sys
import time
from ctypes import c_char, c_int, c_int64, c_short, c_void_p
from types import SimpleNamespace

import psutil
import pytest

from bot.demo.sandbox import eventually
from bridge.agents import awake, jobs
from bridge.agents.drivers.hooks import hook_command
from bridge.agents.state.session import Record
from bridge.agents.store import AgentStore
from bridge.api.values import Agent
from tests.support.world import HERE


def program(world, name, script):
    path = world.home / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(script)
    path.chmod(0o755)
    return path


def put_on_the_path(world, name, script):
    world.env["PATH"] = f"{program(world, name, script).parent}:{world.env['PATH']}"


class KinfoProc(ctypes.Structure):
    """As <sys/proc.h> and <sys/sysctl.h> declare it, so that the compiler's rules place each field."""

    _fields_ = [
        *[("start_seconds", c_int64), ("start_microseconds", c_int), ("vmspace", c_void_p)],
        *[("sigacts", c_void_p), ("flag", c_int), ("stat", c_char), ("pid", c_int), ("rest", c_char * 252)],
        *[("paddr", c_void_p), ("session", c_void_p), ("pcred", c_int64 * 13), ("ucred", c_int * 19)],
        *[("vm", c_int64 * 8), ("ppid", c_int), ("pgid", c_int), ("jobc", c_short), ("tdev", c_int)],
        *[("tpgid", c_int), ("tsess", c_void_p), ("wmesg", c_char * 8), ("xsize", c_int)],
        *[("counts", c_short * 3), ("eflag", c_int), ("login", c_char * 12), ("spare", c_int * 4)],
    ]


@pytest.fixture
def mac(monkeypatch):
    """A kernel that knows these processes."""
    known = {}

    def sysctl(name, length, record, size, *new):
        assert (list(name[:3]), length, size._obj.value) == ([1, 14, 1], 4, ctypes.sizeof(KinfoProc))
        found = bytes(known.get(name[3], b""))
        ctypes.memmove(record, found, len(found))
        size._obj.value = len(found)
        return 0

    libc = SimpleNamespace(sysctl=sysctl, devname=lambda number, kind: b"ttys%03d" % (number & 0xFFFFFF))
    monkeypatch.setattr(jobs, "_libc", lambda: libc)
    return known


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move_to
    monkeypatch.undo()
    time.tzset()


def test_on_a_mac_a_process_is_read_from_the_kernel_in_any_time_zone(mac, zone):
    mac[7] = KinfoProc(start_seconds=1_800_000_000, stat=2, pgid=7, tdev=16 << 24 | 3, tpgid=9)
    mac[8] = KinfoProc(start_seconds=1_800_000_001, stat=2, pgid=8, tdev=-1)
    mac[9] = KinfoProc(stat=5)
    for name in ("UTC0", "JST-9"):
        zone(name)
        assert jobs.on_macos(7) == ("1800000000", 7, 9, "/dev/ttys003")
    assert jobs.on_macos(8).terminal == ""
    assert (jobs.on_macos(9), jobs.on_macos(10)) == (None, None)


def test_a_start_that_release_0_1_stored_on_a_mac_still_names_its_process(bare, zone):
    zone("JST-9")
    agent = Agent(id="a", name="shop", title="Claude", pane="%1", folder="/")
    store = AgentStore(bare.machine_store())
    store.save(Record(agent=agent, kind="claude", folder="/", pid=7, started="Fri Jan 15 17:00:00 2027\n"))
    assert store.records()["a"].started == "1800000000"


def test_hooks_outlive_the_python_that_homebrew_deletes(bare):
    old, successor = (
        bare.home / "Cellar/python@3.12/3.12.1/bin/python3",
        bare.home / "opt/python@3.12/bin/python3",
    )
    for path, word in ((old, "old"), (successor, "successor")):
        path.parent.mkdir(parents=True)
        path.write_text(f"#!/bin/sh\necho {word}")
        path.chmod(0o755)
    finder = program(bare, "python", hook_command.python_finder(old))
    said = []
    for path in (old, successor):
        said.append(bare.run(finder))
        path.unlink()
    assert [*said, bare.run(finder, "-c", "print('any')")] == ["old\n", "successor\n", "any\n"]


@pytest.fixture
def laptop(bare):
    """Returns a function that waits until sleep is held off, or is not."""
    name = awake.inhibitor(sys.platform)[0]
    put_on_the_path(bare, name, '#!/bin/sh\necho "$@" > "$HOME/awake"; cat; rm "$HOME/awake"')
    bare.boot().pair()
    return lambda wanted: eventually(lambda: (bare.home / "awake").exists() == wanted, f"awake: {wanted}")


@pytest.mark.parametrize("end", ["answer", "battery", "hour", "setting", "crash"])
def test_an_open_gate_keeps_the_machine_awake_until(bare, laptop, end):
    bare.gonogo("gate", "--timeout", "9000", "Deploy?")
    card = bare.phone.sees("Deploy?", "Approve")
    laptop(True)
    {
        "answer": lambda: bare.phone.tap(card, "Approve"),
        "battery": (bare.home / "unplugged").touch,
        "hour": lambda: bare.move_clock(3601),
        "setting": lambda: bare.config.write_text("keep_awake = false"),
        "crash": bare.kill,
    }[end]()
    laptop(False)


def test_a_turn_from_the_phone_keeps_the_machine_awake(bare, laptop):
    desk = bare.agent()
    bare.bind()
    bare.deliver(desk.scripted(("Wait", "go-on")))
    laptop(True)
    (desk.folder / "go-on").touch()
    laptop(False)


PROFILE = """echo "$0 $*" >> ~/shell-was-given
export FROM_PROFILE='two\nlines #{pane_id} $HOME ~ "quoted";' GONOGO_BOT_TOKEN=secret PATH=~/bin:$PATH
[ -e "$(dirname "${TMUX%%,*}")" ] && touch ~/tmux-could-do-harm
case $- in *i*) export FROM_RC=yes; echo Welcome back;; esac
"""


@pytest.mark.parametrize("more", ["", "case $- in *i*) exec tmux attach;; esac"], ids=["plain", "execs"])
def test_new_gives_an_agent_the_login_shell_s_variables_and_its_window_a_name(bare, more):
    (bare.home / ".bash_profile").write_text(PROFILE + more)
    program(bare, "plain", f"#!{sys.executable}\n{(HERE / 'plain_agent.py').read_text()}")
    bare.env["SHELL"] = "/bin/bash"
    bare.config.write_text("[agents.plain]\n")
    (bare.home / "shop").mkdir()
    bare.run("git", "init", "-q", "shop")
    bare.output("project", "add", "shop")
    bare.open_pane(["cat"], bare.home).server.cmd("set-environment", "-g", "GONOGO_BOT_TOKEN", "secret")
    bare.boot().pair()
    bare.phone.write("/new shop plain say $(touch ran)")
    bare.phone.tap(bare.phone.sees("start Plain?"), "Approve")
    bare.phone.sees("shop runs in ~/shop")
    pane = bare.panes()[-1]
    variables = psutil.Process(int(pane.pane_pid)).environ()
    assert variables["FROM_PROFILE"] == 'two\nlines #{pane_id} $HOME ~ "quoted";'
    assert variables["PATH"].startswith(f"{bare.home}/bin:")
    assert (variables["TMUX_PANE"], pane.window_name) == (pane.pane_id, "shop")
    assert "GONOGO_BOT_TOKEN" not in variables
    assert ("FROM_RC" in variables) == (not more)
    assert not (bare.home / "tmux-could-do-harm").exists()
    assert "touch" not in (bare.home / "shell-was-given").read_text()
    assert not any(b"two\\nlines" in path.read_bytes() for path in (bare.home / "gonogo/state").glob("*.db*"))


@pytest.mark.parametrize(("version", "is_warned"), [("2.1.358", False), ("2.10.0", True)])
def test_doctor_blames_a_newer_version_only_for_a_channel_that_fails(bare, version, is_warned):
    put_on_the_path(bare, "claude", f"#!/bin/sh\necho '{version} (Claude Code)'")
    bare.boot().pair()
    assert "is newer" not in bare.finish(bare.gonogo("doctor"))[1]
    bare.agent()  # which runs no mod
    eventually(lambda: [one for one in bare.agents() if "hooks" in one["reach"]], "its hooks")
    report = bare.finish(bare.gonogo("doctor"))[1]
    assert ("2.10.0 is newer than 2.1.358" in report) == is_warned
    assert ("Still working: cards, replies, messages, /stop, pictures, keys." in report) == is_warned
