"""`/agents`, `/bind` and `/unbind`."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from bot import audit
from bot.chat import cards, destinations
from bot.chat.commands import topics
from bot.chat.context import Chat, Command, Interaction
from bot.chat.input import held, leases
from bot.telegram import keys
from bot.telegram.outbox import Rank
from bridge.api.agents import Exchange, LastTurn
from bridge.api.errors import Problem, Refused
from bridge.api.machine import AgentEnded
from bridge.api.roadmap import Project
from bridge.api.values import Agent, Gate, Ref, State
from renderers.text import lists, turns
from renderers.text.actions import AgentVerb
from renderers.text.message import command, one_line, plain


async def agents(chat: Chat, interaction: Interaction, arguments: str) -> None:
    running = (await chat.look()).agents
    on_host = [agent for agent in running if arguments and agent.host == arguments.lower()]
    if arguments and not on_host:
        raise Refused(f"No agent runs on a host called {one_line(arguments)}. /agents lists them all.")
    chat.say(lists.agents(on_host or running, chat.bound))


def which(chat: Chat, running: Sequence[Agent], wanted: str, verb: AgentVerb) -> Agent | None:
    """None: buttons ask which."""
    name = wanted.lower()
    named = [agent for agent in running if name in (agent.id, agent.pane.lower(), agent.name.lower())]
    named = named or [agent for agent in running if name in agent.name.lower().split(":", 1)]  # or its host
    matches = named if wanted else running
    if len(matches) == 1:
        return matches[0]
    question = "Which agent?" if matches else f"No agent is running as {one_line(wanted)}. These are:"
    chat.say(lists.choose_agent(question, matches or running, verb))
    return None


async def still_running(chat: Chat, ref: Ref, verb: AgentVerb) -> Agent | None:
    """The one that a button names. None: it has ended, and buttons offer the others."""
    running = (await chat.look()).agents
    if (agent := chat.view.agent(ref)) is None:
        chat.say(lists.choose_agent("That agent has ended. These are:", running, verb))
    return agent


async def meant(chat: Chat, wanted: str, verb: AgentVerb) -> Ref | None:
    """The agent that is named, or bound, or alone. None: buttons ask which."""
    await chat.after_earlier_input()
    lease = chat.lease
    if lease and not wanted:
        return lease.agent
    running = (await chat.look_for(wanted)).agents
    if chat.place.topic and not wanted:
        running = destinations.likely(chat, running)
    agent = which(chat, running, wanted, verb)
    return agent.ref if agent else None


async def panel(chat: Chat, ref: Ref) -> None:
    if agent := await still_running(chat, ref, "bind"):
        chat.say(lists.agent_panel(agent, chat.bound), keys.of_agent(ref))


async def bind(chat: Chat, interaction: Interaction, arguments: str) -> None:
    async with chat.keyboard:
        await topics.learn_rights(chat)
        everything = await chat.look_for(arguments)
        running = everything.agents
        if chat.place.topic and not arguments and not chat.lease:
            running = destinations.likely(chat, running)
        for project in (one for one in everything.projects if one.name.lower() == arguments.lower()):
            inside = [agent for agent in running if destinations.is_inside(agent, project.folder)]
            if chat.place.topic or chat.place.is_group:
                _follow(chat, project)
                if not inside:
                    return
            if inside and all(agent.name != arguments for agent in running):
                running, arguments = inside, ""
        if agent := which(chat, running, arguments, "bind"):
            start_lease(chat, str(interaction.by), agent, await _last_reply(chat, agent))


async def bind_this(chat: Chat, interaction: Interaction, ref: Ref) -> None:
    async with chat.keyboard:
        await topics.learn_rights(chat)
        if agent := await still_running(chat, ref, "bind"):
            start_lease(chat, str(interaction.by), agent, await _last_reply(chat, agent))


def _follow(chat: Chat, project: Project) -> None:
    chat.store.bindings.follow(chat.place, project.name, project.folder)
    words = f"Bound to the project {one_line(project.name)}: its events, gates and agents speak here."
    chat.say(plain(words, [[command("State", "state"), command("New agent", "new", project.name)]]))


async def _last_reply(chat: Chat, agent: Agent) -> str:
    with suppress(Problem, TimeoutError):
        async with asyncio.timeout(1):
            return (await chat.ask(agent.host, LastTurn(agent=agent.id), Exchange)).reply
    return ""


def start_lease(chat: Chat, by: str, agent: Agent, last_reply: str = "") -> None:
    if agent.state == "suspended":
        raise Refused(f"{agent.name} is suspended. Only `fg` at the desk brings it back.")
    with chat.store.transaction():
        is_own_topic = chat.place.topic.startswith(("agent:", "thread:"))
        chat.lease = leases.after(chat.lease, agent.ref, agent.name, time.time(), is_own_topic)
        chat.store.bindings.set_favourite(chat.place, agent)
        destinations.note_addressed(chat, agent.ref)
        where = f"{agent.name} ({agent.title} in {agent.folder})"
        audit.note(chat.store, by, "Bound", where)
        what = _what_is_typed(chat)
        words = f"Bound to {one_line(where)}. {what} goes to it."
        if not agent.takes_text:
            words = f"Bound to {one_line(where)}. {agent.advice}"
        message = plain(words, [lists.first_buttons(agent)])
        chat.say(turns.with_last_reply(message, last_reply), keys.of_agent(agent.ref))


def _what_is_typed(chat: Chat) -> str:
    if not chat.place.is_group:
        return "What you write here"
    if not chat.store.chats.get(chat.place.chat).hears_everything:
        return "What you write as a reply to me"
    if chat.place.topic:
        return "What you write here"
    return "What you write as a reply to me, or with my name in it,"


async def unbind(chat: Chat, interaction: Interaction, arguments: str) -> None:
    async with chat.keyboard:
        lease = chat.lease
        name = lease.name if lease else chat.project
        if not name:
            raise Refused("No agent is bound. See /agents.")
        if arguments and arguments.lower() != name.lower():
            raise Refused(f"That one is not bound here. {one_line(name)} is, and stays so.")
        chat.lease = None
        if lease is None:
            chat.store.bindings.unfollow(chat.place)
        audit.note(chat.store, str(interaction.by), "Unbound", name)
        chat.say(f"Unbound from {one_line(name)}.")
    async with chat.line_to(lease.agent if lease else None):
        for batch in held.every(chat):
            if batch.released and lease and batch.agent == lease.agent:
                held.keep(chat, batch.but(why="the binding ended before this could be typed", released=False))


async def unbind_this(chat: Chat, interaction: Interaction, ref: Ref) -> None:
    """Its binding may have moved to a topic since the button was sent."""
    places = destinations.bound_to(chat, ref)
    if not places:
        lease = chat.lease
        raise Refused(
            "That one is not bound." + (f" {one_line(lease.name)} is, and stays so." if lease else "")
        )
    there = next((there for there in places if there.place == chat.place), places[0])
    await unbind(there, interaction, there.lease.name if there.lease else "")


def started(chat: Chat, gate: Gate) -> None:
    """The owner starts an agent in order to talk to it. While it starts, text is not for the old one."""
    if not (gate.ask.starts_agent and gate.decision):
        return
    bindings, there = chat.store.bindings, chat.at(chat.outbox.place_of(keys.of_gate(gate.ref)))
    gets_a_topic = bindings.topics() and not there.place.topic
    is_fresh = time.time() - gate.changed_at <= leases.FRESH_SECONDS
    old = bindings.lease(there.place)
    if gate.state is State.CLAIMED and old and is_fresh and not gets_a_topic:
        there.lease = old.but(paused_for=gate.id)
    if is_fresh and (agent := chat.view.agent(Ref(gate.host, gate.outcome.started))):
        new_place = destinations.of_agent(chat, agent) if gets_a_topic else there
        if (
            new_place.lease is None or new_place.lease.agent == agent.ref
        ):  # or the owner has bound another meanwhile
            start_lease(new_place, gate.decision.by, agent.but(state="idle"), gate.outcome.last_reply)
            for batch in held.every(new_place):
                if not batch.agent and batch.at > gate.decided_at:
                    held.keep(new_place, batch.but(agent=agent.ref, why=f"{agent.name} was starting"))
    old = bindings.lease(there.place)
    if gate.state is not State.CLAIMED and old and old.paused_for == gate.id:
        there.lease = old.but(paused_for="")
        there.say(f"Your text still goes to {one_line(old.name)}.", keys.of_agent(old.agent))


def ended(chat: Chat, event: AgentEnded) -> None:
    agent, bound_places = event.agent, destinations.bound_to(chat, event.agent.ref)
    chat.view.remove_agent(agent.ref)
    for there in bound_places:
        there.lease = None
        chat.store.set(cards.LOST_ITS_AGENT, time.time())
        words = lists.let_go(agent) if event.may_run_on else lists.ended(agent, True, ring=not event.at_desk)
        there.say(words, rank=Rank.TURN)  # after its last reply
    if not bound_places and not event.at_desk:
        destinations.of_agent(chat, agent).say(lists.ended(agent, was_bound=False, ring=True), rank=Rank.NEWS)


COMMANDS = {
    "agents": Command(agents, "[HOST]", "The agents that are running"),
    "bind": Command(bind, "[NAME|%PANE|PROJECT]", "Choose the agent that gets your messages"),
    "unbind": Command(unbind, "", "Send your messages to no agent"),
}
