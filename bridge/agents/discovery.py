"""Finds the processes of agents: in the panes of every tmux server, and in any other terminal."""

import time
from collections.abc import Sequence

from bridge.agents import processes
from bridge.agents.drivers.terminal.tmux import listing
from bridge.agents.drivers.terminal.tmux.panes import Pane
from bridge.agents.kinds.kind import Kind
from bridge.agents.processes import Found

RESCAN_SECONDS = 1.5


class Discovery:
    def __init__(self) -> None:
        self.servers = listing.Servers()
        self.listing = listing.Listing({})
        self._scanner = processes.Scanner()
        self._swept_at = 0.0

    def learn(self, found: Found) -> None:
        self.servers.learn(processes.environment(found.pid).get("TMUX", ""))

    def start_afresh(self) -> None:
        self._swept_at = 0

    async def find(
        self, kinds: Sequence[Kind], taken: set[int], thorough: bool, at_once: bool, is_routine: bool = False
    ) -> list[Found]:
        """Only new processes and changed panes are looked at, and none whose pid is `taken`.

        `at_once` takes in the free panes that have not changed, and `thorough` all the rest too.
        A routine look passes over the tmux servers in which nothing has stirred.
        """
        began_at, before, last_at = time.time(), self.listing, self._swept_at
        is_time = abs(began_at - last_at) > RESCAN_SECONDS  # a wrapper may start its agent at any moment
        anywhere = []
        if is_time or at_once or thorough:
            anywhere = self._scanner.find([kind for kind in kinds if kind.traits.has_hooks], taken)
        if is_time:
            self._swept_at = began_at
        for found in anywhere:
            self.learn(found)
        self.listing = await self.servers.read(only_if_stirred=is_routine and not anywhere)

        def is_worth_a_look(pane: Pane, sign: listing.Sign) -> bool:
            may_have_one = at_once or (is_time and sign.output_at >= int(last_at))
            return thorough or pane not in before.panes or (may_have_one and pane.pid not in taken)

        changed = [pane.pid for pane, sign in self.listing.panes.items() if is_worth_a_look(pane, sign)]
        return [*(processes.in_foreground(changed, kinds) if changed else ()), *anywhere]
