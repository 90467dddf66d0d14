"""Telegram and the machine misbehave. Nothing is lost, and `gonogo status` says what is wrong."""

import json
import os
import resource
import sys
import threading
import time
from contextlib import closing

import psutil
import pytest

from bot.demo.botapi import ApiError
from bot.demo.sandbox import eventually
from bridge.gates import keeper
from bridge.ipc import client
from bridge.runtime.home import Home
from tests.support.faults import Faulty, intercept


@pytest.fixture
def world():
    with closing(Faulty("unpaced")) as world:
        world.expected_refusals = ("blocked", "webhook")
        world.boot().pair()
        yield world
        world.check_health()


def call(world, verb, request, seconds=20):
    body = json.dumps(request).encode()
    return client.Call(str(Home.inside(world.chat_home).socket), verb, body, seconds)


def trouble(world):
    return " ".join(json.loads(call(world, "status", {}).read(20))["trouble"])


def says(world, words):
    eventually(lambda: words in trouble(world), f"the status to say {words!r}")


def is_well(world):
    eventually(lambda: not trouble(world), "the trouble to clear")


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (ConnectionResetError(), "Cannot reach the Bot API"),
        (ApiError(502, "Bad Gateway"), "Bad Gateway"),
        (ApiError(401, "Unauthorized"), "refused the bot token"),
        (ApiError(409, "Conflict: terminated by other getUpdates request"), "Another program is polling"),
        (ApiError(409, "Conflict: can't use getUpdates method while webhook is active"), "has a webhook"),
        (ApiError(429, "Too Many Requests: retry after 4", retry_after=4), "asks for a pause"),
        (None, "cannot be taken in"),
    ],
)
def test_a_fault_is_named_and_nothing_is_lost_to_it(world, error, words):
    over = threading.Event()

    def answer(method, given, telegram):
        if over.is_set():
            return telegram()
        if error:
            raise error
        return [{"nonsense": 1}] if method == "getUpdates" else telegram()

    script = world.gonogo("gate", "Ship it?")
    card = world.phone.sees("Ship it?")
    intercept(world, answer)
    world.stranger.write("ends the poll that is under way")
    says(world, words)
    world.output("notify", "from the outage")
    world.phone.start_tap(card, "Approve")
    over.set()
    assert world.finish(script)[0] == 0
    world.phone.sees("from the outage")
    is_well(world)


def test_a_hung_connection_is_given_up_and_named(world):
    over = threading.Event()
    world.kill()
    intercept(world, lambda method, given, telegram: (method != "getUpdates" or over.wait(60)) and telegram())
    world.boot().phone.write("/inbox")
    says(world, "Timed out")
    over.set()
    world.phone.sees("Nothing waits")


def test_a_blocked_bot_and_a_long_wait_are_named_and_outlasted(world):
    world.api.blocked.add(1001)
    world.output("notify", "while blocked")
    says(world, "blocked by the user")
    world.api.blocked.clear()
    world.phone.write("/start")
    world.phone.sees("while blocked")
    world.settle()
    errors = [ApiError(429, "Too Many Requests: retry after 3000", retry_after=3000)]

    def answer(method, given, telegram):
        if method == "sendMessage" and "flood" in given["text"] and errors:
            raise errors.pop()
        return telegram()

    intercept(world, answer)
    world.output("notify", "in the flood")
    says(world, "takes no more messages until")
    world.move_clock(3000)
    world.phone.sees("in the flood")
    is_well(world)


def test_a_card_whose_delivery_was_not_acknowledged_comes_twice_and_acts_once(world):
    lost = []

    def answer(method, given, telegram):
        result = telegram()
        if "run this?" in given.get("text", "") and not lost:
            lost.append(result)
            raise ConnectionResetError
        return result

    intercept(world, answer)
    world.phone.write("/run count job=1")
    first, second = (world.phone.sees("run this?") for _ in range(2))
    world.phone.tap(first, "Approve")
    world.phone.sees("Exit status 0", on=second)
    assert (world.phone.tap(second, "Approve")[:19], world.runs()) == ("This card is closed", ["1"])


