"""The rules under any order of gates, taps, bindings, time and restarts.

The keeper, the stores and the chat's handlers are real. The sources and the agents are stand-ins that
record what was done to them.
"""

import asyncio
import itertools
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from bot import pairing
from bot.chat import cards
from bot.chat.commands import agents
from bot.chat.context import Chat, Interaction
from bot.chat.input import addressing, delivery, held, leases
from bot.store import BotStore
from bot.store.held import Text
from bot.telegram.outbox import Outbox
from bridge.api.agents import Typed
from bridge.api.errors import Problem, Refused
from bridge.api.machine import EVENT, Decide, Done, Overview, Refusal
from bridge.api.values import Agent, Ask, Outcome, Ref, State
from bridge.gates import rules
from bridge.gates.keeper import Keeper, Standing
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from renderers.text.actions import Choose, SendHeld

OWNER = pairing.Owner(id=1, name="Owner")
TURN = Interaction("", OWNER)
COMMANDS = st.sampled_from(["make", "make test", "rm -r src", "x" * (rules.READABLE_CHARACTERS + 1)])
FIRST_TAP, SECOND_TAP = False, True
ANY = st.integers(0, 3)
NEXT = {"open": set(State), "claimed": {State.DONE, State.UNKNOWN}}


def one_of(things, number):
    """Counted from the newest, which is the likeliest to be still in play."""
    return list(things)[-1 - number % len(things)]


