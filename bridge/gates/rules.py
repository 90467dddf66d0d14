"""The rules of a gate, as pure functions."""

import hashlib
import json
from collections.abc import Iterable

from bridge import secrets
from bridge.api.values import ANSWER, Answer, Ask, Choice, Decision, Gate, Question, State
from bridge.secrets.finding import find
from bridge.shell import harm, hidden

PROPOSAL_SECONDS = 600
CLOCK_SLACK_SECONDS = 60
READABLE_CHARACTERS = 20_000  # five messages; a longer body comes as a file
ATTACHED_CHARACTERS = 1 << 20


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def as_shown(ask: Ask, now: float) -> Ask:
    """Give a proposal its deadline. The unreadable gets no approval, and the destructive takes two taps."""
    if ask.proposal:
        ask = ask.but(expires_at=now + PROPOSAL_SECONDS)
    rest = len(ask.note) + len(ask.options) + sum(map(_size, ask.questions)) + sum(map(len, ask.files))
    rest += max((len(choice.grant) for choice in ask.choices), default=0)
    size = len(ask.text) + len(ask.code) + rest
    if rest > READABLE_CHARACTERS or size - rest > ATTACHED_CHARACTERS:
        # Masked first: a secret that is cut in two is no longer recognised.
        starts = {
            part: secrets.mask(getattr(ask, part)[:READABLE_CHARACTERS])[:1000]
            for part in ("text", "code", "note", "options")
        }
        why = f"This is only the start of {size:,} characters, too many to read here"
        return without_approval(ask.but(**starts, files=ask.files[:10]), why)
    if ask.runs and hides_code(ask.code):
        return without_approval(ask, "Part of this is masked as a secret, and that part could be run")
    if ask.runs and (caution := harm.of(ask.code, ask.folder)):
        choices = (choice if choice.tone == "stop" else choice.but(caution=caution) for choice in ask.choices)
        return ask.but(choices=tuple(choices))
    return ask


def hides_code(command: str) -> bool:
    """Whether the command could run a part of itself that masking hides."""
    return hidden.could_run(command, find(command), find(command, by_value=False))


def _size(question: Question) -> int:
    return len(question.text) + sum(len(option.label) + len(option.about) for option in question.options)


def without_approval(ask: Ask, why: str) -> Ask:
    choices = tuple(choice for choice in ask.choices if choice.tone == "stop")
    warning = f"{why}, so it cannot be approved from the phone."
    return ask.but(choices=choices, questions=(), warning=warning)


def lasting(grants: Iterable[str]) -> list[Choice]:
    """A choice for each of the first three."""
    labels = {"always": "Always…", "always-1": "Always, another way…", "always-2": "Always, a third way…"}
    return [
        Choice(id=key, label=label, past="Allowed from now on", grant=words)
        for (key, label), words in zip(labels.items(), grants, strict=False)
    ]


def overdue(gate: Gate, now: float) -> bool:
    if gate.ask.proposal and now < gate.opened_at - CLOCK_SLACK_SECONDS:
        return True  # the clock went back, so its age is unknown
    return gate.ask.expires_at is not None and now >= gate.ask.expires_at


def objection(gate: Gate, seen: str, decision: Decision) -> str | None:
    """Why this decision, made on a card with the fingerprint `seen`, must do nothing."""
    if gate.state is not State.OPEN:
        return "This was already decided." if gate.decision else "This no longer waits for an answer."
    if seen != gate.ask.fingerprint:
        return "This is not what the card showed."
    if (choice := gate.choice(decision.choice)) is None:
        return "That is not one of this card's choices."
    if choice.needs_reason and not decision.reason.strip():
        return "That needs a reason. Reply to the card with it, then tap again."
    if decision.reason and not choice.takes_reason:
        return "That can no longer carry a reason. Tap again to answer without one."
    questions = gate.ask.questions
    if decision.choice == ANSWER.id and not (
        len(decision.answers) == len(questions) and all(map(_fits, questions, decision.answers, strict=True))
    ):
        return "Every question needs an answer."
    return None


def _fits(question: Question, answer: Answer) -> bool:
    count = len(answer.picked) + bool(answer.text)
    return (
        all(0 <= position < len(question.options) for position in answer.picked)
        and (question.free or not answer.text)
        and (count >= 1 if question.many else count == 1)
    )


def in_words(question: Question, answer: Answer) -> str:
    labels = [question.options[position].label for position in answer.picked]
    return ", ".join([*labels, answer.text] if answer.text else labels)
