"""Prompts that block nothing: a call that the agent's own judge refused, and a question beside its box."""

from bridge.agents.state import prompts
from bridge.agents.state.change import Change
from bridge.agents.state.observations import Box, CallBlocked, Looked
from bridge.agents.state.session import Prompt, Route

MOVED_ON = "The conversation has moved on."
NO_LONGER_ASKED = "It no longer asks this."


def call_blocked(change: Change, blocked: CallBlocked) -> None:
    if all(prompt.call != blocked.call for prompt in change.session.prompts):
        prompt = Prompt(
            change.new_id(), blocked.ask, change.now, Route.MESSAGE, blocked.call, outlives_turn=True
        )
        prompts.open_prompt(change, prompt)


def user_spoke(change: Change) -> None:
    blocks = (one for one in change.session.prompts if one.route is Route.MESSAGE and one.outlives_turn)
    prompts.close(change, blocks, MOVED_ON)


def looked(change: Change, looked: Looked) -> None:
    if looked.box is Box.HIDDEN:  # something may only cover it
        return
    known = [prompt for prompt in change.session.prompts if prompt.route is Route.INLINE]
    prompts.close(
        change, (prompt for prompt in known if not prompts.is_shown(prompt, looked)), NO_LONGER_ASKED
    )
    taken = [*known, *(answer.prompt for answer in change.session.answers)]
    if looked.inline and all(prompt.ask.fingerprint != looked.inline.fingerprint for prompt in taken):
        prompt = Prompt(change.new_id(), looked.inline, change.now, Route.INLINE, outlives_turn=True)
        prompts.open_prompt(change, prompt)
