"""What came of an answer. "Allowed" and "Denied" take evidence, as the desk may have been first."""

from collections.abc import Callable
from dataclasses import replace

from bridge.agents.state import prompts
from bridge.agents.state.change import Change
from bridge.agents.state.effects import SettleAnswer
from bridge.agents.state.observations import Activity, AnswerSent, Box, Looked, Polled, Presence, Replied
from bridge.agents.state.session import Prompt, Route, SentAnswer
from bridge.api.values import Outcome, State

CONTRADICTION_SECONDS = 0.3  # within which a transcript or a hook shows that the desk said otherwise
PATIENCE_SECONDS = 5

DONE = Outcome(state=State.DONE)
ALLOWED_FIRST = Outcome(state=State.REFUSED, words="It was allowed at the desk first, and has run.")
DENIED_FIRST = Outcome(state=State.REFUSED, words="It was denied at the desk first, and has not run.")
ANSWERED_FIRST = Outcome(state=State.REFUSED, words="It was answered at the desk first.")
STILL_WAITS = Outcome(
    state=State.UNKNOWN, words="The answer was sent, but the agent still waits: see /screen."
)
ENDED = Outcome(state=State.UNKNOWN, words="The agent ended just then.")
NO_SIGN = Outcome(state=State.UNKNOWN, words="The desk may have answered first: see /screen.")


def sent(change: Change, sent: AnswerSent) -> None:
    if any(answer.sent.gate == sent.gate for answer in change.session.answers):
        return
    if prompt := change.session.prompt(sent.gate):
        prompts.forget(change, sent.gate)
        if not sent.permits:
            change.set(denied_at=change.now)
        if sent.permits and not change.session.open_turn:
            change.set(answered_at_rest_at=change.now)
        answer = SentAnswer(prompt, sent, change.now, moved_on_at=change.now if prompt.is_over else 0)
        change.set(answers=(*change.session.answers, answer))
    else:
        change.effects.append(SettleAnswer(sent.gate, NO_SIGN))


def _revise(change: Change, revised: Callable[[SentAnswer], SentAnswer]) -> None:
    if change.session.answers:
        change.set(answers=tuple(map(revised, change.session.answers)))


def _moved_on(answer: SentAnswer, now: float) -> SentAnswer:
    return answer if answer.moved_on_at else replace(answer, moved_on_at=now)


def call_ended(change: Change, call: str, ran: bool | None) -> None:
    def revised(answer: SentAnswer) -> SentAnswer:
        if answer.prompt.call != call:
            return answer
        answer = _moved_on(answer, change.now)
        if answer.ran is not None:
            return answer
        # Only where a hook carries answers does this event itself mean that the call ran.
        return replace(answer, ran=True if answer.prompt.route is Route.HOOK else ran)

    _revise(change, revised)


def hook_left(change: Change, gate: str, took_answer: bool) -> None:
    """With no dialog at the desk, nothing can have been first."""

    def revised(answer: SentAnswer) -> SentAnswer:
        if answer.sent.gate == gate and answer.prompt.hides_dialog and took_answer:
            return replace(_moved_on(answer, change.now), ran=answer.sent.permits)
        return answer

    _revise(change, revised)


def no_longer_asked(change: Change, call: str) -> None:
    _revise(change, lambda answer: _moved_on(answer, change.now) if answer.prompt.call == call else answer)


def turn_ended(change: Change, replied: Replied) -> None:
    def revised(answer: SentAnswer) -> SentAnswer:
        if answer.prompt.outlives_turn:
            return answer
        was_interrupted = replied.how == "interrupted"
        return replace(_moved_on(answer, change.now), has_stopped=True, was_interrupted=was_interrupted)

    _revise(change, revised)


def polled(change: Change, polled: Polled) -> None:
    def revised(answer: SentAnswer) -> SentAnswer:
        if polled.presence is Presence.GONE:  # the answer may have been to quit
            return replace(_moved_on(answer, change.now), has_stopped=True)
        for result in polled.results:
            if result.call == answer.prompt.call and result.ran is None:
                answer = replace(answer, has_witness=True)
            elif result.call == answer.prompt.call and result.at >= answer.prompt.at:
                answer = replace(_moved_on(answer, change.now), ran=result.ran, by_desk=result.by_desk)
        status = polled.status
        if answer.prompt.route is not Route.HOOK or status.activity is Activity.CANNOT_TELL:
            return answer
        if status.activity is Activity.WAITING and status.since <= answer.at:
            return answer
        is_idle = status.activity is Activity.IDLE
        return replace(_moved_on(answer, change.now), has_stopped=is_idle, has_witness=True)

    _revise(change, revised)


def looked(change: Change, looked: Looked) -> None:
    # A key that the terminal only echoed spoils the dialog, and answers nothing.
    says_it_waits = (
        change.session.traits.reports_dialogs and change.session.status.activity is Activity.WAITING
    )
    is_garbled = says_it_waits and looked.box is Box.HIDDEN and not (looked.dialog or looked.fittings)

    def revised(answer: SentAnswer) -> SentAnswer:
        return (
            answer if is_garbled or may_still_show(answer.prompt, looked) else _moved_on(answer, change.now)
        )

    _revise(change, revised)


def may_still_show(prompt: Prompt, looked: Looked) -> bool:
    if prompt.route is Route.HOOK:
        return looked.box is not Box.EMPTY or not prompt.was_seen
    return prompt.route is Route.PROTOCOL or prompts.is_shown(prompt, looked)


def settle(change: Change) -> None:
    for answer in change.session.answers:
        if outcome := _outcome(change, answer):
            change.set(answers=tuple(other for other in change.session.answers if other is not answer))
            change.effects.append(SettleAnswer(answer.sent.gate, outcome))


def _outcome(change: Change, answer: SentAnswer) -> Outcome | None:
    is_uncontradicted = bool(answer.moved_on_at) and change.age(answer.moved_on_at) >= CONTRADICTION_SECONDS
    if change.session.presence is Presence.GONE:
        is_uncontradicted = True
    if answer.ran is not None and answer.ran != answer.sent.permits:
        return ALLOWED_FIRST if answer.ran else DENIED_FIRST
    if answer.by_desk and answer.prompt.route is Route.HOOK and not answer.sent.is_plain:
        return ANSWERED_FIRST
    if answer.ran is not None and (answer.sent.is_plain or is_uncontradicted):
        return DONE
    if is_uncontradicted and _behaves_as_told(answer):
        return DONE
    if change.age(answer.at) > PATIENCE_SECONDS or change.session.presence is Presence.GONE:
        return NO_SIGN if answer.moved_on_at else STILL_WAITS
    return None


def _behaves_as_told(answer: SentAnswer) -> bool:
    if answer.prompt.route is Route.HOOK:  # an agent ignores a hook that comes second, and does not say so
        if answer.sent.permits:
            return answer.has_witness and not answer.has_stopped
        return answer.was_interrupted
    is_an_approval = any(
        choice.takes_reason for choice in answer.prompt.ask.choices
    )  # whose plain Deny stops
    if answer.prompt.route is Route.PROTOCOL and is_an_approval and not answer.sent.permits:
        return answer.was_interrupted
    # A key goes in only while its dialog shows, and a response only while its request is open.
    return not (answer.sent.permits and answer.was_interrupted)
