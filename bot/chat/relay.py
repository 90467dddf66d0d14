"""Brings a machine's events into the chat."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from bot import pairing
from bot.chat import cards, destinations, drawing, notices, recent
from bot.chat.cap import Cap
from bot.chat.commands import agents, history, pages, steering
from bot.chat.context import Chat
from bot.hosts import names
from bot.store.addressees import Addressee
from bot.telegram import keys, layout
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
    Present,
    Progress,
    Remark,
    Reviewed,
    TurnEnded,
    WorthALook,
)
from bridge.api.values import Outcome, Ref, State
from bridge.runtime.tasks import log, spawn
from renderers.text import changes, turns, usage
from renderers.text.message import Message, command, on_agent, one_line, plain, row, when

PICTURE_SECONDS = 20


async def relay(chat: Chat, host: str, machine: Machine) -> None:
    cap = Cap(host)
    async for number, event in machine.events(chat.view.bookmark(host)):
        try:
            if isinstance(event, TurnEnded):
                await _relay_a_reply(chat, host, cap, number, event)
            else:
                await _relay_another(chat, host, cap, number, event)
        except sqlite3.OperationalError, OSError:
            raise  # a full disk, say: the job starts again at the bookmark
        except Exception:  # one event that cannot be shown must not hold up the rest
            log.exception("Could not relay an event.")
            chat.say("gonogo could not show an event. Check /inbox; its log has the details.")
            chat.view.set_bookmark(host, number)
        chat.changed.set()
        chat.relayed.set()


@contextmanager
def _with_the_bookmark(chat: Chat, host: str, number: int) -> Iterator[None]:
    """The message and the bookmark are both stored, or neither."""
    with chat.store.transaction():
        yield
        chat.view.set_bookmark(host, number)


async def _relay_a_reply(chat: Chat, host: str, cap: Cap, number: int, event: TurnEnded) -> None:
    agent, reply = event.agent, None
    if cap.allows(event, time.time()):
        reply = await layout.prepare(partial(turns.ended, event), len(event.reply))
    with _with_the_bookmark(chat, host, number):
        there = destinations.of_agent(chat, agent) if reply else chat
        recent.note_turn(there, event)
        if reply:
            chat.live.end(agent.ref)
            history.say_whole(there, agent, reply, keys.of_agent(agent.ref, number), event)
        else:
            cap.put_by(chat, event)


async def _relay_another(chat: Chat, host: str, cap: Cap, number: int, event: Event) -> None:
    file = event.file if isinstance(event, Notice) else b""
    async with chat.store.spool.ready(file) if file else nullcontext():
        with _with_the_bookmark(chat, host, number):
            _take_in(chat, host, cap, number, event)


def _take_in(chat: Chat, host: str, cap: Cap, number: int, event: Event) -> None:
    if isinstance(event, Present):
        chat.menu_is_stale.set()
        reconcile(chat, host, event, "The machine no longer knows of this.")
        for missed in _missed(chat, event):
            _take_in(chat, host, cap, number, missed)
    elif host and _is_new(chat, event) and chat.view.count(host) >= names.LISTED:
        _take_in(chat, host, cap, number, names.qualified(host, names.UNREADABLE))
    elif _is_on_show(chat, event):  # an edit, and its old buttons may no longer work
        _tell(chat, host, number, event)
    elif cap.allows(event, time.time()):
        _tell(chat, host, number, event)
        if isinstance(event, GateChanged) and event.gate.state is State.OPEN:
            cap.fold_cards(chat)
    elif isinstance(event, AgentEnded):  # its binding must still end
        _tell(chat, host, number, event.but(at_desk=True))
    else:
        cap.put_by(chat, event)
        _note(chat, host, event)


def _note(chat: Chat, host: str, event: Event) -> None:
    """For the start of /status, and for the pages that it outdates."""
    if isinstance(event, Notice):
        recent.note_notice(chat, host, event)
        if any(highlight.story for highlight in event.highlights):
            pages.correct(chat, Ref.of_label(host, event.project))


def _is_on_show(chat: Chat, event: Event) -> bool:
    return isinstance(event, GateChanged) and chat.outbox.is_sent(keys.of_gate(event.gate.ref))


def _is_new(chat: Chat, event: Event) -> bool:
    if isinstance(event, GateChanged):
        return event.gate.state is State.OPEN and not chat.view.card(event.gate.ref)
    return isinstance(event, AgentChanged) and not chat.view.agent(event.agent.ref)


def reconcile(chat: Chat, host: str, present: Present, why: str) -> None:
    """Ends whatever the view still holds of this machine, and the machine does not."""
    gates, running = {gate.ref for gate in present.gates}, {agent.ref for agent in present.agents}
    outcome = Outcome(state=State.WITHDRAWN, words=why)
    for gate in chat.view.gates():
        if gate.host == host and gate.ref not in gates:
            _tell(chat, host, 0, GateChanged(gate=gate.but(outcome=outcome, changed_at=time.time())))
    for agent in chat.view.agents():
        if agent.host == host and agent.ref not in running:
            _tell(chat, host, 0, AgentEnded(agent=agent, at_desk=True))


def _missed(chat: Chat, present: Present) -> list[Event]:
    changed = [AgentChanged(agent=agent) for agent in present.agents if chat.view.agent(agent.ref) != agent]
    unknown = [gate for gate in present.gates if gate.state is State.OPEN and not chat.view.card(gate.ref)]
    return [*changed, *(GateChanged(gate=gate) for gate in unknown)]


def _tell(chat: Chat, host: str, number: int, event: Event) -> None:
    match event:
        case GateChanged(gate=gate):
            there = destinations.of_gate(chat, gate)
            cards.gate_changed(there, gate)
            agents.started(there, gate)
            if gate.project and gate.decision and gate.state is State.DONE:
                pages.correct(chat, gate.project)
        case AgentChanged(agent=agent):
            if chat.view.agent(agent.ref) is None:  # its repository counts as a project
                chat.menu_is_stale.set()
            chat.view.put_agent(agent)
            chat.may_type.set()
        case Progress(agent=agent):
            there, key = destinations.of_agent(chat, agent), keys.of_agent(agent.ref, event.turn)
            if event.over:
                chat.live.end(agent.ref)
                there.say(turns.progress(event), key, Rank.PROGRESS, if_shown=True)
            elif pairing.owner(chat.store):
                chat.live.show(there.place, agent.ref, key, turns.progress(event))
        case Reviewed(agent=agent):
            destinations.of_agent(chat, agent).say(
                changes.reviewed(event), keys.of_agent(agent.ref), Rank.TURN
            )
        case Remark(agent=agent):
            once = f"once:{agent.host}:{event.once}"
            if not (event.once and chat.store.addressees.get(once)):
                chat.store.addressees.put(once, Addressee(agent.ref))
                destinations.of_agent(chat, agent).say(
                    usage.remark(event), keys.of_agent(agent.ref), Rank.TURN
                )
        case WorthALook(agent=agent):
            there, key = destinations.of_agent(chat, agent), keys.of_agent(agent.ref)
            words = one_line(agent.name) + (" is blocked." if event.blocked else " has finished.")
            in_words = plain(words, [[on_agent("Screen", "screen", agent.ref)]], ring=True)
            there.say(in_words, key, delay=PICTURE_SECONDS)
            spawn(_look(there, event, key, in_words))
        case AgentEnded():
            chat.live.end(event.agent.ref)
            agents.ended(chat, event)
        case Notice():
            there = destinations.of_project(chat, event.project)
            if event.is_advice:  # such as of a new project
                chat.menu_is_stale.set()
            _note(there, host, event)
            if event.text:
                notices.tell(there, event)
            if event.file:
                there.upload("document", event.file_name, event.file, plain(event.who))


async def _look(chat: Chat, event: WorthALook, key: str, in_words: Message) -> None:
    """The picture takes the place of the words that are queued under this key."""
    agent = event.agent
    try:
        keyboard = await chat.ask(agent.host, Press(agent=agent.id), Keyboard)
        if keyboard.gate:
            chat.outbox.cancel(key)  # a card has come meanwhile
        elif event.blocked:
            await steering.show_keys(chat, keyboard, key, is_news=not event.is_asked_for)
        else:
            buttons = [on_agent("Screen", "screen", agent.ref), on_agent("Keys", "keys", agent.ref)]
            caption = plain(one_line(f"{agent.name} · {agent.title} now shows"), [buttons], ring=True)
            chat.upload(*await drawing.draw(keyboard.captured.screen), caption, key)
    except Problem:
        chat.say(in_words, key)


def gap(chat: Chat, since: float) -> None:
    words = row("gonogo was out of reach from ", when(since), " to ", when(time.time()))
    words += row(". Taps in that time may have been lost.")
    chat.say(Message(words, [[command("Inbox", "inbox")]], ring=bool(chat.view.cards())))
