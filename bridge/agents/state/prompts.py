"""When a prompt opens, and when it is over. The phone and the desk race, and the first answer wins."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bridge.agents.state.change import Change
from bridge.agents.state.effects import CloseGate, NarrowGate, OpenGate, ReleaseHook
from bridge.agents.state.observations import (
    Activity,
    Announced,
    Asked,
    AskedForLater,
    Box,
    Fitting,
    LeftOpen,
    Looked,
    Polled,
    Requested,
    Status,
)
from bridge.agents.state.session import Prompt, Route, Session
from bridge.api.values import Ask

AT_THE_DESK = "Answered at the desk."
NOT_LISTENING = "The agent stopped listening to the phone. If this is still open, it gets a new card."
RESTARTED = "gonogo restarted. If this is still open, it gets a new card."
DISPLACED = "Another prompt took its place. If this one comes back, it gets a new card."
NO_LONGER_ASKED = "It no longer asks this."
STOPPED = "You stopped the turn."
ONLY_YES_OR_NO = "so from here this takes only a plain yes or no."

QUIET_SECONDS = 30  # for which the desk has a prompt to itself
STATUS_SECONDS = 0.25  # an agent's status trails its hook by some 30 ms; what it reports later is news
DRAWN_SECONDS = 2  # a dialog may be drawn 600 ms after its hook
SWAP_SECONDS = 2  # Gemini shows the first of its parallel calls to be ready, then puts them in order
LATE_SECONDS = 3  # a hook that is later than this after its dialog has given up
PERSON_SECONDS = 0.5
STOP_SECONDS = 5
MOST_ANNOUNCED = 100


def open_prompt(change: Change, prompt: Prompt) -> None:
    change.set(prompts=(*change.session.prompts, prompt))
    ask, story = _signed(change, prompt.ask), change.session.story
    is_its_own_call = prompt.call and not prompt.outlives_turn
    is_behind = prompt.route is Route.HOOK and story.calls and not story.has_the_call(prompt.ask)
    if is_its_own_call and change.session.open_turn and not is_behind:
        words = story.words_for_a_card()
        ask = ask.but(words=words, note=prompt.ask.note if words else ask.note)  # they say more than its task
        change.set(
            story=replace(
                story, shown=story.shown | {one.text for one in story.said if one.text.strip() in words}
            )
        )
    is_for_later = prompt.route is Route.MESSAGE
    request = prompt.call if prompt.route is Route.PROTOCOL else ""
    change.effects.append(
        OpenGate(prompt.gate, ask, prompt.hook_input, prompt.occurrence, is_for_later, request)
    )


def _signed(change: Change, ask: Ask) -> Ask:
    agent = change.session.agent
    return ask.but(
        who=agent.name,
        agent=agent.id,
        folder=ask.folder or change.session.record.folder,
        files=tuple(path.removeprefix(f"{change.session.record.folder}/") for path in ask.files),
        is_asked_for=change.session.unheard == "command" and not change.session.open_turn,
        is_folder_a_guess=not ask.folder,
        has_screen=change.session.has_screen,
        note=agent.with_task(ask.note),
        quiet_until=change.now + QUIET_SECONDS if change.owner_at_desk else 0,
    )


def forget(change: Change, gate: str) -> None:
    change.set(prompts=tuple(prompt for prompt in change.session.prompts if prompt.gate != gate))


def close(change: Change, prompts: Iterable[Prompt], why: str) -> None:
    for prompt in list(prompts):
        if prompt.is_being_answered:
            update(change, prompt.gate, is_over=True)
            continue
        forget(change, prompt.gate)
        cause = _why_it_has_gone(change, prompt) if why == AT_THE_DESK else why
        change.effects.append(CloseGate(prompt.gate, cause))
        if cause == AT_THE_DESK and _took_a_person(change, prompt):
            change.see_the_owner()


def _why_it_has_gone(change: Change, prompt: Prompt) -> str:
    stopping_at = change.session.stopping_at
    if prompt.at < stopping_at and change.age(stopping_at) < STOP_SECONDS:
        return STOPPED
    return AT_THE_DESK if change.session.traits.has_a_desk else NO_LONGER_ASKED


def _took_a_person(change: Change, prompt: Prompt) -> bool:
    """Another tool's hook answers at once, and a Deny from the phone takes other prompts with it."""
    could_be_seen = prompt.route is not Route.MESSAGE and not (prompt.hides_dialog or prompt.is_from_before)
    return could_be_seen and change.age(prompt.at) > PERSON_SECONDS and not change.session.answers


