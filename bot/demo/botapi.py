"""A local Bot API that refuses what Telegram refuses, in Telegram's words.

It follows the Bot API's documentation and its server's source, and was never compared with the live service.
"""

import json
import math
import re
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from bot.demo.detection import detected

Json = dict[str, Any]

BOT = {"id": 4242424242, "is_bot": True, "first_name": "gonogo", "username": "gonogo_demo_bot"}
REACTIONS = {"👍", "👎", "👌", "👀", "✍", "🤔", "⚡", "🔥", "🎉"}
KEPT_SECONDS = {"message": 86400, "edited_message": 86400, "callback_query": 150}
KEYBOARD_BYTES = 10_000


class Limit(NamedTuple):
    calls: int
    seconds: int
    only_edits: bool = False


class ApiError(Exception):
    def __init__(self, code: int, description: str, **parameters: int) -> None:
        self.body = {"ok": False, "error_code": code, "description": description, "parameters": parameters}
        self.code = code


def _require(condition: object, description: str) -> None:
    if not condition:
        raise ApiError(400, f"Bad Request: {description}")


@dataclass
class Bubble:
    """One message, as the chat shows it now."""

    id: int
    chat: int
    from_bot: bool
    text: str = ""
    entities: list[Json] = field(default_factory=list)
    buttons: list[list[Json]] = field(default_factory=list)
    kind: str = "text"
    file: bytes = field(default=b"", repr=False)
    file_name: str = ""
    reply_to: int | None = None
    silent: bool = False
    reaction: str = ""
    pinned: bool = False
    wants_reply: bool = False
    thread: int | None = None
    at: float = field(default_factory=time.time)

    @property
    def tappable(self) -> list[str]:
        """The commands, links and mentions that Telegram finds in it by itself."""
        return [entity["text"] for entity in detected(self.text, self.entities)]

    @property
    def labels(self) -> list[str]:
        return [button["text"] for row in self.buttons for button in row]

    def as_message(self) -> Json:
        sender = BOT if self.from_bot else {"id": self.chat, "is_bot": False, "first_name": "You"}
        chat = {"id": self.chat, "type": "private" if self.chat > 0 else "supergroup"}
        topic = {"message_thread_id": self.thread, "is_topic_message": True} if self.thread else {}
        return {
            "message_id": self.id,
            "date": int(self.at),
            "chat": chat,
            "from": sender,
            "text": self.text,
            **topic,
        }


