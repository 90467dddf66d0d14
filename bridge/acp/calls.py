"""ACP's tool calls, in the shims' terms. A call is all that its updates have said, merged."""

import difflib
import json
from typing import Any

Json = dict[str, Any]


def _input(call: Json) -> Json:
    given = call.get("rawInput")
    return given if isinstance(given, dict) else {}


def _texts(call: Json) -> str:
    blocks = (block["content"] for block in call.get("content", ()) if block["type"] == "content")
    return "\n".join(block.get("text", "") for block in blocks)


def _command(call: Json, title_is_the_command: bool) -> str:
    if call.get("kind") != "execute":
        return ""
    command = _input(call).get("command") or (title_is_the_command and call.get("title"))
    return command if isinstance(command, str) else ""


def _edit(block: Json) -> Json:
    old, new = (block.get(side, "").splitlines() for side in ("oldText", "newText"))
    rows = list(difflib.unified_diff(old, new, lineterm=""))[2:]
    return {"path": block["path"], "diff": "\n".join(rows) or "Only the ends of its lines change."}


def request(call: Json, title_is_the_command: bool) -> Json:
    """A title is only the agent's description, unless it is known to be more."""
    given = _input(call)
    if command := _command(call, title_is_the_command):
        rest = {name: value for name, value in given.items() if name not in ("command", "description")}
        about = _texts(call) or str(given.get("description", ""))
        return {"command": command, "detail": _written(rest), "about": about}
    if edits := [_edit(block) for block in call.get("content", ()) if block["type"] == "diff"]:
        return {"edits": edits}
    tool = call.get("title", "")[:80]
    if call.get("kind") == "execute" and not given.get("command"):
        return {"tool": tool, "about": _texts(call)}
    if call.get("kind") == "switch_mode":  # its text is the plan that is to be approved
        return {"tool": tool, "detail": _texts(call) or _written(given)}
    paths = "\n".join(place["path"] for place in call.get("locations", ()) if call.get("kind") == "read")
    return {"tool": tool, "detail": _written(given) or paths, "about": _texts(call)}


def _written(given: Json) -> str:
    return json.dumps(given, ensure_ascii=False, indent=1) if given else ""


def finished(call: Json, title_is_the_command: bool) -> Json:
    paths = [place["path"] for place in call.get("locations", ())]
    path = paths[0] if paths and call["status"] == "completed" else ""
    return {
        "id": call["toolCallId"],
        "tool": call.get("title", "")[:200],
        "command": _command(call, title_is_the_command),
        "output": _texts(call)[-4000:],
        "wrote": path if call.get("kind") == "edit" else "",
        "read": path if call.get("kind") == "read" else "",
    }
