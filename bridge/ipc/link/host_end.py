"""The machine's end of a link."""

import asyncio
import time

from pydantic import ValidationError

from bridge.agents.drivers.hooks import install
from bridge.agents.drivers.protocol import mod_files
from bridge.agents.kinds.known import WITH_HOOKS
from bridge.api.errors import Problem
from bridge.api.machine import Event, GateChanged, Notice, Present, Refusal, Reply
from bridge.api.values import State
from bridge.ipc.link.wire import (
    BEAT_SECONDS,
    DEAD_SECONDS,
    REQUESTS,
    Beat,
    Broken,
    Follow,
    Frame,
    Hello,
    Late,
    Prepare,
    Welcome,
    Wire,
    check_versions,
)
from bridge.machine import LocalMachine
from bridge.runtime.home import Home
from bridge.runtime.tasks import log, spawn

ERROR = "gonogo hit an error there. Its machine.log has the details."
UNLINKED = "No link to the bot's machine."


class Server:
    """One chat follows a machine at a time. A new link takes over, as the old one may be dead unnoticed."""

    def __init__(self, home: Home, machine: LocalMachine) -> None:
        self._home = home
        self._machine = machine
        self._followed: Wire | None = None
        self.lost("")

    def lost(self, why: str) -> None:
        if self._followed is None:
            self._machine.link_trouble = f"{UNLINKED} {why}".strip()

    async def serve(self, wire: Wire) -> None:
        """Ends by raising `Broken`."""
        hello = Hello(identity=self._machine.identity, latest=self._machine.latest(), clock=time.time())
        check_versions((await wire.greet(hello)).version, "this machine", "the bot's machine")
        streaming: asyncio.Task[None] | None = None
        try:
            async with asyncio.timeout(DEAD_SECONDS) as silence:

                def heard() -> None:
                    silence.reschedule(asyncio.get_running_loop().time() + DEAD_SECONDS + BEAT_SECONDS)
                    wire.send(Beat(), at=time.time())

                wire.on_bytes = heard
                while True:
                    frame = await wire.receive()
                    head, body = frame
                    if head.kind in REQUESTS:
                        spawn(self._answer(wire, frame))  # once begun, it does not depend on the link
                    elif head.kind == Follow.__name__ and streaming is None:
                        streaming = asyncio.create_task(self._stream(wire, Follow.model_validate_json(body)))
                    elif head.kind == Prepare.__name__:
                        wire.send(Welcome(words=install_hooks(self._home)))
        except TimeoutError:
            raise Broken("It stopped answering.") from None
        except ValidationError:
            raise Broken("It sent something malformed.") from None
        finally:
            if streaming:
                streaming.cancel()
            if self._followed is wire:
                self._followed = None

    async def _answer(self, wire: Wire, frame: Frame) -> None:
        head, reply = frame.head, Reply()
        try:
            if head.at and time.time() > head.at:
                reply = Late()
            else:
                request = REQUESTS[head.kind].model_validate_json(frame.body)
                reply = await self._machine.request(head.id, request)
        except Exception:
            log.exception("Could not answer a request.")
            reply = Refusal(why=ERROR)
        try:
            wire.send(reply, number=head.number)
        except Problem as problem:
            wire.send(Refusal(why=str(problem)), number=head.number)

    async def _stream(self, wire: Wire, follow: Follow) -> None:
        if self._followed:
            self._followed.close("Another link to it has taken over. Is it a host of two bots?")
        self._followed, self._machine.link_trouble = wire, ""
        try:
            backlog, now = self._machine.latest(), self._machine.present()
            async for number, event in self._machine.events(follow.after):
                if number > backlog or _still_matters(event, now, is_history=number <= follow.first):
                    _send(wire, number, event)
                    await wire.drain()
        except Broken:
            pass
        except Exception:  # a link with no events must not look well
            log.exception("Could not send the events.")
            wire.close(ERROR)


def _send(wire: Wire, number: int, event: Event) -> None:
    try:
        wire.send(event, number=number)
    except Problem as problem:
        wire.send(Notice(who="gonogo", text=f"An event is left out. {problem}"), number=number)


def _still_matters(event: Event, now: Present, is_history: bool) -> bool:
    """A gate that came and went in a gap gets no card, and a new host does not retell its past."""
    if isinstance(event, Present):
        return True
    if isinstance(event, GateChanged) and event.gate.state is State.OPEN:
        return not is_history and any(gate.id == event.gate.id for gate in now.gates)
    return not is_history


def install_hooks(home: Home) -> str:
    """For every agent found. Returns what came of it, a line each."""
    lines = []
    for kind in (kind for kind in WITH_HOOKS if kind.is_installed()):
        try:
            install.install(kind, home)
            mod_files.install(kind, home)
            lines += [f"{kind.title}: hooks installed.", install.advice(kind, home)]
        except (Problem, OSError) as problem:
            lines.append(f"{kind.title}: {problem}")
    return (
        "\n".join(filter(None, lines)) or "No agent was found. Once one is, run `gonogo hooks install` there."
    )
