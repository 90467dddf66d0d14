"""Context, cost and the limits of a plan."""

import time
from collections.abc import Iterator, Sequence

from bridge.api.machine import Remark
from bridge.api.values import Agent, Usage
from renderers.text.actions import Continue
from renderers.text.message import (
    Button,
    Message,
    Span,
    bold,
    command,
    grid,
    lines,
    on_agent,
    one_line,
    plain,
    row,
    when,
)

HALF_FULL_PERCENT = 50


def rows(usage: Usage | None) -> Iterator[list[Span]]:
    if usage is None:
        return
    context = (
        f"{usage.percent:.0f}% of its context" if usage.window else f"{usage.tokens:,} tokens of context"
    )
    figures = {context: usage.tokens, f"${usage.dollars:,.2f}": usage.dollars}
    yield row(" · ".join(words for words, amount in figures.items() if amount))
    for limit in usage.limits:
        if not 0 < limit.resets_at < time.time():  # or it says nothing of the present
            resets = row(", resets at ", when(limit.resets_at)) if limit.resets_at else []
            yield row(f"{limit.percent:.0f}% of the {one_line(limit.name)} limit", *resets)


def of_all(agents: Sequence[Agent]) -> Message:
    if not agents:
        return plain("No agent is running.", [[command("Start an agent", "new")]])
    shown: list[Sequence[Span] | str] = []
    for agent in agents:
        shown += [
            row(bold(one_line(f"{agent.name} · {agent.title}"))),
            *(list(rows(agent.usage)) or [row("It has no figures yet. They come with its first reply.")]),
            hindrance(agent),
        ]
    full = (
        agent
        for agent in agents
        if agent.usage and agent.usage.percent >= HALF_FULL_PERCENT and agent.takes_text
    )
    return Message(
        lines(*shown),
        grid([on_agent(f"Compact {one_line(one.name)}", "compact", one.ref) for one in full][:20]),
    )


def hindrance(agent: Agent) -> list[Span]:
    """What stands in place of its state, if anything."""
    if agent.hindrance == "retrying" and agent.state == "working":
        return row("retrying, as its model does not answer")
    if agent.hindrance == "limit" and not 0 < agent.limit_ends_at < time.time():
        return (
            row("at its limit until ", when(agent.limit_ends_at))
            if agent.limit_ends_at
            else row("at its limit")
        )
    return []


def remark(event: Remark) -> Message:
    at = row(" ", when(event.at), ".") if event.at else []
    can_compact = event.offers_compact and event.agent.takes_text
    buttons = [[on_agent("Compact", "compact", event.agent.ref)]] if can_compact else []
    return Message(row(one_line(f"{event.agent.name} {event.text}"), *at), buttons, ring=event.ring)


def continuing(agent: Agent, at: float, is_wanted: bool) -> Message:
    name = one_line(agent.name)
    if not is_wanted:
        return plain(f"{name} will not be told to continue.")
    words = row(f"{name} is told to continue just after ", when(at), ", unless it is used or stopped before.")
    return Message(words, [[Button("Cancel", Continue(agent=agent.ref), "stop")]])
