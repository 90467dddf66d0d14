"""SIGKILL at each boundary, then at random. Without the marker, the same checks must fail."""

import random
import time
from contextlib import closing

import pytest

from bot.demo.sandbox import eventually
from tests.support.faults import Faulty
from tests.support.load import Load

BOUNDARIES = ["fetched", "stored", "confirmed", "claimed", "started", "finished", "sent", "recorded"]
UNCERTAIN = ("claimed", "started", "finished")


def approve_through_a_crash(world, point):
    phone = world.phone
    phone.write(f"/run count job={point}")
    card = phone.sees(f"sh {point}", "Approve")
    world.settle()
    world.crash_at(point, lambda: phone.start_tap(card, "Approve"))
    world.settle()
    phone.tap(card, "Approve")  # on a phone that has missed the edit
    closed = phone.sees(
        "outcome is unknown" if world.is_marked and point in UNCERTAIN else "status 0", on=card
    )
    if point != "claimed":
        eventually(lambda: point in world.runs(), "the command's line")
    assert closed.labels == []
    assert world.runs().count(point) == (point != "claimed"), f"it ran twice after a crash at {point}"


def type_through_a_crash(world, desk, point):
    sent = world.crash_at(point, lambda: world.phone.write(point))
    if world.is_marked and point in UNCERTAIN:
        assert world.phone.sees("Not confirmed").reply_to == sent.id
    else:
        world.phone.until(lambda: sent.reaction, "the receipt")
    desk.press("C-u")
    world.deliver(text := f"after {point}")
    eventually(lambda: text in desk.recorded("prompts"), "the next message")
    expected = point not in ("claimed", "started")
    assert desk.recorded("prompts").count(point) == expected, f"it was typed twice after a crash at {point}"
    # Its reply would otherwise set off the next crash, too early.
    world.phone.until(
        lambda: [it for it in world.phone.bubbles if it.id > sent.id and f"got {len(text)} " in it.text],
        "a reply",
    )
    world.settle()


def paired(*options):
    world = Faulty("unpaced", *options)
    world.is_marked = not options
    world.boot().pair()
    return closing(world)


def test_an_approval_acts_at_most_once_and_is_accounted_for_at_every_boundary():
    with paired() as world:
        for point in BOUNDARIES:
            approve_through_a_crash(world, point)
        world.check_health()


def test_text_is_typed_at_most_once_and_is_accounted_for_at_every_boundary():
    with paired() as world:
        desk = world.agent()
        world.bind()
        world.settle()
        for point in BOUNDARIES:
            type_through_a_crash(world, desk, point)
        world.check_health()


@pytest.mark.parametrize(("point", "copies"), [("sent", 2), ("recorded", 1)])
def test_a_card_and_its_script_outlive_a_crash_on_the_way_out(point, copies):
    with paired() as world:
        world.settle()
        script = world.crash_at(point, lambda: world.gonogo("gate", "Ship it?"))
        world.settle()
        cards = world.cards_with("Ship it?")
        assert len(cards) == copies
        world.phone.tap(cards[0], "Approve")
        assert world.finish(script)[0] == 0


def test_without_the_marker_the_boundary_checks_fail():
    with paired("unmarked") as world:
        for point in ("started", "finished"):
            with pytest.raises(AssertionError, match="ran twice"):
                approve_through_a_crash(world, point)
        desk = world.agent()
        world.bind()
        with pytest.raises(AssertionError, match="typed twice"):
            type_through_a_crash(world, desk, "finished")


def kill_at_random(world, kills):
    load, moments = Load(world, agents=3, seed=6, at_once=6), random.Random(6)
    for _ in range(kills):
        deadline = time.monotonic() + moments.uniform(0, 0.7)
        while time.monotonic() < deadline:
            load.step()
            time.sleep(0.005)
        world.restart()
        if len(set(world.runs())) < len(world.runs()):
            break
    return load.finish()


def test_two_hundred_kills_under_load_lose_nothing_and_repeat_nothing():
    with closing(Faulty("unpaced")) as world:
        endings = kill_at_random(world, 200)
        print(dict(endings))
        assert all(endings[f"{kind} done"] for kind in ("prompt", "text", "run", "gate", "notice"))
        assert endings["text unknown"] + endings["run unknown"], "no kill fell inside an action"
        world.check_health()


def test_without_the_marker_random_kills_repeat_an_action():
    with closing(Faulty("unpaced", "unmarked")) as world, pytest.raises(AssertionError, match="twice"):
        kill_at_random(world, 1000)
