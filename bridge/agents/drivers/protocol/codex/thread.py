"""One thread of the daemon's: its messages as observations, and the channel to it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from bridge.agents.drivers.protocol.channel import (
    DELIVERED,
    DROPPED,
    IN_DOUBT,
    UNCONFIRMED_STOP,
    Channel,
    Respond,
    log_once,
)
from bridge.agents.drivers.protocol.codex import requests
from bridge.agents.drivers.protocol.codex.rpc import Connection, Denied, Lost
from bridge.agents.kinds import questions
from bridge.agents.running import Running
from bridge.agents.state import entries
from bridge.agents.state import observations as seen
from bridge.agents.state.observations import Activity, Observation, Status
from bridge.api.agents import Typed
from bridge.api.errors import Problem
from bridge.api.values import Decision, Usage
from bridge.runtime.stamps import disk_time
from bridge.runtime.tasks import wait
from bridge.secrets.excerpts import first_words

Json = dict[str, Any]

OURS = "gonogo-"  # starts the id of each message from the phone
STOP_SECONDS = 5
MISREAD = (ValueError, LookupError, TypeError, AttributeError)
_RAN = {"completed": True, "failed": True, "declined": False}


class About(BaseModel):
    id: str
    cwd: str
    path: str | None = None
    created_at: float = Field(alias="createdAt")
    updated_at: float = Field(default=0, alias="updatedAt")
    originator: str | None = None
    ephemeral: bool = False
    source: str | None = Field(default=None, alias="threadSource")
    parent: str | None = Field(default=None, alias="parentThreadId")
    nickname: str | None = Field(default=None, alias="agentNickname")
    status: Json

    @property
    def is_of_a_terminal(self) -> bool:
        return self.originator == "codex-tui"


class Open(NamedTuple):
    """A request that waits."""

    id: object
    request: requests.Request
    thread: Thread


class Thread(Channel):
    title = "its daemon"
    can_steer = True

    def __init__(self, about: About, connection: Connection, parent: Thread | None) -> None:
        self.about = about
        self.root: Thread = parent.root if parent else self  # a sub-agent asks through its session
        self.running: Running | None = None
        self.is_subscribed = False
        self.is_misread = False
        self.open: dict[str, Open] = {}
        self.turn = ""
        self.catch_up: Callable[[], Awaitable[None]]
        self._connection = connection
        self._status = Status()
        self._items: dict[str, Json] = {}
        self._over = asyncio.Event()
        self._cancelled_turn = ""
        self._unread: dict[str, str] = {}  # what was steered into the turn, by its id
        self.used_at = about.updated_at
        self.set_status(about.status)

    def set_status(self, status: Json) -> None:
        activity = Activity.IDLE
        if status["type"] == "active":
            activity = Activity.WAITING if status.get("activeFlags") else Activity.WORKING
        if activity is not self._status.activity:
            self._status = Status(activity, time.time())

    def status(self) -> Status:
        return self._status

    @property
    def is_active(self) -> bool:
        return self._status.activity is not Activity.IDLE or bool(self.open)

    @property
    def is_tied(self) -> bool:
        return bool(self.running and self.running.record.pid)

    def close(self) -> None:
        self.running = None

    # What it says.

    def observe(self, message: Json) -> list[Observation]:
        """Raises one of `MISREAD`."""
        method, given = message["method"], message["params"]
        if "id" in message:
            return self._requested(message["id"], method, given)
        match method:
            case "serverRequest/resolved":
                calls = [call for call, waiting in self.root.open.items() if waiting.id == given["requestId"]]
                return [self._resolved(call) for call in calls]
            case "turn/started":
                self.begin(given["turn"]["id"])
                return self._narrated(entries.Began())
            case "turn/plan/updated":
                return self._narrated(
                    entries.Listed(tuple(entries.todo(one["step"], one["status"]) for one in given["plan"]))
                )
            case "item/started" | "item/completed":
                is_complete = method == "item/completed"
                told = self._narrated(*_entries(given["item"]) if is_complete else ())
                return told + self.item(given["item"], is_complete, given.get("startedAtMs", 0) / 1000)
            case "turn/completed":
                return self.completed(given["turn"])
            case "thread/tokenUsage/updated" if self.root is self:
                usage = given["tokenUsage"]
                return [
                    seen.Measured(
                        Usage(
                            tokens=usage["last"]["totalTokens"], window=usage.get("modelContextWindow") or 0
                        )
                    )
                ]
            case "error" if given.get("willRetry") and self.root is self:
                return [seen.Retrying()]
        return []

    def _narrated(self, *news: entries.Entry) -> list[Observation]:
        return [seen.Narrated(news)] if news and self.root is self else []

    def story_so_far(self, items: list[Json]) -> list[Observation]:
        """Of a turn that was under way before we joined it."""
        done = (item for item in items if item.get("status") != "inProgress")
        news = (entry for item in done if item["type"] != "contextCompaction" for entry in _entries(item))
        return self._narrated(entries.Began(), *news)

    def begin(self, turn: str) -> None:
        if turn != self.turn:
            self.turn, self._items = turn, {}
            self.used_at = time.time()
            self._over = asyncio.Event()

    def _resolved(self, call: str) -> Observation:
        del self.root.open[call]
        return seen.Resolved(call)

    def _requested(self, request_id: object, method: str, given: Json) -> list[Observation]:
        try:
            request = requests.read(method, given, self._items, self.about.cwd)
        except MISREAD:
            request = None
        if request is None:  # it is left to the desk, whose screen may still make a card
            log_once("Codex's daemon", method)
            return []
        if self.root is not self:
            name = f"Codex's sub-agent {self.about.nickname or self.about.id[-4:]}"
            request = request._replace(ask=request.ask.but(title=request.ask.title.replace("Codex", name, 1)))
        call = given.get("approvalId") or given.get("itemId") or f"{request.ask.fingerprint}-{request_id}"
        self.root.open[call] = Open(request_id, request, self)
        return [self.root.requested(call)]

    def requested(self, call: str) -> Observation:
        waiting = self.open[call]
        return seen.Requested(call, waiting.request.ask, outlives_turn=waiting.thread is not self)

    def item(self, item: Json, is_complete: bool, started_at: float) -> list[Observation]:
        is_new = item["id"] not in self._items
        has_begun = any(other["type"] == "userMessage" for other in self._items.values())
        self._items[item["id"]] = {name: value for name, value in item.items() if name != "aggregatedOutput"}
        match item["type"]:
            case "userMessage" if is_new and self.root is self:
                text = "\n".join(part["text"] for part in item["content"] if part["type"] == "text")
                self._unread.pop(item.get("clientId", ""), None)
                late_by = max(disk_time() - started_at, 0)
                is_ours = (item.get("clientId") or "").startswith(OURS)
                submitted = seen.Submitted(text, "phone" if is_ours else "", has_begun, late_by)
                # To make room for a prompt, it compacts before it tells of that prompt.
                has_compacted = any(other["type"] == "contextCompaction" for other in self._items.values())
                if has_compacted and not has_begun:
                    return [submitted, *self._narrated(entries.Compacted())]
                return [submitted]
            case "agentMessage" if is_complete and item.get("questions") and self.root is self:
                return [seen.AskedForLater(questions.read("Codex", item))]
            case "commandExecution" | "fileChange" | "mcpToolCall" if is_complete:
                doing = requests.script(item.get("command") or item.get("tool") or "Edit")
                return [seen.CallEnded(item["id"], doing, _RAN.get(item.get("status", "")))]
        return []

    def completed(self, turn: Json) -> list[Observation]:
        items = [*self._items.values(), *turn.get("items", [])]
        self.turn, self._items = "", {}
        self._over.set()
        unread, self._unread = self._unread.values(), {}
        over = [
            self._resolved(call) for call, waiting in list(self.root.open.items()) if waiting.thread is self
        ]
        if self.root is not self:
            return over
        if turn["status"] == "failed":
            error = turn.get("error") or {}
            limit = [entries.HitLimit()] if error.get("codexErrorInfo") == "usageLimitExceeded" else []
            return [*self._narrated(*limit), seen.Replied(str(error.get("message")), "failed")]
        if turn["status"] == "interrupted":
            dropped = (seen.CommandAnswered(f"{DROPPED}\n\n> {first_words(text, 200)}") for text in unread)
            return [seen.Replied("", "interrupted"), *dropped]
        said = [item["text"] for item in items if item["type"] == "agentMessage" and item["text"]]
        plans = [item["text"] for item in items if item["type"] == "plan"]
        reply = "\n\n".join(said[-1:] + plans[-1:])
        if not plans:
            return [seen.Replied(reply)]
        # "Implement this plan?" is the terminal's own dialog. In a pane it gets a card, which rings.
        if self.running and self.running.location:
            return [seen.Replied(reply, "goes on")]
        return [
            seen.Replied(f"{reply}\n\n⚠ Only the desk can tell it to leave Plan mode and implement this.")
        ]

    # What it is told.

    def takes(self, text: str) -> bool:
        """Its commands are the terminal's, and not the daemon's."""
        is_a_command = text.startswith("/") and "/" not in text.split()[0][1:]
        return not is_a_command or (text == "/compact" and not (self.running and self.running.location))

    async def send(self, request_id: str, text: str) -> Typed:
        try:
            if text == "/compact":
                await self._connection.call("thread/compact/start", threadId=self.about.id)
            else:
                await self._say(request_id, text)
        except Denied as denied:
            return Typed(result="refused", why=f"did not take this ({first_words(str(denied), 200)})")
        except Lost:
            return IN_DOUBT
        return DELIVERED

    async def _say(self, request_id: str, text: str) -> None:
        message = {"threadId": self.about.id, "clientUserMessageId": OURS + request_id, "input": _input(text)}
        if self.turn and self.turn == self._cancelled_turn:  # it would take the text, and then drop it
            await wait(self._over, STOP_SECONDS)
        if not self.turn:
            await self._connection.call("turn/start", **message)
            return
        self._unread[OURS + request_id] = text
        try:
            await self._connection.call("turn/steer", expectedTurnId=self.turn, **message)
        except Denied:  # the turn has just ended, or is a review or a compaction, which cannot be steered
            self._unread.pop(OURS + request_id, None)
            await self._connection.call("thread/queue/add", **message)

    async def interrupt(self) -> None:
        try:
            await self.catch_up()
            if not self.turn:
                raise Problem("It is in no turn that could be stopped.")
            over, self._cancelled_turn = self._over, self.turn
            await self._connection.call("turn/interrupt", threadId=self.about.id, turnId=self.turn)
        except (Denied, Lost) as error:
            raise Problem(UNCONFIRMED_STOP) from error
        if not await wait(over, STOP_SECONDS):
            raise Problem(UNCONFIRMED_STOP)

    async def prepare_answer(self, call: str, decision: Decision) -> Respond:
        try:
            await self.catch_up()
        except (Denied, Lost) as error:
            raise Problem("Codex's daemon does not answer just now. Tap again.") from error
        waiting = self.open.get(call)
        result = waiting.request.response(decision) if waiting else {}

        async def respond(on_sending: Callable[[], None]) -> None:
            if waiting and decision.reason:
                await waiting.thread.give_reason(decision.reason)
            if waiting and "cancel" in result.values():
                waiting.thread._cancelled_turn = waiting.thread.turn
            on_sending()
            with suppress(Lost):  # whether it took effect is read from what the daemon says next
                if waiting and self.open.get(call) is waiting:
                    await self._connection.send({"id": waiting.id, "result": result})

        return respond

    def still_asked(self) -> list[Observation]:
        return [self.requested(call) for call in self.open]

    async def give_reason(self, reason: str) -> None:
        """A response has no room for one, so it joins the turn first."""
        message = {
            "threadId": self.about.id,
            "clientUserMessageId": f"{OURS}{time.time()}",
            "input": _input(reason),
        }
        try:
            await self._connection.call("turn/steer", expectedTurnId=self.turn, **message)
        except (Denied, Lost) as error:
            raise Problem("Codex did not confirm that it has the reason, so nothing was answered.") from error


def _entries(item: Json) -> list[entries.Entry]:
    match item["type"]:
        case "agentMessage":
            return [entries.Said(item["text"], item["id"])]
        case "contextCompaction":
            return [entries.Compacted()]
        case "imageView":
            return [entries.Called(item["id"], reads=item["path"]), entries.Returned(item["id"])]
        case "fileChange":
            paths, failed = [change["path"] for change in item["changes"]], item.get("status") != "completed"
            calls = [entries.Called(path, writes=path) for path in paths]
            return [*calls, *(entries.Returned(path, failed=failed) for path in paths)]
        case "commandExecution" | "mcpToolCall":
            called = entries.Called(item["id"], requests.script(item.get("command") or ""))
            return [called, entries.Returned(item["id"], item.get("aggregatedOutput") or "")]
    return []


def _input(text: str) -> list[Json]:
    return [{"type": "text", "text": text}]
