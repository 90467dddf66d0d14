"""The owner's words on their way to an agent."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bot import pairing
from bot.chat import cards, destinations
from bot.chat.commands import agents
from bot.chat.context import Chat, Interaction
from bot.chat.input import addressing, held, leases
from bot.chat.input.addressing import Address
from bot.store.held import Held, Text
from bot.telegram import keys
from bot.telegram.places import Place
from bridge.api.agents import Type, Typed
from bridge.api.errors import Problem, Refused
from bridge.api.values import Agent, Ref
from bridge.runtime.tasks import spawn, until_a_tick, wait
from renderers.text.actions import AfterTheTurn, DiscardHeld, SendHeld, UseOnCard
from renderers.text.message import one_line, plain

RECEIPT = "👍"
STOPPED = "you interrupted the agent"
STEER_SECONDS = 4  # for the owner to have it wait for the turn's end instead
STEER_NOTICE_SECONDS = 0.5
QUEUE_NOTICE_SECONDS = 2  # a turn that ends sooner than this needs no word about waiting for it

_stopping: set[Ref] = set()
_claims: dict[str, Ref] = {}  # held text that a tap has given to an agent whose line is not free yet


def follow(chat: Chat, address: Address, is_only_a_name: bool) -> None:
    """The caller holds the keyboard."""
    if not address.doubt and (agent := chat.view.agent(address.agent)):
        addressing.follow(chat, agent, always_say=is_only_a_name)


async def write(chat: Chat, text: Text, written_at: float, address: Address) -> None:
    """The caller holds the agent's line."""
    if _is_held(chat, text):
        return
    agent = chat.view.agent(address.agent)
    if agent is None:
        await _offer_to_bind(
            chat,
            _batch(chat, text, address.agent, address.doubt or "that agent has ended"),
            to_any=address.names_somebody,
        )
        return
    stopped = STOPPED if agent.ref in _stopping else ""
    reason = address.doubt or stopped or leases.reason_to_hold(agent.name, written_at, time.time())
    if not (text.text or text.files):
        return
    if reason:
        held.keep(chat, _batch(chat, text, agent.ref, reason))
    else:
        await _type_in_turn(chat, agent, text, written_at)


async def _type_in_turn(chat: Chat, agent: Agent, text: Text, written_at: float) -> None:
    """What came earlier goes first. Behind a turn, text queues by itself; otherwise it needs a tap."""
    ahead = await _send_released(chat, agent.ref)
    is_a_command = text.text.startswith("/")
    request = Type(agent=agent.id, is_confirmed=False, may_steer=is_a_command)
    obstacle = ahead or await _type(chat, agent, text, written_at + 1, request)  # the time is rounded down
    if obstacle is None:
        return
    if obstacle.result != "busy":
        await _hold(chat, _batch(chat, text, agent.ref, ""), agent, obstacle)
    elif ahead:
        last = [batch for batch in held.every(chat) if _is_on_its_way(batch) and batch.agent == agent.ref][-1]
        held.keep(chat, last.but(texts=(*last.texts, text)), delay=_notice_delay(obstacle))
    else:
        steer_at = time.time() + STEER_SECONDS if obstacle.could_steer else 0
        alone = Held(
            id=text.request,
            texts=(text,),
            agent=agent.ref,
            why="",
            at=time.time(),
            released=True,
            steer_at=steer_at,
        )
        await _hold(chat, alone, agent, obstacle)


def _is_on_its_way(batch: Held) -> bool:
    """Later text may pass what waits for a turn's end."""
    return batch.released and batch.steer_at is not None


def _notice_delay(obstacle: Typed) -> float:
    if obstacle.result != "busy":
        return 0
    return STEER_NOTICE_SECONDS if obstacle.could_steer else QUEUE_NOTICE_SECONDS


async def offer(chat: Chat, text: Text, agent: Ref | None) -> None:
    """Words that a machine heard are sent only once the owner has read them."""
    async with chat.line_to(agent):
        if not _is_held(chat, text):
            known = chat.view.agent(agent)
            why = "this is what was heard" + (f", for {known.name}" if known else "")
            batch = Held(id=text.request, texts=(text,), agent=agent, why=why, at=0, spoken=True)
            if chat.view.agent(agent):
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


async def _offer_to_bind(chat: Chat, batch: Held, to_any: bool = False) -> None:
    running = [agent for agent in (await chat.look()).agents if agent.state != "suspended"]
    likely = [agent for agent in running if agent.ref == batch.agent] or destinations.likely(chat, running)
    held.keep(chat, batch, running if to_any else likely)


async def _hold(chat: Chat, batch: Held, agent: Agent, obstacle: Typed) -> None:
    why = f"{agent.name} {obstacle.why}"
    batch = batch.but(draft=obstacle.draft, draft_mark=obstacle.draft_mark)
    if batch.steer_at and not obstacle.could_steer:  # something else is in the way now
        batch = batch.but(steer_at=0)
    if obstacle.result == "gone":
        await _offer_to_bind(chat, batch.but(why=why, released=False))
    elif obstacle.result == "refused":  # what was sent to a locked machine must not go when it is unlocked
        held.keep(chat, batch.but(why=why, released=False))
    elif batch not in held.every(chat) or batch.why != why:
        held.keep(chat, batch.but(why=why), delay=_notice_delay(obstacle))


