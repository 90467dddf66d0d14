"""What a screen means, where nothing else tells: a start, the end of unheard work, or an unknown blockage."""

from bridge.agents.state import answers, asides, prompts
from bridge.agents.state.change import Change
from bridge.agents.state.observations import Activity, Box, Looked
from bridge.agents.state.session import Session
from bridge.api.machine import WorthALook

STEADY_SECONDS = 0.3  # a reply that is being written may look like a dialog for a moment
DOUBT_SECONDS = 1  # on a busy machine a dialog may show long before its hook, and outlast its answer
FINISHED_SECONDS = 1
BLOCKED_SECONDS = 4
FIRST_HOOK_SECONDS = 6  # after that, it probably has no hooks


def looked(change: Change, looked: Looked) -> None:
    if change.session.status.is_off_screen:
        change.set_sight(
            looked_at=change.now, box=Box.CANNOT_TELL, asks=False, is_blocked=False, is_settled=True
        )
        return
    if looked.mark != change.session.sight.mark:
        is_blocked = change.session.sight.is_blocked and not looked.dialog and _looks_blocked(change, looked)
        change.set_sight(mark=looked.mark, since=change.now, is_settled=False, is_blocked=is_blocked)
        change.set_sight(in_doubt_at=change.now if _expects_hooks(change.session) else 0)
    if looked.dialog and any(answers.may_still_show(one.prompt, looked) for one in change.session.answers):
        change.set_sight(in_doubt_at=change.now)
    change.set_sight(
        looked_at=change.now, box=looked.box, has_dialog=bool(looked.dialog), is_unreadable=False
    )
    change.set_sight(asks=bool(looked.dialog) or (looked.box is Box.HIDDEN and looked.ends_with_a_question))
    seconds = change.now - change.session.sight.since
    answers.looked(change, looked)
    if change.session.typing:  # the box is changing under our own hands
        prompts.looked(change, looked, is_steady=False)
        return
    asides.looked(change, looked)
    if change.session.is_warm and not change.session.traits.always_shows_box and looked.box is Box.HIDDEN:
        note_unheard_work(change)
    is_steady = seconds >= STEADY_SECONDS and change.age(change.session.sight.in_doubt_at) >= DOUBT_SECONDS
    prompts.looked(change, looked, is_steady=is_steady or looked.is_for_the_owner)
    if change.session.blocking:
        _has_a_gate(change)
    elif looked.dialog:
        change.set_sight(is_settled=False)
    elif looked.box is not Box.HIDDEN:
        _at_its_box(change, seconds)
    elif seconds >= (prompts.QUIET_SECONDS if change.owner_at_desk else BLOCKED_SECONDS):
        _stands_still(change, looked)


def _expects_hooks(session: Session) -> bool:
    return session.traits.has_hooks and session.open_turn is not None


def heard_a_hook(change: Change) -> None:
    """At its first, it may still be loading a resumed history, and would drop a paste."""
    session = change.session
    if session.traits.boots_behind_box and not (session.record.session or session.is_warm):
        change.set_sight(since=change.now)


def note_unheard_work(change: Change) -> None:
    if not change.session.unheard:
        change.set(unheard="work", unheard_since=change.now)


def after_a_gate(change: Change) -> None:
    """Its dialog may have outlasted it, or may just be slow to go."""
    if change.session.sight.had_a_gate and not change.session.blocking:
        change.set_sight(had_a_gate=False, asks=False, is_settled=False, since=change.now + FINISHED_SECONDS)


def _has_a_gate(change: Change) -> None:
    session = change.session
    change.set_sight(since=change.now, is_settled=True, had_a_gate=True)
    change.set(is_warm=session.is_warm or not session.traits.warm_up)
    if session.unheard == "command":  # the dialog is what came of it
        change.set(unheard="")


def _at_its_box(change: Change, seconds: float) -> None:
    session = change.session
    is_booting = session.traits.boots_behind_box and not session.record.session
    is_warm = session.is_warm or seconds >= (FIRST_HOOK_SECONDS if is_booting else session.traits.warm_up)
    change.set(is_warm=is_warm)
    change.set_sight(is_blocked=False, is_settled=is_warm, has_shown_box=True)
    if session.unheard and seconds >= FINISHED_SECONDS and session.status.activity is not Activity.WORKING:
        if session.unheard != "work" or not change.owner_at_desk:
            change.tell(WorthALook(agent=session.agent, blocked=False))
        change.set(unheard="", has_worked_unheard=session.has_worked_unheard or session.unheard != "command")


def _stands_still(change: Change, looked: Looked) -> None:
    sight = change.session.sight
    change.set_sight(is_settled=True)
    if not (sight.is_settled or sight.is_blocked) and _looks_blocked(change, looked):
        change.set_sight(is_blocked=True)
        if not change.session.is_in_the_net:
            is_asked_for = change.session.unheard == "command"
            change.tell(WorthALook(agent=change.session.agent, blocked=True, is_asked_for=is_asked_for))
        change.set(unheard="")


def _looks_blocked(change: Change, looked: Looked) -> bool:
    activity = change.session.status.activity
    traits = change.session.traits
    may_rest = activity is Activity.IDLE and (
        traits.reports_dialogs or not change.session.sight.has_shown_box
    )
    if traits.always_shows_box and not may_rest:
        return not looked.is_blank and activity is not Activity.WORKING
    # Otherwise it may just be running a silent tool, or rest at a box that is not recognised.
    return looked.ends_with_a_question
