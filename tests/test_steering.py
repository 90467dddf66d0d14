"""Agents with no hooks, the key toolbar, and starting agents."""

import shutil
import sys

import pytest

from bot.demo.sandbox import eventually
from tests.support.world import HERE, Desk


@pytest.fixture
def plain(bare):
    """An agent that only config.toml makes known, on the bridge's PATH, and bound."""
    program = bare.home / "bin/plain"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\n{(HERE / 'plain_agent.py').read_text()}")
    program.chmod(0o755)
    bare.env["PATH"] = f"{program.parent}:{bare.env['PATH']}"
    bare.config.write_text('keys = ["x", "Enter", "Up"]\n[agents.plain]\n')
    desk = Desk(bare, bare.open_pane([program], bare.home / "shop"), bare.home / "shop")
    desk.shows("plain>")
    bare.boot().pair()
    bare.bind()
    return desk


def test_questions_on_a_line_become_cards_and_quoted_ones_do_not(bare, plain):
    phone = bare.phone
    bare.deliver("quote")
    phone.sees("shop · Plain now shows")
    bare.deliver("confirm, in a message so long that it fills most of the line")
    first = phone.sees("Plain asks", "rm -r build\nRun this? [y/N]")
    assert first.labels == ["Yes", "No", "Screen"]
    phone.write("yes please")
    phone.tap(phone.sees("Held", "waiting for an answer"), "Discard")
    phone.tap(first, "Yes")
    second = phone.sees("Plain asks", "No", "Screen")
    assert "closed" in phone.tap(first, "Yes")
    phone.tap(second, "No")
    assert plain.recorded("answers", 2) == [[None], ["y", "n"]]

    bare.deliver("key")  # no Enter may follow the key into the next question
    phone.tap(phone.sees("Overwrite notes.txt?", "Screen"), "Yes")
    phone.tap(phone.sees("Which one?", "red", "Screen"), "green")
    assert plain.recorded("answers", 3)[-1] == ["y", "2"]
    assert [entry["state"] for entry in bare.audit()][2:] == ["done"] * 4


def test_an_unknown_blocked_screen_comes_with_guarded_keys(bare, plain):
    phone = bare.phone
    phone.write("!ls")
    phone.tap(phone.sees("Held", "in a shell"), "Discard")
    bare.deliver("two\nlines")
    assert plain.recorded("answers", 1) == [["two lines"]]
    bare.deliver("secret")
    toolbar = phone.sees("is blocked on this screen")
    assert (toolbar.kind, toolbar.labels) == ("photo", ["x", "Enter", "↑", "Refresh"])
    assert (phone.tap(toolbar, "x"), phone.tap(toolbar, "Enter")) == ("", "")
    assert plain.recorded("answers", 2)[-1] == ["x"]
    assert "no key was pressed" in phone.tap(toolbar, "x")
    bare.deliver("secret")
    toolbar = phone.sees("is blocked on this screen")
    plain.press("Enter")

    bare.deliver("confirm")
    phone.sees("Run this?", "Screen")
    assert phone.tap(toolbar, "Enter") == ""  # on a known dialog, only its card answers
    eventually(lambda: bare.api.bubbles[toolbar.id].labels == ["Refresh"], "the keys to go")
    assert "[y/N]\n" not in plain.screen().rstrip()


def test_a_screen_that_asks_is_caught_while_it_moves(bare, plain):
    bare.deliver("spin")
    bare.phone.sees("is blocked on this screen")
    bare.move_clock(31)
    assert not bare.phone.sees("Unread: shop").silent
    assert [agent["state"] for agent in bare.agents()] == ["waiting"]
    bare.settle()
    assert sum("is blocked" in text for text in bare.bot_texts()) == 1


def test_a_stop_that_shows_no_effect_is_not_called_an_interruption(bare, plain):
    bare.deliver("deaf")
    bare.phone.write("/stop")
    bare.phone.sees("whether it worked is unknown")
    assert not any("Interrupted" in text for text in bare.bot_texts())


