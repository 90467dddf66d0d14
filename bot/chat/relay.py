"""Brings a machine's events into the chat."""

import sqlite3
import time
from contextlib import suppress

from bot.chat import cards, destinations, drawing, notices
from bot.chat.commands import agents, steering
from bot.chat.context import Chat
from bot.telegram.outbox import Rank
from bridge.api.agents import Keyboard, Press
from bridge.api.errors import Problem
from bridge.api.machine import (
    AgentChanged,
    AgentEnded,
    Event,
    GateChanged,
    Machine,
    Notice,
    Progress,
    TurnEnded,
    WorthALook,
)
from bridge.runtime.tasks import log, spawn
from renderers.text import lists
from renderers.text.message import clock, command, moment, one_line, plain

PICTURE_SECONDS = 20


async def relay(chat: Chat, machine: Machine, bookmark: str = "event") -> None:
    async for number, event in machine.events(chat.store.get(bookmark, 0)):
        try:
            with chat.store.transaction():  # the message and the bookmark, or neither
                _tell(chat, number, event)
                chat.store.set(bookmark, number)
        except sqlite3.OperationalError:
            raise  # a full disk, say: the job starts again at the bookmark
        except Exception:  # one event that cannot be shown must not hold up the rest
            log.exception("Could not relay an event.")
            chat.say("gonogo could not show an event. Check /inbox; the bridge's log has the details.")
        chat.changed.set()


def _tell(chat: Chat, number: int, event: Event) -> None:
    match event:
        case GateChanged(gate=gate):
            there = destinations.of_ask(chat, gate.ask)
            cards.gate_changed(there, gate)
            agents.started(there, gate)
        case AgentChanged(agent=agent):
            upsert = "INSERT INTO agents VALUES (?, ?) ON CONFLICT DO UPDATE SET agent = excluded.agent"
            chat.store.run(upsert, agent.id, agent.model_dump_json())
            chat.may_type.set()
        case Progress():
            there = destinations.of_agent(chat, event.agent)
            key = f"{agents.KEY}:{event.agent.id}:{event.turn}"
            there.say(lists.progress(event), key, Rank.PROGRESS, if_shown=event.over)
        case TurnEnded():
            there = destinations.of_agent(chat, event.agent)
            there.say(lists.turn(event), key := f"{agents.KEY}:{event.agent.id}:{number}", Rank.TURN)
            if chat.outbox.is_long(key):
                caption, key = plain(f"{event.agent.name}: the same reply"), agents.new_key(event.agent.id)
                there.upload("document", "reply.md", event.reply.encode(), caption, key)
        case WorthALook():
            there, key = destinations.of_agent(chat, event.agent), agents.new_key(event.agent.id)
            words = one_line(event.agent.name) + (" is blocked." if event.blocked else " has finished.")
            in_words = plain(words, [[command("Screen", "screen", event.agent.id)]], ring=True)
            there.say(in_words, key, delay=PICTURE_SECONDS)
            spawn(_look(there, event, key))
        case AgentEnded():
            agents.ended(chat, event)
        case Notice():
            there = destinations.of_project(chat, event.project)
            if event.text:
                notices.tell(there, event)
            if event.file:
                there.upload("document", event.file_name, event.file, plain(event.who))


async def _look(chat: Chat, event: WorthALook, key: str) -> None:
    """The picture takes the place of the words that are queued under this key."""
    agent = event.agent
    with suppress(Problem):
        keyboard = await chat.ask(Press(agent=agent.id), Keyboard)
        if keyboard.gate:
            chat.outbox.cancel(key)  # a card has come meanwhile
        elif event.blocked:
            await steering.show_keys(chat, keyboard, key, is_news=True)
        else:
            buttons = [command("Screen", "screen", agent.id), command("Keys", "keys", agent.id)]
            caption = plain(one_line(f"{agent.name} · {agent.title} now shows"), [buttons], ring=True)
            chat.upload(*await drawing.draw(keyboard.captured.screen), caption, key)


def gap(chat: Chat, since: float) -> None:
    words = f"gonogo was out of reach from {moment(since)} to {clock(time.time())}."
    words += " Taps in that time may have been lost."
    chat.say(plain(words, [[command("Inbox", "inbox")]], ring=bool(cards.open_cards(chat))))
