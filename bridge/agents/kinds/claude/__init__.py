"""Claude Code."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bridge.agents.drivers.terminal.dialogs import Dialog
from bridge.agents.kinds.boxes import marked_box
from bridge.agents.kinds.claude import hooks, inline, narration, status
from bridge.agents.kinds.claude import transcript as transcripts
from bridge.agents.kinds.kind import ASKING, Fit, Glimpse, Heading, Heard, InputBox, Kind, Mode, Role
from bridge.agents.kinds.transcripts import Json
from bridge.agents.state.entries import Entry
from bridge.agents.state.observations import CallResult, Replied, Status
from bridge.agents.state.session import Traits
from bridge.api.screen import Screen
from bridge.api.values import Decision

STAND_IN = "GONOGO_STAND_IN"  # set for the demo's agent, which has no mod to install
_MOD = "skills/gonogo"
_CHORES = {"auth", "doctor", "install", "mcp", "plugin", "plugins", "setup-token", "update", "upgrade"}
_CHORES |= {"agents", "attach", "daemon"}  # these only show or keep sessions in the background


class Claude(Kind):
    name = "claude"
    title = "Claude"
    tested_version = "2.1.358"
    config_variable = "CLAUDE_CONFIG_DIR"
    hook_events = hooks.EVENTS
    optional_events = ("PermissionDenied", "Elicitation", "ElicitationResult")
    resume_option = "--resume"
    traits = Traits(has_hooks=True, queues_text=True, reports_dialogs=True)
    retrying = r"(?i)^\S .*retrying in .*attempt \d+/\d+"
    folded_paste = r"\[Pastedtext#\d+(\+\d+lines?)?\]"
    commands: Mapping[str, str] = {"model": "/model", "compact": "/compact", "quit": "/exit"}
    modes = (
        Mode("Plan", "plan mode on"),
        Mode("Accept edits", "accept edits on", hooks.ACCEPTS_EDITS + ", for this session"),
        Mode("Auto", "auto mode on", hooks.JUDGES_ITSELF + ", for this session"),
        Mode("Bypass", "bypass permissions on", offered=False),
        Mode("Don't ask", "don.t ask on", offered=False),
        Mode(ASKING, ""),
    )

    def is_program(self, path: str) -> bool:
        return bool(
            re.search(r"(^|/)claude(\.exe| bg-spare)?$|/claude/versions/[^/]+$|/claude-code/cli[^/]*$", path)
        )

    def role(self, arguments: Sequence[str], environment: Mapping[str, str]) -> Role:
        flags = {word.partition("=")[0] for word in arguments}
        if "--input-format" in flags:
            # An editor or the desktop app names itself. A worker of a session's inherits that name.
            is_for_a_person = not environment.get("CLAUDE_CODE_ENTRYPOINT", "cli").startswith(("cli", "sdk"))
            return "hosted" if is_for_a_person and "CLAUDECODE" not in environment else "headless"
        is_a_chore = bool(arguments) and arguments[0] in _CHORES
        if is_a_chore or flags & {"-p", "--print", "--bg", "--background"}:
            return "headless"
        return "background" if environment.get("CLAUDE_CODE_SESSION_KIND") == "bg" else "interactive"

    def protocol_advice(self, environment: Mapping[str, str]) -> str:
        if STAND_IN in environment:
            return "It is the demo's stand-in."
        if (self.config_folder(environment) / _MOD).exists():
            return "Its mod is not running. Start it again, with neither disableAllHooks nor --bare."
        return f"Its mod is not installed. Run {self.install_command(environment)}, then start it again."

    def mod_folder(self) -> Path:
        return self.config_folder(os.environ) / _MOD

    def mod_files(self, client: Sequence[str]) -> dict[str, str]:
        about = {"name": "gonogo", "version": "1.0.0", "description": "Takes your messages from gonogo"}
        source = Path(__file__).with_name("mod.js").read_text(encoding="utf-8")
        return {
            ".claude-plugin/plugin.json": json.dumps(about),
            "hooks/hooks.json": json.dumps({"modules": ["./register.js"]}),
            "hooks/register.js": f"const CLIENT = {json.dumps(client)}\n{source}",
        }

    def read_hook(self, payload: str) -> Heard:
        return hooks.read(payload)

    def hook_answer(self, hook_input: str, decision: Decision, then_asks: bool = False) -> str:
        return hooks.answer(hook_input, decision, then_asks)

    def check_answer(self, hook_input: str, decision: Decision) -> None:
        hooks.answer(hook_input, decision)

    def fit(self, hook_input: str, screen: Screen, dialog: Dialog | None) -> Fit | None:
        return hooks.fit(hook_input, screen)

    def entries(self, record: Json) -> Iterator[Entry]:
        return narration.entries(record)

    def heading(self, record: Json, transcript: Path) -> Heading:
        return narration.heading(record)

    def transcripts(self, config_folder: Path, session: str = "") -> Iterator[Path]:
        return config_folder.glob(f"projects/*/{session or '*'}.jsonl")

    def ending(self, transcript: str, has_stopped: bool) -> Replied | None:
        return transcripts.ending(transcript)

    def endings(self, transcript: str) -> Iterator[Replied]:
        return transcripts.endings(transcript)

    def result(self, transcript: str, hook_input: str) -> CallResult | None:
        return hooks.result(transcript, hook_input)

    def input_box(self, screen: Screen) -> InputBox | None:
        # A plain space follows the mark in the history and in dialogs; shell mode has "!".
        return marked_box(screen, "❯\xa0")

    def inline_question(self, screen: Screen) -> Fit | None:
        return inline.read(screen)

    def status(self, glimpse: Glimpse) -> Status:
        return status.read(self.config_folder(glimpse.environment), glimpse.pid, glimpse.title)

    def is_a_spare(self, glimpse: Glimpse) -> bool:
        return status.is_a_spare(self.config_folder(glimpse.environment), glimpse.pid)

    def has_rested(self, transcript: str, since: float) -> bool | None:
        return transcripts.has_rested(transcript, since) or None

    def mention(self, path: Path) -> str:
        return f'@"{path}"' if " " in str(path) else f"@{path}"  # so that it need not ask to read it
