"""One table of checks for the real Claude Code and Codex, in each place and by each channel."""

import time
from contextlib import closing

import pytest

from bot.demo.sandbox import eventually
from tests.real import agents
from tests.real.checks import Checks
from tests.real.model import Model
from tests.real.places import PLACES, start

SET_UPS = [
    (name, place) for name in ("claude", "codex") for place in PLACES if (name, place) != ("codex", "editor")
]


def check_everything(world, model, desk, name, takes_a_reason=True):
    checks = Checks(world, model, f"shop · {name.capitalize()}", desk)
    checks.message()
    checks.allow()
    checks.deny(takes_a_reason)
    checks.question(has_its_own_turn=name == "codex")
    checks.stop()
    checks.answer_at_the_desk(lambda: desk.answer("1"))
    checks.nothing_odd(decisions=2)


@pytest.mark.parametrize(("name", "place"), SET_UPS)
def test_by_its_own_protocol(world, model, name, place):
    desk = start(world, model, name, place)
    world.bind()
    check_everything(world, model, desk, name)


@pytest.mark.parametrize("place", ["side", "script"])  # test_claude and test_agents have the default tmux
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_by_hooks_and_a_pane(world, model, name, place):
    desk = start(world, model, name, place, has_protocol=False)
    world.bind()
    check_everything(world, model, desk, name, takes_a_reason=name == "claude")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_on_a_far_host(sites, name):
    hub, far = sites(), sites()
    with closing(Model(far.home / "shop")) as model:
        agents.prepare(far, model)
        far.write_entrance()
        hub.boot().pair()
        hub.add("lab", far)
        hub.linked("lab")
        desk = start(far, model, name, "plain")
        hub.bind("lab:shop")
        check_everything(hub, model, desk, name)


@pytest.mark.parametrize(("name", "place"), [("claude", "plain"), ("claude", "editor"), ("codex", "plain")])
def test_by_hooks_alone(world, model, name, place):
    """Text cannot go in, and Codex's hooks cannot answer. The chat says so."""
    phone, desk = world.phone, start(world, model, name, place, has_protocol=False)
    desk.paste("do-wait do-shell touch asked")
    world.wait_for_the_turn("touch asked")
    assert "cannot take text" in world.bind().text
    phone.write("/stop")
    phone.sees("can be stopped only at the desk")
    world.leave_the_desk()
    model.go_on.set()
    card = phone.sees("wants to run", "touch asked")
    if name == "claude":
        assert phone.tap(card, "Allow") == ""
        phone.sees("Claude\n", "Done:")
    else:
        assert (card.labels, "Only the desk can answer this" in card.text) == ([], True)
        desk.answer("1")
        phone.sees("Answered at the desk", on=card)
    assert (desk.folder / "asked").exists()


@pytest.mark.parametrize("place", ["plain", "tmux"])
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_draft_at_the_desk_survives_a_message(world, model, name, place):
    desk = start(world, model, name, place)
    world.bind()
    desk.press("-l", "half a thought")
    desk.shows("half a thought")
    texts = ["!touch escaped", "/usr/bin/env is broken", "ünï 😀 日本語 \\", "word " * 700 + "end"]
    for text in texts:
        world.deliver(text)
        world.phone.sees("Received")
    assert [prompt.replace("`", "") for prompt in model.prompts] == texts
    desk.shows("half a thought")
    assert not (desk.folder / "escaped").exists()


def test_a_hook_that_outwaits_the_bridge_gets_no_card_for_a_command_that_is_running(world, model):
    desk = start(world, model, "claude", "plain")
    world.kill()
    desk.enter("do-shell touch begun && sleep 100")
    desk.shows_dialog()
    [hook] = eventually(lambda: len(hooks := desk.waiting_hooks()) == 1 and hooks, "its hook")
    eventually(lambda: time.time() - hook.create_time() > 3, "as long as a person takes")
    desk.answer("1")
    eventually((model.folder / "begun").exists, "the command")
    world.boot()
    eventually(lambda: not desk.waiting_hooks(), "the hook to be let go")
    world.settle()
    assert not world.machine_store().one("SELECT 1 FROM gates WHERE instr(gate, 'touch begun')")


def test_outside_tmux_a_question_from_while_the_bridge_was_down_keeps_its_buttons(world, model):
    desk = start(world, model, "claude", "plain")
    world.kill()
    desk.enter("do-shell touch first")
    desk.shows_dialog()
    desk.answer("1")  # its hook goes on looking for a bridge
    eventually((model.folder / "first").exists, "the first command")
    desk.shows("Done")
    desk.enter("do-shell touch second")
    desk.shows_dialog()
    world.boot()
    world.phone.tap(world.phone.sees("touch second", "Allow"), "Allow")
    eventually((model.folder / "second").exists, "the second command")
    eventually(lambda: not desk.waiting_hooks(), "both hooks to be let go")
    world.phone.sees("Allowed at", "touch second")
    world.settle()
    assert not world.machine_store().one("SELECT 1 FROM gates WHERE instr(gate, 'touch first')")
    assert not any(
        "Allow" in bubble.labels or "Only the desk" in bubble.text for bubble in world.phone.bubbles
    )
