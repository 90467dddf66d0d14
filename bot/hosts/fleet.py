"""This machine and the hosts as one machine. Each request goes to the one that it names."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import NamedTuple, Protocol

from bot.hosts import names
from bot.hosts.host import Host
from bot.hosts.store import Entry, HostStore, checked_name
from bridge.agents.uploads import Uploads
from bridge.api.agents import Save, Saved, Type
from bridge.api.errors import Problem
from bridge.api.machine import Event, Look, Machine, Overview, Propose, Refusal, Reply, Report, Request
from bridge.ipc.link import sockets
from bridge.ipc.link.wire import Broken, Hello, Welcome, Wire, check_versions, listen
from bridge.runtime import lock
from bridge.runtime.home import Home
from bridge.runtime.tasks import persist, spawn

SYNC_SECONDS = 1  # the command line changes the list


class Listener(Protocol):
    """What the chat does about hosts."""

    async def follow(self, host: str, machine: Machine) -> None: ...

    def keep_only(self, marks: dict[str, str]) -> None: ...

    def lost(self, hosts: list[str]) -> None: ...

    def say(self, words: str) -> None: ...


class Member(NamedTuple):
    host: Host
    jobs: list[asyncio.Task[None]]


class Fleet:
    def __init__(self, home: Home, local: Machine) -> None:
        self._home = home
        self._local = local
        self._store = HostStore(home)
        self._members: dict[str, Member] = {}
        self._report = Report()
        self._passed_on: dict[tuple[str, str], str] = {}

    def events(self, after: int) -> AsyncIterator[tuple[int, Event]]:
        """This machine's. Each host's have numbers of their own, and go to the listener."""
        return self._local.events(after)

    def start(self, listener: Listener) -> None:
        self._listener = listener
        self._store.prune()
        self._sync()
        self._changed()

    async def run(self) -> None:
        server = await listen(sockets.of_bot(self._home), self._joined)
        try:
            while await asyncio.sleep(SYNC_SECONDS, True):
                self._sync()
        finally:
            server.close()

    def _sync(self) -> None:
        entries = self._store.entries()
        for name, (host, jobs) in list(self._members.items()):
            if name not in entries or not entries[name].is_same(host.entry):
                del self._members[name]
                spawn(self._dismiss(host, jobs))
                self._changed()
        self._listener.keep_only({name: it.mark for name, it in entries.items()})
        for name in entries.keys() - self._members.keys():
            self._admit(entries[name])

    def _admit(self, entry: Entry) -> None:
        host = Host(entry, self._store, self._may_act, self._listener.say, self._changed)
        host.report = self._report
        jobs = (partial(self._listener.follow, entry.name, host), host.taps.run, host.keep_linked)
        self._members[entry.name] = Member(host, [asyncio.create_task(persist(job)) for job in jobs])

    async def _dismiss(self, host: Host, jobs: list[asyncio.Task[None]]) -> None:
        *others, linking = jobs
        for job in others:
            job.cancel()
        await host.part(for_good=host.name not in self._store.entries())
        linking.cancel()

    def _may_act(self) -> bool:
        return self._report.paired and not lock.is_locked(self._home)

    def _changed(self) -> None:
        self._listener.lost(sorted(it.host.lost for it in self._members.values() if it.host.lost))

    async def _joined(self, name: str, wire: Wire) -> None:
        hello, name = await wire.greet(Hello()), checked_name(name)
        if hello.joining:
            check_versions(hello.version, "the bot's machine", name)
            self._store.add(name, "", "", hello)
            self._sync()
            wire.send(Welcome(words=name))
            return
        host = self._members[name].host if name in self._members else None
        if host is None or host.entry.destination or host.entry.identity != hello.identity:
            raise Broken(f"The bot's machine does not know this one as {name}. Run `gonogo join` again.")
        try:
            check_versions(hello.version, "the bot's machine", name)
            await host.link.carry(wire, hello)
        except Broken as broken:
            host.link.lost(str(broken))
            raise

    async def request(self, request_id: str, request: Request) -> Reply:
        if isinstance(request, Look):
            return await self._look(request_id)
        if isinstance(request, Report):
            self._report = request
            for host, _ in self._members.values():
                host.report = request
                spawn(host.request(request_id, request))
        name, there = names.addressed(request)
        if name not in self._members:
            return self._offering_hosts(request, await self._local.request(request_id, request))
        if not self._may_act():  # the lock of the bot's machine holds for the whole chat
            return Refusal(why=lock.LOCKED)
        host = self._members[name].host
        if isinstance(there, Type) and there.files:
            try:
                there = there.but(files=tuple([await self._pass_on(host, it) for it in there.files]))
            except Problem as problem:
                return Refusal(why=str(problem))
        return await host.request(request_id, there)

    async def _look(self, request_id: str) -> Reply:
        hosts = [self._members[name].host for name in sorted(self._members)]
        looking = [asyncio.create_task(it.look()) for it in hosts]
        local = await self._local.request(request_id, Look())
        far = await asyncio.gather(*looking)
        if not isinstance(local, Overview):
            return local
        every = [local, *far]
        return Overview(
            agents=tuple(it for one in every for it in one.agents),
            gates=tuple(it for one in every for it in one.gates),
            projects=tuple(it for one in every for it in one.projects),
            trouble=tuple(it for one in every for it in one.trouble),
        )

    def _offering_hosts(self, request: Request, reply: Reply) -> Reply:
        """What this machine does not know by that name, a host may."""
        if isinstance(request, Propose) and isinstance(reply, Refusal) and request.verb in ("run", "new"):
            first, *rest = request.words or [""]
            if ":" not in first and all(words[0].lower() != first.lower() for _, words in reply.offers):
                more = ((f"On {name}…", (f"{name}:{first}", *rest)) for name in sorted(self._members))
                return reply.but(offers=(*reply.offers, *more))
        return reply

    async def _pass_on(self, host: Host, file: str) -> str:
        """A file from the phone is kept here, as held text may yet go to any agent. Returns its far name."""
        key = host.entry.mark, file
        if key not in self._passed_on:
            path = Uploads(self._home).path(file)
            content = await asyncio.to_thread(path.read_bytes)
            reply = await host.request(file, Save(name=path.name, content=content))
            if not isinstance(reply, Saved):
                raise Problem(
                    reply.why if isinstance(reply, Refusal) else f"{host.name} did not keep the file."
                )
            self._passed_on[key] = reply.file
        return self._passed_on[key]
