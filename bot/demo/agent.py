"""The sample agent: no model, but Claude Code's hooks, status file, transcript, input box and manners."""

import codecs
import json
import os
import re
import select
import signal
import subprocess
import sys
import textwrap
import time
import tty
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Json = dict[str, Any]

BUILD = "mkdir -p build && touch build/ok"
DATABASES = {"PostgreSQL": "A server, good for many writers", "SQLite": "One file, no server"}
PLAN = "Add a discount code\n\n1. Add a field to the cart.\n2. Apply it at checkout.\n3. Add tests."
MODES = {"default": "", "acceptEdits": "accept edits on", "plan": "plan mode on", "auto": "auto mode on"}
ESCAPE, SHIFT_TAB = "\x1b", "\x1b[Z"
_KEY = re.compile(r"\x1b\[200~(.*?)\x1b\[201~|\x1b\[(?!200~)[\d;]*[A-Za-z~]|[^\x1b]|\x1b(?=[^\[])", re.DOTALL)


def _session_to_resume() -> str:
    if "--continue" not in sys.argv:
        return sys.argv[-1] if "--resume" in sys.argv else ""
    transcripts = (Path.home() / ".claude/projects/sample").glob("*.jsonl")
    here = [path for path in transcripts if json.dumps(os.getcwd()) in path.read_text()]
    return max(here, key=os.path.getmtime).stem if here else ""


