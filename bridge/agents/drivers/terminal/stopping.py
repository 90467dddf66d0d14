"""Stops a turn by its key, and reads back whether it has stopped."""

import asyncio
import time

from bridge.agents.drivers.protocol.channel import UNCONFIRMED_STOP
from bridge.agents.drivers.terminal import keys
from bridge.agents.running import Running
from bridge.agents.state import needs
from bridge.agents.state.observations import Activity, Box
from bridge.agents.state.session import Phase, Session
from bridge.agents.watcher import Watcher
from bridge.api.errors import Problem

# In vim mode the first Escape only leaves insert mode. Two in quick succession would open the history.
MOST_PRESSES = 3
AGAIN_SECONDS = 1.2
PATIENCE_SECONDS = 6


async def stop(running: Running, watcher: Watcher) -> None:
    """Raises `Problem` unless there is evidence that it has stopped."""
    if running.session.status.is_off_screen:
        raise Problem(f"{running.agent.name} {needs.OFF_SCREEN.why}. Try /keys.")
    before = running.session
    if not await keys.interrupt(running):
        raise Problem(f"{running.agent.name} is not taking input. See /screen.")
    began_at, presses = time.monotonic(), 1
    while not await _has_stopped(running, watcher, before):
        seconds = time.monotonic() - began_at
        if seconds > PATIENCE_SECONDS:
            raise Problem(f"{UNCONFIRMED_STOP} See /screen.")
        if seconds > presses * AGAIN_SECONDS and presses < MOST_PRESSES and _surely_works_on(running):
            presses += await keys.interrupt(running)
        await asyncio.sleep(0.03)
    old, turn = before.open_turn, running.record.turn
    if old and turn and turn.id == old.id and not (turn.is_open or running.session.was_interrupted):
        raise Problem(f"{running.agent.name} had just finished.")


def _surely_works_on(running: Running) -> bool:
    """An agent that is not known may quit at a second press."""
    activity = running.session.status.activity
    is_in_a_turn = activity is Activity.CANNOT_TELL and running.session.open_turn is not None
    return activity is Activity.WORKING or is_in_a_turn


async def _has_stopped(running: Running, watcher: Watcher, before: Session) -> bool:
    await watcher.refresh(running)
    if running.session.blocking or not running.kind.traits.always_shows_box:
        await watcher.try_to_look(running)
    session = running.session
    if session.phase is Phase.ENDED:
        return True
    if not session.traits.always_shows_box:
        return session.sight.box is not Box.HIDDEN
    turn, old = session.open_turn, before.open_turn
    if old and (turn is None or turn.id != old.id):
        return True
    if session.replies or session.likely_ending:  # how it ended is about to be known
        return session.likely_ending is not None and session.likely_ending.how == "interrupted"
    if session.blocking or session.status.activity in (Activity.WORKING, Activity.WAITING):
        return False
    was_busy = before.status.activity in (Activity.WORKING, Activity.WAITING)
    return was_busy or (bool(before.blocking) and not old)
