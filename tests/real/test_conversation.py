"""A whole feature from the phone, and catching up, with the real agents."""

import json
import sys
from pathlib import Path

import pytest

from bot.demo.sandbox import eventually
from tests.real import feature
from tests.real.stage import Stage

TILL = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]


def set_up_the_feature(stage):
    (stage.model.folder / "Makefile").write_text("test:\n\t@sleep 0.4; echo 12 passed\n")
    if stage.name == "claude":
        stage.edit(".claude.json", mcpServers={"till": {"command": TILL[0], "args": TILL[1:]}})
        stage.variables |= {"CLAUDE_CODE_ENABLE_TASKS": "false", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "true"}
    else:
        till = f'mcp_servers.till = {{ command = "{TILL[0]}", args = {json.dumps(TILL[1:])} }}'
        stage.configure_codex(f"{till}\ntools.update_plan.enabled = true", without=("sandbox_mode",))
    stage.start()
    stage.bind()


def see_it_through(stage):
    """Takes the grant for what will come again, and returns the number of taps."""
    phone, taps, answered = stage.phone, 0, set()

    def next_one():
        open_cards = [it for it in phone.bubbles if "Allow" in it.labels and it.id not in answered]
        return open_cards or any("A last look" in it.text and "Done:" in it.text for it in phone.bubbles)

    stage.model.waits_after_calls = 3
    stage.world.deliver("do-feature")
    eventually(
        lambda: [it for it in stage.world.api.drafts if "▸ Add the discount rules" in it.text], "the list"
    )
    stage.model.go_on.set()
    while (found := phone.until(next_one, "a card or the reply")) is not True:
        card = phone.sees(on=found[0])
        answered.add(card.id)
        comes_again = feature.TESTS in card.text or "wants to edit" in card.text
        if comes_again and "Always…" in card.labels:
            phone.tap(card, "Always…")
            phone.tap(phone.sees("Yes, grant this", on=card), "Yes, grant this")
            taps += 2
        else:
            phone.tap(card, "Allow")
            taps += 1
    return taps


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_feature_takes_few_taps_and_rings_and_loses_no_word(world, model, name):
    stage = Stage(world, model, name, has_protocol=True)
    set_up_the_feature(stage)
    assert see_it_through(stage) <= 7
    assert len(stage.rings()) <= 2
    chat = "\n".join(world.bot_texts())
    assert [step[0][1] for step in feature.STEPS if step[0][1] not in chat] == []
    assert any(
        "wants to run" in text and "CAUTION" in text and "seed.sql" in text for text in world.bot_texts()
    )
    assert (model.folder / "app.py").read_text() == "PRICE = 17\n"
    assert (model.folder / "seed.sql").exists()


@pytest.mark.parametrize(
    ("name", "has_protocol"), [("claude", True), ("codex", True), ("codex", False), ("gemini", False)]
)
def test_last_knows_a_turn_from_before_the_bridge_and_a_past_session_resumes_in_one_tap(
    bare, model, name, has_protocol
):
    stage = Stage(bare, model, name, has_protocol)
    stage.start()
    stage.desk.paste("remember this")
    stage.desk.shows("Received 13")
    eventually(
        lambda: any("Received 13" in path.read_text() for path in bare.home.glob(f".{name}/**/*.jsonl")), "it"
    )
    bare.boot().pair()
    bare.phone.write("/last")
    bare.phone.sees("You: remember this\nReceived 13")
    (bare.home / ".codex/hooks.json").unlink(missing_ok=True)  # Codex would first ask to trust them
    stage.desk.pane.kill()
    eventually(lambda: not bare.agents(), "its end")
    bare.phone.write("/sessions")
    listed = bare.phone.sees("1. remember this", f"shop · {name.capitalize()}", "Received 13")
    bare.phone.tap(listed, "Resume 1. remember this")
    bare.phone.sees("Bound to shop", "Received 13")
    bare.deliver("go on")
    eventually(lambda: model.prompts[-1] == "go on", "the next turn")
    assert "remember this" in str(model.last_request)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_text_steers_a_turn_unless_it_is_to_wait(world, model, name):
    stage = Stage(world, model, name, has_protocol=True)
    stage.start()
    stage.bind()
    stage.start_waiting("do-wait do-shell echo hi")
    stage.phone.write("for afterwards")
    stage.phone.tap(stage.phone.sees("After this turn"), "After this turn")
    world.deliver("into the turn")
    assert "for afterwards" not in stage.desk.screen()
    model.go_on.set()
    card = eventually(
        lambda: (
            [it for it in stage.phone.bubbles if "Allow" in it.labels] or "for afterwards" in model.prompts
        ),
        "it",
    )
    if card is not True:
        stage.phone.tap(card[0], "Allow")
    eventually(lambda: model.prompts[-1] == "for afterwards", "the next turn")
    assert "into the turn" in str(model.last_request)
