"""Proposals about a running agent: another mode, or its end."""

import asyncio
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from bridge.agents.drivers.protocol import reports
from bridge.agents.drivers.terminal import keys
from bridge.agents.kinds.kind import ASKING, Mode, Stroke
from bridge.agents.messages import Messenger
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.state import needs
from bridge.agents.state.session import Phase
from bridge.agents.watcher import Watcher
from bridge.api.errors import Problem
from bridge.api.values import APPROVE, CANCEL, Ask, Choice, Decision, Outcome, State
from bridge.gates import rules
from bridge.gates.keeper import Keeper, Kept, Proposal, Standing

SOURCE = "switch"
PERMISSIONS = Choice(id="permissions", label="Permissions…", past="Opened its permissions")
TRY_AGAIN = "I have switched you from auto mode to asking. Try the blocked call again, and I will be asked."


class Switches:
    """A subject is the verb, a space, and the agent's id."""

    def __init__(self, keeper: Keeper, registry: Registry, watcher: Watcher, messenger: Messenger) -> None:
        self._registry = registry
        self._watcher = watcher
        self._messenger = messenger
        keeper.sources[SOURCE] = self._reread

    async def propose(self, verb: str, agent_id: str) -> Proposal:
        return Proposal(SOURCE, f"{verb} {agent_id}", await self._read(verb, agent_id))

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        verb, agent_id = kept.subject.split()
        return Standing(await self._read(verb, agent_id), partial(self._act, kept.gate.id, agent_id))

    async def _read(self, verb: str, agent_id: str) -> Ask:
        running = self._registry.find(agent_id)
        agent = running.agent
        ask = Ask(
            who=agent.name,
            title=f"end {agent.title}?",
            note=agent.with_task(f"in {agent.folder}"),
            fingerprint=rules.fingerprint(verb, agent_id),
            agent=agent_id,
            has_screen=running.session.has_screen,
            proposal=True,
        )
        if not running.pids:
            raise Problem(f"gonogo cannot tell which process {agent.name} is. That needs the desk.")
        if verb == "agent-end":
            return ask
        if running.channel and running.agent.has_modes:
            return _with_its_own_modes(ask, agent.title, *running.channel.modes())
        if running.status().is_off_screen:
            raise Problem(f"{agent.name} {needs.OFF_SCREEN.why}. Try /keys.")
        if not running.kind.modes:
            raise Problem(f"gonogo knows no modes of {agent.title}. /keys can press its own keys.")
        # On its way the mode passes through others, in which a working agent would not ask.
        is_busy = await self._is_busy(running)
        _, now = await keys.until(running, running.kind.mode, 0 if is_busy else 2)
        if is_busy or now is None:
            raise Problem(f"The mode can be changed only while {agent.name} is idle at its input box.")
        modes = [
            Choice(
                id=mode.name,
                label=f"{mode.name}…" if mode.grant else mode.name,
                past=f"Chose {mode.name}",
                grant=mode.grant,
            )
            for mode in running.kind.modes
            if mode != now and mode.offered
        ]
        if PERMISSIONS.id in running.kind.commands:
            modes.append(PERMISSIONS)
        choices = (*modes, CANCEL)
        return ask.but(title=f"{agent.title} is in {now.name} mode", choices=choices)

    async def _is_busy(self, running: Running) -> bool:
        """What an agent says of itself may trail the end of its turn."""
        for pause in (0, 0.1, 0.4):
            await asyncio.sleep(pause)
            await self._watcher.refresh(running)
            if running.session.phase is not Phase.WORKING or running.session.open_turn:
                break
        return running.session.phase is Phase.WORKING

    async def _act(self, gate_id: str, agent_id: str, decision: Decision) -> Outcome:
        running = self._registry.find(agent_id)
        if decision.choice == APPROVE.id:
            return await self._end(gate_id, running)
        if running.channel and running.agent.has_modes:
            mode = next(mode for mode in running.channel.modes()[0] if _choice(mode).id == decision.choice)
            if await running.channel.switch_to(mode):
                return Outcome(state=State.DONE, words=f"It is in {mode.name} mode.")
            return Outcome(state=State.UNKNOWN, words="It did not confirm that.")
        if decision.choice != PERMISSIONS.id:
            return await self._switch(running, decision.choice)
        typed = await self._messenger.send(gate_id, running, running.kind.commands[PERMISSIONS.id])
        if typed.result != "delivered":
            raise Problem(f"{running.agent.name} {typed.why}.")
        return Outcome(state=State.DONE)

    async def check_can_ask(self, running: Running) -> None:
        if running.channel:
            return
        if not running.location:
            raise Problem(f"Only the desk can change the mode of {running.agent.name}. /agents says why.")
        if not await self._can_cycle(running):
            raise Problem(f"{running.agent.name} is not idle at its input box. Tap again then, or /stop it.")

    async def _can_cycle(self, running: Running) -> bool:
        if not running.location or await self._is_busy(running) or running.session.status.is_off_screen:
            return False
        return bool((await keys.until(running, running.kind.mode, 1))[1])

    async def ask_instead(self, request_id: str, running: Running) -> Outcome:
        """Shift-Tab passes through modes that do not ask, so during a turn only a hook's answer switches."""
        if await self._can_cycle(running):
            outcome = await self._switch(running, ASKING)
            if outcome.state is not State.DONE:
                return outcome
            words = outcome.words
        elif running.channel and await running.channel.ask_instead():
            running.is_leaving_auto_mode = True
            words = f"It asks from now on, and your next Allow puts it in {ASKING} mode."
        else:
            raise Problem(f"{running.agent.name} could not be switched just now. Change its mode in /agents.")
        typed = await self._messenger.send_when_ready(request_id, running, TRY_AGAIN)
        if typed.result != "delivered":
            words += f" Tell it to try again yourself: it {typed.why}."
        return Outcome(state=State.DONE, words=words)

    async def _switch(self, running: Running, wanted: str) -> Outcome:
        """Shift-Tab goes round. If it never comes to the wanted mode, it stops where it began."""
        async with running.input:
            _, first = await keys.until(running, running.kind.mode, 2)
            now = first
            has_moved = False
            for presses in range(20):
                is_deaf = presses >= 2 and not has_moved
                if now is None or now.name == wanted or (has_moved and now == first) or is_deaf:
                    break
                now = await self._next_mode(running, now)
                has_moved = has_moved or now != first
        if now and (now.name == wanted or now == first):
            return Outcome(
                state=State.DONE if now.name == wanted else State.REFUSED, words=f"It is in {now.name} mode."
            )
        return Outcome(
            state=State.UNKNOWN,
            words="It stopped on the way, maybe in a mode that does not ask: see /screen.",
        )

    async def _next_mode(self, running: Running, old: Mode) -> Mode | None:
        screen, box = await keys.until(running, running.kind.input_box, 3)
        if (
            box
            and running.kind.mode(screen) == old
            and await keys.send(running, screen, Stroke(("BTab",), box.rows))
        ):
            screen, _ = await keys.until(
                running, lambda screen: running.kind.mode(screen) not in (old, None), 3
            )
        return running.kind.mode(screen)

    async def _end(self, request_id: str, running: Running) -> Outcome:
        """By its own command if it takes it, as that saves its session and restores the terminal."""
        with suppress(Problem):
            if await self._is_busy(running):  # under a shared server the turn would go on unseen
                await (running.channel.interrupt() if running.channel else keys.interrupt(running))
                await asyncio.sleep(1)
            quit_command = running.kind.commands.get("quit")
            typed = quit_command and await self._messenger.send(request_id, running, quit_command)
            if typed and typed.result == "delivered":
                await self._has_ended(running)
        for pid in running.pids if running.is_alive() else ():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
        if await self._has_ended(running):
            return Outcome(state=State.DONE, words=f"{running.agent.name} has ended.")
        return Outcome(state=State.FAILED, words="It was asked to end, and still runs.")

    async def _has_ended(self, running: Running) -> bool:
        for _ in range(100):
            if not running.is_alive():
                return True
            await asyncio.sleep(0.05)
        return False


def _choice(mode: reports.Mode) -> Choice:
    """What a mode permits is the agent's own affair, so all but the usual ones count as grants."""
    choice = Choice(id=rules.fingerprint(mode.id)[:12], label=mode.name, past=f"Chose {mode.name}")
    if mode.id in ("default", "plan"):
        return choice
    return choice.but(label=f"{mode.name}…", grant=mode.about or f"Whatever its {mode.name} mode permits")


def _with_its_own_modes(ask: Ask, title: str, modes: Sequence[reports.Mode], now: reports.Mode | None) -> Ask:
    return ask.but(
        title=f"{title} is in {now.name if now else 'an unknown'} mode",
        choices=(*(_choice(mode) for mode in modes[:20] if mode != now), CANCEL),
        fingerprint=rules.fingerprint(ask.fingerprint, modes),
    )
