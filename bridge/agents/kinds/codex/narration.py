"""A line of Codex's transcript as what was said and done."""

import json
from collections.abc import Iterator

from bridge.agents.kinds.kind import Heading
from bridge.agents.kinds.transcripts import Json, text_of
from bridge.agents.state.entries import Began, Called, Entry, Listed, Prompted, Returned, Said, todo


def entries(record: Json) -> Iterator[Entry]:
    match record.get("payload"):
        case {"type": "task_started"}:
            yield Began()
        case {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}:
            yield Prompted(text_of(content))
        case {"type": "item_completed", "item": {"type": "AgentMessage", "content": content}}:
            yield Said(text_of(content))
        case {
            "type": "item_completed",
            "item": {"type": "CommandExecution", "command": [*_, script]} as item,
        }:
            yield Called(item["id"], str(script))
            yield Returned(item["id"], str(item.get("aggregated_output") or ""))
        case {"type": "function_call", "name": "update_plan", "arguments": str(arguments)}:
            yield Listed(tuple(todo(one["step"], one["status"]) for one in json.loads(arguments)["plan"]))
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": str(call)}:
            yield Returned(call)


def heading(record: Json) -> Heading:
    if record.get("type") != "session_meta":
        return Heading()
    about = record["payload"]
    return Heading(about["id"], about["cwd"], is_a_worker=about.get("source") not in ("cli", "vscode", None))
