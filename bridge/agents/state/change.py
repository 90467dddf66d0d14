"""One step in the making: the session so far, and the effects so far."""

from dataclasses import replace
from typing import Any

from bridge.agents.state.effects import Effect, SawTheOwner, Tell
from bridge.agents.state.session import Now, Session
from bridge.api.machine import Event
from bridge.gates.rules import fingerprint


class Change:
    def __init__(self, session: Session, now: Now) -> None:
        self.session = session
        self.now = now.at
        self.owner_at_desk = now.owner_at_desk
        self.phone_is_reachable = now.phone_is_reachable
        self.effects: list[Effect] = []

    def set(self, **fields: Any) -> None:
        self.session = replace(self.session, **fields)

    def set_sight(self, **fields: Any) -> None:
        self.set(sight=replace(self.session.sight, **fields))

    def store(self, **fields: object) -> None:
        self.set(record=self.session.record.but(**fields))

    def tell(self, event: Event) -> None:
        self.effects.append(Tell(event))

    def see_the_owner(self) -> None:
        self.owner_at_desk = True
        self.effects.append(SawTheOwner())

    def new_id(self) -> str:
        self.set(ids_made=self.session.ids_made + 1)
        return fingerprint(self.session.agent.id, self.now, self.session.ids_made)

    def age(self, moment: float) -> float:
        """A clock that goes back must not make anything wait for ever."""
        return abs(self.now - moment)
