"""The owner's words on their way to an agent."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from bot import pairing
from bot.chat import cards, destinations
from bot.chat.commands import agents
from bot.chat.context import Chat, Interaction
from bot.chat.input import held, leases
from bot.chat.input.leases import Lease
from bot.store.held import Held, Text
from bridge.api.agents import Type, Typed
from bridge.api.errors import Problem, Refused
from bridge.api.values import Ref
from bridge.runtime.tasks import spawn, wait
from renderers.text.actions import DiscardHeld, SendHeld, UseOnCard
from renderers.text.message import one_line, plain

RECEIPT = "👍"
STOPPED = "you interrupted the agent"
QUEUE_NOTICE_SECONDS = 2  # a turn that ends sooner than this needs no word about waiting for it

_stopping: set[Ref] = set()


class Reply(NamedTuple):
    """The owner has replied to a message that may be some agent's."""

    agent: Ref | None  # None: it cannot be told whose, or is no agent's to take


async def write(chat: Chat, text: Text, written_at: float, reply: Reply | None) -> None:
    """The caller holds the keyboard."""
    if _is_held(chat, text):
        return
    lease = chat.lease
    if lease is None or (reply and reply.agent != lease.agent):
        why = "this replies to a message that is not the bound agent's" if lease else "no agent is bound"
        await _offer_to_bind(chat, _batch(chat, text, reply.agent if reply else None, why))
        return
    reason = STOPPED if lease.agent in _stopping else leases.reason_to_hold(lease, written_at, time.time())
    if reason:
        held.keep(chat, _batch(chat, text, lease.agent, reason))
    else:
        await _type_in_turn(chat, lease, text, written_at)


async def _type_in_turn(chat: Chat, lease: Lease, text: Text, written_at: float) -> None:
    """What came earlier goes first. Behind a turn, text queues by itself; otherwise it needs a tap."""
    ahead = await _send_released(chat)
    obstacle = ahead or await _type(
        chat, lease, text, written_at + 1, is_confirmed=False
    )  # it is rounded down
    if obstacle is None:
        return
    if obstacle.result != "busy":
        await _hold(chat, _batch(chat, text, lease.agent, ""), lease, obstacle)
    elif ahead:
        last = [batch for batch in held.every(chat) if batch.released][-1]
        held.keep(chat, last.but(texts=(*last.texts, text)), delay=QUEUE_NOTICE_SECONDS)
    else:
        alone = Held(id=text.request, texts=(text,), agent=lease.agent, why="", at=time.time(), released=True)
        await _hold(chat, alone, lease, obstacle)


async def offer(chat: Chat, text: Text, agent: Ref | None) -> None:
    """Words that a machine heard are sent only once the owner has read them."""
    async with chat.keyboard:
        if not _is_held(chat, text):
            lease = chat.lease
            why = "this is what was heard" + (f", for {lease.name}" if lease and lease.agent == agent else "")
            batch = Held(id=text.request, texts=(text,), agent=agent, why=why, at=0, spoken=True)
            if agent and agent == chat.bound:
                held.keep(chat, batch)
            else:
                await _offer_to_bind(chat, batch)


def _is_held(chat: Chat, text: Text) -> bool:
    """After a crash, an update is handled again."""
    return any(text.request == kept.request for batch in held.every(chat) for kept in batch.texts)


def _batch(chat: Chat, text: Text, agent: Ref | None, why: str) -> Held:
    """Messages in a row share a notice."""
    now = time.time()
    if batches := held.every(chat):
        last = batches[-1]
        if last.agent == agent and not last.released and now - last.at < leases.FRESH_SECONDS:
            return Held(id=last.id, texts=(*last.texts, text), agent=agent, why=why, at=now)
    return Held(id=text.request, texts=(text,), agent=agent, why=why, at=now)


async def _offer_to_bind(chat: Chat, batch: Held) -> None:
    running = [agent for agent in (await chat.look()).agents if agent.state != "suspended"]
    held.keep(
        chat,
        batch,
        [agent for agent in running if agent.ref == batch.agent] or destinations.likely(chat, running),
    )


async def _hold(chat: Chat, batch: Held, lease: Lease, obstacle: Typed) -> None:
    why = f"{lease.name} {obstacle.why}"
    batch = batch.but(draft=obstacle.draft, draft_mark=obstacle.draft_mark)
    if obstacle.result == "gone":
        await _offer_to_bind(chat, batch.but(why=why, released=False))
    elif obstacle.result == "refused":  # what was sent to a locked machine must not go when it is unlocked
        held.keep(chat, batch.but(why=why, released=False))
    elif batch not in held.every(chat) or batch.why != why:
        held.keep(
            chat,
            batch.but(why=why),
            delay=QUEUE_NOTICE_SECONDS if obstacle.result == "busy" else 0,
        )


