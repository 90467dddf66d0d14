"""A line of Codex's transcript as what was said and done."""

import json
from collections.abc import Iterator

from bridge.agents.kinds.kind import Heading
from bridge.agents.kinds.transcripts import Json, text_of
from bridge.agents.state.entries import (
    Began,
    Called,
    Compacted,
    Entry,
    HitLimit,
    Listed,
    Prompted,
    Returned,
    Said,
    Used,
    todo,
)
from bridge.api.values import Limit, Usage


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
        case {"type": "item_completed", "item": {"type": "FileChange", "changes": changes} as item}:
            for path in changes:
                yield from (
                    Called(path, writes=path),
                    Returned(path, failed=item.get("status") != "completed"),
                )
        case {"type": "item_completed", "item": {"type": "ImageView", "path": str(path)}}:
            yield from (Called(path, reads=path), Returned(path))
        case {"type": "item_completed", "item": {"type": "ContextCompaction"}}:
            yield Compacted()
        case {"type": "token_count"}:
            yield Used(_usage(record["payload"]))
        case {"type": "task_complete", "error": {"codex_error_info": "usage_limit_exceeded"}}:
            yield HitLimit()
        case {"type": "function_call", "name": "update_plan", "arguments": str(arguments)}:
            yield Listed(tuple(todo(one["step"], one["status"]) for one in json.loads(arguments)["plan"]))
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": str(call)}:
            yield Returned(call)


def limit(minutes: int | None, percent: float, resets_at: float | None) -> Limit:
    name = {300: "5-hour", 10080: "weekly"}.get(minutes or 0) or (
        f"{minutes / 60:g}-hour" if minutes else "plan's"
    )
    return Limit(name=name, percent=percent, resets_at=resets_at or 0)


def _usage(counted: Json) -> Usage:
    info, windows = counted.get("info") or {}, counted.get("rate_limits") or {}
    told = filter(None, (windows.get("primary"), windows.get("secondary")))
    return Usage(
        tokens=info.get("last_token_usage", {}).get("total_tokens", 0),
        window=info.get("model_context_window") or 0,
        limits=tuple(
            limit(one.get("window_minutes"), one["used_percent"], one.get("resets_at")) for one in told
        ),
    )


def heading(record: Json) -> Heading:
    if record.get("type") != "session_meta":
        return Heading()
    about = record["payload"]
    return Heading(about["id"], about["cwd"], is_a_worker=about.get("source") not in ("cli", "vscode", None))
