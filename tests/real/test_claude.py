"""The real Claude Code, driven through the chat."""

import json
import re
import shlex
import signal
from io import BytesIO

import pytest
from PIL import Image

from bot.demo.sandbox import eventually
from tests.real import agents
from tests.real.model import BUILD


@pytest.fixture
def desk(world, model):
    desk = agents.start(world, model, "claude")
    world.bind()
    return desk


@pytest.fixture
def pane(world, model):
    """With no mod, so that text is typed."""
    agents.switch_the_mod_off(world)
    desk = agents.start(world, model, "claude")
    world.bind()
    return desk


def test_the_whole_loop_through_the_chat_alone(bare, model):
    world, phone = bare, bare.phone
    desk = agents.start(world, model, "claude")
    world.start_bridge()
    phone.write("/start " + re.search(r"start=(\S+)", world.output("pair"))[1])
    phone.sees("Paired")
    world.bind()
    world.deliver("do-shell echo x >> runs.txt")
    card = phone.sees("shop · Claude wants to run", "echo x >> runs.txt\nRun a build step")
    assert card.labels[:2] == ["Allow", "Deny"]

    intrusion = world.stranger.start_tap(card, "Allow")
    world.settle()
    assert world.api.answers[intrusion] is None
    assert not (desk.folder / "runs.txt").exists()

    taps = [phone.start_tap(card, "Allow"), phone.start_tap(card, "Allow")]
    assert sorted(bool(phone.answer(tap)) for tap in taps) == [False, True]
    assert phone.sees("Allowed at", on=card).labels == []
    phone.sees("shop · Claude\n", "Done:")
    assert (desk.folder / "runs.txt").read_text() == "x\n"

    world.deliver("do-shell echo x >> runs.txt")
    again = phone.sees("wants to run", "Allow", "Deny")
    assert "closed" in phone.tap(card, "Allow")
    desk.shows("Do you want to proceed?")
    phone.tap(again, "Deny")
    desk.shows("Interrupted")
    assert (desk.folder / "runs.txt").read_text() == "x\n"

    world.deliver("do-ask")
    question = phone.sees("Which database?")
    assert question.labels[:3] == ["PostgreSQL", "SQLite", "MySQL"]
    phone.tap(question, "SQLite")
    phone.sees("Done:", '"Which database?"="SQLite"')
    decided = [(entry["decision"], entry["state"]) for entry in world.audit()][2:]
    assert decided == [("Allowed", "done"), ("Denied", "done"), ("Answered: SQLite", "done")]


def test_several_questions_with_many_choices_and_free_text(world, desk):
    phone = world.phone
    world.deliver("do-askmany")
    card = phone.sees("(1 of 3) Which database?")
    phone.tap(card, "MySQL")
    card = phone.sees("☐ Card", on=card)
    phone.tap(card, "☐ Card")
    phone.tap(card, "☐ Voucher")
    phone.tap(card, "Done")
    phone.write('Corner "Shop" ☕', reply_to=phone.sees("(3 of 3)", on=card))
    phone.sees("Done:", '="MySQL"', '="Card, Voucher"', "Corner", "☕")


def test_a_plan_is_sent_back_with_a_reason_and_then_approved(world, model):
    phone = world.phone
    desk = agents.start(world, model, "claude", "--permission-mode", "plan")
    world.bind()
    world.deliver("do-plan")
    card = phone.sees("has a plan", "1. Add a discount field to the cart.")
    phone.write("Add a rollback step", reply_to=card)
    phone.tap(phone.sees("Reject with this reason", on=card), "Reject with this reason")
    phone.sees("Done:", "Add a rollback step")
    world.deliver("do-plan")
    phone.tap(phone.sees("has a plan", "Approve and accept edits…"), "Approve")
    phone.sees("Done:", "approved")
    desk.shows("manual mode on")


