"""Context, cost and limits, as the real agents tell them when the model's headers say so."""

import time

import pytest

from bot.demo.sandbox import eventually
from tests.real import agents
from tests.real.apis import RESETS_AT
from tests.real.stage import Stage

CHANNELS = [("claude", True), ("claude", False), ("codex", True), ("codex", False)]


def use_up(model, percent):
    claude = {
        "status": "rejected" if percent == 100 else "allowed",
        "5h-utilization": percent / 100,
        "5h-reset": RESETS_AT,
        "reset": RESETS_AT,
        "representative-claim": "five_hour",
    }
    codex = {"used-percent": percent, "window-minutes": 300, "reset-at": RESETS_AT}
    model.extra_headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in claude.items()}
    model.extra_headers |= {f"x-codex-primary-{name}": value for name, value in codex.items()}


@pytest.fixture(params=CHANNELS, ids=lambda it: f"{it[0]}-{'protocol' if it[1] else 'pane'}")
def stage(request, world, model):
    stage = Stage(world, model, *request.param)
    stage.variables = {
        "ANTHROPIC_API_KEY": "",
        "CLAUDE_CODE_OAUTH_TOKEN": agents.KEY,
    }  # only a plan has limits
    stage.start()
    stage.bind()
    return stage


def hit_the_limit(stage):
    use_up(stage.model, 100)
    stage.world.deliver("do-limit")
    card = stage.phone.sees(f"{stage.head} has hit its limit", "Continue at")
    assert card.labels[0] == f"Continue at {time.strftime('%H:%M', time.localtime(RESETS_AT))}"
    use_up(stage.model, 1)
    return card


def test_usage_is_shown_and_a_near_limit_is_told_once(stage):
    phone, stage.model.tokens = stage.phone, 30_000
    tells_limits = stage.has_protocol or stage.name == "codex"
    for percent in (40, 92, 93):
        use_up(stage.model, percent)
        stage.talk("x" * percent)
    if tells_limits:
        assert phone.sees("shop has used 92% of its 5-hour limit").labels == ["Compact"]
        eventually(lambda: phone.write("/usage") and "93% of the" in phone.sees("5-hour limit, ").text, "93%")
    phone.write("/usage")
    shown = phone.sees(f"{stage.head}\n", "context").text
    assert ("% of its context" if tells_limits else "30,000 tokens") in shown
    assert ("$" in shown) == (stage.name == "claude" and stage.has_protocol)
    assert sum("has used" in text for text in stage.world.bot_texts()) == tells_limits


def test_at_its_limit_it_is_told_to_continue_later_across_a_restart(stage):
    phone, world = stage.phone, stage.world
    card = hit_the_limit(stage)
    phone.sees("🟠 shop · at its limit until")
    phone.tap(card, card.labels[0])
    phone.sees("is told to continue just after")
    world.restart()
    stage.bind()
    assert "Continue where" not in stage.model.prompts[-1]
    world.move_clock(RESETS_AT - time.time() + 100)
    eventually(lambda: "Continue where you stopped" in stage.model.prompts[-1], "it to go on")
    phone.sees(f"{stage.head}\nReceived")


@pytest.mark.parametrize("meanwhile", ["hello", "/stop"])
def test_using_or_stopping_it_drops_that(stage, meanwhile):
    card = hit_the_limit(stage)
    stage.phone.tap(card, card.labels[0])
    stage.phone.sees("is told to continue")
    stage.phone.write(meanwhile)
    stage.phone.sees("Received 5" if meanwhile == "hello" else "not be told to continue")
    due = "SELECT json_extract(agent, '$.continue_at') FROM agents"
    assert not stage.world.machine_store().one(due)


def test_it_says_that_it_is_retrying(stage):
    stage.world.deliver("do-busy")
    stage.phone.sees("🟠 shop · retrying")
    stage.model.mended = True
    stage.phone.sees(f"{stage.head}\nReceived")


def test_it_says_that_it_has_compacted_by_itself(stage):
    stage.talk()
    stage.model.tokens = 990_000
    stage.talk("fill it")
    stage.model.tokens = 10
    stage.world.deliver("go on")
    stage.phone.sees("shop has compacted its context by itself.")
