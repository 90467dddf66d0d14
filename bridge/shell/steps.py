"""The steps of a command line that are sure to run as they are written, in their order."""

import glob
import os
import re
from typing import NamedTuple

from bridge.shell import calls
from bridge.shell.programs import names
from bridge.shell.syntax import Simple, Word

_CHANGES_NOTHING = names("echo printf true pwd ls cat head tail wc du")
_REDIRECTS = re.compile(r"(?:(?<=\s)\d)?>&\d|(?:(?<=\s)\d|&)?> */dev/null")
_BETWEEN_STEPS = re.compile(r"""(?:&&|[;|\s"'\\])*""")


class Step(NamedTuple):
    words: list[str]  # as the program gets them
    folder: str


def sure(command: str, folder: str) -> tuple[list[Step], bool]:
    """Up to the first that a variable, a branch or a missing folder hides, and whether that is all of them.

    Whoever reads on must stop at a step that changes what the later ones would find.
    """
    command = _REDIRECTS.sub(lambda found: " " * len(found[0]), command)
    steps: list[Step] = []
    position = 0
    for simple in calls.of_text(command).commands:
        if not _is_plain(simple, command, position):
            return steps, False
        follows_a_pipe = "|" in command[position : simple.words[0].places[0]]
        position = simple.words[-1].places[-1] + 1
        expanded = [_expanded(word, command, folder) for word in simple.words]
        if None in expanded:
            return steps, False
        words = [text for texts in expanded for text in texts or ()]
        if words[0] == "cd":
            folder = os.path.normpath(os.path.join(folder, *words[1:]))
            is_in_a_pipe = follows_a_pipe or re.match(r"""["']?\s*\|""", command[position:])
            if len(words) != 2 or not os.path.isdir(folder) or is_in_a_pipe:
                return steps, False
        elif words[0] not in _CHANGES_NOTHING:
            steps.append(Step(words, folder))
    return steps, True


def _is_plain(simple: Simple, command: str, position: int) -> bool:
    words = simple.words
    if not words or simple.assignments or simple.writes or simple.documents:
        return False
    if not all(word.is_literal and word.text and min(word.places) >= position for word in words):
        return False
    own = {place for word in words for place in word.places}
    rest = "".join(command[at] for at in range(position, words[-1].places[-1]) if at not in own)
    return bool(_BETWEEN_STEPS.fullmatch(rest)) and "||" not in rest


def _expanded(word: Word, command: str, folder: str) -> list[str] | None:
    """None where shells differ, or it takes more than a plain pattern to tell."""
    if not re.search(r"[*?\[{~]", word.text):
        return [word.text]
    start, end = word.places[0], word.places[-1] + 1
    if command[start:end] != word.text:
        return None
    before, after = command[start - 1 : start], command[end : end + 1]
    if before and before in "\"'\\":
        return [word.text] if before == after else None
    if re.search(r"\*\*|[\[{]|^~[^/]", word.text):
        return None
    text = os.path.expanduser(word.text)
    if not re.search("[*?]", text):
        return [text]
    found = sorted(glob.glob(text, root_dir=folder))
    return None if not found or any(name.startswith("-") for name in found) else found
