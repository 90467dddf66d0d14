"""The rules for typing to an agent, as pure functions."""

from bridge.api.values import Ref, Value

LEASE_SECONDS = 2 * 3600
FRESH_SECONDS = 120


class Lease(Value):
    """The chat's right to type to one agent's process."""

    agent: Ref
    name: str
    used_at: float
    paused_for: str = ""  # the gate that is starting another agent, which then takes its place

    def lapsed(self, now: float) -> bool:
        return now - self.used_at > LEASE_SECONDS


def reason_to_hold(lease: Lease, written_at: float, now: float) -> str | None:
    if lease.lapsed(now):
        return f"the binding to {lease.name} lapsed after 2 idle hours"
    if now - written_at > FRESH_SECONDS:
        return f"this message is over 2 minutes old, and {lease.name} may have moved on"
    return None