class BotApi:
    def __init__(self, token: str) -> None:
        self.token = token
        self.changed = threading.Condition()
        self.version = 0
        self.bubbles: dict[int, Bubble] = {}
        self.drafts: list[Bubble] = []  # each that was ever sent; a message to its chat hides it
        self.has_drafts = True
        self.updates: list[tuple[float, Json]] = []
        self.answers: dict[str, str | None] = {}  # the alert for each tap; None until the bot has answered
        self.toasts: dict[str, str] = {}  # or the words that only flash up
        self.commands: list[Json] = []
        self.blocked: set[int] = set()
        self.migrated: dict[int, int] = {}
        self.forums: set[int] = set()  # the chats that have topics switched on
        self.admin_of: set[int] = set()  # in any other group, the bot gets only commands and replies to it
        self.users_make_topics = False  # in private chats with topics
        self.self_hosted = False  # then it serves no files
        self.local_folder: Path | None = None  # where one that was started with --local keeps them
        self.topics: dict[int, tuple[int, str]] = {}  # the chat and title of each thread
        self.files: dict[str, bytes] = {}  # what people sent, by file id
        self.limits = [Limit(20, 5)]
        self.webhook = ""
        self.refusals: list[str] = []
        self.next_update = 1
        self._next_message = 1
        self._allowed = list(KEPT_SECONDS)
        self._polls = 0
        self._recent: defaultdict[tuple[int, Limit], deque[float]] = defaultdict(deque)

    def announce(self) -> None:
        self.version += 1
        self.changed.notify_all()

    def add(self, chat: int, from_bot: bool, **content: Any) -> Bubble:
        with self.changed:
            bubble = Bubble(self._next_message, chat, from_bot, **content)
            self.bubbles[bubble.id] = bubble
            self._next_message += 1
            self.announce()
        return bubble

    def push(self, kind: str, content: Json) -> None:
        with self.changed:
            if kind in self._allowed and (kind != "message" or self._reaches_the_bot(content)):
                update = {"update_id": self.next_update, kind: content}
                self.updates.append((time.time() + KEPT_SECONDS[kind], update))
                self.next_update += 1
            self.announce()

    def _reaches_the_bot(self, message: Json) -> bool:
        chat = message["chat"]["id"]
        replied_to = message.get("reply_to_message", {})
        is_reply = replied_to.get("from") == BOT and "forum_topic_created" not in replied_to
        return chat > 0 or chat in self.admin_of or is_reply or message.get("text", "").startswith("/")

    def call(self, token: str, method: str, given: Json) -> object:
        """Values come as a form sends them: text, JSON in text, or a file's name and bytes."""
        if token != self.token:
            raise ApiError(401, "Unauthorized")
        handler = getattr(self, "_do_" + re.sub("(?=[A-Z])", "_", method).lower(), None)
        if handler is None:
            raise ApiError(404, "Not Found")
        with self.changed:
            try:
                result = handler(given)
            except ApiError as error:
                self.refusals.append(str(error.body["description"]))
                raise
            if method != "getUpdates":
                self.announce()
            return result

    def _do_get_me(self, given: Json) -> Json:
        has_topics = any(chat > 0 for chat in self.forums)
        return {
            **BOT,
            "has_topics_enabled": has_topics,
            "allows_users_to_create_topics": self.users_make_topics,
        }

    def _do_get_chat(self, given: Json) -> Json:
        chat = self._chat(given)
        gifts = (
            "unlimited_gifts",
            "limited_gifts",
            "unique_gifts",
            "premium_subscription",
            "gifts_from_channels",
        )
        return {
            "id": chat,
            "type": "private" if chat > 0 else "supergroup",
            "is_forum": chat < 0 and chat in self.forums,
            "accent_color_id": 0,
            "max_reaction_count": 11,
            "accepted_gift_types": dict.fromkeys(gifts, False),
        }

    def _do_get_chat_member(self, given: Json) -> Json:
        if self._chat(given) not in self.admin_of:
            return {"status": "member", "user": BOT}
        rights = """
            be_edited manage_chat delete_messages manage_video_chats restrict_members promote_members
            change_info invite_users post_stories edit_stories delete_stories manage_topics"""
        granted = {f"can_{right}": True for right in rights.split()}
        return {"status": "administrator", "user": BOT, "is_anonymous": False, **granted}

    def _do_get_webhook_info(self, given: Json) -> Json:
        return {
            "url": self.webhook,
            "has_custom_certificate": False,
            "pending_update_count": len(self.updates),
        }

    def _do_delete_webhook(self, given: Json) -> bool:
        self.webhook = ""
        return True

    def _do_get_file(self, given: Json) -> Json:
        name = given["file_id"]
        _require(name in self.files, "invalid file_id")
        _require(len(self.files[name]) <= 20 << 20, "file is too big")
        path = name
        if self.local_folder:
            path = str(self.local_folder / name)
            Path(path).write_bytes(self.files[name])
        return {"file_id": name, "file_unique_id": name, "file_path": path}

    def _do_create_forum_topic(self, given: Json) -> Json:
        chat = self._chat(given)
        _require(chat in self.forums, "the chat is not a forum")
        _require(chat > 0 or chat in self.admin_of, "not enough rights to create a topic")
        _require(1 <= len(given["name"]) <= 128, "TOPIC_TITLE_EMPTY")
        self._spend(chat)
        return {
            "message_thread_id": self.add_topic(chat, given["name"]),
            "name": given["name"],
            "icon_color": 0,
        }

    def add_topic(self, chat: int, title: str) -> int:
        thread, self._next_message = self._next_message, self._next_message + 1
        self.topics[thread] = chat, title
        return thread

    def _do_pin_chat_message(self, given: Json) -> bool:
        self._message(given, "message to pin not found").pinned = True
        return True

    def _do_get_updates(self, given: Json) -> list[Json]:
        if self.webhook:
            advice = "use deleteWebhook to delete the webhook first"
            raise ApiError(409, f"Conflict: can't use getUpdates method while webhook is active; {advice}")
        offset = int(given.get("offset", 0))
        if offset <= self.next_update + 10:
            self.updates = [
                (until, update) for until, update in self.updates if update["update_id"] >= offset
            ]
        self._allowed = json.loads(given.get("allowed_updates", "[]")) or self._allowed
        self._polls += 1
        mine = self._polls
        self.updates = [(until, update) for until, update in self.updates if until > time.time()]
        self.announce()
        self.changed.wait_for(
            lambda: self.updates or self._polls != mine, min(float(given.get("timeout", 0)), 50)
        )
        if self._polls != mine:  # it is the earlier request that loses
            advice = "make sure that only one bot instance is running"
            raise ApiError(409, f"Conflict: terminated by other getUpdates request; {advice}")
        return [update for _, update in self.updates[:100]]

    def _do_set_my_commands(self, given: Json) -> bool:
        commands = json.loads(given["commands"])
        _require(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
        _require(
            all(re.fullmatch(r"[a-z0-9_]{1,32}", entry["command"]) for entry in commands),
            "BOT_COMMAND_INVALID",
        )
        self.commands = commands
        return True

    def _do_send_message(self, given: Json) -> Json:
        return self._send(given, **_text(given))

    def _do_send_message_draft(self, given: Json) -> bool:
        if not self.has_drafts:
            raise ApiError(404, "Not Found")
        _require(self._chat(given) > 0, "TEXTDRAFT_PEER_INVALID")
        _require(int(given["draft_id"]), "RANDOM_ID_INVALID")
        thread = int(given.get("message_thread_id", 0)) or None
        self.drafts.append(
            Bubble(-self._next_message, self._chat(given), True, thread=thread, **_text(given))
        )
        return True

    def draft_on_show(self) -> list[Bubble]:
        last = self.drafts[-1:]
        return [draft for draft in last if draft.id == -self._next_message and time.time() - draft.at < 30]

    def _do_send_photo(self, given: Json) -> Json:
        return self._send(given, **_photo(*given["photo"]), **_caption(given))

    def _do_send_document(self, given: Json) -> Json:
        return self._send(given, **_document(*given["document"]), **_caption(given))

    def _do_edit_message_media(self, given: Json) -> Json:
        media = json.loads(given["media"])
        file = given[media["media"].removeprefix("attach://")]
        content = _photo(*file) if media["type"] == "photo" else _document(*file)
        return self._edit(given, **content, **_caption(media))

    def _do_edit_message_text(self, given: Json) -> Json:
        kind = self._message(given, "message to edit not found").kind
        _require(kind == "text", "there is no text in the message to edit")
        return self._edit(given, **_text(given))

    def _edit(self, given: Json, **content: Any) -> Json:
        bubble = self._message(given, "message to edit not found")
        _require(bubble.from_bot, "message can't be edited")
        content["buttons"] = _keyboard(given)
        _require(
            any(getattr(bubble, name) != value for name, value in content.items()),
            "message is not modified: specified new message content and reply markup are exactly the same "
            "as a current content and reply markup of the message",
        )
        self._spend(bubble.chat, is_edit=True)
        vars(bubble).update(content)
        return bubble.as_message()

    def _do_delete_message(self, given: Json) -> bool:
        del self.bubbles[self._message(given, "message to delete not found").id]
        return True

    def _do_set_message_reaction(self, given: Json) -> bool:
        bubble = self._message(given, "message to react not found")
        emoji = [reaction.get("emoji") for reaction in json.loads(given.get("reaction", "[]"))]
        _require(len(emoji) <= 1 and REACTIONS.issuperset(emoji), "REACTION_INVALID")
        bubble.reaction = "".join(emoji)
        return True

    def _do_answer_callback_query(self, given: Json) -> bool:
        query = given["callback_query_id"]
        unanswered = self.answers.get(query, "") is None
        _require(unanswered, "query is too old and response timeout expired or query ID is invalid")
        _require(len(given.get("text", "")) <= 200, "MESSAGE_TOO_LONG")
        self.answers[query] = given.get("text", "") if given.get("show_alert") == "true" else ""
        self.toasts[query] = "" if self.answers[query] else given.get("text", "")
        return True

    def _chat(self, given: Json) -> int:
        chat = int(given["chat_id"])
        if chat in self.migrated:
            upgraded = "Bad Request: group chat was upgraded to a supergroup chat"
            raise ApiError(400, upgraded, migrate_to_chat_id=self.migrated[chat])
        if chat in self.blocked and chat < 0:
            raise ApiError(403, "Forbidden: bot was kicked from the supergroup chat")
        if chat in self.blocked:
            raise ApiError(403, "Forbidden: bot was blocked by the user")
        _require(any(bubble.chat == chat for bubble in self.bubbles.values()), "chat not found")
        if "message_thread_id" in given:
            _require(
                self.topics.get(int(given["message_thread_id"]), (0,))[0] == chat, "message thread not found"
            )
        return chat

    def _message(self, given: Json, otherwise: str) -> Bubble:
        chat, message = self._chat(given), int(given["message_id"])
        _require(message in self.bubbles and self.bubbles[message].chat == chat, otherwise)
        return self.bubbles[message]

    def _spend(self, chat: int, is_edit: bool = False) -> None:
        now = time.monotonic()
        limits = [limit for limit in self.limits if is_edit or not limit.only_edits]
        for limit in limits:
            recent = self._recent[chat, limit]
            while recent and now - recent[0] >= limit.seconds:
                recent.popleft()
            if len(recent) >= limit.calls:
                wait = math.ceil(recent[0] + limit.seconds - now)
                raise ApiError(429, f"Too Many Requests: retry after {wait}", retry_after=wait)
        for limit in limits:
            self._recent[chat, limit].append(now)

    def _send(self, given: Json, **content: Any) -> Json:
        chat, buttons, reply = (
            self._chat(given),
            _keyboard(given),
            json.loads(given.get("reply_parameters", "{}")),
        )
        found = reply.get("message_id") in self.bubbles
        _require(
            not reply or found or reply.get("allow_sending_without_reply"), "message to be replied not found"
        )
        self._spend(chat)
        silent = given.get("disable_notification") == "true"
        reply_to = reply["message_id"] if found else None
        content["wants_reply"] = bool(json.loads(given.get("reply_markup", "{}")).get("force_reply"))
        content["thread"] = int(given.get("message_thread_id", 0)) or None
        return self.add(chat, True, buttons=buttons, silent=silent, reply_to=reply_to, **content).as_message()


def _text(given: Json) -> Json:
    text, entities = given.get("text", ""), json.loads(given.get("entities", "[]"))
    _require("parse_mode" not in given, "can't parse entities: this local server takes entities, not markup")
    _require(len(text.encode()) <= 32_768, "text is too long")
    _require(text.strip(), "text must be non-empty")
    units = len(text.encode("utf-16-le")) // 2
    _require(units <= 4096, "message is too long")
    for entity in entities:
        inside = entity["offset"] >= 0 and 0 < entity["length"] <= units - entity["offset"]
        _require(inside, "can't parse entities: entity ends after the end of the text")
        _require(entity["type"] != "date_time" or "unix_time" in entity, "can't parse entities: no time")
    cleaned = re.sub("[\r\u2028-\u202e]", "", re.sub("[\0-\t\v\f\x0e-\x1f]", " ", text))
    return {"text": cleaned.rstrip(), "entities": entities[:100]}


def _photo(name: str, file: bytes) -> Json:
    width, height = Image.open(BytesIO(file)).size
    _require(len(file) <= 10 << 20, "file is too big for a photo")
    _require(width + height <= 10_000 and 1 / 20 <= width / height <= 20, "PHOTO_INVALID_DIMENSIONS")
    return {"kind": "photo", "file": file}


def _document(name: str, file: bytes) -> Json:
    _require(file, "file must be non-empty")
    if len(file) > 50 << 20:
        raise ApiError(413, "Request Entity Too Large")
    return {"kind": "document", "file": file, "file_name": name}


def _caption(given: Json) -> Json:
    caption: str = given.get("caption", "")
    _require(len(caption.encode("utf-16-le")) // 2 <= 1024, "message caption is too long")
    entities = given.get("caption_entities", [])
    return {"text": caption, "entities": json.loads(entities) if isinstance(entities, str) else entities}


def _keyboard(given: Json) -> list[list[Json]]:
    rows: list[list[Json]] = json.loads(given.get("reply_markup", "{}")).get("inline_keyboard", [])
    _require(sum(map(len, rows)) <= 100 and all(len(row) <= 8 for row in rows), "reply markup is too long")
    size = len(json.dumps(rows, ensure_ascii=False, separators=(",", ":")).encode())
    _require(size <= KEYBOARD_BYTES, "reply markup is too long")
    for button in (button for row in rows for button in row):
        _require(button.get("text"), "can't parse inline keyboard button: text is empty")
        _require(1 <= len(button.get("callback_data", "").encode()) <= 64, "BUTTON_DATA_INVALID")
        _require(button.get("style") in (None, "success", "danger", "primary"), "invalid button style")
    return rows
