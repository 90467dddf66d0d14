"""Who decided what, when, and what came of it."""

import time
import uuid

from bot.store import BotStore
from bridge import secrets
from bridge.api.values import Gate, Value
from bridge.gates import rules
from renderers.text import cards


class Entry(Value):
    at: float
    by: str
    decision: str
    what: str = ""
    state: str = "done"
    outcome: str = ""


def _write(store: BotStore, entry_id: str, entry: Entry) -> None:
    store.run(
        "REPLACE INTO audit VALUES (?, ?, ?)", entry_id, entry.at, secrets.masked(entry).model_dump_json()
    )


def note(store: BotStore, by: str, decision: str, what: str = "") -> None:
    _write(store, uuid.uuid4().hex, Entry(at=time.time(), by=by, decision=decision, what=what))


def gate_closed(store: BotStore, gate: Gate) -> None:
    """One entry for each gate, rewritten as its outcome becomes known."""
    decision, said = gate.decision, []
    if decision and (choice := gate.choice(decision.choice)):
        answers = map(rules.in_words, gate.ask.questions, decision.answers, strict=False)
        said = [choice.past, *answers, decision.reason, choice.grant]
    entry = Entry(
        at=gate.decided_at or gate.changed_at,
        by=decision.by if decision else "",
        decision=": ".join(filter(None, said)),
        what=f"{cards.headline(gate.ask)}: {cards.gist(gate.ask)}",
        state=gate.state,
        outcome="\n".join(filter(None, [gate.outcome.words, gate.outcome.output])),
    )
    _write(store, str(gate.ref), entry)


def latest(store: BotStore, count: int) -> list[Entry]:
    rows = store.run("SELECT entry FROM audit ORDER BY at DESC LIMIT ?", count).fetchall()
    return [Entry.model_validate_json(text) for (text,) in reversed(rows)]
