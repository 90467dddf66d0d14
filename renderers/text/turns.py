"""What an agent says: while it works, when it has finished, and when the owner catches up."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bridge.api.agents import Exchange, PastSession
from bridge.api.machine import Progress, TurnEnded
from bridge.api.proposals import ResumeSession
from bridge.api.values import Agent
from bridge.secrets.excerpts import clip
from renderers.text import markdown, usage
from renderers.text.actions import Continue, Propose, Retry
from renderers.text.lists import look_at
from renderers.text.message import (
    Button,
    Message,
    Span,
    block,
    bold,
    column,
    command,
    counted,
    is_long,
    lines,
    moment,
    on_agent,
    one_line,
    plain,
    quoted,
    row,
    when,
)

EARLIER_CHARACTERS = 6000  # more comes as a file
RECAP_CHARACTERS = 1500
_TICKS = {"open": "☐", "doing": "▸", "done": "☑"}


def _head(agent: Agent) -> str:
    return one_line(f"{agent.name} · {agent.title}")


def _length(seconds: float) -> str:
    if seconds < 120:
        return counted(max(round(seconds), 1), "second")
    return (
        counted(round(seconds / 60), "minute") if seconds < 7200 else counted(round(seconds / 3600), "hour")
    )


def progress(told: Progress) -> Message:
    name = one_line(told.agent.name)
    steps = f" · {counted(told.steps, 'step')}" if told.steps else ""
    if told.over:
        return Message(row(f"{name} worked for {_length(told.agent.since - told.began_at)}", steps))
    spans = lines(
        row(bold(f"{name} is working"), " since ", when(told.began_at), steps),
        usage.hindrance(told.agent),
        markdown.render(told.words),
        *(f"{_TICKS[todo.state]} {one_line(todo.text)}" for todo in told.todos),
        block(f"$ {told.command}\n{told.output}".rstrip()) if told.command else "",
        Span(one_line(told.doing), ("italic",)) if not told.command else "",
    )
    return Message(spans, [[on_agent("Stop", "stop", told.agent.ref), look_at(told.agent)]])


def _earlier(words: str) -> list[Span]:
    if len(words) > EARLIER_CHARACTERS:
        words = f"… The start is in the file below.\n{words[-EARLIER_CHARACTERS:].partition('\n')[2]}"
    return quoted(markdown.render(words), is_folded=True)


def ended(event: TurnEnded) -> Message:
    how = " failed" if event.failed else ""
    if event.agent.hindrance == "limit":
        how = " has hit its limit"
    head = bold(_head(event.agent) + how)
    reply = [Span(event.reply)] if event.failed else markdown.render(event.reply)
    buttons = []
    if event.limit_ends_at and event.agent.takes_text:
        label = f"Continue at {moment(event.limit_ends_at)}"
        buttons.append([Button(label, Continue(agent=event.agent.ref, turn=event.turn), "go")])
    elif event.failed and event.turn:
        buttons.append([Button("Retry", Retry(agent=event.agent.ref, turn=event.turn), "go")])
    spans = lines(head, _earlier(event.earlier), reply or "The turn ended with no reply.")
    return Message(spans, buttons, ring=event.ring)


def last_turn(agent: Agent, last: Exchange) -> Message:
    if not last.reply:
        return plain(
            f"{one_line(agent.name)} has said nothing that gonogo can read.",
            [[look_at(agent)]] if agent.pane else [],
        )
    head = row(bold(_head(agent))) + (row(" · ", when(last.at)) if last.at else [])
    asked = row(Span(f"You: {clip(last.prompt, 300)}", ("italic",))) if last.prompt else []
    return Message(lines(head, asked, _earlier(last.earlier), markdown.render(last.reply)))


def with_last_reply(message: Message, reply: str) -> Message:
    recap = reply if len(reply) <= RECAP_CHARACTERS else f"{reply[:RECAP_CHARACTERS]}… (/last has all of it)"
    label = "Its last words:" if reply else ""
    return replace(message, spans=lines(message.spans, label, quoted(markdown.render(recap), is_long(recap))))


def _age(at: float) -> str:
    minutes = int(max(time.time() - at, 0) // 60)
    if minutes < 120:
        return f"{minutes} min ago" if minutes else "just now"
    return f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days ago"


def past_sessions(found: Sequence[tuple[str, PastSession]], project: str) -> Message:
    """Each with its host."""
    if not found:
        words = (
            f"There is no past session in {one_line(project)}." if project else "There is no past session."
        )
        return plain(
            words,
            [[*([command("All sessions", "sessions")] if project else []), command("Start an agent", "new")]],
        )
    rows: list[Sequence[Span] | str] = []
    buttons = []
    for number, (host, past) in enumerate(found, 1):
        title = one_line(f"{number}. {past.title or 'No title'}")
        about = one_line(f"{past.name} · {past.agent_title} · {_age(past.at)}")
        rows += [row("\n" * (number > 1), bold(title)), about, row(Span(one_line(past.reply), ("italic",)))]
        what = ResumeSession(agent_kind=past.kind, session=past.session)
        buttons.append(Button(f"Resume {title}", Propose(host=host, what=what)))
    return Message(lines(*rows), column(buttons))