def test_an_unreadable_update_does_not_block_the_next(world):
    world.phone.write(
        "/status", date=None, photo=[{"file_id": 1, "file_unique_id": "", "width": 1, "height": 1}]
    )
    world.phone.write("half a pair: \ud83d")
    world.phone.write("/inbox")
    world.phone.sees("Nothing waits for you.")


def test_what_is_a_day_old_waits_for_a_tap(world):
    phone, desk = world.phone, world.agent()
    world.bind()
    phone.write("yesterday's words", age=86_000)
    phone.sees("Held", "over 2 minutes old")
    phone.write("/unbind", age=86_000)
    offer = phone.sees("Not done")
    world.deliver("today's")
    assert desk.recorded("prompts", 1) == ["today's"]
    phone.tap(offer, "Do it now")
    eventually(lambda: not world.store().one("SELECT 1 FROM leases"), "the binding to end")


def test_a_clock_that_jumps_neither_stalls_messages_nor_extends_a_proposal(world):
    phone = world.phone
    for jump in (-86_400, 86_400):
        phone.write("/run count job=1")
        card = phone.sees("run this?", "Approve")
        world.settle()
        world.bridge.suspend()  # as under a closed lid
        store = world.store()
        if jump < 0:
            store.chats.pause(1001, time.time(), time.time() + 5)
        world.move_clock(jump)
        world.bridge.resume()
        phone.start_tap(card, "Approve")
        phone.sees("Expired", on=card)
    phone.sees("Taps in that time may have been lost")
    assert world.runs() == []


def test_a_hung_tmux_is_named_and_a_killed_one_ends_the_binding(world):
    phone, desk = world.phone, world.agent()
    world.bind()
    tmux = psutil.Process(int(world.run("tmux", "display", "-p", "#{pid}")))
    tmux.suspend()
    try:
        phone.write("while it hangs")
        says(world, "tmux: No answer")
        script = world.gonogo("gate", "Still there?")
        phone.tap(phone.sees("Still there?"), "Approve")
        assert world.finish(script)[0] == 0
        held = phone.sees("Held", "cannot be reached")
    finally:
        tmux.resume()
    phone.tap(held, "Send")
    assert desk.recorded("prompts", 1) == ["while it hangs"]
    pane = desk.pane.pane_id
    world.restart_tmux()
    successor = world.agent("blog")
    assert successor.pane.pane_id == pane
    phone.write("meant for the old one")
    phone.sees("Held", "meant for the old one")
    assert successor.recorded("prompts") == []


def test_a_full_disk_is_named_and_nothing_is_lost_or_repeated():
    """The state folder is a tmpfs of 24 MB, in a mount namespace that only the bridge is in."""
    with closing(Faulty()) as world:
        (state := world.chat_home / "state").mkdir()
        mount = 'mount -t tmpfs -o size=24m tmpfs "$0" && exec "$@"'
        run = [sys.executable, "-I", "-m", "bot", "run"]
        bridge = world.start_bridge(["unshare", "--map-root-user", "--mount", "sh", "-c", mount, state, *run])

        def inside(*argv):
            return world.start("nsenter", "-t", str(bridge.pid), "-U", "-m", "--preserve-credentials", *argv)

        def output(*arguments):
            return "".join(world.finish(inside("gonogo", *arguments))[1:])

        def fill():
            assert "tmpfs" in inside("stat", "-f", "-c", "%T", state).communicate()[0]
            inside("dd", "if=/dev/zero", f"of={state}/filler", "bs=4k", "count=6144").communicate()

        def answer(method, given, telegram):
            if method == "sendMessage" and "last before" in given["text"] and not full.is_set():
                fill()
                full.set()
            return telegram()

        world.phone.write("/start " + json.loads(output("pair", "--json"))["link"].partition("=")[2])
        world.phone.sees("Paired")
        world.phone.write("/run count job=1")
        card, full = world.phone.sees("run this?"), threading.Event()
        intercept(world, answer)
        output("notify", "the last before it fills")
        world.phone.sees("the last before")
        world.phone.start_tap(card, "Approve")
        eventually(lambda: "cannot be taken in" in output("status"), "the tap to find no room")
        assert "is full" in output("status")
        assert "could not store" in output("notify", "x" * 90_000)
        assert world.runs() == []
        inside("rm", state / "filler").communicate()
        world.phone.sees("Exit status 0", on=card)
        assert (world.runs(), sum("the last before" in text for text in world.bot_texts())) == (["1"], 1)
        world.check_health()


