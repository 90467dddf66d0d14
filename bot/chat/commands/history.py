"""`/last` and `/sessions`."""

import asyncio
from contextlib import suppress
from functools import partial

from bot.chat.commands import agents
from bot.chat.context import Chat, Command, Interaction
from bot.telegram import keys, layout
from bot.telegram.layout import LaidOut
from bot.telegram.outbox import Rank
from bridge.api.agents import Exchange, LastTurn, ListSessions, PastSession, PastSessions
from bridge.api.errors import Problem
from bridge.api.machine import TurnEnded
from bridge.api.values import Agent, Ref
from renderers.text import turns
from renderers.text.message import plain

LISTED = 8
HOST_SECONDS = 3


def say_whole(chat: Chat, agent: Agent, message: LaidOut, key: str, told: TurnEnded | Exchange) -> None:
    """What is long also comes as a file."""
    chat.say(message, key, Rank.TURN)
    if chat.outbox.is_long(key) or len(told.earlier) > turns.EARLIER_CHARACTERS:
        whole = f"{told.earlier}\n\n{told.reply}" if told.earlier else told.reply
        caption = plain(f"{agent.name}: the whole reply")
        chat.upload("document", "reply.md", whole.encode(), caption, keys.of_agent(agent.ref))


async def last(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if ref := await agents.meant(chat, arguments, "last"):
        await last_of(chat, ref)


async def last_of(chat: Chat, ref: Ref) -> None:
    if agent := chat.view.agent(ref) or await agents.still_running(chat, ref, "last"):
        told = await chat.ask(ref.host, LastTurn(agent=ref.id), Exchange)
        reply = await layout.prepare(partial(turns.last_turn, agent, told), len(told.reply))
        say_whole(chat, agent, reply, keys.of_agent(ref), told)


async def sessions(chat: Chat, interaction: Interaction, arguments: str) -> None:
    wanted, hosts = arguments or chat.project, ["", *chat.machines.hosts()]
    host, found, project = wanted.partition(":")
    hosts, project = ([host.lower()], project) if found and host.lower() in hosts else (hosts, wanted)
    lists = await asyncio.gather(*(_sessions_on(chat, host, project) for host in hosts))
    newest = sorted((one for some in lists for one in some), key=lambda one: -one[1].at)
    chat.say(turns.past_sessions(newest[:LISTED], wanted))


async def _sessions_on(chat: Chat, host: str, project: str) -> list[tuple[str, PastSession]]:
    with suppress(*(Problem, TimeoutError) if host else ()):  # the board says which is out of reach
        async with asyncio.timeout(HOST_SECONDS if host else None):
            found = await chat.ask(host, ListSessions(project=project), PastSessions)
        return [(host, past) for past in found.sessions]
    return []


COMMANDS = {
    "last": Command(last, "[NAME]", "What an agent was last asked, and what it said"),
    "sessions": Command(sessions, "[PROJECT]", "Past sessions, to resume one"),
}
