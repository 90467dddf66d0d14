"""The rules for typing to an agent, as pure functions."""

from bridge.api.values import Ref, Value

LEASE_SECONDS = 2 * 3600
FRESH_SECONDS = 120
MOST_EARLIER = 20


class Lease(Value):
    """The chat's right to type to one agent's process."""

    agent: Ref
    name: str
    used_at: float
    paused_for: str = ""  # the gate that is starting another agent, which then takes its place
    is_own_topic: bool = False  # then it never lapses
    earlier: tuple[Ref, ...] = ()  # those that were addressed here before, and still answer here

    def lapsed(self, now: float) -> bool:
        return not self.is_own_topic and now - self.used_at > LEASE_SECONDS


def reason_to_hold(name: str, written_at: float, now: float) -> str | None:
    if now - written_at > FRESH_SECONDS:
        return f"this message is over 2 minutes old, and {name} may have moved on"
    return None


def after(old: Lease | None, agent: Ref, name: str, now: float, is_own_topic: bool = False) -> Lease:
    earlier = [one for one in (old.agent, *old.earlier) if one != agent] if old else []
    return Lease(
        agent=agent, name=name, used_at=now, is_own_topic=is_own_topic, earlier=tuple(earlier[:MOST_EARLIER])
    )