async def _type(chat: Chat, agent: Agent, text: Text, meant_at: float, request: Type) -> Typed | None:
    """Returns the obstacle if the pane was left untouched."""
    request = request.but(text=text.text, files=text.files, waited=max(time.time() - meant_at, 0))
    try:
        typed = await chat.ask(agent.host, request, Typed, text.request)
    except Problem as refused:
        typed = Typed(result="refused", why=f"could not be given this ({str(refused).rstrip('.')})")
    with chat.store.transaction():
        owner = pairing.owner(chat.store)
        if typed.result == "delivered" and owner:
            chat.outbox.react(chat.place, text.message, RECEIPT)
        elif typed.result == "unsure":
            words = one_line(f"Not confirmed: {agent.name} {typed.why}. It will not be typed again.")
            message = plain(words, [held.looks(chat, agent.ref, with_keys=True)])
            chat.say(message, keys.of_agent(agent.ref), reply_to=text.message)
        else:
            return typed
        if (lease := chat.lease) and chat.bound == agent.ref:
            chat.lease = lease.but(used_at=time.time())
    return None


async def _send_released(chat: Chat, agent: Ref) -> Typed | None:
    """Returns what stands in the way of the rest."""
    for batch in held.every(chat):
        if batch.released and batch.agent == agent:
            obstacle = await _send_batch(chat, batch)
            if obstacle and batch.steer_at is not None:
                return obstacle
    return None


async def _send_batch(chat: Chat, batch: Held) -> Typed | None:
    for done, text in enumerate(batch.texts):
        rest, agent = batch.but(texts=batch.texts[done:]), chat.view.agent(batch.agent)
        if agent is None:
            await _offer_to_bind(
                chat, rest.but(why="its agent ended before this could be typed", released=False)
            )
            return None
        if agent.ref in _stopping:
            held.keep(chat, rest.but(why=STOPPED, released=False))
            return None
        may_steer = batch.steer_at is not None and not 0 < batch.steer_at - time.time() <= STEER_SECONDS
        request = Type(agent=agent.id, clear=batch.clear, may_steer=may_steer)
        if obstacle := await _type(chat, agent, text, batch.at, request):
            await _hold(chat, rest, agent, obstacle)
            return obstacle
    held.close(chat, batch, "Sent.")
    return None


async def _send_there(chat: Chat, agent: Ref) -> None:
    await chat.after_earlier_input()
    async with chat.line_to(agent):
        with suppress(Problem):  # the machine is out of reach
            await _send_released(chat, agent)


async def keep_trying(chat: Chat) -> None:
    while True:
        # A draft that is cleared at the desk makes no event.
        is_recent = chat.store.held.any_since(time.time() - 60)
        await wait(chat.may_type, 1 if is_recent else until_a_tick(6))
        chat.may_type.clear()
        for there in map(chat.at, chat.store.held.places()):
            for agent in {batch.agent for batch in held.every(there) if batch.released and batch.agent}:
                if not there.line_to(agent).locked():  # each on its own, so that a slow one delays no other
                    spawn(_send_there(there, agent))


def _places_for(chat: Chat, agent: Ref) -> set[Place]:
    waiting = (
        place
        for place in chat.store.held.places()
        if any(one.agent == agent for one in chat.store.held.at(place))
    )
    return {*waiting, *chat.store.bindings.places_of(agent)}


@asynccontextmanager
async def holding_back(chat: Chat, agent: Ref) -> AsyncIterator[None]:
    """What was queued for an agent must not set it going again as soon as it has been stopped."""
    _stopping.add(agent)
    try:
        yield
        await asyncio.gather(*(_send_there(chat.at(place), agent) for place in _places_for(chat, agent)))
    finally:
        _stopping.discard(agent)


async def send(chat: Chat, interaction: Interaction, action: SendHeld) -> None:
    async with chat.keyboard:
        batch = held.find(chat, action.held)
        if _claims.get(batch.id, batch.agent if batch.released else action.agent) != action.agent:
            raise Refused("That is on its way to another agent already.")
        if chat.bound != action.agent:
            await chat.look()
            if (agent := chat.view.agent(action.agent)) is None:
                await _offer_to_bind(chat, batch.but(why="that agent has ended", released=False))
                raise Refused("That agent has ended.")
            if batch.agent == action.agent:
                addressing.follow(chat, agent)
            else:
                agents.start_lease(chat, str(interaction.by), agent)
        _claims[batch.id] = action.agent
    try:
        async with chat.line_to(action.agent):
            batch = held.find(chat, action.held).but(agent=action.agent, clear=action.clear)
            held.keep(chat, batch.but(released=True, at=time.time(), steer_at=0), delay=0.5)
            await _send_released(chat, action.agent)
    finally:
        _claims.pop(action.held, None)
    chat.may_type.set()


async def type_for_a_button(chat: Chat, agent: Ref, request: Type, request_id: str) -> None:
    """Words that the machine supplies. They are never held, since the button can be tapped again."""
    async with chat.line_to(agent):
        if agent in _stopping:
            raise Refused("The agent is being stopped.")
        typed = await chat.ask(agent.host, request, Typed, request_id)
    if typed.result != "delivered":
        raise Refused(f"The agent {typed.why}.")


async def after_the_turn(chat: Chat, action: AfterTheTurn) -> None:
    async with held.at_rest(chat, action.held) as batch:
        held.keep(chat, batch.but(steer_at=None))


async def discard(chat: Chat, action: DiscardHeld) -> None:
    async with held.at_rest(chat, action.held) as batch:
        held.close(chat, batch, "Discarded.")


async def use_on_card(chat: Chat, interaction: Interaction, action: UseOnCard) -> None:
    async with held.at_rest(chat, action.held) as batch:
        card, words = chat.view.card(action.gate), "\n".join(text.text for text in batch.texts)
        await cards.fill(chat, interaction, action.gate, words, action.question)
        held.close(chat, batch, f"Taken as your {'answer' if card and card.takes_an_answer() else 'reason'}.")
