"""Against the real dw: programs, proposals and their refusals."""

import json

import pytest

from bot.demo import project
from bot.demo.project import QUESTION, STORY
from bot.demo.sandbox import eventually
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from tests.real import dw_program
from tests.support import projects
from tests.support.projects import answer, status_of, workbench, write

template = projects.template


@pytest.fixture
def world(bare):
    """These need no real agent."""
    bare.boot().pair()
    return bare


@pytest.fixture
def shop(world, template):
    return workbench(world, template)


def test_a_run_decided_at_the_desk_withdraws_its_card_and_reject_blocks(world, shop):
    run = project.start_run(world, shop)
    card = world.phone.sees(QUESTION)
    request = project.read(world, shop, "run", "show", run)["outstanding_requests"][0]["correlation_id"]
    preview = project.read(
        world, shop, "run", "preview", run, "request", f"--correlation={request}", "--decision=approve"
    )
    project.dw(world, shop, "run", "request", run, request, "approve", f"--expect={preview['act_token']}")
    world.phone.sees("settled elsewhere", on=card)
    project.start_run(world, shop)
    card = world.phone.sees(QUESTION, "Reject")
    world.phone.tap(card, "Reject")
    world.phone.sees("Rejected at", "The run is blocked", on=card)


def test_bad_flips_are_refused_before_any_card(world, shop):
    for words, refusal in [
        ("SH-9-99 done", "no story SH-9-99"),
        (f"{STORY} --force", "--force is no status"),
        (f"{STORY} on-hold", "Why is SH-0-02 on-hold?"),
        (f"{STORY} on-hold a|b", "no | in it"),
    ]:
        world.phone.write(f"/flip {words}")
        world.phone.sees(refusal)
    assert not any("Approve" in bubble.labels for bubble in world.phone.bubbles)


def test_reading_runs_nothing_else_of_the_repository_and_leaves_its_index(world, shop):
    trap = world.home / "trap/post-index-change"
    trap.parent.mkdir()
    trap.write_text(f"#!/bin/sh\ntouch {world.home}/ran\n")
    trap.chmod(0o755)
    (shop / "new").touch()
    world.run("git", "add", "new", cwd=shop)
    world.run("git", "config", "core.fsmonitor", trap, cwd=shop)
    world.run("git", "config", "core.hooksPath", trap.parent, cwd=shop)
    index = (shop / ".git/index").read_bytes()
    world.phone.write("/state")
    world.phone.sees("0 of 3 done")
    assert not (world.home / "ran").exists()
    assert (shop / ".git/index").read_bytes() == index


def test_several_projects_are_named_asked_for_or_taken_from_the_bound_agent(world, template, shop):
    phone = world.phone
    workbench(world, template, "blog")
    phone.write("/state")
    phone.tap(phone.sees("Which project?"), "blog")
    phone.sees("blog · 0 of 3")
    world.agent("blog/pm")
    world.bind("blog")
    phone.write("/flip SH-0-03 ready")
    card = phone.sees("blog · move SH-0-03")
    world.output("project", "remove", "blog")
    phone.sees("no longer one of the projects", on=card)
    assert world.output("project", "list") == f"shop\tDelivery Workbench\t{shop}\n"


def test_what_is_no_project_is_refused(world):
    assert "not a folder" in world.error("project", "add", "missing")
    assert "no project of a kind" in world.error("project", "add", ".")
    assert "no project named" in world.error("project", "remove", "shop")
    world.phone.write("/state")
    world.phone.sees("gonogo project add")


def test_a_program_is_approved_paused_and_resumed(world, shop):
    entry = "argv = ['.githooks/dw', 'run', 'supervise', '{run}']\ncwd = '~/shop'\nparams.run.pattern = '.*'"
    world.config.write_text(f"[commands.go]\n{entry}")  # it never covers a program
    phone, run = world.phone, dw_program.start(world, shop)
    card = phone.sees(
        "a program asks", "phase boundary", "Add CSV export", "master-architect: fail", "Used: 3 of"
    )
    answer(world, card, "Approve", "The program is running")
    assert card.labels == ["Approve", "Reject"]
    assert project.read(world, shop, "program", "show", run)["requests"] == []
    phone.write("/state")
    phone.tap(phone.sees("The program gated is running"), "Pause program gated")
    phone.write("lunch", reply_to=phone.sees("Why pause the program?"))
    answer(world, phone.sees("pause this program?"), "Approve", "The program is paused")
    phone.write("/state")
    phone.tap(phone.sees("The program gated is paused"), "Resume program gated")
    answer(world, phone.sees("resume this program?"), "Approve", "The program is running")


