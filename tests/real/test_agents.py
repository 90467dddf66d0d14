"""What must hold for each of the three real agents."""

import json
import re
from io import BytesIO

import pytest
from PIL import Image

from bot.demo.sandbox import eventually
from bridge.agents.state.prompts import DISPLACED
from tests.real import agents

NAMES = ["claude", "codex", "gemini"]
every_agent = pytest.mark.parametrize("name", NAMES)


def bound(world, model, name, *arguments, **options):
    desk = agents.start(world, model, name, *arguments, **options)
    world.bind()
    return desk


@every_agent
@pytest.mark.parametrize("size", [(140, 40), (44, 30)], ids=["wide", "narrow"])
def test_allow_deny_a_question_and_a_reply(world, model, name, size):
    phone, title = world.phone, name.capitalize()
    desk = bound(world, model, name, size=size)
    long_command = (
        f"echo {' '.join(f'word{number}' for number in range(82))} | cat && touch allowed && rm -rf build"
    )
    world.deliver(f"do-shell {long_command}")
    card = phone.sees(f"shop · {title} wants to run", long_command, "Deny")
    assert card.labels[:2] == ["Allow", "Deny"]
    desk.shows_dialog()
    for text in ("okay wait", "use 1 thing"):
        phone.write(text)
    phone.tap(phone.sees("Held", "waiting for an answer", "use 1 thing"), "Discard")
    assert not (desk.folder / "allowed").exists()
    assert not re.search("okay wait|1 thing", desk.screen())
    assert phone.tap(card, "Allow") == ""
    phone.sees(f"shop · {title}\n", "Done:")
    assert (desk.folder / "allowed").exists()

    world.deliver("do-shell touch denied")
    card = phone.sees("wants to run", "touch denied", "Deny")
    assert phone.tap(card, "Deny") == ""
    assert "but" not in phone.sees("Denied at", on=card).text

    world.deliver("do-ask")
    card = phone.sees("asks", "Which database?", "MySQL")
    assert card.labels[:3] == ["PostgreSQL", "SQLite", "MySQL"]
    phone.tap(card, "SQLite")
    if name == "codex":  # this model's questions do not block, and a message answers them
        eventually(lambda: model.prompts[-1] == "Which database? SQLite", "the answer")
        phone.sees("Received")
    else:
        phone.sees("Done:", "SQLite")

    world.deliver("one\ntwo\nthree")
    phone.sees("Received 13 characters")
    assert not (desk.folder / "denied").exists()
    world.settle()
    assert [it["state"] for it in world.audit()][2:] == ["done"] * 3


@every_agent
def test_each_prompt_gets_its_own_card_and_an_edit_its_diff(world, model, name):
    phone, desk = world.phone, bound(world, model, name)
    world.deliver("do-thrice")
    first = phone.sees("echo x >> twice.txt", "Deny")
    phone.tap(first, "Allow")
    second = phone.sees("echo x >> twice.txt", "Deny")
    assert "closed" in phone.tap(first, "Allow")
    assert (second.id != first.id, (desk.folder / "twice.txt").read_text()) == (True, "x\n")
    phone.tap(second, "Allow")
    phone.tap(phone.sees("touch third.txt", "Deny"), "Allow")
    phone.sees("Done:")
    assert (desk.folder / "twice.txt").read_text() == "x\nx\n"

    world.deliver("do-both")
    phone.tap(phone.sees("touch one.txt", "Deny"), "Allow")
    while phone.tap(phone.sees("touch two.txt", "Deny"), "Allow"):
        continue  # Gemini may have shown this one first for a moment, and that card is withdrawn
    phone.sees("Done:")

    world.deliver("do-edit")
    card = phone.sees("wants to edit", "app.py", "Deny")
    assert re.search(r"- ?PRICE = 10\n(1 )?\+ ?PRICE = 12", card.text)
    phone.tap(card, "Always…")
    phone.tap(phone.sees("This also grants", on=card), "Yes, grant this")
    phone.sees("Done:")
    assert (desk.folder / "app.py").read_text() == "PRICE = 12\n"
    # Gemini may show its parallel calls in the wrong order for a moment.
    assert [it["state"] for it in world.audit() if it["outcome"] != DISPLACED][2:] == ["done"] * 6


