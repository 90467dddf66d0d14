"""One person's side of the local Bot API: they write, tap and read."""

import copy
import uuid
from collections.abc import Callable
from typing import Any, Self

from bot.demo.botapi import BotApi, Bubble

PATIENCE_SECONDS = 30


def _has(words: tuple[str, ...], shown: str, quoted: str) -> bool:
    """All but the first may be in the message that it replies to, which a client shows above it."""
    return all(word in (f"{shown}\n{quoted}" if place else shown) for place, word in enumerate(words))


class Phone:
    def __init__(self, api: BotApi, user_id: int, name: str) -> None:
        self.api = api
        self.user = {"id": user_id, "is_bot": False, "first_name": name}
        self.chat = user_id
        self.thread: int | None = None
        self._read: set[tuple[int, str]] = set()

    @property
    def bubbles(self) -> list[Bubble]:
        with self.api.changed:
            here = (bubble for bubble in self.api.bubbles.values() if bubble.chat == self.chat)
            return [bubble for bubble in here if self.thread in (None, bubble.thread)]

    def at(self, chat: int, thread: int | None = None) -> Self:
        """The same person, in a group or a topic."""
        there = copy.copy(self)
        there.chat, there.thread = chat, thread
        return there

    def write(self, text: str, reply_to: Bubble | None = None, **overrides: Any) -> Bubble:
        if self.api.users_make_topics and self.chat in self.api.forums and self.chat > 0 and not self.thread:
            return self._in_a_new_thread().write(text, reply_to, **overrides)
        bubble = self.api.add(
            self.chat, False, text=text, reply_to=reply_to and reply_to.id, thread=self.thread
        )
        quoted = {"reply_to_message": reply_to.as_message()} if reply_to else {}
        if self.thread and self.chat < 0 and not reply_to:  # in a group, it then points at the topic's start
            start = Bubble(self.thread, self.chat, True, thread=self.thread).as_message()
            created = {"name": self.api.topics[self.thread][1], "icon_color": 0}
            quoted = {"reply_to_message": {**start, "forum_topic_created": created}}
        self.api.push("message", {**bubble.as_message(), "from": self.user, **quoted, **overrides})
        return bubble

    def edit(self, bubble: Bubble, text: str) -> None:
        bubble.text = text
        self.api.push(
            "edited_message", {**bubble.as_message(), "from": self.user, "edit_date": int(bubble.at) + 1}
        )

    def _in_a_new_thread(self) -> Self:
        """What a client does with a message that is typed in "All"."""
        with self.api.changed:
            thread = self.api.add_topic(self.chat, "New Thread")
        created = {"name": "New Thread", "icon_color": 0, "is_name_implicit": True}
        start = Bubble(thread, self.chat, False, thread=thread).as_message()
        self.api.push("message", {**start, "from": self.user, "forum_topic_created": created})
        return self.at(self.chat, thread)

    def attach(self, kind: str, content: bytes, name: str = "", **overrides: Any) -> Bubble:
        """`kind` is "photo", "document" or "voice"."""
        file_id = uuid.uuid4().hex
        self.api.files[file_id] = content
        file = {"file_id": file_id, "file_unique_id": file_id, "file_size": len(content)}
        shapes = {
            "photo": [{**file, "width": 1, "height": 1}],
            "document": {**file, "file_name": name},
            "voice": {**file, "duration": 1},
        }
        return self.write("", **{kind: shapes[kind], **overrides})

    def press(self, bubble: Bubble, data: str) -> str:
        """Returns the tap's id at once."""
        query = uuid.uuid4().hex
        self.api.answers[query] = None
        tap = {
            "id": query,
            "from": self.user,
            "chat_instance": "1",
            "message": bubble.as_message(),
            "data": data,
        }
        self.api.push("callback_query", tap)
        return query

    def start_tap(self, bubble: Bubble, label: str) -> str:
        """`bubble` may be an old copy, as on a phone that has missed an edit."""
        data = {button["text"]: button["callback_data"] for row in bubble.buttons for button in row}
        return self.press(bubble, data[label])

    def tap(self, bubble: Bubble, label: str) -> str:
        """Returns what the bot says in answer to the tap, which is nothing when all is well."""
        return self.answer(self.start_tap(bubble, label))

    def answer(self, query: str) -> str:
        self.until(lambda: self.api.answers[query] is not None, "an answer to a tap")
        return self.api.answers[query] or ""

    def sees(self, *words: str, on: Bubble | None = None) -> Bubble:
        """A copy of the first message from the bot with all these words in its text or on its buttons.

        Each state of a message is found only once, unless `on` names the message.
        """

        def look() -> Bubble | None:
            for bubble in self.bubbles:
                quoted = self.api.bubbles.get(bubble.reply_to or 0) if bubble.from_bot else None
                shown = "\n".join([bubble.text, *bubble.labels])
                wanted = (
                    bubble.id == on.id if on else bubble.from_bot and (bubble.id, shown) not in self._read
                )
                if wanted and _has(words, shown, quoted.text if quoted else ""):
                    self._read.add((bubble.id, shown))
                    return copy.copy(bubble)
            return None

        return self.until(look, f"a message with {words}")

    def until[T](self, look: Callable[[], T | None], what: str) -> T:
        with self.api.changed:
            if found := self.api.changed.wait_for(look, PATIENCE_SECONDS):
                return found
        chat = "\n".join(
            f"  [{bubble.id}] {bubble.text[:400]!r} {bubble.labels or ''}" for bubble in self.bubbles[-12:]
        )
        raise TimeoutError(f"Waited in vain for {what}. The chat ends:\n{chat}")
