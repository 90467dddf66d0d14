"""Takes the agents' hooks, and works out which agent each is from."""

import asyncio
import time

from bridge.agents import processes
from bridge.agents.drivers.terminal import menus
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.kinds.kind import Announced, CallEnded, Heard, Kind, Prompt, PutOff, Replied, Submitted
from bridge.agents.lookout import Lookout
from bridge.agents.prompts import Prompts
from bridge.agents.registry import Roster
from bridge.agents.running import Running
from bridge.agents.turns import Turns
from bridge.api.errors import Problem
from bridge.ipc.server import Caller
from bridge.runtime.tasks import log, spawn
from bridge.secrets import env_files


class Hearing:
    def __init__(self, roster: Roster, prompts: Prompts, turns: Turns, lookout: Lookout) -> None:
        self._roster = roster
        self._prompts = prompts
        self._turns = turns
        self._lookout = lookout
        self._in_order: dict[str, asyncio.Lock] = {}

    async def hear(self, kind: Kind, caller: Caller) -> None:
        found = processes.behind_hook(caller.pid, kind)  # now, while the hook still runs
        if found and found.role == "headless":
            return
        try:
            heard = kind.read_hook(caller.body)
        except (LookupError, TypeError, AttributeError) as error:  # the screen reader still opens its card
            log.warning("Could not read a hook of %s's (%r).", kind.title, error)
            return
        waits = [signal for signal in heard.signals if isinstance(signal, Prompt)]
        if waits:
            caller.keep_waiting()
        else:
            caller.hang_up()
        async with self._in_order.setdefault(kind.name, asyncio.Lock()):
            running = await self._speaker(kind, found, heard)
        if running is None:
            return  # it runs outside the tmux server that we watch
        env_files.watch(running.record.folder)
        self._roster.update(running, session=heard.session, transcript=heard.transcript)
        for signal in heard.signals:
            match signal:
                case PutOff():
                    self._roster.update(running, put_off=(*running.record.put_off, caller.body))
                case Announced():
                    self._prompts.end(running, signal.call)  # an old card never answers a new prompt
                    running.announced.append(signal._replace(hook_input=caller.body))
                    spawn(self._lookout.expect_dialog(running))
                case CallEnded(call, doing):
                    self._prompts.end(running, call)
                    self._turns.step(running, doing)
                case Submitted(text):
                    self._turns.begin(running, text)
                case Replied():
                    self._turns.end(running, signal)
        for prompt in waits:
            await self._prompts.put_for_hook(running, prompt, caller)

    async def _speaker(self, kind: Kind, found: processes.Found | None, heard: Heard) -> Running | None:
        if found and found.role == "interactive":
            if not self._roster.with_pid(found.pid):
                await self._roster.sweep(thorough=True)
            return self._roster.with_pid(found.pid)
        # A shared server ran the hook, or the hook has given up waiting and exited.
        for running in self._roster.running.values():
            if heard.session and (running.kind, running.record.session) == (kind, heard.session):
                return running
        return await self._by_screen(kind, heard) if found else None

    async def _by_screen(self, kind: Kind, heard: Heard) -> Running | None:
        """A session's pane is the one that has just come to show what was said in it."""
        said = next((it for it in heard.signals if isinstance(it, Submitted | Replied)), None)
        deadline = time.monotonic() + 1.5
        while said and said.text and time.monotonic() < deadline:
            await self._roster.sweep(thorough=True)
            ours = [it for it in self._roster.running.values() if it.kind is kind]
            typed_to = [it for it in ours if any(listener(said.text) for listener in it.heard)]
            showing = typed_to or [it for it in ours if await _has_news(it, said)]
            working = [it for it in showing if it.activity()]
            for few in (showing, working):
                if len(few) == 1:
                    return few[0]
            await asyncio.sleep(0.05)
        return None


async def _has_news(running: Running, said: Submitted | Replied) -> bool:
    try:
        screen = await panes.capture(running.pane)
    except Problem:
        return False
    if isinstance(said, Replied):
        end = menus.letters(said.text)[-40:]
        return not running.record.session and len(end) >= 15 and end in menus.letters("".join(screen.lines()))
    last = running.record.turn
    is_old = last and last.prompt == said.text and (last.open or not running.activity())
    return not is_old and running.kind.echoes(screen, said.text)
