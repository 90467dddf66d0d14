"""Claude Code. Its hooks, screens and status file were measured on version 2.1.358."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from bridge.agents.kinds.claude import hooks
from bridge.agents.kinds.kind import Activity, Glimpse, Heard, InputBox, Kind, Mode, ruled_box
from bridge.api.screen import Screen


class _Status(BaseModel):
    status: Literal["idle", "busy", "waiting"]
    milliseconds: float = Field(alias="statusUpdatedAt")


def _folder(environment: Mapping[str, str]) -> Path:
    return Path(
        environment.get("CLAUDE_CONFIG_DIR") or Path(environment.get("HOME") or Path.home(), ".claude")
    )


class Claude(Kind):
    name = "claude"
    title = "Claude"
    hook_events = hooks.EVENTS
    queues_text = True
    reports_dialogs = True
    folded_paste = r"\[Pastedtext#\d+(\+\d+lines?)?\]"
    commands: Mapping[str, str] = {"model": "/model", "compact": "/compact", "quit": "/exit"}
    modes = (
        Mode("Plan", "plan mode on"),
        Mode("Accept edits", "accept edits on", hooks.ACCEPTS_EDITS + ", for this session"),
        Mode("Auto", "auto mode on", "Let Claude approve its own commands and edits, for this session"),
        Mode("Bypass", "bypass permissions on", offered=False),
        Mode("Don't ask", "don.t ask on", offered=False),
        Mode("Manual", ""),
    )

    def is_program(self, path: str) -> bool:
        return bool(re.search(r"(^|/)claude(\.exe)?$|/claude/versions/[^/]+$|/claude-code/cli[^/]*$", path))

    def role(self, arguments: Sequence[str]) -> Literal["interactive", "headless", "server"]:
        return "headless" if "-p" in arguments or "--print" in arguments else "interactive"

    def argv(self, resume: str | None = None) -> list[str]:
        return (
            [self.name]
            if resume is None
            else [self.name, *(["--resume", resume] if resume else ["--continue"])]
        )

    def settings_file(self) -> Path:
        return _folder(os.environ) / "settings.json"

    def read_hook(self, payload: str) -> Heard:
        return hooks.read(payload)

    def input_box(self, screen: Screen) -> InputBox | None:
        # A plain space follows the mark in the history and in dialogs; shell mode has "!".
        return ruled_box(screen, "❯\xa0")

    def activity(self, glimpse: Glimpse) -> Activity | None:
        # Undocumented, but the only word of a "Yes" at the desk before the command has ended.
        try:
            path = _folder(glimpse.environment) / f"sessions/{glimpse.pid}.json"
            said = _Status.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            return None
        return Activity("working" if said.status == "busy" else said.status, said.milliseconds / 1000)

    def mention(self, path: Path) -> str:
        return f'@"{path}"' if " " in str(path) else f"@{path}"  # so that it need not ask to read it
