"""Finds Claude Code's permission dialog for one tool call on the screen."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bridge.agents.drivers.terminal import dialogs
from bridge.agents.kinds.kind import Stroke, squeezed
from bridge.api.screen import Screen

_FOLD = re.compile(r"^ *[↑↓…] *\+?\d+ (more )?lines?")


def queued(screen: Screen) -> int:
    """How many dialogs wait behind this one, by the "1 of 3" in its heading."""
    lines = dialogs.content(screen)
    top = max(_rules(lines, "─"), default=len(lines))
    count = re.search(r"(\d+) of (\d+) *$", "".join(lines[top + 1 : top + 2]))
    return int(count[2]) - int(count[1]) if count else 0


def _rules(lines: list[str], character: str) -> list[int]:
    return [row for row, line in enumerate(lines) if line.startswith(character * 3)]


def permission_key(tool: str, given: Mapping[str, Any], choice: str, screen: Screen) -> Stroke | None:
    """The digit for a plain yes or no, if the dialog on the screen is about this very call."""
    lines = dialogs.content(screen)
    top = max(_rules(lines, "─"), default=len(lines))  # under a draft, this is the input box
    if top == len(lines):  # a dialog that is taller than the pane has lost its top
        top = -1
    dialog = lines[top + 1 :]
    dashes = _rules(dialog, "╌")
    if not any(line.lstrip().startswith("Do you want to") for line in dialog):
        return None
    body = squeezed("".join(dialog[dashes[0] + 1 : dashes[-1]])) if dashes else ""
    head = squeezed("".join(dialog[: dashes[0]] if dashes else dialog))
    if dashes and (top < 0 or any(map(_FOLD.search, dialog))):
        matches = _shows_a_part(tool, given, dialog, dashes)
    elif tool == "Bash":
        matches = head.startswith("Bashcommand") and body == squeezed(str(given.get("command")))
    elif tool in ("Edit", "Write"):
        texts = [
            squeezed(given[field]) for field in ("old_string", "new_string", "content") if field in given
        ]
        # Under its heading stands the path, from the project's folder on.
        path = squeezed("".join(dialog[1 : dashes[0]])).lstrip("./") if dashes else ""
        is_file = path and f"/{squeezed(str(given.get('file_path')))}".endswith(f"/{path}")
        matches = bool(is_file) and all(_in_order(text, body) for text in texts)
    else:
        values = [squeezed(value) for value in given.values() if isinstance(value, str)]
        is_other = not re.match(r"Bashcommand|(Edit|Create|Overwrite)file", head)
        matches = is_other and bool(values) and all(value in squeezed("".join(dialog)) for value in values)
    # "No" has no fixed digit, and its neighbour switches prompts off.
    label = "No" if choice == "deny" else "Yes"
    options = "\n".join(dialog[dashes[-1] :] if dashes else dialog)
    digit = re.search(rf"^[ ❯]+(\d)\. {label}(?: *$|, and tell)", options, re.MULTILINE)
    if not (matches and digit and choice in ("allow", "deny")):
        return None
    return Stroke((digit[1],), [row for row in range(top + 1, len(lines)) if "╌" not in lines[row]][:40])


def _shows_a_part(tool: str, given: Mapping[str, Any], dialog: list[str], dashes: list[int]) -> bool:
    """Every row in view must be a piece of this call, and the question must name its file."""
    whole = squeezed(
        "".join(str(given.get(name, "")) for name in ("command", "content", "old_string", "new_string"))
    )
    first = dashes[0] + 1 if len(dashes) > 1 else 0
    rows = [row for row in dialog[first : dashes[-1]] if row.strip() and not _FOLD.search(row)]
    if tool == "Edit":  # the lines round a change are the file's own
        rows = [row for row in rows if re.match(r" *\d+ +[+-]", row)]
    margin = {"Bash": "", "Write": r" *\d+ (\+|-.*)?", "Edit": r" *\d+ +[+-]"}.get(tool)
    if margin is None or not rows:
        return False
    question = squeezed("".join(dialog[dashes[-1] :]))
    name = "proceed" if tool == "Bash" else squeezed(Path(str(given.get("file_path"))).name)
    pieces = (squeezed(re.sub(f"^{margin}", "", row)) for row in rows)
    return bool(
        re.search(f"Doyouwantto(create|overwrite|makethiseditto)?{re.escape(name)}\\?", question)
    ) and all(piece in whole for piece in pieces)


def _in_order(wanted: str, seen: str) -> bool:
    """A diff has line numbers and signs in between the characters of the new text."""
    remaining = iter(seen)
    return all(character in remaining for character in wanted)
