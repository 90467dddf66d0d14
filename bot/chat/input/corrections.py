"""An edit of a message that was meant for an agent. It acts only through a tap."""

import time

from bot.chat.context import Chat
from bot.chat.input import addressing, held
from bot.store.addressees import Addressee
from bot.store.held import Held, Text
from bot.telegram import keys
from bot.telegram.incoming import Said
from bridge.gates.rules import fingerprint


def remember(chat: Chat, said: Said, address: addressing.Address) -> None:
    if address.agent:
        key = keys.of_owners(said.chat, said.message)
        chat.store.addressees.put(key, Addressee(address.agent, fingerprint(said.text)))


async def offer(chat: Chat, said: Said) -> None:
    """Telegram also reports edits that change nothing."""
    async with chat.keyboard:
        known = chat.store.addressees.get(keys.of_owners(said.chat, said.message))
        if not said.text or (known and known.digest == fingerprint(said.text)):
            return
        words = addressing.without_name(chat, said.text)
        with chat.store.transaction():
            if not _replace_held(chat, said, words) and known:
                text = Text(said.id, said.message, _as_correction(words))
                held.keep(
                    chat,
                    Held(
                        id=said.id,
                        texts=(text,),
                        agent=known.agent,
                        why="",
                        at=time.time(),
                        is_correction=True,
                    ),
                )
            if known:
                remember(chat, said, addressing.Address(known.agent))


def _as_correction(words: str) -> str:
    return f"A correction to my earlier message:\n\n{words}"


def _replace_held(chat: Chat, said: Said, words: str) -> bool:
    """What has not gone yet needs no correction."""
    for batch in held.every(chat):
        if any(text.message == said.message for text in batch.texts):
            new = _as_correction(words) if batch.is_correction else words
            texts = tuple(
                text._replace(text=new) if text.message == said.message else text for text in batch.texts
            )
            bindable = None if batch.agent else chat.view.agents()
            held.keep(chat, batch.but(texts=texts, why="you edited this", released=False), bindable)
            return True
    return False
