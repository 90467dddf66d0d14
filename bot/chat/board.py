"""The one pinned message that says who needs the owner."""

import asyncio

from bot.chat.context import Chat
from bot.telegram import keys
from bot.telegram.outbox import Rank
from bot.telegram.places import Place
from bridge.api.values import Ref
from bridge.runtime.tasks import wait
from renderers.text import lists

LAPSE_SECONDS = 300  # a lease lapses with no event
PAUSE_SECONDS = 2  # most states pass sooner than this


async def keep_up(chat: Chat) -> None:
    while True:
        await wait(chat.changed, LAPSE_SECONDS)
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
                addressed = there.lease.name if there.lease and there.bound else ""
                there.say(
                    lists.board(agents, chat.view.gates(), lost, _unread(chat), addressed), key, Rank.PROGRESS
                )


def _unread(chat: Chat) -> set[Ref]:
    subjects = map(keys.subject, chat.store.unread.every())
    return {subject.agent for subject in subjects if isinstance(subject, keys.AboutAgent)}