def update(change: Change, gate: str, **fields: Any) -> None:
    prompts = change.session.prompts
    change.set(prompts=tuple(replace(one, **fields) if one.gate == gate else one for one in prompts))


def _unanswered(session: Session) -> list[Prompt]:
    return [prompt for prompt in session.blocking if not prompt.is_being_answered]


def asked(change: Change, asked: Asked) -> None:
    if change.session.prompt(asked.gate):
        return
    call_is_over(change, asked.call)  # it would not ask again while the same question stood
    # An older one is of another dialog, behind which this one waits.
    close(change, (one for one in _only_seen(change) if change.age(one.at) < LATE_SECONDS), DISPLACED)
    prompt = Prompt(asked.gate, asked.ask, change.now, Route.HOOK, asked.call, asked.hook_input)
    open_prompt(change, replace(prompt, takes_keys=asked.takes_keys))


def _only_seen(change: Change) -> list[Prompt]:
    """Those that no hook has told of so far."""
    return [one for one in _unanswered(change.session) if one.route is Route.KEYS and not one.hook_input]


def announced(change: Change, announced: Announced) -> None:
    call_is_over(change, announced.call)  # an old card never answers a new prompt
    change.set(announced=(*change.session.announced, announced)[-MOST_ANNOUNCED:])
    if announced.gate:
        change.effects.append(ReleaseHook(announced.gate))


def call_is_over(change: Change, call: str) -> None:
    change.set(announced=tuple(one for one in change.session.announced if one.call != call))
    close(change, (prompt for prompt in change.session.blocking if prompt.call == call), AT_THE_DESK)


def turn_is_over(change: Change) -> None:
    """Sub-agents outlive it, and so may a dialog that no hook spoke of."""
    change.set(announced=tuple(one for one in change.session.announced if one.outlives_turn))
    close(change, (prompt for prompt in change.session.prompts if not prompt.outlives_turn), AT_THE_DESK)


def hook_left(change: Change, gate: str) -> None:
    """A "No" at the desk ends a hook. So does its time-out, and a bridge that is slow to take it."""
    prompt = change.session.prompt(gate)
    if prompt and prompt.route is Route.HOOK:
        update(change, gate, route=Route.HOOK_LOST, lost_at=change.now)


def left_open(change: Change, old: LeftOpen) -> None:
    """Hooks exit with the bridge. A key can still answer a dialog that has provably stood since."""
    prompt = Prompt(old.gate, old.ask, old.at, Route.KEYS, occurrence=old.occurrence, is_from_before=True)
    match old.told:
        case Asked(call, _, hook_input, takes_keys):
            prompt = replace(prompt, route=Route.HOOK_LOST, call=call, hook_input=hook_input)
            prompt = replace(prompt, takes_keys=takes_keys)
        case Announced(call, hook_input, outlives_turn):
            prompt = replace(prompt, call=call, hook_input=hook_input, outlives_turn=outlives_turn)
        case Requested(call):
            prompt = replace(prompt, route=Route.PROTOCOL, call=call, lost_at=change.now)
        case AskedForLater():
            prompt = replace(prompt, route=Route.MESSAGE, outlives_turn=not old.ask.questions)
        case None:
            prompt = replace(prompt, outlives_turn=True)
    if not change.session.has_screen and prompt.route in (Route.KEYS, Route.HOOK_LOST):
        prompt = replace(prompt, route=Route.HOOK_LOST if old.ask.choices else Route.DESK, lost_at=change.now)
        prompt = replace(prompt, hides_dialog=prompt.outlives_turn and bool(old.ask.choices))
    if not change.session.prompt(old.gate):
        change.set(prompts=(*change.session.prompts, prompt))


