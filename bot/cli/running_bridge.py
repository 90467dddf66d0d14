"""The running bridge, as a command on the same machine reaches it."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bridge.api.errors import Problem
from bridge.ipc.client import MAX_BODY, Call
from bridge.runtime.home import Home

PATIENCE_SECONDS = 10


def ask_bridge(verb: str, request: dict[str, Any], file: bytes = b"") -> tuple[Call, Any]:
    body = json.dumps(request).encode()
    if len(body) > MAX_BODY:
        raise Problem("That is too much to send.")
    call = Call(str(Home.find().socket), verb, body, PATIENCE_SECONDS)
    with suppress(BrokenPipeError):  # it has refused already, and its reply says why
        call.append(file)
    line = call.read(PATIENCE_SECONDS)
    reply = None if line == b"wait" else json.loads(line)
    if reply and "error" in reply:
        raise Problem(reply["error"])
    return call, reply


def bridge_status() -> dict[str, Any] | None:
    """None when no bridge answers."""
    try:
        now: dict[str, Any] = ask_bridge("status", {})[1]
    except OSError:
        return None
    return now


def wait_until(condition: Callable[[], object], seconds: float, every: float = 0.05) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(every)
    return True


def bridge_is_ready() -> bool:
    return bool((bridge_status() or {}).get("bot"))
