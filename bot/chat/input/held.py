"""Text that could not be typed, kept under one notice until the owner sends or discards it."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.chat import cards
from bot.chat.context import Chat
from bot.telegram.outbox import Rank
from bot.telegram.places import Place
from bridge import secrets
from bridge.api.errors import Refused
from bridge.api.values import Agent, Value
from bridge.secrets.excerpts import clip
from renderers.text.message import Button, Message, Span, bold, column, command, lines, one_line

KEY = "held"


class Text(NamedTuple):
    request: str  # every attempt uses this id, so the machine types it at most once
    message: int
    text: str
    files: tuple[str, ...] = ()


class Held(Value):
    id: str
    texts: tuple[Text, ...]
    agent: str  # fixed when the text was written; empty when there was no binding
    why: str
    at: float
    released: bool = False  # it goes when the agent can take it
    spoken: bool = False  # the owner has not seen these words yet, so they are shown whole


def every(chat: Chat) -> list[Held]:
    rows = chat.store.run("SELECT held FROM held WHERE chat = ? AND topic = ? ORDER BY rowid", *chat.place)
    return [Held.model_validate_json(text) for (text,) in rows]


def places(chat: Chat) -> list[Chat]:
    return [
        chat.at(Place(*row)) for row in chat.store.run("SELECT DISTINCT chat, topic FROM held").fetchall()
    ]


def find(chat: Chat, held_id: str) -> Held:
    text = chat.store.one("SELECT held FROM held WHERE id = ?", held_id)
    if text is None:
        raise Refused("That text has already been sent or discarded.")
    return Held.model_validate_json(text)


def keep(chat: Chat, held: Held, bindable: Sequence[Agent] | None = None, delay: float = 0) -> None:
    """With `bindable`, the text has no bound target and these agents are offered."""
    discard = Button("Discard", ("discard", held.id), "stop")
    looks = [
        command("Screen", "screen", held.agent),
        *[command("Keys", "keys", held.agent)] * ("draft" in held.why),
    ]
    if held.released:
        head, buttons = f"Will be sent as soon as it can be: {held.why}.", [[discard, *looks]]
    elif bindable is None:
        head = f"Held: {held.why}."
        buttons = [
            [Button("Send", ("send", held.id, held.agent), "go"), discard],
            [*_to_card(chat, held), *looks],
        ]
    else:
        head = f"Held: {held.why}."
        if len(bindable) == 1:
            head += f" It can go to {bindable[0].name}."
        label = "Bind and send" if len(bindable) == 1 else "Bind and send to {}"
        offers = (
            Button(label.format(one_line(it.name)), ("send", held.id, it.id), "go") for it in bindable[:20]
        )
        buttons = [*column([*_to_card(chat, held), *offers]), [discard]]
    with chat.store.transaction():
        change = "chat = excluded.chat, topic = excluded.topic, held = excluded.held"
        upsert = f"INSERT INTO held VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET {change}"
        chat.store.run(upsert, held.id, *chat.place, held.model_dump_json())
        chat.say(_notice(held, head, buttons), f"{KEY}:{held.id}", Rank.CARD, held.texts[0].message, delay)


def close(chat: Chat, held: Held, words: str) -> None:
    with chat.store.transaction():
        chat.store.run("DELETE FROM held WHERE id = ?", held.id)
        chat.say(_notice(held, words, []), f"{KEY}:{held.id}", Rank.CARD, if_shown=True)


def _notice(held: Held, head: str, buttons: list[list[Button]]) -> Message:
    def quote(it: Text) -> Span:
        text = secrets.mask(
            "\n".join([it.text, *(f"📎 {file.partition('/')[2]}" for file in it.files)]).strip()
        )
        return Span(text if held.spoken else clip(text, 200), ("blockquote",))

    more = len(held.texts) > 10 and f"and {len(held.texts) - 10} more"
    return Message(lines(bold(one_line(head)), *map(quote, held.texts[:10]), more or ""), buttons)


def _to_card(chat: Chat, held: Held) -> list[Button]:
    """The text may have been meant for the one card that is waiting for some."""
    waiting = [card for card in cards.open_cards(chat) if held.agent in ("", card.gate.ask.agent)]
    if len(waiting) != 1 or not waiting[0].takes_text() or any(it.files for it in held.texts):
        return []
    gate, draft = waiting[0]
    refusal = next((choice.label for choice in gate.ask.choices if choice.takes_reason), "")
    label = "Use as the answer" if gate.ask.questions else f"{refusal} with this reason"
    return [Button(label, ("to-card", held.id, gate.id, str(len(draft.answers))))]
