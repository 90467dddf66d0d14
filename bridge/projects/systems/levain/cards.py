"""Levain's gates as cards. `answers` carries them out."""

import asyncio
import os
from pathlib import Path

import psutil

from bridge.api.errors import Problem
from bridge.api.values import ANSWER, APPROVE, HOLD, REJECT, Ask, Choice, Decision, Option, Outcome, Question
from bridge.gates import rules
from bridge.projects.systems.levain import answers, tool
from bridge.projects.systems.levain.answers import Open
from bridge.projects.systems.levain.tool import ORCH
from bridge.projects.systems.system import Plan, System
from bridge.repo.git import git

# The branch whose tip each approval covers.
PROMOTIONS = {
    "release-approval": "develop",
    "deploy-approval": "release",
    "deploy-deferred-criteria": "release",
    "production-push": "main",
}
_REJECT = REJECT.but(takes_reason=True)
_PRIOR_WORK = ("(1) Adopt it", "(2) Revert and build", "(3) Unrelated")
_QUESTIONS = {
    "needs-input": Question(text="Levain records your answer for the next worker.", free=True),
    "prior-work": Question(
        text="What about the code that is there?", options=tuple(Option(label=label) for label in _PRIOR_WORK)
    ),
    "deploy-suite-red": Question(
        text="Name the bug that you filed with /bug, or the fix in flight.", free=True
    ),
}
_STATEMENTS = {
    "stuck": Choice(id="retry", label="Retry", past="Told to retry", tone="go"),
    "merge-failed": Choice(id="repaired", label="I repaired the merge", past="Called repaired", tone="go"),
}


def gate_files(root: Path) -> list[Path]:
    return sorted((root / ORCH / "gates").glob("*.gate"))


def context_file(root: Path, fields: dict[str, str]) -> str:
    """Some gates' context is prose, not a path."""
    context = fields.get("GATE_CONTEXT", "")
    return context if os.path.isfile(root / context) else ""


async def waiting(system: System) -> dict[str, Plan]:
    if not gate_files(system.root):
        return {}
    ran = await tool.call(system, "lv-list-gates.sh")
    # It exits 1 both for an empty queue and for a failure. Only the footer tells them apart.
    if "GATES:" not in ran.err:
        raise Problem(f"lv-list-gates.sh failed: {ran.err.strip()[-200:] or 'no answer'}")
    found = []
    for row in (line.split("\t") for line in ran.out.splitlines()):
        path = system.root / ORCH / "gates" / f"{row[0]}.gate"
        fields = tool.values(text := tool.read(path))
        named = tool.ID.fullmatch(row[0]) or row[0] in ("RELEASE", "DEPLOY")
        if named and len(row) >= 9 and fields.get("GATE_NAME") == row[1] and "GATE_QUESTION" in fields:
            found.append((Open(system, row[0], row[1], path, text, fields), row))
    plans = await asyncio.gather(*(_plan(gate, row) for gate, row in found))
    return {gate.id: plan for (gate, _), plan in zip(found, plans, strict=True)}


