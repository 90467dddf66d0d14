"""Codex's shared daemon."""

import json
import signal
import sys
from pathlib import Path

import pytest

from bot.demo.sandbox import eventually
from tests.real import agents
from tests.real.places import start
from tests.support.terminals import PlainDesk


def bound(world, model, place="plain"):
    desk = start(world, model, "codex", place)
    world.bind()
    return desk


def configure(world, old, new):
    config = world.home / ".codex/config.toml"
    config.write_text(config.read_text().replace(old, new, 1))


def daemon(world):
    [process] = world.own_processes("--managed-daemon")
    return process


def listed(world):
    return sorted((agent["name"], agent["state"]) for agent in world.agents())


def test_an_edit_shows_its_diff_and_outlasts_a_restart_with_every_button(world, model):
    phone, desk = world.phone, bound(world, model)
    world.deliver("do-edit")
    card = phone.sees("Codex wants to edit", "\napp.py\n1 - PRICE = 10\n1 + PRICE = 12", "Always…")
    world.settle()
    world.restart()
    phone.tap(card, "Always…")
    assert phone.tap(phone.sees("for this session", on=card), "Yes, grant this") == ""
    phone.sees("Codex\n", "Done:")
    assert (desk.folder / "app.py").read_text() == "PRICE = 12\n"
    assert len(world.cards_with("wants to edit")) == 1
    [rollout] = world.home.glob(".codex/sessions/**/*.jsonl")
    assert json.loads(rollout.read_text().split("\n")[0])["payload"]["originator"] == "codex-tui"


def test_a_plain_deny_stops_and_always_shows_what_it_grants(world, model):
    phone, desk = world.phone, bound(world, model)
    world.deliver("do-shell touch no")
    card = phone.sees("touch no", "Deny")
    phone.tap(card, "Deny")
    phone.sees("Denied at", on=card)
    world.deliver("do-shell touch yes")
    card = phone.sees("touch yes", "Deny")
    phone.tap(card, "Always…")
    phone.tap(phone.sees("what starts with: touch yes", on=card), "Yes, grant this")
    phone.sees("Done:")
    assert [path.name for path in desk.folder.glob("[ny]*")] == ["yes"]


def test_text_steers_a_turn_and_is_queued_behind_a_compaction(world, model):
    bound(world, model)
    world.deliver("do-wait")
    eventually(lambda: model.prompts, "the turn")
    world.deliver("a correction")
    model.go_on.set()
    world.phone.sees("Received 12")
    model.go_on.clear()
    model.waits_for_all = True
    world.deliver("/compact")
    eventually(lambda: listed(world) == [("shop", "working")], "the compaction")
    world.deliver("after that")
    model.go_on.set()
    world.phone.sees("Received 10")
    assert model.prompts.count("after that") == 1


def test_blocking_questions_and_a_failure(world, model):
    configure(world, 'model = "gpt-6-sol"', 'model = "gpt-5.5"')
    phone, desk = world.phone, bound(world, model)
    world.deliver("do-fail")
    phone.sees("Codex failed", "bad_key", "Retry")
    desk.press("-l", "\x1b[Z")
    desk.shows("Plan mode")
    world.deliver("do-asktwo")
    card = phone.sees("(1 of 2) Which database?")
    phone.tap(card, "MySQL")
    phone.write("Corner Shop", reply_to=phone.sees("(2 of 2)", on=card))
    phone.sees("Done:", "MySQL", "Corner Shop")
    phone.sees("Answered at", on=card)


def test_an_mcp_server_s_form(world, model):
    server = json.dumps([str(Path(__file__).with_name("mcp_server.py"))])
    configure(
        world,
        "analytics.",
        f'mcp_servers.till = {{ command = "{sys.executable}", args = {server} }}\nanalytics.',
    )
    phone, _ = world.phone, bound(world, model)
    world.deliver("do-order")
    phone.tap(phone.sees("till", '"order"', "Allow"), "Allow")
    card = phone.sees("Your order?", "(1 of 3)")
    answers = {"Size": "M", "How many": "none", "Gift wrap": "Leave it out"}
    for words, answer in sorted(
        answers.items(), key=lambda pair: ["How many", "Size", "Gift wrap"].index(pair[0])
    ):
        card = phone.sees(words, on=card)
        refusal = phone.write(answer, reply_to=card) if words == "How many" else phone.tap(card, answer)
    assert "How many: Input should be a valid integer" in refusal
    for back in ("(3 of 3)", "(2 of 3)"):
        phone.tap(phone.sees(back, on=card), "Back")
        phone.until(lambda back=back: back not in world.api.bubbles[card.id].text, "the question before")
    phone.write("2", reply_to=card)
    phone.tap(phone.sees("(2 of 3)", on=card), "M")
    phone.tap(phone.sees("(3 of 3)", on=card), "Yes")
    phone.sees("Done:")
    given = str(model.last_request).replace("\\", "")
    assert all(part in given for part in ('"count": 2', '"size": "M"', '"wrap": true'))


