"""Notes what happens for the start of `/status`, and sends that when quiet hours end."""

import time
import uuid
from dataclasses import replace

from bot.chat.context import Chat
from bot.telegram import keys
from bot.telegram.outbox import Rank
from bridge.api.errors import Refused
from bridge.api.machine import Notice, TurnEnded
from bridge.api.values import HOLD, Gate, Ref, State
from bridge.secrets.excerpts import clip
from renderers.text import cards, recent
from renderers.text.actions import Recall
from renderers.text.message import Message
from renderers.text.recent import Entry, Kind

WORDS_CHARACTERS = 100
DETAIL_CHARACTERS = 3000
_QUIET_SINCE = "quiet-since"


def _note(chat: Chat, subject: str, kind: Kind, words: str, detail: str = "", **more: object) -> None:
    words = clip(" ".join(words[: 4 * WORDS_CHARACTERS].split()), WORDS_CHARACTERS)
    entry = Entry(kind=kind, at=time.time(), words=words, detail=clip(detail, DETAIL_CHARACTERS))
    chat.store.recent.put(subject, chat.place, entry.but(**more))


def note_turn(chat: Chat, event: TurnEnded) -> None:
    agent = event.agent
    if event.failed:
        _note(chat, f"failed:{agent.ref}", "failure", f"{agent.name} failed: {event.reply}", event.reply)
    elif event.ring:
        words = f"{agent.name} finished: {event.reply}".removesuffix(": ")
        _note(chat, f"turn:{agent.ref}", "turn", words, event.reply, agent=agent.ref)


def note_gate(chat: Chat, gate: Gate) -> None:
    """The owner's own proposals are news only when they fail."""
    is_held = gate.decision and gate.decision.choice == HOLD.id
    if gate.state in (State.FAILED, State.REFUSED, State.UNKNOWN):
        kind: Kind = "failure"
    elif gate.state is State.EXPIRED and not gate.ask.proposal:
        kind = "expired"
    elif gate.state is State.DONE and not (gate.ask.proposal or is_held):
        kind = "decided"
    else:
        return
    detail = [
        cards.headline(gate.ask),
        clip(cards.gist(gate.ask), 1000),
        gate.outcome.words,
        gate.outcome.output,
    ]
    _note(chat, keys.of_gate(gate.ref), kind, cards.in_brief(gate), "\n".join(filter(None, detail)))


def note_notice(chat: Chat, host: str, notice: Notice) -> None:
    if notice.ring and not notice.project:
        _note(
            chat, uuid.uuid4().hex, "notice", f"{notice.who} · {notice.text or notice.file_name}", notice.text
        )
    project = Ref.of_label(host, notice.project)
    for one in notice.highlights[-recent.RECALLED :]:
        words = f"{notice.who} · {one.text}"
        if one.story:
            _note(chat, f"story:{project}:{one.story}", "story", words, project=project, story=one.story)
        else:
            _note(chat, f"event:{words}", "failure" if one.failed else "notice", words, one.text)


def take(chat: Chat) -> Message:
    """Once shown, it counts as looked at. Call it in the transaction that sends it."""
    entries, running = chat.store.recent.unseen(), chat.view.agents()
    told = {entry.agent for entry in entries.values()}
    # These replies wait on their machines for the owner to leave the desk.
    for number, agent in enumerate(running, 1):
        if agent.has_unread and agent.ref not in told:
            entries[-number] = Entry(
                kind="turn", at=agent.since, words=f"{agent.name} finished", agent=agent.ref
            )
    chat.store.recent.mark_as_seen()
    return recent.summary(entries, running)


def recall(chat: Chat, action: Recall) -> None:
    if not (entries := chat.store.recent.get(action.entries)):
        raise Refused("There is newer word of that, or it was too long ago. See /status.")
    chat.say(recent.recalled(entries))


def follow_quiet_hours(chat: Chat, is_quiet: bool) -> None:
    since = chat.store.get(_QUIET_SINCE, 0)
    if is_quiet == bool(since):
        return
    with chat.store.transaction():
        chat.store.set(_QUIET_SINCE, time.time() if is_quiet else 0)
        if not is_quiet and (news := chat.store.recent.unseen(since)):
            ring = any(entry.kind != "decided" for entry in news.values())
            chat.say(replace(take(chat), ring=ring), f"morning:{uuid.uuid4().hex}", Rank.TURN)
