"""Pictures of a pane, keys from the toolbar, and `/stop`."""

import asyncio
import os
import re
from contextlib import suppress

from bridge import config
from bridge.agents.desk import Desk
from bridge.agents.drivers.protocol.channel import DELIVERED
from bridge.agents.drivers.terminal import dialogs, drafts, keys, stopping
from bridge.agents.drivers.terminal.tmux import history, panes
from bridge.agents.kinds.kind import Stroke
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state import needs
from bridge.agents.state.observations import Activity, CommandAnswered, Stopping
from bridge.agents.state.session import Route
from bridge.agents.store import AgentStore
from bridge.agents.watcher import Watcher
from bridge.api.agents import HasFile, Interrupt, Keyboard, Press, Verdict
from bridge.api.captures import Capture, Captured
from bridge.api.errors import Problem
from bridge.api.machine import Done
from bridge.api.screen import Screen
from bridge.gates import rules
from bridge.runtime.home import Home
from bridge.runtime.tasks import spawn
from bridge.runtime.threads import in_thread
from bridge.secrets import env_files

GOES_ON_SECONDS = 2
GOES_ON = "It is at work again, perhaps on a message that was queued. /stop stops that too."
PUT_BACK_SECONDS = 0.3
LATE_REPORT_SECONDS = 1


def _seen(running: Running, screen: Screen) -> tuple[str, Stroke]:
    """What a key depends on. Above an input box, a working agent may draw what it likes."""
    if box := running.kind.input_box(screen):
        return rules.fingerprint(box.text), Stroke((), box.rows)
    return dialogs.glance(screen, spinners=False), Stroke((), range(len(screen.rows)))


class Controls:
    def __init__(
        self,
        home: Home,
        registry: Registry,
        markers: AgentStore,
        sessions: Sessions,
        watcher: Watcher,
        desk: Desk,
    ) -> None:
        self._home = home
        self._registry = registry
        self._markers = markers
        self._sessions = sessions
        self._watcher = watcher
        self._desk = desk

    async def capture(self, request_id: str, request: Capture) -> Captured:
        running = self._registry.find(request.agent)
        env_files.watch(running.record.folder)
        self._watcher.poll(running)
        dump = await history.dump(running.pane, request.back)
        return Captured(agent=running.agent, screen=await in_thread(dump.page), back=dump.back)

    async def has_file(self, request_id: str, request: HasFile) -> Verdict:
        path = os.path.expanduser(re.sub(r"[#:]L?\d+(-\d+)?$", "", request.path))
        return Verdict(
            yes=os.path.exists(os.path.join(self._registry.find(request.agent).record.folder, path))
        )

    async def press(self, request_id: str, request: Press) -> Keyboard:
        running, allowed = self._registry.find(request.agent), config.current(self._home.config).keys
        if request.key and request.key not in allowed:
            raise Problem(f"{request.key} is no longer one of the keys in config.toml.")
        async with running.input:
            screen, is_stale = await self._watcher.look(running, is_for_the_owner=True), False
            is_dialog = running.session.blocking or running.session.sight.has_dialog
            if request.key and not is_dialog and not self._markers.marker(request_id):
                self._markers.mark(request_id, DELIVERED)
                self._desk.note_the_phone()
                seen, stroke = _seen(running, screen)
                stroke = stroke._replace(keys=(request.key,))
                is_stale = seen != request.seen or not await keys.send(running, screen, stroke)
                if not is_stale:
                    screen = await _after_key(running, screen)
                    self._watcher.see(running, screen, is_for_the_owner=True)
        return Keyboard(
            captured=Captured(agent=running.agent, screen=screen),
            seen=_seen(running, screen)[0],
            keys=allowed,
            gate=next((prompt.gate for prompt in running.session.blocking), ""),
            stale=is_stale,
        )

    async def interrupt(self, request_id: str, request: Interrupt) -> Done:
        if self._markers.marker(request_id):
            return Done()
        running = self._registry.find(request.agent)
        await self._watcher.refresh(running)
        if running.channel:  # its report that a turn has begun may still be on its way
            await running.until(needs.can_be_stopped, LATE_REPORT_SECONDS)
        # To an idle agent, Escape means other things: twice, it opens the history to rewind.
        if running.record.continue_at and not needs.can_be_stopped(running.session):
            self._sessions.observe(running, Stopping())
            raise Problem(f"{running.agent.name} is not working, and will now not be told to continue.")
        if not needs.can_be_stopped(running.session):
            raise Problem(f"{running.agent.name} is not working on anything.")
        # A dialog of the terminal's own belongs to no turn.
        session = running.session
        is_local = session.is_in_the_net or any(prompt.route is Route.KEYS for prompt in session.blocking)
        channel = running.channel
        if channel and running.location and (is_local or not channel.is_surely_its_own):
            channel = None
        if not (channel or running.location):
            raise Problem(f"{running.agent.name} can be stopped only at the desk. /agents says why.")
        self._markers.mark(request_id, DELIVERED)
        self._desk.note_the_phone()
        self._sessions.observe(running, Stopping())
        turn, had_no_draft = running.session.open_turn, await _has_no_draft(running)
        await (channel.interrupt() if channel else stopping.stop(running, self._watcher))
        if turn and had_no_draft:
            spawn(_note_the_prompt_put_back(running, turn.prompt))
        spawn(self._tell_if_it_goes_on(running))
        self._sessions.stirred.set()
        return Done()

    async def _tell_if_it_goes_on(self, running: Running) -> None:
        """A stop starts whatever was queued inside the agent."""
        await asyncio.sleep(GOES_ON_SECONDS)
        await self._watcher.refresh(running)
        session = running.session
        if session.status.activity is Activity.WORKING and session.typed_at < session.stopping_at:
            self._sessions.observe(running, CommandAnswered(GOES_ON))


async def _has_no_draft(running: Running) -> bool:
    with suppress(Problem):
        box = running.kind.input_box(await panes.capture(running.pane))
        return box is not None and not box.text
    return False


async def _note_the_prompt_put_back(running: Running, prompt: str) -> None:
    """Before the model's first word, a stop does that."""
    async with running.input:
        await drafts.note_as_ours(running, prompt, PUT_BACK_SECONDS)


async def _after_key(running: Running, screen: Screen) -> Screen:
    """The screen once it has changed and come to rest."""
    with suppress(Problem):  # the key may have ended the agent
        for seconds in (1, 0.15, 0.15):
            screen, changed = await keys.until(running, screen.__ne__, seconds)
            if not changed:
                break
    return screen
