"""The questions that dw's runs and programs put to a person."""

import asyncio
from pathlib import Path

from pydantic import ValidationError

from bridge.api.errors import Problem
from bridge.api.roadmap import Offer
from bridge.api.values import APPROVE, REJECT, Ask, Choice, Decision, Outcome, State
from bridge.gates import rules
from bridge.projects.systems.system import ALLOWED, Plan, as_argument, not_done
from bridge.projects.systems.workbench import shapes
from bridge.projects.systems.workbench.tool import Dw
from bridge.runtime import process

RUNS, PROGRAMS = ".git/pmo-orchestration/runs", ".git/pmo-programs/runs"
_CONTINUE, _NOT_NOW = "Continue run", "dw will not do this now:"
_COSTS = {"max_agent_starts": "agent starts", "max_check_starts": "checks", "max_tokens": "tokens"}


def group(run_id: str) -> str:
    return "program" if run_id.startswith("program-") else "run"


def ledgers(root: Path, folder: str) -> list[Path]:
    return sorted((root / folder).glob("*/ledger.jsonl"))


async def listed(dw: Dw, kind: str) -> list[shapes.RunSummary]:
    if kind == "run":
        return (await dw.json(shapes.State, "state")).orchestration_runs.runs
    return (await dw.json(shapes.Runs, "program", "list")).runs if ledgers(dw.root, PROGRAMS) else []


async def requests(dw: Dw, run_id: str) -> dict[str, Plan]:
    """dw goes on listing the request of an expired run, and deciding it would block the run."""
    if group(run_id) == "program":
        program = await dw.json(shapes.Program, "program", "show", run_id)
        claims = [request for request in program.requests if request.status == "open" and _is_live(program)]
        return {
            f"{run_id} {claim.claim_id}": await _program_plan(dw, run_id, program, claim) for claim in claims
        }
    return await _run_requests(dw, await dw.json(shapes.Run, "run", "show", run_id))


async def _run_requests(dw: Dw, run: shapes.Run) -> dict[str, Plan]:
    waiting = run.outstanding_requests if _is_live(run) else []
    return {
        f"{run.run_id} {request.correlation_id}": await _run_plan(dw, run.run_id, run, request)
        for request in waiting
    }


def _is_live(run: shapes.Standing) -> bool:
    return not run.expired and run.state != "paused"


async def _run_plan(dw: Dw, run_id: str, run: shapes.Run, request: shapes.Request) -> Plan:
    # The question is in no output of dw's, only in the run's own copy of its score.
    try:
        score = shapes.ScoreFile.model_validate_json((dw.root / RUNS / run_id / "score.json").read_bytes())
    except (OSError, ValidationError) as error:
        raise Problem(f"Cannot read the question of {run_id}. Check it with `dw run show`.") from error
    question = next((node.prompt for node in score.score.nodes if node.id == request.origin_node), "")
    usual = {choice.id: choice for choice in (APPROVE, REJECT)}
    decisions, asked = request.response_schema.get("decision", []), request.correlation_id
    rows = [question or f"Go on from {request.origin_node}?", "", f"{run.story.id} {run.story.title}"]
    text = "\n".join([*rows, (await _story(dw, run.project, run.story.id))[1], *_cost(run)])
    ask = Ask(
        title="a run asks",
        text=text,
        note=run_id,
        choices=tuple(
            usual.get(word) or Choice(id=word, label=word, past=f"Chose {word}") for word in decisions
        ),
        fingerprint=rules.fingerprint(run_id, asked, text, decisions),
        expires_at=request.expires_at.timestamp(),
    )
    follow_up = continuation(dw, run_id)

    async def act(decision: Decision) -> Outcome:
        options = [f"--correlation={asked}", f"--decision={decision.choice}"]
        ran = await previewed(dw, run_id, "request", options, [asked, decision.choice])
        if ran.status != 0:
            return not_done(ran)
        now = shapes.Run.model_validate_json(ran.out)
        # Exit status 0 does not mean that the decision was accepted.
        still_open = any(request.correlation_id == asked for request in now.outstanding_requests)
        reasons = [refusal.reason for refusal in now.request_refusals[len(run.request_refusals) :]]
        if still_open or reasons:
            return Outcome(state=State.REFUSED, words=f"The run is {now.state}.", output="\n".join(reasons))
        words = f"The run is {now.state}."
        if now.state == "active" and not follow_up:
            words += " It goes on when `dw run supervise` next runs."
        return Outcome(state=State.DONE, words=words)

    return Plan(ask, act, then=follow_up)


