"""Which sessions may reach the chat."""

import os
from pathlib import Path

from bridge import config
from bridge.api.values import Ask, Choice, Decision, Outcome, State
from bridge.gates.keeper import Keeper, Kept, Standing
from bridge.runtime.home import Home
from bridge.runtime.store import EVERYWHERE, MachineStore

SOURCE = "scope"
YES = Choice(id="approve", label="Relay them all", past="Approved", tone="go")
NO = Choice(id="reject", label="Only the default tmux", past="Rejected", tone="stop")
_QUESTION = Ask(
    who="gonogo",
    title="relay sessions in every terminal?",
    text=(
        "An agent is running outside your default tmux. gonogo can now relay such sessions too: their "
        "prompts and replies would come to this chat."
    ),
    note="To keep a folder off the phone, list it under ignore in config.toml.",
    choices=(YES, NO),
    fingerprint=SOURCE,
)
LEFT_OUT = (
    'Sessions outside the default tmux are not relayed. `sessions = "all"` in config.toml changes that.'
)


class Scope:
    """An owner who paired when only the default tmux was relayed is asked, once, before any more is."""

    def __init__(self, keeper: Keeper, store: MachineStore, home: Home) -> None:
        self._keeper = keeper
        self._store = store
        self._home = home
        keeper.sources[SOURCE] = self._reread

    def _ignored(self) -> list[Path]:
        named = config.current(self._home.config).ignore
        return [Path(os.path.realpath(os.path.expanduser(one))) for one in named]

    def ignores(self, folder: str) -> bool:
        ignored = self._ignored()
        real = Path(os.path.realpath(folder)) if ignored else Path()
        return any(map(real.is_relative_to, ignored))

    def ignores_a_part_of(self, root: Path) -> bool:
        return self.ignores(str(root)) or any(one.is_relative_to(root) for one in self._ignored())

    def has_consent(self) -> bool:
        """To relay sessions outside the default tmux. This asks nobody."""
        chosen = config.current(self._home.config).sessions
        return chosen == "all" if chosen else bool(self._store.get(EVERYWHERE, "yes") == "yes")

    def is_everywhere(self) -> bool:
        """Asked of a session outside the default tmux."""
        if chosen := config.current(self._home.config).sessions:
            return chosen == "all"
        answer = self._store.get(EVERYWHERE, "yes")
        if answer == "not asked" and not (self._keeper.waiting(SOURCE) or self._is_being_answered()):
            self._keeper.open(SOURCE, "", _QUESTION)
        return bool(answer == "yes")

    def _is_being_answered(self) -> bool:
        return any(kept.source == SOURCE for kept in self._keeper.acting())

    def forget_the_owner(self) -> None:
        """The next one is told when they pair."""
        self._store.set(EVERYWHERE, "yes")
        for kept in self._keeper.waiting(SOURCE):
            self._keeper.withdraw(kept.gate.id, "Its owner was unpaired.")

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        return Standing(_QUESTION, self._record)

    async def _record(self, decision: Decision) -> Outcome:
        is_agreed = decision.choice == YES.id
        self._store.set(EVERYWHERE, "yes" if is_agreed else "no")
        return Outcome(state=State.DONE, words="They appear in /agents." if is_agreed else LEFT_OUT)
