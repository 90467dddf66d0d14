"""Prompts that come, and are answered, by an agent's own protocol."""

from dataclasses import replace

from bridge.agents.state import prompts, turns
from bridge.agents.state.change import Change
from bridge.agents.state.observations import Activity, Replied, Requested
from bridge.agents.state.session import Prompt, Route

CUT_OFF = "The way to it broke in the middle of a turn, which may or may not go on."
RETURN_SECONDS = 3  # for a channel to be back, and to bring its open requests again


def requested(change: Change, requested: Requested) -> None:
    session = change.session

    def is_it(prompt: Prompt) -> bool:
        return (prompt.call, prompt.ask.fingerprint) == (requested.call, requested.ask.fingerprint)

    if any(is_it(answer.prompt) for answer in session.answers):
        return
    if known := next(filter(is_it, session.prompts), None):
        prompts.update(change, known.gate, lost_at=0, is_from_before=False)
        return
    # An old card never answers a new request.
    prompts.close(change, (one for one in session.prompts if one.call == requested.call), prompts.DISPLACED)
    # Until now only the screen or a hook could tell of this dialog.
    prompts.close(
        change, (one for one in session.blocking if one.route is not Route.PROTOCOL), prompts.DISPLACED
    )
    prompt = Prompt(change.new_id(), requested.ask, change.now, Route.PROTOCOL, requested.call)
    prompts.open_prompt(change, replace(prompt, outlives_turn=requested.outlives_turn))


def refused(change: Change, call: str) -> None:
    """One Deny may take the agent's other open requests with it."""
    if change.age(change.session.denied_at) < prompts.STOP_SECONDS:
        others = (prompt for prompt in change.session.prompts if prompt.call == call)
        prompts.close(change, others, "It was refused along with the one that you denied.")


def channel_lost(change: Change, told_of_turns: bool) -> None:
    if told_of_turns and change.session.open_turn:
        change.set(cut_off_at=change.now)
    for prompt in change.session.prompts:
        if prompt.route is Route.PROTOCOL and not prompt.lost_at:
            prompts.update(change, prompt.gate, lost_at=change.now)


def polled(change: Change) -> None:
    for prompt in change.session.prompts:
        if prompt.route is Route.PROTOCOL and prompt.lost_at and change.age(prompt.lost_at) > RETURN_SECONDS:
            prompts.close(
                change, [prompt], prompts.RESTARTED if prompt.is_from_before else prompts.NOT_LISTENING
            )
    session = change.session
    if session.cut_off_at and change.age(session.cut_off_at) > RETURN_SECONDS:
        change.set(cut_off_at=0)
        if session.open_turn and session.status.activity is Activity.CANNOT_TELL:
            change.store(turn=session.open_turn.but(prompt=""))  # to try it again might do it twice
            turns.end(change, Replied(CUT_OFF, "failed"))
