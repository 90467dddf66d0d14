"""The sample project: a real Delivery Workbench repository, with a run that asks for approval."""

import json
from pathlib import Path
from typing import Any

from bot.demo.sandbox import Sandbox
from bridge.projects.systems.workbench.starter import DW, mend_prefix
from bridge.runtime.python import PYTHON

QUESTION = "Go ahead with the CSV export?"
STORY = "SH-0-02"


def dw(sandbox: Sandbox, folder: Path, *arguments: str) -> str:
    own_copy = folder / ".githooks/dw"
    program = (*PYTHON, str(own_copy)) if own_copy.exists() and arguments[0] != "new-project" else DW
    return sandbox.run(*program, *arguments, cwd=folder)


def create(sandbox: Sandbox, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    sandbox.run("git", "init", "-q", cwd=folder)
    dw(sandbox, folder, "init", ".")
    dw(sandbox, folder, "new-project", ".", "shop", "Shop", "SH")
    mend_prefix(folder, "shop")
    dw(sandbox, folder, "story", "create", "shop", "0", "Add CSV export")
    dw(sandbox, folder, "story", "create", "shop", "0", "Add a discount code")
    dw(sandbox, folder, "story", "status", "shop", "0", STORY, "in-progress")
    # A node that ends the run asks nothing, so the question has a node of its own.
    nodes = [
        {"id": "go", "type": "approval", "prompt": QUESTION, "options": ["approve", "reject"]},
        {
            "id": "end",
            "type": "approval",
            "needs": ["go"],
            "prompt": "Done.",
            "terminal": "awaiting-certification",
        },
    ]
    score = {"kind": "delivery-workbench-orchestration", "schema_version": 1, "slug": "ask", "title": "Ask"}
    (folder / "pm/orchestration").mkdir(exist_ok=True)
    (folder / "pm/orchestration/ask.json").write_text(json.dumps({**score, "nodes": nodes}))
    commit(sandbox, folder, "Start the shop")


def commit(sandbox: Sandbox, folder: Path, subject: str) -> None:
    git = [
        "git",
        "-c",
        "user.name=Sample",
        "-c",
        "user.email=sample@example.invalid",
        "-c",
        "core.hooksPath=/dev/null",
    ]
    sandbox.run(*git, "add", "-A", cwd=folder)
    sandbox.run(*git, "commit", "-qm", subject, cwd=folder)


def read(sandbox: Sandbox, folder: Path, *arguments: str) -> Any:
    return json.loads(dw(sandbox, folder, *arguments, "--json"))


def start_run(sandbox: Sandbox, folder: Path, seconds: int = 86400, score: str = "ask") -> str:
    """Brings a new run to its question, and returns its id."""
    plan = read(
        sandbox, folder, "run", "plan", score, "--project=shop", f"--story={STORY}", f"--expires-in={seconds}"
    )
    saved = folder / ".tmp/plan.json"  # ignored by git, so the work tree stays clean
    saved.parent.mkdir(exist_ok=True)
    saved.write_text(json.dumps(plan))
    consent = [f"--expect={plan['start_token']}", "--approve", "--operator=sample"]
    run: str = read(sandbox, folder, "run", "start", f"--plan={saved}", *consent)["run_id"]
    token = read(sandbox, folder, "run", "preview", run, "tick")["act_token"]
    read(sandbox, folder, "run", "tick", run, f"--expect={token}")
    return run
