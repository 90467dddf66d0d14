"""Codex CLI. Its dialog shows only after the hook has exited."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bridge.agents.drivers.terminal import menus
from bridge.agents.drivers.terminal.dialogs import Dialog
from bridge.agents.kinds import questions, transcripts
from bridge.agents.kinds.boxes import marked_box
from bridge.agents.kinds.codex import narration
from bridge.agents.kinds.kind import (
    Fit,
    Glimpse,
    Heading,
    Heard,
    InputBox,
    Kind,
    Mode,
    Role,
    Step,
    Stroke,
    squeezed,
)
from bridge.agents.kinds.transcripts import Json
from bridge.agents.state.entries import Entry
from bridge.agents.state.observations import (
    Activity,
    Announced,
    AskedForLater,
    CallEnded,
    Observation,
    Replied,
    Status,
    Submitted,
)
from bridge.agents.state.session import Traits
from bridge.api.screen import Screen
from bridge.api.values import Answer, Ask, Decision
from bridge.gates import rules

_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "Stop",
    "Interrupt",
)
_TAKE_A_VALUE = {"-c", "-m", "-p", "-C", "-s", "-a", "-i", "--config", "--model", "--profile", "--cd"}
_TAKE_A_VALUE |= {"--sandbox", "--ask-for-approval", "--image", "--add-dir", "--enable", "--disable"}
_NOT_INTERACTIVE = {
    "exec",
    "e",
    "review",
    "login",
    "logout",
    "mcp",
    "mcp-server",
    "sandbox",
    "apply",
    "queue",
}


class _Payload(BaseModel):
    hook_event_name: str
    session_id: str = ""
    transcript_path: str | None = None
    cwd: str = "/"
    prompt: str = ""
    last_assistant_message: str | None = None
    tool_name: str = ""
    tool_input: dict[str, Any] = {}

    @property
    def command(self) -> str:
        return str(self.tool_input.get("command", ""))

    @property
    def call(self) -> str:
        return rules.fingerprint(self.tool_name, self.command.strip() or self.tool_input)


class Codex(Kind):
    name = "codex"
    title = "Codex"
    tested_version = "0.177.4"
    config_variable = "CODEX_HOME"
    settings_name = "hooks.json"
    hook_events = dict.fromkeys(_EVENTS, 3)
    traits = Traits(has_hooks=True, warm_up=1.0, transcript_lag=1)  # it asks about trust after its box shows
    status_is_in_title = True
    retrying = r"^\S Reconnecting\.\.\. \d+/\d+"
    folded_paste = r"\[PastedContent\d+chars\](#\d+)?"
    commands: Mapping[str, str] = {
        "model": "/model",
        "compact": "/compact",
        "permissions": "/permissions",
        "quit": "/quit",
    }
    modes = (Mode("Plan", "Plan mode"), Mode("Default", ""))

    def is_program(self, path: str) -> bool:
        return bool(re.search(r"(^|/)codex(\.js|-(x86_64|aarch64)-[\w-]+)?$", path))

    def role(self, arguments: Sequence[str], environment: Mapping[str, str]) -> Role:
        before = ["", *arguments]
        words = (
            word
            for word, last in zip(arguments, before, strict=False)
            if word[:1] != "-" and last not in _TAKE_A_VALUE
        )
        command = next(words, "")
        if command == "app-server":
            return "server"  # the shared daemon runs the hooks of every session
        return "headless" if command in _NOT_INTERACTIVE else "interactive"

    def folder(self, arguments: Sequence[str], started_in: str) -> str:
        words = [part for word in arguments for part in re.split(r"(?<=^--cd)=|(?<=^-C)(?=.)", word)]
        named = [value for option, value in pairwise(words) if option in ("-C", "--cd")]
        return os.path.realpath(os.path.join(started_in, *named[-1:]))

    def argv(self, resume: str | None = None) -> list[str]:
        return [self.name] if resume is None else [self.name, "resume", resume or "--last"]

    def protocol_advice(self, environment: Mapping[str, str]) -> str:
        return (
            "No thread of the daemon's is known to be its own: it has --no-daemon, or asks something first."
        )

    def hook_advice(self) -> str:
        trusted: object = None
        with suppress(OSError, ValueError):
            config = tomllib.loads(self.settings_file().with_name("config.toml").read_text("utf-8-sig"))
            trusted = config.get("hooks", {}).get("state")
        if f"{self.settings_file().name}:permission_request:" in str(trusted):
            return ""
        return "Codex runs hooks only once you trust them: start codex and choose “Trust all and continue”."

    def input_box(self, screen: Screen) -> InputBox | None:
        box = marked_box(screen, "› ") if screen.cursor_shown else None
        if box is None:
            return None
        # The same mark points at an option, which is then all in one style.
        is_an_option = re.match(r"› +\S", screen.rows[box.rows[0]][0][0])
        return None if is_an_option else box

    def status(self, glimpse: Glimpse) -> Status:
        if re.match(r"\[ . \] Action Required", glimpse.title):
            return Status(Activity.WAITING)
        # The title can be configured, so one without a spinner proves nothing.
        return Status(Activity.WORKING) if re.match("[\u2801-\u28ff]", glimpse.title) else Status()

    def echoes(self, screen: Screen, prompt: str) -> bool:
        box = self.input_box(screen)
        history = "\n".join(screen.lines()[: box.rows[0]] if box else screen.lines())
        shown = re.findall(r"^› (?!\d\. )(.*(?:\n  \S.*)*)", history, re.MULTILINE)
        seen, said = squeezed("".join(shown[-1:])), squeezed(prompt)
        return seen == said or (len(seen) > 30 and said.startswith(seen))

    def read_hook(self, payload: str) -> Heard:
        said = _Payload.model_validate_json(payload)
        return Heard(said.session_id, said.transcript_path or "", _observations(said, payload), said.cwd)

    def fit(self, hook_input: str, screen: Screen, dialog: Dialog | None) -> Fit | None:
        if dialog is None:
            return None
        said = _Payload.model_validate_json(hook_input)
        if said.hook_event_name == "PermissionRequest":
            return _permission(said, dialog)
        if said.hook_event_name == "PreToolUse":
            return _blocking_questions(questions.read("Codex", said.tool_input), dialog)
        plan = _plan(said) if dialog.body.endswith("Implement this plan?") else ""
        return menus.read("Codex", dialog, plan) if plan else None

    def entries(self, record: Json) -> Iterator[Entry]:
        return narration.entries(record)

    def heading(self, record: Json, transcript: Path) -> Heading:
        return narration.heading(record)

    def transcripts(self, config_folder: Path, session: str = "") -> Iterator[Path]:
        return config_folder.glob(f"sessions/*/*/*/rollout-*{session}.jsonl")

    def ending(self, transcript: str, has_stopped: bool) -> Replied | None:
        return next(filter(None, map(_as_ending, _turn_so_far(transcript))), None)

    def has_rested(self, transcript: str, since: float) -> bool | None:
        ending = self.ending(transcript, has_stopped=False)
        return ending.at > since if ending else (False if any(_events(transcript)) else None)

    def endings(self, transcript: str) -> Iterator[Replied]:
        return filter(None, map(_as_ending, _events(transcript)))


def _as_ending(event: dict[str, Any]) -> Replied | None:
    if event.get("type") == "turn_aborted":
        return Replied("", "interrupted", event["at"])
    if event.get("type") != "task_complete":
        return None
    if error := event.get("error"):
        return Replied(str(error.get("message")), "failed", event["at"])
    return Replied(event.get("last_agent_message") or "", "done", event["at"])


def _events(transcript: str) -> Iterator[dict[str, Any]]:
    """Newest first."""
    for record in transcripts.newest_first(transcript):
        if record.get("type") == "event_msg":
            yield {**record["payload"], "at": transcripts.moment(record)}


def _turn_so_far(transcript: str) -> Iterator[dict[str, Any]]:
    return takewhile(lambda event: event.get("type") != "task_started", _events(transcript))


def _observations(said: _Payload, payload: str) -> list[Observation]:
    match said.hook_event_name, said.tool_name:
        case "UserPromptSubmit", _:
            return [Submitted(said.prompt)]
        case "PermissionRequest", tool:
            title = {"Bash": "wants to run", "apply_patch": "wants to edit"}.get(tool, f"wants to use {tool}")
            ask = Ask(title=f"Codex {title}", code=said.command, fingerprint=said.call)
            return [Announced(said.call, payload, ask=ask)]
        case "PreToolUse", "request_user_input":
            return [Announced(said.call, payload, ask=questions.read("Codex", said.tool_input))]
        case "PreToolUse", "request_user_input_async":
            return [AskedForLater(questions.read("Codex", said.tool_input))]
        case "PostToolUse", tool:
            return [CallEnded(said.call, said.command if tool == "Bash" else tool)]
        case "Interrupt", _:
            return [Replied("", "interrupted")]
        case "Stop", _:
            reply = said.last_assistant_message or ""
            if plan := _plan(said):
                ask = Ask(title="Codex has a plan", text=plan, is_markdown=True, fingerprint="plan")
                return [Replied(reply, "goes on"), Announced("plan", payload, ask=ask)]
            return [Replied(reply, may_go_on=True)]
    return []


def _plan(said: _Payload) -> str:
    """It has no event of its own, and is not in the reply."""
    items = (event.get("item", {}) for event in _turn_so_far(said.transcript_path or ""))
    return next((str(item["text"]) for item in items if item.get("type") == "Plan"), "")


def _permission(said: _Payload, dialog: Dialog) -> Fit | None:
    rest = dict(said.tool_input)
    code, note = str(rest.pop("command", "")), str(rest.pop("description", None) or "")
    body = squeezed(dialog.body)
    if said.tool_name == "Bash":
        seen, folded = re.subn(r"\[…\d+lines?\].*", "", body)
        # A long command is cut short, and what is left must be its start.
        starts = [seen[found.end() :] for found in re.finditer(r"\$", seen)]
        fits = any(
            start and (squeezed(code).startswith(start) if folded else squeezed(code) == start)
            for start in starts
        )
        title = "wants to run"
    elif said.tool_name == "apply_patch":
        paths = re.findall(r"^\*\*\* \w+ File: (.*)", code, re.MULTILINE)
        whole = (re.escape(squeezed(os.path.normpath(Path(said.cwd, path)))) for path in paths)
        fits = "followingedits?" in body and any(
            re.search(f":{path}(Destination:|$)", body) for path in whole
        )
        code, title = re.sub(r"\A\*\*\* Begin Patch\n|\n\*\*\* End Patch\s*\Z", "", code), "wants to edit"
    else:
        return None  # the screen's own words make the card
    # A grant that the pane has cut off cannot be shown, so it is not offered.
    always = [
        item for item in dialog.items if "ask again" in item.label and item.label.endswith(("(p)", "(a)"))
    ]
    text = "\n".join(f"{name}: {value}" for name, value in rest.items())
    shown = {"code": code, "runs": said.tool_name == "Bash", "note": note, "text": text}
    return menus.permission(f"Codex {title}", said.call, dialog, always, **shown) if fits else None


def _blocking_questions(ask: Ask, dialog: Dialog) -> Fit | None:
    def shows(number: int, dialog: Dialog) -> bool:
        count = f"Question{number + 1}/{len(ask.questions)}"
        return count in squeezed(dialog.body) and squeezed(ask.questions[number].text) in squeezed(
            dialog.body
        )

    def answer(number: int, answer: Answer) -> list[Step]:
        is_it = partial(shows, number)
        if not answer.text:
            return [menus.on(is_it, str(answer.picked[0] + 1))]
        # Own words are a note on the last option, "None of the above", which is one above the first.
        return [
            menus.on(lambda now: is_it(now) and now.items[0].pointed_at, "Up"),
            menus.on(lambda now: is_it(now) and now.items[-1].pointed_at, paste=answer.text),
            partial(_submit_note, answer.text),
        ]

    def to_keys(decision: Decision) -> list[Step]:
        steps = [step for number, given in enumerate(decision.answers) for step in answer(number, given)]
        return steps or [menus.on(partial(shows, 0), "Escape")]

    return Fit(ask, to_keys) if shows(0, dialog) else None


def _submit_note(note: str, screen: Screen) -> Stroke | None:
    row = screen.cursor[1]
    typed = squeezed("".join(screen.lines()[: row + 1]))
    is_there = typed.endswith(squeezed(note)[-20:]) or re.search(f"{Codex.folded_paste}$", typed)
    return Stroke(("Enter",), [row]) if is_there and "Noneoftheabove" in typed else None
