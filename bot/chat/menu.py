"""Keeps Telegram's menu to the commands that apply to this owner's set-up."""

import asyncio

from telegram.error import TelegramError

from bot.chat.commands import table
from bot.chat.context import Chat
from bridge.runtime.tasks import wait

AGAIN_SECONDS = 60  # an edit of a host's settings, or a project's removal, makes no event
PAUSE_SECONDS = 2  # agents come in bursts


async def keep_up(chat: Chat) -> None:
    shown: list[tuple[str, str]] = []
    while True:
        chat.menu_is_stale.clear()
        wanted = [(name, command.about) for name, command in table.that_apply(await chat.look()).items()]
        try:
            if wanted != shown and await chat.bot.set_my_commands(wanted):
                shown = wanted
        except TelegramError:
            await asyncio.sleep(AGAIN_SECONDS)
        else:
            await wait(chat.menu_is_stale, AGAIN_SECONDS)
            await asyncio.sleep(PAUSE_SECONDS)
