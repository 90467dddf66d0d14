"""Claude Code's hook input as observations, and decisions as its hook output."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bridge.agents.drivers.terminal.menus import ALLOW
from bridge.agents.kinds import edits, questions
from bridge.agents.kinds.claude import elicitation, permission_dialog, transcript
from bridge.agents.kinds.kind import ASK_INSTEAD, Fit, Heard
from bridge.agents.state.observations import (
    Announced,
    Asked,
    CallBlocked,
    CallEnded,
    CallResult,
    Observation,
    Replied,
    Submitted,
)
from bridge.api.screen import Screen
from bridge.api.values import APPROVE, Ask, Choice, Decision
from bridge.gates import rules

EVENTS: Mapping[str, int] = {
    "SessionStart": 5,
    "UserPromptSubmit": 5,
    "PermissionRequest": 86400,
    "PermissionDenied": 5,
    elicitation.ASKED: 86400,
    elicitation.CLOSED: 5,
    "PostToolUse": 5,
    "PostToolUseFailure": 5,
    "Stop": 5,
    "StopFailure": 5,
}

DENY = Choice(id="deny", label="Deny", past="Denied", tone="stop", takes_reason=True)
REJECT_PLAN = DENY.but(label="Reject", past="Rejected")
QUESTION, PLAN = "AskUserQuestion", "ExitPlanMode"
ACCEPTS_EDITS = "Accept all file edits and common file commands without asking"
ACCEPT_EDITS = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
JUDGES_ITSELF = "Let Claude approve its own commands and edits"
AUTO_MODE, ASKING_MODE = {**ACCEPT_EDITS, "mode": "auto"}, {**ACCEPT_EDITS, "mode": "default"}
APPROVE_AUTO = Choice(
    id="auto",
    label="Approve, in auto mode…",
    past="Approved, in auto mode",
    grant=f"{JUDGES_ITSELF}, for this session",
)
LEAVE_IT = Choice(id="leave", label="Leave it blocked", past="Left blocked", tone="stop")


class _Payload(BaseModel):
    hook_event_name: str
    session_id: str = ""
    transcript_path: str = ""
    background_tasks: list[dict[str, Any]] = []
    agent_id: str = ""  # set when a sub-agent is speaking
    agent_type: str = ""
    cwd: str = ""
    prompt: str = ""
    source: str = "user"  # of the prompt
    last_assistant_message: str | None = None
    permission_mode: str = ""
    error: Any = None
    reason: str = ""  # for a block
    tool_name: str = ""
    tool_input: dict[str, Any] = {}
    permission_suggestions: list[dict[str, Any]] | None = None

    @property
    def is_a_form(self) -> bool:
        """More than a yes or a no answers it."""
        return self.tool_name in (QUESTION, PLAN)

    @property
    def call(self) -> str:
        # A request has no call id, and the input of a question or a plan changes once it is answered.
        given = None if self.is_a_form else self.tool_input
        return rules.fingerprint(self.agent_id, self.tool_name, given)


@lru_cache(maxsize=16)
def _payload(hook_input: str) -> _Payload:
    return _Payload.model_validate_json(hook_input)


def read(hook_input: str) -> Heard:
    payload = _Payload.model_validate_json(hook_input)
    heard = Heard(
        payload.session_id, payload.transcript_path, _observations(payload, hook_input), payload.cwd
    )
    heard = heard._replace(
        has_left_auto_mode=payload.permission_mode not in ("", "auto"),
        has_hit_a_limit=payload.error == "rate_limit",
    )
    is_a_form = payload.hook_event_name in (elicitation.ASKED, elicitation.CLOSED)
    return elicitation.read(hook_input, heard) if is_a_form else heard


def _observations(payload: _Payload, hook_input: str) -> list[Observation]:
    reply, given = payload.last_assistant_message or "", payload.tool_input
    match payload.hook_event_name:
        case "UserPromptSubmit":
            return [Submitted(payload.prompt, "" if payload.source in ("user", "sdk") else "agent")]
        case "PermissionRequest" if payload.agent_id:
            # A background sub-agent shows no dialog at the desk until its hook has exited.
            return [Announced(payload.call, hook_input, outlives_turn=True, ask=_ask(payload), can_wait=True)]
        case "PermissionRequest":
            return [Asked(payload.call, _ask(payload), hook_input, takes_keys=not payload.is_a_form)]
        case "PermissionDenied":
            return [CallBlocked(payload.call, _blocked(payload))]
        case "PostToolUse" | "PostToolUseFailure":
            what = given.get("description") or Path(str(given.get("file_path", ""))).name
            return [CallEnded(payload.call, f"{payload.tool_name} {what}".strip())]
        case "Stop":
            # A sub-agent's end starts another turn. A server left running in the background has none.
            waits = any("agent" in str(task.get("type")) for task in payload.background_tasks)
            return [Replied(reply, "goes on") if waits else Replied(reply, may_go_on=True)]
        case "StopFailure":
            return [Replied(reply, "failed")]
    return []


def _grants(payload: _Payload) -> list[dict[str, Any]]:
    return [ACCEPT_EDITS] if payload.tool_name == PLAN else payload.permission_suggestions or []


def _ask(payload: _Payload, by_key: bool = False) -> Ask:
    tool, given, grants = payload.tool_name, payload.tool_input, _grants(payload)
    shown: dict[str, Any]
    if tool == QUESTION:
        asking = questions.read("Claude", given)
        shown = {"title": "asks", "questions": asking.questions, "choices": asking.choices}
    elif tool == PLAN:
        choices = (APPROVE, REJECT_PLAN, *_always("Approve and accept edits…", grants), APPROVE_AUTO)
        shown = {
            "title": "has a plan",
            "text": given.get("plan", ""),
            "is_markdown": True,
            "choices": choices,
        }
    elif by_key:  # a key can say neither why nor "always"
        shown = {**_tool(tool, given), "choices": (ALLOW, DENY.but(takes_reason=False))}
    else:
        shown = {**_tool(tool, given), "choices": (ALLOW, DENY, *_always("Always…", grants))}
    speaker = "Claude"
    if payload.agent_id:
        speaker = "Claude's sub-agent"
        shown["note"] = " · ".join(filter(None, [_sub_agent(payload), shown.get("note")]))
    if tool == "Bash" and not payload.agent_id:  # it follows the shell's `cd`
        shown["folder"] = payload.cwd
    shown["title"] = f"{speaker} {shown['title']}"
    return Ask(fingerprint=rules.fingerprint(tool, given, grants), **shown)


def _blocked(payload: _Payload) -> Ask:
    shown = _tool(payload.tool_name, payload.tool_input)
    return Ask(
        title=f"Auto mode blocked Claude, which {shown['title']}",
        text="\n".join(filter(None, [payload.reason and f"Why: {payload.reason}", shown.get("text")])),
        files=shown.get("files", ()),
        code=shown["code"],
        note=shown.get("note", ""),
        choices=(ASK_INSTEAD, LEAVE_IT),
        fingerprint=payload.call,
    )


def _sub_agent(payload: _Payload) -> str:
    """By the job that it was given, and by the end of its id, as several may have the same job."""
    job = ""
    about = f"{payload.transcript_path.removesuffix('.jsonl')}/subagents/agent-{payload.agent_id}.meta.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        job = f'"{json.loads(Path(about).read_bytes())["description"]}"'
    return " ".join(filter(None, ["from", payload.agent_type, "agent", payload.agent_id[-4:], job]))


def fit(hook_input: str, screen: Screen) -> Fit | None:
    payload = _payload(hook_input)
    if payload.hook_event_name == elicitation.ASKED:
        return elicitation.fit(hook_input, screen)
    key_for = partial(permission_dialog.permission_key, payload.tool_name, payload.tool_input)
    if payload.is_a_form or not key_for(ALLOW.id, screen):
        return None
    return Fit(
        _ask(payload, by_key=True),
        lambda decision: [partial(key_for, decision.choice)],
        permission_dialog.queued(screen),
    )


def result(transcript_path: str, hook_input: str) -> CallResult | None:
    payload = _payload(hook_input)

    def is_it(tool: str, given: Any) -> bool:
        return tool == payload.tool_name and (payload.is_a_form or given == payload.tool_input)

    return None if payload.agent_id else transcript.result(transcript_path, payload.call, is_it)


def _tool(tool: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every part of the input is shown: what has no place of its own is listed after the rest."""
    rest = dict(given)
    shown: dict[str, Any] = {"title": f"wants to use {tool}"}
    match tool, given:
        case "Bash", {"command": str()}:
            note = str(rest.pop("description", ""))
            shown = {"title": "wants to run", "code": rest.pop("command"), "runs": True, "note": note}
        case "Edit", {"file_path": str(), "old_string": str(), "new_string": str()}:
            path, old, new = (rest.pop(name) for name in ("file_path", "old_string", "new_string"))
            change = edits.replacing(path, old, new)
            shown = {"title": "wants to edit", "files": (path,), "code": change}
        case "Write", {"file_path": str(), "content": str()}:
            shown = {
                "title": "wants to write",
                "files": (rest.pop("file_path"),),
                "code": rest.pop("content"),
            }
    listed = "\n".join(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in rest.items()
        if value is not False or "code" not in shown
    )
    if "code" not in shown:
        return {**shown, "code": listed, "runs": True}
    return {**shown, "text": "\n".join(filter(None, [shown.get("text"), listed]))}


