"""What every command that the owner configures has in common: how it is filled in, and how its end reads."""

import re
from collections.abc import Mapping, Sequence

from bridge.api.errors import Refused
from bridge.api.values import Outcome, State
from bridge.runtime.process import exit_words


def fill(template: Sequence[str], values: Mapping[str, str]) -> list[str]:
    argv = []
    for word in template:
        # One pass, so that a value which looks like a slot stays as it is. Other braces are left alone.
        filled = re.sub(r"\{([\w-]+)\}", lambda slot: values.get(slot[1], slot[0]), word)
        if filled.startswith("-") and not word.startswith("-"):
            raise Refused(f"{filled} would be read as an option, so a value cannot start with a dash.")
        argv.append(filled)
    return argv


def exited(status: int, output: str = "") -> Outcome:
    return Outcome(state=State.FAILED if status else State.DONE, words=exit_words(status), output=output)