def polled(change: Change, polled: Polled) -> None:
    """After a "Yes" at the desk the hook is left running and nothing is sent, so the status has to tell."""
    status = polled.status
    for prompt in _unanswered(change.session):
        has_result = any(result.call == prompt.call and result.at >= prompt.at for result in polled.results)
        if has_result or _status_has_moved_on(change, prompt):
            close(change, [prompt], RESTARTED if prompt.is_from_before else AT_THE_DESK)
        elif prompt.route is Route.HOOK_LOST and prompt.is_from_before and change.session.has_screen:
            has_stood = status.activity is Activity.WAITING and status.since < prompt.at + 2 * STATUS_SECONDS
            if not (has_stood and prompt.takes_keys):
                close(change, [prompt], RESTARTED)
        elif status.activity is Activity.WAITING and not prompt.was_seen:
            update(change, prompt.gate, was_seen=True)


def _status_has_moved_on(change: Change, prompt: Prompt) -> bool:
    status = change.session.status
    tells_of_it = change.session.traits.reports_dialogs or prompt.route is Route.DESK
    if status.activity in (Activity.WAITING, Activity.CANNOT_TELL) or not tells_of_it or prompt.hides_dialog:
        return False
    return has_moved_on_since(status, prompt.at) or prompt.was_seen or change.age(prompt.at) > DRAWN_SECONDS


def has_moved_on_since(status: Status, asked_at: float) -> bool:
    return status.activity in (Activity.WORKING, Activity.IDLE) and status.since > asked_at + STATUS_SECONDS


def fitting(prompt: Prompt, looked: Looked) -> Fitting | None:
    """If another call looks alike on the screen but asks something else, the dialog may be that one's."""
    if any(other.ask.fingerprint != prompt.ask.fingerprint for other in looked.fittings):
        return None
    return next((one for one in looked.fittings if one.call == prompt.call), None)


def is_shown(prompt: Prompt, looked: Looked) -> bool:
    if prompt.route is Route.INLINE:
        return looked.inline is not None and looked.inline.fingerprint == prompt.ask.fingerprint
    if not prompt.hook_input:
        return looked.dialog is not None and looked.mark == prompt.occurrence
    fits = fitting(prompt, looked)
    return fits is not None and fits.queued >= prompt.queued  # a shorter queue has the next one in front


def looked(change: Change, looked: Looked, is_steady: bool) -> None:
    """Makes the gates match the screen."""
    if any(prompt.is_being_answered for prompt in change.session.blocking):
        return
    for prompt in change.session.blocking:
        if change.session.prompt(prompt.gate) is None:
            continue
        if prompt.route is Route.KEYS:
            _check_dialog(change, prompt, looked)
        elif prompt.route is Route.HOOK_LOST:
            _fall_back_to_keys(change, prompt, looked)
        elif prompt.route is Route.HOOK and change.session.status.activity is Activity.CANNOT_TELL:
            _check_with_no_status(change, prompt, looked)
    session = change.session
    is_answered = any(not one.moved_on_at and is_shown(one.prompt, looked) for one in session.answers)
    is_answered |= any(one.prompt.route is Route.PROTOCOL for one in session.answers)
    if is_answered or any(prompt.route is Route.KEYS for prompt in session.blocking):
        return
    if not _open_announced(change, looked) and looked.dialog and is_steady and not session.blocking:
        prompt = Prompt(change.new_id(), looked.dialog, change.now, Route.KEYS, occurrence=looked.mark)
        open_prompt(change, replace(prompt, outlives_turn=True))


