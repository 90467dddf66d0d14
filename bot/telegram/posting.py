"""One post as a call to the Bot API."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from telegram import (
    Bot,
    ForceReply,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    InputMediaDocument,
    InputMediaPhoto,
    MessageEntity,
    ReplyParameters,
)
from telegram.error import TelegramError

from bot.telegram.outbox import Post
from renderers.text.message import Entity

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


async def edit(bot: Bot, chat: int, message: int, post: Post, file: bytes) -> None:
    if post.kind == "text":
        await bot.edit_message_text(message_id=message, **_options(chat, post))
    else:
        media = InputMediaPhoto if post.kind == "photo" else InputMediaDocument
        new = media(file, caption=post.text, caption_entities=_entities(post), filename=post.file_name)
        await bot.edit_message_media(new, message_id=message, **_options(chat, post))


async def send(bot: Bot, chat: int, thread: int | None, post: Post, file: bytes) -> int:
    options = _options(chat, post)
    options.update(disable_notification=not post.ring, message_thread_id=thread)
    if post.wants_reply:
        options["reply_markup"] = ForceReply()
    if post.reply_to:
        options["reply_parameters"] = ReplyParameters(post.reply_to, allow_sending_without_reply=True)
    if post.kind == "text":
        sent = await bot.send_message(**options)
    else:
        options |= {post.kind: file, "caption": post.text, "filename": post.file_name}
        options["caption_entities"] = _entities(post)
        sent = await (bot.send_photo if post.kind == "photo" else bot.send_document)(**options)
    if post.pin:
        with suppress(TelegramError):  # a group may not allow it, and the message is no less sent
            await bot.pin_chat_message(chat, sent.id, disable_notification=True)
    return sent.id


async def draft(bot: Bot, chat: int, thread: int | None, number: int, post: Post) -> None:
    await bot.send_message_draft(chat, number, post.text, message_thread_id=thread, entities=_entities(post))
