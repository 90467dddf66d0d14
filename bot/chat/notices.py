"""A burst of a project's events, as one silent message that grows."""

import time
import uuid

from bot.chat.context import Chat
from bot.store.running_messages import Burst
from bot.telegram.outbox import Rank
from bridge.api.machine import Notice
from renderers.text import lists

BURST_SECONDS = 10  # a longer pause ends a burst
BURST_CHARACTERS = 3000


def tell(chat: Chat, notice: Notice) -> None:
    if notice.ring or not notice.project:
        chat.say(lists.notice(notice), rank=Rank.TURN if notice.ring else Rank.NEWS)
        return
    name, now = f"news of {notice.project}", time.time()
    key, text, at = chat.store.running.burst(name)
    text = f"{text}\n{notice.text}"
    if now - at > BURST_SECONDS or len(text) > BURST_CHARACTERS:
        key, text = f"news:{uuid.uuid4().hex}", notice.text
    chat.store.running.set_burst(name, Burst(key, text, now))
    # Edits take only what cards and replies leave of the budget.
    rank = Rank.PROGRESS if chat.outbox.is_sent(key) else Rank.NEWS
    chat.say(lists.notice(notice.but(text=text)), key, rank)
