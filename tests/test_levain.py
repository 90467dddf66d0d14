"""Against a stand-in, since Levain itself cannot be installed here."""

from tests.support.projects import LevainProject, answer, commit, follow, write

PLAN = "plans/PLN-031-csv-export/plan.md"


def test_a_spec_goes_from_event_to_card_to_effect_unless_it_is_rewritten(bare):
    bare.env["LV_UNATTENDED"] = "1"  # would block every answer if it were passed on
    bare.boot().pair()
    phone, shop = bare.phone, LevainProject(bare, "shop")
    assert "(Levain)" in follow(bare, shop.folder)
    write(shop.folder / PLAN, "# The plan\n")
    write(
        shop.orch / "events.log", "2026-11-03T09:14:07Z\tgate-open\tPLN-031\tspec-approval: Build\tit\nnow?\n"
    )
    assert phone.sees("PLN-031 gate opened: spec-approval: Build it now?").silent
    shop.open_gate("PLN-031", "spec-approval", "Export a shop's orders?", GATE_CONTEXT=PLAN)
    old = phone.sees("Export a shop's orders?", "blocks 2")
    assert (old.labels, old.silent) == (["Approve", "Reject", "Hold"], False)
    phone.until(lambda: [it for it in phone.bubbles if it.file == b"# The plan\n"], "the plan")

    shop.open_gate("PLN-031", "spec-approval", "Export everything?", GATE_CONTEXT=PLAN)
    assert phone.tap(old, "Approve")
    phone.sees("It changed", on=old)
    card = phone.sees("Export everything?", "Approve")
    phone.tap(card, "Reject")
    assert phone.sees("Your reason:").wants_reply
    assert shop.writes() == []
    bare.run("git", "config", "filter.crypt.clean", "encrypt", cwd=shop.folder)
    (shop.folder / ".git/settings").mkdir()
    answer(bare, card, "Approve", "PLN-031 is active now", "daemon is not running")

    def git_of(script):
        listed = (shop.folder / f".git/settings/lv-{script}.sh").read_text().splitlines()
        settings = dict(line.split("=", 1) for line in listed)
        return settings["filter.crypt.clean"], settings.get("core.hookspath")

    assert [git_of(it) for it in ("claim", "gate-close", "unclaim")] == [
        ("", "/dev/null"),
        ("encrypt", "/dev/null"),  # it commits
        ("encrypt", None),  # it may start a worker
    ]
    claim, close, move, unclaim = shop.writes()
    assert claim == ["lv-claim.sh", "PLN-031-csv-export", "--state", "draft"]
    assert close[3:] == ["--only", "spec-approval", "--decision", "approve"]
    assert "Owner" in close[2]
    assert (move[:3], unclaim[0]) == (["lv-replan-target.sh", "PLN-031", "--apply"], "lv-unclaim.sh")
    phone.sees("PLN-031: draft → active")


def test_a_moved_branch_withdraws_a_promotion(world):
    phone, shop = world.phone, LevainProject(world, "shop")
    follow(world, shop.folder)

    def ask():
        tip = world.run("git", "rev-parse", "develop", cwd=shop.folder).strip()
        shop.open_gate(
            "RELEASE", "release-approval", "Release?", GATE_PROMOTE_TIP=tip, GATE_COVERS_PUSH="true"
        )
        return phone.sees("Release?", "also pushes to production", tip[:10], "Reject")

    card = ask()
    commit(world, shop.folder, "Something else")
    phone.sees("Withdrawn", on=card)
    assert phone.sees("develop has moved").labels == ["Hold"]
    assert shop.writes() == []
    answer(world, ask(), "Approve", "run /lv-release")
    assert [call[3:] for call in shop.writes()] == [["--only", "release-approval", "--decision", "approve"]]
