"""When the phone may ring: `/mute`, `quiet_hours`, the ring that was owed, and the one reminder."""

import re
import time
import uuid

from bot.chat import destinations, recent
from bot.chat.context import Chat, Command, Interaction
from bot.telegram import keys
from bot.telegram.outbox import Rank
from bridge import config
from bridge.api.errors import Refused
from bridge.api.values import Gate
from bridge.config.agents import within
from bridge.runtime.tasks import tick
from renderers.text.cards import owed_ring, reminder
from renderers.text.message import Message, command, plain, row, when

OWED = "owed"
LONGEST_MUTE = 30 * 86400
_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_LENGTH = r"(\d{1,5}(?:[.,]\d+)?) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|)"


def _is_in_quiet_hours(chat: Chat) -> bool:
    now = time.localtime(time.time())
    return within(config.current(chat.home.config).quiet_hours, now.tm_hour * 60 + now.tm_min)


def is_quiet(chat: Chat) -> bool:
    return chat.store.get("muted-until", 0) > time.time() or _is_in_quiet_hours(chat)


async def mute(chat: Chat, interaction: Interaction, arguments: str) -> None:
    length = re.fullmatch(_LENGTH, arguments.lower(), re.ASCII)
    seconds = float(length[1].replace(",", ".")) * _UNITS[length[2][:1] or "h"] if length else 0
    if seconds > LONGEST_MUTE or not (length or arguments.lower() in ("", "off")):
        raise Refused("Write a time of up to 30 days, such as /mute 30m or /mute 2h, or /mute off.")
    if arguments:
        chat.store.set("muted-until", time.time() + seconds)
    until = chat.store.get("muted-until", 0)
    buttons = [command(span, "mute", span) for span in ("30m", "2h", "8h", "1d")]
    if until > time.time():
        words = row("Muted until ", when(until), ". Cards still arrive, without a sound.")
        chat.say(Message(words, [[command("Unmute", "mute", "off")], buttons]))
    else:
        state = "These are your quiet hours." if is_quiet(chat) else "Sound is on."
        chat.say(plain(f"{state} Mute for:", [buttons]))


async def keep_reminding(chat: Chat) -> None:
    while True:
        await tick(1)
        recent.follow_quiet_hours(chat, _is_in_quiet_hours(chat))
        if chat.hand.has_put_it_down() and chat.store.unread.has_hushed():
            with chat.store.transaction():
                _ring_after_all(chat)
        if not chat.view.has_due_reminders(time.time()):
            continue
        with chat.store.transaction():
            if due := chat.view.take_due_reminders(time.time()):
                there = destinations.of_gate(chat, due[0]) if len(due) == 1 else chat
                there.say(reminder(due), rank=Rank.CARD)


def _ring_after_all(chat: Chat) -> None:
    """Once, for all that came while the phone was in the owner's hand and is still open or unread."""
    waiting: list[Gate] = []
    names: list[str] = []
    places = set()
    for key, place in chat.store.unread.take_hushed():
        match keys.subject(key):
            case keys.AboutGate(gate):
                if (card := chat.view.card(gate)) is None:
                    continue
                waiting.append(card.gate)
            case keys.AboutAgent(ref) if agent := chat.view.agent(ref):
                names.append(agent.name)
            case _ if key.startswith((OWED, "morning:")) or (
                key.startswith("cards:") and not chat.view.cards()
            ):
                continue
        places.add(place)
    if places and not is_quiet(chat):
        there = chat.at(places.pop()) if len(places) == 1 else chat
        there.say(owed_ring(waiting, list(dict.fromkeys(names))), f"{OWED}:{uuid.uuid4().hex}", Rank.CARD)


COMMANDS = {"mute": Command(mute, "[2h|off]", "No sound for a while")}
