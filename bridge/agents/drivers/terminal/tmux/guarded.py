"""Input that tmux sends only if the pane still looks as it did when we read it."""

import re
import uuid
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from bridge.agents.drivers.terminal.tmux.panes import Pane, tmux
from bridge.api.screen import Screen

# An ESC would end the paste and turn the rest into keys.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PUNCTUATION = re.compile(r"[\t!-/:-@\[-`{-~]+")


class Guard(NamedTuple):
    """The cursor and these rows of the screen must be where they were."""

    screen: Screen
    rows: Iterable[int]


def pasteable(text: str) -> str:
    return _CONTROLS.sub("", re.sub(r"\r\n?", "\n", text))


async def paste(pane: Pane, guard: Guard, text: str) -> bool:
    buffer = f"gonogo-{uuid.uuid4().hex}"
    # Should the program not have asked for brackets yet, a CR would be Enter. With -r it gets a line feed.
    then = f"paste-buffer -p -r -d -b {buffer} -t {pane.id}"
    command = _if_unchanged(pane, guard, then, f"delete-buffer -b {buffer}")
    return "SENT" in await tmux(
        pane.socket, "load-buffer", "-b", buffer, "-", ";", *command, stdin=pasteable(text).encode()
    )


async def press(pane: Pane, guard: Guard, *keys: str) -> bool:
    """Each is one of tmux's key names, chosen by an adapter or in `config.toml`, and never by the chat."""
    send = f"send-keys -t {pane.id} {' '.join(keys)}"
    # A key, unlike a paste, would also reach the panes that are synchronized with this one.
    option = f"-p -t {pane.id} synchronize-panes"
    alone = f"set {option} off ; {send} ; set -u {option}"
    then = f"if -F -t {pane.id} '#{{pane_synchronized}}' '{alone}' '{send}'"
    return "SENT" in await tmux(pane.socket, *_if_unchanged(pane, guard, then, "display -p STALE"))


def _if_unchanged(pane: Pane, guard: Guard, then: str, otherwise: str) -> list[str]:
    x, y = guard.screen.cursor
    # A paste into a dead pane crashes tmux 3.3, and input to a disabled one vanishes.
    facts = {"pane_pid": pane.pid, "pane_dead": 0, "pane_input_off": 0, "cursor_x": x, "cursor_y": y}
    tests = [f"#{{==:#{{{name}}},{value}}}" for name, value in facts.items()]
    lines = guard.screen.lines()
    for row in list(guard.rows)[-40:]:  # a command may be 16 KB long
        # Punctuation becomes a wildcard, so no text on the screen is read as a format or a glob.
        if pattern := _PUNCTUATION.sub("*", lines[row].strip(" │─╌╭╮╰╯")[:120]):
            tests.append(f"#{{C:{pattern}}}")
    condition = reduce(lambda left, right: f"#{{&&:{left},{right}}}", tests)
    # In copy mode keys go to the mode, and a paste loses its brackets.
    then = f"copy-mode -q -t {pane.id} ; {then} ; display -p SENT"
    return ["if-shell", "-F", "-t", pane.id, condition, then, otherwise]
