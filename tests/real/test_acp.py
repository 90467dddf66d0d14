"""Three real agents, by ACP."""

import json

import pytest

from bot.demo.sandbox import eventually
from tests.real.checks import Checks

LISTED = {"gemini-acp": ["gemini", "--acp"], "opencode-acp": ["opencode", "acp"]}  # Qwen is known


@pytest.fixture(params=[*LISTED, "qwen"])
def checks(request, world, model):
    entries = (f"[agents.{name}]\nacp = true\nargv = {json.dumps(argv)}\n" for name, argv in LISTED.items())
    world.config.write_text('roots = ["~"]\n' + "".join(entries))
    title = request.param.capitalize()
    world.phone.write("/new shop")
    world.phone.tap(world.phone.sees("Which agent?"), title)
    world.phone.tap(world.phone.sees(f"start {title}?"), "Approve")
    world.phone.sees("shop runs in")
    return Checks(world, model, f"shop · {title}")


def test_the_table(checks):
    checks.message()
    checks.allow()
    checks.deny(takes_a_reason=False)
    checks.rests()
    checks.edit()
    checks.always()
    if "Qwen" not in checks.head:
        checks.usage()
    checks.failure()
    checks.live_words()
    checks.stop()
    checks.nothing_odd(decisions=4)
    assert not any("not ACP" in text for text in checks.world.bot_texts())


def test_a_restart_a_mode_its_end_and_resume(checks):
    world, phone = checks.world, checks.phone
    card = checks.ask("touch later")
    world.settle()
    world.restart()
    phone.tap(card, "Allow")
    phone.sees(f"{checks.head}\n", "Done:")
    assert (checks.folder / "later").exists()

    phone.write("/agents")
    panel = world.panel(phone.sees("Reached by", "New agent"))
    phone.tap(panel, "Mode")
    modes = phone.sees(" mode", "Cancel")
    phone.tap(modes, next(label for label in modes.labels if label.lower() == "plan"))
    assert "it is in plan mode" in phone.sees("It is in", on=modes).text.lower()

    phone.tap(panel, "End")
    phone.tap(phone.sees("end ", "Approve"), "Approve")
    phone.tap(phone.sees("has ended", "Resume"), "Resume")
    bound = sum("Bound to shop" in text for text in world.bot_texts())
    phone.tap(phone.sees("resume ", "Approve"), "Approve")
    eventually(lambda: sum("Bound to shop" in text for text in world.bot_texts()) == bound + 1, "it to start")
    world.deliver("and eggs")
    phone.sees(f"{checks.head}\nReceived 8")
    assert "touch later" in str(checks.model.last_request)