def test_an_edit_shows_its_change_and_always_takes_two_taps(world, desk):
    phone = world.phone
    world.deliver("do-edit")
    card = phone.sees("wants to edit", "app.py", "1 - PRICE = 10\n1 + PRICE = 12")
    phone.tap(card, "Always…")
    card = phone.sees("Accept all file edits", "for this session", on=card)
    assert (desk.folder / "app.py").read_text() == "PRICE = 10\n"
    phone.tap(card, "Yes, grant this")
    phone.sees("Done:")
    assert (desk.folder / "app.py").read_text() == "PRICE = 12\n"
    desk.shows("accept edits on")


def test_a_desk_answer_withdraws_the_card_and_releases_the_hook(world, desk):
    phone = world.phone
    world.deliver("do-shell touch began; until [ -e end ]; do sleep 0.1; done")
    card = phone.sees("wants to run")
    assert desk.waiting_hooks()
    desk.answer("1")
    assert phone.sees("Answered at the desk", on=card).labels == []  # while the command still runs
    eventually(lambda: not desk.waiting_hooks(), "the hook to exit")
    (desk.folder / "end").touch()
    phone.sees("Done:")

    world.deliver("do-shell")
    card = phone.sees(BUILD)
    desk.answer("4")
    phone.sees("Answered at the desk", on=card)
    assert "closed" in phone.tap(card, "Allow")
    assert not (desk.folder / "build").exists()


def test_deny_just_after_a_yes_at_the_desk_is_not_called_denied_with_no_status(world, model):
    (world.home / ".claude/sessions").touch()
    desk = agents.start(world, model, "claude")
    world.bind()
    world.deliver("do-shell touch began; until [ -e end ]; do sleep 0.1; done")
    card = world.phone.sees("wants to run")
    desk.answer("1")
    eventually((desk.folder / "began").exists, "the command")
    world.phone.tap(card, "Deny")
    world.phone.sees("Answered at the desk", on=card)
    (desk.folder / "end").touch()
    world.phone.sees("Done:")


def test_text_arrives_as_written(world, pane, model):
    texts = [
        "-R; Enter #{pane_id} $HOME `id` C-c;",
        "one\n  two\nthree",
        "ends with \\",
        "ünï 😀 日本語",
        "see @app",
    ]
    for text in texts:
        world.deliver(text)
        world.phone.sees("Received")
    assert model.prompts == texts


def test_a_long_message_with_one_line_break_is_submitted(world, pane, model):
    text = "word " * 200 + "\nand a second line"
    world.deliver(text)
    world.phone.sees("Received")
    assert text in model.prompts[0]


def test_a_leading_bang_reaches_no_shell(world, pane, model):
    desk = pane
    world.deliver("!touch escaped")
    world.phone.sees("Received")
    assert model.prompts[-1].strip() == "!touch escaped"
    desk.press("!")
    desk.shows("shell mode")
    world.phone.write("touch escaped")
    world.phone.sees("Held", "not showing its input box")
    assert not (desk.folder / "escaped").exists()


def test_text_under_a_dialog_approves_nothing_and_waits(world, desk, model):
    phone = world.phone
    world.deliver("do-shell")
    card = phone.sees(BUILD)
    desk.shows("Do you want to proceed?")
    phone.write("1 okay wait")
    notice = phone.sees("Held", "Send", "Discard")
    phone.tap(notice, "Send")
    phone.sees("Will be sent", on=notice)
    assert "okay wait" not in desk.screen()
    assert not (desk.folder / "build").exists()
    phone.tap(card, "Deny")
    eventually(lambda: model.prompts[-1] == "1 okay wait", "the held text")
    assert not (desk.folder / "build").exists()


def test_a_draft_is_left_alone_but_a_placeholder_is_not_one(world, pane, model):
    desk = pane
    desk.press("-l", "half a thought")
    desk.shows("half a thought")
    desk.press("Home")
    world.phone.write("hello")
    world.phone.tap(world.phone.sees("Held", "draft"), "Discard")
    desk.press("End", "C-u")
    eventually(lambda: "half a thought" not in desk.screen(), "an empty box")

    world.deliver("do-shell touch began; until [ -e end ]; do sleep 0.1; done")
    world.phone.tap(world.phone.sees("wants to run"), "Allow")
    eventually((desk.folder / "began").exists, "the command")
    world.phone.sees("Allowed at")
    desk.shows("esc to interrupt")
    world.deliver("first in the queue")
    desk.shows("Press up to edit")
    world.deliver("second in the queue")
    desk.shows("second in the queue")


