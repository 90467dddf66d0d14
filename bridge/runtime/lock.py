"""A machine's lock. It is a file, so that it holds whether or not a bridge is running."""

import os
import shlex

from bridge.runtime.home import Home, write_private

# Without the variable, as in the demo, the command would act on another home.
_HOME = f"GONOGO_HOME={shlex.quote(os.environ['GONOGO_HOME'])} " if os.environ.get("GONOGO_HOME") else ""
UNLOCK = f"`{_HOME}gonogo unlock`"
LOCKED = f"Locked: nothing can be done from the chat until {UNLOCK} is run on the machine."


def is_locked(home: Home) -> bool:
    return (home.state / "locked").exists()


def lock(home: Home) -> None:
    write_private(home.private("locked"), "")


def unlock(home: Home) -> None:
    (home.state / "locked").unlink(missing_ok=True)
