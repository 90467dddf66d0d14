"""Which place hears of which agent or project."""

from pathlib import PurePosixPath
from typing import Literal

from bot.chat.context import Chat
from bot.hosts.names import host_of
from bot.telegram import places
from bot.telegram.places import Place
from bridge.api.values import Agent, Ask

Per = Literal["agent", "project"]


def agents(chat: Chat, agent_id: str | None = None) -> list[Agent]:
    """The running agents, as the events have told of them."""
    rows = chat.store.run("SELECT agent FROM agents WHERE id = coalesce(?, id) ORDER BY rowid", agent_id)
    return [Agent.model_validate_json(text) for (text,) in rows]


def topics(chat: Chat) -> tuple[int, Per] | None:
    """The chat in which topics are made, and for what."""
    row = chat.store.run("SELECT chat, per FROM groups WHERE per NOTNULL").fetchone()
    return tuple(row) if row else None


def favourite(chat: Chat) -> Agent | None:
    """The agent that this place is for, or was last bound to. It may have ended."""
    stored = chat.store.get(f"agent-of:{chat.place.chat}:{chat.place.topic}")
    return Agent.model_validate(stored) if stored else None


def set_favourite(chat: Chat, agent: Agent) -> None:
    chat.store.set(f"agent-of:{chat.place.chat}:{chat.place.topic}", agent.model_dump())


def _folder_name(agent: Agent) -> str:
    """With its host, as a folder of the same name on another machine is another job."""
    prefix = (host := host_of(agent.id)) and f"{host}:"
    name = PurePosixPath(agent.folder.removeprefix(prefix)).name
    return prefix + name if name else agent.name


def likely(chat: Chat, running: list[Agent]) -> list[Agent]:
    """Those that the owner means here: the same agent, or else its successors in a folder of that name."""
    last = favourite(chat)
    folder = chat.store.one("SELECT folder FROM followed WHERE chat = ? AND topic = ?", *chat.place)
    same = [it for it in running if last and it.id == last.id]
    alike = [it for it in running if last and _folder_name(it) == _folder_name(last)]
    inside = [it for it in running if folder and f"{it.folder}/".startswith(f"{folder}/")]
    return same or alike or inside or running


def bound_to(chat: Chat, agent_id: str) -> list[Chat]:
    query = "SELECT chat, topic FROM leases WHERE json_extract(lease, '$.agent') = ?"
    rows = chat.store.run(f"{query} ORDER BY json_extract(lease, '$.used_at') DESC", agent_id)
    return [chat.at(Place(*row)) for row in rows.fetchall()]


def of_agent(chat: Chat, agent: Agent) -> Chat:
    for there in bound_to(chat, agent.id):
        return there
    made = topics(chat)
    if made and made[1] == "agent":
        there = _topic(chat, *topic_for(made[0], agent, "agent"))
        if (last := favourite(there)) is None or last.id != agent.id:
            set_favourite(there, agent)
        return there
    query = "SELECT chat, topic FROM followed WHERE instr(?, folder || '/') = 1 ORDER BY length(folder) DESC"
    if row := chat.store.run(query, f"{agent.folder}/").fetchone():
        return chat.at(Place(*row))
    if made is None:
        return chat.at(None)
    place, name = topic_for(made[0], agent, "project")
    there = _topic(chat, place, name)
    follow(there, name, agent.folder)
    return there


def of_project(chat: Chat, name: str) -> Chat:
    row = chat.store.run("SELECT chat, topic FROM followed WHERE project = ?", name).fetchone()
    if row:
        return chat.at(Place(*row))
    if not (name and (made := topics(chat))):
        return chat.at(None)
    there = _topic(chat, Place(made[0], f"project:{name}"), name)
    follow(there, name, None)
    return there


def of_ask(chat: Chat, ask: Ask) -> Chat:
    if ask.origin:
        return chat.at(places.of_origin(chat.store, ask.origin, chat.at(None).place.chat))
    for agent in agents(chat, ask.agent):
        return of_agent(chat, agent)
    return of_project(chat, ask.project)


def follow(chat: Chat, project: str, folder: str | None) -> None:
    chat.store.run("DELETE FROM followed WHERE project = ? AND folder IS ?", project, folder)
    chat.store.run("REPLACE INTO followed VALUES (?, ?, ?, ?)", *chat.place, project, folder)


def topic_for(chat_id: int, agent: Agent, per: str) -> tuple[Place, str]:
    """With its title. It goes by name and folder, so that the next agent of the same job takes it up."""
    if per == "agent":
        return Place(chat_id, f"agent:{agent.name}:{agent.folder}"), agent.name
    return Place(chat_id, f"project:{_folder_name(agent)}"), _folder_name(agent)


def _topic(chat: Chat, place: Place, title: str) -> Chat:
    places.name_topic(chat.store, place, title)
    return chat.at(place)
