"""The order in which parts leave when edits have run out, or calls overlap."""

import asyncio
import itertools
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest
from telegram.error import BadRequest, NetworkError, RetryAfter

from bot.store import BotStore
from bot.telegram import groups, order
from bot.telegram.budget import Budget, Purpose
from bot.telegram.outbox import Outbox, Rank
from bot.telegram.places import Place
from bot.telegram.sender import Sender
from bridge.runtime.home import Home
from renderers.text.message import command, plain

PLACE = Place(1)
pytestmark = pytest.mark.filterwarnings("ignore:.*retry_after")  # either of its types is taken


def card(letter, label="Yes", rows=100):
    """Of two parts, unless it has few rows."""
    return plain(f"{letter * 60}\n" * rows, [[command(label, "status")]])


class Telegram:
    """Slow enough for calls to overlap."""

    def __init__(self):
        self.calls, self.is_down, self._numbers = [], False, itertools.count(1)
        self.faults, self.touched = [], []  # of deletions and pins

    async def send_message(self, text="file", reply_markup=None, reply_parameters=None, **_):
        await asyncio.sleep(0.4)
        if self.is_down:
            raise NetworkError("Bad Gateway")
        label = reply_markup.inline_keyboard[0][0].text if reply_markup else ""
        self.calls.append((text[0], label, reply_parameters and reply_parameters.message_id))
        return SimpleNamespace(id=next(self._numbers))

    send_document = edit_message_text = send_message

    async def delete_message(self, chat, message, **_):
        if self.faults:
            raise self.faults.pop()
        self.touched.append(message)

    pin_chat_message = delete_message


@asynccontextmanager
async def sending(folder):
    store, telegram = BotStore(Home.inside(folder)), Telegram()
    outbox = Outbox(store)
    sender = Sender(telegram, store, outbox)
    running = asyncio.create_task(sender.run())
    yield outbox, sender, telegram
    running.cancel()


async def until(condition):
    async with asyncio.timeout(10):  # an edit's turn would come only after 40 s
        while not condition():
            await asyncio.sleep(0.01)


def spend_the_edits(sender):
    for _ in range(15):
        sender._budget(PLACE.chat).spend(time.monotonic() - 20, Purpose.OUTCOME, is_edit=True)


def second_showing(folder, again):
    """The calls for a card that changes when no edits are left."""

    async def play():
        async with sending(folder) as (outbox, sender, telegram):
            spend_the_edits(sender)
            outbox.show(PLACE, card("a"), "card", Rank.CARD)
            await until(lambda: not outbox.is_queued("card"))
            outbox.show(PLACE, again, "card", Rank.CARD)
            await until(lambda: not outbox.is_queued("card"))
            return telegram.calls[2:]

    return asyncio.run(play())


def test_new_buttons_come_after_all_of_the_new_text(tmp_path):
    assert second_showing(tmp_path, card("b")) == [("b", "", None), ("b", "Yes", 3)]


def test_a_part_that_has_not_changed_holds_up_no_buttons_and_they_point_to_it(tmp_path):
    assert second_showing(tmp_path, card("a", "Yes, run it")) == [("a", "Yes, run it", 1)]


def in_parts(letters):
    return plain("".join(f"{letter * 63}\n" * 64 for letter in letters), [[command("Yes", "status")]])


@pytest.mark.parametrize(("before", "after"), [("ab", "xb"), ("abc", "xbz"), ("ab", "axy")])
def test_a_card_that_changes_with_no_edits_left_still_reads_in_order(tmp_path, before, after):
    async def play():
        async with sending(tmp_path) as (outbox, sender, telegram):
            spend_the_edits(sender)
            outbox.show(PLACE, in_parts(before), "card", Rank.CARD)
            await until(lambda: not outbox.chats())
            outbox.show(PLACE, in_parts(after), "card", Rank.CARD)
            await until(lambda: not outbox.chats())
            return [call for number, call in enumerate(telegram.calls, 1) if number not in telegram.touched]

    chat = asyncio.run(play())
    assert "".join(letter + label for letter, label, _ in chat) == f"{after}Yes"


def test_each_cards_buttons_point_to_its_own_file(tmp_path):
    async def play():
        async with sending(tmp_path) as (outbox, _, telegram):
            for name in "ab":
                outbox.show(PLACE, replace(card(name, rows=1), file=(name, name.encode())), name, Rank.CARD)
            await until(lambda: not outbox.chats())
            return {name: outbox.start_of(name) for name in "ab"}, telegram.calls

    files, calls = asyncio.run(play())
    assert {letter: start for letter, label, start in calls if label} == files


def test_no_card_comes_between_the_parts_of_another(tmp_path):
    async def play():
        async with sending(tmp_path) as (outbox, _, telegram):
            outbox.show(PLACE, card("b", rows=1), "b", Rank.CARD, delay=0.2)
            outbox.show(PLACE, card("a"), "a", Rank.CARD)
            await until(lambda: not outbox.chats())
            return "".join(call[0] for call in telegram.calls)

    assert asyncio.run(play()) in ("aab", "baa")