def test_a_run_whose_evidence_changed_or_that_expired_is_not_decided(world, shop):
    phone, run = world.phone, project.start_run(world, shop)
    old = phone.sees(QUESTION)
    world.finish(
        world.start(".githooks/dw", "evidence", "capture", "shop", "0", STORY, "--", "false", cwd=shop)
    )
    phone.sees(f"{STORY}: evidence captured, exit status 1")
    assert phone.tap(old, "Approve")
    card = phone.sees(QUESTION, "Evidence: false · exit status 1")
    world.move_clock(2 * 86400)
    assert phone.tap(card, "Approve")
    phone.sees("Expired", on=card)
    assert project.read(world, shop, "run", "show", run)["state"] == "awaiting-approval"


def test_a_paused_run_loses_its_card_and_an_allowed_command_continues_it(world, shop):
    phone = world.phone
    world.config.write_text(
        '[commands.go]\nargv = [".githooks/dw", "run", "supervise", "{run}"]\ncwd = "~/shop"\n'
        "params.run.pattern = 'run-[0-9a-f]+'\n"
    )
    run = project.start_run(world, shop)
    old = phone.sees(QUESTION)
    phone.write("/state")
    phone.tap(phone.sees("is awaiting approval"), f"Pause run on {STORY}")
    phone.write("lunch", reply_to=phone.sees("Why pause the run?"))
    answer(world, phone.sees("pause this run?"), "Approve", "The run is paused")
    phone.sees("Withdrawn", on=old)
    phone.write("/state")
    phone.tap(phone.sees(f"{STORY} is paused"), f"Resume run on {STORY}")
    answer(world, phone.sees("resume this run?"), "Approve", "The run is awaiting-approval")
    answer(world, phone.sees(QUESTION, "Reject"), "Approve", "The run is active")
    phone.write("/state")
    phone.tap(phone.sees(f"{STORY} is active"), f"Continue run on {STORY}")
    answer(world, phone.sees("continue the run?", f"run supervise {run}"), "Continue run", "The run goes on")
    phone.sees(f"The run on {STORY} has finished")
    assert project.read(world, shop, "run", "show", run)["state"] == "awaiting-certification"


def test_buttons_lead_to_a_new_story_a_hold_and_a_pause(world, shop):
    phone = world.phone
    phone.write("/state")
    state = phone.sees("Ready — SH-0-02 is already in progress", "Next: SH-0-02")
    phone.tap(state, "Phase 0 — Setup")
    phase = phone.sees("New story…")
    for title, outcome in [("--help", "dash"), ("a | b", "no | in it"), ("Gift\ncards", "Answered")]:
        phone.tap(phase, "New story…")
        phone.write(title, reply_to=(card := phone.sees("What is the new story", "Cancel")))
        phone.sees(outcome, on=card)
    answer(world, phone.sees("create this story?"), "Approve", "story-04-gift-cards.md")
    phone.sees("SH-0-04 created (backlog)")
    phone.tap(phase, "· SH-0-03 Add a discount code")
    phone.tap(phone.sees("SH-0-03 Add a discount code", "→ ready"), "→ on-hold")
    phone.write("no design", reply_to=phone.sees("Why is SH-0-03 on-hold?"))
    answer(world, phone.sees("move SH-0-03 to on-hold?"), "Approve", "now on-hold")
    assert status_of(world, shop, "SH-0-03").startswith("on-hold (no design")
    phone.tap(phase, "Pause phase")
    phone.write("later", reply_to=phone.sees("Why pause"))
    answer(world, phone.sees("pause this phase?"), "Approve", "is paused")
    phone.tap(state, "Phase 0 — Setup")
    phone.tap(
        phone.sees("paused: later", "⏸ SH-0-03 Add a discount code · on-hold · no design"), "Resume phase"
    )
    answer(world, phone.sees("resume this phase?"), "Approve", "is resumed")
    phone.write("/events")
    phone.sees("latest events", "Phase 0 paused", "Phase 0 resumed")


