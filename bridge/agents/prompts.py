"""An agent's prompts as gates. The phone and the desk race, and the first answer wins."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from bridge.agents.asking import AT_THE_DESK, SETTLE_SECONDS, Open, fitting, occurrence, on_screen
from bridge.agents.drivers.terminal import keys
from bridge.agents.drivers.terminal.tmux import panes
from bridge.agents.kinds.kind import Announced, Prompt
from bridge.agents.registry import Roster
from bridge.agents.running import Running
from bridge.api.errors import Gone, Problem
from bridge.api.screen import Screen
from bridge.api.values import Decision, Outcome, State, Value
from bridge.gates.keeper import Keeper, Kept, Standing
from bridge.ipc.server import Caller
from bridge.runtime.tasks import spawn

SOURCE = "agent"
NOT_LISTENING = "The agent stopped listening to the phone."
DISPLACED = "Another prompt took its place. If this one comes back, it gets a new card."
SWAP_SECONDS = 2  # Gemini shows the first of its parallel calls to be ready, then puts them in order
DEAF_SECONDS = 0.3  # Claude's dialogs drop the keys of their first 150 ms


class Subject(Value):
    """Enough to take a prompt up again after a restart."""

    hook_input: str = ""
    occurrence: str = ""


def _why_it_left(one: Open, screen: Screen) -> str:
    """A dialog that was only pushed aside gets its announcement back."""
    if one.announced and time.time() - one.at < SWAP_SECONDS and fitting(one.running, screen):
        one.running.announced.append(one.announced)
        return DISPLACED
    return AT_THE_DESK


class Prompts:
    def __init__(self, keeper: Keeper, roster: Roster) -> None:
        self._keeper = keeper
        self._roster = roster
        self._open: dict[str, Open] = {}
        keeper.sources[SOURCE] = self._reread

    def of(self, running: Running) -> dict[str, Open]:
        return {gate_id: one for gate_id, one in self._open.items() if one.running is running}

    def blocking(self, running: Running) -> list[str]:
        """The gates whose dialogs stand between the owner and the agent's input box."""
        return [it for it, one in self.of(running).items() if not one.why_gone()]

    async def settle(self, running: Running) -> None:
        """Wait for an answer that is on its way."""
        while any(one.answering for one in self.of(running).values()):
            await asyncio.sleep(0.01)

    def _put(self, one: Open, subject: Subject) -> str:
        ask = self._roster.signed(one.running, one.prompt.ask)
        gate = self._keeper.open(SOURCE, subject.model_dump_json(), ask)
        self._open[gate.id] = one
        return gate.id

    async def put_for_hook(self, running: Running, prompt: Prompt, caller: Caller) -> None:
        """Returns, and so releases the hook, when the prompt is over."""
        self.end(running, prompt.call)  # it would not ask again while the same question stood
        await self._watch(
            self._put(Open(running, prompt, time.time(), caller), Subject(hook_input=caller.body))
        )

    def end(self, running: Running, call: str | None = None) -> None:
        """That call is over; or, with no call, the turn is, which sub-agents may outlive."""
        running.announced = [it for it in running.announced if it.call != call and (call or it.outlives_turn)]
        for gate_id, one in self.of(running).items():
            if one.prompt.call == call or (call is None and not one.outlives_turn):
                self._close(gate_id, AT_THE_DESK)

    def end_orphans(self) -> None:
        for gate_id, one in list(self._open.items()):
            if one.running.agent.id not in self._roster.running:
                self._close(gate_id, f"{one.running.agent.name} has ended.")

    def see(self, running: Running, screen: Screen, is_steady: bool) -> bool:
        """Make the gates match the screen. Returns whether one of them accounts for it."""
        if any(one.answering for one in self.of(running).values()):
            return True
        for gate_id, one in self.of(running).items():
            if one.shows and not one.shows(screen):
                self._close(gate_id, _why_it_left(one, screen))
        if any(one.shows for one in self.of(running).values()):
            return True
        if found := on_screen(running, screen, is_steady and not self.blocking(running)):
            told = found.announced.hook_input if found.announced else ""
            self._put(found, Subject(hook_input=told, occurrence=occurrence(screen)))
        return bool(self.blocking(running))

    async def recover(self) -> None:
        """Hooks exit with the bridge. A key can still answer a dialog that has provably stood since."""
        for kept in self._keeper.waiting(SOURCE):
            one = None
            if running := self._roster.running.get(kept.gate.ask.agent):
                with suppress(Problem):
                    one = await self._still_open(running, kept)
            if one is None:
                self._keeper.withdraw(
                    kept.gate.id, "The bridge restarted. If this is still open, it gets a new card."
                )
                continue
            self._open[kept.gate.id] = one
            if one.prompt.to_hook:
                spawn(self._watch(kept.gate.id))

    async def _still_open(self, running: Running, kept: Kept) -> Open | None:
        subject, at = Subject.model_validate_json(kept.subject), kept.gate.opened_at
        screen = await panes.capture(running.pane)
        if subject.occurrence not in ("", occurrence(screen)):
            return None  # what its hook told may fit a later dialog too, and must not describe that one
        for signal in running.kind.read_hook(subject.hook_input).signals if subject.hook_input else ():
            if isinstance(signal, Announced):
                running.announced.append(signal._replace(hook_input=subject.hook_input))
            elif isinstance(signal, Prompt):
                activity = running.activity()
                waits = activity and activity.state == "waiting" and activity.since < at + 2 * SETTLE_SECONDS
                return Open(running, signal, at) if waits and signal.to_keys else None
        found = on_screen(running, screen, True)
        running.announced.clear()
        return found if found and found.prompt.ask.fingerprint == kept.gate.ask.fingerprint else None

    async def _watch(self, gate_id: str) -> None:
        """After a "Yes" at the desk the hook is left running and nothing is sent, so this has to look."""
        hookless = 0
        while one := self._open.get(gate_id):
            hookless += not one.hook_waits()
            if why := one.why_gone():
                self._close(gate_id, why)
            elif hookless > 2:  # a "No" at the desk ends the hook; so does a time-out
                activity = one.running.activity()
                if not (activity and activity.state == "waiting"):
                    self._close(gate_id, AT_THE_DESK)
                elif not one.prompt.to_keys:
                    self._close(gate_id, NOT_LISTENING)
            # A tap looks for itself, so with nobody at the desk there is no hurry.
            await asyncio.sleep(0.1 if self._roster.at_desk() or time.time() - one.at < 10 else 1)

    def _close(self, gate_id: str, why: str) -> None:
        if (one := self._open.get(gate_id)) is None:
            return
        one.over = True
        if self._keeper.withdraw(gate_id, why):  # a claimed gate is `_answer`'s to finish
            del self._open[gate_id]
            if one.hook:
                one.hook.hang_up()

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        one = self._open.get(kept.gate.id)
        if one is None:
            raise Gone(AT_THE_DESK)
        if one.shows:
            if not one.shows(screen := await panes.capture(one.running.pane)) and not one.over:
                self._close(kept.gate.id, left := _why_it_left(one, screen))
                raise Gone(left)
        elif one.prompt.to_hook and not one.hook_waits() and not one.why_gone():
            await self._check_a_key_will_do(one, decision)
        if why := one.why_gone():
            self._close(kept.gate.id, why)
            raise Gone(why)
        return Standing(kept.gate.ask, partial(self._answer, kept.gate.id, one))

    async def _check_a_key_will_do(self, one: Open, decision: Decision) -> None:
        if one.prompt.to_keys is None:
            raise Gone(NOT_LISTENING)
        if decision.reason:
            raise Problem("This can now only be answered by a key, which carries no reason. Use the desk.")
        # The dialog may be drawn 600 ms after its hook.
        if not (await keys.until(one.running, one.prompt.to_keys(decision)[0], 1))[1] and not one.why_gone():
            raise Problem(keys.NOT_ON_SCREEN)

    async def _answer(self, gate_id: str, one: Open, decision: Decision) -> Outcome:
        one.answering = True
        try:
            if one.hook and one.prompt.to_hook and one.hook_waits():
                return await self._by_hook(one, one.hook, one.prompt.to_hook(decision))
            return await self._by_keys(one, decision)
        finally:
            del self._open[gate_id]
            if one.shows:  # another dialog may follow, which no hook announces
                self._roster.stirred.set()

    async def _by_hook(self, one: Open, hook: Caller, answer: str) -> Outcome:
        sent_at = time.time()
        hook.reply_line(answer)
        await asyncio.wait([hook.last_words], timeout=5)
        if not hook.last_words.done() or not hook.last_words.result():
            return Outcome(state=State.UNKNOWN, words="The agent did not confirm it: see /screen.")
        return await self._read_back(one, sent_at)

    async def _by_keys(self, one: Open, decision: Decision) -> Outcome:
        if one.prompt.to_keys is None:
            raise Problem(NOT_LISTENING)
        await asyncio.sleep(DEAF_SECONDS - (max(time.time() - one.at, 0) if one.shows else 0))
        async with one.running.input:
            steps = one.prompt.to_keys(decision)
            if one.running.kind.slow_to_listen and time.time() - one.at < 5:
                await keys.until_listening(one.running, steps[0])
            sent_at = time.time()
            if not await keys.play(one.running, steps, lambda: not one.why_gone()):
                return Outcome(state=State.UNKNOWN, words="Only a part of the answer went in: see /screen.")
        return await self._read_back(one, sent_at)

    async def _read_back(self, one: Open, sent_at: float) -> Outcome:
        with suppress(TimeoutError):
            async with asyncio.timeout(5):
                while not one.over and await self._still_waits(one, sent_at):
                    await asyncio.sleep(0.02)
                return Outcome(state=State.DONE)
        return Outcome(
            state=State.UNKNOWN, words="The answer was sent, but the agent still waits: see /screen."
        )

    async def _still_waits(self, one: Open, sent_at: float) -> bool:
        if one.shows is None:
            activity = one.running.activity()
            return activity is not None and activity.state == "waiting" and activity.since < sent_at
        try:
            return bool(one.shows(await panes.capture(one.running.pane)))
        except Problem:
            return bool(one.running.job())  # the answer may have been to quit