@every_agent
def test_a_prompt_from_before_the_start_a_restart_and_a_desk_answer(bare, model, name):
    world, phone = bare, bare.phone
    first_prompt = ["-i"] * (name == "gemini") + ["do-shell touch early"]
    trust = ["--dangerously-bypass-hook-trust"] * (name == "codex")
    desk = agents.open_desk(world, [agents.PROGRAMS / name, *trust, *first_prompt], model.folder)
    desk.shows_dialog()
    world.boot().pair()
    card = phone.sees("asks", "touch early", "Allow", "Deny")
    world.settle()
    world.restart()
    assert phone.tap(card, "Allow") == ""
    phone.sees("Done:")
    assert (desk.folder / "early").exists()

    world.bind()
    world.deliver("do-shell touch later")
    card = phone.sees("wants to run", "touch later", "Deny")
    world.settle()
    world.restart()
    assert phone.tap(card, "Allow") == ""
    phone.sees("Done:")

    world.deliver("do-shell touch desk")
    card = phone.sees("wants to run", "touch desk", "Deny")
    desk.answer("1")
    phone.sees("Answered at the desk", on=card)


@every_agent
def test_text_and_files_arrive_as_written_and_quotes_open_no_card(world, model, name):
    agents.switch_the_mod_off(world)
    phone, desk = world.phone, bound(world, model, name, size=(60, 40))
    for text in ["!touch escaped", "costs $HOME", "ends with \\", "ünï 😀 日本語"]:
        world.deliver(text)
        phone.sees("Received")
        assert model.prompts[-1].strip() == text
    assert not (desk.folder / "escaped").exists()
    for size in (1022, 1023, 3000):
        text = ("word " * 600)[: size - 1] + "."
        world.deliver(text)
        phone.sees("Received")
        assert re.sub("</?pasted_content.*", "", model.prompts[-1]).strip() == text

    desk.paste("half a thought", enter=False)
    desk.press("Home")
    phone.write("hello")
    phone.tap(phone.sees("Held", "has a draft"), "Discard")
    desk.press("End", "C-u")
    eventually(lambda: "half a thought" not in desk.screen(), "an empty box")

    world.deliver("do-quote")
    phone.sees("It looks like this")
    picture = BytesIO()
    Image.new("RGB", (40, 40)).save(picture, "JPEG")
    phone.attach("photo", picture.getvalue(), caption="fix this")
    if name == "gemini":
        phone.tap(phone.sees("outside your workspace", "Deny"), "Allow")
    eventually(
        lambda: (
            "fix this" in json.dumps(model.requests[-1]) and "photo.jpg" in json.dumps(model.requests[-1])
        ),
        "the photo",
    )
    assert [it["decision"] for it in world.audit()][2:] == ["Allowed"] * (name == "gemini")


@every_agent
def test_a_failure_is_retried_and_stop_jumps_the_queue(world, model, name):
    phone, desk = world.phone, bound(world, model, name)
    world.deliver("do-fail")
    failure = phone.sees(f"{name.capitalize()} failed", "bad_key [a*b <x>", "Retry")
    model.mended = True
    phone.tap(failure, "Retry")
    phone.tap(failure, "Retry")
    phone.sees("Received 7 characters")

    world.deliver("do-shell touch began; sleep 600")
    phone.tap(phone.sees("wants to run", "Deny"), "Allow")
    eventually((desk.folder / "began").exists, "the command")
    if name != "claude":  # which would queue it by itself
        phone.write("and then this")
        notice = phone.sees("Will be sent", "is still working")
    phone.write("/stop")
    phone.sees("Interrupted shop")
    if name != "claude":
        phone.tap(phone.sees("Held: you interrupted", on=notice), "Discard")
    world.deliver("still there?")
    phone.sees("Received 12 characters")
    assert "and then this" not in model.prompts


