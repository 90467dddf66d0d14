"""Claude Code's mod."""

import signal

import pytest

from bot.demo.sandbox import eventually
from tests.real import agents, set_ups
from tests.real.places import start
from tests.real.stage import Stage
from tests.support.terminals import Editor


def bound(world, model, place):
    desk = start(world, model, "claude", place)
    world.bind()
    return desk


def is_idle(world):
    return [agent["state"] for agent in world.agents()] == ["idle"]


def has_its_mod(world):
    return ["mod" in agent["reach"] for agent in world.agents()] == [True]


def waits(world, model):
    world.deliver("do-wait")
    eventually(lambda: model.prompts[-1:] == ["do-wait"], "the turn")


def test_claude_accepts_the_mod(world):
    assert "error" not in world.run(agents.PROGRAMS / "claude", "plugin", "validate", ".claude/skills/gonogo")


def test_during_a_turn_text_goes_by_the_pane(world, model):
    desk = bound(world, model, "tmux")
    waits(world, model)
    world.deliver("a correction")
    desk.shows("Press up to edit")


def test_with_no_pane_text_waits_for_the_turn_s_end_and_a_stop_holds_it(world, model):
    bound(world, model, "plain")
    waits(world, model)
    world.phone.write("afterwards")
    notice = world.phone.sees("Will be sent", "still working")
    world.phone.write("/stop")
    world.phone.tap(world.phone.sees("you interrupted", on=notice), "Send")
    world.phone.sees("Received")
    assert model.prompts[1:] == ["afterwards"]


@pytest.mark.parametrize("place", ["plain", "tmux"])
def test_after_escape_at_the_desk_nothing_gets_round_claude_s_guard(world, model, place):
    phone, desk = world.phone, bound(world, model, place)
    waits(world, model)
    desk.press("-l", "a draft")
    desk.shows("a draft")
    phone.write("queued before the stop")
    notice = phone.sees("Will be sent")
    world.bridges[0].send_signal(signal.SIGSTOP)  # or it may rightly type between these two keys
    desk.press("C-u")
    desk.press("Escape")
    [status] = world.home.glob(".claude/sessions/*.json")
    eventually(lambda: '"idle"' in status.read_text(), "the stop")
    world.bridges[0].send_signal(signal.SIGCONT)
    phone.sees("Held", "was stopped at the desk", on=notice)
    assert model.prompts == ["do-wait"]
    desk.clear_box()
    eventually(lambda: "❯\xa0do-wait" not in desk.screen(), "an empty box")
    if place == "plain":
        phone.tap(phone.sees("Send", on=notice), "Send")
        world.settle()
        assert model.prompts == ["do-wait"]
        desk.paste("back at the desk")
        desk.shows("Received")
    phone.tap(phone.sees("Send", on=notice), "Send")
    eventually(lambda: model.prompts[-1].strip() == "queued before the stop", "the text")


def test_with_no_pane_commands_answer_in_words_and_a_stop_closes_a_dialog(world, model):
    phone, desk = world.phone, bound(world, model, "plain")
    world.deliver("do-shell touch never")
    card = phone.sees("wants to run")
    phone.write("/stop")
    phone.sees("You stopped the turn", on=card)
    eventually(lambda: is_idle(world), "the stop")
    phone.write("/model")
    phone.tap(phone.sees("Held", "only at the desk"), "Discard")
    phone.write("/nosuchcommand")
    phone.tap(phone.sees("Held", "did not take this"), "Discard")
    world.deliver("/compact")
    phone.sees("shop · Claude", "ompact")
    world.deliver("/clear")
    world.deliver("after a clear")
    phone.sees("Received 13")
    eventually(lambda: (world.agents()[0]["usage"] or {}).get("window"), "its usage")
    assert not (desk.folder / "never").exists()


