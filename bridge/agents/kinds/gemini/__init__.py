"""Gemini CLI. Its hooks cannot allow anything, so keys answer."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bridge.agents.drivers.terminal import dialogs, menus
from bridge.agents.drivers.terminal.dialogs import Dialog
from bridge.agents.kinds import edits, questions, transcripts
from bridge.agents.kinds.gemini import narration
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
    squeezed,
)
from bridge.agents.kinds.transcripts import Json
from bridge.agents.state.entries import Entry
from bridge.agents.state.observations import (
    Activity,
    Announced,
    CallEnded,
    Observation,
    Replied,
    Status,
    Submitted,
)
from bridge.agents.state.session import Traits
from bridge.api.screen import Screen
from bridge.api.values import Answer, Ask, Decision, Question
from bridge.gates import rules

_EVENTS = ("SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent")
_ACTIVITIES = {"◇": Activity.IDLE, "✦": Activity.WORKING, "✋": Activity.WAITING}
_IMAGE = re.compile(r"@(?:\\.|\S)*/([^/\s]+\.(?:png|jpe?g|webp|gif|bmp|heic))\b", re.IGNORECASE)


class _Details(BaseModel):
    type: str = ""
    command: str = ""
    fileName: str = ""
    filePath: str = ""
    fileDiff: str = ""


class _Payload(BaseModel):
    hook_event_name: str
    session_id: str = ""
    transcript_path: str = ""
    cwd: str = "/"
    prompt: str = ""
    prompt_response: str = ""
    tool_name: str = ""
    tool_input: dict[str, Any] = {}
    details: _Details = _Details()

    @property
    def call(self) -> str:
        if self.hook_event_name == "Notification":
            return rules.fingerprint(self.details.command or self.details.fileName)
        given = self.tool_input
        return rules.fingerprint(
            given.get("command") or Path(given.get("file_path", "")).name or self.tool_name
        )


class Gemini(Kind):
    name = "gemini"
    title = "Gemini"
    tested_version = "0.72.0"
    config_variable = "GEMINI_CLI_HOME"
    hook_events = dict.fromkeys(_EVENTS, 5000)
    hook_fields: Mapping[str, str] = {"name": "gonogo"}  # or it shows the whole command line
    takes_comments = True
    slow_to_listen = True
    # Before it is warm, it takes a paste for keys, or drops it.
    traits = Traits(has_hooks=True, resubmits=True, warm_up=1.5, boots_behind_box=True, transcript_lag=1)
    status_is_in_title = True
    enter_pause = 0.1  # it takes an earlier Enter for part of the paste
    asks_first = r"outside\s+your\s+workspace"
    retrying = r"Trying to reach .*Attempt \d+/\d+"
    folded_paste = r"\[PastedText:\d+(chars?|lines?)(#\d+)?\]"
    commands: Mapping[str, str] = {"model": "/model", "compact": "/compress", "quit": "/quit"}
    modes = (
        Mode("YOLO", "YOLO", offered=False),
        Mode("Accept edits", "auto-accept edits", "Accept all file edits without asking, for this session"),
        Mode("Plan", r"^ plan\b"),
        Mode("Manual", ""),
    )

    def is_program(self, path: str) -> bool:
        return bool(re.search(r"(^|/)gemini(\.js)?$|/gemini-cli/dist/index\.js$", path))

    def role(self, arguments: Sequence[str], environment: Mapping[str, str]) -> Role:
        flags = {word.partition("=")[0] for word in arguments}
        return "headless" if flags & {"-p", "--prompt", "--acp", "--experimental-acp"} else "interactive"

    def argv(self, resume: str | None = None) -> list[str]:
        return [self.name] if resume is None else [self.name, "--resume", resume or "latest"]

    def config_folder(self, environment: Mapping[str, str]) -> Path:
        """Its variable stands for the home."""
        return Path(
            environment.get(self.config_variable) or environment.get("HOME") or Path.home(), ".gemini"
        )

    def input_box(self, screen: Screen) -> InputBox | None:
        lines, (column, row) = dialogs.without_scrollbar(screen), screen.cursor
        top = row
        while top and lines[top].startswith("   ") | (not lines[top].strip()) and column >= 3:
            top -= 1
        # Shell mode has "!" here, and the mode without prompts "*". Only the box is followed by no box.
        if column < 3 or not re.match(r" [>*] ", lines[top]) or any("╰─" in line for line in lines[row:]):
            return None
        end = row + 1
        while end < len(lines) and re.match(r"   +\S", lines[end]):
            end += 1
        edge = next((below for below in range(end, len(lines)) if lines[below][:3].strip()), end)
        if "".join(lines[edge : edge + 1]).startswith(("▀", "─")):  # so a blank row is the draft's own
            end = edge
        text = "\n".join(line[3:].strip() for line in lines[top:end])
        # A placeholder, whatever its words, stands two cells further in than a draft.
        is_hint = (column, row) == (3, top) and re.match(r"  \S", lines[top][3:])
        return InputBox("" if is_hint else text.strip(), range(top, end))

    def shows(self, box: InputBox, text: str) -> bool:
        """It shows the mention of an image by the file's name alone."""
        return super().shows(box, text) or super().shows(box, _IMAGE.sub(r"[Image \1]", text))

    def status(self, glimpse: Glimpse) -> Status:
        return Status(_ACTIVITIES.get(glimpse.title[:1], Activity.CANNOT_TELL))

    def mention(self, path: Path) -> str:
        return "@" + re.sub(r"([^\w./-])", r"\\\1", str(path))  # its tools may not read outside the project

    def read_hook(self, payload: str) -> Heard:
        said = _Payload.model_validate_json(payload)
        return Heard(said.session_id, said.transcript_path, _observations(said, payload), said.cwd)

    def fit(self, hook_input: str, screen: Screen, dialog: Dialog | None) -> Fit | None:
        said = _Payload.model_validate_json(hook_input)
        if said.tool_name == "ask_user":
            return _questions(questions.read("Gemini", said.tool_input), screen)
        if dialog is None:
            return None
        return _plan(said, dialog) if said.tool_name == "exit_plan_mode" else _permission(said, dialog)

    def entries(self, record: Json) -> Iterator[Entry]:
        return narration.entries(record)

    def heading(self, record: Json, transcript: Path) -> Heading:
        return narration.heading(record, transcript)

    def transcripts(self, config_folder: Path, session: str = "") -> Iterator[Path]:
        return config_folder.glob(f"tmp/*/chats/session-*{session[:8]}.jsonl")

    def ending(self, transcript: str, has_stopped: bool) -> Replied | None:
        for record in transcripts.newest_first(transcript):
            kind, content, at = record.get("type"), str(record.get("content")), transcripts.moment(record)
            if kind == "error":
                return Replied(content, "failed", at)
            if kind == "info" and "cancelled" in content:
                return Replied("", "interrupted", at)
            if kind == "gemini":
                return Replied(content, "done", at) if has_stopped else None
            if kind == "user":
                return Replied("") if has_stopped else None
        return None

    def endings(self, transcript: str) -> Iterator[Replied]:
        """Only the next prompt shows that a message was a turn's last."""
        said = (one for one in transcripts.newest_first(transcript) if one.get("type") in ("user", "gemini"))
        for after, record in pairwise(said):
            is_last = after["type"] == "user" and "functionResponse" not in str(after.get("content"))
            if is_last and record["type"] == "gemini" and not record.get("toolCalls"):
                yield Replied(str(record.get("content")), "done", transcripts.moment(record))


