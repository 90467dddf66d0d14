"""The daemon's requests as cards, and decisions as its responses."""

import json
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from bridge.agents.drivers.terminal.menus import ALLOW, DENY
from bridge.agents.kinds import edits, forms, questions
from bridge.api.values import Ask, Decision
from bridge.gates import rules
from bridge.runtime.home import short_path

Json = dict[str, Any]

DENY_WITH_REASON = DENY.but(takes_reason=True)
_SYSTEM_SHELL = re.compile(r"(/usr(/local)?|/opt/homebrew)?/bin/(ba|z|da)?sh")


class Request(NamedTuple):
    ask: Ask
    response: Callable[[Decision], Json]  # raises `Problem` for an answer that does not fit


def read(method: str, given: Json, items: Mapping[str, Json], folder: str) -> Request | None:
    """`items` are those of the turn so far. None for a request that is no decision."""
    match method:
        case "item/commandExecution/requestApproval":
            return _command(given, folder)
        case "item/fileChange/requestApproval":
            return _edit(given, items[given["itemId"]]["changes"])
        case "item/permissions/requestApproval":
            return _permissions(given)
        case "item/tool/requestUserInput":
            return _questions(given)
        case "mcpServer/elicitation/request":
            return _form(given)
    return None


def script(command: str) -> str:
    """Without the shell that Codex puts round every command."""
    with suppress(ValueError):
        match shlex.split(command):
            case [shell, "-c" | "-lc", inner] if _SYSTEM_SHELL.fullmatch(shell):
                return str(inner)
    return command


def _listed(given: Json, *names: str) -> list[str]:
    return [f"{name}: {json.dumps(given[name], ensure_ascii=False)}" for name in names if given.get(name)]


def _approval(ask: Ask, grants: Mapping[str, object]) -> Request:
    """`grants` are the decisions that last, by their words."""
    more = rules.lasting(grants)
    decisions = {ALLOW.id: "accept"} | {choice.id: grants[choice.grant] for choice in more}

    def response(decision: Decision) -> Json:
        if decision.choice == DENY.id:
            # With a reason it goes on. Without one it stops, as on "No" at the desk.
            return {"decision": "decline" if decision.reason else "cancel"}
        return {"decision": decisions[decision.choice]}

    return Request(ask.but(choices=(ALLOW, DENY_WITH_REASON, *more)), response)


def _command(given: Json, folder: str) -> Request:
    rows = _listed(given, "additionalPermissions", "networkApprovalContext")
    if given.get("cwd") not in (None, folder):
        rows.append(f"in {short_path(given['cwd'])}")
    titles = {"command": "wants to run", "writeStdin": "wants to type to a running command"}
    title = titles.get(kind := given.get("kind") or "command", f"wants to run ({kind})")
    ask = Ask(
        title=f"Codex {title}",
        text="\n".join(rows),
        code=script(given.get("command") or ""),
        runs=True,
        folder=given.get("cwd") or "",
        note=given.get("reason") or "",
        fingerprint=rules.fingerprint(given),
    )
    if not (ask.code or given.get("networkApprovalContext")):
        raise KeyError("command")
    offered = given.get("availableDecisions") or []
    return _approval(ask, {words: decision for decision in offered if (words := _grant(decision))})


def _grant(decision: object) -> str:
    match decision:
        case "acceptForSession":
            return "Run this again without asking, for this session"
        case {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": list(start)}}:
            return f"Run without asking, in every project, for good, what starts with: {shlex.join(start)}"
        case {"applyNetworkPolicyAmendment": {"network_policy_amendment": {"action": "allow", "host": host}}}:
            return f"Reach {host} without asking, for good"
    return ""


def _edit(given: Json, changes: list[Json]) -> Request:
    names = [_change(change) for change in changes]
    diffs = [_diff(change) for change in changes]
    if len(changes) > 1:
        diffs = [f"{short_path(name)}\n{diff}" for name, diff in zip(names, diffs, strict=True)]
    ask = Ask(
        title="Codex wants to edit",
        files=tuple(names),
        text="\n".join(_listed(given, "grantRoot")),
        code="\n\n".join(diffs),
        note=given.get("reason") or "",
        fingerprint=rules.fingerprint(given, changes),
    )
    return _approval(ask, {"Edit these files without asking, for this session": "acceptForSession"})


def _diff(change: Json) -> str:
    """Of a new or a deleted file, this is its whole text."""
    diff: str = change["diff"]
    return edits.numbered(change["path"], diff) if change["kind"]["type"] == "update" else diff.rstrip("\n")


def _change(change: Json) -> str:
    path, kind = str(change["path"]), change["kind"]
    if kind.get("move_path"):
        return f"{path} → {short_path(kind['move_path'])}"
    return {"add": f"{path} (new)", "delete": f"{path} (deleted)"}.get(kind["type"], path)


def _permissions(given: Json) -> Request:
    wanted = given["permissions"]
    for_the_turn = ALLOW.but(label="Allow…", grant="All of this, until the turn ends")
    ask = Ask(
        title="Codex wants more permissions",
        text="\n".join(_listed(wanted, *wanted)),
        note=given.get("reason") or "",
        choices=(for_the_turn, DENY),
        fingerprint=rules.fingerprint(given),
    )
    return Request(
        ask, lambda decision: {"permissions": wanted if decision.choice == ALLOW.id else {}, "scope": "turn"}
    )


def _questions(given: Json) -> Request:
    ask = questions.read("Codex", given)
    if any(question.get("isSecret") for question in given["questions"]):
        ask = ask.but(text="\n".join(question.text for question in ask.questions))
        ask = rules.without_approval(ask, "It asks for a secret")

    def response(decision: Decision) -> Json:
        rows = zip(given["questions"], ask.questions, decision.answers, strict=False)
        return {
            "answers": {
                raw["id"]: {"answers": [rules.in_words(question, answer)]} for raw, question, answer in rows
            }
        }

    return Request(ask, response)


def _form(given: Json) -> Request:
    schema = given["requestedSchema"] if given.get("mode") == "form" else None
    asker = f"{given['serverName']}, a tool of Codex's,"
    asked = forms.elicitation(asker, given.get("message", ""), schema, given.get("url", ""))
    ask = asked.ask.but(fingerprint=rules.fingerprint(given))
    arguments = (given.get("_meta") or {}).get("tool_params")
    if arguments and ALLOW in ask.choices:  # this is how it asks before it calls a tool
        ask = ask.but(code=json.dumps(arguments, ensure_ascii=False, indent=1))
    return Request(ask, asked.response)
