"""One occurrence of one prompt, and how to tell that it still stands."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from bridge.agents.drivers.terminal import dialogs, menus
from bridge.agents.kinds.kind import Announced, Prompt, Step, Stroke
from bridge.agents.running import Running
from bridge.api.screen import Screen
from bridge.api.values import Decision
from bridge.ipc.server import Caller

AT_THE_DESK = "Answered at the desk."
# An agent's status trails its hook by some 30 ms. What it reports later than this is news.
SETTLE_SECONDS = 0.25


@dataclass
class Open:
    running: Running
    prompt: Prompt
    at: float
    hook: Caller | None = None
    shows: Callable[[Screen], object] | None = None  # for a prompt that lives on the screen
    announced: Announced | None = None
    answering: bool = False
    over: bool = False

    @property
    def outlives_turn(self) -> bool:
        return self.announced.outlives_turn if self.announced else self.shows is not None

    def hook_waits(self) -> bool:
        return self.hook is not None and not self.hook.last_words.done()

    def why_gone(self) -> str | None:
        if not self.running.job():
            return f"{self.running.agent.name} has ended."
        activity = self.running.activity()
        moved_on = activity and activity.state != "waiting" and activity.since > self.at + SETTLE_SECONDS
        return AT_THE_DESK if moved_on or self.over else None


def occurrence(screen: Screen) -> str:
    return dialog.occurrence if (dialog := dialogs.read(screen)) else dialogs.glance(screen)


def _from_announcement(running: Running, announced: Announced, prompt: Prompt) -> Open:
    def shows(screen: Screen) -> Prompt | None:
        now = announced.fit(screen, running.dialog(screen))
        # If a call that looks alike has been announced since, the dialog may now be that one's.
        is_sure = all(other.ask == prompt.ask for _, other in fitting(running, screen))
        return now if now and now.ask == prompt.ask and is_sure else None

    def to_keys(decision: Decision) -> list[Step]:
        def first(screen: Screen) -> Stroke | None:
            now = shows(screen)  # fitted again, as the dialog may have gained a hint since
            return now.to_keys(decision)[0](screen) if now and now.to_keys else None

        return [first, *prompt.to_keys(decision)[1:]] if prompt.to_keys else []

    return Open(running, replace(prompt, to_keys=to_keys), time.time(), None, shows, announced)


def _from_dialog(running: Running, dialog: dialogs.Dialog) -> Open:
    def shows(screen: Screen) -> bool:
        now = running.dialog(screen)
        return now is not None and now.occurrence == dialog.occurrence

    return Open(running, menus.read(running.kind.title, dialog), time.time(), None, shows)


def fitting(running: Running, screen: Screen) -> list[tuple[Announced, Prompt]]:
    dialog = running.dialog(screen) if running.announced else None
    return [(it, prompt) for it in running.announced if (prompt := it.fit(screen, dialog))]


def on_screen(running: Running, screen: Screen, even_unannounced: bool) -> Open | None:
    """The prompt that the screen shows. This uses up its announcement."""
    fits = fitting(running, screen)
    # Two calls may look alike once the pane has cut them short, and then only the screen is sure.
    if len({prompt.ask.fingerprint for _, prompt in fits}) == 1:
        running.announced.remove(fits[-1][0])
        return _from_announcement(running, *fits[-1])
    dialog = running.dialog(screen) if even_unannounced else None
    return _from_dialog(running, dialog) if dialog else None
