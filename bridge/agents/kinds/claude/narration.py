"""A line of Claude Code's transcript as what was said and done."""

import re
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
    TodoChanged,
    Used,
    todo,
)
from bridge.api.values import Usage

_IN_CONTEXT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NO_PROMPT = re.compile(r"\[Request interrupted|<(local-command|command-name|bash-)")


def entries(record: Json) -> Iterator[Entry]:
    match record:
        case {"subtype": "compact_boundary", "compactMetadata": {"trigger": "auto"}}:
            yield Compacted()
        case {"isApiErrorMessage": True, "quotaLimits": {"status": "rejected", "resetsAt": ends_at}}:
            yield HitLimit(float(ends_at))
    if tokens := (record.get("compactMetadata") or {}).get("postTokens"):
        yield Used(Usage(tokens=tokens))
    if any(record.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")):
        return
    if record.get("type") == "assistant":
        if used := record["message"].get("usage"):
            yield Used(Usage(tokens=sum(used.get(name) or 0 for name in _IN_CONTEXT)))
        for block in record["message"]["content"]:
            if block["type"] == "text":
                yield Said(block["text"])
            elif block["type"] == "tool_use":
                yield from _call(block["id"], block["name"], block["input"])
    elif record.get("type") == "user":
        yield from _from_the_user(record["message"]["content"], record.get("toolUseResult"))


def _call(call: str, tool: str, given: Json) -> Iterator[Entry]:
    path = str(given.get("file_path") or given.get("notebook_path") or "")
    command = str(given.get("command", "")) if tool == "Bash" else ""
    yield Called(
        call,
        command,
        writes=path if tool in ("Edit", "Write", "NotebookEdit") else "",
        reads=path if tool == "Read" else "",
    )
    if tool == "TodoWrite":
        yield Listed(tuple(todo(one["content"], one["status"]) for one in given["todos"]))
    elif tool == "TaskUpdate":
        yield TodoChanged(str(given["taskId"]), str(given.get("subject", "")), str(given.get("status", "")))


def _from_the_user(content: str | list[Json], result: object) -> Iterator[Entry]:
    results = [] if isinstance(content, str) else [one for one in content if one["type"] == "tool_result"]
    for block in results:
        yield Returned(block["tool_use_id"], text_of(block.get("content")), bool(block.get("is_error")))
    match result:
        case {"task": {"id": task, "subject": str(subject)}}:
            yield TodoChanged(str(task), subject)
    if not results and not _NO_PROMPT.match(text := text_of(content)):
        yield Began()
        yield Prompted(text)


def heading(record: Json) -> Heading:
    title = record.get("customTitle") or record.get("aiTitle") or ""
    is_a_worker = str(record.get("entrypoint")).startswith("sdk")
    return Heading(record.get("sessionId", ""), record.get("cwd", ""), title, is_a_worker)
