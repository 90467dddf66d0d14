"""What the machine is doing, at a glance."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from bridge.api.machine import Notice, Overview, Progress, TurnEnded
from bridge.api.values import Agent, Gate
from bridge.secrets.excerpts import clip
from renderers.text import cards, markdown
from renderers.text.message import (
    LISTED,
    Button,
    Message,
    Span,
    bold,
    clock,
    column,
    command,
    lines,
    moment,
    one_line,
    plain,
)

NO_AGENTS = "No agent is running in tmux. Start one there and it appears in /agents."
_STATES = {"idle": "idle", "working": "working", "waiting": "waits for you", "suspended": "suspended"}


def _agent(agent: Agent, bound: str) -> list[Span]:
    facts = [agent.title, _STATES[agent.state], agent.pane, *["bound"] * (agent.id == bound)]
    return [bold(one_line(agent.name)), Span(f" · {' · '.join(facts)}")]


def agents(running: Sequence[Agent], bound: str) -> Message:
    if not running:
        return plain(NO_AGENTS, [[command("New agent", "new")]])
    rows: list[list[Span] | str] = []
    for agent in running:
        rows += [
            _agent(agent, bound),
            one_line("    " + " · ".join(filter(None, [agent.folder, agent.task]))),
        ]
    buttons = [
        [
            command(f"Bind {one_line(agent.name)}", "bind", agent.id),
            command("Screen", "screen", agent.id),
            Button("More…", ("panel", agent.id)),
        ]
        for agent in running[:33]
    ]
    return Message(lines(*rows), [*buttons, [command("New agent", "new")]])


def agent_buttons(agent: Agent, bound: str) -> list[list[Button]]:
    def proposing(label: str, verb: str) -> Button:
        return Button(label, ("propose", verb, "", agent.id))

    looks = [command(name.capitalize(), name, agent.id) for name in ("screen", "keys", "diff", "stop")]
    own = [Button(name.capitalize(), ("own-command", agent.id, name)) for name in ("model", "compact")]
    binding = (
        command("Unbind", "unbind", agent.id) if agent.id == bound else command("Bind", "bind", agent.id)
    )
    return [looks, [proposing("Mode", "agent-mode"), *own], [binding, proposing("End", "agent-end")]]


def agent_panel(agent: Agent, bound: str) -> Message:
    spans = lines(_agent(agent, bound), one_line(agent.folder), one_line(agent.task))
    return Message(spans, agent_buttons(agent, bound))


def ended(agent: Agent, was_bound: bool, ring: bool) -> Message:
    """Only an end in the middle of work is worth a ring."""
    words = one_line(agent.name) + (" has ended, and the binding with it." if was_bound else " has ended.")
    buttons = [Button("Resume", ("propose", "agent-resume", "", agent.id)), command("Agents", "agents")]
    return plain(words, [buttons], ring=ring and agent.state == "working")


def progress(told: Progress) -> Message:
    name = one_line(told.agent.name)
    steps = f" · {told.steps} step{'s' * (told.steps != 1)}" * bool(told.steps)
    if told.over:
        return plain(f"{name} worked from {clock(told.began_at)} to {clock(told.agent.since)}{steps}")
    spans = lines(
        f"{name} is working since {clock(told.began_at)}{steps}", Span(one_line(told.doing), ("italic",))
    )
    return Message(
        spans, [[command("Stop", "stop", told.agent.id), command("Screen", "screen", told.agent.id)]]
    )


def board(running: Sequence[Agent], waiting: Sequence[Gate], lost: Sequence[str] = ()) -> Message:
    """Its first line is all that the bar above a chat shows."""
    since = {gate.ask.who: gate.opened_at for gate in reversed(waiting) if not gate.ask.proposal}
    since = {it.name: it.since for it in running if it.state == "waiting"} | since
    needy = sorted(since, key=since.__getitem__)
    others = sorted((it for it in running if it.name not in since), key=lambda it: it.state != "working")
    rows = [f"⚠ {host}" for host in lost]
    rows += [f"🔴 {one_line(name)} · since {moment(since[name])}" for name in needy]
    rows += [
        f"{'🟢' if it.state == 'working' else '⚪'} {one_line(it.name)} · {it.state} since {moment(it.since)}"
        for it in others
    ]
    head = clip(f"Needs you: {one_line(', '.join(needy))}", 100) if needy else "Nobody needs you"
    head += f" · {len(lost)} out of reach" * bool(lost)
    spans = lines(
        bold(head), *(clip(row, 90) for row in rows[:40]), f"and {len(rows) - 40} more" * (len(rows) > 40)
    )
    return Message(spans, [[command("Inbox", "inbox"), command("Agents", "agents")]], pin=True)


def choose_agent(question: str, running: Sequence[Agent], name: str) -> Message:
    if not running:
        return plain(NO_AGENTS)
    return plain(question, column(command(one_line(f"{it.name} · {it.pane}"), name, it.id) for it in running))


def inbox(waiting: Sequence[Gate]) -> Message:
    if not waiting:
        return plain("Nothing waits for you.")
    # Askers take turns, and then machines do, so that a flood from one leaves the others their buttons.
    in_turn = _in_turn(_in_turn(waiting, lambda who: who), lambda who: who.rpartition(":")[0])
    rows: list[Span | str] = []
    buttons = []
    for number, gate in enumerate(in_turn[:LISTED], 1):
        title = f"{number}. {cards.headline(gate.ask)}"
        facts = (one_line(clip(cards.gist(gate.ask), 80)), f"since {clock(gate.opened_at)}")
        rows += [bold(title), " · ".join(filter(None, facts))]
        buttons.append(Button(title, ("show", gate.id)))
    more = len(waiting) - LISTED
    return Message(lines(*rows, f"And {more} more, once these are answered." * (more > 0)), column(buttons))


def _in_turn(gates: Sequence[Gate], group: Callable[[str], str]) -> list[Gate]:
    turns: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    return sorted(gates, key=lambda gate: next(turns[group(gate.ask.who)]))


def status(overview: Overview, bound: str, binding: str) -> Message:
    waiting = len(overview.gates)
    projects = [
        [bold(one_line(project.name)), Span(f" · {project.trouble or project.system}")]
        for project in overview.projects
    ]
    spans = lines(
        bold(f"{waiting} waiting for you" if waiting else "Nothing waits for you"),
        *(cards.headline(gate.ask) for gate in overview.gates),
        f"\n{binding}",
        *(_agent(agent, bound) for agent in overview.agents),
        "" if overview.agents else "No agent is running in tmux.",
        "\nProjects" * bool(projects),
        *projects,
        *(f"⚠ {trouble}" for trouble in overview.trouble),
    )
    buttons = [
        command("Inbox", "inbox"),
        command("Agents", "agents"),
        *[command("State", "state")] * bool(projects),
    ]
    return Message(spans, [buttons])


def turn(ended: TurnEnded) -> Message:
    head = bold(one_line(f"{ended.agent.name} · {ended.agent.title}") + " failed" * ended.failed)
    reply = [Span(ended.reply)] if ended.failed else markdown.render(ended.reply)
    buttons = [[Button("Retry", ("retry", ended.agent.id, ended.turn), "go")]] * ended.failed
    return Message(lines(head, reply or "The turn ended with no reply."), buttons, ring=ended.ring)


def notice(told: Notice) -> Message:
    return Message(lines(bold(one_line(told.who)), told.text), ring=told.ring)
