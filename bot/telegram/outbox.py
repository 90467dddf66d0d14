"""The durable queue of everything that leaves for a chat. `sender` empties it."""

import asyncio
import sqlite3
import time
import uuid
from collections.abc import Container, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from bot.store import BotStore
from bot.telegram import layout
from bot.telegram.budget import Purpose
from bot.telegram.layout import LaidOut
from bot.telegram.places import Place
from bridge.api.values import Value
from bridge.gates import rules
from bridge.secrets.excerpts import clip
from renderers.text.actions import ACTION, Action
from renderers.text.message import Button, Entity, Message, Part, Span, in_order, plain

FIRST_PARTS = 3  # the rest of a long turn lets other messages go ahead
LABEL_CHARACTERS = 60
KEYBOARD_BYTES = 9500  # Telegram is reported to refuse one of about 10 kB
TOKEN_CHARACTERS = 20
BUTTON_BYTES = TOKEN_CHARACTERS + 40  # what it takes beside its label


class Rank(IntEnum):
    """Lower goes first."""

    CARD = 0
    REPLY = 1  # to what the owner has just done
    TURN = 2  # what an agent or a script says
    NEWS = 3
    PROGRESS = 4  # with LIVE, this gets only what the rest leave of the budget
    TOUCH = 5  # a reaction, a pin or a deletion, which takes nothing from the budget
    UPLOAD = 6
    LIVE = 7


_PURPOSES = {
    Rank.CARD: Purpose.CARD,
    Rank.REPLY: Purpose.ANSWER,
    Rank.UPLOAD: Purpose.ANSWER,
    Rank.TURN: Purpose.TURN,
    Rank.NEWS: Purpose.NEWS,
}


type Touch = Literal["reaction", "pin", "deletion"]  # of the message in `reply_to`


class Post(Value):
    kind: Literal["text", "photo", "document"] | Touch = "text"
    text: str = ""
    entities: tuple[Entity, ...] = ()
    keyboard: tuple[tuple[tuple[str, str, str], ...], ...] = ()  # label, token, tone
    ring: bool = False
    pin: bool = False
    if_shown: bool = False
    wants_reply: bool = False
    reply_to: int | None = None
    file_name: str = ""
    file_digest: str = ""

    @property
    def digest(self) -> str:
        return rules.fingerprint(self.text, self.entities, self.keyboard, self.file_digest)


class Queued(NamedTuple):
    id: int
    chat: int
    topic: str
    key: str
    part: int
    rank: Rank
    not_before: float
    message: int | None  # set when this is an edit
    digest: str | None
    has_buttons: bool  # on any part
    last_part: int
    is_pinned: bool
    file: str  # its digest
    is_a_picture: bool
    is_out_of_order: bool  # an earlier part has moved down, so this must follow

    @property
    def place(self) -> Place:
        return Place(self.chat, self.topic)

    @property
    def is_edit(self) -> bool:
        return self.message is not None

    def is_shown_as(self, post: Post) -> bool:
        return post.digest == self.digest and not self.is_out_of_order

    @property
    def purpose(self) -> Purpose:
        if self.is_pinned:
            return Purpose.BOARD
        if self.is_edit and not self.has_buttons and self.rank <= Rank.REPLY:
            return Purpose.OUTCOME
        return _PURPOSES.get(self.rank, Purpose.SPARE)


def first_part(message: Message) -> Post:
    """For what is not queued."""
    part = layout.parts_of(message.spans, most=1)[0]
    return Post(text=part.text, entities=part.entities)


def _labels(buttons: Sequence[Button]) -> list[str]:
    """As long as the keyboard has room for."""
    for length in range(LABEL_CHARACTERS, 0, -1):
        labels = [clip(in_order(button.label).strip(), length) or "(blank)" for button in buttons]
        if sum(len(label.encode()) + BUTTON_BYTES for label in labels) <= KEYBOARD_BYTES:
            break
    return labels


