import json
import os
import shlex
import signal

import psutil
import pytest

from bot.demo.sandbox import eventually
from tests.support.world import Desk


@pytest.fixture
def desk(world):
    desk = world.agent()
    assert world.bind().text.startswith("Bound to shop")
    return desk


@pytest.fixture
def in_shell(world):
    """An agent that was started from an interactive shell, by a wrapper script."""
    (world.home / "wrapper").write_text(f"{shlex.join(world.scripted_agent())}\ntrue\n")
    pane = world.open_pane(["env", "PS1=ready>", "bash", "--norc"], world.home / "shop")
    desk = Desk(world, pane, world.home / "shop")
    desk.shows("ready>")
    desk.enter("sh ../wrapper")
    desk.shows("❯")
    world.bind(pane.pane_id)
    return desk


def test_text_arrives_exactly_and_in_order(world, desk):
    texts = [
        "-R",
        "a;",
        "Enter",
        "#{pane_id} #(touch x) $(touch x)",
        "one\n\n\ttwo\nthree",
        "ünï 😀 日本",
        "x" * 4096,
    ]
    with world.api.changed:
        sent = [world.phone.write(text) for text in texts]
    assert desk.recorded("prompts", len(texts)) == texts
    world.phone.until(lambda: all(bubble.reaction == "👍" for bubble in sent), "the receipts")


def test_controls_cannot_end_the_paste_and_unknown_commands_pass(world, desk):
    for text in ["a\x1b[201~\rb\x03", "/compact now", "//status"]:
        world.deliver(text)
    assert desk.recorded("prompts", 3) == ["a[201~\nb", "/compact now", "/status "]


def test_copy_mode_and_synchronized_panes_change_nothing(world, desk):
    neighbour = desk.pane.split(shell=f"cat > {world.home}/leaked")
    desk.pane.cmd("set", "-w", "synchronize-panes", "on")
    desk.pane.cmd("copy-mode")
    world.deliver("one\ntwo")
    assert desk.recorded("prompts", 1) == ["one\ntwo"]
    assert desk.pane.cmd("display", "-p", "#{pane_synchronized}").stdout == ["1"]
    desk.pane.cmd("set", "-w", "synchronize-panes", "off")
    neighbour.cmd("send-keys", "end", "Enter")
    assert eventually(lambda: (world.home / "leaked").read_bytes(), "the neighbour") == b"\x1b[4~\n"


def test_with_no_binding_the_offer_is_bind_and_send(world):
    desk = world.agent()
    world.phone.write("first")
    world.phone.write("second")
    notice = world.phone.sees("no agent gets your messages here yet", "first", "second")
    assert notice.labels == ["Send to shop", "Discard"]
    world.phone.tap(notice, "Send to shop")
    assert "already" in world.phone.tap(notice, "Send to shop")
    assert desk.recorded("prompts", 2) == ["first", "second"]
    assert world.phone.sees("Sent.", on=notice).labels == []


def test_an_old_message_is_held_until_sent_or_discarded(world, desk):
    phone = world.phone
    phone.write("stale", age=125)
    notice = phone.sees("over 2 minutes old", "stale")
    assert notice.labels[:2] == ["Send", "Discard"]
    phone.tap(notice, "Discard")
    assert "already" in phone.tap(notice, "Send")
    phone.write("late but wanted", age=125)
    phone.tap(phone.sees("Held", "late but wanted"), "Send")
    phone.write("recent", age=90)
    assert desk.recorded("prompts", 2) == ["late but wanted", "recent"]


def test_the_lease_ends_after_two_idle_hours(world, desk):
    for text in ("one", "two"):  # each use starts the two hours again
        world.move_clock(7100)
        world.deliver(text)
    world.move_clock(7201)
    world.phone.write("three")
    notice = world.phone.sees("over 2 hours ago", "Send", "Discard")
    assert desk.recorded("prompts", 2) == ["one", "two"]
    world.phone.tap(notice, "Send")
    assert desk.recorded("prompts", 3)[-1] == "three"


def test_text_under_a_dialog_is_sent_after_it_or_becomes_the_reason(world, desk):
    phone = world.phone
    world.deliver("build it")
    card = phone.sees("wants to run")
    phone.write("1")
    notice = phone.sees("waiting for an answer")
    phone.tap(notice, "Send")
    phone.sees("Will be sent", on=notice)
    phone.write("use make")
    phone.tap(phone.sees("Held", "use make"), "Deny with this reason")
    phone.sees("Denied at", "Reason: use make", on=card)
    phone.sees("Understood: use make")
    assert desk.recorded("prompts", 2) == ["build it", "1"]
    assert not (desk.folder / "build").exists()


def test_a_dialog_with_no_hook_and_a_draft_both_hold_text(world, desk):
    (world.home / ".claude/settings.json").write_text("{}")
    world.deliver("build it")  # the receipt here is the screen's
    desk.shows("proceed?")
    world.phone.write("1")
    world.phone.tap(world.phone.sees("waiting for an answer"), "Discard")
    card = world.phone.sees("Claude asks", "mkdir -p build && touch build/ok", "Allow", "Deny")
    desk.press("2", "d", "r", "a", "f", "t")
    desk.shows("draft")
    world.phone.write("hello")
    world.phone.sees("has a draft")
    world.phone.sees("Answered at the desk", on=card)
    assert "hello" not in desk.screen()
    assert not (desk.folder / "build").exists()


