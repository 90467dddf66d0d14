"""A message's key names it for good, and says what a reply to it is about."""

import uuid
from typing import NamedTuple

from bridge.api.values import Ref

GATE, AGENT, HELD, WORDS = "gate", "agent", "held", "words"


class AboutGate(NamedTuple):
    gate: Ref


class AboutAgent(NamedTuple):
    agent: Ref


class AboutHeld(NamedTuple):
    held: str


def of_gate(gate: Ref) -> str:
    return f"{GATE}:{gate}"


def of_words_for(gate: Ref) -> str:
    """A new message that asks for the words of a card."""
    return f"{of_gate(gate)}:{WORDS}:{uuid.uuid4().hex}"


def asks_for_words(key: str) -> bool:
    return key.split(":")[2:3] == [WORDS]


def of_agent(agent: Ref, tag: object = None) -> str:
    """With no tag, it is that of a new message."""
    return f"{AGENT}:{agent}:{tag or uuid.uuid4().hex}"


def of_held(held_id: str) -> str:
    return f"{HELD}:{held_id}"


def subject(key: str) -> AboutGate | AboutAgent | AboutHeld | None:
    kind, _, rest = key.partition(":")
    if kind == HELD:
        return AboutHeld(rest)
    ref = Ref.parse(rest.partition(":")[0])
    if kind == GATE:
        return AboutGate(ref)
    return AboutAgent(ref) if kind == AGENT else None


def of_owners(chat: int, message: int) -> str:
    return f"said:{chat}:{message}"
