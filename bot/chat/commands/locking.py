"""`/lock`. Only `gonogo unlock`, at the machine, undoes it."""

from bot import audit
from bot.chat.context import Chat, Command, Interaction
from bridge.api.errors import Refused
from bridge.runtime import lock
from renderers.text.actions import Lock
from renderers.text.message import Button, plain

STILL_ALLOWED = ("help", "status", "inbox", "agents", "mute", "lock")


def check(chat: Chat, command: str) -> None:
    if command not in STILL_ALLOWED and lock.is_locked(chat.home):
        raise Refused(lock.LOCKED)


async def ask(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if lock.is_locked(chat.home):
        raise Refused(lock.LOCKED)
    words = f"Lock gonogo? Nothing can be approved, typed or fetched until you run {lock.UNLOCK} at the desk."
    chat.say(plain(words, [[Button("Lock", Lock(), "stop")]]))


def lock_now(chat: Chat, interaction: Interaction) -> None:
    lock.lock(chat.home)
    audit.note(chat.store, str(interaction.by), "Locked")
    chat.say(lock.LOCKED)


COMMANDS = {"lock": Command(ask, "", "No more actions until unlocked at the desk")}
