"""Keeps each gate's card true, and turns taps on it into one decision."""

import time
import uuid
from dataclasses import replace
from typing import NamedTuple

from bot import audit
from bot.chat.context import Chat, Interaction, Taps
from bot.telegram.outbox import Rank
from bridge import secrets
from bridge.api.errors import Refused
from bridge.api.machine import Decide, Done
from bridge.api.values import ANSWER, Answer, Decision, Gate, State
from renderers.text import cards, lists
from renderers.text.cards import Draft

KEY = "gate"
CLOSED = "This card is closed, so nothing was done."
SLOW_SECONDS = 15
REMIND_SECONDS = 15 * 60
PILE = 5
BURST_SECONDS = 5


class Card(NamedTuple):
    gate: Gate
    draft: Draft

    def takes_text(self) -> bool:
        ask = self.gate.ask
        if ask.questions:
            return ask.questions[len(self.draft.answers)].free
        return any(choice.takes_reason for choice in ask.choices)


def open_cards(chat: Chat, gate_id: str | None = None) -> list[Card]:
    rows = chat.store.run("SELECT gate, draft FROM cards WHERE id = coalesce(?, id) ORDER BY rowid", gate_id)
    return [Card(Gate.model_validate_json(gate), Draft.model_validate_json(draft)) for gate, draft in rows]


def _card(chat: Chat, gate_id: str, step: str | None = None) -> Card:
    found = open_cards(chat, gate_id)
    if not found:
        raise Refused(CLOSED)
    if step not in (None, str(len(found[0].draft.answers))):
        raise Refused("The card has moved on to another question.")
    return found[0]


def show(chat: Chat, gate: Gate, draft: Draft, delay: float = 0) -> None:
    with chat.store.transaction():
        remind_at = None if gate.ask.proposal else gate.opened_at + REMIND_SECONDS
        upsert = "INSERT INTO cards VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
        upsert += " SET gate = excluded.gate, draft = excluded.draft"
        chat.store.run(upsert, gate.id, gate.model_dump_json(), draft.model_dump_json(), remind_at)
        chat.say(cards.card(gate, secrets.masked(draft)), f"{KEY}:{gate.id}", Rank.CARD, delay=delay)


def gate_changed(chat: Chat, gate: Gate) -> None:
    key = f"{KEY}:{gate.id}"
    if gate.state is State.OPEN:
        show(chat, gate, Draft(), delay=max(gate.ask.quiet_until - time.time(), 0))
        if not gate.ask.proposal:
            _fold_a_pile(chat)
        return
    # A prompt that came and went before its card left is no news.
    no_news = gate.decision is None and bool(gate.ask.agent or not chat.outbox.is_queued(key))
    delay = 0.5 if gate.state is State.CLAIMED else 0  # most actions end at once, and then one edit will do
    chat.say(cards.card(gate, Draft()), key, Rank.CARD, delay=delay, if_shown=no_news)
    chat.store.run("DELETE FROM cards WHERE id = ?", gate.id)
    audit.gate_closed(chat.store, gate)
    chat.may_type.set()
    # By now the card may have scrolled away, and an edit makes no sound.
    if gate.decision and (gate.changed_at - gate.decided_at > SLOW_SECONDS or gate.state is State.UNKNOWN):
        chat.say(cards.ending(gate), f"ending:{gate.id}")


def _fold_a_pile(chat: Chat) -> None:
    """More cards than the chat's budget lets through become one summary, which grows with its burst."""
    unsent, now = chat.outbox.unsent(KEY), time.time()
    key, at = chat.store.get("pile", ("", 0))
    is_waiting = key in chat.outbox.unsent("pile")
    if len(unsent) > PILE or (unsent and is_waiting):
        waiting = [card.gate for card in open_cards(chat)]
        # The owner has just asked for a proposal, and is looking for its card.
        for folded in set(unsent) - {f"{KEY}:{it.id}" for it in waiting if it.ask.proposal}:
            chat.outbox.cancel(folded)
        if not (is_waiting or 0 <= now - at < BURST_SECONDS):
            chat.store.set("pile", (key := f"pile:{uuid.uuid4().hex}", now))
        summary = replace(lists.inbox(waiting), ring=True)
        chat.at(None).say(summary, key, Rank.CARD)


async def bring_down(chat: Chat, interaction: Interaction, gate_id: str) -> None:
    _move_here(chat, _card(chat, gate_id))


def bring_here(chat: Chat, gate_id: str) -> None:
    """A gate that has only just opened gets its card by itself."""
    for card in open_cards(chat, gate_id):
        if time.time() - card.gate.opened_at > 1 or card.gate.ask.quiet_until:
            _move_here(chat, card)


