"""Keys from the toolbar, and `/stop`."""

import time
from contextlib import suppress

from bridge import config
from bridge.agents.drivers.terminal import dialogs, keys
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.drivers.terminal.typist import DELIVERED, Typist
from bridge.agents.kinds.kind import Stroke
from bridge.agents.prompts import Prompts
from bridge.agents.registry import Roster
from bridge.agents.running import Running
from bridge.api.agents import Interrupt, Keyboard, Press
from bridge.api.captures import Captured
from bridge.api.errors import Problem
from bridge.api.machine import Done
from bridge.api.screen import Screen
from bridge.gates import rules
from bridge.runtime.home import Home


def _seen(running: Running, screen: Screen) -> tuple[str, Stroke]:
    """What a key depends on. Above an input box, a working agent may draw what it likes."""
    if box := running.kind.input_box(screen):
        return rules.fingerprint(box.text), Stroke((), box.rows)
    return dialogs.glance(screen, spinners=False), Stroke((), range(len(screen.rows)))


class Controls:
    def __init__(self, home: Home, roster: Roster, prompts: Prompts, typist: Typist) -> None:
        self._home = home
        self._roster = roster
        self._prompts = prompts
        self._typist = typist

    async def press(self, request_id: str, request: Press) -> Keyboard:
        running, allowed = self._roster.find(request.agent), config.current(self._home.config).keys
        if request.key and request.key not in allowed:
            raise Problem(f"{request.key} is no longer one of the keys in config.toml.")
        async with running.input:
            screen, stale = await panes.capture(running.pane), False
            is_dialog = self._prompts.see(running, screen, is_steady=True)
            if request.key and not is_dialog and not self._typist.earlier(request_id):
                self._typist.mark(request_id, DELIVERED)
                self._roster.phone_at = time.time()
                seen, stroke = _seen(running, screen)
                stale = seen != request.seen or not await keys.send(
                    running, screen, stroke._replace(keys=(request.key,))
                )
                if not stale:
                    screen = await self._after_key(running, screen)
                    self._prompts.see(running, screen, is_steady=True)
        return Keyboard(
            captured=Captured(agent=running.agent, screen=screen),
            seen=_seen(running, screen)[0],
            keys=allowed,
            gate=next(iter(self._prompts.blocking(running)), ""),
            stale=stale,
        )

    async def _after_key(self, running: Running, screen: Screen) -> Screen:
        """The screen once it has changed and come to rest."""
        with suppress(Problem):  # the key may have ended the agent
            for seconds in (1, 0.15, 0.15):
                screen, changed = await keys.until(running, screen.__ne__, seconds)
                if not changed:
                    break
        return screen

    async def interrupt(self, request_id: str, request: Interrupt) -> Done:
        if self._typist.earlier(request_id):
            return Done()
        running = self._roster.find(request.agent)
        # To an idle agent, Escape means other things: twice, it opens the history to rewind.
        if not (await self._typist.is_busy(running) or self._prompts.blocking(running)):
            raise Problem(f"{running.agent.name} is not working on anything.")
        self._typist.mark(request_id, DELIVERED)
        if not await keys.interrupt(running):
            raise Problem(f"{running.agent.name} is not taking input. See /screen.")
        self._roster.stirred.set()
        return Done()