class Rules(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home, self.now, self.numbers = Home.inside(Path(tempfile.mkdtemp())), 2e9, itertools.count()
        self.clock = patch.object(time, "time", lambda: self.now)
        self.clock.start()
        self.asked, self.states, self.taps, self.acted = {}, {}, {}, []
        self.written, self.typed, self.sent_by_tap, self.bound, self.relayed = {}, {}, set(), None, 0
        self.running = [self.new_agent(), self.new_agent()]
        self.start()
        self.chat.store.set("owner", OWNER.model_dump())

    def start(self):
        self.runner, self.finishing = asyncio.Runner(), asyncio.Event()
        self.store, store = MachineStore(self.home), BotStore(self.home)
        for it in (self.store, store):
            it.run("PRAGMA synchronous = OFF")
        self.keeper = Keeper(self.store)
        self.keeper.sources["test"] = self.reread
        self.keeper.recover()
        self.chat = Chat(self.home, store, Outbox(store), self, None)

    def stop(self):
        self.runner.close()  # an action that is under way ends where it stands
        for store in (self.store, self.chat.store):
            store._connection.close()

    def teardown(self):
        self.stop()
        self.clock.stop()
        shutil.rmtree(self.home.state.parent)

    def run(self, work):
        try:
            self.runner.run(work)
        except Refused:
            return

    def new_agent(self):
        name = f"agent{next(self.numbers)}"
        return Agent(id=name, name=name, title="Agent", pane="%1", folder="/")

    # As the machine, and as the gates' source.

    async def look(self, is_patient=False):
        for agent in self.chat.view.agents():
            self.chat.view.remove_agent(agent.ref)
        for agent in self.running:
            self.chat.view.put_agent(agent)
        return {"": Overview()}

    async def request(self, host, request_id, request):
        if isinstance(request, Decide):
            try:
                await self.keeper.decide(request)
            except Problem as problem:
                return Refusal(why=str(problem))
            return Done()
        if request.agent not in [agent.id for agent in self.running]:
            return Typed(result="gone", why="has ended")
        assert request.text not in self.typed, "typed twice"
        if request.text not in self.sent_by_tap:
            target, used_at = self.bound
            assert request.agent == target
            assert self.now - used_at <= leases.LEASE_SECONDS, "typed through a lapsed binding"
            assert self.now - self.written[request.text] <= leases.FRESH_SECONDS, "typed when stale"
        self.typed[request.text], self.bound = request.agent, (request.agent, self.now)
        return Typed(result="delivered")

    async def reread(self, kept, decision):
        return Standing(self.asked[kept.subject], partial(self.act, kept))

    async def act(self, kept, decision):
        gate = kept.gate
        assert self.keeper.get(gate.id).gate.state is State.CLAIMED, "acted before the marker"
        self.acted.append((gate, decision.choice, self.asked[kept.subject], self.now, self.taps[gate.id]))
        await self.finishing.wait()
        return Outcome(state=State.DONE)

    @initialize(command=COMMANDS, proposal=st.booleans())
    def begin(self, command, proposal):
        self.open(command, proposal)
        self.bind(0)

    @rule(command=COMMANDS, proposal=st.booleans())
    def open(self, command, proposal):
        ask = Ask(title="", code=command, runs=True, proposal=proposal, fingerprint=command[:20])
        self.asked[subject := str(next(self.numbers))] = ask
        self.keeper.open("test", subject, ask)

    @rule(number=ANY, command=COMMANDS)
    def change(self, number, command):
        subject = one_of(self.asked, number)
        self.asked[subject] = self.asked[subject].but(code=command, fingerprint=command[:20])

    @rule(
        number=ANY,
        taps=st.lists(st.sampled_from([FIRST_TAP, SECOND_TAP]), min_size=1, max_size=3),
        choice=st.sampled_from(["approve", "approve", "reject", "made up"]),
    )
    def tap(self, number, taps, choice):
        gate_id = one_of(self.states, number)
        self.taps.setdefault(gate_id, set()).update(taps)

        async def at_once():
            buttons = [Choose(gate=Ref("", gate_id), choice=choice, is_confirmed=tap) for tap in taps]
            ends = await asyncio.gather(
                *(cards.choose(self.chat, TURN, button) for button in buttons), return_exceptions=True
            )
            assert all(isinstance(end, str | Refused) for end in ends), ends

        self.run(at_once())

    @rule(command=COMMANDS, later=COMMANDS)
    def approve_after_a_change(self, command, later):
        self.open(command, proposal=False)
        self.a_gate_only_moves_forward_and_its_card_follows()
        self.change(0, later)
        self.tap(0, [FIRST_TAP, SECOND_TAP], "approve")

    @rule(number=ANY)
    def answer_at_the_desk(self, number):
        self.keeper.withdraw(one_of(self.states, number), "Answered at the desk.")

    @rule()
    def let_actions_finish(self):
        self.finishing.set()
        self.run(asyncio.sleep(0))
        self.finishing = asyncio.Event()

    @rule(seconds=st.sampled_from([1, 601, 7201]), swept=st.booleans())
    def wait(self, seconds, swept):
        self.now += seconds
        if swept:
            self.keeper.expire()

    @rule()
    def restart(self):
        self.stop()
        self.start()
        assert self.keeper.acting() == []

    @rule(number=ANY)
    def bind(self, number):
        agents.start_lease(self.chat, "Owner", agent := one_of(self.running, number))
        self.bound = agent.id, self.now

    @rule(number=ANY)
    def replace_an_agent(self, number):
        self.running[number % 2] = self.new_agent()

    @rule(age=st.sampled_from([0, 0, 121]))
    def write(self, age):
        self.written[text := str(next(self.numbers))] = self.now - age

        async def write():
            await self.look()
            address, _ = await addressing.read(self.chat, text, None)
            await delivery.write(self.chat, Text(text, 1, text), self.now - age, address)

        self.run(write())

    @precondition(lambda self: held.every(self.chat))
    @rule(number=ANY)
    def send_what_is_held(self, number):
        batch, agent = one_of(held.every(self.chat), number), one_of(self.running, number)
        self.sent_by_tap |= {it.text for it in batch.texts}
        self.run(delivery.send(self.chat, TURN, SendHeld(held=batch.id, agent=agent.ref)))
        assert {self.typed[it.text] for it in batch.texts} == {agent.id}

    @invariant()
    def a_gate_only_moves_forward_and_its_card_follows(self):
        events = self.store.run("SELECT number, event FROM journal WHERE number > ?", self.relayed).fetchall()
        for number, text in events:
            self.relayed, gate = number, EVENT.validate_json(text).gate
            assert gate.state in NEXT.get(self.states.get(gate.id, "open"), ())
            self.states[gate.id] = gate.state
            cards.gate_changed(self.chat, gate)
        on_show = {card.gate.id for card in self.chat.view.cards()}
        assert on_show == {kept.gate.id for kept in self.keeper.waiting()}

    @invariant()
    def only_what_was_shown_and_tapped_is_done_and_only_once(self):
        assert len(self.acted) == len({gate.id for gate, *_ in self.acted})
        for gate, choice, asked, at, taps in self.acted:
            assert not gate.ask.proposal or at < gate.opened_at + rules.PROPOSAL_SECONDS
            assert choice == "reject" or (choice, gate.ask.code) == ("approve", asked.code)
            assert choice == "reject" or asked.code != "rm -r src" or len(taps) == 2

    @invariant()
    def every_text_is_either_typed_or_held(self):
        waiting = [it.text for batch in held.every(self.chat) for it in batch.texts]
        assert sorted([*waiting, *self.typed]) == sorted(self.written)


TestRules = Rules.TestCase
TestRules.settings = settings(max_examples=40, stateful_step_count=30)
