import re

import pytest

from bot.chat.commands.table import COMMANDS
from bot.demo.sandbox import eventually


def test_the_link_pairs_once_and_is_stored_hashed(bare):
    bare.boot()
    printed = bare.output("pair")
    code = re.search(r"^https://t\.me/gonogo_demo_bot\?start=([\w-]{1,64})$", printed, re.MULTILINE)[1]
    assert "█" in printed
    bare.phone.write(f"/start {code}")
    assert bare.phone.sees("Paired").text.startswith("Paired")
    bare.stranger.write(f"/start {code}")
    bare.settle()
    assert [bubble.from_bot for bubble in bare.stranger.bubbles] == [False]
    assert "Already paired with Owner" in bare.error("pair")
    stored = b"".join(path.read_bytes() for path in (bare.chat_home / "state").glob("*.db*"))
    assert code.encode() not in stored + bare.log.read_bytes()


def test_a_link_can_be_printed_before_the_bridge_has_run(bare):
    assert "No bot token" in bare.error("pair")
    code = re.search(r"start=(\S+)", bare.output("pair", token=True))[1]
    bare.phone.write(f"/start {code}")
    bare.boot().phone.sees("Paired")


def test_a_code_lasts_ten_minutes(bare):
    bare.boot()
    code = bare.pairing_code()
    bare.move_clock(601)
    bare.stranger.write(f"/start {code}")
    store = bare.store()
    eventually(
        lambda: not bare.api.updates and not store.one("SELECT 1 FROM inbox"), "the update to be dropped"
    )
    bare.move_clock(-11)
    bare.phone.write(f"/start {code}")
    bare.phone.sees("Paired")
    assert [bubble.from_bot for bubble in bare.stranger.bubbles] == [False]


def test_a_code_works_only_first_hand_in_a_private_chat(bare):
    bare.boot()
    start = f"/start {bare.pairing_code()}"
    bare.stranger.write("/start wrong")
    bare.stranger.write("/start")
    bare.stranger.write(start, chat={"id": -100, "type": "supergroup"})
    bare.stranger.write(start, forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "x"})
    anonymous = {"id": 1087968824, "is_bot": False, "first_name": "Group"}
    bare.stranger.write(start, **{"from": anonymous, "chat": {"id": anonymous["id"], "type": "private"}})
    bare.phone.write(start)
    bare.phone.sees("Paired")
    assert [bubble.chat for bubble in bare.api.bubbles.values() if bubble.from_bot] == [1001]


def test_everyone_but_the_owner_gets_silence(world):
    script = world.gonogo("gate", "Ship it?")
    card = world.phone.sees("Ship it?")
    for text in ["hello", "/start", *(f"/{name}" for name in COMMANDS)]:
        world.stranger.write(text)
        world.stranger.at(-100).write(text)
    tap = world.stranger.start_tap(card, "Approve")
    world.stranger.write("yes", reply_to=card)
    world.settle()
    assert [text[:6] for text in world.bot_texts()] == ["Paired", card.text[:6], "When a"]
    assert not any(bubble.from_bot for bubble in world.stranger.bubbles + world.stranger.at(-100).bubbles)
    assert world.api.answers[tap] is None
    assert script.poll() is None


def test_the_owners_edits_and_forwards_do_not_act(world):
    desk = world.agent()
    world.bind()
    world.api._allowed.append("edited_message")
    world.api.push("edited_message", world.api.add(1001, False, text="edited").as_message())
    world.phone.write("forwarded", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "x"})
    world.phone.sees("forwarded message is never acted on")
    world.deliver("mine")
    assert desk.recorded("prompts", 1) == ["mine"]


@pytest.mark.parametrize("running", [True, False])
def test_unpair_tells_the_old_owner_who_then_gets_silence(world, running):
    world.settle()
    if not running:
        world.kill()
    assert "They were told" in world.output("unpair", token=True)
    world.phone.sees("Unpaired")
    if not running:
        world.boot()
    world.phone.write("/status")
    world.stranger.write(f"/start {world.pairing_code()}")
    world.stranger.sees("Paired")
    assert world.bot_texts()[-1].startswith("Unpaired")
    assert [entry["decision"] for entry in world.audit()] == ["Paired", "Unpaired", "Paired"]


def test_a_prompt_from_before_the_pairing_arrives_after_it(bare):
    bare.boot()
    desk = bare.agent()
    desk.enter("build it")
    desk.shows("proceed?")
    assert "No phone is paired" in bare.error("gate", "Ship it?")
    bare.pair()
    bare.phone.tap(bare.phone.sees("wants to run"), "Allow")
    bare.phone.sees("The build is done")


def test_wrong_guesses_lock_out_only_the_guesser(bare):
    bare.boot()
    start = f"/start {bare.pairing_code()}"
    for text in [*(f"/start guess{number}" for number in range(5)), start]:
        bare.stranger.write(text)
    bare.phone.write(start)
    bare.phone.sees("Paired")
    assert not any(bubble.from_bot for bubble in bare.stranger.bubbles)
