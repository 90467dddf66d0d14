"""Carries out a prompt's steps, each key guarded by the dialog that it is for."""

import asyncio
import time
from collections.abc import Callable, Sequence

from bridge.agents.drivers.terminal.tmux import guarded, panes
from bridge.agents.kinds.kind import Step, Stroke
from bridge.agents.running import Running
from bridge.api.errors import Problem
from bridge.api.screen import Screen

MOST_TRIES = 60  # of one step, which may move a pointer through a long menu
NOT_ON_SCREEN = "That is not on the agent's screen, so no key was pressed. The desk may have been first."


async def until[T](
    running: Running, look: Callable[[Screen], T | None], seconds: float
) -> tuple[Screen, T | None]:
    """The first screen on which `look` finds something, or else the last one."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while True:
        screen = await panes.capture(running.pane)
        if (found := look(screen)) or time.monotonic() > deadline:
            return screen, found
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, 0.1)


async def send(running: Running, screen: Screen, stroke: Stroke) -> bool:
    guard = guarded.Guard(screen, stroke.rows)
    if not running.in_foreground():
        return False
    if stroke.paste:
        return await guarded.paste(running.pane, guard, stroke.paste)
    return await guarded.press(running.pane, guard, *stroke.keys)


async def interrupt(running: Running) -> bool:
    for _ in range(5):  # a working agent's cursor moves
        if await send(running, await panes.capture(running.pane), Stroke((running.kind.interrupt_key,))):
            return True
    return False


async def until_listening(running: Running, step: Step) -> None:
    """An answer must not be repeated, but an arrow may be: move the pointer down, and back."""
    for key in ("Down", "Up"):
        for _ in range(3):
            screen, stroke = await until(running, step, 1)
            if stroke is None:
                return
            is_sent = await send(running, screen, Stroke((key,), stroke.rows))
            if is_sent and (await until(running, screen.__ne__, 2))[1]:
                break


async def play(running: Running, steps: Sequence[Step], is_open: Callable[[], bool]) -> bool:
    """False if it got only part of the way. `Problem` means that nothing but the pointer was moved."""
    for number, step in enumerate(steps):
        is_last = number == len(steps) - 1
        if await _play_step(running, step, is_last, is_open if number == 0 else lambda: True):
            continue
        if number == 0:
            raise Problem("The agent's screen changed, so it was not answered. See /screen.")
        return False
    return True


async def _play_step(running: Running, step: Step, is_last: bool, is_open: Callable[[], bool]) -> bool:
    for _ in range(MOST_TRIES):
        screen, stroke = await until(running, step, 3)
        if stroke is None or not is_open():
            return False
        if not (stroke.keys or stroke.paste):
            return True
        if not await send(running, screen, stroke):
            continue
        if stroke.again or not is_last:
            await until(running, screen.__ne__, 1)
        if stroke.paste:
            await asyncio.sleep(running.kind.enter_pause)
        if not stroke.again:
            return True
    return False
