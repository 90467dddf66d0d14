"""The one door: checks who is speaking, and where, then hands what they did to its handler."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NamedTuple

from bot import pairing
from bot.chat import cards, taps
from bot.chat.commands import locking, table, topics
from bot.chat.commands.table import COMMANDS
from bot.chat.context import Chat, Interaction
from bot.chat.input import addressing, corrections, delivery, media
from bot.chat.input.addressing import Address
from bot.chat.input.split_messages import Gatherer, Parts
from bot.store.held import Text
from bot.telegram import keys, places, rights
from bot.telegram.incoming import Incoming, Said, Tapped, with_quote
from bot.telegram.outbox import Rank
from bot.telegram.sender import Sender
from bridge.api.errors import Problem, Refused
from bridge.api.values import Ref
from bridge.runtime import lock
from bridge.runtime.tasks import report
from renderers.text import actions
from renderers.text.message import Message, command, plain, row, when

TOAST_SECONDS = 0.3
ONE_MOMENT = "One moment…"
LATE_SECONDS = 2  # its date is in whole seconds, by Telegram's clock
STALE_SECONDS = 600  # Telegram keeps a message for a day


class _Result(NamedTuple):
    toast: str = ""
    refusal: str = ""


async def _attempt(work: Awaitable[str | None]) -> _Result:
    try:
        return _Result(toast=await work or "")
    except Problem as refused:
        return _Result(refusal=str(refused))
    except Exception as error:
        report("Could not handle an update", error)
        return _Result(
            refusal="gonogo hit an error. Check /status before trying again; its log has the details."
        )


class Router:
    def __init__(self, chat: Chat, sender: Sender, report: Callable[[], Awaitable[None]]) -> None:
        self._chat = chat
        self._sender = sender
        self._report = report
        self._gatherer = Gatherer()

    async def handle(self, item: Incoming) -> None:
        store = self._chat.store
        owner = pairing.owner(store)
        if (
            owner is None
            and isinstance(item, Said)
            and not (item.second_hand or item.is_edit)
            and item.chat > 0
        ):
            await self._pair(item)
        if owner is None or item.sender.id != owner.id:
            return
        self._sender.heard_from(item.chat)
        if isinstance(item, Said) and item.opens_thread:
            if item.thread and places.join_to_main_chat(store, item.chat, item.thread):
                self._chat.say(rights.NEW_THREADS)
            return
        chat = self._chat.at(places.of_thread(store, item.chat, item.thread, item.topic_title))
        acted_at = _note_the_hand(chat, item)
        interaction = Interaction(item.id, item.sender)
        if isinstance(item, Tapped):
            await self._answer(chat, item, _attempt(self._tapped(chat, interaction, item)))
        elif refusal := (await _attempt(self._said(chat, interaction, item))).refusal:
            chat.say(refusal, reply_to=item.message)
        store.recent.mark_turns_as_read(chat.place, acted_at)  # only now, as it may have been /status

    async def _answer(self, chat: Chat, tapped: Tapped, work: Coroutine[Any, Any, _Result]) -> None:
        """At once, also when the work is slow. A refusal then follows as a message."""
        task = asyncio.create_task(work, eager_start=True)  # or a later message could overtake the tap
        if (await asyncio.wait([task], timeout=TOAST_SECONDS))[0]:
            toast, refusal = task.result()
            await self._sender.answer(tapped.chat, tapped.query, refusal or toast, is_a_refusal=bool(refusal))
            return
        await self._sender.answer(tapped.chat, tapped.query, ONE_MOMENT)
        if refusal := (await task).refusal:
            chat.say(refusal, f"late:{tapped.query}", Rank.CARD, reply_to=tapped.message)

    async def _pair(self, said: Said) -> None:
        chat = self._chat
        with chat.store.transaction():
            if not pairing.redeem(chat.store, said.code_digest, said.sender):
                return
            words = (
                "Paired. Only you can use this bot now. Decisions arrive here as cards; /help shows the rest."
            )
            buttons = [[command("Status", "status"), command("Agents", "agents")]]
            chat.say(plain(words, buttons), rank=Rank.CARD)
            for card in chat.view.cards():
                cards.show(chat, *card)
        chat.changed.set()
        await self._report()

    async def _tapped(self, chat: Chat, interaction: Interaction, tapped: Tapped) -> str:
        action = chat.outbox.action_of(tapped.token)
        locking.check(chat, action.name if isinstance(action, actions.Command) else "")
        is_joining = isinstance(action, actions.JoinGroup)
        if action is None or (isinstance(action, actions.JoinGroup) and action.chat != tapped.chat):
            raise Refused("This button is too old. See /inbox.")
        if not (is_joining or _is_ours(chat)):
            raise Refused("gonogo is not in use in this group. Write /topics to change that.")
        return await taps.handle(chat, interaction, action)

    async def _said(self, chat: Chat, interaction: Interaction, said: Said) -> None:
        if said.is_edit:
            if _is_ours(chat) and not (said.second_hand or lock.is_locked(chat.home)):
                await corrections.offer(chat, said)
            return
        if not said.second_hand and (parts := self._gatherer.join(said)):
            await parts.dealt_with.wait()  # until then it stays stored, in case of a crash
            return
        word = re.match(r"/(\w+)(?:@\w+)?(?:\s+|$)", said.text) if said.file is None else None
        name = word[1].lower() if word and word[1].lower() in (*COMMANDS, "start") else ""
        # In a group, most of what the owner writes is for people.
        is_agents_topic = chat.place.topic and (chat.lease or not chat.place.topic.startswith("thread:"))
        if chat.place.is_group and not (name or is_agents_topic or said.replies_to_bot or said.mentions_bot):
            return
        if said.second_hand:
            raise Refused("A forwarded message is never acted on. Copy its text and send that.")
        name = "help" if name == "start" else name
        locking.check(chat, name)
        arguments = said.text[word.end() :].strip() if word and name else ""
        if not _is_ours(chat):
            topics.ask_consent(chat, name if name in ("bind", "topics") else "topics", arguments)
        elif name and name not in locking.STILL_ALLOWED and time.time() - said.written_at > STALE_SECONDS:
            spans = row("Not done: this is from ", when(said.written_at), ", and things may have moved on.")
            chat.say(Message(spans, [[command("Do it now", name, arguments)]]), reply_to=said.message)
        elif name:
            async with self._gatherer.begin(said) as parts:  # a long one may have been split too
                await self._gatherer.finish(parts)
                await table.run(chat, interaction, name, _arguments(name, parts))
        elif said.file and said.file.is_voice:
            reply = addressing.of_reply(chat, await self._replied_to(chat, said))
            meant_for = reply.agent if reply else chat.bound
            words = await media.transcribe(chat, said.file)
            await delivery.offer(chat, Text(said.id, said.message, with_quote(said, words)), meant_for)
        elif said.text or said.file:
            async with self._gatherer.begin(said) as parts:
                await self._write(chat, interaction, parts)
        else:
            raise Refused("An agent can take text, photos, files and voice notes, so this went nowhere.")

    async def _write(self, chat: Chat, interaction: Interaction, parts: Parts) -> None:
        first = parts.said[0]
        async with chat.keyboard:
            await self._gatherer.finish(parts)
            key = await self._replied_to(chat, first)
            if not chat.bound and chat.view.cards():  # it may answer one that is not yet recorded as sent
                await self._sender.settled()
            reply = addressing.of_reply(chat, key) or addressing.of_own_message(
                chat, first.chat, first.replies_to
            )
            gate = _card_to_fill(chat, first, key, parts.joined(), reply)
            if gate is None:
                address, words = await addressing.read(chat, parts.joined(), reply)
                files = [(said.id, said.file) for said in parts.said if said.file]
                delivery.follow(chat, address, is_only_a_name=not (words or files or first.quote))
                if len(parts.said) == 1:
                    corrections.remember(chat, first, address)
        if gate:
            await _fill(chat, interaction, gate, parts)
            return
        async with chat.line_to(address.agent):
            saved = await asyncio.gather(*(media.save(chat, *file) for file in files))
            words = _with_file(chat, key, re.sub(r"^/(?=/\w)", "", words))
            text = Text(first.id, parts.said[-1].message, with_quote(first, words), tuple(saved))
            await delivery.write(chat, text, first.written_at, address)

    async def _replied_to(self, chat: Chat, said: Said) -> str | None:
        """The key of the bot's message that this replies to. Empty when that message is forgotten."""
        if said.replies_to_bot is None:
            return None
        if chat.outbox.key_of(said.chat, said.replies_to_bot) is None:
            await self._sender.settled()
        return chat.outbox.key_of(said.chat, said.replies_to_bot) or ""


