"""Takes the agents' hooks, and works out which agent each is from."""

import asyncio
import time
import uuid
from dataclasses import replace
from weakref import WeakValueDictionary

from bridge.agents import processes
from bridge.agents.drivers.terminal import menus
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.kinds.kind import Heard, Kind
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state.observations import (
    Activity,
    Announced,
    Asked,
    HookLeft,
    Identified,
    Replied,
    Submitted,
)
from bridge.agents.watcher import Watcher
from bridge.api.errors import Problem
from bridge.ipc.server import Caller
from bridge.runtime.tasks import log, spawn
from bridge.secrets import env_files

MATCH_SECONDS = 1.5


class Listener:
    def __init__(self, registry: Registry, sessions: Sessions, watcher: Watcher) -> None:
        self._registry = registry
        self._sessions = sessions
        self._watcher = watcher
        # One for each session, so that its hooks stay in order and it holds up no other.
        self._in_order: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    async def hear(self, kind: Kind, caller: Caller) -> None:
        found = processes.behind_hook(caller.pid, kind)  # now, while the hook still runs
        if found and found.role == "headless":
            return
        try:
            heard = kind.read_hook(caller.body)
        except (LookupError, TypeError, AttributeError) as error:  # the screen reader still opens its card
            log.warning("Could not read a hook of %s's (%r).", kind.title, error)
            return
        if any(isinstance(observation, Asked) for observation in heard.observations):
            caller.keep_waiting()
        else:
            caller.hang_up()
        speaker = heard.session or (found and found.pid)
        async with self._in_order.setdefault((kind.name, speaker), asyncio.Lock()):
            running = await self._speaker(kind, found, heard)
        if running is None:
            return  # it runs outside the tmux server that we watch
        env_files.watch(running.record.folder)
        self._sessions.observe(running, Identified(heard.session, heard.transcript))
        for observation in heard.observations:
            if isinstance(observation, Submitted) and running.session.open_turn:
                self._sessions.observe(running, running.recall())  # its end may have gone unheard
            if isinstance(observation, Asked):
                await self._hold(running, observation, caller)
            else:
                self._sessions.observe(running, observation)
            if isinstance(observation, Announced):
                spawn(self._watcher.expect_dialog(running))

    async def _hold(self, running: Running, asked: Asked, caller: Caller) -> None:
        """Returns once the hook has taken its answer, has been released or has died."""
        gate = uuid.uuid4().hex
        self._sessions.hooks[gate] = caller
        try:
            self._sessions.observe(running, replace(asked, gate=gate))
            await asyncio.shield(caller.last_words)
            self._sessions.observe(running, HookLeft(gate))
        finally:
            self._sessions.hooks.pop(gate, None)

    async def _speaker(self, kind: Kind, found: processes.Found | None, heard: Heard) -> Running | None:
        if found and found.role == "interactive":
            if not self._registry.with_pid(found.pid):
                await self._registry.sweep(thorough=True)
            return self._registry.with_pid(found.pid)
        # A shared server ran the hook, or the hook has given up waiting and exited.
        for running in self._registry.running.values():
            if heard.session and (running.kind, running.record.session) == (kind, heard.session):
                return running
        return await self._by_screen(kind, heard) if found else None

    async def _by_screen(self, kind: Kind, heard: Heard) -> Running | None:
        """A session's pane is the one that has just come to show what was said in it."""
        said = next((one for one in heard.observations if isinstance(one, Submitted | Replied)), None)
        deadline = time.monotonic() + MATCH_SECONDS
        while said and said.text and time.monotonic() < deadline:
            await self._registry.sweep(thorough=True)
            ours = [running for running in self._registry.running.values() if running.kind is kind]
            typed_to = [running for running in ours if running.session.is_typing(said.text)]
            showing = typed_to or [running for running in ours if await _has_news(running, said)]
            for few in (showing, list(filter(_is_active, showing))):
                if len(few) == 1:
                    return few[0]
            await asyncio.sleep(0.05)
        return None


def _is_active(running: Running) -> bool:
    return running.status().activity in (Activity.WORKING, Activity.WAITING)


async def _has_news(running: Running, said: Submitted | Replied) -> bool:
    try:
        screen = await panes.capture(running.pane)
    except Problem:
        return False
    if isinstance(said, Replied):
        end = menus.letters(said.text)[-40:]
        return not running.record.session and len(end) >= 15 and end in menus.letters("".join(screen.lines()))
    last = running.record.turn
    is_old = last and last.prompt == said.text and (last.is_open or not _is_active(running))
    return not is_old and running.kind.echoes(screen, said.text)
