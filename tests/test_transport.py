import json
import threading
import time
from copy import copy

import hypothesis
import pytest
from hypothesis import strategies as st

from bot.demo.botapi import ApiError
from bot.demo.sandbox import eventually
from bot.telegram.budget import BURST, Budget, Purpose
from tests.support import samples


def intercept(world, method, before):
    """`before` sees each call of the method, and may raise in Telegram's place."""
    call = world.api.call

    def wrapped(token, name, given):
        if name == method:
            before(given)
        return call(token, name, given)

    world.api.call = wrapped


def fail_first(world, method, *errors):
    calls = []

    def before(given):
        calls.append(time.monotonic())
        if len(calls) <= len(errors):
            raise errors[len(calls) - 1]

    intercept(world, method, before)
    return calls


def test_an_update_is_stored_before_it_is_confirmed(world):
    stored_at_confirmation, update = [], world.api.next_update

    def before(given):
        if int(given.get("offset", 0)) > update:
            stored_at_confirmation.append(world.store().one("SELECT count(*) FROM inbox"))

    intercept(world, "getUpdates", before)
    world.phone.write("/status")
    assert eventually(lambda: stored_at_confirmation, "the confirmation") == [2]


def test_an_update_that_comes_twice_acts_once_and_lower_ids_still_count(world):
    desk = world.agent()
    world.bind()
    with world.api.changed:
        world.phone.write("once")
        again = world.api.updates[-1]
    desk.recorded("prompts", 1)
    world.settle()
    world.kill()
    world.api.updates.append(again)
    world.boot().settle()
    eventually(lambda: not world.api.updates, "the confirmation")
    world.kill()
    world.api.next_update = 1
    world.boot().deliver("lower")
    assert desk.recorded("prompts", 2) == ["once", "lower"]


def test_a_confirmed_update_that_was_not_finished_is_taken_up_again(world):
    desk = world.agent()
    world.bind()
    world.deliver("typed before the crash")
    world.settle()
    world.kill()
    store = world.store()
    said = {
        "kind": "said",
        "chat": 1001,
        "sender": {"id": 1001, "name": "Owner"},
        "message": 1,
        "written_at": time.time(),
    }
    typed = store.one("SELECT id FROM inbox ORDER BY rowid LIMIT 1 OFFSET 2")
    for update, text in [(typed, "typed before the crash"), ("new", "only stored")]:
        store.run(
            "REPLACE INTO inbox VALUES (?, 0, ?)", update, json.dumps({**said, "id": update, "text": text})
        )
    world.boot()
    assert desk.recorded("prompts", 2) == ["typed before the crash", "only stored"]


def test_messages_outlast_errors_and_keep_their_order(world):
    fail_first(world, "sendMessage", ApiError(502, "Bad Gateway"), ApiError(500, "Internal Server Error"))
    for number in range(3):
        world.output("notify", f"number {number}")
    world.phone.sees("number 2")
    assert [text[-1] for text in world.bot_texts()[1:]] == ["0", "1", "2"]


def test_retry_after_holds_across_a_restart_while_input_still_works(world):
    desk = world.agent()
    world.bind()
    world.settle()
    calls = fail_first(
        world, "sendMessage", ApiError(429, "Too Many Requests: retry after 1000", retry_after=1000)
    )
    world.output("notify", "the news")
    eventually(lambda: world.store().chats.get(1001).paused_until, "the wait to be recorded")
    world.restart()
    world.phone.write("still typed")
    desk.recorded("prompts", 1)
    eventually(
        lambda: world.store().one("SELECT count(*) FROM outbox") == 3, "the receipt and the reply to queue"
    )
    assert len(calls) == 1
    world.move_clock(1000)
    world.phone.sees("I got 11 characters")
    assert sum("the news" in text for text in world.bot_texts()) == 1


def test_a_flood_stays_within_the_budget_and_a_card_goes_ahead(world):
    world.output("notify", "\n".join(f"{number:04} " + "x" * 95 for number in range(900)))
    world.gonogo("gate", "Urgent?")
    world.phone.sees("Urgent?")
    assert not any("0899" in text for text in world.bot_texts())
    assert world.api.refusals == []


def test_the_budget_allows_a_burst_then_one_a_second():
    budget = Budget()
    for _ in range(BURST):
        assert budget.delay(100, Purpose.CARD, False) == 0
        budget.spend(100, Purpose.CARD, False)
    assert [budget.delay(100, it, False) for it in (Purpose.CARD, Purpose.NEWS)] == [1, 6]
    budget.note_a_refusal(100)
    for moment, seconds_each in (200, 1.25), (800, 1):
        for _ in range(BURST):
            budget.spend(moment, Purpose.CARD, False)
        assert budget.delay(moment, Purpose.CARD, False) == seconds_each


