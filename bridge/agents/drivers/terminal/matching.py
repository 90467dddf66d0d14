"""Finds the pane of a shared server's session: the one that has just come to show what was said in it."""

import asyncio
import time

from bridge.agents.drivers.terminal import menus
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.kinds.kind import Kind
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.state.observations import Activity, Replied, Submitted
from bridge.api.errors import Problem

MATCH_SECONDS = 1.5


async def by_screen(registry: Registry, kind: Kind, said: Submitted | Replied) -> Running | None:
    deadline = time.monotonic() + MATCH_SECONDS
    while said.text and time.monotonic() < deadline:
        await registry.sweep(thorough=True)
        ours = [running for running in registry.running.values() if running.kind is kind and running.location]
        if not ours:
            break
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
