"""Runs the scripts in docs/recipes.md as they are written."""

import re
from pathlib import Path

from bot.demo.sandbox import eventually
from tests.support.hosts import executable

RECIPES = (Path(__file__).parent.parent / "docs/recipes.md").read_text()
DEPLOY, PYTHON, CI_STEP, PRE_PUSH, CRONTAB = re.findall(r"```\w+\n(.*?)```", RECIPES, re.DOTALL)


def test_each_recipe_does_what_it_says(world):
    phone, home = world.phone, world.home
    world.run("sh", "-c", "git init -q -b main && git init -q --bare far")
    world.run(
        "git", "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "--allow-empty", "-mFix it"
    )
    for name, text in {
        "release.sh": DEPLOY,
        ".git/hooks/pre-push": PRE_PUSH,
        "deploy.sh": "#!/bin/sh\necho deployed to $1",
        "backup.sh": "#!/bin/sh\necho disk full; exit 1",
        "prune.sh": "#!/bin/sh\necho pruned",
    }.items():
        (home / name).write_text(text)
        (home / name).chmod(0o755)

    release = world.start("./release.sh")
    phone.tap(phone.sees("where?"), "staging")
    phone.tap(phone.sees("Fix it", "./deploy.sh staging"), "Approve")
    assert world.finish(release)[:2] == (0, "deployed to staging\n")

    for label, status in ("Reject", 1), ("Approve", 0):
        push = world.start("git", "push", "far", "main")
        phone.tap(phone.sees("Push to main on far", "Fix it", "Reject", "Approve"), label)
        assert world.finish(push)[0] == status

    backup, prune = (line.split(maxsplit=5)[5] for line in CRONTAB.splitlines()[1:])
    world.run("sh", "-c", backup)
    phone.until(lambda: [it for it in phone.bubbles if it.file == b"disk full\n"], "the log")
    job = world.start("sh", "-c", prune)
    phone.tap(phone.sees("Prune old backups?"), "Approve")
    assert world.finish(job)[:2] == (0, "pruned\n")


def test_the_gate_from_python(world):
    phone = world.phone
    script = world.start("python", "-c", PYTHON)
    phone.write("keep them", reply_to=phone.sees("Drop the old tables?", "Reject"))
    phone.tap(phone.sees("Reject with this reason"), "Reject with this reason")
    assert world.finish(script)[:2] == (0, "gonogo: Rejected.\nkeep them\n")
    phone.sees("Rejected")
    script = world.start("python", "-c", PYTHON)
    phone.tap(phone.sees("Drop the old tables?", "Approve"), "Approve")
    assert world.finish(script)[:2] == (0, "dropping\n")


def test_the_ci_job_on_a_linked_host(sites):
    hub, runner = sites(), sites()
    hub.boot().pair()
    hub.add("ci", runner)
    hub.linked("ci")
    eventually(lambda: runner.machine_store().report.paired, "the host to hear of the phone")
    executable(runner.home / "deploy.sh", "#!/bin/sh\necho no route to $1; exit 7")
    variables = {"GITHUB_REF_NAME": "main", "GITHUB_RUN_NUMBER": "41"}
    job = runner.start("bash", "-ec", CI_STEP.partition("run: ")[2], env=variables)
    hub.phone.tap(card := hub.phone.sees("ci:", "Deploy main, run 41?"), "Approve")
    assert runner.finish(job)[:2] == (7, "no route to production\n")
    hub.phone.sees("Exit status 7", "no route to production", on=card)