async def _program_plan(dw: Dw, run_id: str, program: shapes.Program, claim: shapes.Claim) -> Plan:
    rows = [f"Go on past its {claim.port.replace('-', ' ')}?", ""]
    if program.phase_progress.selected_stories:
        story = program.phase_progress.selected_stories[-1]
        title, evidence = await _story(dw, program.scope.project, story)
        rows += [f"{story} {title}", evidence]
    verdicts = dict.fromkeys(
        f"{verdict.role}: {verdict.result}" for verdict in program.verdicts if verdict.role
    )
    if verdicts:
        rows.append(f"Verdicts: {', '.join(list(verdicts)[:12])}")
    text = "\n".join([*rows, *_cost(program), f"It may: {', '.join(program.capabilities)}"])
    ask = Ask(
        title="a program asks",
        text=text,
        note=run_id,
        choices=(APPROVE, REJECT.but(takes_reason=True)),
        fingerprint=rules.fingerprint(run_id, claim.claim_id, text),
        expires_at=program.expires_at.timestamp(),
    )

    async def act(decision: Decision) -> Outcome:
        # dw credits the grant's operator, so the reason says who tapped.
        reason = f"--reason={as_argument(f'{decision.choice} by {decision.by} in gonogo. {decision.reason}')}"
        options = [f"--request-id={claim.claim_id}", f"--decision={decision.choice}", reason]
        ran = await previewed(dw, run_id, "request", options, [claim.claim_id, decision.choice, reason])
        # dw can record the decision and then fail to print the program, so its exit status settles nothing.
        now = next((program for program in await listed(dw, "program") if program.run_id == run_id), None)
        if now is None or now.outstanding_requests >= len(program.requests) or ran.err.startswith(_NOT_NOW):
            return not_done(ran)
        return Outcome(state=State.DONE, words=f"The program is {now.state}.", output=ran.err.strip())

    return Plan(ask, act)


async def previewed(
    dw: Dw, run_id: str, action: str, options: list[str], words: list[str]
) -> process.Finished:
    """An act needs the token of its own preview."""
    preview = await dw.json(shapes.Preview, group(run_id), "preview", run_id, action, *options)
    if not preview.applicable:
        return process.Finished(1, "", "\n".join([_NOT_NOW, *preview.issues]), cut=False)
    return await dw.run(group(run_id), action, run_id, *words, f"--expect={preview.act_token}", "--json")


async def waiting(dw: Dw) -> dict[str, Plan]:
    runs = (await dw.json(shapes.Inventory, "run", "list")).runs if ledgers(dw.root, RUNS) else []
    programs = [program.run_id for program in await listed(dw, "program") if program.outstanding_requests]
    found = await asyncio.gather(
        *(_run_requests(dw, entry.run) for entry in runs if entry.run),
        *(requests(dw, run_id) for run_id in programs),
    )
    return {subject: plan for plans in found for subject, plan in plans.items()}


async def _story(dw: Dw, project: str, story_id: str) -> tuple[str, str]:
    """Its title and its evidence. Any evidence file satisfies dw, so a capture's exit status is shown."""
    try:
        story = await dw.json(shapes.Evidence, "story", "show", project, story_id.split("-")[-2], story_id)
    except Problem, IndexError:
        return "", "Evidence: dw cannot show it"
    runs = "; ".join(
        f"{captured.command} exited {captured.exit_code}" for captured in story.captured_runs[-3:]
    )
    return (
        story.title,
        f"Evidence: {runs or ('a file, with no captured run' if story.evidence_exists else 'none')}",
    )


def _cost(run: shapes.Standing) -> list[str]:
    used = {name: budget for name, budget in run.budgets.items() if budget.used}
    parts = [
        f"{used[name].used:,} of {used[name].limit:,} {words}"
        for name, words in _COSTS.items()
        if name in used
    ]
    if money := used.get("max_observed_cost_microunits"):
        parts.append(f"cost {money.used / 1e6:,.2f} of {money.limit / 1e6:,.2f}")
    return [f"Used: {', '.join(parts)}"] if parts else []


def continuation(dw: Dw, run_id: str) -> Offer | None:
    """Going on starts agents, so it is offered only where the owner has allowed that very command."""
    for name, command in dw.system.settings.commands.items():
        here = Path(command.cwd).expanduser().resolve() == dw.root
        for key, param in command.params.items():
            goes_on = any(f" run {verb} " in " ".join(command.argv) for verb in ("supervise", "tick"))
            if here and goes_on and f"{{{key}}}" in command.argv and param.accepts(run_id):
                return Offer(label=_CONTINUE, verb=ALLOWED, words=(_CONTINUE, name, f"{key}={run_id}"))
    return None