def test_only_the_draft_that_was_shown_is_cleared(world):
    phone, desk = world.phone, world.agent()
    world.bind()
    desk.paste("half a thought", enter=False)
    phone.write("from the phone")
    held = phone.sees("Its draft:\nhalf a thought", "Clear and send")
    desk.paste(", and the rest", enter=False)
    phone.tap(held, "Clear and send")
    held = phone.sees("half a thought, and the rest", "Clear and send")
    desk.shows("half a thought, and the rest")
    phone.tap(held, "Clear and send")
    assert desk.recorded("prompts", 1) == ["from the phone"]


def test_new_starts_in_a_fresh_worktree_and_an_ended_agent_comes_back(bare, plain):
    phone, folder = bare.phone, bare.home / "a #(touch x) b;"
    folder.mkdir()
    bare.run("git", "init", "-q", cwd=folder)
    bare.run(
        "git", "-c", "user.name=a", "-c", "user.email=a@b.c", "commit", "-qm.", "--allow-empty", cwd=folder
    )
    bare.open_pane([bare.home / "bin/plain"], bare.home).cmd(
        "respawn-pane", "-k", "-c", f"{folder}/".replace("#", "##")
    )
    phone.sees("a-#(touch-x)-b;")  # on the board
    phone.write("/new")
    phone.tap(phone.sees("In which project?", "shop"), "a-#(touch-x)-b;")
    if any(map(shutil.which, ("claude", "codex", "gemini"))):
        phone.tap(phone.sees("Which agent?"), "Plain")
    phone.tap(phone.sees("start Plain?"), "Reject")
    phone.write("/new a-#(touch-x)-b; plain Fix the login bug; rm $HOME")
    card = phone.sees("start Plain?\nFix the login bug; rm $HOME\nplain")
    assert card.labels == ["Approve", "Reject", "In a fresh worktree"]
    phone.tap(card, "In a fresh worktree")
    eventually(
        lambda: not bare.store().one("SELECT 1 FROM leases WHERE lease LIKE '%\"shop\"%'"),
        "the old binding to end",
    )
    panel = bare.panel(phone.sees("Bound to a-#(touch-x)-b;-fix-the-login-bug"))
    tree = Desk(bare, None, folder.with_name(f"{folder.name}-fix-the-login-bug"))
    assert tree.recorded("answers", 1) == [["Fix the login bug; rm $HOME"]]
    assert bare.run("git", "branch", "--show-current", cwd=tree.folder) == "fix-the-login-bug\n"

    assert not {"Mode", "Model", "Compact"} & set(panel.labels)
    phone.tap(panel, "End")
    phone.tap(phone.sees("end Plain?"), "Approve")
    phone.tap(phone.sees("has ended, so your messages"), "Resume")
    phone.tap(phone.sees("start Plain?", "-login-bug", "Reject"), "Approve")
    phone.sees("Bound to a-")
    bare.deliver("again")
    assert tree.recorded("answers", 2)[-1] == ["again"]
    assert not list(bare.home.rglob("x"))


def test_a_window_that_is_made_again_reconnects_in_one_tap(world):
    phone, first = world.phone, world.agent("api")
    world.agent("blog")
    world.bind("api")
    first.pane.kill()
    phone.sees("api has ended", "Resume")
    again = world.agent("api")
    phone.write("hello")
    phone.tap(phone.sees("It can go to api"), "Send to api")
    assert again.recorded("prompts", 1) == ["hello"]

    pane_id = again.pane.pane_id
    world.restart_tmux()
    phone.sees("api has ended", "Resume")
    successors = [world.agent(name) for name in ("blog", "a/api", "b/api")]
    assert successors[-1].pane.pane_id == pane_id
    phone.write("for the old one")
    labels = phone.sees("Held", "for the old one").labels
    assert labels == ["Send to api", "Send to api-2", "Discard"]
    assert [desk.recorded("prompts") for desk in successors] == [[], [], []]


def test_a_secret_that_wraps_in_a_draft_is_masked(world):
    desk, password = world.agent(), "k3Zq8WmPv0Lr5TnXy2Hd"
    world.bind()
    desk.paste(f"postgres://{'a' * 55}:{password}@db/shop is the one that we use", enter=False)
    world.phone.write("hello")
    held = world.phone.sees("Its draft")
    assert "is the one" in held.text
    assert not any(part in held.text for part in (password[:6], password[-6:]))
