"""The one function that changes a session."""

from dataclasses import asdict
from itertools import takewhile
from typing import Literal, assert_never

from bridge.agents.state import (
    answers,
    asides,
    entries,
    limits,
    net,
    prompts,
    requests,
    screen,
    screenless,
    story,
    telling,
    turns,
)
from bridge.agents.state import observations as seen
from bridge.agents.state.change import Change
from bridge.agents.state.effects import Effect, SettleAnswer, Tell
from bridge.agents.state.observations import Activity, Observation, Presence, Status
from bridge.agents.state.session import Now, Phase, Session, phase_of
from bridge.api.machine import AgentChanged, AgentEnded, TurnEnded

Shown = Literal["idle", "working", "waiting", "suspended", "unknown"]
_SHOWN: dict[Phase, Shown] = {
    Phase.STARTING: "idle",
    Phase.IDLE: "idle",
    Phase.FAILED: "idle",
    Phase.WORKING: "working",
    Phase.WAITING: "waiting",
    Phase.SUSPENDED: "suspended",
}


def _shown(session: Session) -> Shown:
    """While a known process cannot be read, its last state stands."""
    return _SHOWN.get(session.phase, session.agent.state if session.record.pid else "unknown")


def step(session: Session, observation: Observation, now: Now) -> tuple[Session, list[Effect]]:
    if session.phase is Phase.ENDED:
        if isinstance(observation, seen.AnswerSent):
            return session, [SettleAnswer(observation.gate, answers.ENDED)]
        return session, []
    change = Change(session, now)
    _take_in(change, observation)
    answers.settle(change)
    screen.after_a_gate(change)
    net.check(change)
    phase = phase_of(change.session, now.at)
    if phase is not change.session.phase:
        change.set(phase=phase)
    agent = change.session.agent
    if _shown(change.session) != agent.state:
        change.store(agent=agent.but(state=_shown(change.session), since=now.at))
    if change.session.agent != session.agent and phase is not Phase.ENDED:
        change.effects.insert(0, Tell(AgentChanged(agent=change.session.agent)))
    return change.session, change.effects


def _take_in(change: Change, observation: Observation) -> None:
    match observation:
        case seen.Polled():
            _polled(change, observation)
        case seen.Looked():
            screen.looked(change, observation)
            limits.is_retrying(change, observation.is_retrying)
        case seen.CouldNotLook():
            change.set_sight(is_unreadable=True)
        case seen.Identified(session_id, transcript):
            if change.session.record.session not in ("", session_id):
                limits.session_is_used(change)
                change.set(story=story.Story())
            screen.heard_a_hook(change)
            change.store(session=session_id, transcript=transcript)
            change.set(cut_off_at=0)
        case seen.Assigned():
            change.store(story=observation.story)
        case seen.Submitted():
            turns.begin(change, observation)
        case seen.Asked():
            answers.no_longer_asked(change, observation.call)
            prompts.asked(change, observation)
        case seen.Announced():
            answers.no_longer_asked(change, observation.call)
            if change.session.has_screen:
                prompts.announced(change, observation)
            else:
                screenless.announced(change, observation)
        case seen.AskedForLater(ask):
            change.store(for_later=tuple(dict.fromkeys((*change.session.record.for_later, ask))))
        case seen.CallBlocked():
            asides.call_blocked(change, observation)
        case seen.CallEnded(call, doing, ran):
            answers.call_ended(change, call, ran)
            prompts.call_is_over(change, call)
            turns.count_step(change, doing)
        case seen.Replied():
            change.set(status=Status())  # what was read before is out of date
            if observation.may_go_on:
                turns.note_reply(change, observation.text)
            else:
                turns.end(change, observation)
        case seen.Narrated(news):
            _narrated(change, news)
        case seen.Recalled(endings):
            turns.recalled(change, endings)
        case seen.HookLeft(gate, took_answer):
            answers.hook_left(change, gate, took_answer)
            prompts.hook_left(change, gate)
        case seen.HookBack(gate):
            screenless.hook_back(change, gate)
        case seen.Requested():
            requests.requested(change, observation)
        case seen.Resolved(call, was_allowed):
            answers.call_ended(change, call, was_allowed)
            if was_allowed is False:
                requests.refused(change, call)
            prompts.call_is_over(change, call)
        case seen.ChannelLost(told_of_turns):
            requests.channel_lost(change, told_of_turns)
        case seen.TurnOver(replied):
            turns.over(change, replied)
        case seen.CommandAnswered(text):
            change.tell(TurnEnded(agent=change.session.agent, turn="", reply=text))
        case seen.Measured(usage):
            change.set(has_a_meter=True)
            limits.measured(change, usage)
        case seen.Retrying():
            limits.is_retrying(change, True)
        case seen.ContinueAt():
            limits.continue_at(change, observation)
        case seen.ReviewReady(event):
            telling.reviewed(change, event)
        case seen.Reached():
            change.store(agent=change.session.agent.but(**asdict(observation)))
        case seen.LetGo():
            _end(change, f"gonogo no longer follows {change.session.agent.name}.", may_run_on=True)
        case seen.Stopping():
            change.set(stopping_at=change.now)
            change.store(continue_at=0)
        case seen.Typing(text):
            change.set(
                typing=text,
                last_typed=text or change.session.last_typed,
                has_receipt=False,
                typed_at=change.now,
            )
            change.set_sight(is_blocked=False, is_settled=False, since=change.now)
            turns.expect(change, text)
        case seen.TookText(text):
            _took_text(change, text)
        case seen.NoReceipt():
            change.store(session="")  # its hooks may be gone; until one comes, the screen tells
        case seen.Answering(gate):
            prompts.update(change, gate, is_being_answered=True)
        case seen.AnswerSent():
            answers.sent(change, observation)
        case seen.AnswerAbandoned(gate):
            prompts.forget(change, gate)  # if its dialog stays, that gets a new card
        case seen.Restarted(gates):
            change.set(may_have_missed_a_turn=True)
            for gate_left_open in gates:
                prompts.left_open(change, gate_left_open)
        case seen.Unpaired():
            telling.mark_as_read(change)
            change.store(continue_at=0, to_tell=())
            turn = change.session.record.turn
            change.store(turn=turn and turn.but(prompt=""), agent=change.session.agent.but(task=""))
        case _:
            assert_never(observation)


