"""What has happened since the owner last looked: a line and a button for each."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from bridge.api.values import Agent, Ref, Value
from bridge.secrets.excerpts import clip
from renderers.text.actions import Action, OnAgent, Recall, ShowItem
from renderers.text.message import Button, Message, Span, bold, column, lines, one_line, row, when

Kind = Literal["failure", "expired", "turn", "notice", "story", "decided"]  # in the order of the list
MARKS: dict[Kind, str] = {
    "failure": "✗",
    "expired": "⌛",
    "turn": "🔵",
    "notice": "🔔",
    "story": "▶",
    "decided": "•",
}
OTHERS: dict[Kind, str] = {
    "failure": "more failed",
    "expired": "more expired",
    "turn": "more finished",
    "notice": "more notices",
    "story": "more stories moved",
    "decided": "more decided",
}
OF_EACH_KIND = 5
RECALLED = 50


class Entry(Value):
    kind: Kind
    at: float
    words: str
    detail: str = ""
    agent: Ref | None = None  # whose last turn tells more
    project: Ref | None = None
    story: str = ""


def _line(entry: Entry) -> list[Span]:
    return row(f"{MARKS[entry.kind]} ", when(entry.at), f" {one_line(entry.words)}")


def _action(number: int, entry: Entry, running: Sequence[Agent]) -> Action:
    if entry.project and entry.story:
        return ShowItem(project=entry.project, item=entry.story)
    if entry.kind == "turn" and entry.agent and any(agent.ref == entry.agent for agent in running):
        return OnAgent(agent=entry.agent, verb="last")
    return Recall(entries=(number,))


def summary(entries: Mapping[int, Entry], running: Sequence[Agent]) -> Message:
    """It has no spans if there is nothing to tell."""
    rows: list[list[Span] | str] = []
    buttons = []
    for kind in get_args(Kind):
        numbers = [number for number, entry in entries.items() if entry.kind == kind]
        for number in numbers[:OF_EACH_KIND]:
            entry = entries[number]
            rows.append(_line(entry))
            buttons.append(
                Button(one_line(clip(f"{MARKS[kind]} {entry.words}", 40)), _action(number, entry, running))
            )
        if rest := numbers[OF_EACH_KIND:]:
            rows.append(label := f"{MARKS[kind]} {len(rest):,} {OTHERS[kind]}")
            buttons.append(Button(label, Recall(entries=tuple(rest[:RECALLED]))))
    return Message(lines(bold("Since you last looked"), *rows) if rows else [], column(buttons))


def recalled(entries: Sequence[Entry]) -> Message:
    return Message(lines(*map(_line, entries), entries[0].detail if len(entries) == 1 else ""))
