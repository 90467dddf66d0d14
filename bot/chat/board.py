"""The one pinned message that says who needs the owner."""

import asyncio

from bot.chat.context import Chat
from bot.telegram.outbox import Rank
from bot.telegram.places import Place
from renderers.text import lists

PAUSE_SECONDS = 2  # most states pass sooner than this


async def keep_up(chat: Chat) -> None:
    while True:
        await chat.changed.wait()
        await asyncio.sleep(PAUSE_SECONDS)
        chat.changed.clear()
        made, agents = chat.store.bindings.topics(), chat.view.agents()
        there = chat.at(Place(made[0]) if made else None)
        key = f"board:{there.place.chat}"
        with chat.store.transaction():
            if (earlier := chat.store.get("board", key)) != key:
                chat.outbox.retire(earlier, "The board has moved to another chat.")
            chat.store.set("board", key)
            lost = list(chat.view.out_of_reach().values())
            if agents or lost or chat.outbox.place_of(key):
                there.say(lists.board(agents, chat.view.gates(), lost), key, Rank.PROGRESS)
