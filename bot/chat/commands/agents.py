"""`/agents`, `/bind` and `/unbind`."""

import re
import time
import uuid
from collections.abc import Sequence

from bot import audit
from bot.chat import destinations
from bot.chat.commands import topics
from bot.chat.context import Chat, Command, Interaction
from bot.chat.input import held, leases
from bot.chat.input.leases import Lease
from bot.hosts.names import host_of
from bot.telegram.outbox import Rank
from bridge.api.errors import Refused
from bridge.api.machine import AgentEnded
from bridge.api.values import Agent, Gate, State
from renderers.text import lists
from renderers.text.message import command, one_line, plain

KEY = "agent"  # of a message that comes from an agent; a reply to it is meant for that agent


def new_key(agent_id: str) -> str:
    return f"{KEY}:{agent_id}:{uuid.uuid4().hex}"


def bound(chat: Chat) -> str:
    lease = chat.lease
    return lease.agent if lease and not lease.lapsed(time.time()) else ""


async def agents(chat: Chat, interaction: Interaction, arguments: str) -> None:
    running = (await chat.look()).agents
    on_host = [it for it in running if arguments and host_of(it.id) == arguments.lower()]
    if arguments and not on_host:
        raise Refused(f"No agent runs on a host called {one_line(arguments)}. /agents lists them all.")
    chat.say(lists.agents(on_host or running, bound(chat)))


def which(chat: Chat, running: Sequence[Agent], wanted: str, asking_for: str) -> Agent | None:
    """None: buttons ask which, and each repeats the command."""
    named = [it for it in running if wanted.lower() in (it.id, it.pane, it.name.lower())]
    named = named or [it for it in running if wanted.lower() in it.name.lower().split(":", 1)]  # or its host
    matches = named if wanted else running
    if len(matches) == 1:
        return matches[0]
    is_button = re.fullmatch(r"(\S+~)?[0-9a-f]{16}", wanted)
    missing = "That agent has ended." if is_button else f"No agent is running as {one_line(wanted)}."
    chat.say(
        lists.choose_agent(
            "Which agent?" if matches else f"{missing} These are:", matches or running, asking_for
        )
    )
    return None


async def meant(chat: Chat, wanted: str, asking_for: str) -> str | None:
    """The id of the agent that is named, or bound, or alone. None: buttons ask which."""
    async with chat.keyboard:  # after any `/bind` or text that came first
        lease = chat.lease
    if lease and wanted in ("", lease.agent):
        return lease.agent
    running = list((await chat.look()).agents)
    agent = which(
        chat,
        destinations.likely(chat, running) if chat.place.topic and not wanted else running,
        wanted,
        asking_for,
    )
    return agent.id if agent else None


async def bind(chat: Chat, interaction: Interaction, arguments: str) -> None:
    async with chat.keyboard:
        await topics.learn_rights(chat)
        overview = await chat.look()
        running = list(overview.agents)
        if chat.place.topic and not arguments and not chat.lease:
            running = destinations.likely(chat, running)
        for project in (it for it in overview.projects if it.name.lower() == arguments.lower()):
            inside = [it for it in running if f"{it.folder}/".startswith(f"{project.folder}/")]
            if chat.place.topic or chat.place.is_group:
                destinations.follow(chat, project.name, project.folder)
                words = (
                    f"Bound to the project {one_line(project.name)}: its events, gates and agents speak here."
                )
                chat.say(
                    plain(words, [[command("State", "state"), command("New agent", "new", project.name)]])
                )
                if not inside:
                    return
            if inside and all(it.name != arguments for it in running):
                running, arguments = inside, ""
        if agent := which(chat, running, arguments, "bind"):
            start_lease(chat, str(interaction.by), agent)


