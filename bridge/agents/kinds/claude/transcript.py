"""What Claude Code's transcript says, where its hooks were lost or say nothing."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from bridge.agents.kinds import transcripts
from bridge.agents.state.observations import CallResult, Replied

Json = dict[str, Any]
_INTERRUPTED = "[Request interrupted by user"


def _messages(path: str) -> Iterator[tuple[Json, list[Json]]]:
    """Newest first, each with its blocks of content."""
    for record in transcripts.newest_first(path):
        # Its record of a request copies messages, without their times or verdicts, and in no fixed order.
        message = record.get("message") if record.get("type") in ("user", "assistant") else None
        if isinstance(message, dict) and not (record.get("isSidechain") or record.get("isMeta")):
            content = message.get("content")
            blocks = content if isinstance(content, list) else [{"type": "text", "text": str(content)}]
            yield record, [block for block in blocks if isinstance(block, dict)]


def _text(blocks: list[Json]) -> str:
    return "\n".join(str(block.get("text")) for block in blocks if block.get("type") == "text")


def _ends(path: str) -> Iterator[Replied | None]:
    """For each message, newest first: how it ends a turn, if it does. Each of its blocks has a line."""
    for _, group in groupby(_messages(path), lambda line: line[0]["message"].get("id") or object()):
        lines = list(group)
        record, blocks = lines[0]
        at = transcripts.moment(record)
        text = "\n".join(filter(None, (_text(blocks) for _, blocks in reversed(lines))))
        if record.get("type") == "user":
            yield Replied("", "interrupted", at) if text.startswith(_INTERRUPTED) else None
        elif record.get("isApiErrorMessage"):
            yield Replied(text, "failed", at)
        elif _text(blocks) and record["message"].get("stop_reason") not in (None, "tool_use"):
            yield Replied(text, "done", at)
        else:
            yield None


def ending(path: str) -> Replied | None:
    return next(_ends(path), None)


def endings(path: str) -> Iterator[Replied]:
    return filter(None, _ends(path))


def result(path: str, call: str, is_it: Callable[[str, Any], bool]) -> CallResult | None:
    """Of the newest call whose tool and input `is_it` accepts."""
    results: dict[object, Json] = {}
    for record, blocks in _messages(path):
        for block in blocks:
            if block.get("type") == "tool_result":
                results[block.get("tool_use_id")] = record
            elif block.get("type") == "tool_use" and is_it(block.get("name", ""), block.get("input")):
                return (
                    _as_result(call, results[block.get("id")])
                    if block.get("id") in results
                    else CallResult(call, None)
                )
    return None


def _as_result(call: str, record: Json) -> CallResult:
    decision = record.get("permissionDecision") or {}
    was_denied = "toolDenialKind" in record or decision.get("decision") == "reject"
    by_desk = bool(record.get("toolDenialByPerson")) or str(decision.get("source")).startswith("user")
    return CallResult(call, ran=not was_denied, by_desk=by_desk, at=transcripts.moment(record))


def has_rested(path: str, since: float) -> bool:
    """It writes how long a turn took only once every hook has let it stop."""
    for record in transcripts.newest_first(path):
        if record.get("subtype") == "turn_duration":
            return transcripts.moment(record) > since
        if record.get("type") in ("user", "assistant"):
            break
    return False
