"""Reads the screens that have changed, for what no hook tells."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from bridge.agents.drivers.terminal import dialogs, keys
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.kinds.kind import Activity
from bridge.agents.prompts import Prompts
from bridge.agents.registry import QUIET_SECONDS, Roster
from bridge.agents.running import Running
from bridge.agents.turns import Turns
from bridge.api.errors import Problem
from bridge.api.machine import WorthALook
from bridge.api.screen import Screen
from bridge.runtime.store import MachineStore

RESTING_SECONDS, BUSY_SECONDS = 2, 0.35
STEADY_SECONDS = 0.3  # a reply that is being written may look like a dialog for a moment
FINISHED_SECONDS = 1
BLOCKED_SECONDS = 4
_ASKS = re.compile(r"[?:>] *$|press .*(key|enter)|\b(enter|esc) to ", re.IGNORECASE)


@dataclass
class Still:
    """What a screen has shown, and since when."""

    mark: str = ""
    since: float = 0
    looked_at: float = 0
    settled: bool = False  # nothing more comes of it unless it changes
    has_gate: bool = False


def _is_working(activity: Activity | None) -> bool:
    return activity is not None and activity.state == "working"


class Lookout:
    def __init__(self, store: MachineStore, roster: Roster, prompts: Prompts, turns: Turns) -> None:
        self._store = store
        self._roster = roster
        self._prompts = prompts
        self._turns = turns
        self._stills: WeakKeyDictionary[Running, Still] = WeakKeyDictionary()

    async def round(self) -> float:
        """Returns how long the next one can wait."""
        await self._roster.sweep()
        self._prompts.end_orphans()
        busy = False
        for running in list(self._roster.running.values()):
            activity = running.activity()
            self._turns.check(running, activity)
            if running.is_warm and not running.record.session and _is_working(activity):
                running.unreported = running.unreported or "work"
            if self._is_due(running, activity):
                with suppress(Problem):  # the next sweep tells whether it has ended
                    await self._look(running)
                still, activity = self._stills[running], running.activity()
                busy = busy or (not still.settled and time.time() - still.since < BLOCKED_SECONDS + 1)
            if running.agent.id in self._roster.running:
                self._roster.update(running, state=self.state(running, activity))
            busy = busy or running.agent.state == "working"
        return BUSY_SECONDS if busy else RESTING_SECONDS

    def state(
        self, running: Running, activity: Activity | None
    ) -> Literal["idle", "working", "waiting", "suspended"]:
        if not running.in_foreground():
            return "suspended"
        if running.blocked or self._prompts.blocking(running):
            return "waiting"
        return "working" if running.open_turn or running.unreported or _is_working(activity) else "idle"

    def _is_due(self, running: Running, activity: Activity | None) -> bool:
        still = self._stills.setdefault(running, Still())
        if still.has_gate and not self._prompts.blocking(running):  # the dialog may have outlasted it
            still.has_gate = still.settled = False
            still.since = time.time() + FINISHED_SECONDS  # or it may just be slow to go
        shown = any(it.shows for it in self._prompts.of(running).values())
        is_plain = _is_working(activity) or (
            running.kind.reports_dialogs and activity and activity.state == "idle"
        )
        running.is_warm = running.is_warm or bool(activity and running.kind.reports_dialogs)
        if is_plain and not (running.unreported or running.blocked or shown):
            return False
        changed = running.sign.output_at >= int(still.looked_at)
        return (changed or running.unreported or not still.settled) and running.in_foreground()

    async def _look(self, running: Running) -> None:
        still, now = self._stills[running], time.time()
        screen = await panes.capture(running.pane)
        if running.input.locked():
            still.settled = False
            return
        dialog = running.dialog(screen)
        mark = dialog.occurrence if dialog else dialogs.glance(screen)
        if mark != still.mark:
            still.mark, still.since, still.settled = mark, now, False
            running.blocked = running.blocked and not dialog and self._looks_blocked(running, screen)
        still.looked_at, seconds = now, now - still.since
        if running.is_warm and not (running.kind.always_shows_box or running.kind.input_box(screen)):
            running.unreported = running.unreported or "work"
        if self._prompts.see(running, screen, seconds >= STEADY_SECONDS):
            still.since, still.settled, still.has_gate = now, True, True
            running.is_warm = running.is_warm or not running.kind.warm_up
            if running.unreported == "command":  # the dialog is what came of it
                running.unreported = ""
        elif dialog:
            still.settled = False
        elif running.kind.input_box(screen):
            running.blocked = False
            still.settled = running.is_warm = running.is_warm or seconds >= running.kind.warm_up
            if running.unreported and seconds >= FINISHED_SECONDS and not _is_working(running.activity()):
                if running.unreported != "work" or not self._roster.at_desk():
                    self._store.publish(WorthALook(agent=running.agent, blocked=False))
                running.unreported = ""
        elif seconds >= (QUIET_SECONDS if self._roster.at_desk() else BLOCKED_SECONDS) and not still.settled:
            still.settled = True
            if self._looks_blocked(running, screen) and not running.blocked:
                running.blocked, running.unreported = True, ""
                self._store.publish(WorthALook(agent=running.agent, blocked=True))

    def _looks_blocked(self, running: Running, screen: Screen) -> bool:
        lines = [line for line in screen.lines() if line.strip()]
        if running.kind.always_shows_box:
            return bool(lines) and not _is_working(running.activity())
        return any(map(_ASKS.search, lines[-1:]))  # otherwise it may just be running a silent tool

    async def expect_dialog(self, running: Running) -> None:
        def settled(screen: Screen) -> bool:
            self._prompts.see(running, screen, is_steady=False)
            return not running.announced

        with suppress(Problem):
            await keys.until(running, settled, 3)
