"""Keeps each gate's card true, and turns taps on it into one decision."""

import time
from dataclasses import replace

from bot import audit
from bot.chat import recent
from bot.chat.context import Chat, Interaction
from bot.store.addressees import Addressee
from bot.store.view import Card
from bot.telegram import keys
from bot.telegram.outbox import Rank
from bridge import secrets
from bridge.api.errors import Refused
from bridge.api.machine import Decide, Done
from bridge.api.values import ANSWER, Answer, Decision, Gate, Ref, State
from renderers.text import cards
from renderers.text.actions import Choose, OnCard, OnQuestion
from renderers.text.cards import Draft
from renderers.text.message import Message, row

CLOSED = "This card is closed, so nothing was done."
LOST_ITS_AGENT = "lost-its-agent-at"
SLOW_SECONDS = 15
FACTS_SECONDS = 0.04  # facts that take longer are edited in
WORDS_SECONDS = 600  # for which the next message is taken as the answer
REMIND_SECONDS = 15 * 60


def _card(chat: Chat, gate: Ref, question: int | None = None) -> Card:
    card = chat.view.card(gate)
    if card is None:
        raise Refused(CLOSED)
    if question not in (None, len(card.draft.answers)):
        raise Refused("The card has moved on to another question.")
    return card


def show(chat: Chat, gate: Gate, draft: Draft, delay: float = 0, may_ring: bool = True) -> None:
    with chat.store.transaction():
        remind_at = None if gate.ask.proposal else gate.opened_at + REMIND_SECONDS
        chat.view.put_card(Card(gate, draft), remind_at)
        message = cards.card(gate, secrets.masked(draft))
        chat.say(
            replace(message, ring=message.ring and may_ring), keys.of_gate(gate.ref), Rank.CARD, delay=delay
        )


def gate_changed(chat: Chat, gate: Gate) -> None:
    key = keys.of_gate(gate.ref)
    if gate.state is State.OPEN:
        old = chat.view.card(gate.ref)
        has_only_gained_facts = (
            old and old.gate.ask.facts is None and old.gate.ask == gate.ask.but(facts=None)
        )
        delay = max(gate.ask.quiet_until - time.time(), FACTS_SECONDS if gate.ask.facts is None else 0)
        if old and has_only_gained_facts and not chat.outbox.place_of(key):  # it waits behind a list
            chat.view.put_card(Card(gate, old.draft), None)
        else:
            show(chat, gate, old.draft if old and has_only_gained_facts else Draft(), delay)
        if gate.ask.proposal and _takes_only_words(gate, 0):
            _ask_for_words(chat, Card(gate, Draft()))
        return
    # A prompt that came and went before its card left is no news.
    no_news = gate.decision is None and bool(gate.ask.agent or not chat.outbox.is_queued(key))
    delay = 1.5 if gate.state is State.CLAIMED else 0  # most actions end sooner, and then one edit will do
    chat.say(cards.card(gate, Draft()), key, Rank.CARD, delay=delay, if_shown=no_news)
    chat.view.remove_card(gate.ref)
    chat.store.unread.remove(key)
    if gate.agent:
        chat.store.addressees.put(key, Addressee(gate.agent))
    audit.gate_closed(chat.store, gate)
    recent.note_gate(chat, gate)
    chat.may_type.set()
    # By now the card may have scrolled away, and an edit makes no sound.
    is_surprising = gate.state is State.UNKNOWN or (gate.state is State.REFUSED and bool(gate.ask.agent))
    if gate.decision and (gate.changed_at - gate.decided_at > SLOW_SECONDS or is_surprising):
        chat.say(cards.ending(gate), f"ending:{gate.ref}")


def without_its_file(chat: Chat, key: str, why: str) -> Message | None:
    """None unless the key is that of an open card."""
    about = keys.subject(key)
    card = chat.view.card(about.gate) if isinstance(about, keys.AboutGate) else None
    return cards.unshown(card.gate, why) if card else None


def on_card(chat: Chat, action: OnCard) -> None:
    card = _card(chat, action.gate)
    if action.verb == "other":
        _ask_for_words(chat, card)
    else:
        _move_here(chat, card)


def _takes_only_words(gate: Gate, question: int) -> bool:
    return any(not asked.options for asked in gate.ask.questions[question : question + 1])


def _ask_for_words(chat: Chat, card: Card) -> None:
    """A message cannot have both buttons and an open reply, so this is one of its own."""
    gate, draft = card
    with chat.store.transaction():
        chat.view.put_card(
            Card(gate, draft.but(awaits_words_in=chat.place.origin, awaits_since=time.time())), None
        )
        prompt = Message(row("Your answer:" if gate.ask.questions else "Your reason:"), wants_reply=True)
        chat.say(prompt, keys.of_words_for(gate.ref), Rank.CARD)


def awaiting_words(chat: Chat) -> Ref | None:
    """The card for which the next message here is meant."""
    here = [card for card in chat.view.cards() if card.draft.awaits_words_in == chat.place.origin]
    last = max(here, key=lambda card: card.draft.awaits_since, default=None)
    return last.gate.ref if last and time.time() - last.draft.awaits_since < WORDS_SECONDS else None