def test_released_text_waits_for_its_own_agent_only(world, desk):
    other = world.agent("blog")
    desk.press("x")
    desk.shows("❯\xa0x")
    world.phone.write("for the shop")
    notice = world.phone.sees("has a draft")
    world.phone.tap(notice, "Send")
    world.bind("blog")
    world.deliver("for the blog")
    assert (desk.recorded("prompts"), other.recorded("prompts", 1)) == ([], ["for the blog"])
    desk.press("C-u")
    assert desk.recorded("prompts", 1) == ["for the shop"]


def test_a_reply_to_another_agents_message_is_not_typed_to_the_bound_one(world, desk):
    other = world.agent("blog")
    other.wake("hello")
    world.phone.write("go on", reply_to=world.phone.sees("blog · Claude"))
    assert (other.recorded("prompts", 2), desk.recorded("prompts")) == (["hello", "go on"], [])


def test_nothing_is_typed_into_the_shell_that_an_agent_leaves(world, in_shell):
    world.deliver("hello")
    world.phone.sees("I got")
    in_shell.press("C-d")
    eventually(
        lambda: "bash" in in_shell.pane.cmd("display", "-p", "#{pane_current_command}").stdout, "the shell"
    )
    world.phone.write("touch escaped")
    assert world.phone.sees("Held", "touch escaped").labels == ["New agent", "Discard"]
    world.phone.sees("shop has ended, so your messages")
    world.phone.write(f"/bind {in_shell.pane.pane_id}")
    world.phone.sees("No agent is running")
    assert "escaped" not in in_shell.screen()


def test_nothing_is_typed_while_the_agent_is_suspended(world, in_shell):
    os.killpg(psutil.Process(int(in_shell.pane.pane_pid)).children()[0].pid, signal.SIGSTOP)
    in_shell.shows("Stopped")
    world.phone.write("touch escaped")
    world.phone.sees("is suspended")
    world.phone.write("/bind shop")
    world.phone.sees("Only fg at the desk")
    assert "escaped" not in in_shell.screen()
    world.restart()
    in_shell.enter("fg")
    eventually(lambda: "shop" in world.output("status"), "the agent to be back")
    world.phone.write("/agents")
    world.phone.sees("shop · Claude", "gets your messages")
    assert not any("has ended" in text for text in world.bot_texts())


def test_a_new_agent_in_the_same_pane_does_not_inherit_the_binding(world, desk):
    world.settle()
    world.kill()
    desk.pane.cmd("respawn-pane", "-k", shlex.join(world.scripted_agent()))
    desk.shows("❯")
    world.phone.write("for the old one")
    world.boot().phone.sees("Held", "Send to shop")
    assert desk.recorded("prompts") == []


def test_agents_have_their_own_names_and_keep_them(world):
    first = world.agent("a/shop")
    world.bind()
    second = world.agent("b/shop")
    world.phone.write("/bind")
    assert world.phone.sees("Which agent?").labels == ["shop · Claude", "shop-2 · Claude"]
    first.pane.kill()
    world.phone.sees("shop has ended")
    world.restart()
    world.phone.write("/agents")
    world.phone.tap(world.phone.sees("shop-2 · Claude · idle", "~/b/shop"), "Bind shop-2")
    world.deliver("hello")
    assert second.recorded("prompts", 1) == ["hello"]
    world.phone.write("/unbind")
    world.phone.write("not for it")
    world.phone.sees("no agent gets your messages here yet")


def test_a_failed_listing_ends_no_binding(world, desk):
    socket = world.home / f"tmux-{os.getuid()}"
    socket.chmod(0o777)  # tmux then refuses to use it
    assert "tmux" in json.loads(world.output("status", "--json"))["trouble"][0]
    socket.chmod(0o700)
    world.deliver("still bound")
    assert not any("ended" in text for text in world.bot_texts())


def test_a_message_does_not_overtake_the_tap_before_it(world):
    phone, shop, blog = world.phone, world.agent(), world.agent("blog")
    world.bind()
    phone.write("/bind")
    choice = phone.sees("Which agent?")
    with world.api.changed:  # so that one poll brings both
        phone.start_tap(choice, "blog · Claude")
        phone.write("meant for blog")
    assert blog.recorded("prompts", 1) == ["meant for blog"]
    assert not shop.recorded("prompts")


def test_held_text_goes_to_the_first_agent_that_is_tapped(world):
    phone, shop, blog = world.phone, world.agent(), world.agent("blog")
    phone.write("hello")
    notice = phone.sees("Held", "Send to shop", "Send to blog")
    with world.api.changed:
        phone.start_tap(notice, "Send to shop")
        second = phone.start_tap(notice, "Send to blog")
    phone.answer(second)
    phone.write("and this")
    assert shop.recorded("prompts", 2) == ["hello", "and this"]
    assert not blog.recorded("prompts")
