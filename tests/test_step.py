"""`step`, told of a made-up Claude by observations that are late, doubled, reordered and missing.

Its hooks may do any of that. Its status, transcript and screen are read afresh, or cannot be read at all.
"""

import itertools
import json

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from bridge.agents.kinds.claude import Claude, transcript
from bridge.agents.kinds.gemini import Gemini
from bridge.agents.state import needs
from bridge.agents.state import observations as seen
from bridge.agents.state.effects import CloseGate, OpenGate, SawTheOwner, SettleAnswer, Tell
from bridge.agents.state.entries import Began, Compacted, Said
from bridge.agents.state.observations import Activity, Box
from bridge.agents.state.session import Now, Phase, Prompt, Record, Route, Session, Sight
from bridge.agents.state.step import step
from bridge.agents.state.story import Story
from bridge.api.machine import TurnEnded
from bridge.api.values import Agent, Ask, State

FATES = st.sampled_from(["at once", "at once", "late", "twice", "lost"])


class Steps(RuleBasedStateMachine):
    @initialize(has_status=st.booleans())
    def begin(self, has_status):
        self.now, self.numbers, self.has_status = 1000.0, itertools.count(), has_status
        agent = Agent(id="a", name="shop", title="Claude", pane="%1", folder="/", since=self.now)
        record = Record(agent=agent, kind="claude", folder="/", pid=1, started="", session="s")
        self.session = Session(record, Claude.traits)
        # The truth.
        self.activity, self.since = Activity.IDLE, self.now
        self.asking, self.ran, self.results, self.ending, self.replies = None, {}, [], None, []
        self.endings = []
        # What is on its way, and what came of it.
        self.late, self.told = [], []
        self.open, self.answered = {}, {}
        self.ever_opened, self.settled = set(), set()

    def observe(self, observation):
        self.session, effects = step(self.session, observation, Now(self.now))
        for effect in effects:
            match effect:
                case OpenGate(gate, ask):
                    assert gate not in self.ever_opened, "a gate opened twice"
                    self.ever_opened.add(gate)
                    self.open[gate] = ask.code
                case CloseGate(gate):
                    self.open.pop(gate, None)
                case SettleAnswer(gate, outcome):
                    assert gate not in self.settled, "an answer settled twice"
                    self.settled.add(gate)
                    call, permits = self.answered[gate]
                    if outcome.state is State.DONE:
                        assert self.ran.get(call) == permits, "a false Allowed or Denied"
                    elif outcome.state is State.REFUSED:
                        assert self.ran.get(call) == (not permits), "a false word on the desk"
                case Tell(TurnEnded(reply=reply)):
                    assert reply in self.replies, "a reply that was never given"
                    self.told.append(reply)

    def hook(self, observation, fate):
        if fate in ("at once", "twice"):
            self.observe(observation)
        if fate in ("late", "twice"):
            self.late.append(observation)

    def become(self, activity):
        self.now += 0.01
        self.activity, self.since = activity, self.now

    def ask_of(self, call):
        return Ask(title="wants to run", code=call, fingerprint=call)

    @precondition(lambda self: self.activity is Activity.IDLE)
    @rule(fate=FATES)
    def submit(self, fate):
        self.become(Activity.WORKING)
        self.ending = None
        if fate in ("at once", "twice") and self.session.open_turn:
            self.recall()
        self.hook(seen.Submitted("go"), fate)

    @precondition(lambda self: self.activity is Activity.WORKING)
    @rule(fate=FATES)
    def ask(self, fate):
        self.become(Activity.WAITING)
        call = self.asking = f"call {next(self.numbers)}"
        asked = seen.Asked(call, self.ask_of(call), call, takes_keys=True, gate=f"hook for {call}")
        self.hook(asked, "at once" if fate == "twice" else fate)  # a hook is one connection

    def decide(self, permits, by_desk, fate):
        call, self.asking = self.asking, None
        self.ran[call] = permits
        self.become(Activity.WORKING if permits else Activity.IDLE)
        self.results.append(seen.CallResult(call, permits, by_desk, self.now))
        if permits:
            self.hook(seen.CallEnded(call), fate)
        else:
            self.ending = seen.Replied("", "interrupted", self.now)

    @precondition(lambda self: self.asking)
    @rule(permits=st.booleans(), fate=FATES)
    def answer_at_the_desk(self, permits, fate):
        self.decide(permits, True, fate)

    @precondition(lambda self: self.open)
    @rule(permits=st.booleans(), fate=FATES)
    def tap(self, permits, fate):
        """With no fresh look first, so that it may come after the desk."""
        gate, call = next(iter(self.open.items()))
        route = self.session.prompt(gate).route
        if route is not Route.HOOK and (route is not Route.KEYS or call != self.asking):
            return  # a key goes in only under its guard
        del self.open[gate]
        self.answered[gate] = call, permits
        self.observe(seen.Answering(gate))
        self.observe(seen.AnswerSent(gate, permits, is_plain=True))
        if call == self.asking:
            self.decide(permits, False, fate)

    @precondition(lambda self: self.activity is Activity.WORKING)
    @rule(fate=FATES)
    def reply(self, fate):
        self.become(Activity.IDLE)
        self.replies.append(f"reply {next(self.numbers)}")
        self.ending = seen.Replied(self.replies[-1], "done", self.now)
        self.endings.append(self.ending)
        # An agent waits for each hook, so one may be late, but not by a whole turn.
        self.late = [late for late in self.late if not isinstance(late, seen.Replied)]
        self.hook(seen.Replied(self.replies[-1]), fate)

    def recall(self):
        self.observe(seen.Recalled(tuple(self.endings)))

    @precondition(lambda self: self.settled == set(self.answered))
    @rule(turns=st.integers(0, 2))
    def restart(self, turns):
        """Turns may pass while the bridge is down, and each of their replies must arrive."""
        left = [
            seen.LeftOpen(one.gate, one.ask, one.at, seen.Asked(one.call, one.ask, one.hook_input, True), "")
            for one in self.session.prompts
            if one.hook_input
        ]
        left += [
            seen.LeftOpen(one.gate, one.ask, one.at, None, one.occurrence)
            for one in self.session.prompts
            if not one.hook_input
        ]
        before, self.late = len(self.replies), []
        for _ in range(turns if self.activity is Activity.IDLE else 0):
            self.submit("lost")
            self.reply("lost")
        self.now += 0.1
        self.session = Session(self.session.record, Claude.traits)
        self.observe(seen.Restarted(tuple(left)))
        self.recall()
        assert set(self.replies[before:]) <= set(self.told), "a reply was lost to a restart"

    @precondition(lambda self: self.late)
    @rule(number=st.integers(0, 3))
    def deliver_a_late_hook(self, number):
        self.observe(late := self.late.pop(number % len(self.late)))
        if isinstance(late, seen.Asked):  # it waits only a moment for the bridge
            self.observe(seen.HookLeft(late.gate))

    @precondition(lambda self: self.open)
    @rule()
    def a_hook_dies(self):
        self.observe(seen.HookLeft(next(iter(self.open))))

    @rule()
    def watch(self):
        self.now += 0.35
        status = seen.Status(self.activity, self.since) if self.has_status else seen.Status()
        self.observe(seen.Polled(seen.Presence.FOREGROUND, status, self.ending, tuple(self.results)))
        if self.asking:
            fitting = seen.Fitting(self.asking, self.ask_of(self.asking))
            self.observe(seen.Looked(self.asking, Box.HIDDEN, fitting.ask, (fitting,)))
        else:
            self.observe(seen.Looked(str(self.since), Box.EMPTY))

    @rule()
    def five_seconds_pass(self):
        for _ in range(15):
            self.watch()
        assert list(self.open.values()) == ([self.asking] if self.asking else []), (
            "silent, or a card for nothing"
        )
        assert self.settled == set(self.answered), "an answer with no outcome"
        if self.activity is Activity.IDLE:
            assert self.session.phase in (Phase.IDLE, Phase.STARTING)
            assert not (self.ending and self.ending.text) or self.ending.text in self.told, "a reply was lost"

    @invariant()
    def every_open_gate_is_a_prompt_of_the_session(self):
        assert set(self.open) == {prompt.gate for prompt in self.session.prompts}
        assert (self.session.phase is Phase.WAITING) == bool(self.open)


