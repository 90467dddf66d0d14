"""Moves all that belongs to a group, when that gets a new id or is left."""

from bot.telegram.outbox import Rank
from bridge.runtime.database import Database


def _forget_message_numbers(store: Database, chat: int) -> None:
    """In another chat they would name other messages."""
    store.run("DELETE FROM outbox WHERE chat = ? AND rank = ?", chat, int(Rank.TOUCH))
    store.run("UPDATE outbox SET post = json_remove(post, '$.reply_to') WHERE chat = ?", chat)
    store.run("DELETE FROM sent WHERE chat = ?", chat)


def _drop_cards_that_began_there(store: Database, chat: int) -> None:
    """Elsewhere their buttons would stand under half a card. The inbox still has them."""
    begun = "SELECT key FROM sent LEFT JOIN outbox USING (key, part) WHERE sent.chat = ? AND id ISNULL"
    store.run(f"DELETE FROM outbox WHERE rank = ? AND key IN ({begun})", int(Rank.CARD), chat)


def renumber(store: Database, old: int, new: int) -> None:
    """A group that becomes a supergroup gets a new id, and its messages new ones too."""
    with store.transaction():
        _forget_message_numbers(store, old)
        for table in ("groups", "outbox", "topics", "leases", "followed", "held", "favourites", "unread"):
            store.run(f"UPDATE OR REPLACE {table} SET chat = ? WHERE chat = ?", new, old)


def leave(store: Database, group: int, private: int) -> None:
    """What was on its way to the group goes to the owner's own chat."""
    with store.transaction():
        _drop_cards_that_began_there(store, group)
        _forget_message_numbers(store, group)
        for table in ("outbox", "held"):
            store.run(f"UPDATE {table} SET chat = ?, topic = '' WHERE chat = ?", private, group)
        for table in ("groups", "topics", "leases", "followed", "unread"):
            store.run(f"DELETE FROM {table} WHERE chat = ?", group)
