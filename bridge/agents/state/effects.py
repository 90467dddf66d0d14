"""What a step wants done."""

from dataclasses import dataclass

from bridge.api.machine import Event
from bridge.api.values import Ask, Outcome


@dataclass(frozen=True)
class OpenGate:
    gate: str
    ask: Ask
    hook_input: str = ""
    occurrence: str = ""
    is_for_later: bool = False
    request: str = ""  # by the agent's own protocol


@dataclass(frozen=True)
class NarrowGate:
    """Fewer of its choices can be carried out now."""

    gate: str
    ask: Ask


@dataclass(frozen=True)
class CloseGate:
    """Unless the owner's tap has claimed it. Its hook, if one waits, is released."""

    gate: str
    why: str


@dataclass(frozen=True)
class ReleaseHook:
    gate: str


@dataclass(frozen=True)
class SawTheOwner:
    """They are at the desk."""


@dataclass(frozen=True)
class SettleAnswer:
    gate: str
    outcome: Outcome


@dataclass(frozen=True)
class TurnBegan:
    turn: str
    late_by: float  # seconds by which it had been under way before it was heard of


@dataclass(frozen=True)
class TurnFinished:
    turn: str
    reply: str
    written: tuple[str, ...]  # by its own tools, as they named the files
    read: tuple[str, ...]
    commands: str  # with their output


@dataclass(frozen=True)
class Tell:
    event: Event


Effect = (
    OpenGate
    | NarrowGate
    | CloseGate
    | ReleaseHook
    | SawTheOwner
    | SettleAnswer
    | TurnBegan
    | TurnFinished
    | Tell
)
