"""What rings, and what does not."""

import os
import pty
import time

from bot.chat import cards
from bot.chat.cap import Cap
from bot.chat.context import Chat
from bot.demo.sandbox import eventually
from bot.telegram import keys
from bot.telegram.outbox import Outbox
from bridge.api.values import Ask, Gate, Ref
from bridge.config.agents import within
from bridge.runtime.home import Home
from renderers.text import lists
from renderers.text.cards import Draft

STEP = ("Read", {"file_path": "/a/app.py"}, {"allowed": True})
LIST = ("Bash", {"command": "ls"})


def rings(world):
    return [it.text.split("\n")[0] for it in world.phone.bubbles if it.from_bot and not it.silent]


def test_with_no_drafts_a_long_turn_has_one_progress_message(world):
    world.api.has_drafts, world.expected_refusals = False, ("Not Found",)
    phone, desk = world.phone, world.agent()
    world.bind()
    world.deliver(desk.scripted(*[STEP] * 40, ("Wait", "go on"), LIST, reply="x" * 13_000))
    progress = phone.sees("shop is working since", "40 steps", "Read app.py", "Stop")
    assert phone.sees("Nobody needs you", "shop · working since").silent
    assert rings(world) == []
    world.put_the_phone_down()
    (desk.folder / "go on").touch()
    card = phone.sees("wants to run")
    board = phone.sees("Needs you: shop")
    phone.tap(card, "Allow")
    assert phone.sees("the whole reply").file == b"x" * 13_000
    assert phone.sees("shop worked for", "41 steps", on=progress).labels == []
    assert [it.id for it in phone.bubbles if it.from_bot and not it.silent] == [card.id]
    assert [it.id for it in phone.bubbles if it.pinned] == [board.id]
    assert sum(" worked for" in text or " is working" in text for text in world.bot_texts()) == 1


def test_it_is_quiet_at_the_desk(world):
    phone, desk = world.phone, world.agent()
    keyboard, terminal = pty.openpty()
    world.start("tmux", "attach", stdin=terminal, stdout=terminal, env={"TERM": "xterm"})
    eventually(lambda: world.run("tmux", "list-clients"), "the client")
    world.output("status")  # it sweeps
    desk.script(LIST, reply="Seen at the desk.")
    desk.shows("proceed?")
    eventually(lambda: world.store().one("SELECT 1 FROM cards"), "the gate")
    desk.press("1")
    desk.shows("Seen at the desk.")
    desk.script(("Bash", {"command": "pwd"}), reply="Left alone.")
    eventually(lambda: world.store().one("SELECT 1 FROM cards WHERE gate LIKE '%pwd%'"), "the gate")
    world.settle(waiting=1)
    assert rings(world) == []
    world.move_clock(31)
    phone.tap(phone.sees("wants to run\npwd"), "Allow")
    phone.sees("Seen at the desk.")  # the tap shows that the owner has gone
    phone.sees("Left alone.")
    assert not any("ls" in text.split() for text in world.bot_texts())
    os.close(keyboard)
    os.close(terminal)


def test_one_reminder_then_mute_and_quiet_hours(world):
    phone = world.phone
    world.gonogo("gate", "Ship it?")
    phone.sees("Ship it?")
    world.move_clock(901)
    reminder = phone.sees("Still waiting")
    assert not reminder.silent
    world.move_clock(901)

    def is_silent(text):
        world.output("notify", text)
        return phone.sees(text).silent

    phone.write("/mute")
    phone.tap(phone.sees("Sound is on"), "2h")
    phone.sees("Muted until")
    assert is_silent("first")
    world.move_clock(7201)
    assert not is_silent("second")
    hour = time.localtime(time.time() + phone.ahead).tm_hour
    world.config.write_text(f'quiet_hours = "{hour}:00-{(hour + 2) % 24}:00"')
    assert is_silent("third")
    for unknown in ("30 s", "1 month"):
        phone.write(f"/mute {unknown}")
        phone.sees("Write a time")
    phone.write("/mute soon")
    phone.sees("Write a time")
    assert sum("Still waiting" in text for text in world.bot_texts()) == 1


def test_quiet_hours_may_pass_midnight():
    minutes = [21 * 60 + 59, 22 * 60, 0, 7 * 60 - 1, 7 * 60]
    assert [within("22:00-07:00", it) for it in minutes] == [False, True, True, True, False]


def test_a_pile_of_cards_becomes_one_summary(world):
    phone = world.phone
    world.store().chats.pause(1001, time.time(), time.time() + 1000)
    scripts = [world.gonogo("gate", f"Gate {number}?") for number in range(7)]
    eventually(lambda: world.store().one("SELECT count(*) FROM cards") == 7, "the gates")
    phone.write("/mute off")
    world.store().chats.pause(1001, 0, 0)
    summary = phone.sees(*(f"Gate {number}?" for number in range(7)))
    world.put_the_phone_down()
    eventually(lambda: len(rings(world)) == 1, "one ring")
    world.gonogo("gate", "One more?")
    phone.tap(phone.sees("One more?", "Approve"), "Reject")
    phone.tap(summary, summary.labels[0])
    phone.tap(phone.sees("Gate", "Approve", "Reject"), "Approve")
    assert eventually(lambda: [it.returncode for it in scripts if it.poll() is not None], "a script") == [0]


def test_the_stragglers_of_a_burst_join_its_list(world):
    world.settle()
    world.kill()
    store = world.store()
    chat, cap = Chat(Home.inside(world.chat_home), store, Outbox(store), None, None), Cap("")

    def waiting_after(*numbers):
        for number in numbers:
            ask = Ask(who="mill", title=f"asks {number}", fingerprint="")
            cards.show(chat, Gate(id=str(number), ask=ask, opened_at=time.time(), changed_at=0), Draft())
            cap.fold_cards(chat)
        waiting = chat.outbox.waiting()
        for queued in waiting:
            chat.outbox.record(queued, chat.outbox.post(queued), queued.message or queued.id)
        return [(queued.key.partition(":")[0], queued.is_edit) for queued in waiting]

    assert waiting_after(*range(6)) == [("cards", False)]
    assert waiting_after(6, 7) == [("cards", True)]
    assert waiting_after(8) == [(keys.GATE, False)]
    chat.outbox.on_their_way = {keys.of_gate(Ref("", "9"))}  # too late to fold: it must get its later edits
    assert waiting_after(9, 10, 11) == [(keys.GATE, False), ("cards", True)]


def test_a_flood_from_one_asker_leaves_another_its_button():
    def gate(who, number):
        return Gate(
            id=f"{who}{number}", ask=Ask(who=who, title="asks", fingerprint=""), opened_at=0, changed_at=0
        )

    inbox = lists.inbox([*(gate("mill", number) for number in range(150)), gate("shop", 0)])
    assert [row[0].action.gate.id for row in inbox.buttons[:3]] == ["mill0", "shop0", "mill1"]
    assert inbox.spans[-1].text.startswith("And 61 more")
