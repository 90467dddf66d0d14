"""Photos, files and voice notes from the phone."""

import asyncio

from telegram import Bot
from telegram.error import BadRequest, TelegramError

from bot import voice
from bot.chat.context import Chat
from bot.telegram.incoming import File
from bridge import config
from bridge.errors import Refused
from bridge.interface.agents import Save, Saved

FILE_BYTES = 20 << 20  # all that Telegram lets a bot download


async def _download(bot: Bot, file: File) -> bytes:
    if file.size > FILE_BYTES:
        raise Refused(f"{file.name} is over 20 MB, and Telegram hands no larger file to a bot.")
    why = ""
    for pause in (0, 1, 3):
        await asyncio.sleep(pause)
        try:
            return bytes(await (await bot.get_file(file.id)).download_as_bytearray())
        except TelegramError as error:
            why = error.message
            if isinstance(error, BadRequest):
                break
    raise Refused(f"{file.name} could not be fetched ({why}), so nothing was typed. Send it again.")


async def save(chat: Chat, bot: Bot, request_id: str, file: File) -> str:
    return (await chat.ask(Save(name=file.name, content=await _download(bot, file)), Saved, request_id)).file


async def transcribe(chat: Chat, bot: Bot, file: File) -> str:
    voice.need_the_extra()
    text = await voice.transcribe(await _download(bot, file), config.current(chat.home.config).voice)
    if not text:
        raise Refused("No words could be heard in that.")
    return text
