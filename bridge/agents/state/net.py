"""The net under everything: an agent that waits is in the chat, even if nothing tells for what."""

from bridge.agents.state.change import Change
from bridge.agents.state.observations import Activity, Presence
from bridge.agents.state.session import Session
from bridge.api.machine import WorthALook

CARD_SECONDS = 2  # for a hook, a request or a dialog to make a card of it


def check(change: Change) -> None:
    session = change.session
    if not _waits_with_no_card(session):
        if session.waits_since:
            change.set(waits_since=0, is_in_the_net=False)
    elif not session.waits_since:
        change.set(waits_since=change.now)
    elif not session.is_in_the_net and change.age(session.waits_since) >= CARD_SECONDS:
        if session.sight.is_blocked:  # its picture has gone out already
            change.set(is_in_the_net=True)
        elif not change.owner_at_desk:
            change.set(is_in_the_net=True, unheard="")
            change.tell(
                WorthALook(agent=session.agent, blocked=True, is_asked_for=session.unheard == "command")
            )


def _waits_with_no_card(session: Session) -> bool:
    if session.blocking or session.answers or session.typing:
        return False
    if not session.has_screen or session.presence is not Presence.FOREGROUND:
        return False
    activity = session.status.activity
    return activity is Activity.WAITING or (session.sight.asks and activity is not Activity.WORKING)
