"""`/lock`. Only `gonogo unlock`, at the machine, undoes it."""

from bot import audit
from bot.chat.context import Chat, Command, Taps, Turn
from bridge import lock
from bridge.errors import Refused
from renderers.message import Button, plain

STILL_ALLOWED = ("help", "status", "inbox", "agents", "mute", "lock")


def check(chat: Chat, command: str) -> None:
    if command not in STILL_ALLOWED and lock.is_locked(chat.home):
        raise Refused(lock.LOCKED)


async def ask(chat: Chat, turn: Turn, arguments: str) -> None:
    if lock.is_locked(chat.home):
        raise Refused(lock.LOCKED)
    words = (
        "Lock gonogo? Nothing can be approved, typed or fetched until you run `gonogo unlock` at the desk."
    )
    chat.say(plain(words, [[Button("Lock", ("lock",), "stop")]]))


async def _lock(chat: Chat, turn: Turn) -> None:
    lock.lock(chat.home)
    audit.note(chat.store, str(turn.by), "Locked")
    chat.say(lock.LOCKED)


COMMANDS = {"lock": Command(ask, "", "No more actions until unlocked at the desk")}
TAPS: Taps = {"lock": _lock}
