"""The one function that changes a session."""

from typing import Literal, assert_never

from bridge.agents.state import answers, prompts, screen, turns
from bridge.agents.state import observations as seen
from bridge.agents.state.change import Change
from bridge.agents.state.effects import Effect, SettleAnswer, Tell
from bridge.agents.state.observations import Activity, Observation, Presence, Status
from bridge.agents.state.session import Now, Phase, Session, phase_of
from bridge.api.machine import AgentChanged, AgentEnded

# The chat and `gonogo status --json` know four states. In any other phase, the last one stands.
_SHOWN: dict[Phase, Literal["idle", "working", "waiting", "suspended"]] = {
    Phase.STARTING: "idle",
    Phase.IDLE: "idle",
    Phase.FAILED: "idle",
    Phase.WORKING: "working",
    Phase.WAITING: "waiting",
    Phase.SUSPENDED: "suspended",
}


def step(session: Session, observation: Observation, now: Now) -> tuple[Session, list[Effect]]:
    if session.phase is Phase.ENDED:
        if isinstance(observation, seen.AnswerSent):
            return session, [SettleAnswer(observation.gate, answers.ENDED)]
        return session, []
    change = Change(session, now)
    _take_in(change, observation)
    answers.settle(change)
    screen.after_a_gate(change)
    phase = phase_of(change.session, now.at)
    if phase is not change.session.phase:
        change.set(phase=phase)
    agent = change.session.agent
    if _SHOWN.get(phase, agent.state) != agent.state:
        change.store(agent=agent.but(state=_SHOWN[phase], since=now.at))
    if change.session.agent != session.agent and phase is not Phase.ENDED:
        change.effects.insert(0, Tell(AgentChanged(agent=change.session.agent)))
    return change.session, change.effects


def _take_in(change: Change, observation: Observation) -> None:
    match observation:
        case seen.Polled():
            _polled(change, observation)
        case seen.Looked():
            screen.looked(change, observation)
        case seen.CouldNotLook():
            change.set_sight(is_unreadable=True)
        case seen.Identified(session_id, transcript):
            change.store(session=session_id, transcript=transcript)
        case seen.Submitted(text):
            turns.begin(change, text)
        case seen.Asked():
            answers.asked_again(change, observation.call)
            prompts.asked(change, observation)
        case seen.Announced():
            answers.asked_again(change, observation.call)
            prompts.announced(change, observation)
        case seen.AskedForLater(ask):
            change.store(for_later=tuple(dict.fromkeys((*change.session.record.for_later, ask))))
        case seen.CallEnded(call, doing):
            answers.call_ended(change, call)
            prompts.call_is_over(change, call)
            turns.count_step(change, doing)
        case seen.Replied():
            change.set(status=Status())  # what was read before is out of date
            turns.end(change, observation)
        case seen.Recalled(endings):
            turns.recalled(change, endings)
        case seen.HookLeft(gate):
            prompts.hook_left(change, gate)
        case seen.Typing(text):
            change.set(typing=text, has_receipt=False)
            change.set_sight(is_blocked=False, is_settled=False, since=change.now)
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
    if activity is Activity.WORKING and change.session.is_warm and not session.record.session:
        screen.note_unheard_work(change)
    prompts.polled(change, polled)
    if session.open_turn or session.may_have_missed_a_turn or polled.ending:
        turns.polled(change, polled)
    turns.tell_progress(change)


def _took_text(change: Change, text: str) -> None:
    if not change.session.has_receipt:  # should one still come, its turn counts as begun from the phone
        change.set(unheard="command" if text.startswith("/") else "message", unheard_since=change.now)
    if not change.session.traits.has_hooks:
        turns.set_task(change, text)


def _ended(change: Change, polled: seen.Polled) -> None:
    agent = change.session.agent
    prompts.close(change, change.session.prompts, f"{agent.name} has ended.")
    change.store(for_later=())
    if polled.ending and turns.is_news(change.session, polled.ending):
        turns.end(change, polled.ending)
    change.set(prompts=(), announced=())
    change.store(turn=None, for_later=(), ended_at=change.now)
    change.tell(AgentEnded(agent=agent, at_desk=change.owner_at_desk))
