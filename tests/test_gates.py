"""The path from tap to action. `either` runs each test again with the machine in a second process."""

import json
import sys
import time

import pytest

from bot.demo.sandbox import eventually

COUNT = """
[commands.count]
argv = ["./count.sh"]
cwd = "~"
"""


@pytest.fixture
def counter(either):
    """An allow-listed command that leaves a line each time it runs."""
    either.config.write_text(COUNT)
    script = either.home / "count.sh"
    script.write_text("#!/bin/sh\necho ran >> runs\n")
    script.chmod(0o755)
    return script


def runs(world):
    path = world.home / "runs"
    return path.read_text().split() if path.exists() else []


def test_a_script_gate_from_card_to_log(either):
    (either.home / "release.sh").write_text(
        "gonogo gate 'Ship it?' -- sh -c 'echo shipped; exit 3'\nexit $?\n"
    )
    script = either.start("sh", "release.sh")
    card = either.phone.sees("release.sh asks\nShip it?\nsh -c 'echo shipped; exit 3'\nin ~")
    assert (card.labels, card.silent) == (["Approve", "Reject"], False)
    assert either.phone.tap(card, "Approve") == ""
    assert either.finish(script)[:2] == (3, "shipped\n")
    assert either.phone.sees("Approved at", "Exit status 3", on=card).labels == []
    entry = either.audit()[-1]
    assert (entry["by"], entry["decision"], entry["state"]) == ("Owner (1001)", "Approved", "failed")
    assert abs(entry["at"] - time.time()) < 120
    assert "Owner (1001)  Approved" in either.output("log").splitlines()[-1]


def test_a_gate_ends_as_rejected_unanswered_or_abandoned(either):
    phone = either.phone
    rejected = either.gonogo("gate", "First?", "--", "touch", "ran")
    phone.tap(phone.sees("First?"), "Reject")
    assert either.finish(rejected)[0] == 10
    assert either.finish(either.gonogo("gate", "Second?", "--timeout", "0.2", "--", "touch", "ran"))[0] == 20
    assert phone.sees("Second?", "Expired").labels == []
    abandoned = either.gonogo("gate", "Third?", "--", "touch", "ran")
    card = phone.sees("Third?")
    abandoned.kill()
    phone.sees("Withdrawn", "stopped waiting", on=card)
    assert "closed" in phone.tap(card, "Approve")
    assert not (either.home / "ran").exists()


def test_a_burst_of_taps_acts_once(either, counter):
    either.phone.write("/run count")
    card = either.phone.sees("./count.sh")
    with either.api.changed:  # all in one poll
        taps = [either.phone.start_tap(card, "Approve") for _ in range(5)]
        intrusion = either.stranger.start_tap(card, "Approve")
    assert [either.phone.answer(tap) for tap in taps].count("") == 1
    either.phone.sees("Exit status 0", on=card)
    assert "too old" in either.phone.answer(either.phone.press(card, "made up"))
    assert (runs(either), either.api.answers[intrusion]) == (["ran"], None)


def test_a_changed_gate_is_a_new_message(either, counter):
    either.phone.write("/run count")
    old = either.phone.sees("./count.sh")
    counter.write_text("#!/bin/sh\necho changed >> runs\n")
    assert "changed" in either.phone.tap(old, "Approve")
    either.phone.sees("Withdrawn", on=old)
    new = either.phone.sees("./count.sh", "Approve")
    assert (new.id > old.id, runs(either)) == (True, [])
    either.phone.tap(new, "Approve")
    either.phone.sees("Exit status 0", on=new)
    assert runs(either) == ["changed"]


def test_a_proposal_lasts_ten_minutes_and_text_never_approves_it(either, counter):
    either.phone.write("/run count")
    card = either.phone.sees("./count.sh")
    either.phone.write("Approve", reply_to=card)
    either.phone.sees("takes no text")
    either.move_clock(601)
    assert either.phone.tap(card, "Approve")
    either.phone.sees("Expired", on=card)
    assert runs(either) == []


def test_an_action_cut_short_is_unknown_and_never_runs_again(either, counter):
    counter.write_text("#!/bin/sh\necho ran >> runs\nwhile kill -0 $PPID; do sleep 0.05; done\n")
    either.phone.write("/run count")
    card = either.phone.sees("./count.sh")
    either.phone.tap(card, "Approve")
    eventually(lambda: runs(either), "the command to start")
    either.restart()
    either.phone.sees("outcome is unknown", "will not run again", on=card)
    assert either.phone.tap(card, "Approve")
    assert (runs(either), either.audit()[-1]["state"]) == (["ran"], "unknown")


def test_a_waiting_script_and_its_card_outlive_a_crash(either):
    script = either.gonogo("ask", "Which?", "--option", "red", "--option", "green")
    card = either.phone.sees("Which?")
    either.settle()
    either.restart()
    either.phone.tap(card, "green")
    assert either.finish(script)[:2] == (0, "green\n")
    assert len(either.cards_with("Which?")) == 1


def test_an_agent_is_typed_to_answered_and_seen(either):
    phone, desk = either.phone, either.agent()
    either.bind()
    either.deliver("build it")
    card = phone.sees("wants to run")
    phone.tap(card, "Screen")
    assert phone.sees("Refresh").file.startswith(b"\x89PNG")
    phone.tap(card, "Allow")
    phone.sees("The build is done")
    assert (desk.folder / "build/ok").exists()


def test_the_inbox_lists_what_waits_and_brings_a_card_down(either):
    phone = either.phone
    script = either.gonogo("gate", "Ship it?")
    old = phone.sees("Ship it?")
    phone.write("/status")
    phone.tap(phone.sees("1 waiting for you"), "Inbox")
    inbox = phone.sees("1. ", "Ship it?", "since")
    assert len(json.loads(either.output("status", "--json"))["gates"]) == 1
    phone.tap(inbox, inbox.labels[0])
    assert phone.sees("moved down", on=old).labels == []
    phone.tap(phone.sees("Ship it?", "Approve"), "Approve")
    assert either.finish(script)[0] == 0
    phone.sees("Approved at")
    phone.write("/inbox")
    phone.sees("Nothing waits")


def test_a_long_command_is_whole_before_its_buttons(either):
    code = "print(1)  # " + "word " * 1500 + "\u202e&& rm -r build"
    either.gonogo("gate", "Run?", "--", sys.executable, "-c", code)
    last = either.phone.sees("Approve")
    parts = [bubble for bubble in either.phone.bubbles if bubble.from_bot][1:]
    assert [bool(part.buttons) for part in parts] == [False] * (len(parts) - 1) + [True]
    assert "".join(part.text for part in parts).count("word") == 1500
    assert "⟨U+202E⟩&& rm -r build" in last.text
