"""Telegram splits a long paste, and an album, into several messages. This joins them again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from bot.telegram.incoming import Said
from bridge.runtime.tasks import wait
from renderers.text.message import UNITS

# A client looks for a break anywhere past half the limit, so a part can be this short.
LONG_UNITS = 2000
GAP_SECONDS = 1.0


@dataclass
class Parts:
    said: list[Said]
    grew: asyncio.Event = field(default_factory=asyncio.Event)
    dealt_with: asyncio.Event = field(default_factory=asyncio.Event)

    def may_go_on(self) -> bool:
        return bool(self.said[-1].album) or self.said[-1].units >= LONG_UNITS

    def takes(self, new: Said) -> bool:
        """Decided by stored times, so that a replay after a crash joins the same messages."""
        last = self.said[-1]
        is_soon = new.received_at - last.received_at < GAP_SECONDS and new.written_at - last.written_at <= 2
        is_alike = (new.chat, new.thread, new.album) == (last.chat, last.thread, last.album)
        return self.may_go_on() and is_soon and is_alike and bool(new.album) == bool(new.file)

    def joined(self, bare: bool = False) -> str:
        """A client drops the white space at which it breaks. Only a full part was cut mid-word."""
        whole, gap = "", ""
        for part in self.said:
            if text := part.bare if bare and part.bare else part.text:
                whole += gap + text
                gap = "" if part.units >= UNITS else "\n"
        return whole


class Gatherer:
    def __init__(self) -> None:
        self._open: Parts | None = None

    def join(self, said: Said) -> Parts | None:
        """The earlier message that this goes on from."""
        if self._open is None or not self._open.takes(said):
            return None
        self._open.said.append(said)
        self._open.grew.set()
        return self._open

    @asynccontextmanager
    async def begin(self, said: Said) -> AsyncIterator[Parts]:
        parts = self._open = Parts([said])
        try:
            yield parts
        finally:
            parts.dealt_with.set()
        await asyncio.sleep(0)  # the later parts are struck off first: alone, one would be typed again

    async def finish(self, parts: Parts) -> None:
        while parts.may_go_on():
            parts.grew.clear()
            if not await wait(parts.grew, GAP_SECONDS + 0.1):
                break
        if self._open is parts:
            self._open = None