def _check_dialog(change: Change, prompt: Prompt, looked: Looked) -> None:
    # What its hook told may fit a later dialog too, and must not describe that one.
    if prompt.is_from_before and not (looked.mark == prompt.occurrence and is_shown(prompt, looked)):
        close(change, [prompt], RESTARTED)
    elif is_shown(prompt, looked):
        fits = fitting(prompt, looked)
        update(change, prompt.gate, is_from_before=False, queued=fits.queued if fits else 0)
    elif _only_its_surroundings_moved(change, prompt, looked):
        update(change, prompt.gate, occurrence=looked.mark)
    elif _was_pushed_aside(change, prompt, looked):
        close(change, [prompt], DISPLACED)
        again = Announced(prompt.call, prompt.hook_input, prompt.outlives_turn)
        change.set(announced=(*change.session.announced, again))
    else:
        close(change, [prompt], AT_THE_DESK)


def _only_its_surroundings_moved(change: Change, prompt: Prompt, looked: Looked) -> bool:
    status = change.session.status
    has_waited_since = status.activity is Activity.WAITING and 0 < status.since <= prompt.at
    is_the_same = looked.dialog is not None and looked.dialog.fingerprint == prompt.ask.fingerprint
    return has_waited_since and is_the_same and not prompt.hook_input


def _was_pushed_aside(change: Change, prompt: Prompt, looked: Looked) -> bool:
    others = [one for one in looked.fittings if one.ask.fingerprint != prompt.ask.fingerprint]
    return bool(prompt.hook_input and others) and change.now - prompt.at < SWAP_SECONDS


def _fall_back_to_keys(change: Change, prompt: Prompt, looked: Looked) -> None:
    if change.age(prompt.lost_at) < STATUS_SECONDS:
        return  # a "No" at the desk may be about to show
    if fits := fitting(prompt, looked):
        close(change, _only_seen(change), DISPLACED)
        cause = "gonogo restarted" if prompt.is_from_before else "It has stopped listening to the phone"
        update(change, prompt.gate, route=Route.KEYS, ask=fits.ask, is_from_before=False, found_at=change.now)
        change.effects.append(NarrowGate(prompt.gate, fits.ask.but(warning=f"{cause}, {ONLY_YES_OR_NO}")))
    elif not prompt.takes_keys or change.age(prompt.at) > DRAWN_SECONDS:
        is_over = looked.box is Box.EMPTY and change.session.status.activity is not Activity.WAITING
        close(change, [prompt], AT_THE_DESK if is_over else NOT_LISTENING)


def _check_with_no_status(change: Change, prompt: Prompt, looked: Looked) -> None:
    if looked.box is Box.HIDDEN or fitting(prompt, looked):
        update(change, prompt.gate, was_seen=True)
    elif looked.box is Box.EMPTY and (prompt.was_seen or change.age(prompt.at) > DRAWN_SECONDS):
        close(change, [prompt], AT_THE_DESK)


def _open_announced(change: Change, looked: Looked) -> bool:
    fits = {one.call: one for one in looked.fittings}
    candidates = [one for one in change.session.announced if one.call in fits]
    # Two calls may look alike once the pane has cut them short, and then only the screen is sure.
    if len({fits[one.call].ask.fingerprint for one in candidates}) != 1:
        return False
    # Sub-agents queue in the order in which they asked. Any other call that came earlier was never shown.
    chosen = candidates[0] if candidates[0].outlives_turn else candidates[-1]
    change.set(announced=tuple(one for one in change.session.announced if one != chosen))
    fit = fits[chosen.call]
    prompt = Prompt(
        change.new_id(), fit.ask, change.now, Route.KEYS, chosen.call, chosen.hook_input, looked.mark
    )
    open_prompt(change, replace(prompt, outlives_turn=chosen.outlives_turn, queued=fit.queued))
    return True