TestSteps = Steps.TestCase
TestSteps.settings = settings(max_examples=300, stateful_step_count=25)


def told_after(*observations):
    """Ten seconds apart, from second 1000 on."""
    session, events = fresh(), []
    for number, observation in enumerate(observations):
        session, effects = step(session, observation, Now(1000 + 10 * number))
        events += [effect.event for effect in effects if isinstance(effect, Tell)]
    return [event for event in events if isinstance(event, TurnEnded)]


def test_the_last_reply_does_not_end_the_next_turn():
    stale = seen.Polled(seen.Presence.FOREGROUND, ending=seen.Replied("Done.", at=1010.1))
    told = told_after(seen.Submitted("one"), seen.Replied("Done."), seen.Submitted("two"), stale, stale)
    assert [turn.reply for turn in told] == ["Done."]


def test_a_failure_whose_prompt_went_unheard_cannot_retry_the_one_before():
    failed = seen.Recalled((seen.Replied("No credit.", "failed", at=1015),))
    done, failure = told_after(seen.Submitted("drop the table"), seen.Replied("Done."), failed)
    assert (bool(done.turn), failure.reply, failure.turn) == (True, "No credit.", "")


def test_the_same_words_for_another_prompt_are_told_again():
    twice = seen.Recalled((seen.Replied("Done.", at=1010.1), seen.Replied("Done.", at=1015)))
    assert len(told_after(seen.Submitted("one"), seen.Replied("Done."), twice, twice)) == 2


