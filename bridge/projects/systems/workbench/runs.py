"""dw's runs and programs: which there are, and how to act on one."""

from pathlib import Path

from bridge.api.roadmap import Ending
from bridge.projects.systems.workbench import shapes
from bridge.projects.systems.workbench.tool import Dw
from bridge.runtime import process

RUNS, PROGRAMS = ".git/pmo-orchestration/runs", ".git/pmo-programs/runs"
NOT_NOW = "dw will not do this now:"
_ENDS = {
    "awaiting-certification": "has finished. Certify it at the desk.",
    "complete": "is complete.",
    "blocked": "is blocked.",
}


def group(run_id: str) -> str:
    return "program" if run_id.startswith("program-") else "run"


def ledgers(root: Path, folder: str) -> list[Path]:
    return sorted((root / folder).glob("*/ledger.jsonl"))


async def listed(dw: Dw, kind: str) -> list[shapes.RunSummary]:
    if kind == "run":
        return (await dw.json(shapes.State, "state")).orchestration_runs.runs
    return (await dw.json(shapes.Runs, "program", "list")).runs if ledgers(dw.root, PROGRAMS) else []


async def previewed(
    dw: Dw, run_id: str, action: str, options: list[str], words: list[str]
) -> process.Finished:
    """An act needs the token of its own preview."""
    preview = await dw.json(shapes.Preview, group(run_id), "preview", run_id, action, *options)
    if not preview.applicable:
        return process.Finished(1, "", "\n".join([NOT_NOW, *preview.issues]), cut=False)
    return await dw.run(group(run_id), action, run_id, *words, f"--expect={preview.act_token}", "--json")


def title(run: shapes.RunSummary) -> str:
    return f"program {run.program}" if run.program else f"run on {run.story}"


async def endings(dw: Dw, every: list[shapes.RunSummary]) -> tuple[Ending, ...]:
    """A run that is blocked because a person rejected it is no news to them."""
    ended = [run for run in every if run.state in _ENDS and not run.expired]
    if any(run.state == "blocked" and not run.program for run in ended):
        whole = [entry.run for entry in (await dw.json(shapes.Inventory, "run", "list")).runs if entry.run]
        rejected = {run.run_id for run in whole if any(one.decision == "reject" for one in run.checkpoints)}
        ended = [run for run in ended if run.run_id not in rejected]
    return tuple(
        Ending(
            id=f"{run.run_id} {run.state}",
            words=f"The {title(run)} {_ENDS[run.state]}",
            failed=run.state == "blocked",
        )
        for run in ended
    )
