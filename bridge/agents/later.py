"""Questions that block nothing. They are asked when the turn ends, and a message answers them."""

from functools import partial

from bridge.agents.asking import AT_THE_DESK
from bridge.agents.drivers.terminal.typist import Typist
from bridge.agents.kinds.kind import PutOff
from bridge.agents.registry import Roster
from bridge.agents.running import Running
from bridge.api.values import ANSWER, Decision, Gate, Outcome, State
from bridge.gates.keeper import Keeper, Kept, Standing
from bridge.gates.rules import in_words

SOURCE = "later"


class Later:
    def __init__(self, keeper: Keeper, roster: Roster, typist: Typist) -> None:
        self._keeper = keeper
        self._roster = roster
        self._typist = typist
        keeper.sources[SOURCE] = self._reread

    def ask(self, running: Running, hook_input: str) -> None:
        for signal in running.kind.read_hook(hook_input).signals:
            if isinstance(signal, PutOff):
                self._keeper.open(SOURCE, "", self._roster.signed(running, signal.ask))

    def withdraw(self, moved_on: Running | None = None) -> None:
        """Those of an agent that has moved on, and of any that has ended."""
        for gate, _, _ in self._keeper.waiting(SOURCE):
            if (running := self._roster.running.get(gate.ask.agent)) in (None, moved_on):
                self._keeper.withdraw(gate.id, AT_THE_DESK if running else f"{gate.ask.who} has ended.")

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        return Standing(
            kept.gate.ask, partial(self._answer, self._roster.find(kept.gate.ask.agent), kept.gate)
        )

    async def _answer(self, running: Running, gate: Gate, decision: Decision) -> Outcome:
        if decision.choice != ANSWER.id:
            return Outcome(state=State.DONE)
        pairs = zip(gate.ask.questions, decision.answers, strict=True)
        text = "\n".join(f"{question.text} {in_words(question, answer)}" for question, answer in pairs)
        typed = await self._typist.type(gate.id, running, text)
        states = {"delivered": State.DONE, "unsure": State.UNKNOWN}
        words = typed.why and f"{running.agent.name} {typed.why}. Send the answer as a message."
        return Outcome(state=states.get(typed.result, State.FAILED), words=words)
