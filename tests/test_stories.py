"""From a story's page to its end, and from a run's approval to its next checkpoint, with the real dw."""

import json

import pytest

from bot.demo import project
from bot.demo.project import QUESTION, STORY
from bot.demo.sandbox import eventually
from tests.support import projects
from tests.support.projects import LevainProject, answer, follow, status_of, workbench, write
from tests.support.shell import open_shell

pytestmark = pytest.mark.usefixtures("patience")
template = projects.template
NEXT = "SH-0-03"
TEXT = "Shoppers ask for codes.\n\n## Acceptance criteria\n\n- [ ] A wrong code is **refused**."


@pytest.fixture
def world(bare):
    """The sample agent is the only one that can be started."""
    bare.put_on_the_path(bare.scripted_agent())
    bare.boot().pair()
    return bare


@pytest.fixture
def shop(world, template):
    return workbench(world, template)


def open_story(phone, story, *words):
    phone.write("/projects")
    phone.tap(phone.sees("Nothing waits", "shop"), "shop")
    phone.tap(phone.sees("What next?"), "Phase 0 — Setup")
    phase = phone.sees("New story…")
    phone.tap(phase, next(label for label in phase.labels if story in label))
    return phase, phone.sees(f"shop · {story}", *words)


def capture(world, shop, story, *command):
    world.finish(
        world.start(".githooks/dw", "evidence", "capture", "shop", "0", story, "--", *command, cwd=shop)
    )


def test_a_story_gets_an_agent_then_evidence_and_is_done(world, shop):
    phone, [file] = world.phone, shop.glob("pm/roadmap/shop/*/story-03-*")
    file.write_text(file.read_text().replace("Describe why this story exists and what it unlocks.", TEXT))
    phase, page = open_story(
        phone, NEXT, "Shoppers ask for codes.", "☐ A wrong code is refused", "needs evidence"
    )
    assert f"· {NEXT} Add a discount code" in phase.labels
    assert not any(words in page.text for words in ("Concrete deliverables", "Test plan", "Owner"))
    assert not any("done" in label for label in page.labels)

    phone.tap(page, "Start an agent")
    card = phone.sees(f"start Claude on {NEXT}?", f"dw story status shop 0 {NEXT} in-progress\nclaude")
    answer(world, card, "Approve", f"{NEXT} is now in-progress. shop runs in ~/shop.")
    phone.sees("Bound to shop")
    assert json.loads((shop / "prompts.jsonl").read_text()).startswith(
        f"Work on {NEXT}: Add a discount code."
    )
    phone.sees(f"▶ {NEXT}", on=phase)
    world.deliver(f"do it as in {STORY}")
    phone.tap(phone.sees("in-progress", "shop is on it", on=page), "Ask shop for evidence")
    answer(world, phone.sees("ask shop for evidence?"), "Send", "will come as a card")
    assert f"evidence capture shop 0 {NEXT} -- COMMAND" in (shop / "prompts.jsonl").read_text().split("\n")[2]

    capture(world, shop, NEXT, "false")
    failed = phone.sees(f"{NEXT} has evidence", "false · exit status 1", "The latest capture failed")
    capture(world, shop, NEXT, "true")
    card = phone.sees("true · exit status 0", "Mark done")
    assert phone.sees("Withdrawn", on=failed).labels == []
    answer(world, card, "Mark done", "Marked done")
    assert status_of(world, shop, NEXT) == "done"
    assert "Start an agent" not in phone.sees("\ndone\n", on=page).labels


def test_what_next_offers_the_next_story_or_another_if_that_has_its_agent(world, shop):
    phone = world.phone
    phone.write("/state")
    phone.tap(state := phone.sees("What next?"), "What next?")
    card = phone.sees(f"start Claude on {STORY}?")
    assert "dw story status" not in card.text
    answer(world, card, "Approve", "shop runs in")
    phone.tap(state, "What next?")
    phone.tap(phone.sees(f"{STORY} is next, and shop is on it"), f"{NEXT} Add a discount code")
    card = phone.sees(f"start Claude on {NEXT}?")
    project.dw(world, shop, "story", "status", "shop", "0", NEXT, "blocked")
    assert "changed" in phone.tap(card, "Approve")
    phone.sees(f"start Claude on {NEXT}?", "⚠ It is blocked.")
    assert len(world.agents()) == 1


def test_a_story_that_is_moved_by_hand_is_told_and_its_page_corrected(world, shop):
    _, page = open_story(world.phone, "SH-0-01", "backlog")
    assert page.text.count("\n") < 4
    for file in shop.glob("pm/roadmap/shop/*/*.md"):
        if file.name.startswith(("story-01", "current")):
            file.write_text(file.read_text().replace("backlog", "blocked", 1))
    world.phone.sees("SH-0-01: backlog → blocked")
    world.phone.sees("\nblocked\n", on=page)


def test_a_step_that_only_reads_needs_no_approval(world, shop):
    world.phone.write("/step")
    page = world.phone.sees(f"{STORY} is already in progress", "Start an agent")
    assert page.text.count("\n") < 5
    write(shop / "staged", "")
    world.run("git", "add", "staged", cwd=shop)
    for number in range(30):
        write(shop / f"loose-{number}", "")
    world.phone.write("/step")
    assert world.phone.sees("next step", "A  staged", "23 more").labels == ["Back"]


