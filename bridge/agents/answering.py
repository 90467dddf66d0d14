"""Carries the owner's answer to an agent, by the one route that its prompt has."""

import asyncio
import time
from functools import partial

from bridge.agents.drivers.protocol.channel import Respond
from bridge.agents.drivers.terminal import keys, menus
from bridge.agents.kinds.kind import ASK_INSTEAD, Fit, Step, Stroke
from bridge.agents.messages import Messenger
from bridge.agents.registry import Registry
from bridge.agents.running import Collection, Running
from bridge.agents.sessions import FOR_LATER, PROMPT, Sessions
from bridge.agents.state import answers, needs, prompts
from bridge.agents.state.observations import Activity, AnswerAbandoned, Answering, AnswerSent, HookLeft
from bridge.agents.state.screenless import NEEDS_THE_DESK
from bridge.agents.state.session import Phase, Prompt, Route
from bridge.agents.switches import Switches
from bridge.agents.watcher import Watcher
from bridge.api.errors import Gone, Problem
from bridge.api.screen import Screen
from bridge.api.values import ANSWER, Decision, Gate, Outcome, State
from bridge.gates.keeper import Keeper, Kept, Standing
from bridge.gates.rules import in_words
from bridge.runtime.tasks import wait

DEAF_SECONDS = 0.3  # Claude's dialogs drop the keys of their first 150 ms
UNSURE_SECONDS = 4  # for a prompt whose hook has gone to turn out one way or the other
COLLECT_SECONDS = 5
NOT_COLLECTED = Outcome(
    state=State.UNKNOWN,
    words="The agent did not take the answer, and may have cancelled the form: see /screen.",
)
IN_PART = Outcome(state=State.UNKNOWN, words="Only a part of the answer went in: see /screen.")


