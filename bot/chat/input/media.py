"""Photos, files and voice notes from the phone."""

import asyncio

from telegram import Bot
from telegram.error import BadRequest, InvalidToken, TelegramError

from bot.chat.context import Chat
from bot.chat.input import voice
from bot.telegram.incoming import File
from bridge import config, secrets
from bridge.api.agents import Save, Saved
from bridge.api.errors import Refused

FILE_BYTES = 20 << 20  # all that Telegram lets a bot download
NO_FILES = (
    "A self-hosted Bot API server hands out no files. Start it with --local, and let gonogo read its folder "
    "under the same path."
)


async def _download(bot: Bot, file: File) -> bytes:
    if file.size > FILE_BYTES:
        raise Refused(f"{file.name} is over 20 MB, and Telegram hands no larger file to a bot.")
    why = ""
    for pause in (0, 1, 3):
        await asyncio.sleep(pause)
        try:
            # With --local, a self-hosted server names a file on its disk, and this reads it there.
            return bytes(await (await bot.get_file(file.id)).download_as_bytearray())
        except InvalidToken, PermissionError:  # the first is how the library reports a 404
            raise Refused(f"{file.name} could not be fetched, so nothing was typed. {NO_FILES}") from None
        except TelegramError as error:
            why = secrets.mask(error.message)
            if isinstance(error, BadRequest):
                break
    raise Refused(f"{file.name} could not be fetched ({why}), so nothing was typed. Send it again.")


async def save(chat: Chat, request_id: str, file: File) -> str:
    return (
        await chat.ask("", Save(name=file.name, content=await _download(chat.bot, file)), Saved, request_id)
    ).file


async def transcribe(chat: Chat, file: File) -> str:
    voice.need_the_extra()
    text = await voice.transcribe(await _download(chat.bot, file), config.current(chat.home.config).voice)
    if not text:
        raise Refused("No words could be heard in that.")
    return text
