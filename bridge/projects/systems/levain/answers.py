"""The sequence of scripts that each answer to a Levain gate takes."""

from pathlib import Path
from typing import NamedTuple

from bridge.api.errors import Problem
from bridge.api.values import APPROVE, Decision, Outcome, State
from bridge.projects.systems.levain import tool
from bridge.projects.systems.system import System, as_argument, not_done
from bridge.secrets.excerpts import tail

_NOT_CLAIMED = {2: "Another live session has claimed this plan.", 3: "The plan is no longer a draft."}
_NOT_CLOSED = {
    4: "Levain took this for an unattended answer.",
    5: "Another gate is open, or the branch has moved. Settle it with /lv-attend.",
    6: "The gate was no longer open.",
}


class Open(NamedTuple):
    system: System
    id: str
    name: str
    path: Path
    text: str
    fields: dict[str, str]


def _signed(word: str, decision: Decision, text: str) -> str:
    """Levain records only "human", so the text says who. A fixed first word keeps it from being an option."""
    return f"{word}: {as_argument(text)} (by {as_argument(decision.by)} in gonogo)".replace(":  (", ": (", 1)


async def _close(gate: Open, text: str, *flags: str) -> Outcome | None:
    """None when it closed. It can also exit 0 with nothing open."""
    ran = await tool.call(gate.system, "lv-gate-close.sh", gate.id, text, "--only", gate.name, *flags)
    if ran.status == 0 and f"gate '{gate.name}' closed" in ran.out:
        return None
    return not_done(ran, _NOT_CLOSED.get(ran.status or 6, ""))


async def spec(gate: Open, decision: Decision) -> Outcome:
    row = next(
        (row for row in tool.registry(gate.system.root) if tool.number(row.id) == tool.number(gate.id)), None
    )
    if row is None:
        raise Problem(f"{gate.id} is not in the registry.")
    name = f"{row.id}-{row.slug}"
    claim = await tool.call(gate.system, "lv-claim.sh", name, "--state", "draft")
    if claim.status != 0:  # unclaiming now would delete someone else's claim
        return not_done(claim, _NOT_CLAIMED.get(claim.status or 0, ""))
    try:
        return await (_approve if decision.choice == APPROVE.id else _send_back)(gate, decision)
    finally:
        await tool.call(gate.system, "lv-unclaim.sh", name)


async def _approve(gate: Open, decision: Decision) -> Outcome:
    text = _signed("approved", decision, "")
    if refused := await _close(gate, text, "--decision", "approve"):
        return refused
    moved = await tool.call(gate.system, "lv-replan-target.sh", gate.id, "--apply", "--note", text)
    if moved.status != 0:
        words = "The approval is recorded, but the plan was not moved. Finish it with /lv-attend."
        return Outcome(state=State.FAILED, words=words, output=tail(moved.err or moved.out))
    state = moved.out.partition("\n")[0].strip()
    return await _done(gate, f"{gate.id} is {state} now.")


async def _send_back(gate: Open, decision: Decision) -> Outcome:
    """Closing with a rejection would count as an answer, which the next worker may take for approval."""
    text = _signed("rejected", decision, decision.reason)
    ran = await tool.call(gate.system, "lv-direct.sh", "add", gate.id, "--kind", "replan", "--text", text)
    if ran.status != 0:
        return not_done(ran)
    if (await tool.call(gate.system, "lv-list-gates.sh", gate.id)).status != 1:
        words = "Your reason is recorded, but the gate is still open. Settle it with /lv-attend."
        return Outcome(state=State.FAILED, words=words)
    return await _done(gate, f"{gate.id} goes back to be planned again.")


async def promotion(gate: Open, decision: Decision) -> Outcome:
    approved = decision.choice == APPROVE.id
    text = _signed("approved" if approved else "rejected", decision, decision.reason)
    if refused := await _close(gate, text, "--decision", decision.choice):
        return refused
    if not approved:
        blocked = gate.name == "production-push"
        words = (
            "This tip is blocked." if blocked else "That withholds approval; unattended rules still apply."
        )
        return Outcome(state=State.DONE, words=words)
    if await tool.daemon_runs(gate.system):
        return Outcome(state=State.DONE, words="The daemon promotes it on its next sweep.")
    skill = "/lv-release" if gate.id == "RELEASE" else "/lv-deploy"
    return Outcome(state=State.DONE, words=f"The daemon is not running, so run {skill} at the desk.")


async def in_words(gate: Open, decision: Decision, said: str) -> Outcome:
    return await _close(gate, _signed("answer", decision, said)) or await _done(gate, "The gate is closed.")


async def _done(gate: Open, words: str) -> Outcome:
    if not await tool.daemon_runs(gate.system):
        words += " The daemon is not running, so nothing follows yet."
    return Outcome(state=State.DONE, words=words)