async def _fill(chat: Chat, interaction: Interaction, gate: Ref, parts: Parts) -> None:
    first, card = parts.said[0], chat.view.card(gate)
    if first.file:
        raise Refused("A card takes only text.")
    is_for_an_agent = card and card.gate.agent
    answer = with_quote(first, parts.joined()) if is_for_an_agent else parts.joined(bare=True)
    await cards.fill(chat, interaction, gate, answer)


def _note_the_hand(chat: Chat, item: Incoming) -> float:
    """Returns when the owner acted. A message that has waited out an outage is no sign of them now."""
    if isinstance(item, Said) and item.is_edit:
        return 0
    at = min(item.written_at + LATE_SECONDS, item.received_at) if isinstance(item, Said) else time.time()
    chat.hand.note(at)
    if chat.store.unread.mark_as_read(chat.place, at):
        chat.changed.set()
    return at


def _with_file(chat: Chat, key: str | None, words: str) -> str:
    """A reply to a file, or to its diff, is about that file."""
    about = chat.store.addressees.get(key) if key and isinstance(keys.subject(key), keys.AboutAgent) else None
    return (
        f"About `{about.detail}`:\n{words}"
        if about and about.detail and words and not words.startswith("/")
        else words
    )


def _card_to_fill(chat: Chat, said: Said, key: str | None, words: str, reply: Address | None) -> Ref | None:
    """A reply to an agent's card that has closed is for that agent."""
    subject = keys.subject(key or "")
    if keys.asks_for_words(key or "") and addressing.starts_with_a_name(chat, words):
        return None  # the client opened that reply by itself
    if isinstance(subject, keys.AboutGate):
        return subject.gate if chat.view.card(subject.gate) or not (reply and reply.agent) else None
    if reply or addressing.starts_with_a_name(chat, words):
        return None
    is_plain = key is None and not (said.file or words.startswith(("/", "@")))
    return cards.awaiting_words(chat) or (cards.lone_question(chat, said.message) if is_plain else None)


def _arguments(name: str, parts: Parts) -> str:
    """A task's own words keep their formatting. Names lose it."""
    arguments = "".join(parts.joined(bare=name not in ("new", "bug")).split(maxsplit=1)[1:]).strip()
    return re.sub(r"^(`|\*\*)(\S+)\1(?!\S)", r"\2", arguments)


def _is_ours(chat: Chat) -> bool:
    return not chat.place.is_group or places.is_joined(chat.store, chat.place.chat)
