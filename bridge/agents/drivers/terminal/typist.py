"""Types a message to an agent: at most once, and only into its empty input box."""

import asyncio
import re
import time

from bridge.agents.desk import Desk
from bridge.agents.drivers.protocol.channel import DELIVERED
from bridge.agents.drivers.terminal import drafts, keys
from bridge.agents.drivers.terminal.menus import letters
from bridge.agents.drivers.terminal.tmux import guarded, panes
from bridge.agents.kinds.kind import Stroke
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state import needs
from bridge.agents.state.observations import Activity, NoReceipt, TookText, Typing
from bridge.agents.store import AgentStore
from bridge.agents.watcher import Watcher
from bridge.api.agents import Typed
from bridge.api.errors import Problem
from bridge.api.screen import Screen

PATIENCE_SECONDS = 5
RECEIPT_SECONDS = 3

DEAF = Typed(result="blocked", why="is not taking input")
SHELL = Typed(result="blocked", why="might run text that starts with ! in a shell")
INDELIBLE = Typed(
    result="refused", why="has text in its input box that gonogo could not clear. Try Keys, or the desk"
)
INTERRUPTED = Typed(result="unsure", why="may or may not have got this, as the typing was interrupted")
NOT_SHOWN = Typed(result="unsure", why="did not show this in its input box, so Enter was not pressed")
STUCK = Typed(result="unsure", why="still has this in its input box")
NO_RECEIPT = Typed(result="unsure", why="took this from its input box, but shows no sign of having read it")
TURN_IS_OVER = Typed(result="blocked", why="has just ended its turn")


class Typist:
    def __init__(self, markers: AgentStore, sessions: Sessions, watcher: Watcher, desk: Desk) -> None:
        self._markers = markers
        self._sessions = sessions
        self._watcher = watcher
        self._desk = desk

    async def type(
        self, request_id: str, running: Running, text: str, clear: str = "", joins_a_turn: bool = False
    ) -> Typed:
        """The caller holds the agent's input. `clear` is the mark of a draft that the owner gives up."""
        paste = running.kind.to_paste(guarded.pasteable(text))
        if paste is None:
            return SHELL
        if obstacle := await self._paste(request_id, running, paste, clear, joins_a_turn):
            return obstacle
        self._desk.note_the_phone()
        self._sessions.observe(running, Typing(paste))
        try:
            result = await self._submit(running, paste)
        except Problem:  # a command may have been to quit
            result = DELIVERED if text.startswith("/") and not running.is_alive() else INTERRUPTED
        finally:
            self._sessions.observe(running, Typing(""))
        self._markers.mark(request_id, result)
        if result in (NOT_SHOWN, STUCK):
            await drafts.note_as_ours(running, paste)
        return result

    async def _paste(
        self, request_id: str, running: Running, text: str, clear: str, joins_a_turn: bool
    ) -> Typed | None:
        """Returns what was in the way."""
        obstacle: Typed | None = None
        for pause in (0, 0.05, 0.1, 0.2):  # a dialog may be closing, or a working agent's screen moving
            await asyncio.sleep(pause)
            await self._watcher.refresh(running)
            try:
                screen = await self._watcher.look(running)
            except Problem as problem:
                unreachable = Typed(result="blocked", why=f"cannot be reached ({problem})")
                return unreachable if running.is_alive() else needs.GONE
            if joins_a_turn and needs.has_come_to_rest(running.session):
                return TURN_IS_OVER  # the desk may have stopped it, which only its channel can tell
            obstacle, box = needs.obstacle_to_typing(running.session), running.kind.input_box(screen)
            if box and obstacle is needs.DRAFT:
                obstacle = needs.DRAFT.but(
                    draft=drafts.in_words(running, screen), draft_mark=drafts.mark(box)
                )
                is_given_up = drafts.mark(box) == clear or drafts.is_our_own(running, box)
                if is_given_up and not await drafts.clear(running, box):
                    return INDELIBLE
                continue
            if obstacle or box is None or box.text:
                obstacle = obstacle or needs.NO_BOX
                continue
            self._markers.mark(request_id, INTERRUPTED)
            try:
                if await keys.send(running, screen, Stroke((), box.rows, text)):
                    return None
            except Problem:
                return INTERRUPTED
            self._markers.unmark(request_id)
            obstacle = DEAF
        if obstacle is needs.STARTING:
            self._sessions.stirred.set()
        return obstacle

    async def _submit(self, running: Running, text: str) -> Typed:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            seconds = deadline - time.monotonic()
            screen, box = await keys.until(
                running, lambda screen: drafts.box_with(running, screen, text), seconds
            )
            await asyncio.sleep(running.kind.enter_pause)
            if box and await keys.send(running, screen, Stroke(("Enter",), box.rows)):
                return await self._confirm(running, text)
            if time.monotonic() > deadline:
                return NOT_SHOWN

    async def _confirm(self, running: Running, text: str) -> Typed:
        """The agent's own commands send no receipt, nor does an agent without hooks."""
        expects_receipt = bool(running.record.session) and not text.startswith("/")
        began_at, may_press_again = time.monotonic(), running.kind.traits.always_shows_box
        while not await _receipt(running, 0.25 if running.kind.traits.has_hooks else 0.05):
            screen, seconds = await panes.capture(running.pane), time.monotonic() - began_at
            box = running.kind.input_box(screen)
            if running.session.has_receipt:
                break
            if box and box.text:
                if seconds > PATIENCE_SECONDS:
                    return STUCK
                # The first Enter may only have closed a list of hints.
                if seconds > 1 and may_press_again and drafts.box_with(running, screen, text):
                    may_press_again = not await keys.send(running, screen, Stroke(("Enter",), box.rows))
            elif _asks_first(running, screen) if expects_receipt else _has_taken(running, screen, text):
                self._sessions.observe(running, TookText(text))
                self._sessions.stirred.set()
                break
            elif seconds > RECEIPT_SECONDS and _has_set_to_work(running, since=time.time() - seconds - 1):
                self._sessions.observe(running, NoReceipt())
                self._sessions.observe(running, TookText(text))
                break
            elif seconds > 2 * PATIENCE_SECONDS:
                self._sessions.observe(running, NoReceipt())
                return NO_RECEIPT
        return DELIVERED


async def _receipt(running: Running, seconds: float) -> bool:
    return await running.until(lambda session: session.has_receipt, seconds)


def _has_set_to_work(running: Running, since: float) -> bool:
    status = running.status()
    return status.activity in (Activity.WORKING, Activity.WAITING) and status.since >= since


def _asks_first(running: Running, screen: Screen) -> bool:
    dialog = running.dialog(screen)
    return bool(dialog and re.search(running.kind.asks_first, dialog.body))


def _has_taken(running: Running, screen: Screen, text: str) -> bool:
    """With the box empty. Those that are known to show a prompt again must do so, or be at work on it."""
    if text.startswith("/") or not running.kind.traits.always_shows_box or running.dialog(screen):
        return True
    said, shown = letters(text), letters("".join(screen.lines()))
    is_active = running.status().activity in (Activity.WORKING, Activity.WAITING)
    return said[:20] in shown or said[-20:] in shown or is_active