def _observations(said: _Payload, payload: str) -> list[Observation]:
    match said.hook_event_name, said.tool_name or said.details.type:
        case "BeforeAgent", _:
            return [Submitted(said.prompt)]
        case ("Notification", "exec" | "edit") | ("BeforeTool", "exit_plan_mode"):
            details = said.details
            title = {"exec": "wants to run", "edit": "wants to edit"}.get(details.type, "has a plan")
            code = details.command or details.fileDiff
            ask = Ask(title=f"Gemini {title}", text=details.fileName, code=code, fingerprint=said.call)
            return [Announced(said.call, payload, ask=ask)]
        case "BeforeTool", "ask_user":
            return [Announced(said.call, payload, ask=questions.read("Gemini", said.tool_input))]
        case "AfterTool", tool:
            return [CallEnded(said.call, str(said.tool_input.get("command", tool)))]
        case "AfterAgent", _ if said.prompt_response != "[no response text]":
            return [Replied(said.prompt_response, may_go_on=True)]
        # After a failure, the cause reaches the transcript only once this hook has exited.
    return []


def _plan(said: _Payload, dialog: Dialog) -> Fit | None:
    if not dialog.body.startswith("Ready to start implementation?"):
        return None
    folder = Path(said.transcript_path).parent.parent / said.session_id / "plans"
    with suppress(OSError):
        plan = (folder / Path(str(said.tool_input.get("plan_filename"))).name).read_text(errors="replace")
        return menus.read("Gemini", dialog, plan)
    return None


