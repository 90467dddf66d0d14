"""An edit of a message that was meant for an agent. It acts only through a tap."""

from bot.chat.context import Chat
from bot.chat.input import addressing, held
from bot.chat.input.addressing import Address
from bot.chat.input.split_messages import LONG_UNITS
from bot.store.addressees import Addressee
from bot.store.held import Held, Text
from bot.telegram import keys
from bot.telegram.incoming import Said, with_quote
from bridge.gates.rules import fingerprint

CORRECTION = "A correction to my earlier message:\n\n"


def remember(chat: Chat, said: Said, address: Address) -> None:
    if address.agent:
        key = keys.of_owners(said.chat, said.message)
        chat.store.addressees.put(key, Addressee(address.agent, fingerprint(said.text)))


async def offer(chat: Chat, said: Said) -> None:
    """Telegram also reports edits that change nothing."""
    await chat.after_earlier_input()  # such as the message itself
    key = keys.of_owners(said.chat, said.message)
    first = chat.store.addressees.get(key)
    async with chat.line_to(first.agent if first else None):
        known = chat.store.addressees.get(key)
        batch = next((one for one in held.every(chat) if any(_is_of(text, said) for text in one.texts)), None)
        if not (said.text and (known or batch)) or (known and known.detail == fingerprint(said.text)):
            return
        was_for = batch.agent if batch else known and known.agent
        address, words = await addressing.read(chat, said.text, Address(was_for))
        text = Text(said.id, said.message, with_quote(said, words))
        with chat.store.transaction():
            if batch:
                text = _take_out(chat, batch, text)
            is_correction = address.agent == was_for and (batch is None or batch.is_correction)
            text = text._replace(text=CORRECTION * is_correction + text.text)
            agent = chat.view.agent(address.agent)
            why = f"you edited this, for {agent.name}" if agent else "you edited this"
            edited = Held(
                id=said.id, texts=(text,), agent=address.agent, why=why, at=0, is_correction=is_correction
            )
            held.keep(chat, edited, None if agent else chat.view.agents())
            remember(chat, said, address)


def _is_of(text: Text, said: Said) -> bool:
    """Of a long one, which Telegram may have split, an edit has only a part."""
    return text.message == said.message and len(text.text) < LONG_UNITS


def _take_out(chat: Chat, batch: Held, edited: Text) -> Text:
    """What has not gone yet needs no correction. Returns the edit, with the files of what it replaces."""
    [old] = [text for text in batch.texts if text.message == edited.message]
    if rest := tuple(text for text in batch.texts if text != old):
        held.keep(chat, batch.but(texts=rest))
    else:
        held.close(chat, batch, "Replaced by your edit.")
    return edited._replace(files=old.files)
