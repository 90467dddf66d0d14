"""Every exit status and trap that is known of Levain, against the stand-in."""

import os

import pytest

from tests.support.projects import LevainProject, answer, follow, write


@pytest.fixture
def world(bare):
    """These need no real agent."""
    bare.boot().pair()
    return bare


@pytest.fixture
def shop(world):
    shop = LevainProject(world, "shop")
    follow(world, shop.folder)
    return shop


def scripts(shop):
    return [call[0][3:-3] for call in shop.writes()]


def test_each_failure_stops_the_approval_and_only_our_claim_is_released(world, shop):
    shop.open_gate("PLN-031", "spec-approval", "Build it?")
    closing = ["claim", "gate-close", "unclaim"]
    for forced, words, called in [
        ({"claim": [1]}, "did not go through", ["claim"]),
        ({"claim": [2]}, "Another live session", ["claim"]),
        ({"claim": [3]}, "no longer a draft", ["claim"]),
        ({"gate_close": [1]}, "did not go through", closing),
        ({"gate_close": [4]}, "unattended", closing),
        ({"gate_close": [5]}, "branch has moved", closing),
        ({"gate_close": [6]}, "no longer open", closing),
        ({"gate_close": [0, "PLN-031: no open gate"]}, "no longer open", closing),
        (
            {"replan_target": [2]},
            "the plan was not moved",
            ["claim", "gate-close", "replan-target", "unclaim"],
        ),
    ]:
        card = world.phone.sees("Build it?", "Hold")
        shop.force(**forced)
        answer(world, card, "Approve", words)
        assert scripts(shop) == called


def test_a_rejected_spec_becomes_a_directive_and_is_never_closed(world, shop):
    shop.open_gate("PLN-031", "spec-approval", "Build it?")
    for forced, words in [
        *(({"direct": [status]}, "did not go through") for status in (1, 4, 5, 6)),
        ({"direct": [0]}, "the gate is still open"),
        ({}, "planned again"),
    ]:
        card = world.phone.sees("Build it?", "Hold")
        shop.force(**forced)
        world.phone.write("--too big\nlane-declare", reply_to=card)
        answer(world, world.phone.sees("with this reason", on=card), "Reject with this reason", words)
        claim, direct, unclaim = shop.writes()
        assert direct[:6] == ["lv-direct.sh", "add", "PLN-031", "--kind", "replan", "--text"]
        assert direct[6].startswith("rejected: --too big lane-declare")
        assert (claim[0], unclaim[0]) == ("lv-claim.sh", "lv-unclaim.sh")


def test_questions_are_answered_and_holding_runs_nothing(world, shop):
    phone = world.phone
    shop.open_gate("PLN-032", "needs-input", "Which currency?")
    answer(world, phone.sees("Which currency?"), "Hold", "still waits")
    world.restart()
    phone.write("/projects")
    phone.tap(phone.sees("Nothing waits", "1 held"), "shop")
    phone.tap(phone.sees("✗ PLN-032 coupons · ready · waits at needs-input", "daemon off"), "Show 1 held")
    card = phone.sees("Which currency?", "Hold")
    assert shop.writes() == []
    phone.write("--euro", reply_to=card)
    phone.sees("The gate is closed", on=card)
    [close] = shop.writes()
    assert (close[2][:14], close[3:]) == ("answer: --euro", ["--only", "needs-input"])
    for name, label in [
        ("prior-work", "(1) Adopt it"),
        ("stuck", "Retry"),
        ("merge-failed", "I repaired the merge"),
    ]:
        shop.open_gate("PLN-032", name, "And now?")
        answer(world, phone.sees(name, label), label, "The gate is closed")
        assert scripts(shop) == ["gate-close"]


def test_what_a_script_cannot_settle_offers_no_answer(world, shop):
    write(shop.orch / "logs/031-build.pid", str(os.getpid()))
    for name, more, words in [
        ("manual-test", {}, "/lv-accept"),
        ("spec-stuck", {}, "takes a session"),
        ("brand-new-kind", {}, "takes a session"),
        ("stuck", {}, "worker is still running"),
        ("spec-approval", {"FIT": "mismatch"}, "no longer fits"),
        ("spec-approval", {"QFIT": "stale"}, "text has changed"),
        ("spec-approval", {"QFIT": "moved"}, "dependency or directive"),
    ]:
        shop.open_gate("PLN-031", name, "Well?", **more)
        assert world.phone.sees(name, words, "Hold").labels == ["Hold"]
    shop.force(review_status=[0, "REVIEW_LOCATION='plan'\nREVIEW_RESULT='Approved'\nREVIEW_STALE='unknown'"])
    shop.open_gate("PLN-031", "spec-approval", "Well?")
    assert world.phone.sees("no current review").labels == ["Hold"]
    world.run("git", "switch", "-qc", "topic", cwd=shop.folder)
    assert world.phone.sees("Well?", "only safe to change on develop").labels == ["Hold"]
    world.phone.write("/bug totals")
    world.phone.sees("The checkout is on topic")
    assert shop.writes() == []