@pytest.mark.parametrize("place", ["plain", "editor"])
def test_with_no_pane_a_sub_agent_is_answered_by_its_hook(world, model, place):
    phone, desk = world.phone, bound(world, model, place)
    world.deliver("do-tallagent")
    card = phone.sees("sub-agent wants to write", "line 0\n", "line 59", "Allow")
    assert phone.tap(card, "Allow") == ""
    phone.sees("Allowed at", on=card)
    eventually((desk.folder / "tall.txt").exists, "the file")


def test_with_a_pane_a_sub_agent_s_tall_write_is_allowed_by_key(world, model):
    phone, desk = world.phone, bound(world, model, "tmux")
    world.deliver("do-tallagent")
    card = phone.sees("sub-agent wants to write", "line 0\n", "line 59", "Allow")
    desk.shows_dialog()
    assert phone.tap(card, "Allow") == ""
    eventually((desk.folder / "tall.txt").exists, "the file")


def test_a_stuck_bridge_gives_a_sub_agent_s_dialog_back_to_the_desk(world, model):
    desk = bound(world, model, "plain")
    world.deliver("do-subagent")
    world.phone.sees("sub-agent wants to run", "Allow")
    world.bridges[0].send_signal(signal.SIGSTOP)
    desk.answer("1")
    eventually((desk.folder / "build/ok").exists, "the command")


@pytest.mark.parametrize("state", ["running", "stuck", "stopped"])
def test_workers_stay_ignored_and_the_mod_holds_none_up(world, model, state):
    if state == "stopped":
        world.kill()
    elif state == "stuck":
        world.bridges[0].send_signal(signal.SIGSTOP)
    assert "Received" in world.run(agents.PROGRAMS / "claude", "-p", "hello", cwd=model.folder)
    program = Editor(world, agents.PROGRAMS / "claude", model.folder, entrypoint="sdk-py")
    program.paste("hello again")
    program.shows("Received 11")
    if state != "stopped":
        world.bridges[0].send_signal(signal.SIGCONT)
        world.settle()
        assert (world.agents(), [text for text in world.bot_texts() if "Received" in text]) == ([], [])
    program.process.stdin.close()
    program.process.wait(30)
    eventually(lambda: not world.own_processes("follow:claude"), "the mod's children to end")


@pytest.mark.parametrize("victim", ["bridge", "child"])
@pytest.mark.parametrize("moment", ["before the job is read", "once the prompt is in"])
def test_after_a_kill_a_message_has_arrived_at_most_once(world, model, victim, moment):
    phone, _ = world.phone, bound(world, model, "plain")
    [child] = world.own_processes("follow:claude")
    if moment == "before the job is read":
        child.suspend()
    sent = phone.write("only once")
    if moment == "before the job is read":
        eventually(lambda: world.machine_store().one("SELECT 1 FROM typed"), "the marker")
    else:
        eventually(lambda: model.prompts, "the prompt")
    if victim == "bridge":
        world.restart()
        child.resume()
    else:
        child.kill()
    phone.until(lambda: sent.reaction or any("Not confirmed" in text for text in world.bot_texts()), "a word")
    eventually(lambda: has_its_mod(world) and is_idle(world), "the mod to be back")
    world.deliver("the next")
    phone.sees("Received 8")
    assert model.prompts in (["only once", "the next"], *([] if sent.reaction else [["the next"]]))


def test_with_no_pane_a_form_is_answered_by_its_hook(world, model):
    stage = Stage(world, model, "claude", has_protocol=True)
    set_ups.add_the_till(stage)
    start(world, model, "claude", "plain")
    world.bind()
    world.deliver("do-order")
    set_ups.fill_in_the_form(stage)


def test_with_no_pane_a_block_of_auto_mode_can_be_put_to_the_owner(world, model):
    set_ups.as_installed(Stage(world, model, "claude", has_protocol=True))
    desk = start(world, model, "claude", "plain")
    world.bind()
    world.deliver("do-risk")
    world.phone.tap(world.phone.sees("Auto mode blocked"), "Switch to asking and try again")
    world.phone.tap(world.phone.sees("Claude wants to run", "touch risky", "Allow"), "Allow")
    eventually((desk.folder / "risky").exists, "the call")
    desk.shows("manual mode on")
