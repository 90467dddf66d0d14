"""ACP's tool calls, in the shims' terms. A call is all that its updates have said, merged."""

import difflib
import json
import shlex
from typing import Any

Json = dict[str, Any]


def _input(call: Json) -> Json:
    given = call.get("rawInput")
    return given if isinstance(given, dict) else {}


def _texts(call: Json) -> str:
    blocks = (block["content"] for block in call.get("content", ()) if block["type"] == "content")
    return "\n".join(block.get("text", "") for block in blocks)


def tail(text: str, most: int) -> str:
    """In whole lines, since a secret that is cut in two is not recognised."""
    return text if len(text) <= most else text[-most:].partition("\n")[2]


def _command(call: Json, title_is_the_command: bool) -> str:
    match _input(call).get("command"):
        case str(command):
            return command
        case list(words):
            return shlex.join(map(str, words))
    return str(call.get("title", "")) if title_is_the_command and call.get("kind") == "execute" else ""


def _edit(block: Json) -> Json:
    old, new = block.get("oldText", ""), block["newText"]
    rows = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:]
    otherwise = "Only the ends of its lines may change." if new else "It is to be an empty file."
    return {"path": block["path"], "diff": "\n".join(rows) or otherwise}


def request(call: Json, title_is_the_command: bool, folder: str) -> Json:
    """A title is only the agent's description, unless it is known to be more."""
    kind, given = call.get("kind"), dict(_input(call))
    description = str(given.pop("description", ""))
    said = {"tool": call.get("title", ""), "about": _texts(call) or description}
    if command := _command(call, title_is_the_command):
        given.pop("command", None)
        if given.get("cwd") == folder:  # OpenCode adds this after it has asked, and it changes nothing
            del given["cwd"]
        return said | {"command": command, "detail": _written(given)}
    if kind == "execute":
        return said
    edits = [_edit(block) for block in call.get("content", ()) if block["type"] == "diff"]
    if edits and kind in ("edit", None):
        return {"edits": edits}
    if kind == "switch_mode":  # its text is the plan that is to be approved
        return said | {"detail": _texts(call) or _written(given), "about": ""}
    paths = "\n".join(place["path"] for place in call.get("locations", ()) if kind == "read")
    return said | {"detail": _written(given) or paths}


def _written(given: Json) -> str:
    return json.dumps(given, ensure_ascii=False, indent=1) if given else ""


def finished(call: Json, title_is_the_command: bool) -> Json:
    paths = [place["path"] for place in call.get("locations", ())]
    path = paths[0] if paths and call["status"] == "completed" else ""
    return {
        "id": call["toolCallId"],
        "tool": call.get("title", ""),
        "command": _command(call, title_is_the_command),
        "output": tail(_texts(call), 4000),
        "wrote": path if call.get("kind") == "edit" else "",
        "read": path if call.get("kind") == "read" else "",
    }