def fresh(**fields):
    agent = Agent(id="a", name="shop", title="Claude", pane="%1", folder="/")
    return Session(Record(agent=agent, kind="claude", folder="/", pid=1, started=""), Claude.traits, **fields)


def test_a_prompt_from_the_phone_is_known_as_such_by_the_next_bridge():
    typed, _ = step(fresh(), seen.Typing("fix it"), Now(1000))
    heard, _ = step(Session(typed.record, Claude.traits), seen.Submitted("fix it"), Now(1001))
    assert heard.open_turn.from_phone
    over, _ = step(heard, seen.Replied("Done."), Now(1002))
    assert not step(over, seen.Submitted("fix it"), Now(1003))[0].open_turn.from_phone


@pytest.mark.parametrize(("seconds", "is_a_sign"), [(2, False), (10, True)])
def test_a_prompt_that_an_answer_from_the_phone_sets_off_is_no_sign_of_the_owner(seconds, is_a_sign):
    plan = Prompt("g", Ask(title="Codex has a plan", fingerprint="plan"), 990, Route.KEYS, is_over=True)
    session, _ = step(fresh(prompts=(plan,)), seen.AnswerSent("g", permits=True, is_plain=True), Now(1000))
    session, _ = step(session, seen.Polled(seen.Presence.FOREGROUND), Now(1001))
    assert session.answers == ()
    _, effects = step(session, seen.Submitted("Implement the plan."), Now(1000 + seconds))
    assert (SawTheOwner() in effects) == is_a_sign


def test_a_compaction_between_turns_is_neither_a_reply_nor_the_next_turns_doing():
    session, told = fresh(), []
    for number, observation in enumerate(
        [
            seen.Submitted("one", "phone"),
            seen.Replied("Done."),
            seen.Recalled((seen.Replied("", at=1015),)),
            seen.Submitted("two", "phone"),
            seen.Narrated((Began(), Compacted(), Began())),
        ]
    ):
        session, effects = step(session, observation, Now(1000 + 10 * number))
        told += [effect.event for effect in effects if isinstance(effect, Tell)]
    assert [event.reply for event in told if isinstance(event, TurnEnded)] == ["Done."]
    assert "compacted" not in repr(told)


def test_a_stop_at_the_desk_counts_though_its_turn_was_heard_of_only_after_it():
    session, _ = step(fresh(), seen.Submitted("go", late_by=3), Now(1000))
    session, _ = step(
        session, seen.Polled(seen.Presence.FOREGROUND, seen.Status(Activity.IDLE, 999)), Now(1000)
    )
    assert needs.has_come_to_rest(session)
    session, _ = step(session, seen.TurnOver(seen.Replied("", "interrupted", at=999)), Now(1000.1))
    assert (session.open_turn, session.desk_stop_at) == (None, 1000.1)


def test_text_is_held_behind_a_panel_that_the_status_misses():
    idle = seen.Polled(seen.Presence.FOREGROUND, seen.Status(Activity.IDLE))
    session, _ = step(fresh(sight=Sight(is_blocked=True)), idle, Now(1000))
    assert needs.obstacle_to_text(session) is needs.UNKNOWN_WAIT


def test_the_copies_in_a_record_of_a_request_hide_no_denial(tmp_path):
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "Bash", "input": {}}]}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1"}]}
    records = [
        {"type": "assistant", "message": call},
        {"type": "api-request-blob", "message": result},
        {"type": "user", "message": result, "toolDenialKind": "permission-rule"},
        {"type": "api-request-blob", "message": call},
    ]
    (tmp_path / "log").write_text("\n".join(map(json.dumps, records)))
    assert transcript.result(str(tmp_path / "log"), "call", lambda *_: True).ran is False


@pytest.mark.parametrize(("hook_at", "ready_at"), [(0, 2), (3, 5), (4, 6), (None, 6)])
def test_gemini_takes_no_text_before_its_first_hook_or_a_long_wait(hook_at, ready_at):
    agent = Agent(id="a", name="shop", title="Gemini", pane="%1", folder="/", since=1000)
    record = Record(agent=agent, kind="gemini", folder="/", pid=1, started="")
    session, is_ready = Session(record, Gemini.traits, born_at=1000), []
    for second in range(8):
        hooks = [seen.Identified("s", "")] if second == hook_at else []
        for observation in (*hooks, seen.Looked(mark="its box", box=Box.EMPTY)):
            session, _ = step(session, observation, Now(1000 + second))
        is_ready.append(needs.obstacle_to_typing(session) is None)
    assert is_ready.index(True) == ready_at


@pytest.mark.parametrize(("lines", "last_words"), [(50_000, "So [masked] is it."), (100_000, "")])
def test_words_are_masked_with_all_of_their_context_or_left_for_the_reply(lines, last_words):
    first = "API_TOKEN=kX92mQ7vLp41zRt8\n" + "y\n" * lines
    story = Story(said=(Said(first), Said("So kX92mQ7vLp41zRt8 is it.")), fresh=1)
    assert story.words_for_a_card() == story.latest_words() == last_words