async def _type(
    chat: Chat, lease: Lease, text: Text, meant_at: float, is_confirmed: bool = True, clear: str = ""
) -> Typed | None:
    """Returns the obstacle if the pane was left untouched."""
    waited = max(time.time() - meant_at, 0)
    request = Type(
        agent=lease.agent.id,
        text=text.text,
        files=text.files,
        waited=waited,
        is_confirmed=is_confirmed,
        clear=clear,
    )
    try:
        typed = await chat.ask(lease.agent.host, request, Typed, text.request)
    except Problem as refused:
        typed = Typed(result="refused", why=f"could not be given this ({str(refused).rstrip('.')})")
    with chat.store.transaction():
        owner = pairing.owner(chat.store)
        if typed.result == "delivered" and owner:
            chat.outbox.react(chat.place, text.message, RECEIPT)
        elif typed.result == "unsure":
            words = one_line(f"Not confirmed: {lease.name} {typed.why}. It will not be typed again.")
            chat.say(plain(words, [held.looks(chat, lease.agent, with_keys=True)]), reply_to=text.message)
        else:
            return typed
        if chat.lease == lease:
            chat.lease = lease.but(used_at=time.time())
    return None


async def _send_released(chat: Chat) -> Typed | None:
    """Returns what stands in the way of the rest."""
    for batch in (batch for batch in held.every(chat) if batch.released):
        for done, text in enumerate(batch.texts):
            rest, lease = batch.but(texts=batch.texts[done:]), chat.lease
            if lease is None or lease.agent != chat.bound or lease.agent != batch.agent:
                why = "the binding ended before this could be typed"
                await _offer_to_bind(chat, rest.but(why=why, released=False))
                break
            if batch.agent in _stopping:
                held.keep(chat, rest.but(why=STOPPED, released=False))
                break
            if obstacle := await _type(chat, lease, text, batch.at, clear=batch.clear):
                await _hold(chat, rest, lease, obstacle)
                return obstacle
        else:
            held.close(chat, batch, "No longer held.")
    return None


async def _send_there(chat: Chat) -> None:
    async with chat.keyboard:
        with suppress(Problem):  # the machine is out of reach
            await _send_released(chat)


async def keep_trying(chat: Chat) -> None:
    while True:
        # A draft that is cleared at the desk makes no event.
        is_recent = chat.store.held.any_since(time.time() - 60)
        await wait(chat.may_type, 1 if is_recent else 5)
        chat.may_type.clear()
        for there in map(chat.at, chat.store.held.places()):
            if not there.keyboard.locked():  # each on its own, so that a slow host delays no other
                spawn(_send_there(there))


@asynccontextmanager
async def holding_back(chat: Chat, agent: Ref) -> AsyncIterator[None]:
    """What was queued for an agent must not set it going again as soon as it has been stopped."""
    _stopping.add(agent)
    try:
        yield
        # Each keyboard comes free only after the text that was sent before the stop.
        await asyncio.gather(*map(_send_there, destinations.bound_to(chat, agent)))
    finally:
        _stopping.discard(agent)


async def send(chat: Chat, interaction: Interaction, action: SendHeld) -> None:
    async with chat.keyboard:
        batch = held.find(chat, action.held)
        if chat.bound != action.agent:
            await chat.look()
            if (agent := chat.view.agent(action.agent)) is None:
                await _offer_to_bind(chat, batch.but(why="that agent has ended", released=False))
                raise Refused("That agent has ended.")
            agents.start_lease(chat, str(interaction.by), agent)
        held.keep(
            chat, batch.but(agent=action.agent, released=True, at=time.time(), clear=action.clear), delay=0.5
        )
        await _send_released(chat)
    chat.may_type.set()


async def discard(chat: Chat, action: DiscardHeld) -> None:
    async with chat.keyboard:
        held.close(chat, held.find(chat, action.held), "Discarded.")


async def use_on_card(chat: Chat, interaction: Interaction, action: UseOnCard) -> None:
    async with chat.keyboard:
        batch = held.find(chat, action.held)
        words = "\n".join(text.text for text in batch.texts)
        await cards.fill(chat, interaction, action.gate, words, action.question)
        held.close(chat, batch, "Used on the card.")
