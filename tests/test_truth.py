"""What the chat says stays true through restarts, stalls, races with the desk and a missing status file."""

import json
import os
import signal

import psutil
import pytest

from bot.demo.sandbox import eventually
from tests.test_typing import in_shell  # noqa: F401  (a fixture)

LIST = ("Bash", {"command": "ls"})
GRANT = {"type": "addRules", "rules": [{"toolName": "Bash"}], "behavior": "allow", "destination": "session"}


@pytest.fixture
def desk(world):
    desk = world.agent()
    world.bind()
    return desk


def states(world):
    return [agent["state"] for agent in json.loads(world.output("status", "--json"))["agents"]]


def paused(world, work):
    """What the agent does meanwhile, the bridge does not see."""
    world.bridges[0].send_signal(signal.SIGSTOP)
    result = work()
    world.bridges[0].send_signal(signal.SIGCONT)
    return result


@pytest.mark.parametrize("begins", ["before", "meanwhile"])
def test_a_turn_that_ends_while_the_bridge_is_down_still_arrives(world, desk, begins):
    prompt = desk.scripted(("Wait", "go on"), reply="Said into the void.")
    if begins == "before":
        world.deliver(prompt)
    else:
        world.deliver("hello")
        world.phone.sees("I got 5")
    world.settle()
    world.kill()
    if begins == "meanwhile":
        desk.enter(prompt)
    (desk.folder / "go on").touch()
    desk.shows("Said into the void.")
    world.boot().phone.sees("shop · Claude\nSaid into the void.")
    world.settle()
    world.restart()
    world.deliver("again")
    world.phone.sees("I got 5")
    assert sum("into the void" in text for text in world.bot_texts()) == 1


def test_deny_after_a_yes_at_the_desk_is_not_called_denied_with_no_status(world, desk):
    (desk.folder / "no-status").touch()
    world.deliver(desk.scripted((*LIST, {"until": "go on"})))
    card = world.phone.sees("wants to run")

    def desk_then_phone():
        desk.press("1")
        desk.recorded("verdicts", 1)
        return world.phone.start_tap(card, "Deny")

    world.phone.answer(paused(world, desk_then_phone))
    (desk.folder / "go on").touch()
    world.phone.sees("The turn is over")
    [entry] = world.audit()[2:]
    assert entry["state"] in ("withdrawn", "refused", "unknown")


def test_allow_after_a_no_at_the_desk_is_not_called_allowed(world, desk):
    world.deliver(desk.scripted(LIST))
    card = world.phone.sees("wants to run")

    def desk_then_phone():
        desk.press("2")
        desk.recorded("verdicts", 1)
        return world.phone.start_tap(card, "Allow")

    world.phone.answer(paused(world, desk_then_phone))
    assert "Allowed" not in world.phone.sees("at the desk", on=card).text


@pytest.mark.parametrize("setting", ["no-status", "has-shell"])
def test_after_deny_the_agent_is_idle(world, desk, setting):
    (desk.folder / setting).touch()
    world.deliver(desk.scripted(LIST))
    world.phone.tap(world.phone.sees("wants to run"), "Deny")
    eventually(lambda: states(world) == ["idle"], "the agent to be idle")
    assert world.audit()[-1]["state"] == "done"


@pytest.mark.parametrize("fault", ["restart", "stall"])
def test_a_card_whose_hook_has_gone_shows_only_buttons_that_work(world, desk, fault):
    phone, prompt = world.phone, desk.scripted((*LIST, {"permission_suggestions": [GRANT]}))
    world.deliver("hello")
    phone.sees("I got")
    if fault == "restart":
        desk.enter(prompt)
        phone.write("use make", reply_to=phone.sees("wants to run", "Always…"))
        phone.sees("Deny with this reason")
        world.settle()
        world.restart()
    else:
        paused(world, lambda: (desk.enter(prompt), desk.shows("proceed?"), no_hook_waits(desk)))
    card = phone.sees("wants to run", "only a plain yes or no")
    assert card.labels == ["Allow", "Deny", "Screen"]
    assert phone.tap(card, "Deny") == ""
    assert desk.recorded("verdicts", 1)[0]["behavior"] == "deny"
    assert world.audit()[-1]["state"] == "done"


def no_hook_waits(desk):
    eventually(lambda: not desk.waiting_hooks(), "the hook to go")


def test_a_question_whose_hook_dies_leaves_nothing_behind(world, desk):
    options = [{"label": "One"}, {"label": "Two"}]
    world.deliver(
        desk.scripted(("AskUserQuestion", {"questions": [{"question": "Which?", "options": options}]}))
    )
    card = world.phone.sees("Which?", "One")

    def death_then_tap():
        for hook in desk.waiting_hooks():
            hook.kill()
        no_hook_waits(desk)
        return world.phone.start_tap(card, "One")

    assert world.phone.answer(paused(world, death_then_tap))
    world.phone.sees("stopped listening", on=card)
    again = world.phone.sees("Claude asks", "proceed?", "Deny")  # read off the screen
    world.phone.tap(again, "Deny")
    eventually(lambda: states(world) == ["idle"], "the agent to be idle")


def test_an_agent_that_is_suspended_through_a_restart_is_still_suspended(world, in_shell):  # noqa: F811
    os.killpg(psutil.Process(int(in_shell.pane.pane_pid)).children()[0].pid, signal.SIGSTOP)
    in_shell.shows("Stopped")
    world.restart()
    assert states(world) == ["suspended"]
    world.phone.write("hello")
    world.phone.sees("Held", "not in the foreground")
