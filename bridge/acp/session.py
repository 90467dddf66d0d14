"""One session of an ACP agent: its client, and the jobs that the bridge has for it."""

import asyncio
import uuid
from typing import Any, NamedTuple

import acp
from acp import schema
from pydantic import BaseModel

from bridge.acp import calls
from bridge.acp.pipe import MOST_WORDS, Json, Pipe

MOST_OPEN = 100  # calls, and requests


class _Waiting(NamedTuple):
    call: str
    request: Json
    options: list[schema.PermissionOption]
    chosen: asyncio.Future[schema.PermissionOption | None]


def _plain(model: BaseModel) -> Json:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True, exclude_unset=True)


def cause(error: Exception) -> str:
    more = getattr(error, "data", None)
    details = more.get("details", "") if isinstance(more, dict) else ""
    return f"{error} {details}".strip() or type(error).__name__


class Session:
    """It has no methods for files or terminals, and tells the agent of none."""

    def __init__(self, socket: str, name: str, title_is_the_command: bool) -> None:
        self.pipe = Pipe(socket, name, self._present, self._carry_out)
        self.id = ""
        self.turn: asyncio.Task[None] | None = None
        self._agent: acp.Agent
        self._folder = ""
        self._title_is_the_command = title_is_the_command
        self._answer = ""  # its last words, with no call between them
        self._has_called = False  # since those
        self._calls: dict[str, Json] = {}
        self._waiting: dict[str, _Waiting] = {}
        self._usage: Json | None = None
        self._modes: list[Json] = []
        self._mode = ""
        self._mode_setting = ""  # where its modes are one of its settings
        self._is_stopping = False

    async def open(self, agent: acp.Agent, folder: str, earlier: str) -> None:
        self._agent, self._folder = agent, folder
        offers = (await agent.initialize(protocol_version=acp.PROTOCOL_VERSION)).agent_capabilities
        if earlier and not (offers and offers.load_session):
            raise ValueError("It cannot resume a session.")
        if earlier:
            opened = await agent.load_session(cwd=folder, session_id=earlier, mcp_servers=[])
            about = _plain(opened) if opened else {}
        else:
            about = _plain(await agent.new_session(cwd=folder, mcp_servers=[]))
        self.id = earlier or about["sessionId"]
        if modes := about.get("modes"):
            self._mode = modes["currentModeId"]
            self._modes = [_mode(one["id"], one) for one in modes["availableModes"]]
        else:
            self._read_settings(about.get("configOptions", ()))

    def _read_settings(self, settings: list[Json]) -> None:
        for setting in settings:
            if setting.get("category") == "mode":
                self._mode_setting, self._mode = setting["id"], setting["currentValue"]
                self._modes = [_mode(one["value"], one) for one in setting["options"] if "value" in one]

    def _present(self) -> Json:
        state = {
            "session": self.id,
            "activity": "working" if self.turn else "idle",
            "requests": [waiting.request for waiting in self._waiting.values()],
            "modes": self._modes,
            "mode": self._mode,
        }
        return {"state": state, "usage": self._usage}

    # What the agent says.

    async def session_update(self, session_id: str, update: BaseModel, **_: object) -> None:
        """Outside a turn, its words and calls are those of the past, played again."""
        given = _plain(update)
        match given:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": text}} if text and self.turn:
                self._answer = text if self._has_called else (self._answer + text)[-MOST_WORDS:]
                self._has_called = False
                self.pipe.tell(type="words", text=text)
            case {"sessionUpdate": "tool_call" | "tool_call_update"} if self.turn:
                self._note_call(given)
            case {"sessionUpdate": "plan", "entries": todos} if self.turn:
                self.pipe.tell(type="todos", todos=todos[:MOST_OPEN])
            case {"sessionUpdate": "usage_update", "used": tokens, "size": window}:
                cost = given.get("cost", {})
                dollars = cost["amount"] if cost.get("currency") == "USD" else 0
                self._usage = {"context": {"tokens": tokens, "window": window}, "cost": {"usd": dollars}}
                self.pipe.tell()
            case {"sessionUpdate": "current_mode_update", "currentModeId": mode}:
                self._mode = mode
                self.pipe.tell()
            case {"sessionUpdate": "config_option_update", "configOptions": settings} if self._mode_setting:
                self._read_settings(settings)
                self.pipe.tell()

    def _note_call(self, given: Json) -> None:
        call = self._calls.pop(given["toolCallId"], {}) | given
        if call.get("status") in ("completed", "failed"):
            self._has_called = True
            self.pipe.tell(type="call", **calls.finished(call, self._title_is_the_command))
        elif len(self._calls) < MOST_OPEN:
            self._calls[call["toolCallId"]] = call
        for request_id, waiting in list(self._waiting.items()):
            if waiting.call == call["toolCallId"]:
                self._ask_again(request_id, call)

    def _request(self, call: Json) -> Json:
        return calls.request(call, self._title_is_the_command, self._folder)

    def _ask_again(self, request_id: str, call: Json) -> None:
        """An answer to what it asked before must not count for what it would do now."""
        waiting, now = self._waiting[request_id], self._request(call)
        if call["toolCallId"] not in self._calls:
            self._waiting.pop(request_id).chosen.set_result(None)
        elif any(
            now.get(part) not in (None, waiting.request.get(part)) for part in ("command", "edits", "detail")
        ):
            del self._waiting[request_id]
            self._wait(call, waiting.options, waiting.chosen)

    async def request_permission(
        self, session_id: str, tool_call: BaseModel, options: list[schema.PermissionOption], **_: object
    ) -> schema.RequestPermissionResponse:
        given, chosen = _plain(tool_call), None
        if len(self._waiting) < MOST_OPEN and not self._is_stopping:
            call = self._calls[given["toolCallId"]] = self._calls.get(given["toolCallId"], {}) | given
            self._has_called = True
            self._wait(call, options, answer := asyncio.get_running_loop().create_future())
            try:
                chosen = await answer
            finally:  # it may have withdrawn its request
                self._waiting = {key: one for key, one in self._waiting.items() if one.chosen is not answer}
                self.pipe.tell()
        if chosen is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        outcome = schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
        return schema.RequestPermissionResponse(outcome=outcome)

    def _wait(
        self,
        call: Json,
        options: list[schema.PermissionOption],
        chosen: asyncio.Future[schema.PermissionOption | None],
    ) -> None:
        request: Json = self._request(call) | {
            "id": uuid.uuid4().hex,
            "grants": [
                f"“{option.name}”. The agent says no more than that."
                for option in options
                if option.kind == "allow_always"
            ],
            "can_allow": any(option.kind == "allow_once" for option in options),
        }
        self._waiting[request["id"]] = _Waiting(call["toolCallId"], request, options, chosen)
        self.pipe.tell()

    async def ext_notification(self, method: str, params: dict[str, Any]) -> None:
        """An agent's own additions are passed over."""

    # What the bridge wants.

    async def _carry_out(self, job: Json) -> str:
        match job["verb"]:
            case "say" | "mode" if self.turn:
                return "busy"
            case "say":
                self.turn = asyncio.create_task(self._prompt(job["text"]))
                self.pipe.tell(type="prompt", text=job["text"])
            case "stop" if self.turn is None:
                return "idle"
            case "stop":
                self._is_stopping = True
                await self._agent.cancel(session_id=self.id)
                self._cancel_requests()
            case "answer" if waiting := self._waiting.pop(job["request"], None):
                kind = {"allow": "allow_once", "always": "allow_always", "deny": "reject_once"}[job["choice"]]
                options = [option for option in waiting.options if option.kind == kind]
                waiting.chosen.set_result(options[job.get("grant", 0)] if options else None)
                self.pipe.tell(type="answered", id=job["request"], allowed=job["choice"] != "deny")
            case "mode":
                return await self._switch(job["mode"])
        return "done"

    def _cancel_requests(self) -> None:
        while self._waiting:
            self._waiting.popitem()[1].chosen.set_result(None)

    async def _switch(self, mode: str) -> str:
        try:
            if self._mode_setting:
                await self._agent.set_config_option(
                    config_id=self._mode_setting, session_id=self.id, value=mode
                )
            else:
                await self._agent.set_session_mode(session_id=self.id, mode_id=mode)
        except acp.RequestError, ValueError, ConnectionError:
            return "failed"
        self._mode = mode
        return "done"

    async def _prompt(self, text: str) -> None:
        self._answer = ""
        try:
            prompt = schema.TextContentBlock(type="text", text=text)
            stop = (await self._agent.prompt(session_id=self.id, prompt=[prompt])).stop_reason
            reason, answer = "answer", self._answer
            if stop != "end_turn":
                reason, answer = "error", f"{self._answer}\n\nIt stopped early: {stop}.".strip()
            self._is_stopping |= stop == "cancelled"
        except (acp.RequestError, ValueError, ConnectionError) as error:
            reason, answer = "error", cause(error)
        if self._is_stopping:
            reason, answer = "aborted", ""
        self.turn, self._calls, self._is_stopping = None, {}, False
        self._cancel_requests()
        self.pipe.tell(type="ended", reason=reason, answer=answer)


def _mode(mode_id: str, about: Json) -> Json:
    return {"id": mode_id, "name": about["name"], "about": about.get("description", "")}
