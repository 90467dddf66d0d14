"""What the machine is doing, at a glance."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple

from bridge.api.machine import Notice
from bridge.api.proposals import ChangeMode, EndAgent, ResumeAgent
from bridge.api.roadmap import Project
from bridge.api.values import Agent, Gate, Ref
from bridge.secrets.excerpts import clip
from renderers.text import cards, markdown, usage
from renderers.text.actions import AgentVerb, OnCard, Propose
from renderers.text.message import (
    LISTED,
    Button,
    Message,
    Span,
    advice,
    and_more,
    bold,
    column,
    command,
    lines,
    on_agent,
    one_line,
    plain,
    row,
    when,
)

NO_AGENTS = "No agent is running. Start one with /new, or in any terminal."


class Everything(NamedTuple):
    """On all machines together."""

    agents: Sequence[Agent]
    gates: Sequence[Gate]
    projects: Sequence[Project]
    trouble: Sequence[str]
    features: Container[str] = ()


def _agent(agent: Agent, bound: Ref | None) -> list[Span]:
    state = usage.hindrance(agent) or row("waits for you" if agent.state == "waiting" else agent.state)
    gets_text = " · gets your messages" if agent.ref == bound else ""
    return row(bold(one_line(agent.name)), f" · {agent.title} · ", *state, gets_text)


def _reach(agent: Agent) -> Span:
    how = f"Reached by {agent.reach}." if agent.reach else "Only its process is seen."
    return advice(f"{how} {agent.advice}".strip())


def look_at(agent: Agent) -> Button:
    return on_agent("Screen" if agent.pane else "Last words", "screen", agent.ref)


def no_screen(agent: Agent, last_words: str) -> Message:
    head = f"{one_line(agent.name)} runs outside tmux, so only the desk has its screen and keys."
    if not last_words:
        return plain(f"{head} It has said nothing yet.")
    return Message(lines(head, bold("Its last words"), markdown.render(last_words)))


def agents(running: Sequence[Agent], bound: Ref | None) -> Message:
    if not running:
        return plain(NO_AGENTS, [[command("New agent", "new")]])
    rows: list[list[Span] | str] = []
    for agent in running:
        rows += [
            _agent(agent, bound),
            one_line("    " + " · ".join(filter(None, [agent.folder, agent.task]))),
            row("    ", _reach(agent)),
        ]
    buttons = [
        [
            on_agent(f"Bind {one_line(agent.name)}", "bind", agent.ref),
            look_at(agent),
            on_agent("More…", "panel", agent.ref),
        ]
        for agent in running[:33]
    ]
    return Message(lines(*rows), [*buttons, [command("New agent", "new")]])


def first_buttons(agent: Agent) -> list[Button]:
    return [look_at(agent), on_agent("Diff", "diff", agent.ref), on_agent("More…", "panel", agent.ref)]


def _all_buttons(agent: Agent, bound: Ref | None) -> list[list[Button]]:
    def doing(verb: AgentVerb) -> Button:
        return on_agent(verb.capitalize(), verb, agent.ref)

    first = [look_at(agent), *[doing("keys")] * bool(agent.pane), doing("diff")]
    if agent.takes_text:
        first.append(doing("stop"))
    switches = {
        "mode": Button("Mode", Propose(host=agent.host, what=ChangeMode(agent=agent.id))),
        "model": doing("model"),
        "compact": doing("compact"),
    }
    end = Button("End", Propose(host=agent.host, what=EndAgent(agent=agent.id)))
    working = [button for name, button in switches.items() if name in agent.switches]
    return [first, working, [doing("unbind" if agent.ref == bound else "bind"), end]]


def agent_panel(agent: Agent, bound: Ref | None) -> Message:
    spans = lines(
        _agent(agent, bound),
        one_line(agent.folder),
        one_line(agent.task),
        *usage.rows(agent.usage),
        _reach(agent),
    )
    return Message(spans, _all_buttons(agent, bound))


def ended(agent: Agent, was_bound: bool, ring: bool) -> Message:
    """Only an end in the middle of work is worth a ring."""
    words = one_line(agent.name) + (
        " has ended, so your messages no longer go to it." if was_bound else " has ended."
    )
    buttons = [
        Button("Resume", Propose(host=agent.host, what=ResumeAgent(agent=agent.id))),
        command("Agents", "agents"),
    ]
    return plain(words, [buttons], ring=ring and agent.state == "working")


def let_go(agent: Agent) -> Message:
    words = f"gonogo no longer follows {one_line(agent.name)}, so your messages no longer go to it."
    return plain(words, [[command("Agents", "agents")]])


def board(
    running: Sequence[Agent],
    waiting: Sequence[Gate],
    lost: Sequence[str] = (),
    unread: Container[Ref] = (),
    addressed: str = "",
) -> Message:
    """Its first line is all that the bar above a chat shows."""
    since = {gate.ask.who: gate.opened_at for gate in reversed(waiting) if not gate.ask.proposal}
    since = {agent.name: agent.since for agent in running if agent.state == "waiting"} | since
    needy = sorted(since, key=since.__getitem__)
    others = sorted(
        (agent for agent in running if agent.name not in since), key=lambda agent: agent.state != "working"
    )
    rows = [row(clip(f"⚠ {host}", 90)) for host in lost]
    for agent in others:
        light, state = "🟢" if agent.state == "working" else "⚪", str(agent.state)
        if hindered := usage.hindrance(agent):
            rows.append(row(f"🟠 {clip(one_line(agent.name), 50)} · ", *hindered))
            continue
        if agent.state == "idle" and (agent.has_unread or agent.ref in unread):
            light, state = "🔵", "finished, unread"
        rows.append(row(f"{light} {clip(one_line(agent.name), 50)} · {state} since ", when(agent.since)))
    head = row(bold("Nobody needs you"))
    if needy:
        names = ", ".join(clip(one_line(name), 50) for name in needy[:20])
        head = row(
            bold(f"Needs you: {names} {and_more(len(needy) - 20)}".strip()),
            " · since ",
            when(since[needy[0]]),
        )
    if lost:
        head += row(f" · {len(lost)} out of reach")
    to = f"Your text goes to {clip(one_line(addressed), 50)}." if addressed else ""
    spans = lines(head, *rows[:40], and_more(len(rows) - 40), to)
    return Message(spans, [[command("Inbox", "inbox"), command("Agents", "agents")]], pin=True)


def choose_agent(question: str, running: Sequence[Agent], verb: AgentVerb) -> Message:
    if not running:
        return plain(NO_AGENTS)
    return plain(
        question,
        column(on_agent(one_line(f"{agent.name} · {agent.title}"), verb, agent.ref) for agent in running),
    )


def inbox(waiting: Sequence[Gate]) -> Message:
    if not waiting:
        return plain("Nothing waits for you.")
    # Askers take turns, and then machines do, so that a flood from one leaves the others their buttons.
    in_turn = _in_turn(_in_turn(waiting, lambda gate: gate.ask.who), lambda gate: gate.host)
    rows: list[Span | list[Span] | str] = []
    buttons = []
    for number, gate in enumerate(in_turn[:LISTED], 1):
        title = f"{number}. {cards.headline(gate.ask)}"
        gist = one_line(clip(cards.gist(gate.ask), 80))
        rows += [bold(title), row(f"{gist} · since " if gist else "since ", when(gate.opened_at))]
        buttons.append(Button(title, OnCard(gate=gate.ref, verb="show")))
    if len(waiting) > LISTED:
        rows.append(f"And {len(waiting) - LISTED} more, once these are answered.")
    return Message(lines(*rows), column(buttons))


def _in_turn(gates: Sequence[Gate], group: Callable[[Gate], str]) -> list[Gate]:
    turns: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    return sorted(gates, key=lambda gate: next(turns[group(gate)]))


def status(news: Message, everything: Everything, bound: Ref | None, binding: str) -> Message:
    waiting = len(everything.gates)
    head = bold(f"{waiting} waiting for you" if waiting else "Nothing waits for you")
    rows: list[Span | Sequence[Span] | str] = [news.spans, row("\n", head) if news.spans else head]
    rows += [cards.headline(gate.ask) for gate in everything.gates]
    rows.append(f"\n{binding}")
    rows += [_agent(agent, bound) for agent in everything.agents] or ["No agent is running."]
    buttons = [command("Inbox", "inbox"), command("Agents", "agents")]
    if everything.projects:
        rows.append("\nProjects")
        buttons.append(command("Projects", "projects"))
    for project in everything.projects:
        rows.append([bold(one_line(project.name)), advice(f" · {project.trouble or project.system}")])
    rows += [advice(f"⚠ {trouble}") for trouble in everything.trouble]
    return Message(lines(*rows), [*news.buttons, buttons])


def notice(told: Notice) -> Message:
    return Message(
        lines(bold(one_line(told.who)), advice(told.text) if told.is_advice else told.text), ring=told.ring
    )