def _always(label: str, grants: list[dict[str, Any]]) -> tuple[Choice, ...]:
    """Worded from what would be sent, which can be more than the desk's own label says."""
    words = "\n".join(map(_grant, grants))
    return (Choice(id="always", label=label, past="Allowed from now on", grant=words),) if grants else ()


def _grant(grant: Mapping[str, Any]) -> str:
    scopes = {
        "session": "for this session",
        "localSettings": "in this project, for good",
        "projectSettings": "in this project's shared settings, for good",
        "userSettings": "in every project, for good",
    }
    scope = scopes.get(grant.get("destination", ""), f"in {grant.get('destination')}")
    match grant:
        case {"type": "addRules", "behavior": "allow", "rules": list(rules)}:
            what = [f"{rule['toolName']}({rule.get('ruleContent', '*')})" for rule in rules]
            return f"Allow without asking, {scope}: {', '.join(what)}"
        case {"type": "addDirectories", "directories": list(folders)}:
            return f"Give access, {scope}, to: {', '.join(folders)}"
        case {"type": "setMode", "mode": "acceptEdits"}:
            return f"{ACCEPTS_EDITS}, {scope}"
    return json.dumps(grant, ensure_ascii=False)


def answer(hook_input: str, decision: Decision, then_asks: bool = False) -> str:
    """With `then_asks`, an Allow also takes it out of auto mode."""
    payload = _payload(hook_input)
    if payload.hook_event_name == elicitation.ASKED:
        return elicitation.answer(hook_input, elicitation.ASKED, decision)
    verdict: dict[str, Any] = {"behavior": "allow"}
    if decision.choice == DENY.id:
        # With a reason the agent reads it and goes on. Without one it stops, as on "No" at the desk.
        message = decision.reason or "The user said no."
        verdict = {"behavior": "deny", "message": message, "interrupt": not decision.reason}
    elif payload.tool_name == QUESTION:
        pairs = zip(_ask(payload).questions, decision.answers, strict=True)
        answers = {question.text: rules.in_words(question, answer) for question, answer in pairs}
        verdict["updatedInput"] = {**payload.tool_input, "answers": answers}
    elif payload.tool_name == PLAN:
        verdict["updatedInput"] = payload.tool_input  # a bare "allow" is ignored for plans
        # Otherwise it goes back to the mode before Plan, which Shift-Tab makes "accept edits".
        verdict["updatedPermissions"] = [AUTO_MODE if decision.choice == APPROVE_AUTO.id else ASKING_MODE]
    if decision.choice == "always":
        verdict["updatedPermissions"] = _grants(payload)
    if then_asks and payload.permission_mode == "auto" and decision.choice != DENY.id:
        verdict["updatedPermissions"] = [ASKING_MODE, *verdict.get("updatedPermissions", [])]
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": verdict}})
