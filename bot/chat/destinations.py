"""Which place hears of which agent or project."""

import time
from collections.abc import Sequence
from pathlib import PurePosixPath

from bot.chat.context import Chat
from bot.chat.input import leases
from bot.store.addressees import Addressee
from bot.telegram import keys, places
from bot.telegram.places import Place
from bridge.api.values import Agent, Gate, Ref


def _folder_name(agent: Agent) -> str:
    """With its host, as a folder of the same name on another machine is another job."""
    name = PurePosixPath(agent.folder.removeprefix(Ref(agent.host, "").label)).name
    return Ref(agent.host, name).label if name else agent.name


def likely(chat: Chat, running: Sequence[Agent]) -> Sequence[Agent]:
    """Those that the owner means here: the same agent, or else its successors in a folder of that name."""
    last, (_, folder) = chat.store.bindings.favourite(chat.place), chat.store.bindings.followed(chat.place)
    same = [agent for agent in running if last and agent.ref == last.ref]
    alike = [agent for agent in running if last and _folder_name(agent) == _folder_name(last)]
    inside = [agent for agent in running if folder and is_inside(agent, folder)]
    return same or alike or inside or running


def is_inside(agent: Agent, folder: str) -> bool:
    return f"{agent.folder}/".startswith(f"{folder}/")


def bound_to(chat: Chat, agent: Ref) -> list[Chat]:
    return [chat.at(place) for place in chat.store.bindings.places_of(agent)]


def note_addressed(chat: Chat, agent: Ref) -> None:
    chat.store.addressees.put(keys.of_agent(agent, "place"), Addressee(agent, chat.place.origin))


def _last_addressed_in(chat: Chat, agent: Ref) -> Chat | None:
    """For as long as that place keeps a lease that knows of it."""
    if noted := chat.store.addressees.get(keys.of_agent(agent, "place")):
        there = chat.at(places.of_origin(chat.store, noted.detail, chat.at(None).place.chat))
        lease = there.lease
        if lease and agent in (lease.agent, *lease.earlier):
            return there
    return None


def of_agent(chat: Chat, agent: Agent) -> Chat:
    bindings = chat.store.bindings
    if asked_in := _last_addressed_in(chat, agent.ref):
        return asked_in
    if bound := bound_to(chat, agent.ref):
        return bound[0]
    topics = bindings.topics()
    if topics and topics[1] == "agent":
        there = _topic(chat, *topic_for(topics[0], agent, "agent"))
        if (last := bindings.favourite(there.place)) is None or last.ref != agent.ref:
            bindings.set_favourite(there.place, agent)
            # A topic addresses its agent. A successor takes it over only by a reply, its name or a tap.
            if last is None and there.lease is None and chat.view.agent(agent.ref):
                there.lease = leases.after(None, agent.ref, agent.name, time.time(), is_own_topic=True)
        return there
    place = bindings.follower_of_folder(agent.folder)
    if place or topics is None:
        return chat.at(place)
    place, name = topic_for(topics[0], agent, "project")
    bindings.follow(place, name, agent.folder)
    return _topic(chat, place, name)


def of_project(chat: Chat, name: str) -> Chat:
    bindings = chat.store.bindings
    place, topics = bindings.follower_of_project(name), bindings.topics()
    if place or not (name and topics):
        return chat.at(place)
    place = Place(topics[0], f"project:{name}")
    bindings.follow(place, name, None)
    return _topic(chat, place, name)


def of_gate(chat: Chat, gate: Gate) -> Chat:
    if gate.ask.origin:
        return chat.at(places.of_origin(chat.store, gate.ask.origin, chat.at(None).place.chat))
    if agent := chat.view.agent(gate.agent):
        return of_agent(chat, agent)
    return of_project(chat, gate.ask.project)


def topic_for(chat_id: int, agent: Agent, per: str) -> tuple[Place, str]:
    """With its title. It goes by name and folder, so that the next agent of the same job takes it up."""
    if per == "agent":
        return Place(chat_id, f"agent:{agent.name}:{agent.folder}"), agent.name
    return Place(chat_id, f"project:{_folder_name(agent)}"), _folder_name(agent)


def _topic(chat: Chat, place: Place, title: str) -> Chat:
    places.name_topic(chat.store, place, title)
    return chat.at(place)
