"""Who the owner is, and the one-time codes that make someone the owner."""

import hashlib
import secrets
import time

from bot import audit
from bot.store import BotStore
from bridge.api.errors import Problem
from bridge.api.values import Value

CODE_SECONDS = 600
GUESSES = 5  # wrong ones from one account, until the next code is issued

_THE_OWNERS = """
    outbox sent buttons held topics leases followed favourites groups bursts live_pictures put_by
    unread addressees pages recent"""


class Owner(Value):
    id: int  # also the id of their private chat with the bot
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.id})"


def digest(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()


def owner(store: BotStore) -> Owner | None:
    stored = store.get("owner")
    return Owner.model_validate(stored) if stored else None


def issue(store: BotStore) -> str:
    code = secrets.token_urlsafe(18)  # 144 bits
    with store.transaction():
        if current := owner(store):
            raise Problem(f"Already paired with {current}. To change that, run `gonogo unpair` first.")
        store.run("DELETE FROM codes WHERE expires_at < ?", time.time())
        store.run("DELETE FROM guesses")
        store.run("INSERT INTO codes VALUES (?, ?)", digest(code), time.time() + CODE_SECONDS)
    return code


def redeem(store: BotStore, code_digest: str, newcomer: Owner) -> bool:
    with store.transaction():
        # The upper bound is for a clock that went back.
        query = "SELECT 1 FROM codes WHERE digest = ? AND expires_at - ? BETWEEN 0 AND ?"
        valid = store.one(query, code_digest, time.time(), CODE_SECONDS + 60)
        # Counted for each sender, so that a stranger's guesses lock nobody else out.
        guesses = store.one("SELECT count FROM guesses WHERE sender = ?", newcomer.id) or 0
        if code_digest and not valid and guesses < GUESSES and store.one("SELECT 1 FROM codes"):
            store.run("REPLACE INTO guesses VALUES (?, ?)", newcomer.id, guesses + 1)
        if not valid or guesses >= GUESSES or owner(store):
            return False
        store.run("DELETE FROM guesses")
        store.run("DELETE FROM codes")
        store.set("owner", newcomer.model_dump())
        audit.note(store, str(newcomer), "Paired")
    return True


def forget(store: BotStore) -> Owner:
    """Nothing that was meant for the old owner, or allowed to them, is left for the next."""
    with store.transaction():
        old = owner(store)
        if old is None:
            raise Problem("Nobody is paired. Run `gonogo pair` to pair a phone.")
        store.run("DELETE FROM facts WHERE name IN ('owner', 'board', 'muted-until')")
        store.run("UPDATE inbox SET incoming = NULL")
        store.set("unpaired-at", time.time())
        for table in _THE_OWNERS.split():
            store.run(f"DELETE FROM {table}")
        store.run("UPDATE cards SET draft = '{}'")
        audit.note(store, "the command line", "Unpaired", str(old))
    return old
