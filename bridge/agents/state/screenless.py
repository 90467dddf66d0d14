"""Prompts of a session outside tmux. No key can answer one, so the phone may only be able to tell of it."""

from dataclasses import replace

from bridge.agents.state import prompts
from bridge.agents.state.change import Change
from bridge.agents.state.effects import NarrowGate, ReleaseHook
from bridge.agents.state.observations import Activity, Announced, Polled
from bridge.agents.state.requests import RETURN_SECONDS
from bridge.agents.state.session import Prompt, Route
from bridge.api.values import Ask

NEEDS_THE_DESK = "Only the desk can answer this."
UNEXPLAINED_SECONDS = 2  # for a hook or a request to say what it waits for


def _for_the_desk(ask: Ask) -> Ask:
    asked = "\n".join(filter(None, [ask.text, *(question.text for question in ask.questions)]))
    return ask.but(text=asked, questions=(), choices=(), warning=NEEDS_THE_DESK)


def announced(change: Change, announced: Announced) -> None:
    """A hook that keeps the dialog from the desk waits only while nobody is there."""
    prompts.call_is_over(change, announced.call)
    if announced.ask is None:
        return
    gate = announced.gate or change.new_id()
    prompt = Prompt(gate, announced.ask, change.now, Route.HOOK, announced.call, announced.hook_input)
    prompt = replace(prompt, outlives_turn=announced.outlives_turn)
    if announced.gate and _is_up_to_the_phone(change):
        prompts.open_prompt(change, replace(prompt, hides_dialog=True))
    else:
        change.effects.append(ReleaseHook(gate))
        prompts.open_prompt(change, replace(prompt, route=Route.DESK, ask=_for_the_desk(prompt.ask)))


def _is_up_to_the_phone(change: Change) -> bool:
    return change.phone_is_reachable and not change.owner_at_desk


def hook_back(change: Change, gate: str) -> None:
    prompt = change.session.prompt(gate)
    if prompt and prompt.route is Route.HOOK_LOST:
        prompts.update(change, gate, route=Route.HOOK, lost_at=0, is_from_before=False)
    else:
        change.effects.append(ReleaseHook(gate))


def polled(change: Change, polled: Polled) -> None:
    for prompt in change.session.blocking:
        if not prompt.is_being_answered and _has_left_the_phone(change, prompt, polled):
            _leave_to_the_desk(change, prompt)
        elif prompt.hides_dialog and prompt.typed_at is None:
            prompts.update(change, prompt.gate, typed_at=polled.typed_at)
    status = polled.status
    is_unexplained = status.activity is Activity.WAITING and not (
        change.session.blocking or change.session.answers
    )
    if is_unexplained and change.age(status.since) > UNEXPLAINED_SECONDS:
        ask = Ask(title=f"{change.session.agent.title} waits, and does not say for what", fingerprint="")
        prompt = Prompt(change.new_id(), _for_the_desk(ask), change.now, Route.DESK)
        prompts.open_prompt(change, replace(prompt, outlives_turn=True, was_seen=True))


def _has_left_the_phone(change: Change, prompt: Prompt, polled: Polled) -> bool:
    if prompt.route is Route.HOOK_LOST:
        return prompt.hides_dialog or change.age(prompt.lost_at) > RETURN_SECONDS
    was_touched = prompt.typed_at not in (None, polled.typed_at)
    return prompt.hides_dialog and (was_touched or not _is_up_to_the_phone(change))


def _leave_to_the_desk(change: Change, prompt: Prompt) -> None:
    shown_at = change.now if prompt.hides_dialog else prompt.at
    prompts.update(
        change, prompt.gate, route=Route.DESK, hides_dialog=False, at=shown_at, is_from_before=False
    )
    change.effects += [ReleaseHook(prompt.gate), NarrowGate(prompt.gate, _for_the_desk(prompt.ask))]
