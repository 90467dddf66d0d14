"""Observes what no hook tells: each agent's process, status, transcript and screen."""

import asyncio
import re
import time
from collections.abc import Callable

from bridge.agents.drivers.terminal import dialogs, menus
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.kinds.kind import InputBox
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state import needs
from bridge.agents.state.observations import Activity, Box, CouldNotLook, Fitting, Looked, Polled, Presence
from bridge.agents.state.session import Prompt, Route
from bridge.agents.state.story import Story
from bridge.api.errors import Problem
from bridge.api.screen import Screen
from bridge.api.values import Ask
from bridge.runtime.tasks import in_slices, until_a_tick, wait

RESTING_SECONDS, BUSY_SECONDS, QUICK_SECONDS = 2, 0.35, 0.1
DIALOG_SECONDS = 3  # after its announcement
CALL_SECONDS = 0.5
REST_SECONDS = 2  # after its reply
_QUESTION = re.compile(
    r"[?:>] *$|press .*(key|enter)|\b(enter|esc(ape)?) to (?!interrupt|stop|abort)", re.IGNORECASE
)


class Watcher:
    def __init__(self, registry: Registry, sessions: Sessions) -> None:
        self._registry = registry
        self._sessions = sessions

    async def run(self) -> None:
        sessions = self._sessions
        while True:
            sessions.stirred.clear()
            next_round_at = time.monotonic() + await self.round()
            if not self._awake():
                sessions.woken.clear()
                await wait(sessions.woken, next_round_at - time.monotonic())
            while (left := next_round_at - time.monotonic()) > 0:
                asking = [one for one in self._awake() if one.session.prompts]
                asking = [one for one in asking if needs.quick_polls(one.session, sessions.now())]
                if await wait(sessions.stirred, min(left, QUICK_SECONDS if asking else BUSY_SECONDS)):
                    break
                for running in asking:
                    await self._check(running, only_if_lost=True)
                if self._is_busy():  # a hook has spoken meanwhile
                    next_round_at = min(next_round_at, time.monotonic() + BUSY_SECONDS)

    async def round(self) -> float:
        """Returns how long the next one can wait."""
        await self._registry.sweep(is_routine=True)
        async for running in in_slices(self._awake()):
            await self._check(running)
            _let_it_sleep(running)
        return BUSY_SECONDS if self._is_busy() else until_a_tick(RESTING_SECONDS)

    async def refresh_all(self) -> None:
        """Whatever has changed is in the journal once this returns."""
        await self._registry.sweep(at_once=True)
        async for running in in_slices(self._registry.running.values()):
            self.poll(running)
            _let_it_sleep(running)

    def _awake(self) -> list[Running]:
        return [running for running in self._registry.running.values() if not running.is_asleep()]

    def _is_busy(self) -> bool:
        now = time.time()
        return any(needs.close_watch(running.session, now) for running in self._awake())

    async def _check(self, running: Running, only_if_lost: bool = False) -> None:
        self.poll(running)
        session = running.session
        if only_if_lost and all(prompt.route is not Route.HOOK_LOST for prompt in session.prompts):
            return
        is_wanted = needs.screen(session, running.sign.output_at) or needs.look_for_retries(
            session, time.time()
        )
        if is_wanted and not running.input.locked():
            await self.try_to_look(running)

    def poll(self, running: Running, with_results: bool = False) -> None:
        self._sessions.note_reach(running)
        self._sessions.observe(running, read_status(running, running.presence(), with_results))

    async def refresh(self, running: Running) -> None:
        """For an action that depends on whether it is busy."""
        if running.kind.status_is_in_title and running.location and not running.channel:
            await self._registry.sweep()
        self.poll(running)

    async def try_to_look(self, running: Running) -> None:
        try:
            await self.look(running)
        except Problem:
            if running.is_alive():
                self._sessions.observe(running, CouldNotLook())

    async def look(self, running: Running, is_for_the_owner: bool = False) -> Screen:
        """Raises `Problem` if the pane cannot be read."""
        while True:
            before = _gates(running)
            screen = await panes.capture(running.pane)
            if _gates(running) == before:  # else the picture may be older than a prompt, or than its end
                self.see(running, screen, is_for_the_owner)
                return screen

    def see(self, running: Running, screen: Screen, is_for_the_owner: bool = False) -> None:
        self._sessions.observe(running, read_screen(running, screen, is_for_the_owner))

    async def expect_dialog(self, running: Running) -> None:
        """A card should follow its announcement sooner than the next round would bring it."""
        deadline, pause = time.monotonic() + DIALOG_SECONDS, 0.005
        while (
            running.session.announced
            and running.location
            and running.is_alive()
            and time.monotonic() < deadline
        ):
            await self.try_to_look(running)
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.1)

    async def expect_call(self, running: Running, ask: Ask) -> None:
        """A transcript trails its hook, and a card must have the words that led to the call."""
        await self._read_until(running, lambda story: story.has_the_call(ask))

    async def expect_limit(self, running: Running) -> None:
        """Only the transcript tells when it ends."""
        await self._read_until(running, lambda story: story.limit)

    async def _read_until(self, running: Running, has_it: Callable[[Story], object]) -> None:
        deadline = time.monotonic() + CALL_SECONDS
        while running.session.open_turn and running.record.transcript and time.monotonic() < deadline:
            self._sessions.read_on(running)
            if has_it(running.session.story):
                break
            await asyncio.sleep(0.004)

    async def expect_rest(self, running: Running) -> None:
        """The same for a reply, which goes out once its turn has surely ended."""
        deadline, pause = time.monotonic() + REST_SECONDS, 0.002
        while running.session.replies and time.monotonic() < deadline:
            await self.refresh(running)
            await asyncio.sleep(pause)
            pause = min(pause * 1.2, 0.1)


