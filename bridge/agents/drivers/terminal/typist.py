"""Types a message to an agent: at most once, and only into its empty input box."""

import asyncio
import re
import time
from collections.abc import Callable

from bridge.agents.drivers.terminal import keys
from bridge.agents.drivers.terminal.menus import letters
from bridge.agents.drivers.terminal.tmux import guarded, panes
from bridge.agents.kinds.kind import InputBox, Stroke, squeezed
from bridge.agents.prompts import Prompts
from bridge.agents.registry import Roster
from bridge.agents.running import Running, task_of
from bridge.api.agents import Typed
from bridge.api.errors import Problem
from bridge.api.screen import Screen
from bridge.runtime.store import MachineStore
from bridge.runtime.tasks import wait

PATIENCE_SECONDS = 5

DIALOG = Typed(result="dialog", why="is waiting for an answer")
BUSY = Typed(result="busy", why="is still working")
STARTING = Typed(result="busy", why="is still starting")
NO_BOX = Typed(result="blocked", why="is not showing its input box")
DRAFT = Typed(result="blocked", why="has a draft in its input box")
DEAF = Typed(result="blocked", why="is not taking input")
SUSPENDED = Typed(result="blocked", why="is not in the foreground of its pane")
SHELL = Typed(result="blocked", why="might run text that starts with ! in a shell")
GONE = Typed(result="gone", why="has ended")
INTERRUPTED = Typed(result="unsure", why="may or may not have got this, as the typing was interrupted")
NOT_SHOWN = Typed(result="unsure", why="did not show this in its input box, so Enter was not pressed")
STUCK = Typed(result="unsure", why="still has this in its input box")
NO_RECEIPT = Typed(result="unsure", why="took this from its input box, but shows no sign of having read it")
DELIVERED = Typed(result="delivered")