def test_a_step_is_shown_again_if_the_project_has_changed(world, shop):
    phone = world.phone
    write(shop / "staged", "")
    world.run("git", "add", "staged", cwd=shop)
    phone.write("/step")
    old = phone.sees("take the next step?")
    write(shop / "more", "")
    world.run("git", "add", "more", cwd=shop)
    assert "changed" in phone.tap(old, "Approve")
    answer(world, phone.sees("take the next step?", "Reject"), "Approve", "CONTRACT.md")
    phone.write("/events")
    phone.sees("latest events", "Step generate-contract: succeeded")


def test_several_roadmaps_agents_on_stories_and_the_commit_gate(world, shop):
    phone = world.phone
    project.dw(world, shop, "new-project", ".", "blog", "Blog", "BL")
    world.run(
        "git", "-c", "core.hooksPath=/dev/null", "worktree", "add", "-qb", "sh-0-03", "../side", cwd=shop
    )
    world.agent("side"), world.agent("shop")
    phone.write("/state")
    state = phone.sees(
        "blog · 0 of 1 done", "Agent side · idle · on SH-0-03", f"Agent shop · idle · on {STORY}"
    )
    phone.tap(state, "blog · Phase 0 — Setup")
    phone.tap(phone.sees("New story…"), "New story…")
    phone.sees("Cut the example off")
    phone.write("/step")
    assert phone.sees("Which roadmap?").labels == ["blog", "shop"]
    world.run("git", "add", "-A", cwd=shop)
    assert world.finish(world.start(*projects.GIT, "commit", "-m", "No contract", cwd=shop))[0] == 1
    phone.sees("The commit gate refused: contract-missing")
    assert world.store().unread.has_hushed()  # the phone is in the hand, so its ring is owed
    project.dw(world, shop, "contract", "new")
    phone.sees("A commit contract was generated")
    contract = shop / ".tmp/CONTRACT.md"
    contract.write_text(contract.read_text().replace("- [ ]", "- [x]"))
    project.dw(world, shop, "gate")
    phone.sees("The commit gate passed")
    project.dw(world, shop, "phase", "create", "shop", "1", "Later")
    phone.sees("Phase 1 created")


def test_a_new_project_is_made_only_under_the_configured_folder(world):
    phone = world.phone
    phone.write("/newproject Corner Shop")
    phone.sees("new_under")
    world.config.write_text(f"[projects]\nnew_under = {json.dumps(str(world.home))}")
    for name, refusal in [("../x", "starts with a letter"), ("gonogo", "exists already")]:
        phone.write(f"/newproject {name}")
        phone.sees(refusal)
    phone.write("/newproject Corner Shop")
    answer(world, phone.sees("create this project?"), "Approve", "corner-shop is ready")
    phone.write("/state")
    phone.sees("corner-shop · 0 of 1 done", "CS-0-01")


def test_a_story_that_moved_since_its_card_is_not_overwritten(world, shop):
    phone = world.phone
    phone.write("/flip")
    phone.tap(phone.sees("Which story?"), "SH-0-03 Add a discount code")
    phone.tap(phone.sees("Move it to"), "ready")
    card = phone.sees("move SH-0-03 to ready?", "now backlog")
    project.dw(world, shop, "story", "status", "shop", "0", "SH-0-03", "in-progress")
    assert "changed" in phone.tap(card, "Approve")
    phone.sees("move SH-0-03 to ready?", "now in-progress")
    assert status_of(world, shop, "SH-0-03") == "in-progress"


def test_changed_code_pauses_the_project_until_the_owner_approves(world, shop):
    phone, ran = world.phone, world.home / "ran"
    store = MachineStore(Home.inside(world.chat_home))
    eventually(lambda: store.one("SELECT reading FROM projects"), "the first reading, in which dw runs")
    phone.write("/flip SH-0-03 ready")
    proposal = phone.sees("dw story status")
    with (shop / ".githooks/dw_pmo/__init__.py").open("a") as code:
        code.write(f"\nopen({str(ran)!r}, 'w').close()\n")
    assert "paused" in phone.tap(proposal, "Approve")
    card = phone.sees("changed .githooks/dw_pmo/__init__.py")
    assert "Already following" in world.output("project", "add", "shop")
    phone.write("/state")
    phone.sees("shop is paused")
    assert not ran.exists()
    phone.tap(card, "Approve")
    phone.sees("active again", on=card)
    phone.write("/state")
    phone.sees("0 of 3 done")
    assert ran.exists()
