"""The owner's words on their way to an agent."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bot import pairing
from bot.chat import cards, destinations
from bot.chat.commands import agents
from bot.chat.context import Chat, Interaction, Taps
from bot.chat.input import held, leases
from bot.chat.input.held import Held, Text
from bot.chat.input.leases import Lease
from bridge.api.agents import Type, Typed
from bridge.api.errors import Problem, Refused
from bridge.runtime.tasks import spawn, wait
from renderers.text.message import command, one_line, plain

RECEIPT = "👍"
STOPPED = "you interrupted the agent"
QUEUE_NOTICE_SECONDS = 2  # a turn that ends sooner than this needs no word about waiting for it

_stopping: set[str] = set()


async def write(chat: Chat, text: Text, written_at: float, meant_for: str | None) -> None:
    """The caller holds the keyboard.

    `meant_for` is the agent whose message this replies to, "" when that cannot be told, or None for no reply.
    """
    if _is_held(chat, text):
        return
    lease = chat.lease
    if lease is None or meant_for not in (None, lease.agent):
        why = "this replies to a message that is not the bound agent's" if lease else "no agent is bound"
        await _offer_to_bind(chat, _batch(chat, text, meant_for or "", why))
        return
    reason = STOPPED if lease.agent in _stopping else leases.reason_to_hold(lease, written_at, time.time())
    if reason:
        held.keep(chat, _batch(chat, text, lease.agent, reason))
    else:
        await _type_in_turn(chat, lease, text)


async def _type_in_turn(chat: Chat, lease: Lease, text: Text) -> None:
    """What came earlier goes first. Behind a turn, text queues by itself; otherwise it needs a tap."""
    ahead = await _send_released(chat)
    obstacle = ahead or await _type(chat, lease, text)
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


async def offer(chat: Chat, text: Text, agent_id: str) -> None:
    """Words that a machine heard are sent only once the owner has read them."""
    async with chat.keyboard:
        if not _is_held(chat, text):
            lease = chat.lease
            why = "this is what was heard" + (
                f", for {lease.name}" if lease and lease.agent == agent_id else ""
            )
            batch = Held(id=text.request, texts=(text,), agent=agent_id, why=why, at=0, spoken=True)
            if agent_id and agent_id == agents.bound(chat):
                held.keep(chat, batch)
            else:
                await _offer_to_bind(chat, batch)


def _is_held(chat: Chat, text: Text) -> bool:
    """After a crash, an update is handled again."""
    return any(text.request == it.request for batch in held.every(chat) for it in batch.texts)


def _batch(chat: Chat, text: Text, agent: str, why: str) -> Held:
    """Messages in a row share a notice."""
    now = time.time()
    for last in held.every(chat)[-1:]:
        if last.agent == agent and not last.released and now - last.at < leases.FRESH_SECONDS:
            return Held(id=last.id, texts=(*last.texts, text), agent=agent, why=why, at=now)
    return Held(id=text.request, texts=(text,), agent=agent, why=why, at=now)


async def _offer_to_bind(chat: Chat, batch: Held) -> None:
    running = [agent for agent in (await chat.look()).agents if agent.state != "suspended"]
    held.keep(
        chat,
        batch,
        [agent for agent in running if agent.id == batch.agent] or destinations.likely(chat, running),
    )


async def _hold(chat: Chat, batch: Held, lease: Lease, obstacle: Typed) -> None:
    why = f"{lease.name} {obstacle.why}"
    if obstacle.result == "gone":
        await _offer_to_bind(chat, batch.but(why=why, released=False))
    elif obstacle.result == "refused":  # what was sent to a locked machine must not go when it is unlocked
        held.keep(chat, batch.but(why=why, released=False))
    elif batch not in held.every(chat) or batch.why != why:
        held.keep(
            chat,
            batch.but(why=why),
            delay=QUEUE_NOTICE_SECONDS * (obstacle.result == "busy"),
        )


async def _type(chat: Chat, lease: Lease, text: Text) -> Typed | None:
    """Returns the obstacle if the pane was left untouched."""
    try:
        typed = await chat.ask(Type(agent=lease.agent, text=text.text, files=text.files), Typed, text.request)
    except Problem as refused:
        typed = Typed(result="refused", why=f"could not be given this ({str(refused).rstrip('.')})")
    with chat.store.transaction():
        owner = pairing.owner(chat.store)
        if typed.result == "delivered" and owner:
            chat.outbox.react(chat.place, text.message, RECEIPT)
        elif typed.result == "unsure":
            words = one_line(f"Not confirmed: {lease.name} {typed.why}. It will not be typed again.")
            chat.say(
                plain(
                    words, [[command("Screen", "screen", lease.agent), command("Keys", "keys", lease.agent)]]
                ),
                reply_to=text.message,
            )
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
            if lease is None or lease.agent != agents.bound(chat) or lease.agent != batch.agent:
                why = "the binding ended before this could be typed"
                await _offer_to_bind(chat, rest.but(why=why, released=False))
                break
            if batch.agent in _stopping:
                held.keep(chat, rest.but(why=STOPPED, released=False))
                break
            if obstacle := await _type(chat, lease, text):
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
        is_recent = chat.store.one(
            "SELECT 1 FROM held WHERE json_extract(held, '$.at') > ?", time.time() - 60
        )
        await wait(chat.may_type, 1 if is_recent else 5)
        chat.may_type.clear()
        for there in held.places(chat):
            if not there.keyboard.locked():  # each on its own, so that a slow host delays no other
                spawn(_send_there(there))


@asynccontextmanager
async def holding_back(chat: Chat, agent_id: str) -> AsyncIterator[None]:
    """What was queued for an agent must not set it going again as soon as it has been stopped."""
    _stopping.add(agent_id)
    try:
        yield
        # Each keyboard comes free only after the text that was sent before the stop.
        await asyncio.gather(*map(_send_there, destinations.bound_to(chat, agent_id)))
    finally:
        _stopping.discard(agent_id)


async def send(chat: Chat, interaction: Interaction, held_id: str, agent_id: str) -> None:
    async with chat.keyboard:
        batch = held.find(chat, held_id)
        if agents.bound(chat) != agent_id:
            agent = next((it for it in (await chat.look()).agents if it.id == agent_id), None)
            if agent is None:
                await _offer_to_bind(chat, batch.but(why="that agent has ended", released=False))
                raise Refused("That agent has ended.")
            agents.start_lease(chat, str(interaction.by), agent)
        held.keep(chat, batch.but(agent=agent_id, released=True), delay=0.5)
        await _send_released(chat)
    chat.may_type.set()


async def discard(chat: Chat, interaction: Interaction, held_id: str) -> None:
    async with chat.keyboard:
        held.close(chat, held.find(chat, held_id), "Discarded.")


async def to_card(chat: Chat, interaction: Interaction, held_id: str, gate_id: str, step: str) -> None:
    async with chat.keyboard:
        batch = held.find(chat, held_id)
        await cards.fill(chat, interaction, gate_id, "\n".join(it.text for it in batch.texts), step)
        held.close(chat, batch, "Used on the card.")


TAPS: Taps = {"send": send, "discard": discard, "to-card": to_card}
