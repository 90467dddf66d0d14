"""JSON-RPC over a WebSocket on the daemon's Unix socket."""

import asyncio
import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from websockets.asyncio.client import ClientConnection, unix_connect
from websockets.exceptions import WebSocketException

from bridge.agents.drivers.protocol.channel import log_once
from bridge.runtime import surrogates

Json = dict[str, Any]

# The daemon would put any other name on the user's own requests, and on their threads if we came first.
PASSIVE_NAME = "codex_app_server_daemon"
ANSWER_SECONDS = 5
LARGEST_BYTES = 64 << 20
_UNWANTED = (
    "item/agentMessage/delta item/plan/delta item/commandExecution/outputDelta item/fileChange/outputDelta "
    "item/reasoning/summaryTextDelta item/reasoning/textDelta turn/diff/updated hook/started hook/completed"
)


class Lost(Exception):
    """The daemon may or may not have got the call."""


class Denied(Exception):
    """It answered with an error, so it did nothing."""


class Connection:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._numbers = itertools.count(1)
        self._calls: dict[int, asyncio.Future[Json]] = {}

    @classmethod
    async def open(cls, path: str) -> Connection:
        try:
            options: Json = {"open_timeout": ANSWER_SECONDS, "close_timeout": 0, "max_size": LARGEST_BYTES}
            return cls(await unix_connect(path, "ws://localhost/", compression=None, **options))
        except (OSError, WebSocketException) as error:
            raise Lost from error

    async def greet(self) -> None:
        capabilities = {"experimentalApi": True, "optOutNotificationMethods": _UNWANTED.split()}
        client = {"name": PASSIVE_NAME, "title": "gonogo", "version": version("gonogo")}
        await self.call("initialize", clientInfo=client, capabilities=capabilities)
        await self.send({"method": "initialized"})

    async def listen(self, take: Callable[[Json], None]) -> None:
        """Hands on each notification and request, until the connection ends."""
        try:
            with suppress(WebSocketException):
                async for frame in self._socket:
                    self._dispatch(frame, take)
        finally:
            for call in self._calls.values():
                if not call.done():
                    call.set_exception(Lost())

    def _dispatch(self, frame: str | bytes, take: Callable[[Json], None]) -> None:
        try:
            message = json.loads(surrogates.mended(frame))
            if "method" in message:
                take(message)
            elif (call := self._calls.get(message["id"])) and not call.done():
                call.set_result(message)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            log_once("Codex's daemon", f"a frame: {type(error).__name__}")

    async def send(self, message: Json) -> None:
        try:
            await self._socket.send(json.dumps(message))
        except WebSocketException as error:
            raise Lost from error

    async def call(self, method: str, **params: object) -> Any:
        number = next(self._numbers)
        self._calls[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self.send({"id": number, "method": method, "params": params})
                answer = await self._calls[number]
        except TimeoutError as error:
            self.close()  # so that its sessions go on by their other channels
            raise Lost from error
        finally:
            self._calls.pop(number).cancel()
        if "error" in answer:
            raise Denied(str(answer["error"].get("message") if isinstance(answer["error"], dict) else ""))
        return answer.get("result")

    def close(self) -> None:
        self._socket.transport.abort()