async def _plan(gate: Open, row: list[str]) -> Plan:
    root, fields = gate.system.root, gate.fields
    tips = await _tips(gate)
    obstacle = tool.off_develop(root) or _misfit(row) or await _obstacle(gate, tips)
    choices: tuple[Choice, ...] = (APPROVE, _REJECT.but(needs_reason=gate.name == "spec-approval"))
    if gate.name in _STATEMENTS:
        choices = (_STATEMENTS[gate.name],)
    elif gate.name in _QUESTIONS:
        choices = (ANSWER,)
    live = gate.name == "production-push" or fields.get("GATE_COVERS_PUSH") == "true"
    attachment = context_file(root, fields)
    labelled = {"Recommended": "GATE_RECOMMENDED", "Needs a person": "GATE_FLOOR"}
    more = [f"{label}: {fields[key]}" for label, key in labelled.items() if fields.get(key)]
    notes = [
        fields.get("GATE_CONTEXT"),
        row[5] not in ("0", "—", "") and f"blocks {row[5]} other plans",
        (tip := fields.get("GATE_PROMOTE_TIP")) and f"at {tip[:10]}",
    ]
    plan_text = tool.read(root / attachment) if attachment else ""
    ask = Ask(
        title=f"{gate.id} {gate.name}",
        text="\n".join([fields["GATE_QUESTION"], *more]),
        note=" · ".join(note for note in notes if note),
        warning=obstacle or ("Approving also pushes to production." if live else ""),
        choices=(HOLD,) if obstacle else (*choices, HOLD),
        questions=(_QUESTIONS[gate.name],) if gate.name in _QUESTIONS and not obstacle else (),
        fingerprint=rules.fingerprint(gate.text, obstacle, tips, plan_text),
    )

    async def act(decision: Decision) -> Outcome:
        async with tool.turns[root]:
            # `--only` compares names, not questions, and this may have waited for its turn.
            if tool.read(gate.path) != gate.text:
                raise Problem("The gate changed just now, so nothing was run.")
            tool.writable(root)
            if gate.name == "spec-approval":
                return await answers.spec(gate, decision)
            if gate.name in PROMOTIONS:
                return await answers.promotion(gate, decision)
            said = rules.in_words(ask.questions[0], decision.answers[0]) if ask.questions else decision.choice
            return await answers.in_words(gate, decision, said)

    return Plan(ask, act, attachment)


def _misfit(row: list[str]) -> str:
    """Levain's closing script checks neither of these."""
    if row[7] != "ok":
        return f"The plan is {row[6]} now, so this gate no longer fits it. Settle it with /lv-attend."
    if row[8] != "current":
        what = "The plan's text" if row[8] == "stale" else "A dependency or directive"
        return f"{what} has changed since this was asked. Settle it with /lv-attend."
    return ""


async def _tips(gate: Open) -> list[str]:
    if (branch := PROMOTIONS.get(gate.name)) is None:
        return []
    refs = [f"refs/heads/{branch}"]
    if branch == "release":  # Levain fetches before it deploys, so there the tip may be the remote's
        refs.append(f"refs/remotes/origin/{branch}")
    return (await git(gate.system.root, "for-each-ref", "--format=%(objectname)", *refs)).split()


async def _obstacle(gate: Open, tips: list[str]) -> str:
    """Why this gate cannot be answered by script alone."""
    if gate.name in PROMOTIONS:
        if any(tip.startswith(gate.fields.get("GATE_PROMOTE_TIP", "")) for tip in tips):
            return ""
        return f"{PROMOTIONS[gate.name]} has moved since this was asked. Settle it with /lv-attend."
    if gate.name == "spec-approval":
        review, status = await asyncio.gather(
            tool.call(gate.system, "lv-review-status.sh", gate.id),
            tool.call(gate.system, "lv-gate-status.sh", gate.id, gate.name),
        )
        found = tool.values(review.out) | tool.values(status.out)
        reviewed = (
            (review.status, status.status) == (0, 0)
            and (found.get("REVIEW_LOCATION"), found.get("REVIEW_STALE")) == ("plan", "false")
            and found.get("REVIEW_RESULT", "").startswith("Approved")
            and found.get("GATE_PLAN_CONTEXT_STALE") != "true"
        )
        if reviewed:
            return ""
        return "The plan has no current review that approves it. Settle it with /lv-attend."
    if gate.name == "stuck" and _has_worker(gate):
        return "A worker is still running on it. Bring this card back from /state when it has ended."
    if gate.name in _QUESTIONS or gate.name in _STATEMENTS:
        return ""
    skill = "/lv-accept" if gate.name == "manual-test" else "/lv-attend"
    return f"This one takes a session at the desk: {skill}."


def _has_worker(gate: Open) -> bool:
    for path in (gate.system.root / ORCH / "logs").glob("*.pid"):
        pid = tool.read(path).strip()
        ours = tool.number(path.name.partition("-")[0]) == tool.number(gate.id)
        if ours and pid.isdecimal() and len(pid) < 10 and psutil.pid_exists(int(pid)):
            return True
    return False
