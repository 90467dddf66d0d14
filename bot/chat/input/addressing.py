"""Which agent a message is for: the one that it names, or replies to, or that was last addressed here."""

import re
import time
from contextlib import suppress
from typing import NamedTuple

from bot.chat import cards, destinations
from bot.chat.context import Chat
from bot.chat.input import leases
from bot.telegram import keys
from bridge.api.agents import HasFile, Verdict
from bridge.api.errors import Problem
from bridge.api.values import Agent, Ref
from bridge.secrets.excerpts import clip
from renderers.text.message import one_line

_LEADING = re.compile(r"(?:`|\*\*)?@(\S+?)(?:`|\*\*)?[,:]?(?:\s+|$)")


class Address(NamedTuple):
    agent: Ref | None
    doubt: str = ""  # why it takes a tap
    names_somebody: bool = False  # so the usual agent is no likelier than any other


UNKNOWN_REPLY = Address(None, "gonogo cannot tell whose message this replies to")


def of_reply(chat: Chat, key: str | None) -> Address | None:
    """None when it is no reply, or one to a message that is about no agent."""
    match keys.subject(key or ""):
        case keys.AboutGate(gate):
            card, closed = chat.view.card(gate), chat.store.addressees.get(keys.of_gate(gate))
            agent = card.gate.agent if card else closed and closed.agent
            return Address(agent) if agent else UNKNOWN_REPLY
        case keys.AboutHeld(held_id):
            batch = chat.store.held.get(held_id)
            if batch is None:
                closed = chat.store.addressees.get(keys.of_held(held_id))
                return Address(closed.agent) if closed else None
            return Address(batch.agent) if batch.agent else UNKNOWN_REPLY
        case keys.AboutAgent(agent):
            return Address(agent)
    return UNKNOWN_REPLY if key == "" else None


def of_own_message(chat: Chat, chat_id: int, message: int | None) -> Address | None:
    known = chat.store.addressees.get(keys.of_owners(chat_id, message)) if message else None
    return Address(known.agent) if known else None


def _named(chat: Chat, word: str) -> list[Agent]:
    agents, wanted = chat.view.agents(), word.lower()
    exact = [agent for agent in agents if agent.name.lower() == wanted]
    return exact or [
        agent for agent in agents if agent.host and agent.name.lower() == f"{agent.host}:{wanted}"
    ]


def starts_with_a_name(chat: Chat, words: str) -> bool:
    found = _LEADING.match(words)
    return bool(found and _named(chat, found[1]))


async def read(chat: Chat, words: str, reply: Address | None) -> tuple[Address, str]:
    """With the words that are left for the agent."""
    address = reply or _by_lease(chat)
    if (found := _LEADING.match(words)) is None:
        return address, words
    if not _named(chat, found[1]):
        await chat.look_for(found[1])  # it may have only just started
    named = _named(chat, found[1])
    if len(named) == 1:
        return Address(named[0].ref), words[found.end() :]
    if not named and address.agent and await _is_a_file(chat, address.agent, found[1]):
        return address, words
    word = clip(found[1], 60)
    return Address(
        None,
        f"several agents are called {word}" if named else f"@{word} is no agent and no file",
        names_somebody=True,
    ), words


def _by_lease(chat: Chat) -> Address:
    lease = chat.lease
    if lease is None:
        return Address(None, "no agent gets your messages here yet")
    if lease.lapsed(time.time()):
        return Address(lease.agent, f"you last wrote to {lease.name} over 2 hours ago")
    return Address(lease.agent)


async def _is_a_file(chat: Chat, agent: Ref, path: str) -> bool:
    with suppress(Problem):
        return (await chat.ask(agent.host, HasFile(agent=agent.id, path=path.strip('"')), Verdict)).yes
    return False


def follow(chat: Chat, agent: Agent, always_say: bool = False) -> None:
    """The next plain message goes to it too, unless this topic is another's own, or is for people."""
    old, topic = chat.lease, chat.place.topic
    favourite = chat.store.bindings.favourite(chat.place)
    is_own_topic = bool(favourite and favourite.ref == agent.ref and topic.startswith(("agent:", "thread:")))
    is_for_people = chat.place.is_group and topic.startswith("thread:") and old is None
    if is_for_people or (topic.startswith("agent:") and not is_own_topic):
        if always_say:
            chat.say(f"This topic is not {one_line(agent.name)}'s. Write its name and your message together.")
        return
    with chat.store.transaction():
        destinations.note_addressed(chat, agent.ref)
        cards.stop_awaiting_words(chat)
        if chat.bound != agent.ref or always_say:
            chat.say(f"Now talking to {one_line(agent.name)}.", keys.of_agent(agent.ref))
        if chat.bound != agent.ref:
            chat.lease = leases.after(old, agent.ref, agent.name, time.time(), is_own_topic)
            if not topic:
                chat.store.bindings.set_favourite(chat.place, agent)
