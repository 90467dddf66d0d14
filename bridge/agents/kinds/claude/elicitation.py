"""An MCP server's form in Claude Code.

Its hook keeps the form from the desk while it waits. So in a pane the hook is let go, Escape closes the form,
and the hook that is told of that puts the owner's answer in its place.
"""

import json
from functools import partial
from typing import Any

from pydantic import BaseModel

from bridge.agents.kinds import forms
from bridge.agents.kinds.kind import Fit, Heard, Stroke, squeezed
from bridge.agents.state.observations import Announced
from bridge.api.screen import Screen
from bridge.api.values import Decision
from bridge.gates import rules

ASKED, CLOSED = "Elicitation", "ElicitationResult"


class _Payload(BaseModel):
    hook_event_name: str
    agent_id: str = ""
    mcp_server_name: str
    message: str = ""
    url: str = ""
    requested_schema: dict[str, Any] | None = None
    action: str = ""

    @property
    def asked(self) -> forms.Elicitation:
        schema = None if self.url else self.requested_schema or {}
        return forms.elicitation(
            f"{self.mcp_server_name}, a tool of Claude's,", self.message, schema, self.url
        )


def read(hook_input: str, heard: Heard) -> Heard:
    said = _Payload.model_validate_json(hook_input)
    server = rules.fingerprint(ASKED, said.mcp_server_name)  # all that the second hook tells of the first
    if said.hook_event_name == CLOSED:
        return heard._replace(collects=server if said.action == "cancel" else "")
    ask = said.asked.ask
    announced = Announced(server + ask.fingerprint, hook_input, bool(said.agent_id), ask, can_wait=True)
    return heard._replace(observations=[announced])


def answer(hook_input: str, event: str, decision: Decision) -> str:
    response = _Payload.model_validate_json(hook_input).asked.response(decision)
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, **response}})


def fit(hook_input: str, screen: Screen) -> Fit | None:
    said, lines = _Payload.model_validate_json(hook_input), screen.lines()
    top = max(
        (row for row, line in enumerate(lines) if line.lstrip().startswith("MCP server “")), default=None
    )
    if top is None:
        return None
    shown = squeezed("".join(lines[top:]))
    if not (
        shown.startswith(squeezed(f"MCP server “{said.mcp_server_name}”"))
        and squeezed(said.message)[:30] in shown
    ):
        return None
    close = Stroke(("Escape",), [top])
    return Fit(said.asked.ask, lambda _: [lambda _: close], to_collect=partial(answer, hook_input, CLOSED))