def test_a_story_of_another_system_gets_an_agent_too(world):
    phone, ops = world.phone, projects.repository(world, "ops")
    stories = [{"id": "OPS-7", "title": "Move DNS"}]
    write(ops / "state.json", json.dumps({"phases": [{"title": "Launch", "stories": stories}]}))
    world.config.write_text(
        '[[projects.custom]]\nfolder = "~/ops"\nstate = ["cat", "state.json"]\nwatch = ["state.json"]'
    )
    follow(world, ops)
    follow(world, LevainProject(world, "mill").folder)
    for name, phase, story, card in [
        ("mill", "ready", "· PLN-032 coupons", "drive PLN-032?"),
        ("ops", "Launch", "· OPS-7 Move DNS", "start Claude on OPS-7?"),
    ]:
        phone.write(f"/state {name}")
        phone.tap(phone.sees(name, phase, "Events"), phase)
        phone.tap(phone.sees(story, "Back"), story)
        phone.tap(phone.sees("Start an agent"), "Start an agent")
        answer(world, phone.sees(card), "Approve", "Approved at")
    phone.sees("ops · Claude", "I got 24 characters")


def test_only_a_flag_or_a_yes_lets_the_phone_continue_runs(world, shop):
    world.config.write_bytes(before := b'\xef\xbb\xbf# mine\r\n[voice]\r\nmodel = "tiny"')
    world.output("project", "add", shop)
    world.output("setup", "--yes", "--no-hooks", "--no-service", "--no-card", token=True)
    desk = open_shell(world, "bash", "--norc")
    desk.enter("gonogo project add ~/shop; echo status $?")
    desk.shows("[y/N]")
    desk.press("Enter")
    desk.shows("status 0")
    assert world.config.read_bytes() == before
    for _ in range(2):
        world.output("project", "add", shop, "--continue-runs")
    assert world.config.read_bytes().startswith(before)
    assert world.config.read_text().count("[commands.continue-shop]") == 1
    world.config.write_text("commands = {}")
    assert "Add this yourself" in world.error("project", "add", shop, "--continue-runs")


def test_an_approval_moves_a_run_to_its_next_checkpoint_past_a_restart(world, shop):
    phone, score = world.phone, json.loads((shop / "pm/orchestration/ask.json").read_text())
    first, last = score["nodes"]
    second = first | {"id": "again", "needs": ["go"], "prompt": "Ship it too?"}
    nodes = [first, second, last | {"needs": ["again"]}]
    write(shop / "pm/orchestration/twice.json", json.dumps(score | {"slug": "twice", "nodes": nodes}))
    write(shop / ".git/info/exclude", "twice.json")
    run = project.start_run(world, shop, score="twice")
    plain = phone.sees(QUESTION)
    assert (plain.labels, run in plain.text, "Evidence" in plain.text) == (
        ["Approve", "Reject"],
        False,
        False,
    )
    world.output("project", "add", shop, "--continue-runs")
    card = phone.sees(QUESTION, f"dw run request {run}", f".githooks/dw run supervise {run}")
    answer(world, card, "Approve and continue", "The run goes on")
    phone.sees("Ship it too?", "Approve and continue")

    wait = "until [ -e ~/gate ]; do sleep 0.05; done"  # until the bridge has gone
    slow = ["sh", "-c", f'{wait}; exec .githooks/dw "$@"', "-", "run", "supervise", "{run}"]
    entry = f"argv = {json.dumps(slow)}\ncwd = '~/shop'\nparams.run.pattern = 'run-.*'"
    world.config.write_text(f"[commands.go]\n{entry}")
    answer(world, phone.sees("Ship it too?", wait), "Approve and continue", "The run goes on")
    world.kill()
    (world.home / "gate").touch()
    eventually(lambda: project.read(world, shop, "run", "show", run)["state"] != "active", "the run")
    world.boot().phone.sees(f"The run on {STORY} has finished")


def test_a_dw_that_is_missing_slow_or_newer_is_named_and_delays_no_other(world, template):
    phone = world.phone
    folders = {name: projects.copy_of(world, template, name) for name in ("gone", "slow", "newer")}
    for name, file, old, new in [
        ("slow", "dw_pmo/__init__.py", "__version__ =", "__import__('time').sleep(600)\n__version__ ="),
        ("newer", "dw_pmo/__init__.py", '"1.15.0"', '"1.20.1"'),
    ]:
        path = folders[name] / ".githooks" / file
        path.write_text(path.read_text().replace(old, new))
    for folder in folders.values():
        follow(world, folder)
    (folders["gone"] / ".githooks/dw").unlink()
    for name in ("slow", "gone", "newer"):
        phone.write(f"/state {name}")
    phone.sees("Its dw is missing")
    phone.sees("slow to answer")
    phone.sees("newer · 0 of 3", "Its dw is 1.20.1", "tested with 1.15.0")  # while the slow one still hangs
    assert world.own_processes(str(folders["slow"] / ".githooks/dw"))