def _move_here(chat: Chat, card: Card) -> None:
    chat.outbox.retire(f"{KEY}:{card.gate.id}", "This card has moved down.")
    show(chat, *card)


async def _decide(
    chat: Chat,
    interaction: Interaction,
    gate: Gate,
    choice: str,
    answers: tuple[Answer, ...] = (),
    reason: str = "",
) -> None:
    decision = Decision(choice=choice, by=str(interaction.by), answers=answers, reason=reason)
    await chat.ask(
        Decide(gate=gate.id, fingerprint=gate.ask.fingerprint, decision=decision), Done, interaction.id
    )


async def choose(chat: Chat, interaction: Interaction, gate_id: str, choice_id: str) -> None:
    gate, draft = _card(chat, gate_id)
    choice = gate.choice(choice_id)
    if choice and (choice.grant or choice.caution):
        show(chat, gate, draft.but(confirming=choice_id))
    else:
        await _take(chat, interaction, Card(gate, draft), choice_id)


async def confirm(chat: Chat, interaction: Interaction, gate_id: str, choice_id: str) -> None:
    gate, draft = _card(chat, gate_id)
    if draft.confirming != choice_id:
        raise Refused("That is no longer on show.")
    await _take(chat, interaction, Card(gate, draft), choice_id)


async def _take(chat: Chat, interaction: Interaction, card: Card, choice_id: str) -> None:
    choice = card.gate.choice(choice_id)
    reason = card.draft.reason if choice and choice.takes_reason else ""
    await _decide(chat, interaction, card.gate, choice_id, reason=reason)


async def back(chat: Chat, interaction: Interaction, gate_id: str, step: str) -> None:
    gate, draft = _card(chat, gate_id, step)
    show(chat, gate, Draft(answers=draft.answers[:-1], reason=draft.reason))


async def pick(chat: Chat, interaction: Interaction, gate_id: str, step: str, position: str) -> None:
    card = gate, draft = _card(chat, gate_id, step)
    if gate.ask.questions[int(step)].many:
        show(chat, gate, Draft(answers=draft.answers, picked=tuple(sorted({*draft.picked, int(position)}))))
    else:
        await _answer(chat, interaction, card, Answer(picked=(int(position),)))


async def untick(chat: Chat, interaction: Interaction, gate_id: str, step: str, position: str) -> None:
    gate, draft = _card(chat, gate_id, step)
    show(chat, gate, Draft(answers=draft.answers, picked=tuple(sorted({*draft.picked} - {int(position)}))))


async def done(chat: Chat, interaction: Interaction, gate_id: str, step: str) -> None:
    card = _card(chat, gate_id, step)
    if not card.draft.picked:
        raise Refused("Tick at least one, or reply to the card in your own words.")
    await _answer(chat, interaction, card, Answer(picked=card.draft.picked))


async def other(chat: Chat, interaction: Interaction, gate_id: str) -> None:
    _card(chat, gate_id)
    raise Refused("Reply to this card with your own answer.")


async def _answer(chat: Chat, interaction: Interaction, card: Card, answer: Answer) -> None:
    answers = (*card.draft.answers, answer)
    if len(answers) < len(card.gate.ask.questions):
        show(chat, card.gate, Draft(answers=answers))
    else:
        await _decide(chat, interaction, card.gate, ANSWER.id, answers)


async def fill(
    chat: Chat, interaction: Interaction, gate_id: str, text: str, step: str | None = None
) -> None:
    """Put text in the card's one text field. Text answers a question, but never approves anything.

    `step` comes from a button that was worded for this card, so a reason then needs no further tap.
    """
    card = gate, draft = _card(chat, gate_id, step)
    if not card.takes_text():
        raise Refused("That card takes no text. Use its buttons.")
    if gate.ask.questions:
        await _answer(chat, interaction, card, Answer(picked=draft.picked, text=text))
    elif step is not None:
        refusal = next(choice for choice in gate.ask.choices if choice.takes_reason)
        if refusal.grant or refusal.caution:
            show(chat, gate, Draft(reason=text, confirming=refusal.id))
        else:
            await _decide(chat, interaction, gate, refusal.id, reason=text)
    else:
        show(chat, gate, Draft(reason=text))


TAPS: Taps = {
    "choose": choose,
    "confirm": confirm,
    "back": back,
    "pick": pick,
    "untick": untick,
    "done": done,
    "other": other,
    "show": bring_down,
}