@every_agent
def test_mode_model_compact_end_and_resume(world, model, name):
    phone, desk = world.phone, agents.start(world, model, name, size=(80, 40))
    panel = world.panel(world.bind())
    world.deliver("remember the first words")
    phone.sees("Received")
    phone.tap(panel, "Compact")
    assert phone.sees("now shows").kind == "photo"

    phone.tap(panel, "Model")
    card = phone.sees("asks", "odel", "Cancel")
    phone.tap(card, "Cancel")
    assert "but" not in phone.sees("Cancelled at", on=card).text

    phone.tap(panel, "Mode")
    card = phone.sees("mode", "Plan", "Cancel")
    assert all(label.endswith("…") for label in card.labels if re.match("Accept|Auto", label))
    phone.tap(card, "Plan")
    phone.sees("It is in Plan mode", on=card)
    world.deliver("do-plan")
    card = phone.sees("has a plan", "1. Add a discount field to the cart.")
    approve = {
        "claude": "Approve",
        "codex": "Yes, implement this plan",
        "gemini": "Yes, manually accept edits",
    }
    phone.tap(card, approve[name])
    assert "but" not in phone.sees(" at ", on=card).text
    phone.sees("Received" if name == "codex" else "Done:")
    assert not re.search("accept edits on|auto-accept", desk.screen())
    assert [text for text in world.bot_texts() if re.search("by itself|no reply", text)] == []

    phone.tap(panel, "End")
    phone.tap(phone.sees(f"end {name.capitalize()}?"), "Approve")
    phone.tap(phone.sees("shop has ended", "Resume"), "Resume")
    phone.tap(phone.sees("resume", "Approve"), "Approve")
    phone.sees("Bound to shop")
    if name == "codex":  # this time it starts with no flag that skips the question
        card = phone.sees("Hooks need review")
        phone.tap(card, "Trust all and continue…")
        phone.tap(phone.sees("This also grants", on=card), "Yes, grant this")
    phone.write("back again")
    eventually(lambda: model.prompts[-1] == "back again", "the text")
    assert "do-plan" in json.dumps(model.requests[-1])
    assert desk.pane.pane_id not in world.output("status")


@every_agent
def test_new_takes_one_tap(world, model, name):
    phone, blog = world.phone, world.home / "blog"
    agents.start(world, model, "claude", folder=blog)
    phone.sees("Nobody needs you")
    phone.write(f"/new blog {name} update; --help #{{x}}")
    phone.tap(phone.sees(f"start {name.capitalize()}?", "update; --help"), "Approve")
    if name == "codex":
        phone.tap(phone.sees("Hooks need review"), "Continue without trusting (hooks won't run)")
    phone.sees("Bound to blog-2")
    eventually(lambda: model.prompts == ["update; --help #{x}"], "the prompt")


def test_several_questions_to_gemini(world, model):
    phone, _ = world.phone, bound(world, model, "gemini")
    world.deliver("do-askmany")
    card = phone.sees("(1 of 3) Which database?")
    phone.tap(card, "MySQL")
    card = phone.sees("☐ Card", on=card)
    for label in ("☐ Card", "☐ Voucher", "Done"):
        phone.tap(card, label)
    phone.write("Corner shop", reply_to=phone.sees("(3 of 3)", on=card))
    phone.sees("Done:", "MySQL", "Card, Voucher", "Corner shop")


def test_codex_s_blocking_questions_and_twenty_messages_in_a_row(world, model):
    agents.start(world, model, "codex", "-m", "gpt-5.5")
    phone, panel = world.phone, world.panel(world.bind())
    with world.api.changed:
        sent = [phone.write("go on") for _ in range(20)]
    for bubble in sent:
        phone.until(lambda bubble=bubble: bubble.reaction, "a receipt")
    phone.until(lambda: sum("Received 5" in it.text for it in phone.bubbles) == 20, "20 replies")
    assert model.prompts == ["go on"] * 20

    phone.tap(panel, "Mode")
    phone.tap(phone.sees("Default mode"), "Plan")
    phone.sees("It is in Plan mode")
    world.deliver("do-asktwo")
    card = phone.sees("(1 of 2) Which database?")
    phone.write("DuckDB please", reply_to=card)
    phone.tap(phone.sees("(2 of 2)", on=card), "Store")
    phone.sees("Done:", "DuckDB please", "Store")


