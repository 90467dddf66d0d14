"""What Telegram lets the bot do in a chat."""

from contextlib import suppress

from telegram import Bot, ChatMemberAdministrator
from telegram.error import TelegramError

from bot.telegram.places import Place

NEW_THREADS = (
    "Each message that you type in “All” opens a new thread. To end that, choose “Disallow users to create "
    "new threads” in the bot's settings at @BotFather."
)


async def _as_admin(bot: Bot, group: int) -> ChatMemberAdministrator | None:
    member = await bot.get_chat_member(group, int(bot.token.partition(":")[0]))
    return member if isinstance(member, ChatMemberAdministrator) else None


async def hears_everything(bot: Bot, group: int) -> bool:
    """Otherwise it gets only commands and replies to it, and not even a mention of its name."""
    with suppress(TelegramError):
        return bool(await _as_admin(bot, group) or (await bot.get_me()).can_read_all_group_messages)
    return False


async def obstacle_to_topics(bot: Bot, chat: int) -> str:
    """What the owner must change before the bot can make topics here. Empty when nothing is in the way."""
    if not Place(chat).is_group:
        has_topics = (await bot.get_me()).has_topics_enabled
        return "" if has_topics else "Switch on Threaded Mode for this bot at @BotFather."
    if not (await bot.get_chat(chat)).is_forum:
        return "Switch on Topics in the group's settings."
    admin = await _as_admin(bot, chat)
    return "" if admin and admin.can_manage_topics else "Make the bot an admin who may manage topics."
