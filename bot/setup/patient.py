"""What the checks of `gonogo doctor` share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from bot.settings import Settings
from bridge.runtime.home import Home

Level = Literal["ok", "note", "FAIL"]
Results = Iterator[tuple[Level, str]]  # words that are not "ok" end with the fix


@dataclass
class Patient:
    """A check that needs what an earlier one could not get says nothing."""

    home: Home
    token: str
    bridge: dict[str, Any] | None  # the running bridge's status
    settings: Settings | None = None
    webhook: bool | None = None  # None: Telegram was not reached
