"""How many messages one host's events may make in the chat."""

from collections import defaultdict
from typing import NamedTuple

from bridge.api.machine import AgentEnded, Event, GateChanged, Notice, Progress, TurnEnded
from bridge.api.values import State

MINUTE = 60
PER_MINUTE = {
    "notice": 10,
    "turn": 30,
    "progress": 30,
    "look": 10,
    "agent-ended": 10,
    "gate": 20,
    "proposal": 20,
}
MESSAGE_CHARACTERS = 3000


class _Spent(NamedTuple):
    at: float
    messages: float
    edited: str


class Ration:
    """Each kind has its own, so a script that loops does not silence the host's agents."""

    def __init__(self) -> None:
        self._spent: defaultdict[str, list[_Spent]] = defaultdict(list)

    def allows(self, event: Event, now: float) -> bool:
        kind = "proposal" if isinstance(event, GateChanged) and event.gate.ask.proposal else event.kind
        if kind not in PER_MINUTE or _makes_no_message(event):
            return True
        spent = self._spent[kind] = [it for it in self._spent[kind] if 0 <= now - it.at < MINUTE]
        edited = _edited(event)
        is_edit = bool(edited) and any(it.edited == edited for it in spent)
        if is_edit and isinstance(event, Progress):
            return True
        if sum(it.messages for it in spent) >= PER_MINUTE[kind]:
            return False
        spent.append(_Spent(now, (0.02 if is_edit else 1) + _further_messages(event), edited))
        return True


def _makes_no_message(event: Event) -> bool:
    match event:
        case Progress(over=True) | AgentEnded(at_desk=True):
            return True
        case GateChanged(gate=gate):
            return gate.state is not State.OPEN
    return False


def _edited(event: Event) -> str:
    """Names the message that events like this one share, if they do."""
    match event:
        case Progress():
            return f"{event.agent.id}:{event.turn}"
        case Notice(ring=False, file=b""):
            return event.project
    return ""


def _further_messages(event: Event) -> int:
    match event:
        case Notice():
            return len(event.text) // MESSAGE_CHARACTERS + bool(event.text and event.file)
        case TurnEnded():
            return len(event.reply) // MESSAGE_CHARACTERS
    return 0
