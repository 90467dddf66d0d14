"""What the chat does as hosts come and go. A lost link only shows on the board: it never rings."""

import asyncio
import time

from bot.chat import cards, destinations, overflow, relay
from bot.chat.commands import agents
from bot.chat.context import Chat
from bot.hosts.names import host_of
from bridge.api.machine import AgentEnded, Machine
from bridge.api.values import Outcome, State
from bridge.runtime.tasks import persist


class HostNews:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    async def follow(self, host: str, machine: Machine) -> None:
        rationed = overflow.Rationed(self._chat, host, machine)
        async with asyncio.TaskGroup() as group:
            group.create_task(persist(rationed.keep_sending))
            group.create_task(persist(lambda: relay.relay(self._chat, rationed, overflow.bookmark(host))))

    def keep_only(self, marks: dict[str, str]) -> None:
        """Forgets each host that was removed, or whose name now stands for something new."""
        store = self._chat.store
        if (known := store.get("hosts", {})) != marks:
            with store.transaction():
                for host in (name for name, mark in known.items() if marks.get(name) != mark):
                    self._forget(host)
                store.set("hosts", marks)

    def _forget(self, host: str) -> None:
        chat, outcome = self._chat, Outcome(state=State.WITHDRAWN, words=f"{host} was removed or reset.")
        for gate, _ in cards.open_cards(chat):
            if host_of(gate.id) == host:
                closed = gate.but(outcome=outcome, changed_at=time.time())
                cards.gate_changed(destinations.of_ask(chat, gate.ask), closed)
        for agent in destinations.agents(chat):
            if host_of(agent.id) == host:
                agents.ended(chat, AgentEnded(agent=agent, at_desk=True))
        overflow.forget(chat, host)
        chat.store.set(overflow.bookmark(host), 0)
        chat.changed.set()

    def lost(self, hosts: list[str]) -> None:
        if hosts != self._chat.store.get("lost-hosts", []):
            self._chat.store.set("lost-hosts", hosts)
            self._chat.changed.set()
        self._chat.may_type.set()

    def say(self, words: str) -> None:
        self._chat.say(words)
