"""One table of checks for the real Claude Code and Codex, in each place and by each channel."""

from contextlib import closing

import pytest

from bot.demo.sandbox import eventually
from tests.real import agents
from tests.real.model import Model
from tests.real.places import PLACES, start

SET_UPS = [
    (name, place) for name in ("claude", "codex") for place in PLACES if (name, place) != ("codex", "editor")
]


def check_everything(world, model, desk, name, takes_a_reason=True):
    phone, head = world.phone, f"shop · {name.capitalize()}"
    world.deliver("one\ntwo")
    phone.sees(f"{head}\nReceived 7 characters")

    world.deliver("do-shell touch allowed")
    card = phone.sees(f"{head} wants to run", "touch allowed", "Deny")
    assert phone.tap(card, "Allow") == ""
    phone.sees(f"{head}\n", "Done:")
    assert (desk.folder / "allowed").exists()

    world.deliver("do-shell touch denied")
    card = phone.sees("wants to run", "touch denied", "Deny")
    if takes_a_reason:
        phone.write("use make", reply_to=card)
        phone.tap(phone.sees("Deny with this reason", on=card), "Deny with this reason")
        phone.sees(f"{head}\n")
        assert "use make" in str(model.last_request)
    else:
        phone.tap(card, "Deny")
    phone.sees("Denied at", on=card)
    assert not (desk.folder / "denied").exists()

    world.deliver("do-ask")
    phone.tap(phone.sees("asks", "Which database?", "MySQL"), "SQLite")
    eventually(
        lambda: "Which database? SQLite" in model.prompts or '?"="SQLite' in str(model.last_request), "it"
    )
    phone.sees(f"{head}\n", "Received" if name == "codex" else "SQLite")

    world.deliver("do-wait")
    eventually(lambda: model.prompts[-1] == "do-wait", "the turn")
    phone.write("/stop")
    phone.sees("Interrupted")
    eventually(lambda: [one["state"] for one in desk.world.agents()] == ["idle"], "the stop")

    world.deliver("do-shell touch desk")
    card = phone.sees("wants to run", "touch desk", "Deny")
    desk.answer("1")
    assert phone.sees("Answered at the desk", on=card).labels == []
    phone.sees(f"{head}\n", "Done:")
    assert [entry["state"] for entry in world.audit() if entry["decision"][:4] in ("Allo", "Deni")] == [
        "done"
    ] * 2
    assert not any("⚠" in text or "unknown" in text for text in world.bot_texts())


@pytest.mark.parametrize(("name", "place"), SET_UPS)
def test_by_its_own_protocol(world, model, name, place):
    desk = start(world, model, name, place)
    world.bind()
    check_everything(world, model, desk, name)


@pytest.mark.parametrize("place", ["side", "script"])  # test_claude and test_agents have the default tmux
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_by_hooks_and_a_pane(world, model, name, place):
    desk = start(world, model, name, place, has_protocol=False)
    world.bind()
    check_everything(world, model, desk, name, takes_a_reason=name == "claude")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_on_a_far_host(sites, name):
    hub, far = sites(), sites()
    with closing(Model(far.home / "shop")) as model:
        agents.prepare(far, model)
        far.write_entrance()
        hub.boot().pair()
        hub.add("lab", far)
        hub.linked("lab")
        desk = start(far, model, name, "plain")
        hub.bind("lab:shop")
        check_everything(hub, model, desk, name)


@pytest.mark.parametrize(("name", "place"), [("claude", "plain"), ("claude", "editor"), ("codex", "plain")])
def test_by_hooks_alone(world, model, name, place):
    """Text cannot go in, and Codex's hooks cannot answer. The chat says so."""
    phone, desk = world.phone, start(world, model, name, place, has_protocol=False)
    desk.paste("do-wait do-shell touch asked")
    eventually(lambda: world.agents() and world.agents()[0]["state"] == "working", "the turn")
    assert "cannot take text" in world.bind().text
    phone.write("/stop")
    phone.sees("can be stopped only at the desk")
    world.leave_the_desk()
    model.go_on.set()
    card = phone.sees("wants to run", "touch asked")
    if name == "claude":
        assert phone.tap(card, "Allow") == ""
        phone.sees("Claude\n", "Done:")
    else:
        assert (card.labels, "Only the desk can answer this" in card.text) == ([], True)
        desk.answer("1")
        phone.sees("Answered at the desk", on=card)
    assert (desk.folder / "asked").exists()


@pytest.mark.parametrize("place", ["plain", "tmux"])
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_draft_at_the_desk_survives_a_message(world, model, name, place):
    desk = start(world, model, name, place)
    world.bind()
    desk.press("-l", "half a thought")
    desk.shows("half a thought")
    texts = ["!touch escaped", "/usr/bin/env is broken", "ünï 😀 日本語 \\", "word " * 700 + "end"]
    for text in texts:
        world.deliver(text)
        world.phone.sees("Received")
    assert [prompt.replace("`", "") for prompt in model.prompts] == texts
    desk.shows("half a thought")
    assert not (desk.folder / "escaped").exists()