class Outbox:
    """A key names one message for good: giving it again replaces the message in the queue, or edits it."""

    def __init__(self, store: BotStore) -> None:
        self._store = store
        self.changed = asyncio.Event()
        self.on_their_way: Container[str] = ()  # keys, which the sender keeps up

    def show(
        self,
        place: Place,
        what: Message | LaidOut,
        key: str = "",
        rank: Rank = Rank.REPLY,
        reply_to: int | None = None,
        delay: float = 0,
        if_shown: bool = False,
    ) -> None:
        """With `if_shown`, it only ever edits: if the message has not left by its turn, nothing is sent."""
        key = key or uuid.uuid4().hex
        most = None if rank is Rank.CARD else layout.LONGEST_PARTS  # a card has a limit of its own
        message, parts = layout.lay_out(what, most) if isinstance(what, Message) else what
        with self._store.transaction():
            place = self.place_of(key) or place
            self.cancel(key)
            first = int(bool(message.file))
            last = first + len(parts) - 1
            already = self._store.one("SELECT count(*) FROM sent WHERE key = ?", key)
            if message.file and not already:
                name, digest = message.file[0], self._spooled(message.file[1])
                file = Post(kind="document", file_name=in_order(name), file_digest=digest, if_shown=if_shown)
                self._add(place, key, 0, rank, file, delay=delay)
            for number, part in enumerate(parts + [Part("…", ())] * (already - last - 1), first):
                post = Post(
                    text=part.text,
                    entities=part.entities,
                    # Buttons come last, so they exist only once all that they approve has arrived.
                    keyboard=self._keyboard(message) if number == last else (),
                    ring=message.ring and number == first,
                    if_shown=if_shown,
                    wants_reply=message.wants_reply,
                    pin=message.pin and number == 0,
                    reply_to=reply_to if number == 0 else None,
                )
                is_tail = rank is Rank.TURN and number >= FIRST_PARTS
                self._add(place, key, number, Rank.NEWS if is_tail else rank, post, delay=delay)

    def upload(
        self,
        place: Place,
        kind: Literal["photo", "document"],
        name: str,
        file: bytes,
        caption: Message,
        key: str = "",
        rank: Rank = Rank.UPLOAD,
    ) -> None:
        key = key or uuid.uuid4().hex
        words = Span(clip("".join(span.text for span in caption.spans), 500))
        [part] = layout.parts_of([words], most=1)[:1] or [Part("", ())]
        with self._store.transaction():
            post = Post(
                kind=kind,
                text=part.text,
                entities=part.entities,
                keyboard=self._keyboard(caption),
                ring=caption.ring,
                file_name=in_order(name),
                file_digest=self._spooled(file),
            )
            place = self.place_of(key) or place
            self.cancel(key)
            self._add(place, key, 0, rank, post)

    def _spooled(self, file: bytes) -> str:
        try:
            return self._store.spool.put(file)
        except OSError as error:  # a full disk is waited out, whichever write finds it
            raise sqlite3.OperationalError(error.strerror) from error

    def react(self, place: Place, message: int, emoji: str) -> None:
        self._touch(place, message, "reaction", emoji)

    def _touch(self, place: Place, message: int, kind: Touch, emoji: str = "") -> None:
        self._add(place, uuid.uuid4().hex, 0, Rank.TOUCH, Post(kind=kind, text=emoji, reply_to=message))

    def cancel(self, key: str) -> None:
        """Drop what has not left yet."""
        self._store.run("DELETE FROM outbox WHERE key = ?", key)

    def skip(self, queued: Queued) -> None:
        """Drop this part alone."""
        self._store.run("DELETE FROM outbox WHERE id = ?", queued.id)

    def retire(self, key: str, words: str) -> None:
        """Leave these words in place of a message, so that the next `show` sends it afresh."""
        old = f"{key}:{uuid.uuid4().hex}"
        with self._store.transaction():
            self.cancel(key)
            self._store.run("UPDATE sent SET key = ? WHERE key = ?", old, key)
            if place := self.place_of(old):
                self.show(place, plain(words), old, Rank.NEWS)

    def waiting(self) -> list[Queued]:
        """In the order in which they should leave. Of a flood, only each chat's first few of each rank."""
        query = """
            SELECT id, chat, topic, key, part, rank, not_before, message, digest,
                buttons, last_part, json_extract(post, '$.pin'), json_extract(post, '$.file_digest'),
                json_extract(post, '$.file_name') LIKE '%.png',
                message < (SELECT max(message) FROM sent WHERE key = ours.key AND part < ours.part)
            FROM (
                SELECT outbox.*, message, digest, max(part) OVER (PARTITION BY key) AS last_part,
                    max(json_array_length(post, '$.keyboard')) OVER (PARTITION BY key) AS buttons,
                    row_number() OVER (PARTITION BY outbox.chat, rank, message ISNULL ORDER BY id) AS position
                FROM outbox LEFT JOIN sent USING (key, part)) AS ours
            WHERE position <= 250 ORDER BY rank, id"""
        return list(map(Queued._make, self._store.run(query)))

    def chats(self) -> list[int]:
        """Those for which something waits."""
        return [chat for (chat,) in self._store.run("SELECT DISTINCT chat FROM outbox")]

    def post(self, queued: Queued) -> Post | None:
        text = self._store.one("SELECT post FROM outbox WHERE id = ?", queued.id)
        return Post.model_validate_json(text) if text else None

    def record(self, queued: Queued, post: Post, message: int | None) -> None:
        with self._store.transaction():
            self._store.chats.set_cannot_send(queued.chat, "")
            self.skip(queued)
            if message is not None:
                sent = (*queued.place, queued.key, queued.part, message, post.digest, time.time())
                self._store.run("REPLACE INTO sent VALUES (?, ?, ?, ?, ?, ?, ?)", *sent)
                if post.pin and message != queued.message:
                    self._touch(queued.place, message, "pin")
            if queued.message not in (None, message):  # it has moved down
                self._touch(queued.place, queued.message or 0, "deletion")
        if post.file_digest:
            self._store.drop_unused_files()

    def send_anew(self, queued: Queued) -> None:
        """In place of an edit."""
        self._store.run("DELETE FROM sent WHERE key = ? AND part = ?", queued.key, queued.part)

    def to_main_chat(self, place: Place) -> None:
        self._store.run("UPDATE outbox SET topic = '' WHERE chat = ? AND topic = ?", *place)

    def is_sent(self, key: str) -> bool:
        return bool(self._store.one("SELECT 1 FROM sent WHERE key = ?", key))

    def has_begun_to_leave(self, key: str) -> bool:
        return key in self.on_their_way or self.is_sent(key)

    def message_of(self, key: str) -> int:
        """Telegram's number for its last part. 0 if none is sent."""
        return int(self._store.one("SELECT max(message) FROM sent WHERE key = ?", key) or 0)

    def start_of(self, key: str) -> int | None:
        """Telegram's number for its first part."""
        message: int | None = self._store.one("SELECT message FROM sent WHERE key = ? AND part = 0", key)
        return message

    def is_queued(self, key: str) -> bool:
        return bool(self._store.one("SELECT 1 FROM outbox WHERE key = ?", key))

    def has_urgent(self, chat: int) -> bool:
        """A new message, that is. An edit may wait for long."""
        query = """
            SELECT 1 FROM outbox LEFT JOIN sent USING (key, part)
            WHERE outbox.chat = ? AND rank <= ? AND not_before < ? AND message ISNULL"""
        return bool(self._store.one(query, chat, int(Rank.TURN), time.time()))

    def is_long(self, key: str) -> bool:
        return bool(self._store.one("SELECT 1 FROM outbox WHERE key = ? AND part >= ?", key, FIRST_PARTS))

    def unsent(self, kind: str) -> list[str]:
        """The keys of this kind that are due, and whose ringing part has not arrived yet."""
        query = """
            SELECT key FROM outbox LEFT JOIN sent USING (key, part) WHERE key LIKE ?
            AND message ISNULL AND not_before < ? AND json_extract(post, '$.ring')"""
        return [key for (key,) in self._store.run(query, f"{kind}:%", time.time())]

    def place_of(self, key: str) -> Place | None:
        query = " UNION ALL ".join(
            f"SELECT chat, topic FROM {table} WHERE key = ?" for table in ("sent", "outbox")
        )
        return next(map(Place._make, self._store.run(query, key, key).fetchall()), None)

    def _add(self, place: Place, key: str, part: int, rank: Rank, post: Post, delay: float = 0) -> None:
        row = (*place, key, part, int(rank), delay and time.time() + delay, post.model_dump_json())
        self._store.run("INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *row)
        self.nudge()

    def nudge(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def _keyboard(self, message: Message) -> tuple[tuple[tuple[str, str, str], ...], ...]:
        labels = iter(_labels([button for row in message.buttons for button in row]))
        rows = (row for row in message.buttons if row)
        return tuple(
            tuple((next(labels), self._token(button), button.tone) for button in row) for row in rows
        )

    def _token(self, button: Button) -> str:
        """Telegram gets a token. What the button does stays here, whatever its length."""
        token = rules.fingerprint(action := button.action.model_dump_json())[:TOKEN_CHARACTERS]
        self._store.run("REPLACE INTO buttons VALUES (?, ?, ?)", token, action, time.time())
        return token

    def action_of(self, token: str) -> Action | None:
        action = self._store.one("SELECT action FROM buttons WHERE token = ?", token)
        return ACTION.validate_json(action) if action else None

    def key_of(self, chat: int, message: int) -> str | None:
        key: str | None = self._store.one(
            "SELECT key FROM sent WHERE chat = ? AND message = ? ORDER BY at DESC", chat, message
        )
        return key
