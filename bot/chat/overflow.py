"""What a host says beyond its ration is put by. Once a minute come one file, and one list of its gates."""

import asyncio
import io
import re
import time
import zipfile
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import NamedTuple

from bot.chat import cards
from bot.chat.context import Chat
from bot.hosts.names import host_of
from bot.hosts.ration import MINUTE, Ration
from bot.telegram.outbox import Rank
from bridge.api.machine import (
    AgentEnded,
    Event,
    GateChanged,
    Machine,
    Notice,
    Reply,
    Request,
    TurnEnded,
    WorthALook,
)
from bridge.api.values import Gate
from renderers.text import lists
from renderers.text.cards import Draft
from renderers.text.message import command, one_line, plain

KEPT_BYTES = 40 << 20  # Telegram takes files of up to 50 MB
_ROWS = "FROM facts WHERE name GLOB ?"


class _Tally(NamedTuple):
    since: float
    notices: int = 0
    size: int = 0
    gates: int = 0


def bookmark(host: str) -> str:
    return f"event-of:{host}"


def forget(chat: Chat, host: str) -> None:
    chat.store.run(f"DELETE {_ROWS}", f"overflow:{host}:*")


class Rationed:
    """A host whose events cannot bury the chat."""

    def __init__(self, chat: Chat, host: str, machine: Machine) -> None:
        self._chat = chat
        self._host = host
        self._machine = machine
        self._ration = Ration()
        self._tally = f"overflow:{host}:tally"
        self._has_some = asyncio.Event()

    async def request(self, request_id: str, request: Request) -> Reply:
        return await self._machine.request(request_id, request)

    async def events(self, after: int) -> AsyncIterator[tuple[int, Event]]:
        async for number, event in self._machine.events(after):
            if self._ration.allows(event, time.time()):
                yield number, event
            elif isinstance(event, AgentEnded):  # its binding must still end
                yield number, AgentEnded(agent=event.agent, at_desk=True)
            elif isinstance(event, GateChanged):
                self._put_by(number, event.gate)
            elif notice := _in_words(event):
                self._put_by(number, notice)

    def _put_by(self, number: int, item: Gate | Notice) -> None:
        chat, store = self._chat, self._chat.store
        with store.transaction():
            if store.get(self._tally) is None:
                words = f"{self._host} is sending a lot. The rest comes in a minute, all together."
                chat.say(plain(words, [[command("Inbox", "inbox")]]), rank=Rank.NEWS)
            tally = _Tally(*store.get(self._tally, [time.time()]))
            if isinstance(item, Gate):
                cards.show(chat, item, Draft())
                chat.outbox.cancel(f"{cards.KEY}:{item.id}")  # it is open, and gets its card when asked for
                tally = tally._replace(gates=tally.gates + 1)
            else:
                text = item.model_dump_json()
                tally = tally._replace(notices=tally.notices + 1)
                if (size := tally.size + len(text.encode())) <= KEPT_BYTES:
                    store.set(f"overflow:{self._host}:event:{number:020}", text)
                    tally = tally._replace(size=size)
            store.set(self._tally, tally)
            store.set(bookmark(self._host), number)
        chat.changed.set()
        self._has_some.set()

    async def keep_sending(self) -> None:
        while True:
            self._has_some.clear()
            if (stored := self._chat.store.get(self._tally)) is None:
                await self._has_some.wait()
            elif 0 <= time.time() - (tally := _Tally(*stored)).since < MINUTE:
                await asyncio.sleep(1)
            else:
                with self._chat.store.transaction():
                    if tally.notices:
                        self._send_notices(tally.notices)
                    if tally.gates:
                        self._send_gates()
                    forget(self._chat, self._host)

    def _send_notices(self, count: int) -> None:
        chat, host = self._chat, self._host
        names = chat.store.run(f"SELECT name {_ROWS} ORDER BY name", f"overflow:{host}:event:*")
        notices = [Notice.model_validate_json(chat.store.get(name)) for (name,) in names.fetchall()]
        words = f"{host} · {count} more, too many to show one by one."
        if left_out := count - len(notices):
            words += f" {left_out} did not fit in {KEPT_BYTES >> 20} MB, and are left out."
        caption = plain(words, ring=any(it.ring for it in notices))
        chat.upload("document", *_bundle(host, notices), caption)

    def _send_gates(self) -> None:
        chat = self._chat
        gates = [it.gate for it in cards.open_cards(chat) if host_of(it.gate.id) == self._host]
        if unseen := [it for it in gates if not chat.outbox.place_of(f"{cards.KEY}:{it.id}")]:
            chat.say(replace(lists.inbox(unseen), ring=True), rank=Rank.NEWS)


def _in_words(event: Event) -> Notice | None:
    """None for progress, which the turn's end makes stale."""
    match event:
        case Notice():
            return event
        case TurnEnded():
            return Notice(who=event.agent.name + " failed" * event.failed, text=event.reply, ring=event.ring)
        case WorthALook():
            words = "It is blocked." if event.blocked else "It has finished."
            return Notice(who=event.agent.name, text=words, ring=True)
    return None


def _bundle(host: str, notices: list[Notice]) -> tuple[str, bytes]:
    """A text, or an archive if files came too. Only the lines that name a sender start at the margin."""
    parts, files = [], {}
    for number, it in enumerate(notices, 1):
        lines = it.text.splitlines()
        if it.file:
            name = f"{number}-" + re.sub(r"[^\w.-]+", "-", it.file_name)[-100:]
            files[name] = it.file
            lines.append(f"File: {name}")
        parts.append("\n    ".join([one_line(it.who), *lines]) + "\n")
    text = "\n".join(parts).encode()
    if not files:
        return f"{host}.txt", text
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in {f"{host}.txt": text, **files}.items():
            archive.writestr(name, content)
    return f"{host}.zip", buffer.getvalue()
