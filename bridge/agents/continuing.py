"""Tells an agent to go on once the limit that stopped it has ended."""

import time

from bridge.agents.messages import Messenger
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state.observations import ContinueAt
from bridge.api.agents import ContinueLater, Due
from bridge.api.errors import Problem
from bridge.runtime import lock
from bridge.runtime.home import Home
from bridge.runtime.tasks import tick

GRACE_SECONDS = 90  # Claude may go on by itself at the very moment, and clocks differ
CHECK_SECONDS = 2
WORDS = "The limit has ended. Continue where you stopped."


class Continuing:
    def __init__(self, home: Home, registry: Registry, sessions: Sessions, messenger: Messenger) -> None:
        self._home = home
        self._registry = registry
        self._sessions = sessions
        self._messenger = messenger

    async def request(self, request_id: str, request: ContinueLater) -> Due:
        running = self._registry.find(request.agent)
        turn, ends_at = running.record.turn, running.agent.limit_ends_at
        if request.turn and not (turn and turn.id == request.turn and ends_at):
            raise Problem(f"{running.agent.name} has moved on since.")
        self._sessions.observe(running, ContinueAt(ends_at + GRACE_SECONDS if request.turn else 0))
        return Due(at=ends_at)

    async def run(self) -> None:
        while True:
            await tick(CHECK_SECONDS)
            for running in list(self._registry.running.values()):
                if 0 < running.record.continue_at < time.time():
                    await self._go_on(running)

    async def _go_on(self, running: Running) -> None:
        why_not = "is on a machine that is locked"
        if not lock.is_locked(self._home):
            request_id = f"continue:{running.agent.id}:{running.record.continue_at}"
            text = "\n\n".join([*running.record.to_tell, WORDS])
            why_not = (await self._messenger.send(request_id, running, text)).why
        self._sessions.observe(running, ContinueAt(0, why_not))
