"""The questions that dw's runs and programs put to a person."""

import asyncio
import shlex

from pydantic import ValidationError

from bridge.api.errors import Problem
from bridge.api.values import APPROVE, REJECT, Ask, Choice, Decision, Outcome, State
from bridge.gates import rules
from bridge.projects.systems.system import Plan, as_argument, not_done
from bridge.projects.systems.workbench import evidence, shapes, supervising
from bridge.projects.systems.workbench.runs import NOT_NOW, RUNS, group, ledgers, listed, previewed
from bridge.projects.systems.workbench.tool import Dw

AND_CONTINUE = Choice(id="approve-and-continue", label="Approve and continue", past="Approved", tone="go")
_COSTS = {"max_agent_starts": "agent starts", "max_check_starts": "checks", "max_tokens": "tokens"}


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
        raise Problem(f"Cannot read the question of the run on {run.story.id}.") from error
    question = next((node.prompt for node in score.score.nodes if node.id == request.origin_node), "")
    usual = {choice.id: choice for choice in (APPROVE, REJECT)}
    decisions, asked = request.response_schema.get("decision", []), request.correlation_id
    rows = [question or "Go on?", "", *await _story(dw, run.project, run.story.id), *_cost(run)]
    choices = [usual.get(word) or Choice(id=word, label=word, past=f"Chose {word}") for word in decisions]
    goes_on = supervising.allowed_command(dw.system, run_id) if APPROVE.id in decisions else []
    commands = [["dw", "run", "request", run_id, asked, APPROVE.id], goes_on] if goes_on else []
    ask = Ask(
        title="a run asks",
        text="\n".join(rows),
        code="\n".join(map(shlex.join, commands)),
        note="Approve alone records your answer, and runs only the first command." if goes_on else "",
        choices=(AND_CONTINUE, *choices) if goes_on else tuple(choices),
        fingerprint=rules.fingerprint(run_id, asked, rows, decisions, supervising.mark(dw.system, goes_on)),
        expires_at=request.expires_at.timestamp(),
    )

    async def act(decision: Decision) -> Outcome:
        word = APPROVE.id if decision.choice == AND_CONTINUE.id else decision.choice
        ran = await previewed(
            dw, run_id, "request", [f"--correlation={asked}", f"--decision={word}"], [asked, word]
        )
        if ran.status != 0:
            return not_done(ran)
        now = shapes.Run.model_validate_json(ran.out)
        # Exit status 0 does not mean that the decision was accepted.
        still_open = any(request.correlation_id == asked for request in now.outstanding_requests)
        reasons = [refusal.reason for refusal in now.request_refusals[len(run.request_refusals) :]]
        if still_open or reasons:
            return Outcome(state=State.REFUSED, words=f"The run is {now.state}.", output="\n".join(reasons))
        if now.state != "active":
            return Outcome(state=State.DONE, words=f"The run is {now.state}.")
        if decision.choice == AND_CONTINUE.id:
            return Outcome(state=State.DONE, words=await _continue(dw, run_id, goes_on))
        how = "/state can continue it." if goes_on else "It goes on once it is supervised at the desk."
        return Outcome(state=State.DONE, words=f"The run is active. {how}")

    return Plan(ask, act)


async def _continue(dw: Dw, run_id: str, argv: list[str]) -> str:
    try:
        return await supervising.start(dw, run_id, argv)
    except Problem as problem:  # the approval stands
        return f"The run is active, but was not continued. {problem}"


async def _program_plan(dw: Dw, run_id: str, program: shapes.Program, claim: shapes.Claim) -> Plan:
    rows = [f"Go on past its {claim.port.replace('-', ' ')}?", ""]
    if program.phase_progress.selected_stories:
        rows += await _story(dw, program.scope.project, program.phase_progress.selected_stories[-1])
    verdicts = dict.fromkeys(
        f"{verdict.role}: {verdict.result}" for verdict in program.verdicts if verdict.role
    )
    if verdicts:
        rows.append(f"Verdicts: {', '.join(list(verdicts)[:12])}")
    text = "\n".join([*rows, *_cost(program), f"It may: {', '.join(program.capabilities)}"])
    ask = Ask(
        title="a program asks",
        text=text,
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
        if now is None or now.outstanding_requests >= len(program.requests) or ran.err.startswith(NOT_NOW):
            return not_done(ran)
        return Outcome(state=State.DONE, words=f"The program is {now.state}.", output=ran.err.strip())

    return Plan(ask, act)


async def waiting(dw: Dw) -> dict[str, Plan]:
    runs = (await dw.json(shapes.Inventory, "run", "list")).runs if ledgers(dw.root, RUNS) else []
    programs = [program.run_id for program in await listed(dw, "program") if program.outstanding_requests]
    found = await asyncio.gather(
        *(_run_requests(dw, entry.run) for entry in runs if entry.run),
        *(requests(dw, run_id) for run_id in programs),
    )
    return {subject: plan for plans in found for subject, plan in plans.items()}


async def _story(dw: Dw, project: str, story_id: str) -> list[str]:
    """Its title and its evidence."""
    try:
        page = await evidence.page(dw, [project, story_id.split("-")[-2], story_id])
    except Problem, IndexError:
        return [story_id, "dw cannot show its evidence."]
    return [f"{story_id} {page.title}", *evidence.rows(page)]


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