def lone_question(chat: Chat, message: int) -> Ref | None:
    """A script's, if nothing else could be meant by this message, and its card had arrived before it."""
    lease = chat.store.bindings.lease(chat.place)
    asking = [card for card in chat.view.cards() if card.takes_text()]
    if chat.bound or (lease and lease.paused_for) or len(asking) != 1 or not asking[0].takes_an_answer():
        return None
    gate, key = asking[0].gate, keys.of_gate(asking[0].gate.ref)
    if chat.store.get(LOST_ITS_AGENT, 0) > gate.opened_at:  # the words may have been meant for that one
        return None
    is_a_scripts = not (gate.agent or gate.project or gate.ask.proposal)
    was_shown = chat.outbox.place_of(key) == chat.place and 0 < chat.outbox.message_of(key) < message
    return gate.ref if is_a_scripts and was_shown else None


def stop_awaiting_words(chat: Chat) -> None:
    while (gate := awaiting_words(chat)) and (card := chat.view.card(gate)):
        chat.view.put_card(Card(card.gate, card.draft.but(awaits_since=0)), None)


def bring_here(chat: Chat, gate: Ref) -> None:
    """A gate that has only just opened gets its card by itself."""
    card = chat.view.card(gate)
    if card and (time.time() - card.gate.opened_at > 1 or card.gate.ask.quiet_until):
        _move_here(chat, card)


def _move_here(chat: Chat, card: Card) -> None:
    chat.outbox.retire(keys.of_gate(card.gate.ref), "This card has moved down.")
    show(chat, *card, may_ring=False)


async def _decide(
    chat: Chat,
    interaction: Interaction,
    gate: Gate,
    choice: str,
    answers: tuple[Answer, ...] = (),
    reason: str = "",
) -> None:
    decision = Decision(choice=choice, by=str(interaction.by), answers=answers, reason=reason)
    request = Decide(gate=gate.id, fingerprint=gate.ask.fingerprint, decision=decision)
    await chat.ask(gate.host, request, Done, interaction.id)


async def choose(chat: Chat, interaction: Interaction, action: Choose) -> str:
    gate, draft = _card(chat, action.gate)
    choice = gate.choice(action.choice)
    if action.is_confirmed and draft.confirming != action.choice:
        raise Refused("That is no longer on show.")
    if choice and choice.needs_reason and not draft.reason:
        _ask_for_words(chat, Card(gate, draft))
    elif choice and (choice.grant or choice.caution) and not action.is_confirmed:
        show(chat, gate, draft.but(confirming=action.choice))
        return "This takes a second tap."
    else:
        reason = draft.reason if choice and choice.takes_reason else ""
        await _decide(chat, interaction, gate, action.choice, reason=reason)
        return f"You chose {choice.label.removesuffix('…')}." if choice else ""
    return ""


async def on_question(chat: Chat, interaction: Interaction, action: OnQuestion) -> str:
    card = _card(chat, action.gate, action.question)
    gate, draft = card
    if action.verb == "back":
        show(chat, gate, Draft(answers=draft.answers[:-1], reason=draft.reason))
    elif action.verb == "done":
        if not draft.picked:
            raise Refused("Tick at least one, or reply to the card in your own words.")
        return await _answer(chat, interaction, card, Answer(picked=draft.picked))
    elif gate.ask.questions[action.question].many:
        picked = (
            {*draft.picked, action.option} if action.verb == "pick" else {*draft.picked} - {action.option}
        )
        show(chat, gate, Draft(answers=draft.answers, picked=tuple(sorted(picked))))
    else:
        return await _answer(chat, interaction, card, Answer(picked=(action.option,)))
    return ""


async def _answer(chat: Chat, interaction: Interaction, card: Card, answer: Answer) -> str:
    answers = (*card.draft.answers, answer)
    if len(answers) < len(card.gate.ask.questions):
        show(chat, card.gate, Draft(answers=answers))
        if _takes_only_words(card.gate, len(answers)):
            _ask_for_words(chat, Card(card.gate, Draft(answers=answers)))
        return ""
    await _decide(chat, interaction, card.gate, ANSWER.id, answers)
    return "Your answer is on its way."


async def fill(
    chat: Chat, interaction: Interaction, ref: Ref, text: str, question: int | None = None
) -> None:
    """Put text in the card's one text field. Text answers a question, but never approves anything.

    `question` comes from a button that was worded for this card, so a reason then needs no further tap.
    """
    card = _card(chat, ref, question)
    gate, draft = card
    if not card.takes_text():
        raise Refused("That card takes no text. Use its buttons.")
    if card.takes_an_answer():
        await _answer(chat, interaction, card, Answer(picked=draft.picked, text=text))
        return
    refusal = next(choice for choice in gate.ask.choices if choice.takes_reason)
    if question is None:
        show(chat, gate, Draft(answers=draft.answers, reason=text))
    elif refusal.grant or refusal.caution:
        show(chat, gate, Draft(reason=text, confirming=refusal.id))
    else:
        await _decide(chat, interaction, gate, refusal.id, reason=text)