def test_sub_agents_keep_their_dialogs_and_are_answered_by_key(world, desk):
    phone = world.phone
    world.deliver("do-subagents")
    card = phone.sees("sub-agent wants to run")
    shown, behind = ("one", "two") if "touch one" in card.text else ("two", "one")
    assert re.search(rf"╌\n touch {shown}", desk.screen())
    phone.tap(card, "Deny")
    phone.sees("Denied at", on=card)
    phone.tap(phone.sees("sub-agent wants to run", f"touch {behind}"), "Allow")
    eventually((desk.folder / f"{behind}.txt").exists, "the allowed command")
    assert not (desk.folder / f"{shown}.txt").exists()
    assert "manual mode on" in eventually(lambda: "mode on" in desk.screen() and desk.screen(), "the footer")


def test_three_sub_agents_that_ask_for_the_same_command_get_a_card_each(world, desk):
    phone, names = world.phone, []
    world.deliver("do-triplets")
    for _ in range(3):
        card = phone.sees("sub-agent wants to run", "Allow", "Deny")
        names += re.findall(r'from general-purpose agent \w+ "Build"', card.text)
        assert phone.tap(card, "Allow") == ""
    eventually(
        lambda: (desk.folder / "runs.txt").exists() and (desk.folder / "runs.txt").read_text() == "x\n" * 3,
        "all",
    )
    assert (len(set(names)), [entry["state"] for entry in world.audit()][2:]) == (3, ["done"] * 3)


def test_a_tall_write_can_be_allowed_after_a_restart(world, desk):
    world.deliver("do-tall")
    card = world.phone.sees("wants to write", "line 59", "Always…")
    world.settle()
    world.restart()
    card = world.phone.sees("gonogo restarted", on=card)
    assert (card.labels, world.phone.tap(card, "Allow")) == (["Allow", "Deny", "Screen"], "")
    world.phone.sees("Done:")
    assert (desk.folder / "tall.txt").read_text().count("line") == 60


def test_a_reply_that_is_given_while_the_bridge_is_down_arrives(world, desk, model):
    world.deliver("do-wait")
    world.settle()
    world.kill()
    model.go_on.set()
    desk.shows("Received 7 characters")
    world.boot().phone.sees("shop · Claude\nReceived 7 characters")


def test_a_card_outlives_a_crash_of_the_bridge(world, desk):
    world.deliver("do-shell")
    card = world.phone.sees(BUILD)
    world.settle()
    world.restart()
    assert not desk.waiting_hooks()
    world.phone.tap(card, "Allow")
    world.phone.sees("Done:")
    assert (desk.folder / "build/ok").exists()


def test_the_desk_works_with_the_bridge_stuck(world, desk):
    world.bridges[0].send_signal(signal.SIGSTOP)
    desk.enter("do-shell")
    desk.answer("1")
    desk.shows("Done:")
    assert (desk.folder / "build/ok").exists()
    eventually(lambda: "hook" not in desk.screen() and not desk.waiting_hooks(), "the hooks to give up")


def test_a_worker_that_the_agent_starts_does_not_ring(world, desk, model):
    worker = shlex.join([str(agents.PROGRAMS / "claude"), "-p", "hello from a worker"])
    world.deliver(f"do-shell {worker} > worker.txt")
    world.phone.tap(world.phone.sees("wants to run"), "Allow")
    world.phone.sees("Done:")
    assert "Received" in (desk.folder / "worker.txt").read_text()
    assert not [text for text in world.bot_texts() if "Received" in text]
    assert len(json.loads(world.output("status", "--json"))["agents"]) == 1


def test_a_failed_turn_and_the_screen_reach_the_chat(world, desk):
    world.deliver("do-fail")
    world.phone.sees("Claude failed", "bad_key [a*b <x>")
    world.phone.write("/screen")
    picture = Image.open(BytesIO(world.phone.sees("Refresh").file)).convert("RGB")
    assert any(red > green + 60 for _, (red, green, _) in picture.getcolors(1 << 16))  # its own reds