@hypothesis.given(
    st.lists(st.tuples(st.floats(0, 3), st.sampled_from(Purpose), st.booleans()), min_size=150), st.booleans()
)
@hypothesis.settings(max_examples=20, suppress_health_check=list(hypothesis.HealthCheck))
def test_no_minute_holds_more_than_telegram_takes(wishes, is_group):
    budget, now, calls = Budget(is_group), 0, []
    for pause, purpose, is_edit in wishes:
        now += pause
        if budget.delay(now, purpose, is_edit) <= 0:
            budget.spend(now, purpose, is_edit)
            calls.append((now, is_edit))
            minute = [is_edit for at, is_edit in calls if now - at <= 60]
            assert len(minute) <= (20 if is_group else 60)
            assert sum(minute) <= 20


def test_buttons_come_in_a_new_message_when_edits_have_run_out(world):
    def with_label(wanted):
        def look():
            last = [it for it in phone.bubbles if "Which?" in it.text and it.labels][-1]
            return wanted in last.labels and copy(last)

        return phone.until(look, wanted)

    phone = world.phone
    question = {"question": "Which?", "multiSelect": True, "options": [{"label": "a"}, {"label": "b"}]}
    world.agent().script(("AskUserQuestion", {"questions": [question]}))
    first = card = phone.sees("Which?")
    for turn in range(18):
        phone.tap(card, card.labels[0])
        card = with_label("☐ a" if turn % 2 else "☑ a")
    assert card.id > first.id
    assert card.silent
    eventually(lambda: len(world.cards_with("Which?")) == 1, "the old copies to go")


def test_a_tap_gets_a_toast_and_a_slow_call_delays_no_card(world):
    phone, finish = world.phone, threading.Event()
    intercept(world, "sendMessage", lambda given: "slow" in given["text"] and finish.wait(60))
    world.output("notify", "slow")
    world.gonogo("gate", "Urgent?")
    query = phone.start_tap(phone.sees("Urgent?"), "Approve")
    phone.sees("Approved at")
    assert phone.answer(query) == ""
    assert world.api.toasts[query] in ("You chose Approve.", "One moment…")
    assert not any("slow" in text for text in world.bot_texts())
    finish.set()


def test_a_tap_is_answered_while_telegram_holds_messages_back(world):
    script = world.gonogo("gate", "Deploy?")
    card = world.phone.sees("Deploy?", "Approve")
    fail_first(world, "sendMessage", ApiError(429, "Too Many Requests: retry after 1000", retry_after=1000))
    world.output("notify", "the news")
    eventually(lambda: world.store().chats.get(1001).paused_until, "the wait to be recorded")
    query = world.phone.start_tap(card, "Approve")
    assert "takes no more messages until" in eventually(lambda: world.api.toasts.get(query), "the toast")
    assert world.finish(script)[0] == 0


def test_a_card_whose_file_cannot_be_sent_can_be_denied_and_not_allowed(world):
    desk = world.agent()
    fail_first(world, "sendDocument", *[ApiError(502, "Bad Gateway")] * 4)
    desk.script(("Write", {"file_path": "notes.txt", "content": "a line\n" * 20_000}))
    notice = world.phone.sees("shop · Claude wants to write", "notes.txt could not be uploaded")
    assert notice.labels == ["Deny", "Screen", "Try again"]
    world.phone.tap(notice, "Deny")
    world.phone.sees("Denied at")


def test_a_long_last_reply_lets_answers_go_ahead(world):
    desk = world.agent()
    world.bind()
    world.deliver(desk.scripted(reply="a line of the reply\n" * 5000))
    world.phone.sees("the whole reply")
    world.phone.write("/last")
    world.phone.sees("You: ")
    world.phone.write("/agents")
    world.phone.sees("New agent")
    assert sum("a line of the reply" in text for text in world.bot_texts()) < 20


@pytest.mark.parametrize("lines", [100_000, 500_000])
def test_a_picture_passes_an_upload_and_giving_up_is_told(world, lines):
    phone, finish, tries = world.phone, threading.Event(), []

    def break_off(given):
        tries.append(time.monotonic())
        finish.wait(60)
        raise ApiError(502, "Bad Gateway")

    intercept(world, "sendDocument", break_off)
    world.agent()
    world.bind()
    (world.home / "big.txt").write_text("a line\n" * lines)
    world.output("notify", "", "--file", "big.txt")
    world.deliver("hello")
    phone.write("/screen")
    phone.sees("Refresh")
    finish.set()
    eventually(lambda: len(tries) > 1, "a second try")
    world.move_clock(301)
    phone.sees("big.txt could not be uploaded in 4 tries")