class Typist:
    def __init__(self, store: MachineStore, roster: Roster, prompts: Prompts) -> None:
        self._store = store
        self._roster = roster
        self._prompts = prompts

    async def type(self, request_id: str, running: Running, text: str) -> Typed:
        await self._prompts.settle(running)
        async with running.input:
            if earlier := self.earlier(request_id):
                return earlier
            paste = running.kind.to_paste(guarded.pasteable(text))
            if paste is None:
                return SHELL
            if obstacle := await self._paste(request_id, running, paste):
                return obstacle
            self._roster.phone_at, running.blocked = time.time(), False
            try:
                result = await self._submit(running, paste)
            except Problem:
                result = INTERRUPTED if running.job() or not text.startswith("/") else DELIVERED
            self.mark(request_id, result)
            return result

    def earlier(self, request_id: str) -> Typed | None:
        marked = self._store.one("SELECT result FROM typed WHERE request = ?", request_id)
        return Typed.model_validate_json(marked) if marked else None

    def mark(self, request_id: str, result: Typed | None) -> None:
        if result:
            self._store.run(
                "REPLACE INTO typed VALUES (?, ?, ?)", request_id, time.time(), result.model_dump_json()
            )
        else:
            self._store.run("DELETE FROM typed WHERE request = ?", request_id)

    async def is_busy(self, running: Running) -> bool:
        """What an agent says of itself trails its hooks, at a turn's start and at its end."""
        for _ in range(40):
            await self._roster.sweep()  # for its title
            turn, activity = running.record.turn, running.activity()
            if activity is None or (turn and turn.open and time.time() - turn.began_at < 1):
                return bool(running.open_turn or running.unreported)
            if activity.state != "working" or not (turn and time.time() - turn.ended_at < 3):
                return activity.state == "working"
            await asyncio.sleep(0.05)
        return True

    async def _obstacle(self, running: Running, screen: Screen) -> Typed | None:
        if not running.in_foreground():
            return SUSPENDED if running.job() else GONE
        self._prompts.see(running, screen, is_steady=False)
        if self._prompts.blocking(running) or running.dialog(screen):
            return DIALOG
        if not running.kind.queues_text and not running.blocked and await self.is_busy(running):
            return BUSY
        box = running.kind.input_box(screen)
        is_new = not running.record.turn and time.time() - running.born_at < 30
        if is_new and (box is None or (running.kind.warm_up and not running.is_warm)):
            self._roster.stirred.set()
            return STARTING
        return NO_BOX if box is None else DRAFT if box.text else None

    async def _paste(self, request_id: str, running: Running, text: str) -> Typed | None:
        obstacle: Typed | None = None
        for pause in (0, 0.05, 0.1, 0.2):  # a dialog may be closing, or a working agent's screen moving
            await asyncio.sleep(pause)
            try:
                screen = await panes.capture(running.pane)
            except Problem as problem:
                return (
                    Typed(result="blocked", why=f"cannot be reached ({problem})") if running.job() else GONE
                )
            obstacle, box = await self._obstacle(running, screen), running.kind.input_box(screen)
            if obstacle or box is None:
                continue
            self.mark(request_id, INTERRUPTED)
            try:
                if await keys.send(running, screen, Stroke((), box.rows, text)):
                    return None
            except Problem:
                return INTERRUPTED
            self.mark(request_id, None)
            obstacle = DEAF
        return obstacle

    async def _submit(self, running: Running, text: str) -> Typed:
        receipt = asyncio.Event()

        def hear(prompt: str) -> bool:
            # The agent may wrap a paste in tags and expand its tabs.
            if squeezed(text) in squeezed(prompt):
                receipt.set()
            return receipt.is_set()

        def holding(screen: Screen) -> InputBox | None:
            box = running.kind.input_box(screen)
            return box if box and running.kind.shows(box, text) else None

        running.heard.add(hear)
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while True:
                screen, box = await keys.until(running, holding, deadline - time.monotonic())
                await asyncio.sleep(running.kind.enter_pause)
                if box and await keys.send(running, screen, Stroke(("Enter",), box.rows)):
                    break
                if time.monotonic() > deadline:
                    return NOT_SHOWN
            return await self._confirm(running, text, receipt, holding)
        finally:
            running.heard.discard(hear)

    async def _confirm(
        self,
        running: Running,
        text: str,
        receipt: asyncio.Event,
        holding: Callable[[Screen], InputBox | None],
    ) -> Typed:
        """The agent's own commands send no receipt, nor does an agent without hooks."""
        expects_receipt = bool(running.record.session) and not text.startswith("/")
        began_at, may_press = time.monotonic(), running.kind.always_shows_box
        while not await wait(receipt, 0.25 if running.kind.hook_events else 0.05):
            screen, seconds = await panes.capture(running.pane), time.monotonic() - began_at
            box, dialog = running.kind.input_box(screen), running.dialog(screen)
            if receipt.is_set():
                break
            if box and box.text:
                if seconds > PATIENCE_SECONDS:
                    return STUCK
                # The first Enter may only have closed a list of hints.
                if seconds > 1 and may_press and holding(screen):
                    may_press = not await keys.send(running, screen, Stroke(("Enter",), box.rows))
            elif (
                dialog and re.search(running.kind.asks_first, dialog.body)
                if expects_receipt
                else _has_taken(running, screen, text)
            ):
                # Should a receipt still come, the turn counts as begun from the phone.
                running.unreported = "command" if text.startswith("/") else "message"
                if not running.kind.hook_events:
                    self._roster.update(running, task=task_of(text))
                self._roster.stirred.set()
                break
            elif seconds > 2 * PATIENCE_SECONDS:
                # Its hooks may be gone. Until one comes, the screen tells.
                self._roster.update(running, session="")
                return NO_RECEIPT
        return DELIVERED


def _has_taken(running: Running, screen: Screen, text: str) -> bool:
    """With the box empty. Those that are known to show a prompt again must do so, or be at work on it."""
    if text.startswith("/") or not running.kind.always_shows_box or running.dialog(screen):
        return True
    said, shown, activity = letters(text), letters("".join(screen.lines())), running.activity()
    return said[:20] in shown or said[-20:] in shown or bool(activity and activity.state != "idle")
