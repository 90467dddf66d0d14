"""Telegram's updates, reduced to the two things that the chat acts on."""

import re
import time
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter
from telegram import Message, Update

from bot import pairing
from bot.pairing import Owner
from bot.telegram import formatting
from bridge.api.values import FORGETFUL, Value
from renderers.text.message import units

# Stand-ins for anonymous admins, channels and Telegram itself. Many people share each.
_NOBODY = {1087968824, 136817688, 777000}


class File(Value):
    id: str
    name: str  # kept from the message, as getFile may lose it
    size: int
    is_voice: bool = False


class _From(Value):
    id: str
    sender: Owner
    chat: int
    thread: int | None = None
    topic_title: str = ""


class Said(_From):
    kind: Literal["said"] = "said"
    message: int
    written_at: float
    received_at: float = 0
    text: str  # or the caption, with its formatting as Markdown
    bare: str = ""  # the same for a command or a script, without the styles that are only looks
    units: int = 0  # of the text as Telegram counts it, without those marks
    quote: str = ""  # the passage that it replies to
    opens_thread: bool = False  # the client made this thread by itself, for a message typed in "All"
    file: File | None = None
    album: str = ""
    code_digest: str = ""
    replies_to: int | None = None
    replies_to_bot: int | None = None
    mentions_bot: bool = False
    is_edit: bool = False
    second_hand: bool = False  # forwarded, or written by an inline bot


class Tapped(_From):
    kind: Literal["tapped"] = "tapped"
    query: str
    token: str
    message: int | None = None


Incoming = Annotated[Said | Tapped, Field(discriminator="kind")]
INCOMING: TypeAdapter[Incoming] = TypeAdapter(Incoming, config=FORGETFUL)


def read(update: Update, bot_id: int, bot_name: str) -> Incoming | None:
    """Only what a person did under their own name."""
    user, chat, about = update.effective_user, update.effective_chat, update.effective_message
    if user is None or chat is None or user.is_bot or user.id in _NOBODY or 0 < chat.id != user.id:
        return None
    # In a group with no topics, a plain reply has a thread id too.
    thread = about.message_thread_id if about and about.is_topic_message else None
    quoted = about.reply_to_message if about else None
    created = quoted.forum_topic_created if quoted else None  # in a topic, what is no reply points here
    origin = _From(
        id="",
        sender=Owner(id=user.id, name=user.name),
        chat=chat.id,
        thread=thread,
        topic_title=created.name if created else "",
    )
    # An update's id alone is not unique for ever: after a quiet week Telegram starts anywhere.
    if query := update.callback_query:
        tap = {"id": f"{update.update_id}:{query.id}", "query": query.id, "token": query.data or ""}
        return Tapped.model_validate(dict(origin) | tap | {"message": about and about.message_id})
    message = update.message or update.edited_message
    if message is None or message.sender_chat:
        return None
    opens_thread = bool(
        chat.id > 0 and message.forum_topic_created and message.forum_topic_created.is_name_implicit
    )
    text, code_digest, mentions = _text(message), "", 0
    if not (text or message.effective_attachment or opens_thread):
        return None
    bare = formatting.as_typed(message.text, message.entities) if message.text else text
    if bare.startswith("/") and not text.startswith("/"):  # a command that was pasted as code
        text = bare
    if (command := re.match(r"/\w+@(\w+)", text)) and command[1].lower() != bot_name.lower():
        return None  # it is for another bot
    if chat.id < 0:
        mention = re.compile(rf"(?<!\w)@{re.escape(bot_name)}\b[,:]? ?", re.IGNORECASE)
        text, mentions = mention.subn("", text)
        bare = mention.sub("", bare)
    match bare.split():
        case ["/start", code]:
            text = bare = "/start"  # the code itself is never stored
            code_digest = pairing.digest(code)
    is_reply = quoted and not created and quoted.from_user and quoted.from_user.id == bot_id
    return Said(
        **dict(origin) | {"id": f"{update.update_id}:{message.id}:{message.date.timestamp():.0f}"},
        message=message.id,
        written_at=message.date.timestamp(),
        received_at=time.time(),
        text=text,
        bare=bare,
        units=units(message.text or ""),
        quote=formatting.with_marks(message.quote.text, message.quote.entities or ())
        if message.quote
        else "",
        opens_thread=opens_thread,
        file=_file(message),
        album=message.media_group_id or "",
        code_digest=code_digest,
        replies_to=quoted.id if quoted else None,
        replies_to_bot=quoted.id if quoted and is_reply else None,
        mentions_bot=bool(mentions or command),
        is_edit=update.message is None,
        second_hand=bool(message.forward_origin or message.via_bot),
    )


def with_quote(said: Said, words: str) -> str:
    """The passage that "do this one" points at. An agent's own command must stay at the start."""
    if not said.quote or re.match(r"/\w+(\s|$)", words):
        return words
    return f"{formatting.quoted(said.quote)}\n\n{words}"


def _text(message: Message) -> str:
    if rich := message.api_kwargs.get("rich_message"):
        return formatting.of_rich_message(rich)
    return formatting.with_marks(
        message.text or message.caption or "", message.entities or message.caption_entities
    )


def _file(message: Message) -> File | None:
    usual_names = (
        (message.photo[-1] if message.photo else None, "photo.jpg"),
        (message.document, "file"),
        (message.video or message.video_note, "video.mp4"),
        (message.audio, "audio.mp3"),
        (message.voice, "voice.ogg"),
    )
    for attached, usual in usual_names:
        if attached:
            name = getattr(attached, "file_name", None) or usual
            return File(
                id=attached.file_id,
                name=name,
                size=attached.file_size or 0,
                is_voice=attached is message.voice,
            )
    return None