def test_a_card_does_not_wait_behind_a_slow_upload(world):
    finish = threading.Event()
    intercept(world, "sendDocument", lambda _: finish.wait(60))
    (world.home / "big").write_text("x")
    world.output("notify", "", "--file", "big")
    world.gonogo("gate", "Urgent?")
    world.phone.sees("Urgent?")
    assert not any(bubble.file for bubble in world.phone.bubbles)
    finish.set()


def test_secrets_and_the_bot_token_are_masked_before_a_split(world):
    secret = samples.github_token()
    world.output("notify", "x" * 4060 + f".{secret} https://example.invalid/bot{world.api.token}/getMe end")
    world.phone.sees("end")
    assert "".join(world.bot_texts()).count("[masked]") == 2
    assert not any(
        piece in str(world.bot_texts()) for piece in (secret[-8:], secret[4:12], world.api.token[-8:])
    )


def test_a_card_whose_start_is_refused_gets_no_buttons(world):
    fail_first(world, "sendMessage", ApiError(400, "Bad Request: can't parse entities"))
    world.gonogo("gate", "word " * 1500)
    world.phone.sees("Telegram refused a message")
    world.settle()
    assert not any("Approve" in bubble.labels for bubble in world.phone.bubbles)


def test_the_outcome_of_a_deleted_card_comes_as_a_new_message(world):
    world.expected_refusals = ["message to edit not found"]
    world.gonogo("gate", "Ship it?")
    card = world.phone.sees("Ship it?")
    del world.api.bubbles[card.id]
    world.phone.tap(card, "Approve")
    assert world.phone.sees("Approved at").id > card.id


def test_after_a_long_gap_the_chat_says_that_taps_may_be_lost(world):
    world.restart()
    world.settle()
    assert not any("lost" in text for text in world.bot_texts())
    world.kill()
    world.move_clock(151)
    world.boot().phone.sees("Taps in that time may have been lost")


def test_the_menu_has_the_commands_that_apply_and_the_help_fits_a_screen(world):
    def menu():
        return {f"/{it['command']}" for it in world.api.commands}

    assert world.phone.until(menu, "the menu") >= {
        "/status",
        "/inbox",
        "/agents",
        "/help",
        "/bind",
        "/screen",
    }
    assert not menu() & {"/state", "/flip", "/run", "/bug", "/newproject"}
    world.config.write_text("[commands.a]\nargv = ['true']")
    world.phone.until(lambda: "/run" in menu(), "a longer menu")
    world.phone.write("/HELP@gonogo_demo_bot")
    short = world.phone.sees("/bind")
    assert len(short.text) < 400
    world.phone.tap(short, "All commands")
    assert "/flip" not in world.phone.sees(*menu()).text


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        ({"GONOGO_BOT_TOKEN": ""}, "@BotFather"),
        ({"GONOGO_BOT_TOKEN": "not a token"}, "not shaped like"),
        ({"GONOGO_BOT_TOKEN": "123:wrong"}, "refused the bot token"),
        ({"GONOGO_API_URL": "http://127.0.0.1:1"}, "Check the network"),
        ({"GONOGO_API_URL": "127.0.0.1:1"}, "Set it to a server's root"),
    ],
)
def test_a_bad_start_is_one_clear_line(bare, environment, words):
    line = bare.error("run", token=True, env=environment)
    assert words in line
    assert bare.api.token not in line


def test_a_broken_config_stops_the_start(bare):
    bare.config.write_text("[commands.a]\nargv = oops\n")
    assert "line 2" in bare.error("run", token=True)


def test_a_bridge_that_has_worked_before_waits_for_the_network(world):
    world.kill()
    fail_first(world, "getMe", ApiError(502, "Bad Gateway"))
    fail_first(world, "getUpdates", ApiError(502, "Bad Gateway"))
    world.boot().settle()
    assert world.log.read_text().count("Cannot reach") == 1


def test_a_second_bridge_says_why_it_cannot_run(world):
    assert f"pid {world.bridges[0].pid}" in world.error("run", token=True)
    assert "Running as @gonogo_demo_bot, paired" in world.output("status")
    world.bridges[0].terminate()
    assert world.bridges[0].wait(30) == 0


def test_outcomes_leave_edits_for_the_board():
    budget = Budget()
    for second in range(0, 30, 2):
        budget.spend(second, Purpose.OUTCOME, True)
    assert [budget.delay(40, it, True) for it in (Purpose.OUTCOME, Purpose.BOARD)] == [21, 0]


def test_an_answer_to_the_owner_goes_ahead_of_a_long_reply(world):
    world.agent().script(reply="\n\n".join(f"{number:04} " + "x " * 48 for number in range(900)))
    world.phone.sees("0000")
    world.phone.write("/inbox")
    world.phone.sees("Nothing waits")
    assert not any("0899" in text for text in world.bot_texts())
