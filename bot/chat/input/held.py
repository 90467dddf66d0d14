"""Text that could not be typed, kept under one notice until the owner sends or discards it."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager

from bot.chat.context import Chat
from bot.store.addressees import Addressee
from bot.store.held import Held, Text
from bot.telegram import keys
from bot.telegram.outbox import Rank
from bridge import secrets
from bridge.api.errors import Refused
from bridge.api.values import Agent, Ref
from bridge.secrets.excerpts import clip
from renderers.text import lists
from renderers.text.actions import AfterTheTurn, DiscardHeld, SendHeld, UseOnCard
from renderers.text.message import (
    Button,
    Message,
    Span,
    and_more,
    bold,
    column,
    command,
    lines,
    on_agent,
    one_line,
)

LONGEST_DRAFT = 1500


def every(chat: Chat) -> list[Held]:
    return chat.store.held.at(chat.place)


def find(chat: Chat, held_id: str) -> Held:
    if held := chat.store.held.get(held_id):
        return held
    raise Refused("That text has already been sent or discarded.")


@asynccontextmanager
async def at_rest(chat: Chat, held_id: str) -> AsyncIterator[Held]:
    """As it is once no attempt to send it is under way."""
    async with chat.line_to(find(chat, held_id).agent):
        yield find(chat, held_id)


def keep(chat: Chat, held: Held, bindable: Sequence[Agent] | None = None, delay: float = 0) -> None:
    """With `bindable`, the text has no bound target and these agents are offered."""
    head, discard = f"Held: {held.why}.", Button("Discard", DiscardHeld(held=held.id), "stop")
    if bindable is not None or held.agent is None:
        agents = bindable or ()
        if len(agents) == 1:
            head += f" It can go to {agents[0].name}, as will what you write next."
        buttons = [*column([*_to_card(chat, held), *_offers(held, agents)]), [discard]]
        if not agents:
            buttons.insert(-1, [command("New agent", "new")])
    else:
        buttons = _ways_on(chat, held, held.agent, discard)
        head = _head(chat, held) or head
    with chat.store.transaction():
        chat.store.held.put(chat.place, held)
        chat.say(_notice(held, head, buttons), keys.of_held(held.id), Rank.CARD, held.texts[0].message, delay)


def _is_a_fresh_correction(held: Held) -> bool:
    """No tap has tried to send it yet."""
    return held.is_correction and not held.at


def _head(chat: Chat, held: Held) -> str:
    agent = chat.view.agent(held.agent)
    name = agent.name if agent else "the agent"
    if not held.released:
        return f"You edited a message to {name}." if _is_a_fresh_correction(held) else ""
    if held.steer_at is None and not held.draft:
        return f"Waits for the end of {name}'s turn."
    return (
        f"Joins {name}'s turn in a moment."
        if held.steer_at
        else f"Will be sent as soon as it can be: {held.why}."
    )


def _ways_on(chat: Chat, held: Held, agent: Ref, discard: Button) -> list[list[Button]]:
    send = SendHeld(held=held.id, agent=agent)
    if held.released and held.steer_at:
        return [[Button("After this turn", AfterTheTurn(held=held.id)), Button("Now", send, "go"), discard]]
    first = (
        []
        if held.released
        else [Button("Send as a correction" if held.is_correction else "Send", send, "go")]
    )
    if _is_a_fresh_correction(held):
        return [[*first, discard]]
    if held.draft:
        first.insert(0, Button("Clear and send", send.but(clear=held.draft_mark), "go"))
    is_jammed = any(words in held.why for words in ("input box", "its terminal"))
    others = [] if held.released else _to_card(chat, held)
    return [[*first, discard], [*others, *looks(chat, agent, with_keys=is_jammed)]]


def _offers(held: Held, agents: Sequence[Agent]) -> Iterator[Button]:
    for agent in agents[:20]:
        yield Button(f"Send to {one_line(agent.name)}", SendHeld(held=held.id, agent=agent.ref), "go")


def looks(chat: Chat, ref: Ref, with_keys: bool) -> list[Button]:
    agent = chat.view.agent(ref)
    if agent and not agent.pane:
        return [lists.look_at(agent)]
    screen = on_agent("Screen", "screen", ref)
    return [screen, on_agent("Keys", "keys", ref)] if with_keys else [screen]


def close(chat: Chat, held: Held, words: str) -> None:
    with chat.store.transaction():
        chat.store.held.remove(held.id)
        if held.agent:
            chat.store.addressees.put(keys.of_held(held.id), Addressee(held.agent))
        chat.say(_notice(held.but(draft=""), words, []), keys.of_held(held.id), Rank.CARD, if_shown=True)


def _notice(held: Held, head: str, buttons: list[list[Button]]) -> Message:
    def quote(written: Text) -> Span:
        text = secrets.mask(
            "\n".join([written.text, *(f"📎 {file.partition('/')[2]}" for file in written.files)]).strip()
        )
        return Span(text if held.spoken else clip(text, 200), ("blockquote",))

    draft = [Span("Its draft:"), Span(clip(held.draft, LONGEST_DRAFT), ("blockquote",))] if held.draft else []
    more = and_more(len(held.texts) - 10)
    # It stands as a reply to the first, which shows that one.
    texts = held.texts[:10] if held.spoken else held.texts[1:10]
    also = "And with it:" if texts and not held.spoken else ""
    return Message(lines(bold(one_line(head)), also, *map(quote, texts), more, *draft), buttons)


def _to_card(chat: Chat, held: Held) -> list[Button]:
    """The text may have been meant for the one card that is waiting for some."""
    waiting = [card for card in chat.view.cards() if held.agent in (None, card.gate.agent)]
    if len(waiting) != 1 or not waiting[0].takes_text() or any(text.files for text in held.texts):
        return []
    gate, draft = waiting[0]
    refusal = next((choice.label for choice in gate.ask.choices if choice.takes_reason), "")
    label = "Use as the answer" if waiting[0].takes_an_answer() else f"{refusal} with this reason"
    return [Button(label, UseOnCard(held=held.id, gate=gate.ref, question=len(draft.answers)))]
