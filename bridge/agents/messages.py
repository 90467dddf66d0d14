"""Gives a message to an agent: at most once, and by one channel, chosen before it starts."""

import asyncio
import math
import re
import time

from bridge.agents.desk import Desk
from bridge.agents.drivers.protocol.channel import IN_DOUBT, STOPPED_AT_THE_DESK, Channel
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.drivers.terminal.tmux.guarded import pasteable
from bridge.agents.drivers.terminal.typist import TURN_IS_OVER, Typist
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state import needs
from bridge.agents.state.observations import Typing
from bridge.agents.state.session import Phase
from bridge.agents.store import AgentStore
from bridge.agents.watcher import Watcher
from bridge.api.agents import Typed
from bridge.api.errors import Problem

READY_SECONDS = 600  # it may first ask whether to trust the folder, or have a turn to finish
END_SECONDS = 2
NO_WAY_IN = Typed(result="refused", why="runs outside tmux and cannot take text from here")
ONLY_AT_THE_DESK = Typed(result="refused", why="runs outside tmux, so it takes that command only at the desk")
WRITTEN_BEFORE_A_STOP = Typed(result="refused", why="was stopped at the desk after you wrote this")
STOPPED_MEANWHILE = Typed(result="refused", why="was stopped meanwhile")
UNTIED = Typed(result="refused", why="may not be open at any terminal")


class Messenger:
    def __init__(self, markers: AgentStore, sessions: Sessions, watcher: Watcher, desk: Desk) -> None:
        self._markers = markers
        self._sessions = sessions
        self._watcher = watcher
        self._desk = desk
        self._typist = Typist(markers, sessions, watcher, desk)

    async def send_when_ready(self, request_id: str, running: Running, text: str) -> Typed:
        began_at, deadline = time.time(), time.monotonic() + READY_SECONDS
        while True:
            if max(running.session.stopping_at, running.session.desk_stop_at) > began_at:
                return STOPPED_MEANWHILE
            typed = await self.send(request_id, running, text)
            if typed.result in ("delivered", "unsure", "gone") or time.monotonic() > deadline:
                return typed
            await asyncio.sleep(0.5)

    async def send(
        self,
        request_id: str,
        running: Running,
        text: str,
        waited: float = 0,
        is_confirmed: bool = True,
        clear: str = "",
        may_steer: bool = True,
    ) -> Typed:
        written_at = time.time() - waited
        await running.until(lambda session: not needs.is_taking_an_answer(session), math.inf)
        async with running.input:
            if earlier := self._markers.marker(request_id):
                return earlier
            channel = running.channel
            if channel and not (channel.is_surely_its_own or running.location or is_confirmed):
                return UNTIED
            if not may_steer and (busy := await self._busy(running)):
                return busy
            if channel is None or not channel.takes(text):
                if running.location:
                    return await self._typist.type(request_id, running, text, clear)
                return ONLY_AT_THE_DESK if channel else NO_WAY_IN
            if running.location and not channel.is_surely_its_own:
                return await self._typist.type(request_id, running, text, clear)
            return await self._by_the_better_way(request_id, running, channel, text, clear, written_at)

    async def _by_the_better_way(
        self, request_id: str, running: Running, channel: Channel, text: str, clear: str, written_at: float
    ) -> Typed:
        """No text gets past a stop at the desk that came after it was written."""
        self._watcher.poll(running)
        if not channel.is_like_typing and needs.has_come_to_rest(running.session):
            await running.until(lambda session: not session.open_turn, END_SECONDS)  # it may be a stop
        if obstacle := needs.obstacle_to_text(running.session):
            return obstacle
        if not channel.is_like_typing and written_at < running.session.desk_stop_at:
            return WRITTEN_BEFORE_A_STOP
        if running.location and await _is_better_typed(running, channel, text):
            is_in_a_turn = running.session.open_turn is not None and running.session.phase is Phase.WORKING
            joins_a_turn = is_in_a_turn and not channel.is_like_typing
            typed = await self._typist.type(request_id, running, text, clear, joins_a_turn)
            if typed is TURN_IS_OVER:  # all depends on how it ended
                return await self._by_the_better_way(request_id, running, channel, text, clear, written_at)
            if typed.result != "blocked":  # such as by a draft, and then the pane is untouched
                return typed
            if running.kind.hides_its_view and running.kind.is_restrained(await panes.capture(running.pane)):
                return typed
        typed = await self._by_protocol(request_id, running, channel, text)
        if typed is not STOPPED_AT_THE_DESK or not running.location:
            return typed
        # The channel refuses all text after a stop. Later words are the owner's answer to it.
        turn = running.record.turn
        if turn and not turn.is_open and written_at > turn.ended_at:
            return await self._typist.type(request_id, running, text, clear)
        return WRITTEN_BEFORE_A_STOP

    async def _busy(self, running: Running) -> Typed | None:
        await self._watcher.refresh(running)
        if running.session.phase is not Phase.WORKING:
            return None
        by_the_pane = running.location and running.kind.traits.queues_text
        return needs.BUSY.but(
            could_steer=bool(by_the_pane or (running.channel and running.channel.can_steer))
        )

    async def _by_protocol(self, request_id: str, running: Running, channel: Channel, text: str) -> Typed:
        text = pasteable(text)
        self._markers.mark(request_id, IN_DOUBT)
        self._desk.note_the_phone()
        self._sessions.observe(running, Typing(text))
        try:
            typed = await channel.send(request_id, text)
        finally:
            self._sessions.observe(running, Typing(""))
        if typed.result in ("delivered", "unsure"):
            self._markers.mark(request_id, typed)
        else:
            self._markers.unmark(request_id)
        return typed


async def _is_better_typed(running: Running, channel: Channel, text: str) -> bool:
    if running.session.phase is Phase.WORKING and not channel.can_steer:
        return True
    if running.kind.hides_its_view:
        return running.session.phase is not Phase.WORKING
    if channel.is_like_typing:
        return False
    if re.search(r"(^|\s)@\S", text):
        return True
    try:
        mode = running.kind.mode(await panes.capture(running.pane))
    except Problem:
        return False
    return mode is not None and mode.name == "Plan"