def start_lease(chat: Chat, by: str, agent: Agent) -> None:
    if agent.state == "suspended":
        raise Refused(f"{agent.name} is not in the foreground of pane {agent.pane}. Bring it back with `fg`.")
    with chat.store.transaction():
        chat.lease = Lease(agent=agent.id, name=agent.name, used_at=time.time())
        destinations.set_favourite(chat, agent)
        where = f"{agent.name} ({agent.title} in {agent.folder}, pane {agent.pane})"
        audit.note(chat.store, by, "Bound", where)
        what = _what_is_typed(chat)
        words = f"Bound to {one_line(where)}. {what} is typed to it, until 2 idle hours have passed."
        chat.say(plain(words, lists.agent_buttons(agent, agent.id)), new_key(agent.id))


def _what_is_typed(chat: Chat) -> str:
    if not chat.place.is_group:
        return "What you write here"
    if not chat.store.get(f"hears-all:{chat.place.chat}"):
        return "What you write as a reply to me"
    if chat.place.topic:
        return "What you write here"
    return "What you write as a reply to me, or with my name in it,"


async def unbind(chat: Chat, interaction: Interaction, arguments: str) -> None:
    places = destinations.bound_to(chat, arguments)
    if places and all(there.place != chat.place for there in places):
        chat = places[0]  # its binding has moved to a topic since this button was sent
    async with chat.keyboard:
        lease = chat.lease
        name = lease.name if lease else chat.project
        if not name:
            raise Refused("No agent is bound. See /agents.")
        if arguments and arguments.lower() not in (name.lower(), lease and lease.agent):
            raise Refused(f"That one is not bound here. {one_line(name)} is, and stays so.")
        chat.lease = None
        if lease is None:
            chat.store.run("DELETE FROM followed WHERE chat = ? AND topic = ?", *chat.place)
        audit.note(chat.store, str(interaction.by), "Unbound", name)
        chat.say(f"Unbound from {one_line(name)}.")


def started(chat: Chat, gate: Gate) -> None:
    """The owner starts an agent in order to talk to it. While it starts, text is not for the old one."""
    if not (gate.ask.starts_agent and gate.decision):
        return
    there = chat.at(chat.outbox.place_of(f"gate:{gate.id}"))
    gets_a_topic = destinations.topics(chat) and not there.place.topic
    is_fresh = time.time() - gate.changed_at <= leases.FRESH_SECONDS
    old = there.stored_lease
    if gate.state is State.CLAIMED and old and is_fresh and not gets_a_topic:
        there.lease = old.but(paused_for=gate.id)
    for agent in destinations.agents(chat, gate.outcome.started) if is_fresh else ():
        new_place = destinations.of_agent(chat, agent) if gets_a_topic else there
        if new_place.lease is None:  # or the owner has bound another meanwhile
            start_lease(new_place, gate.decision.by, agent.but(state="idle"))
            for batch in held.every(new_place):
                if not batch.agent and batch.at > gate.decided_at:
                    held.keep(new_place, batch.but(agent=agent.id, why=f"{agent.name} was starting"))
    if gate.state is not State.CLAIMED and (old := there.stored_lease) and old.paused_for == gate.id:
        there.lease = old.but(paused_for="")
        there.say(f"Your text still goes to {one_line(old.name)}.", new_key(old.agent))


def ended(chat: Chat, event: AgentEnded) -> None:
    agent, bound_places = event.agent, destinations.bound_to(chat, event.agent.id)
    chat.store.run("DELETE FROM agents WHERE id = ?", agent.id)
    for there in bound_places:
        there.lease = None
        there.say(lists.ended(agent, was_bound=True, ring=not event.at_desk))
    if not bound_places and not event.at_desk:
        destinations.of_agent(chat, agent).say(lists.ended(agent, was_bound=False, ring=True), rank=Rank.NEWS)


COMMANDS = {
    "agents": Command(agents, "[HOST]", "The agents running in tmux"),
    "bind": Command(bind, "[NAME|%PANE|PROJECT]", "Type to an agent"),
    "unbind": Command(unbind, "", "Stop typing to it"),
}