def test_a_failed_listing_is_no_empty_queue_and_half_a_gate_is_no_card(world, shop):
    shop.open_gate("PLN-031", "needs-input", "Which currency?")
    card = world.phone.sees("Which currency?")
    shop.force(list_gates=[1])
    write(shop.orch / "gates/PLN-032.gate", "GATE_NAME='needs-input'\nGATE_QUESTION='Half a que")
    assert "lv-list-gates.sh failed" in world.phone.tap(card, "Hold")
    shop.force()
    answer(world, card, "Hold", "Held at")
    assert not any("Half a" in text for text in world.bot_texts())


def test_preview_drive_hold_and_bug(world, shop):
    phone = world.phone
    phone.write("/state")
    state = phone.sees("1 of 3 done", "PLN-031 csv-export · draft · urgent, needs PLN-030")
    phone.tap(state, "Dry run")
    phone.sees("would spawn: build PLN-032")
    phone.write("/step pln-32")
    answer(world, phone.sees("drive PLN-032?", "Reject"), "Approve", "needs you", "worker output")
    assert shop.writes() == [["lv-orchestrate.sh", "PLN-032"]]
    for status, words in [
        (0, "is done"),
        (30, "no progress"),
        (40, "abandoned"),
        (41, "Another run"),
        (1, "status 1"),
    ]:
        shop.force(orchestrate=[status])
        phone.write("/step PLN-032")
        answer(world, phone.sees("drive PLN-032?", "Reject"), "Approve", words)
        assert scripts(shop) == ["orchestrate"]
    phone.tap(state, "ready")
    ready = phone.sees("shop · ready")
    phone.tap(ready, next(label for label in ready.labels if "PLN-032" in label))
    phone.tap(phone.sees("Release hold"), "Hold")
    answer(world, phone.sees("hold PLN-032?"), "Approve", "is on hold")
    phone.write("/bug")
    phone.write("--lane totals are wrong", reply_to=phone.sees("What is wrong"))
    answer(world, phone.sees("file this bug?"), "Approve", "Filed as BUG-033")
    assert shop.writes()[1:] == [["lv-bug-new.sh", "Report: --lane totals are wrong"]]


def test_a_coordinator_files_stops_and_resumes(world):
    phone, shop, blog = world.phone, LevainProject(world, "shop"), LevainProject(world, "blog", "")
    listed = f'  - "shop:{shop.folder}"\n  # - "old:/gone"\n'
    listed += f'  - "blog:{blog.folder}"  # off\n  - "lost:/no/where"\n'
    hq = LevainProject(world, "hq", f'role: "coordinator"\ncoordinates:\n{listed}project_slug: "hq"\n')
    said = follow(world, hq.folder)
    assert ("Added blog" in said, "/no/where" in said, "/gone" in said) == (True, True, False)
    phone.write("/state hq")
    state = phone.sees("shop: daemon off", "lost: not followed")
    phone.tap(state, "Resume all")
    card = phone.sees("start every daemon?", "left out: lost")
    answer(world, card, "Approve", "shop: running", "blog: did not start. the orchestrator is disabled")
    phone.tap(state, "Stop all")
    answer(world, phone.sees("stop every daemon?"), "Approve", "shop: stopped", "blog: stopped")
    assert not (shop.orch / "daemon.pid").exists()
    blog.writes(), shop.writes()
    phone.write("/bug hq totals are wrong")
    phone.tap(phone.sees("In which of its projects?"), "shop")
    answer(world, phone.sees("file this in shop?"), "Approve", "Filed as BUG-033 in shop")
    assert (shop.writes(), blog.writes()) == ([["lv-bug-new.sh", "totals are wrong"]], [])
    blog.force(bug_new=[1])
    phone.write("/bug hq blog typo")
    answer(world, phone.sees("file this in blog?"), "Approve", "did not go through", "SKIPPED blog")