def _polled(change: Change, polled: seen.Polled) -> None:
    if (polled.presence, polled.status) != (change.session.presence, change.session.status):
        change.set(presence=polled.presence, status=polled.status, may_have_missed_a_turn=True)
    answers.polled(change, polled)
    if polled.presence is Presence.GONE:
        _ended(change, polled)
        return
    session, activity = change.session, polled.status.activity
    if session.traits.reports_dialogs and activity is not Activity.CANNOT_TELL and not session.is_warm:
        change.set(is_warm=True)
    is_unheard = activity is Activity.WORKING and not session.record.session
    if is_unheard and change.session.is_warm and session.has_screen:
        screen.note_unheard_work(change)
    prompts.polled(change, polled)
    requests.polled(change)
    if not session.has_screen:
        screenless.polled(change, polled)
    if session.replies:
        turns.end_if_at_rest(change, polled)
    elif session.open_turn or session.may_have_missed_a_turn or polled.ending:
        turns.polled(change, polled)
    telling.progress_if_due(change)
    if not change.owner_at_desk:
        telling.send_unread(change)


def _narrated(change: Change, news: tuple[entries.Entry, ...]) -> None:
    change.set(story=story.told(change.session.story, news))
    telling.expect_progress(change)
    if any(isinstance(entry, entries.Said | entries.Called) for entry in news):
        limits.is_retrying(change, False)
    # What came before this turn is read along with it, and may hold a compaction that was asked for.
    of_this_turn = takewhile(lambda entry: entry != entries.Began(), reversed(news))
    if entries.Compacted() in of_this_turn and change.session.open_turn:
        limits.compacted(change)


def _took_text(change: Change, text: str) -> None:
    if not change.session.has_receipt:  # should one still come, its turn counts as begun from the phone
        change.set(unheard="command" if text.startswith("/") else "message", unheard_since=change.now)
    if not change.session.traits.has_hooks:
        turns.set_task(change, text)


def _ended(change: Change, polled: seen.Polled) -> None:
    why = f"{change.session.agent.name} has ended."
    prompts.close(change, change.session.prompts, why)
    change.store(for_later=())
    if change.session.replies:
        turns.end_at_last_reply(change)
    elif polled.ending and turns.is_news(change.session, polled.ending):
        turns.end(change, polled.ending)
    if not change.owner_at_desk:
        telling.send_unread(change)
    _end(change, why)


def _end(change: Change, why: str, may_run_on: bool = False) -> None:
    prompts.close(change, change.session.prompts, why)
    change.set(presence=Presence.GONE, prompts=(), announced=())
    telling.mark_as_read(change)
    change.store(turn=None, for_later=(), ended_at=change.now)
    is_no_news = change.owner_at_desk or may_run_on
    change.tell(AgentEnded(agent=change.session.agent, at_desk=is_no_news, may_run_on=may_run_on))