def _let_it_sleep(running: Running) -> None:
    if needs.nothing(running.session, running.sign.output_at, time.time()):
        running.sleep()


def _asked(running: Running) -> list[Prompt]:
    return [*running.session.blocking, *(answer.prompt for answer in running.session.answers)]


def _gates(running: Running) -> set[str]:
    return {prompt.gate for prompt in _asked(running)}


def read_status(running: Running, where: Presence, with_results: bool = False) -> Polled:
    """`with_results` also reads what became of the calls that it has asked about."""
    kind, transcript, status = running.kind, running.record.transcript, running.status()
    ending = None
    if needs.transcript(running.session, status) or where is Presence.GONE:
        ending = kind.ending(transcript, has_stopped=status.activity is Activity.IDLE)
    told = [prompt.hook_input for prompt in _asked(running) if with_results and prompt.hook_input]
    results = tuple(filter(None, (kind.result(transcript, hook_input) for hook_input in told)))
    is_hiding = any(prompt.hides_dialog for prompt in running.session.prompts)
    turn = running.record.turn
    since = (turn.ended_at or turn.began_at) if turn else 0
    has_rested = kind.has_rested(transcript, since) if running.session.replies else None
    return Polled(where, status, ending, results, running.typed_at() if is_hiding else 0, has_rested)


def _box(box: InputBox | None) -> Box:
    if box is None:
        return Box.HIDDEN
    return Box.DRAFT if box.text else Box.EMPTY


def read_screen(running: Running, screen: Screen, is_for_the_owner: bool = False) -> Looked:
    kind, dialog, box = running.kind, running.dialog(screen), running.kind.input_box(screen)
    inline = kind.inline_question(screen) if box else None
    told = {one.call: one.hook_input for one in running.session.announced}
    told |= {prompt.call: prompt.hook_input for prompt in _asked(running) if prompt.hook_input}
    fits = {call: kind.fit(hook_input, screen, dialog) for call, hook_input in told.items()}
    lines = [line for line in screen.lines() if line.strip(" │╰─╯")]
    return Looked(
        mark=dialog.occurrence if dialog else dialogs.glance(screen),
        box=_box(box),
        dialog=menus.read(kind.title, dialog).ask if dialog else None,
        fittings=tuple(Fitting(call, fit.ask, fit.queued) for call, fit in fits.items() if fit),
        is_blank=not lines,
        ends_with_a_question=any(_QUESTION.search(line.rstrip(" │")) for line in lines[-1:]),
        is_retrying=any(re.search(kind.retrying, line) for line in lines[-12:]),
        inline=inline.ask if inline else None,
        is_for_the_owner=is_for_the_owner,
    )
