"""Every machine of the chat's: the hosts, and this one, whose name is empty."""

import asyncio
from functools import partial
from typing import NamedTuple, Protocol

from bot.hosts.host import Host
from bot.hosts.store import Entry, HostStore, checked_name
from bridge.agents.uploads import Uploads
from bridge.api.agents import Save, Saved, Type
from bridge.api.errors import Problem
from bridge.api.machine import (
    Look,
    Machine,
    Overview,
    Refusal,
    Reply,
    Report,
    Request,
    expect,
)
from bridge.ipc.link import sockets
from bridge.ipc.link.wire import Broken, Hello, Welcome, Wire, check_versions, listen
from bridge.runtime import lock
from bridge.runtime.home import Home
from bridge.runtime.tasks import persist, spawn, tick

SYNC_SECONDS = 1  # the command line changes the list


class Listener(Protocol):
    """What the chat does about hosts."""

    async def follow(self, host: str, machine: Machine) -> None: ...

    def keep_only(self, marks: dict[str, str]) -> None: ...

    def lost(self, hosts: dict[str, str]) -> None: ...

    async def is_open(self, host: str, gate_id: str) -> bool: ...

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

    def hosts(self) -> list[str]:
        return sorted(self._members)

    def start(self, listener: Listener) -> None:
        self._listener = listener
        self._store.prune()
        self._sync()
        self._changed()

    async def run(self) -> None:
        await asyncio.gather(
            persist(partial(self._listener.follow, "", self._local)), persist(self._keep_hosts)
        )

    async def _keep_hosts(self) -> None:
        server = await listen(sockets.of_bot(self._home), self._joined)
        try:
            while await tick(SYNC_SECONDS):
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
        self._listener.keep_only({name: entry.mark for name, entry in entries.items()})
        for name in entries.keys() - self._members.keys():
            self._admit(entries[name])

    def _admit(self, entry: Entry) -> None:
        host = Host(
            entry,
            self._store,
            self._may_act,
            self._listener.say,
            self._changed,
            partial(self._listener.is_open, entry.name),
        )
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
        self._listener.lost({name: host.lost for name, (host, _) in self._members.items() if host.lost})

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

    async def report(self, report: Report) -> None:
        self._report = report
        for host, _ in self._members.values():
            host.report = report
            spawn(host.request("report", report))
        await self._local.request("report", report)

    async def request(self, host: str, request_id: str, request: Request) -> Reply:
        if not host:
            return await self._local.request(request_id, request)
        if host not in self._members:
            return Refusal(why=f"{host} is no longer a host.")
        if not self._may_act():  # the lock of the bot's machine holds for the whole chat
            return Refusal(why=lock.LOCKED)
        far = self._members[host].host
        if isinstance(request, Type) and request.files:
            try:
                request = request.but(files=tuple([await self._pass_on(far, file) for file in request.files]))
            except Problem as problem:
                return Refusal(why=str(problem))
        return await far.request(request_id, request)

    async def look(self, is_patient: bool) -> dict[str, Overview]:
        looking = {
            name: asyncio.create_task(self._members[name].host.look(is_patient)) for name in self.hosts()
        }
        overviews = {"": expect(await self._local.request("look", Look()), Overview)}
        return overviews | {name: await task for name, task in looking.items()}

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
