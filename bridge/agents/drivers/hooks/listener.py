"""Takes the agents' hooks, and works out which agent each is from."""

import asyncio
import json
import time
import uuid
from dataclasses import replace
from typing import TypeGuard
from weakref import WeakValueDictionary

from bridge.agents import jobs, processes
from bridge.agents.drivers.protocol.channel import log_once
from bridge.agents.drivers.protocol.codex.daemons import Daemons
from bridge.agents.drivers.terminal import matching
from bridge.agents.kinds.kind import Heard, Kind
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state.observations import (
    Announced,
    Asked,
    HookBack,
    HookLeft,
    Identified,
    Observation,
    Replied,
    Submitted,
)
from bridge.agents.state.prompts import has_moved_on_since
from bridge.agents.watcher import Watcher
from bridge.ipc.client import ACK_SECONDS, BEAT_SECONDS
from bridge.ipc.server import Caller, Origin
from bridge.runtime.stamps import disk_time
from bridge.runtime.tasks import spawn
from bridge.secrets import env_files

UNTIED_SECONDS = 1800  # for which a session with no known process is listed after its last hook


class Listener:
    def __init__(self, registry: Registry, sessions: Sessions, watcher: Watcher, daemons: Daemons) -> None:
        self._registry = registry
        self._sessions = sessions
        self._watcher = watcher
        self._daemons = daemons
        # One for each session, so that its hooks stay in order and it holds up no other.
        self._in_order: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    async def hear(self, kind: Kind, caller: Caller) -> None:
        origin = caller.origin
        found = processes.behind_hook(caller.pid, kind, origin.starter)  # now, while they still run
        # One whose agent has exited too can still be known by what that called itself.
        is_a_worker = found.role == "headless" if found else origin.entrypoint.startswith("sdk")
        if is_a_worker:
            return
        is_orphaned = found is None and _late_by(origin) > 0 and jobs.job(caller.pid) is None
        try:
            heard = kind.read_hook(caller.body)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            log_once(f"A hook of {kind.title}'s", type(error).__name__)
            return
        if waiting := next(filter(_can_wait, heard.observations), None):
            caller.keep_waiting()
            if isinstance(waiting, Announced):
                caller.reply_line("beat")
        elif heard.collects:
            caller.keep_waiting()
        else:
            caller.hang_up()
        speaker = heard.session or (found and found.pid)
        async with self._in_order.setdefault((kind.name, speaker), asyncio.Lock()):
            running = await self._speaker(kind, found, heard, is_orphaned)
            if running and isinstance(waiting, Asked):
                if _was_answered_since(running, heard, waiting, origin.began_at):
                    caller.release()
                    return
                await self._watcher.expect_call(running, waiting.ask)
            elif running and heard.has_hit_a_limit:
                await self._watcher.expect_limit(running)
            for replied in heard.observations:
                if running and isinstance(replied, Replied):
                    await self._sessions.look_ahead(running, replied)
        if running is None or not self._registry.still_follows(running, heard.folder):
            if waiting:
                caller.release()  # or it would take this bridge for gone, and ask again
            return  # it is a worker, or out of scope, or its daemon tells all
        env_files.watch(running.record.folder)
        self._sessions.observe(running, Identified(heard.session, heard.transcript))
        if heard.has_left_auto_mode and running.is_leaving_auto_mode and running.channel:
            running.is_leaving_auto_mode = False
            running.channel.judge_again()
        if heard.collects:
            await _hand_over(running, heard.collects, caller)
        for observation in heard.observations:
            if isinstance(observation, Submitted):
                observation = replace(observation, late_by=_late_by(origin))
            await self._take(running, observation, caller)

    async def _take(self, running: Running, observation: Observation, caller: Caller) -> None:
        if isinstance(observation, Submitted) and running.session.open_turn:
            self._sessions.observe(running, running.recall())  # its end may have gone unheard
        if _can_wait(observation):
            gate = uuid.uuid4().hex
            await self._hold(running, gate, replace(observation, gate=gate), caller)
        else:
            self._sessions.observe(running, observation)
        if isinstance(observation, Announced):
            spawn(self._watcher.expect_dialog(running))
        elif isinstance(observation, Replied):
            spawn(self._watcher.expect_rest(running))

    async def hear_again(self, caller: Caller) -> None:
        gate = json.loads(caller.body)
        caller.keep_waiting()
        for running in list(self._registry.running.values()):
            if running.session.prompt(gate):
                await self._hold(running, gate, HookBack(gate), caller)
        caller.release()

    async def _hold(self, running: Running, gate: str, observation: Observation, caller: Caller) -> None:
        """Returns once the hook has taken its answer, has been released or has died."""
        self._sessions.hooks[gate] = caller
        hides_dialog = isinstance(observation, Announced)
        needs_the_hook = not (hides_dialog or running.session.has_screen)  # no key could stand in for it
        try:
            self._sessions.observe(running, observation)
            if needs_the_hook and gate in self._sessions.hooks:
                caller.reply_line(f"stay {gate}")
            while not (
                await asyncio.wait([caller.last_words], timeout=BEAT_SECONDS if hides_dialog else None)
            )[0]:
                caller.reply_line("beat")
            self._sessions.observe(running, HookLeft(gate, caller.last_words.result() == b"taken"))
        finally:
            self._sessions.hooks.pop(gate, None)

    async def _speaker(
        self, kind: Kind, found: processes.Found | None, heard: Heard, is_orphaned: bool
    ) -> Running | None:
        if found and found.role != "server":
            running = await self._registry.of_process(found, is_at_work=bool(heard.observations))
            if running and running.status().worker not in (None, found.pid):
                return None  # what is left of a session that has moved
            if running:
                running.runs_its_hooks = True
                self._let_its_double_go(running, heard.session)
            return running
        # A shared server ran the hook, or nothing tells who did.
        if await self._daemons.tells_of(heard.session, may_be_new=found is not None):
            return None
        running = self._with_session(kind, heard.session)
        said = next((one for one in heard.observations if isinstance(one, Submitted | Replied)), None)
        if found and said and not (running and running.record.pid):
            running = await matching.by_screen(self._registry, kind, said) or running
        if running and running.record.pid:
            self._let_its_double_go(running, heard.session)
            return running
        if not (heard.session and heard.observations and heard.folder):
            return None
        if is_orphaned and running is None:  # most likely a worker that has ended. A session will speak again
            return None
        if running := self._registry.untied(kind, heard.session, heard.folder):
            running.expires_at = time.monotonic() + UNTIED_SECONDS
        return running

    def _with_session(self, kind: Kind, session: str) -> Running | None:
        ours = (running for running in self._registry.running.values() if session and running.kind is kind)
        return next(
            (one for one in ours if session in (one.record.session, one.session.status.session)), None
        )

    def _let_its_double_go(self, running: Running, session: str) -> None:
        for other in list(self._registry.running.values()):
            if not other.record.pid and (other.kind, other.record.session) == (running.kind, session):
                self._registry.let_go(other)


def _late_by(origin: Origin) -> float:
    """The longest that its agent may have gone on without waiting for it."""
    return max(disk_time() - origin.began_at - ACK_SECONDS, 0)


def _was_answered_since(running: Running, heard: Heard, asked: Asked, began_at: float) -> bool:
    """A "Yes" at the desk leaves a hook running, so one that has waited for a bridge may be out of date."""
    if disk_time() - began_at < ACK_SECONDS:
        return False
    if has_moved_on_since(running.status(), began_at):  # what was allowed may still run, with no result yet
        return True
    result = running.kind.result(heard.transcript, asked.hook_input)
    return result is not None and result.ran is not None and result.at >= began_at


async def _hand_over(running: Running, call: str, caller: Caller) -> None:
    ready = running.to_collect
    if ready and ready.call.startswith(call):
        running.to_collect = None
        caller.reply_line(ready.output)
        if await asyncio.shield(caller.last_words) == b"taken":
            ready.taken.set()
    caller.release()


def _can_wait(observation: Observation) -> TypeGuard[Asked | Announced]:
    return isinstance(observation, Asked) or (isinstance(observation, Announced) and observation.can_wait)
