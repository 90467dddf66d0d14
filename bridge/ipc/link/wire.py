"""What passes over a link. Each end says one line of hello. Then come frames: a line of JSON, and a body."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from bridge.api import agents, captures, projects  # noqa: F401  (they define kinds)
from bridge.api.errors import Problem
from bridge.api.machine import Reply, Request
from bridge.api.values import Value
from bridge.ipc import server

MARK = b"gonogo-link "
GREETING_BYTES = 1 << 16  # a shell's start-up files may print something first
BODY_BYTES = 32 << 20  # room for a file of 20 MB
HELLO_SECONDS = 30
BEAT_SECONDS = 10
DEAD_SECONDS = 30
HOST_NAME = r"[a-z0-9][a-z0-9_.-]{0,31}"

Moment = Annotated[float, Field(ge=0, lt=1e11)]
Number = Annotated[int, Field(ge=0, lt=1 << 62)]


class Broken(Problem):
    """The link cannot go on."""


class Closed(Broken):
    def __init__(self) -> None:
        super().__init__("The link was closed.")


@cache
def own_version() -> str:
    return version("gonogo")


class Hello(BaseModel):
    """Every version must be able to read this one, so it ignores what it does not know."""

    version: str = Field(default_factory=own_version, pattern=r"^\d{1,9}\.\d{1,9}[\w.+]{0,40}$")
    identity: str = Field(default="", max_length=64)  # of a machine's journal
    latest: Number = 0  # the number of its last event
    clock: Moment = 0
    joining: bool = False  # its owner has just run `gonogo join`, and this is only the introduction


class Head(Value):
    kind: str = Field(max_length=40)
    size: int = Field(default=0, ge=0, le=BODY_BYTES)
    number: Number = 0  # of an event, or of the call that a reply answers
    id: str = ""  # of a request
    at: Moment = 0  # by the machine's clock: when a beat was sent, or when a request goes stale


class Follow(Value):
    """Send the events after this one. Those up to `first` came before this chat knew the machine."""

    after: int
    first: int


class Prepare(Value):
    """Install the hooks. Answered by `Welcome`."""


class Welcome(Value):
    words: str


class Farewell(Value):
    why: str


class Beat(Value):
    """The bot's is answered, as is everything else that it sends."""


class Late(Reply):
    """The request was held up on its way, so nothing was done."""


class Frame(NamedTuple):
    head: Head
    body: bytes


REQUESTS = {kind.__name__: kind for kind in Request.__subclasses__()}
REPLIES = {kind.__name__: kind for kind in Reply.__subclasses__()}


def check_versions(theirs: str, here: str, there: str) -> None:
    """Releases that differ only in their third number speak alike."""
    mine, other = (
        [int(number) for number in re.findall(r"\d+", text)[:2]] for text in (own_version(), theirs)
    )
    if mine != other:
        raise Broken(
            f"gonogo is {own_version()} on {here} and {theirs} on {there}. "
            f"Upgrade it on {here if mine < other else there}."
        )


class Wire:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self.is_greeted = False
        self.on_bytes: Callable[[], None] = lambda: None  # also in the middle of a long body

    async def greet(self, hello: Hello, patient: bool = False) -> Hello:
        """`patient` is for when ssh may be asking the user something."""
        self._writer.write(MARK + hello.model_dump_json().encode() + b"\n")
        skipped = 0
        try:
            async with asyncio.timeout(None if patient else HELLO_SECONDS):
                while MARK not in (line := await self._line()) and skipped < GREETING_BYTES:
                    skipped += len(line)
            self.is_greeted = True
            return Hello.model_validate_json(line.partition(MARK)[2])
        except TimeoutError:
            raise Broken(f"There was no answer in {HELLO_SECONDS} s.") from None
        except ValidationError:
            raise Broken("What answered is not gonogo.") from None

    def send(self, value: Value, *, number: int = 0, request_id: str = "", at: float = 0) -> None:
        body = value.model_dump_json().encode()
        if len(body) > BODY_BYTES:
            raise Problem(f"That is over {BODY_BYTES >> 20} MB, too much to send between machines.")
        head = Head(kind=type(value).__name__, size=len(body), number=number, id=request_id, at=at)
        if not self._writer.is_closing():
            self._writer.write(head.model_dump_json(exclude_defaults=True).encode() + b"\n" + body)

    async def drain(self) -> None:
        try:
            await self._writer.drain()
        except OSError:
            raise Closed from None

    async def receive(self) -> Frame:
        try:
            head, body = Head.model_validate_json(await self._line()), bytearray()
            self.on_bytes()
            while len(body) < head.size:
                if not (chunk := await self._reader.read(head.size - len(body))):
                    raise Closed
                body += chunk
                if len(body) < head.size:
                    self.on_bytes()
            if head.kind == Farewell.__name__:
                raise Broken(Farewell.model_validate_json(body).why[:300])
        except ValidationError:
            raise Broken("The other end sent something that is malformed or too large.") from None
        except OSError:
            raise Closed from None
        return Frame(head, bytes(body))

    async def welcome(self) -> str:
        """The words with which the other end ends an introduction."""
        try:
            async with asyncio.timeout(HELLO_SECONDS):
                while (frame := await self.receive()).head.kind == Beat.__name__:
                    pass
            return Welcome.model_validate_json(frame.body).words[:2000]
        except ValidationError, TimeoutError:
            raise Broken("What answered is not gonogo.") from None

    async def _line(self) -> bytes:
        try:
            return await self._reader.readuntil()
        except asyncio.LimitOverrunError:
            raise Broken("The other end sent something that is malformed or too large.") from None
        except OSError, EOFError:
            raise Closed from None

    def close(self, why: str = "") -> None:
        if why:
            self.send(Farewell(why=why))
        if self._writer.is_closing():
            return
        if self._writer.transport.get_write_buffer_size():  # nobody reads, so it would never be flushed
            self._writer.transport.abort()
        else:
            self._writer.close()


async def listen(path: Path, use: Callable[[str, Wire], Awaitable[None]]) -> asyncio.Server:
    """`use` gets the first line, which comes from `gonogo link` itself and not from the other end."""

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        wire = Wire(reader, writer)
        try:
            if first_line := (await reader.readline()).decode().strip():
                await use(first_line, wire)
        except Problem as problem:
            wire.close(str(problem))
        finally:
            wire.close()

    return await server.bind(path, serve)
