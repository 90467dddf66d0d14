"""Where a message goes. A topic has a name of our own, which outlives the thread that Telegram gave it."""

from typing import NamedTuple

from bridge.runtime.database import Database

ALL = "all:"  # starts the name of a thread that counts as the main chat
TITLE_CHARACTERS = 60


class Place(NamedTuple):
    chat: int
    topic: str = ""

    @property
    def is_group(self) -> bool:
        return self.chat < 0

    @property
    def origin(self) -> str:
        """Its name in a proposal."""
        return f"{self.chat}:{self.topic}"


def name_topic(store: Database, place: Place, title: str) -> None:
    """The sender makes the thread when the first message needs it."""
    store.run("INSERT OR IGNORE INTO topics VALUES (?, ?, NULL, ?)", *place, title)


def join_to_main_chat(store: Database, chat: int, thread: int) -> bool:
    """For a thread that the owner did not ask for. Returns whether it is the chat's first."""
    is_first = not store.one("SELECT 1 FROM topics WHERE chat = ? AND topic LIKE ?", chat, f"{ALL}%")
    store.run("REPLACE INTO topics VALUES (?, ?, ?, '')", chat, f"{ALL}{thread}", thread)
    return is_first


def of_thread(store: Database, chat: int, thread: int | None, title: str = "") -> Place:
    if thread is None:
        return Place(chat)
    if topic := store.one("SELECT topic FROM topics WHERE chat = ? AND thread = ?", chat, thread):
        return Place(chat) if topic.startswith(ALL) else Place(chat, topic)
    place = Place(chat, f"thread:{thread}")  # the owner made it
    store.run("REPLACE INTO topics VALUES (?, ?, ?, ?)", *place, thread, title or "gonogo")
    return place


def thread_of(store: Database, place: Place) -> tuple[int | None, str] | None:
    """Its thread and title. None for the main chat."""
    row = store.run("SELECT thread, title FROM topics WHERE chat = ? AND topic = ?", *place).fetchone()
    return tuple(row) if row else None


def set_thread(store: Database, place: Place, thread: int | None) -> None:
    store.run("UPDATE topics SET thread = ? WHERE chat = ? AND topic = ?", thread, *place)


def of_origin(store: Database, origin: str, private: int) -> Place | None:
    """None unless it names a place that the owner uses."""
    chat, _, topic = origin.partition(":")
    if chat != str(private) and not store.one("SELECT 1 FROM groups WHERE CAST(chat AS TEXT) = ?", chat):
        return None
    place = Place(int(chat), topic)
    return place if thread_of(store, place) else Place(place.chat)


def is_joined(store: Database, chat: int) -> bool:
    """Whether the owner has agreed that this group's members read along."""
    return bool(store.one("SELECT 1 FROM groups WHERE chat = ?", chat))
