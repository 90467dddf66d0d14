"""What the chat does as machines come and go. A lost link only shows on the board: it never rings."""

from bot.chat import relay
from bot.chat.context import Chat
from bridge.api.machine import Machine, Present
from bridge.api.values import Ref


class HostNews:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    async def follow(self, host: str, machine: Machine) -> None:
        await relay.relay(self._chat, host, machine)

    def keep_only(self, marks: dict[str, str]) -> None:
        """Forgets each host that was removed, or whose name now stands for something new."""
        store = self._chat.store
        if (known := store.view.marks()) == marks:
            return
        with store.transaction():
            for host in (name for name, mark in known.items() if marks.get(name) != mark):
                relay.reconcile(self._chat, host, Present(), f"{host} was removed or reset.")
                store.running.take_what_was_put_by(host)
                store.view.remove_machine(host)
            for host in (name for name, mark in marks.items() if known.get(name) != mark):
                store.view.add_machine(host, marks[host])
        self._chat.changed.set()

    def lost(self, hosts: dict[str, str]) -> None:
        if hosts != self._chat.view.out_of_reach():
            self._chat.view.set_out_of_reach(hosts)
            self._chat.changed.set()
        self._chat.may_type.set()

    def say(self, words: str) -> None:
        self._chat.say(words)

    async def is_open(self, host: str, gate_id: str) -> bool:
        await self._chat.look()
        return self._chat.view.card(Ref(host, gate_id)) is not None