class Answers:
    def __init__(
        self,
        keeper: Keeper,
        registry: Registry,
        sessions: Sessions,
        watcher: Watcher,
        messenger: Messenger,
        switches: Switches,
    ) -> None:
        self._keeper = keeper
        self._registry = registry
        self._sessions = sessions
        self._watcher = watcher
        self._messenger = messenger
        self._switches = switches
        keeper.sources[PROMPT] = keeper.sources[FOR_LATER] = self._reread

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        gate = kept.gate
        running = self._registry.running.get(gate.ask.agent)
        if running is None:
            raise Gone(f"{gate.ask.who} has ended.")
        deadline = time.monotonic() + UNSURE_SECONDS
        while (prompt := await self._afresh(running, gate.id)) and needs.is_in_doubt(running.session, prompt):
            if time.monotonic() > deadline:
                raise Problem("The agent cannot be reached just now. Tap again.")
            await asyncio.sleep(0.05)
        respond = None
        if prompt and prompt.route is Route.PROTOCOL and running.channel:
            respond = await running.channel.prepare_answer(prompt.call, decision)
            prompt = running.session.prompt(gate.id)
        if prompt and prompt.route is Route.DESK:
            raise Problem(NEEDS_THE_DESK)
        if running.session.phase is Phase.SUSPENDED:
            raise Problem(f"{running.agent.name} is suspended. Only `fg` at the desk brings it back.")
        if prompt is None:
            now = self._keeper.get(gate.id)
            raise Gone((now and now.gate.outcome.words) or prompts.AT_THE_DESK)
        if prompt.hook_input:
            running.kind.check_answer(prompt.hook_input, decision)
        if decision.choice == ASK_INSTEAD.id:
            await self._switches.check_can_ask(running)
        return Standing(gate.ask, partial(self._answer, running, gate, respond))

    async def _afresh(self, running: Running, gate_id: str) -> Prompt | None:
        hook = self._sessions.hooks.get(gate_id)
        if hook and hook.last_words.done():
            self._sessions.observe(running, HookLeft(gate_id))
        self._watcher.poll(running, with_results=running.session.status.activity is Activity.CANNOT_TELL)
        prompt = running.session.prompt(gate_id)
        if prompt and _depends_on_the_screen(running, prompt):
            await self._watcher.look(running)
        return running.session.prompt(gate_id)

    async def _answer(
        self, running: Running, gate: Gate, respond: Respond | None, decision: Decision
    ) -> Outcome:
        prompt = running.session.prompt(gate.id)
        if prompt is None:
            raise Problem(prompts.AT_THE_DESK)
        choice = gate.choice(decision.choice)
        assert choice
        is_plain = not (decision.answers or decision.reason or choice.grant)
        sent = AnswerSent(gate.id, permits=choice.tone != "stop", is_plain=is_plain)
        self._sessions.observe(running, Answering(gate.id))
        try:
            if prompt.route is Route.MESSAGE:
                return await self._by_message(running, gate, decision)
            if respond:
                await respond(partial(self._sessions.observe, running, sent))
            elif prompt.route is Route.HOOK:
                self._by_hook(running, prompt, decision, sent)
            elif mishap := await self._by_keys(running, prompt, decision, sent):
                return mishap
            return await self._outcome(running, prompt)
        finally:
            self._sessions.observe(running, AnswerAbandoned(gate.id))
            self._sessions.release(gate.id)
            for request in running.channel.still_asked() if running.channel else ():
                self._sessions.observe(running, request)
            if prompt.route is Route.KEYS:  # another dialog may follow, which no hook announces
                self._sessions.stirred.set()

    def _by_hook(self, running: Running, prompt: Prompt, decision: Decision, sent: AnswerSent) -> None:
        hook = self._sessions.hooks.get(prompt.gate)
        if hook is None or hook.last_words.done():
            raise Problem(prompts.NOT_LISTENING)
        hook.reply_line(running.kind.hook_answer(prompt.hook_input, decision, running.is_leaving_auto_mode))
        self._sessions.observe(running, sent)

    async def _by_keys(
        self, running: Running, prompt: Prompt, decision: Decision, sent: AnswerSent
    ) -> Outcome | None:
        """Returns what went wrong midway."""
        shown_for = max(time.time() - (prompt.found_at or prompt.at), 0)
        await asyncio.sleep(DEAF_SECONDS - shown_for)
        async with running.input:
            _, fit = await keys.until(running, partial(_fit, running, prompt), 1)
            if fit is None:
                raise Problem(keys.NOT_ON_SCREEN)

            def first(screen: Screen) -> Stroke | None:
                now = _fit(running, prompt, screen)  # again, as the dialog may have gained a hint since
                return now.steps(decision)[0](screen) if now else None

            steps: list[Step] = [first, *fit.steps(decision)[1:]]
            if running.kind.slow_to_listen and time.time() - prompt.at < 5:
                await keys.until_listening(running, first)
            ready = fit.to_collect and Collection(prompt.call, fit.to_collect(decision), asyncio.Event())
            running.to_collect = ready or None
            try:
                if not await keys.play(running, steps, lambda: _stands(running, prompt.gate)):
                    return IN_PART
                if ready and not await wait(ready.taken, COLLECT_SECONDS):
                    return NOT_COLLECTED
            finally:
                running.to_collect = None
        self._sessions.observe(running, sent)
        return None

    async def _outcome(self, running: Running, prompt: Prompt) -> Outcome:
        give_up_at = time.monotonic() + 2 * answers.PATIENCE_SECONDS  # only a full disk takes so long
        while prompt.gate not in self._sessions.outcomes and time.monotonic() < give_up_at:
            await asyncio.sleep(0.02)
            self._watcher.poll(running, with_results=True)
            waiting = (answer for answer in running.session.answers if not answer.moved_on_at)
            if any(waiting) and _depends_on_the_screen(running, prompt):
                await self._watcher.try_to_look(running)
        return self._sessions.outcomes.pop(prompt.gate, answers.NO_SIGN)

    async def _by_message(self, running: Running, gate: Gate, decision: Decision) -> Outcome:
        if decision.choice == ASK_INSTEAD.id:
            return await self._switches.ask_instead(gate.id, running)
        if decision.choice != ANSWER.id:
            return Outcome(state=State.DONE)
        pairs = zip(gate.ask.questions, decision.answers, strict=True)
        text = "\n".join(f"{question.text} {in_words(question, answer)}" for question, answer in pairs)
        typed = await self._messenger.send(gate.id, running, text)
        if typed.result == "delivered":
            return Outcome(state=State.DONE)
        state = State.UNKNOWN if typed.result == "unsure" else State.FAILED
        return Outcome(state=state, words=f"{running.agent.name} {typed.why}. Send the answer as a message.")


def _stands(running: Running, gate_id: str) -> bool:
    prompt = running.session.prompt(gate_id)
    return prompt is not None and not prompt.is_over


def _depends_on_the_screen(running: Running, prompt: Prompt) -> bool:
    if not running.session.has_screen:
        return False
    if prompt.route is Route.HOOK:
        return running.session.status.activity is Activity.CANNOT_TELL
    return prompt.route in (Route.KEYS, Route.INLINE, Route.HOOK_LOST)


def _fit(running: Running, prompt: Prompt, screen: Screen) -> Fit | None:
    """How to answer this prompt, if the screen shows it."""
    if running.status().is_off_screen:
        return None
    if prompt.route is Route.INLINE:
        inline = running.kind.inline_question(screen)
        return inline if inline and inline.ask.fingerprint == prompt.ask.fingerprint else None
    dialog = running.dialog(screen)
    if not prompt.hook_input:
        is_it = dialog and dialog.occurrence == prompt.occurrence
        return menus.read(running.kind.title, dialog) if dialog and is_it else None
    fit = running.kind.fit(prompt.hook_input, screen, dialog)
    is_it_still = fit and fit.ask.fingerprint == prompt.ask.fingerprint and fit.queued >= prompt.queued
    return fit if is_it_still else None
