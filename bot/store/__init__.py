"""The chat's memory: one database, with a small store for each thing that it keeps."""

import time

from bot.store.addressees import Addressees
from bot.store.bindings import Bindings
from bot.store.chats import Chats
from bot.store.held import HeldTexts
from bot.store.inbox import Inbox
from bot.store.migrations import MIGRATIONS, SPOOL
from bot.store.pages import Pages
from bot.store.recent import Recent
from bot.store.running_messages import RunningMessages
from bot.store.unread import Unread
from bot.store.view import View
from bridge.runtime.database import Database
from bridge.runtime.home import Home
from bridge.runtime.spool import Spool

KEEP_SECONDS = 30 * 86400
RECENT_SECONDS = 7 * 86400
AUDIT_SECONDS = 365 * 86400


class BotStore(Database):
    """`get` and `set` are for single facts, such as the owner. Whatever there are many of has a table."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.private("bot.db"), MIGRATIONS)
        self.spool = Spool(home.state / SPOOL)
        self.view = View(self)
        self.bindings = Bindings(self)
        self.held = HeldTexts(self)
        self.running = RunningMessages(self, self.spool)
        self.chats = Chats(self)
        self.inbox = Inbox(self)
        self.unread = Unread(self)
        self.addressees = Addressees(self)
        self.pages = Pages(self)
        self.recent = Recent(self)

    def prune(self) -> None:
        before = time.time() - KEEP_SECONDS
        with self.transaction():
            self.run("DELETE FROM inbox WHERE at < ? AND incoming IS NULL", before)
            for table in ("sent", "buttons", "bursts", "unread", "addressees", "pages"):
                self.run(f"DELETE FROM {table} WHERE at < ?", before)
            self.run("DELETE FROM recent WHERE at < ?", time.time() - RECENT_SECONDS)
            self.run("DELETE FROM audit WHERE at < ?", time.time() - AUDIT_SECONDS)
        self.drop_unused_files()

    def drop_unused_files(self) -> None:
        """Never inside a transaction, which might yet bring a row back."""
        named = "SELECT json_extract(post, '$.file_digest') FROM outbox UNION SELECT file FROM put_by"
        self.spool.keep_only({name for (name,) in self.run(named)})
