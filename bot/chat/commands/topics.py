"""`/topics`, and the owner's consent to a group."""

from typing import Literal

from telegram.error import TelegramError

from bot import audit
from bot.chat import destinations
from bot.chat.context import Chat, Command, Interaction
from bot.store.bindings import Per
from bot.telegram import groups, keys, places, rights
from bot.telegram.places import Place
from bridge import secrets
from bridge.api.errors import Refused
from bridge.secrets.excerpts import clip
from renderers.text import actions
from renderers.text.actions import ChooseTopics, JoinGroup, LeaveGroup
from renderers.text.message import Button, column, command, on_agent, one_line, plain

_CHOICES: dict[Literal["agent", "project", ""], str] = {
    "agent": "A topic per agent",
    "project": "A topic per project",
    "": "No topics",
}


def ask_consent(chat: Chat, name: str, arguments: str) -> None:
    words = (
        "Use this group? All its members, now and later, can then read what gonogo posts here: commands, "
        "replies and screens. Only you can tap or type."
    )
    chat.say(
        plain(
            words,
            [
                [
                    Button(
                        "Use this group",
                        JoinGroup(chat=chat.place.chat, then=actions.Command(name=name, arguments=arguments)),
                        "go",
                    )
                ]
            ],
        )
    )


async def join(chat: Chat, interaction: Interaction) -> None:
    if chat.store.bindings.join(chat.place.chat):
        audit.note(chat.store, str(interaction.by), "Let a group read along", str(chat.place.chat))
    await learn_rights(chat)


async def topics(chat: Chat, interaction: Interaction, arguments: str) -> None:
    made = chat.store.bindings.topics()
    now = made[1] if made and made[0] == chat.place.chat else ""
    buttons = [
        Button(f"✓ {label}" if per == now else label, ChooseTopics(per=per))
        for per, label in _CHOICES.items()
    ]
    if chat.place.is_group:
        buttons.append(Button("Stop using this group", LeaveGroup(), "stop"))
    needs = (
        "The group needs topics switched on, and the bot must be an admin who may manage them."
        if chat.place.is_group
        else "The bot needs Threaded Mode, which @BotFather switches on."
    )
    chat.say(
        plain(f"Where should agents and projects speak? {'' if now else needs}".strip(), column(buttons))
    )


async def learn_rights(chat: Chat) -> None:
    if chat.place.is_group:
        chat.store.chats.set_hears_everything(
            chat.place.chat, await rights.hears_everything(chat.bot, chat.place.chat)
        )


async def choose(chat: Chat, per: Per | None) -> None:
    first_topic = await _try_a_topic(chat, per) if per else None
    await learn_rights(chat)
    with chat.store.transaction():
        chat.store.bindings.set_topics(chat.place.chat, per)
        if first_topic:
            places.set_thread(chat.store, *first_topic)
        chat.say(plain(f"{_CHOICES[per or '']}, from now on.", [[command("Agents", "agents")]]))
        _move_bindings(chat, has_topics=bool(per))
    chat.changed.set()


async def _try_a_topic(chat: Chat, per: str) -> tuple[Place, int] | None:
    """Makes the first one that is needed. Raises `Refused` if Telegram will not have topics here."""
    wanted = [destinations.topic_for(chat.place.chat, agent, per) for agent in chat.view.agents()]
    try:
        if obstacle := await rights.obstacle_to_topics(chat.bot, chat.place.chat):
            raise Refused(f"No topic can be made here, so nothing has changed. {obstacle}")
        for place, title in wanted:
            places.name_topic(chat.store, place, title)
            if places.thread_of(chat.store, place) == (None, title):
                made = await chat.bot.create_forum_topic(place.chat, clip(title, places.TITLE_CHARACTERS))
                return place, made.message_thread_id
    except TelegramError as error:
        raise Refused(
            f"Telegram made no topic ({secrets.mask(error.message)}), so nothing has changed."
        ) from None
    return None


def _move_bindings(chat: Chat, has_topics: bool) -> None:
    """A binding draws its agent's messages to its place, so it goes along to the new one."""
    leases = {lease.agent: lease for lease in chat.store.bindings.take_leases()}
    last_used_first = sorted(
        chat.view.agents(), key=lambda agent: -leases[agent.ref].used_at if agent.ref in leases else 0
    )
    for agent in last_used_first:
        there = destinations.of_agent(chat, agent)
        name = one_line(agent.name)
        if agent.ref in leases and there.lease is None:
            there.lease = leases[agent.ref].but(
                is_own_topic=there.place.topic.startswith("agent:"), earlier=()
            )
        if there.bound == agent.ref:
            there.say(f"{name} speaks here, and what you write here goes to it.", keys.of_agent(agent.ref))
        elif has_topics:
            there.say(
                plain(f"{name} speaks here.", [[on_agent("Bind", "bind", agent.ref)]]),
                keys.of_agent(agent.ref),
            )


def leave(chat: Chat, interaction: Interaction) -> None:
    with chat.store.transaction():
        groups.leave(chat.store, chat.place.chat, interaction.by.id)
        audit.note(chat.store, str(interaction.by), "Left a group", str(chat.place.chat))
        chat.say("gonogo no longer posts here.")
    chat.changed.set()


COMMANDS = {"topics": Command(topics, "", "A topic for each agent or project")}
