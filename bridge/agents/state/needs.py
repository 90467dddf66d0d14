"""What a session needs of its drivers, and what stands in the way of text. These only read its state."""

from bridge.agents.state.observations import Activity, Box, Presence, Status
from bridge.agents.state.screen import BLOCKED_SECONDS
from bridge.agents.state.session import Now, Phase, Prompt, Route, Session
from bridge.api.agents import Typed

FRESH_PROMPT_SECONDS = 10
RETRY_LOOK_SECONDS = 4
STILL_SECONDS = 5  # its status and its transcript trail its screen

DIALOG = Typed(result="dialog", why="is waiting for an answer")
UNKNOWN_WAIT = Typed(result="dialog", why="waits for a key at its terminal")
BUSY = Typed(result="busy", why="is still working")
STARTING = Typed(result="busy", why="is still starting")
NO_BOX = Typed(
    result="blocked", why="is not showing its input box. If no key brings that back, it needs the desk"
)
OFF_SCREEN = Typed(result="blocked", why="runs in the background, and its terminal shows something else")
DRAFT = Typed(result="blocked", why="has a draft in its input box")
SUSPENDED = Typed(result="blocked", why="is suspended at the desk")
GONE = Typed(result="gone", why="has ended")


def obstacle_to_text(session: Session) -> Typed | None:
    """By any channel."""
    if session.phase is Phase.ENDED:
        return GONE
    if session.phase is Phase.SUSPENDED:
        return SUSPENDED
    if session.blocking:
        return DIALOG
    has_waited = session.is_in_the_net or (session.traits.reports_dialogs and not session.sight.had_a_gate)
    if session.status.activity is Activity.WAITING and has_waited:
        return UNKNOWN_WAIT
    # Its status may miss a panel, behind which text would wait unseen.
    is_behind_a_panel = session.traits.reports_dialogs and session.phase is Phase.WAITING
    return UNKNOWN_WAIT if is_behind_a_panel else None


def obstacle_to_typing(session: Session) -> Typed | None:
    """As of the last look at its screen."""
    if obstacle := obstacle_to_text(session):
        return obstacle
    if session.status.is_off_screen:
        return OFF_SCREEN
    if session.sight.has_dialog:
        return DIALOG
    if session.phase is Phase.WORKING and not session.traits.queues_text:
        return BUSY
    if session.phase is Phase.STARTING:
        return STARTING
    return {Box.EMPTY: None, Box.DRAFT: DRAFT}.get(session.sight.box, NO_BOX)


def has_come_to_rest(session: Session) -> bool:
    """Though how its turn ended may not have been heard yet."""
    status = session.status
    return status.activity is Activity.IDLE and (not session.open_turn or session.turn_began_by(status.since))


def can_be_stopped(session: Session) -> bool:
    is_caught_at_work = session.phase is Phase.WAITING and session.status.activity is Activity.WAITING
    return session.phase is Phase.WORKING or bool(session.blocking) or is_caught_at_work


def is_taking_an_answer(session: Session) -> bool:
    is_on_its_way = any(prompt.is_being_answered for prompt in session.blocking)
    return is_on_its_way or any(not answer.moved_on_at for answer in session.answers)


def is_in_doubt(session: Session, prompt: Prompt) -> bool:
    """Whether the desk may have answered. Claude takes a hook's late Deny as a stop of what then runs."""
    if session.phase is Phase.SUSPENDED:
        return False
    if prompt.route is Route.HOOK and session.status.activity is Activity.CANNOT_TELL:
        return session.sight.box is Box.EMPTY and not prompt.was_seen
    return prompt.route is Route.HOOK_LOST or (prompt.route is Route.PROTOCOL and bool(prompt.lost_at))


def transcript(session: Session, status: Status) -> bool:
    """Whether its last word is worth reading."""
    if status.activity in (Activity.WORKING, Activity.WAITING):
        return False
    return bool(session.open_turn or session.may_have_missed_a_turn or status != session.status)


def screen(session: Session, output_at: int) -> bool:
    """Whether it is worth a look. `output_at` is when its window last had output, in whole seconds."""
    if session.presence is not Presence.FOREGROUND or not session.has_screen:
        return False
    if any(prompt.route is Route.HOOK_LOST or prompt.is_from_before for prompt in session.blocking):
        return True
    activity, sight = session.status.activity, session.sight
    depends_on_it = (
        session.unheard
        or sight.is_blocked
        or any(prompt.route in (Route.KEYS, Route.INLINE) for prompt in session.prompts)
    )
    if activity is Activity.WORKING and not depends_on_it:
        return False
    return bool(output_at >= int(sight.looked_at) or session.unheard or not sight.is_settled)


def look_for_retries(session: Session, now: float) -> bool:
    """Only its screen tells that its model does not answer."""
    turn = session.open_turn
    if not (turn and session.has_screen and session.phase is Phase.WORKING) or session.story.calls:
        return False
    return abs(now - max(session.sight.looked_at, turn.began_at)) > RETRY_LOOK_SECONDS


def close_watch(session: Session, now: float) -> bool:
    """Whether something is about to happen that only a look or a poll would show."""
    sight = session.sight
    is_changing = not sight.is_settled and now - sight.since < BLOCKED_SECONDS + 1 and screen(session, 0)
    is_unexplained = session.status.activity is Activity.WAITING and not (
        session.blocking or session.has_screen
    )
    return (
        is_changing
        or is_unexplained
        or bool(
            session.waits_since and not session.is_in_the_net and now - session.waits_since < BLOCKED_SECONDS
        )
        or session.phase is Phase.WORKING
        or bool(session.unheard or session.likely_ending or session.replies)
    )


def nothing(session: Session, output_at: int, now: float) -> bool:
    """Whether it rests, so that any change would first show in its pane, or be told by the agent."""
    is_still = session.has_screen and now - output_at > STILL_SECONDS and not screen(session, output_at)
    is_under_way = (
        session.prompts or session.answers or session.announced or session.open_turn or session.typing
    )
    is_elsewhere = session.status.worker is not None
    is_resting = session.phase in (Phase.IDLE, Phase.FAILED) and not close_watch(session, now)
    return is_still and is_resting and not (is_under_way or is_elsewhere or session.record.unread)


def quick_polls(session: Session, now: Now) -> bool:
    """While the desk may answer a prompt whose hook waits. A tap looks for itself, so this is no guard."""
    return any(
        prompt.route is Route.HOOK_LOST
        or prompt.hides_dialog
        or (prompt.route is Route.HOOK and (now.owner_at_desk or now.at - prompt.at < FRESH_PROMPT_SECONDS))
        for prompt in session.prompts
    )
