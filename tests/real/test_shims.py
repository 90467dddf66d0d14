"""The real OpenCode by its plugin, and the real Pi by its extension."""

import pytest

from bot.demo.sandbox import eventually
from tests.real import agents
from tests.real.checks import Checks
from tests.real.places import start
from tests.support.projects import write

TITLES = {"opencode": "OpenCode", "pi": "Pi"}
DIALOG = (
    "export default (pi) => pi.registerCommand('sure', {handler: (_, it) => it.ui.confirm('Deploy?', 'Now')})"
)


def started(world, model, name, place):
    desk = start(world, model, name, place)
    world.bind()
    return desk, Checks(world, model, f"shop · {TITLES[name]}")


@pytest.mark.parametrize("place", ["plain", "tmux"])
def test_opencode(world, model, place):
    desk, checks = started(world, model, "opencode", place)
    checks.message()
    desk.shows("Received 7")
    checks.allow()
    checks.deny(takes_a_reason=True)
    checks.question()
    checks.stop()
    checks.answer_at_the_desk(lambda: desk.shows("Allow once") or desk.press("Enter"))
    checks.nothing_odd(decisions=2)


def test_the_rest_of_opencode(world, model):
    model.tokens = 30_000
    _, checks = started(world, model, "opencode", "tmux")
    checks.edit()
    checks.always()
    checks.deny(takes_a_reason=False)
    checks.rests()
    checks.steer()
    checks.usage("30%", "$")
    checks.live_words()
    checks.failure()
    world.deliver("do-subagent")
    world.phone.tap(world.phone.sees("OpenCode's sub-agent wants to run"), "Allow")
    eventually((model.folder / "build/ok").exists, "its command")
    checks.rests()
    checks.nothing_odd(decisions=4)


@pytest.mark.parametrize("place", ["plain", "tmux"])
def test_pi(world, model, place):
    model.tokens = 30_000
    write(world.home / ".pi/agent/extensions/other.js", DIALOG)
    desk, checks = started(world, model, "pi", place)
    checks.message()
    world.deliver("do-shell touch unasked")
    world.phone.sees("shop · Pi\n", "Done:")
    assert (model.folder / "unasked").exists()
    checks.usage("30%", "$0.90")
    checks.stop()
    checks.steer()
    checks.live_words()
    checks.failure()
    checks.nothing_odd(decisions=0)
    world.settle()
    world.put_the_phone_down()
    desk.paste("/sure")
    desk.shows("Deploy?")
    if place == "plain":  # where a key counts as being at the desk
        world.move_clock(300)
    assert not world.phone.sees("blocked on this screen" if place == "tmux" else "Pi waits").silent


@pytest.mark.parametrize("name", TITLES)
def test_a_draft_survives_and_a_reply_outlasts_a_restart(world, model, name):
    desk, checks = started(world, model, name, "tmux")
    checks.message()
    desk.press("-l", "half a thought")
    desk.shows("half a thought")
    texts = ["!touch escaped", "/usr/bin/env is broken", "ünï 😀 日本語 \\"]
    for text in texts:
        world.deliver(text)
        world.phone.sees("Received")
    assert model.prompts[1:] == texts
    desk.shows("half a thought")
    checks.start_waiting("do-wait a while")
    world.kill()
    model.go_on.set()
    desk.shows("Received 15")
    world.boot()
    world.phone.sees(f"{checks.head}\nReceived 15")
    assert not any("broke" in text for text in world.bot_texts())


def test_opencode_keeps_the_mode_and_the_session_that_the_desk_shows(world, model):
    desk, checks = started(world, model, "opencode", "tmux")
    checks.message()
    checks.rests()
    desk.paste("/new")
    desk.shows("Ask anything")
    desk.press("Tab")
    desk.shows("Plan ·")
    world.deliver("think")
    eventually(lambda: model.prompts[-1] == "think", "the prompt")
    assert "one\\ntwo" not in str(model.last_request)
    assert "plan mode" in str(model.last_request).lower()


def test_a_deny_that_takes_opencodes_other_call_along_says_so(world, model):
    started(world, model, "opencode", "plain")
    world.deliver("do-both")
    first, second = (world.phone.sees("wants to run", f"touch {name}", "Deny") for name in ("one", "two"))
    world.phone.tap(second, "Deny")
    world.phone.sees("refused along with the one that you denied", on=first)


def test_an_open_card_of_opencodes_outlasts_a_restart(world, model):
    _, checks = started(world, model, "opencode", "plain")
    card = checks.ask("touch later")
    world.settle()
    world.restart()
    world.phone.tap(card, "Allow")
    world.phone.sees("Allowed at", on=card)
    eventually((model.folder / "later").exists, "the command")


@pytest.mark.parametrize("name", TITLES)
def test_new_end_and_a_past_session(world, model, name):
    phone, head = world.phone, f"shop · {TITLES[name]}"
    world.config.write_text('roots = ["~"]\n')
    phone.write(f"/new shop {name} remember the milk")
    phone.tap(phone.sees(f"start {TITLES[name]}?"), "Approve")
    phone.sees(f"{head}\nReceived 17")
    phone.write("/last")
    phone.sees("remember the milk", "Received 17")
    world.deliver({"opencode": "/exit", "pi": "/quit"}[name])
    phone.sees("has ended")
    phone.write("/sessions")
    listed = phone.sees(TITLES[name], "Received 17", "1.")
    phone.tap(listed, listed.labels[0])
    phone.sees("shop runs in")
    eventually(lambda: [one for one in world.agents() if "its" in one["reach"]], "its shim")
    world.deliver("and eggs")
    phone.sees(f"{head}\nReceived 8")
    assert "remember the milk" in str(model.last_request)


@pytest.mark.parametrize(("name", "arguments"), [("opencode", ["run"]), ("pi", ["-p"])])
def test_a_run_with_no_person_is_left_alone(world, model, name, arguments):
    agents.open_desk(world, [agents.PROGRAMS / name, *arguments, "do-wait"], model.folder)
    eventually(lambda: model.prompts, "its turn")
    assert world.agents() == []


@pytest.mark.parametrize("name", TITLES)
def test_with_no_bridge_the_desk_notices_nothing(bare, model, name):
    desk = agents.start(bare, model, name)
    desk.paste("hello")
    desk.shows("Received 5")
    assert "rror" not in desk.screen()