def test_calls_that_meet_the_same_fault_count_as_one_failure(tmp_path):
    async def play():
        async with sending(tmp_path) as (outbox, sender, telegram):
            telegram.is_down = True
            for name in "abcdef":
                outbox.show(PLACE, card(name, rows=1), name, Rank.CARD)
            await until(lambda: sender._failures and not sender._traffic.flights)
            return sender._failures[PLACE.chat]

    assert asyncio.run(play()) <= 2


def test_the_old_copy_of_a_moved_card_goes_though_the_first_tries_fail(tmp_path):
    async def play():
        async with sending(tmp_path) as (outbox, sender, telegram):
            telegram.faults = [NetworkError("Bad Gateway"), RetryAfter(1)]
            spend_the_edits(sender)
            outbox.show(PLACE, card("a", rows=1), "card", Rank.CARD)
            await until(lambda: not outbox.chats())
            outbox.show(PLACE, card("a", "Yes, run it", rows=1), "card", Rank.CARD)
            await until(lambda: not outbox.chats())
            return telegram.touched, outbox.message_of("card")

    assert asyncio.run(play()) == ([1], 2)


@pytest.mark.parametrize(
    ("fault", "pinned"), [(NetworkError("Bad Gateway"), [1]), (BadRequest("Not enough rights"), [])]
)
def test_a_pin_is_tried_again_unless_it_is_not_allowed(tmp_path, fault, pinned):
    async def play():
        async with sending(tmp_path) as (outbox, _, telegram):
            telegram.faults = [fault]
            outbox.show(Place(-1), replace(plain("board"), pin=True), "board", Rank.PROGRESS)
            await until(lambda: not outbox.chats())
            return telegram.touched, len(telegram.calls)

    assert asyncio.run(play()) == (pinned, 1)


def test_a_pin_that_must_wait_holds_up_no_card(tmp_path):
    async def play():
        async with sending(tmp_path) as (outbox, _, telegram):
            telegram.faults = [RetryAfter(1000)]
            outbox.show(PLACE, replace(plain("board"), pin=True), "board", Rank.PROGRESS)
            await until(lambda: not telegram.faults)
            outbox.show(PLACE, card("a", rows=1), "card", Rank.CARD)
            await until(lambda: outbox.is_sent("card"))
            return telegram.touched

    assert asyncio.run(play()) == []


@pytest.mark.parametrize("move", [groups.leave, groups.renumber])
def test_a_messages_number_is_never_used_in_another_chat(tmp_path, move):
    outbox, group = Outbox(store := BotStore(Home.inside(tmp_path))), Place(-1)
    outbox.show(group, replace(plain("board"), pin=True), "board")
    [board] = outbox.waiting()
    outbox.record(board._replace(message=6), outbox.post(board), 7)
    outbox.react(group, 8, "👍")
    outbox.show(group, plain("an answer"), reply_to=8)
    assert len(outbox.waiting()) == 4
    move(store, group.chat, 42)
    left = [(queued.chat, outbox.post(queued)) for queued in outbox.waiting()]
    assert [(chat, post.text, post.reply_to) for chat, post in left] == [(42, "an answer", None)]


def test_the_rest_of_a_card_does_not_follow_out_of_a_lost_group(tmp_path):
    outbox, group = Outbox(store := BotStore(Home.inside(tmp_path))), Place(-1)
    outbox.show(group, card("a"), "begun", Rank.CARD)
    outbox.show(group, card("b"), "whole", Rank.CARD)
    first = outbox.waiting()[0]
    outbox.record(first, outbox.post(first), 7)
    groups.leave(store, group.chat, 42)
    assert [(it.chat, it.key, it.part) for it in outbox.waiting()] == [(42, "whole", 0), (42, "whole", 1)]


def test_a_card_leaves_before_an_older_outcome(tmp_path):
    outbox = Outbox(BotStore(Home.inside(tmp_path)))
    outbox.show(PLACE, card("a", rows=1), "decided", Rank.CARD)
    [decided] = outbox.waiting()
    outbox.record(decided, outbox.post(decided), 1)
    outbox.show(PLACE, plain("Allowed"), "decided", Rank.CARD)
    outbox.show(PLACE, card("b", rows=1), "open", Rank.CARD)
    assert [queued.key for queued in order.by_urgency(outbox.waiting())] == ["open", "decided"]


def test_in_a_busy_group_replies_go_before_outcomes_and_the_board_slows_down():
    budget = Budget(is_group=True)
    for second, purpose in enumerate([Purpose.CARD] * 8 + [Purpose.TURN] * 5 + [Purpose.BOARD] * 2):
        budget.spend(second * 3, purpose, is_edit=purpose is Purpose.BOARD)
    assert budget.delay(55, Purpose.TURN, is_edit=False) == 0
    assert budget.delay(55, Purpose.OUTCOME, is_edit=True) > 0
    assert budget.delay(55, Purpose.BOARD, is_edit=True) > 0
