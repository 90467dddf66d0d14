"""One post as a call to the Bot API."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, BinaryIO

from telegram import (
    Bot,
    ForceReply,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    InputFile,
    InputMediaDocument,
    InputMediaPhoto,
    MessageEntity,
    ReplyParameters,
)
from telegram.error import BadRequest, Forbidden

from bot.telegram.outbox import Post
from renderers.text.message import Entity

BUFFERED_BYTES, SLOWEST_BYTES_A_SECOND = 8 << 20, 25_000
STYLES = {"go": "success", "stop": "danger"}


def _entities(post: Post) -> list[MessageEntity]:
    return list(map(_entity, post.entities))


def _entity(entity: Entity) -> MessageEntity:
    if entity.type != MessageEntity.DATE_TIME:
        return MessageEntity(entity.type, entity.offset, entity.length, language=entity.language or None)
    shape = "t" if entity.length <= len("23:59") else "dt"
    at = datetime.fromtimestamp(entity.at, UTC)
    return MessageEntity(entity.type, entity.offset, entity.length, date_time_format=shape, unix_time=at)


def _options(chat: int, post: Post) -> dict[str, Any]:
    rows = [
        [
            InlineKeyboardButton(label, callback_data=token, style=STYLES.get(tone))
            for label, token, tone in row
        ]
        for row in post.keyboard
    ]
    options: dict[str, Any] = {"chat_id": chat, "reply_markup": InlineKeyboardMarkup(rows) if rows else None}
    if post.kind != "text":
        return options
    # A preview would have Telegram's servers fetch whatever address an agent printed.
    return options | {"text": post.text, "entities": _entities(post), "disable_web_page_preview": True}


def _streamed(post: Post, file: BinaryIO, attach: bool = False) -> InputFile:
    """Piece by piece from disk, so that the time limit on writing is one on a lack of progress."""
    return InputFile(file, post.file_name, attach=attach, read_file_handle=False)


def _patience(file: BinaryIO) -> dict[str, Any]:
    """When the last piece has been written, much of the file may still lie in buffers on the way."""
    buffered = min(os.fstat(file.fileno()).st_size, BUFFERED_BYTES)
    return {"read_timeout": 30 + buffered / SLOWEST_BYTES_A_SECOND}


async def edit(bot: Bot, chat: int, message: int, post: Post, file: BinaryIO | None) -> None:
    if file is None:
        await bot.edit_message_text(message_id=message, **_options(chat, post))
    else:
        media = InputMediaPhoto if post.kind == "photo" else InputMediaDocument
        new = media(_streamed(post, file, attach=True), caption=post.text, caption_entities=_entities(post))
        await bot.edit_message_media(new, message_id=message, **_options(chat, post), **_patience(file))


async def send(bot: Bot, chat: int, thread: int | None, post: Post, file: BinaryIO | None) -> int:
    options = _options(chat, post)
    options.update(disable_notification=not post.ring, message_thread_id=thread)
    if post.wants_reply:
        options["reply_markup"] = ForceReply()
    if post.reply_to:
        options["reply_parameters"] = ReplyParameters(post.reply_to, allow_sending_without_reply=True)
    if file is None:
        sent = await bot.send_message(**options)
    else:
        options |= {post.kind: _streamed(post, file), "caption": post.text, **_patience(file)}
        options["caption_entities"] = _entities(post)
        sent = await (bot.send_photo if post.kind == "photo" else bot.send_document)(**options)
    return sent.id


async def touch(bot: Bot, chat: int, post: Post) -> None:
    message = post.reply_to or 0
    with suppress(BadRequest, Forbidden):  # the message may be gone, or a group may not allow it
        if post.kind == "pin":
            await bot.pin_chat_message(chat, message, disable_notification=True)
        elif post.kind == "deletion":
            await bot.delete_message(chat, message)
        else:
            await bot.set_message_reaction(chat, message, post.text)


async def draft(bot: Bot, chat: int, thread: int | None, number: int, post: Post) -> None:
    await bot.send_message_draft(chat, number, post.text, message_thread_id=thread, entities=_entities(post))
