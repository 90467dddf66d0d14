"""Against the real dw. The slower half is in tests/real."""

import pytest

from bot.demo import project
from bot.demo.project import QUESTION, STORY
from tests.support import projects
from tests.support.projects import status_of, workbench

template = projects.template


@pytest.fixture
def shop(world, template):
    return workbench(world, template)


def flip(world, words, *outcome):
    world.phone.write(f"/flip {words}")
    card = world.phone.sees("dw story status", "Reject")
    world.phone.tap(card, "Approve")
    world.phone.sees(*outcome, on=card)


def test_state_a_run_a_flip_and_a_dishonest_done(world, shop):
    phone = world.phone
    phone.write("/state")
    phone.sees("shop · 0 of 3 done", f"▶ {STORY} Add CSV export · in-progress")

    run = project.start_run(world, shop)
    card = phone.sees(QUESTION, "Add CSV export")
    assert card.labels == ["Approve", "Reject"]
    phone.tap(card, "Approve")
    phone.sees("Approved at", "The run is active", on=card)
    assert project.read(world, shop, "run", "show", run)["outstanding_requests"] == []

    flip(world, "sh-0-03 On hold --waiting for “design”", "SH-0-03 is now on-hold")
    assert status_of(world, shop, "SH-0-03").startswith("on-hold (--waiting for “design”")
    flip(world, f"{STORY} done", "did not go through", "dw: refusing to mark story done without evidence")
    assert status_of(world, shop, STORY) == "in-progress"
    assert sum(QUESTION in text for text in world.bot_texts()) == 1


def test_new_events_arrive_once_and_history_does_not(world, shop):
    project.dw(world, shop, "story", "status", "shop", "0", "SH-0-03", "ready")
    assert world.phone.sees("SH-0-03: backlog → ready").silent
    world.settle()
    world.kill()
    line = b'{"event": "gate_refusal", "detail": {"rule": "contract-missing"}}\n'
    with (shop / ".git/pmo-events.jsonl").open("ab", buffering=0) as log:
        log.write(b'{"event": "phase_closed", "detail": {"phase": 7}}\n' + line[:20])
        world.boot().phone.sees("Phase 7 closed")
        log.write(line[20:])
    assert not world.phone.sees("refused: contract-missing").silent
    events = [row for text in world.bot_texts() if text.startswith("shop\n") for row in text.split("\n")[1:]][
        1:
    ]
    assert len(events) == 3
    assert not any("in-progress" in text or "created" in text for text in events)


def test_a_file_that_cannot_be_read_is_named(world, template):
    shop = workbench(world, template)
    (shop / ".git/index").unlink()
    (shop / ".git/index").mkdir()
    (shop / "pm/roadmap/note.md").touch()
    for command in ("/state", "/step", "/projects"):
        world.phone.write(command)
        world.phone.sees("Cannot read ~/shop/.git/index: Is a directory")
