"""A machine's lock. It is a file, so that it holds whether or not a bridge is running."""

from bridge.runtime.home import Home, write_private

LOCKED = "Locked: nothing can be done from the chat until `gonogo unlock` is run on the machine."


def is_locked(home: Home) -> bool:
    return (home.state / "locked").exists()


def lock(home: Home) -> None:
    write_private(home.private("locked"), "")


def unlock(home: Home) -> None:
    (home.state / "locked").unlink(missing_ok=True)
