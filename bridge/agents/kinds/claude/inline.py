"""The question that Claude Code's sandbox asks after a turn, with no hook and the status "idle"."""

import re

from bridge.agents.kinds.kind import Fit, Stroke
from bridge.api.screen import Screen
from bridge.api.values import Ask, Choice
from bridge.gates import rules

_QUESTION = re.compile(r"^ *╭ (\w.*(?:\n *│ .*)*)\n *╰ (ctrl\+x \w .*)", re.MULTILINE)
_KEYS = {"always": "y", "this session": "o", "deny": "d"}  # after Ctrl-X, and never read off the screen


def read(screen: Screen) -> Fit | None:
    """The real one is always in view, so beside a copy that the model wrote there would be two."""
    text = "\n".join(line.rstrip() for line in screen.lines())
    found = list(_QUESTION.finditer(text))
    if len(found) != 1:
        return None
    question = " ".join(found[0][1].replace("│", " ").split())
    keys = {words: ("C-x", key) for words, key in _KEYS.items() if f"ctrl+x {key} {words}" in found[0][2]}
    choices = (
        Choice(
            id="this session",
            label="For this session…",
            past="Allowed",
            grant=f"{question} Yes, for this session",
        ),
        Choice(id="always", label="Always…", past="Allowed from now on", grant=f"{question} Yes, for good"),
        Choice(id="deny", label="Deny", past="Denied", tone="stop"),
    )
    offered = tuple(choice for choice in choices if choice.id in keys)
    ask = Ask(
        title="Claude asks", text=question, choices=offered, fingerprint=rules.fingerprint(question, keys)
    )
    rows = range(text.count("\n", 0, found[0].start()), text.count("\n", 0, found[0].end()) + 1)
    return Fit(ask, lambda decision: [lambda _: Stroke(keys[decision.choice], rows)]) if offered else None