def test_two_codexes_in_one_folder_under_the_shared_daemon(world, model):
    phone, config = world.phone, world.home / ".codex/config.toml"
    config.write_text(config.read_text().replace("daemon_auto_start = false", "daemon_auto_start = true"))
    (world.home / "wrapper").write_text(f"{agents.PROGRAMS}/codex\n")
    assert "trust" in world.output("hooks", "install")
    first = agents.open_desk(world, ["sh", world.home / "wrapper"], model.folder)
    card = phone.sees("Hooks need review")
    phone.tap(card, "Trust all and continue…")
    phone.tap(phone.sees("This also grants", on=card), "Yes, grant this")
    first.shows("for shortcuts")
    assert "trust" not in world.output("hooks", "install")
    second = agents.open_desk(world, [agents.PROGRAMS / "codex"], model.folder)
    second.shows("for shortcuts")

    second.paste("do-wait do-shell touch second")
    world.wait_for_the_turn("touch second")
    eventually(lambda: "daemon" in world.agents()[1]["reach"], "its thread to be tied to its pane")
    world.leave_the_desk()
    model.go_on.set()
    card = phone.sees("shop-2 · Codex wants to run", "touch second")
    world.bind("shop")
    world.deliver("do-shell touch first")
    phone.tap(phone.sees("shop · Codex wants to run", "touch first"), "Allow")
    phone.sees("shop · Codex\n", "Done:")
    assert not (model.folder / "second").exists()
    phone.tap(card, "Allow")
    phone.sees("shop-2 · Codex\n", "Done:")
    assert "app-server" in str([it.cmdline() for it in first.processes()])


@every_agent
def test_with_no_hooks_the_screen_is_read_at_any_width(world, model, name):
    world.output("hooks", "uninstall")
    phone, desk = world.phone, bound(world, model, name)
    for width in (39, 67, 113, 201):
        desk.pane.cmd("resize-window", "-x", width, "-y", 45)
        world.deliver(f"do-quote at {width}")
        eventually(lambda width=width: f"do-quote at {width}" in model.prompts, "the prompt")
        desk.shows("Overwrite it?")
        world.deliver(f"do-shell touch at-{width} && echo made at {width} columns")
        card = phone.sees("asks", f"at-{width}", "Allow", "Deny")
        assert f"touchat-{width}&&echomadeat{width}columns" in "".join(card.text.split())
        phone.tap(card, "Allow")
        eventually((desk.folder / f"at-{width}").exists, "the command")
        phone.until(
            lambda card=card: "now shows" in "".join(it.text for it in phone.bubbles if it.id > card.id),
            "the end",
        )

        desk.paste("a draft", enter=False)
        phone.write("hello")
        phone.tap(phone.sees("Held", "has a draft"), "Discard")
        desk.press("C-u")
    assert [it["decision"] for it in world.audit()][2:] == ["Allowed"] * 4


def test_a_turn_rings_once_at_its_real_end(world, model):
    """Each speaks, and then runs a silent tool for a minute. Claude goes on to 40 calls, and a sub-agent."""
    phone, names = world.phone, ["shop", "shop-2", "shop-3"]

    def rings(after):
        return [
            it.text.split("\n")[0] for it in phone.bubbles if it.id > after and it.from_bot and not it.silent
        ]

    cards = []
    for name, short in zip(NAMES, names, strict=True):
        agents.start(world, model, name)
        world.bind(short)
        world.deliver(f"do-shell touch {name}; sleep 61")
        cards.append(phone.sees(f"{short} · ", "wants to run", "Deny"))
    for card in cards:
        phone.tap(card, "Allow")
        phone.sees("Allowed at", on=card)
    world.put_the_phone_down()
    with world.api.changed:
        world.api.changed.wait_for(lambda: sum("Done:" in text for text in world.bot_texts()) == 3, 150)
    assert sorted(it for it in rings(0) if " · " in it and "wants" not in it) == [
        "shop · Claude",
        "shop-2 · Codex",
        "shop-3 · Gemini",
    ]

    def replies(after):
        return [it for it in phone.bubbles if it.id > after and it.text.startswith("shop · Claude\n")]

    start = world.bind("shop").id
    world.deliver("do-many")
    phone.until(lambda: replies(start), "the answer")
    world.settle()
    assert len([it for it in phone.bubbles if it.id > start and it.text.startswith("shop ")]) == 1

    world.deliver("do-subagent")
    card = phone.sees("sub-agent wants to run")
    first = phone.sees("shop · Claude\n", "Done: Async agent")
    assert [key for key in world.store().unread.every() if key.startswith("agent:")] == []  # no ring is owed
    phone.tap(card, "Allow")
    [last] = phone.until(lambda: replies(first.id), "the real end")
    assert "I will see to it." not in last.text  # that came with the first
    assert len([key for key in world.store().unread.every() if key.startswith("agent:")]) == 1
