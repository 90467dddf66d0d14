"""A real agent's turn is reviewed and undone."""

import pytest

from bot.demo.sandbox import eventually
from tests.real.stage import Stage
from tests.support.projects import commit, repository

CHANNELS = [("claude", True), ("claude", False), ("codex", True), ("codex", False), ("gemini", False)]


@pytest.mark.parametrize(("name", "has_protocol"), CHANNELS)
def test_its_edit_and_its_command_are_undone(world, model, name, has_protocol):
    phone, stage, app = world.phone, Stage(world, model, name, has_protocol), model.folder / "app.py"
    world.run("git", "add", "-A", cwd=repository(world, "shop"))
    commit(world, model.folder, "First")
    stage.start()
    stage.bind()

    def allow_and_propose(number, line):
        eventually(lambda: len(list(world.home.glob("**/refs/tags/*-before"))) == number, "a snapshot")
        model.go_on.set()
        phone.tap(phone.sees("wants to", "Deny"), "Allow")
        review = phone.sees(line, "Undo")
        eventually(lambda: world.agents()[0]["state"] == "idle", "it to rest")
        phone.tap(review, "Undo")
        model.go_on.clear()
        return phone.sees("undo this turn?")

    stage.start_waiting("do-wait do-edit")
    first = allow_and_propose(1, "shop · 1 file, +1 −1")
    assert "restore app.py\n" in first.text
    stage.desk.paste("do-wait do-shell echo x > made.txt")
    world.wait_for_the_turn("made.txt")
    world.move_clock(300)  # the owner has left the desk
    assert "delete made.txt (?)" in allow_and_propose(2, "shop · 1 file, +1 −0").text
    assert app.read_text() == "PRICE = 12\n"
    phone.tap(first, "Undo")
    eventually(lambda: "I have undone" in model.prompts[-1], "the agent to be told")
    assert (app.read_text(), (model.folder / "made.txt").exists()) == ("PRICE = 10\n", True)
