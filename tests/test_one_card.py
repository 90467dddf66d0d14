"""A dialog and the hook that tells of it make one card, whichever is slow."""

import pytest

from bridge.agents.kinds.claude import Claude
from bridge.agents.state import net
from bridge.agents.state import observations as seen
from bridge.agents.state.effects import CloseGate, OpenGate
from bridge.agents.state.observations import Activity, Box
from bridge.agents.state.session import Now, Record, Session
from bridge.agents.state.step import step
from bridge.api.values import Agent, Ask

BY_HOOK = Ask(title="wants to run", code="make", fingerprint="by hook")
BY_SCREEN = Ask(title="asks", code="Bash command make", fingerprint="by screen")
ASKED = seen.Asked("call", BY_HOOK, "input", takes_keys=True, gate="hook")
UNTOLD = seen.Looked("dialog", Box.HIDDEN, BY_SCREEN)
TOLD = seen.Looked("dialog", Box.HIDDEN, BY_SCREEN, fittings=(seen.Fitting("call", BY_HOOK),))
ALLOWED = seen.AnswerSent("hook", permits=True, is_plain=True)


def working(since):
    return seen.Polled(seen.Presence.FOREGROUND, seen.Status(Activity.WORKING, 1000 + since))


def cards(*moments, in_a_turn=True):
    """Those that ever opened, and those that are left. A moment is a second and an observation."""
    agent = Agent(id="a", name="shop", title="Claude", pane="%1", folder="/")
    record = Record(agent=agent, kind="claude", folder="/", pid=1, started="", session="s")
    session, opened, left = Session(record, Claude.traits), [], {}
    for second, observation in [(-5, seen.Submitted("go"))] * in_a_turn + list(moments):
        session, effects = step(session, observation, Now(1000 + second))
        for effect in effects:
            if isinstance(effect, OpenGate):
                opened.append(effect.ask.title)
                left[effect.gate] = effect.ask.title
            elif isinstance(effect, CloseGate):
                del left[effect.gate]
    return opened, list(left.values())


@pytest.mark.parametrize("lingering", [TOLD, UNTOLD])
@pytest.mark.parametrize("slow_by", [0.3, 2, 4])
def test_a_dialog_that_is_slow_to_go_after_its_answer_gets_no_second_card(slow_by, lingering):
    opened, _ = cards(
        (0, ASKED),
        (1, ALLOWED),
        (1.05, lingering),
        (1 + slow_by, lingering),
        (1.1 + slow_by, working(since=1.1 + slow_by)),
        (1.2 + slow_by, lingering),
        (1.5 + slow_by, UNTOLD),
    )
    assert opened == ["wants to run"]


def test_a_dialog_waits_for_its_slow_hook():
    assert cards((0, UNTOLD), (0.4, UNTOLD), (0.8, UNTOLD), (0.9, ASKED))[0] == ["wants to run"]


def test_a_hook_that_comes_later_still_replaces_the_screens_card():
    assert cards((0, UNTOLD), (1.1, UNTOLD), (2, ASKED), (3, TOLD)) == (
        ["asks", "wants to run"],
        ["wants to run"],
    )


def test_between_turns_no_hook_is_waited_for():
    assert cards((0, UNTOLD), (0.35, UNTOLD), in_a_turn=False)[0] == ["asks"]


def test_a_hook_that_waits_behind_an_older_dialog_leaves_it_its_card():
    assert cards((0, UNTOLD), (1.1, UNTOLD), (10, ASKED), (11, UNTOLD))[1] == ["asks", "wants to run"]


def test_a_dialog_that_outlasts_its_hook_has_its_new_card_before_the_net_is_due():
    lost = (0, ASKED), (0.1, UNTOLD), (3, seen.HookLeft("hook")), (3.3, UNTOLD)
    assert cards(*lost, (3.3 + net.CARD_SECONDS - 0.5, UNTOLD)) == (["wants to run", "asks"], ["asks"])
