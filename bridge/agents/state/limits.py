"""An agent's context, and the limits of its plan: a word as one comes near, and when one is hit."""

from bridge.agents.state import telling
from bridge.agents.state.change import Change
from bridge.agents.state.entries import HitLimit
from bridge.agents.state.observations import ContinueAt
from bridge.api.machine import Remark
from bridge.api.values import Usage

FULL_CONTEXT_PERCENT = 85
NEAR_LIMIT_PERCENT = 90


def measured(change: Change, told: Usage) -> None:
    old = change.session.agent.usage or Usage()
    new = old.updated(told)
    change.store(agent=change.session.agent.but(usage=new))
    if change.owner_at_desk:  # where the agent says all this itself
        return
    if old.percent < FULL_CONTEXT_PERCENT <= new.percent:
        remark(change, f"has used {new.percent:.0f}% of its context.", offers_compact=True)
    for limit in new.limits:
        if NEAR_LIMIT_PERCENT <= limit.percent < 100 and limit not in old.limits:
            words = f"has used {limit.percent:.0f}% of its {limit.name} limit, which resets at"
            once = f"{change.session.agent.title} {limit.name} {limit.resets_at // 3600:.0f}"
            remark(change, words, at=limit.resets_at, once=once, offers_compact=True)


def remark(change: Change, text: str, **more: object) -> None:
    change.tell(Remark(agent=change.session.agent, text=text).but(**more))


def compacted(change: Change) -> None:
    if not change.owner_at_desk:
        remark(change, "has compacted its context by itself.")


def hit(change: Change, limit: HitLimit) -> None:
    agent = change.session.agent
    full = [one.resets_at for one in (agent.usage.limits if agent.usage else ()) if one.percent >= 100]
    change.store(agent=agent.but(hindrance="limit", limit_ends_at=limit.ends_at or max(full, default=0)))


def is_retrying(change: Change, is_so: bool) -> None:
    agent = change.session.agent
    is_so = is_so and change.session.open_turn is not None
    if is_so != (agent.hindrance == "retrying"):
        change.store(agent=agent.but(hindrance="retrying" if is_so else ""))
        telling.expect_progress(change)


def session_is_used(change: Change) -> None:
    agent = change.session.agent
    if agent.hindrance or change.session.record.continue_at:
        change.store(agent=agent.but(hindrance="", limit_ends_at=0), continue_at=0)


def continue_at(change: Change, wanted: ContinueAt) -> None:
    earlier = change.session.record.to_tell if change.session.record.continue_at else ()
    change.store(continue_at=wanted.at, to_tell=(*earlier, wanted.to_tell) if wanted.to_tell else earlier)
    if wanted.why_not:
        remark(change, f"was not told to continue: it {wanted.why_not}.", ring=True)