def test_a_thread_whose_terminal_has_quit_is_no_agent_and_a_new_one_is_followed(world, model):
    phone, desk = world.phone, bound(world, model)
    world.deliver("in the first")
    phone.sees("Received 12")
    desk.paste("/new")
    eventually(lambda: len(list(world.home.glob(".codex/tui-thread-*/*"))) == 2, "the second thread")
    world.settle()
    world.deliver("second")
    desk.shows("Received 6")
    phone.sees("Received 6")
    desk.paste("/quit", enter=False)
    desk.press("Enter")
    phone.sees("shop has ended")
    world.restart()
    world.settle()
    assert (listed(world), daemon(world).is_running()) == ([], True)

    desk = PlainDesk(world, [agents.PROGRAMS / "codex", "resume", "--last"], model.folder)
    desk.shows("Received 6")
    eventually(lambda: [one["reach"] for one in world.agents()] == ["its daemon"], "it to be tied")
    world.bind()
    world.deliver("resumed")
    desk.shows("Received 7")
    phone.sees("shop · Codex\nReceived 7")
    assert sum("Codex\nReceived 6" in text for text in world.bot_texts()) == 1


def test_threads_that_cannot_be_tied_are_unknown_and_text_to_one_takes_a_tap(bare, model):
    world, phone = bare, bare.phone
    agents.use_the_daemon(world)
    desks = [PlainDesk(world, [agents.PROGRAMS / "codex"], model.folder) for _ in range(2)]
    eventually(lambda: len(list(world.home.glob(".codex/tui-thread-*/*"))) == 2, "their threads")
    world.boot().pair()
    both = [("shop", "idle"), ("shop-2", "idle"), ("shop-3", "unknown"), ("shop-4", "unknown")]
    eventually(lambda: listed(world) == both, "the threads")
    world.bind("shop-3")
    phone.write("do-shell touch somewhere")
    notice = phone.sees("Held", "may not be open at any terminal")
    assert model.prompts == []
    phone.tap(notice, "Send")
    phone.tap(phone.sees("shop-3 · Codex wants to run"), "Allow")
    phone.sees("shop-3 · Codex\n", "Done:")
    eventually(lambda: sum("Done:" in desk.screen() for desk in desks) == 1, "one desk to show it")


def test_no_daemon_is_started(world, model):
    start(world, model, "codex", "tmux", has_protocol=False)
    world.settle()
    assert world.own_processes("app-server") == []


@pytest.mark.parametrize("victim", ["bridge", "daemon"])
@pytest.mark.parametrize("moment", ["before the call is read", "once the prompt is in"])
def test_after_a_kill_a_message_has_arrived_at_most_once(world, model, victim, moment):
    phone, _ = world.phone, bound(world, model)
    server = daemon(world)
    if moment == "before the call is read":
        server.suspend()
    sent = phone.write("do-wait")
    if moment == "before the call is read":
        eventually(lambda: world.machine_store().one("SELECT 1 FROM typed"), "the marker")
    else:
        eventually(lambda: model.prompts, "the prompt")
    if victim == "bridge":
        world.restart()
        server.resume()
    else:
        server.kill()
    phone.until(lambda: sent.reaction or any("Not confirmed" in text for text in world.bot_texts()), "a word")
    model.go_on.set()
    world.settle()
    assert model.prompts in (["do-wait"], *([] if sent.reaction else [[]]))
    if victim == "bridge" and model.prompts:
        phone.sees("Received 7")


def test_when_the_daemon_dies_its_card_is_withdrawn(world, model):
    phone, desk = world.phone, bound(world, model)
    world.deliver("do-shell touch never")
    card = phone.sees("touch never", "Deny")
    daemon(world).kill()
    assert phone.sees("Withdrawn", on=card).labels == []
    assert phone.sees("broke in the middle of a turn").labels == []
    assert listed(world) == [("shop", "idle")]
    assert not (desk.folder / "never").exists()


def test_text_that_a_stop_takes_with_it_is_reported(world, model):
    phone, _ = world.phone, bound(world, model)
    world.deliver("do-wait")
    eventually(lambda: model.prompts, "the turn")
    world.deliver("and the tests")
    phone.write("/stop")
    phone.sees("stopped before it had read this", "and the tests")


def test_what_a_turn_said_before_the_bridge_could_join_it_arrives_once(world, model):
    desk = bound(world, model)
    model.waits_after_calls = 1
    world.bridges[0].send_signal(signal.SIGSTOP)
    desk.paste("do-shell touch early")
    desk.shows("I will see to it.")
    desk.shows_dialog()
    world.bridges[0].send_signal(signal.SIGCONT)
    world.wait_for_the_turn("touch early")
    world.move_clock(300)  # the owner has left the desk
    card = world.phone.sees("wants to run", "touch early", "Allow")
    assert card.text.count("I will see to it.") == 1
    world.phone.tap(card, "Allow")
    model.go_on.set()
    assert world.phone.sees("Codex\n", "Done:").text.count("I will see to it.") == 1


def test_a_turn_that_is_over_before_the_bridge_can_join_it_is_told_once(world, model):
    desk = bound(world, model)
    world.settle()
    world.bridges[0].send_signal(signal.SIGSTOP)
    desk.paste("hello")
    desk.shows("Worked for")
    world.bridges[0].send_signal(signal.SIGCONT)
    world.wait_for_the_turn("hello")
    world.leave_the_desk()
    world.phone.sees("Codex\nReceived 5")
    world.deliver("once more")
    world.phone.sees("Codex\nReceived 9")
    assert len(world.cards_with("Received 5")) == 1