def test_a_turn_that_ends_while_nothing_can_be_stored_still_arrives(world):
    """A limit on the size of its files fails each write of the bridge's, as a full disk would."""
    desk, bridge = world.agent(), world.bridge
    world.bind()
    world.deliver(desk.scripted(("Wait", "go on"), reply="Said with no room."))
    world.settle()
    usual = bridge.rlimit(psutil.RLIMIT_FSIZE)
    bridge.rlimit(psutil.RLIMIT_FSIZE, (world.log.stat().st_size + 4000, usual[1]))
    (desk.folder / "go on").touch()
    eventually(lambda: "cannot be stored yet" in world.log.read_text(), "a write to fail")
    assert not any("no room" in text for text in world.bot_texts())
    bridge.rlimit(psutil.RLIMIT_FSIZE, usual)
    world.phone.sees("shop · Claude\nSaid with no room.")


def test_a_damaged_store_is_kept_and_named(world):
    world.kill()
    store = world.chat_home / "state/machine.db"
    for file in store.parent.glob("machine.db*"):
        file.write_bytes(b"damaged" * 1000)
    assert "is kept as" in world.error("run", token=True)
    world.boot()
    says(world, "A damaged store was replaced")
    assert [it.read_bytes() for it in store.parent.glob("*.damaged")] == [b"damaged" * 1000]
    script = world.gonogo("gate", "Ship it?")
    world.phone.tap(world.phone.sees("Ship it?"), "Approve")
    assert world.finish(script)[0] == 0


def test_a_command_that_forks_out_of_its_group_ends_at_the_time_limit(world):
    forks = "setsid sleep 600 & echo $! > child; wait"
    world.config.write_text(f"[commands.forks]\nargv = {json.dumps(['sh', '-c', forks])}\ntimeout = 1\n")
    world.phone.write("/run forks")
    world.phone.tap(world.phone.sees("run this?"), "Approve")
    world.phone.sees("stopped at its limit")
    child = int((world.home / "child").read_text())
    eventually(lambda: not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie", "its end")


def test_past_each_limit_comes_a_quick_refusal_under_a_cap_on_memory(world):
    world.bridge.rlimit(resource.RLIMIT_AS, (world.bridge.memory_info().vms + (600 << 20),) * 2)
    spent = sum(world.bridge.cpu_times()[:2])
    huge = "x" * (30 << 20)
    for verb, request, words in [
        ("notify", {"text": huge}, "at most 100000 characters"),
        ("notify", {"text": "", "file_name": "a", "file_size": 21 << 20}, "less than or equal to 20971520"),
        ("ask", {"id": "1", "text": huge}, "too many to read"),
        ("ask", {"id": "2", "text": huge, "options": []}, "too many to read"),
        ("ask", {"id": "3", "text": "Which?", "options": [huge]}, "too many to read"),
    ]:
        assert words in call(world, verb, {"folder": "/", **request}).read(20).decode()
    with pytest.raises(ConnectionError):
        call(world, "hook:claude", {"prompt": "x" * client.MAX_BODY}).read(20)
    waiting = []
    for number in range(keeper.OPEN_GATES + 1):
        waiting.append(call(world, "ask", {"id": f"g{number}", "text": f"Gate {number}?", "folder": "/"}))
        reply = waiting[-1].read(20)
        assert reply == b"wait" if number < keeper.OPEN_GATES else b"already waiting" in reply
    assert b"another gate" in call(world, "ask", {"id": "g1", "text": "Other?", "folder": "/"}).read(20)
    world.agent().script(reply="A line of the reply.\n" * 500_000)
    world.phone.sees("The rest is left out")
    assert sum("A line of the reply" in text for text in world.bot_texts()) == 30
    assert sum(world.bridge.cpu_times()[:2]) - spent < 30
    assert os.path.getsize(world.log) < 2000