class SampleAgent:
    def __init__(self) -> None:
        self.history = ["\x1b[1;38;5;174m✻ Sample agent\x1b[0m, a stand-in for Claude Code", ""]
        self.history += ["Try: build it · pick a database · make a plan"]
        os.environ["CLAUDE_CODE_ENTRYPOINT"] = "cli"  # so that its hook waits for a slow bridge
        self.draft = ""
        self.mode = "default"
        self.session = _session_to_resume() or str(uuid.uuid4())
        self.status_file = Path.home() / f".claude/sessions/{os.getpid()}.json"
        self.transcript = Path.home() / f".claude/projects/sample/{self.session}.jsonl"
        for path in (self.status_file, self.transcript):
            path.parent.mkdir(parents=True, exist_ok=True)
        self.usage: Json = {}
        self._call = ""
        self._unread = ""
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    def respond(self, prompt: str) -> str | None:
        """The turn's reply, or None if it was interrupted."""
        if "build" in prompt.lower():
            given = {"command": BUILD, "description": "Run a build step"}
            return self.use("Bash", given, lambda _: self.build())
        if "database" in prompt.lower():
            options = [{"label": label, "description": about} for label, about in DATABASES.items()]
            asked = {"questions": [{"question": "Which database should the shop use?", "options": options}]}
            return self.use("AskUserQuestion", asked, lambda done: self.choose(done.get("answers", {})))
        if "plan" in prompt.lower():
            return self.use("ExitPlanMode", {"plan": PLAN}, lambda _: "Starting on the plan.")
        return f"I got {len(prompt)} characters. Try **build it**, **pick a database** or **make a plan**."

    def build(self) -> str:
        subprocess.run(["sh", "-c", BUILD], check=True)
        return "The build is done: `build/ok` exists."

    def choose(self, answers: Json) -> str:
        choice = next(iter(answers.values()), "PostgreSQL")
        Path("database.txt").write_text(choice)
        return f"The shop will use {choice}."

    def use(self, tool: str, given: Json, carry_out: Any, **extra: object) -> str | None:
        verdict = self.permission(tool, given, **extra)
        if verdict["behavior"] == "deny":
            return None if verdict.get("interrupt") else f"Understood: {verdict['message']}"
        reply: str = carry_out(verdict.get("updatedInput", given))
        self.finish_call(tool, given)
        return reply

    def finish_call(self, tool: str, given: Json, output: str = "", **extra: object) -> None:
        self.report("PostToolUse", tool_name=tool, tool_input=given, **extra)
        self.write_down("user", {"type": "tool_result", "tool_use_id": self._call, "content": output})

    def set_status(self, status: str) -> None:
        new = self.status_file.with_suffix(".new")
        new.write_text(
            json.dumps({"status": status, "statusUpdatedAt": time.time() * 1000, "sessionId": self.session})
        )
        new.replace(self.status_file)

    def write_down(self, speaker: str, block: Json, stop_reason: str | None = None, **more: object) -> None:
        message = {
            "id": uuid.uuid4().hex,
            "content": [block],
            "stop_reason": stop_reason,
            "usage": self.usage,
        }
        record = {"type": speaker, "message": message, "timestamp": datetime.now(UTC).isoformat(), **more}
        record |= {"sessionId": self.session, "cwd": os.getcwd()}
        with self.transcript.open("a") as file:
            file.write(json.dumps(record) + "\n")

    def start_call(self, tool: str, given: Json) -> None:
        self._call = uuid.uuid4().hex
        self.write_down(
            "assistant", {"type": "tool_use", "id": self._call, "name": tool, "input": given}, "tool_use"
        )

    def permission(self, tool: str, given: Json, **extra: object) -> Json:
        self.start_call(tool, given)
        self.set_status("waiting")
        verdict = self.ask(tool, given, **extra)
        self.set_status("idle" if verdict.get("interrupt") else "busy")
        if verdict["behavior"] == "deny":
            result = {"type": "tool_result", "tool_use_id": self._call, "is_error": True}
            self.write_down("user", result, toolDenialKind="user-rejected")
        return verdict

    def ask(self, tool: str, given: Json, **extra: object) -> Json:
        """The dialog and the hook run together, and the first answer wins."""
        hook = self.start_hook("PermissionRequest", tool_name=tool, tool_input=given, **extra)
        subject = given.get("command") or given.get("plan") or given.get("file_path") or json.dumps(given)
        heading = " Bash command" if tool == "Bash" else f" {tool}"
        dialog = [heading, "╌" * 40, *self.wrap(subject, " ")[:8], "╌" * 40, " Do you want to proceed?"]
        pointer = "1"
        while True:
            options = {"1": "Yes", "2": "No"}.items()
            self.draw(
                [
                    *dialog,
                    *(f" {'❯' if digit == pointer else ' '} {digit}. {label}" for digit, label in options),
                ]
            )
            key = self.key(hook and hook.stdout)
            pointer = {"\x1b[A": "1", "\x1b[B": "2"}.get(key or "", pointer)
            key = {"\r": pointer, ESCAPE: "2"}.get(key or "", key)
            if key is None and hook:
                output, hook = hook.communicate()[0], None
                if output:
                    self.draw()
                    verdict: Json = json.loads(output)["hookSpecificOutput"]["decision"]
                    return verdict
            elif key == "1":
                self.draw()
                return {"behavior": "allow"}  # as with Claude Code, the hook is left running
            elif key == "2":
                if hook:
                    os.killpg(hook.pid, signal.SIGTERM)
                return {"behavior": "deny", "interrupt": True}

    def start_hook(self, event: str, **payload: object) -> subprocess.Popen[bytes] | None:
        settings = Path.home() / ".claude/settings.json"
        groups = json.loads(settings.read_text()).get("hooks", {}).get(event) if settings.exists() else None
        if not groups:
            return None
        argv = ["sh", "-c", groups[0]["hooks"][0]["command"]]
        hook = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert hook.stdin
        session = {"session_id": self.session, "transcript_path": str(self.transcript), "cwd": os.getcwd()}
        with hook.stdin:
            hook.stdin.write(
                json.dumps({"hook_event_name": event, **session, **payload}, separators=(",", ":")).encode()
            )
        hook.stdin = None
        return hook

    def report(self, event: str, **payload: object) -> None:
        if hook := self.start_hook(event, **payload):
            hook.communicate()

    def key(self, also: Any = None, seconds: float | None = None) -> str | None:
        """One key or one whole paste. None when `also` can be read first, or after these seconds."""
        while not (found := _KEY.match(self._unread)):
            is_escape = self._unread == ESCAPE  # unless the rest of a sequence follows at once
            ready = select.select([0, also] if also else [0], [], [], 0.05 if is_escape else seconds)[0]
            if is_escape and not ready:
                self._unread = ""
                return ESCAPE
            if also in ready or not ready:
                return None
            self._unread += self._decode(os.read(0, 1 << 16) or sys.exit())
        self._unread = self._unread[found.end() :]
        return found[0]

    def wrap(self, text: str, first: str) -> list[str]:
        width = os.get_terminal_size().columns - 4
        rows = [row for line in text.split("\n") for row in textwrap.wrap(line, width) or [""]]
        return [first + rows[0], *(" " * len(first) + row for row in rows[1:])]

    def folded_draft(self) -> str:
        breaks = self.draft.count("\n")
        if len(self.draft) <= 300:
            return self.draft
        more = {0: "", 1: " +1 line"}.get(breaks, f" +{breaks} lines")
        return f"[Pasted text #1{more}]"

    def draw(self, dialog: list[str] | None = None) -> None:
        columns, height = os.get_terminal_size()
        rule = f"\x1b[38;5;244m{'─' * columns}\x1b[0m"
        box = self.wrap(self.folded_draft(), "❯\xa0")[-8:]
        box[0] = "❯\xa0" + box[0][2:]
        footer = [rule, f"  {MODES[self.mode]}"] if MODES[self.mode] else [rule]
        rows = [*self.history, "", rule, *(dialog or [*box, *footer])][-height:]
        cursor = "" if dialog else f"\x1b[{len(rows) - len(footer)};{len(box[-1]) + 1}H"
        os.write(1, ("\x1b[H\x1b[J" + "\r\n".join(rows) + cursor).encode(errors="replace"))

    def show(self, words: str) -> None:
        said = self.wrap(re.sub(r"\*\*|`", "", words[:500]), "● ")
        self.history = [*self.history[-100:], "", said[0].replace("●", "\x1b[32m●\x1b[0m", 1), *said[1:]]
        self.draw()

    def turn(self, prompt: str) -> None:
        self.history += ["", *self.wrap(prompt[:500], "> ")]
        self.draw()
        self.set_status("busy")
        self.report("UserPromptSubmit", prompt=prompt)
        self.write_down("user", {"type": "text", "text": prompt})
        reply = self.respond(prompt)
        self.show(reply or "Interrupted")
        if reply is None:
            self.write_down("user", {"type": "text", "text": "[Request interrupted by user for tool use]"})
        else:
            self.report("Stop", last_assistant_message=reply)
            self.write_down("assistant", {"type": "text", "text": reply}, "end_turn")
        self.set_status("idle")

    def run(self) -> None:
        tty.setraw(0)
        os.write(1, b"\x1b[?2004h")  # ask for brackets round a paste
        self.draw()
        self.set_status("idle")
        self.report("SessionStart")
        while (key := self.key() or "") != "\x04":
            if prompt := self.edit(key):
                self.turn(prompt)
            self.draw()

    def edit(self, key: str) -> str:
        """Returns the prompt that this key submits, if it does."""
        submitted = ""
        if key.startswith("\x1b[200~"):
            self.draft += key[6:-6].replace("\r", "\n")
        elif key == "\r":
            submitted, self.draft = self.draft, ""
        elif key in ("\x7f", "\x15"):
            self.draft = self.draft[:-1] if key == "\x7f" else ""
        elif key == SHIFT_TAB:
            order = [*MODES, "default"]
            self.mode = order[order.index(self.mode) + 1]
        elif key.isprintable():
            self.draft += key
        return submitted