def _names_the_file(head: str, path: str) -> bool:
    """A long path loses its middle to "...", and a narrow pane cuts the line short with "…"."""
    found = re.match(r"\? +\w+ +(?:Create |Writing to )?(.+?)(: |(?P<cut>…)|  |$)", head)
    if found is None:
        return False
    pattern = ".*".join(map(re.escape, found[1].split("...")))
    return bool(re.fullmatch(f"{pattern}.*" if found["cut"] else pattern, path))


def _shows_the_diff(rows: str, diff: str) -> bool:
    """Each row, without its number, must be a piece of it. A long diff is folded."""
    pieces = (squeezed(re.sub(r"^ *\d*|…$", "", row)) for row in rows.split("\n"))
    whole = squeezed(diff)
    return all(piece in whole or re.fullmatch(r"═*|\.\.\..*hidden.*", piece) for piece in pieces)


def _permission(said: _Payload, dialog: Dialog) -> Fit | None:
    details, (head, _, rest) = said.details, dialog.body.partition("\n")
    always = [item for item in dialog.items if item.label == "Allow for this session"]
    if details.type == "edit":
        diff = re.sub(r"\AIndex: .*\n=+\n--- .*\n\+\+\+ .*\n", "", details.fileDiff).rstrip("\n")
        rows, asks, _ = rest.rpartition("Apply this change?")
        path = os.path.relpath(details.filePath or "/", said.cwd)
        fits = bool(asks) and _names_the_file(head, path) and _shows_the_diff(rows, diff)
        always = [
            item._replace(label="Accept all file edits without asking, for this session") for item in always
        ]
        shown = {"files": (details.filePath,), "code": edits.numbered(details.filePath, diff)}
        return menus.permission("Gemini wants to edit", said.call, dialog, always, **shown) if fits else None
    seen, asks, _ = squeezed(rest).rpartition("Allowexecutionof")
    seen, folded = re.subn(r"^\.\.\.[^.]*hidden[^.]*\.\.\.", "", seen)  # then only its end shows
    seen = re.sub(r"(Note:|Redirectiondetected).*", "", seen) if seen != squeezed(details.command) else seen
    fits = bool(asks and seen) and (
        squeezed(details.command).endswith(seen) if folded else squeezed(details.command) == seen
    )
    grant = "Run commands that start as this one's parts do without asking, for this session"
    always = [item._replace(label=grant) for item in always]
    shown_command = {"code": details.command, "runs": True}
    return (
        menus.permission("Gemini wants to run", said.call, dialog, always, **shown_command) if fits else None
    )


def _questions(ask: Ask, screen: Screen) -> Fit | None:
    def under(question: Question, *keys: str, paste: str = "") -> Step:
        return menus.under(question.text[:60], *keys, paste=paste)

    def answer(question: Question, answer: Answer) -> list[Step]:
        # After the options come "All of the above" (with several), own words, and "Done".
        own = len(question.options) + 1 + (question.many and len(question.options) > 1)
        steps = [under(question, str(place + 1)) for place in answer.picked]
        if answer.text:
            if question.options:
                steps.append(under(question, str(own)))
            words = " ".join(answer.text.split())
            return [*steps, under(question, paste=words), menus.under(words[-15:], "Enter")]
        if question.many:
            steps.append(under(question, str(own + 1)))
        return steps

    def to_keys(decision: Decision) -> list[Step]:
        steps = [
            step for pair in zip(ask.questions, decision.answers, strict=False) for step in answer(*pair)
        ]
        if not steps:
            return [under(ask.questions[0], "Escape")]
        if len(ask.questions) > 1:
            steps.append(menus.under("Review your answers", "Enter"))
        return steps

    untouched = not any(re.match(r"│.*(\[x\]|✓ )", line) for line in screen.lines()[-14:])
    return Fit(ask, to_keys) if untouched and under(ask.questions[0])(screen) else None
