"""The sample agent: no model, but Claude Code's hooks, input box and manners."""

import codecs
import json
import os
import re
import select
import signal
import subprocess
import sys
import textwrap
import tty
from pathlib import Path
from typing import Any

Json = dict[str, Any]

BUILD = "mkdir -p build && touch build/ok"
DATABASES = {"PostgreSQL": "A server, good for many writers", "SQLite": "One file, no server"}
PLAN = "Add a discount code\n\n1. Add a field to the cart.\n2. Apply it at checkout.\n3. Add tests."
_KEY = re.compile(r"\x1b\[200~(.*?)\x1b\[201~|\x1b\[(?!200~)[\d;]*[A-Za-z~]|[^\x1b]|\x1b(?=[^\[])", re.DOTALL)


class SampleAgent:
    def __init__(self) -> None:
        self.history = ["\x1b[1;38;5;174m✻ Sample agent\x1b[0m, a stand-in for Claude Code", ""]
        self.history += ["Try: build it · pick a database · make a plan"]
        self.draft = ""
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
        self.report("PostToolUse", tool_name=tool, tool_input=given)
        return reply

    def permission(self, tool: str, given: Json, **extra: object) -> Json:
        """The dialog and the hook run together, and the first answer wins."""
        hook = self.start_hook("PermissionRequest", tool_name=tool, tool_input=given, **extra)
        subject = given.get("command") or given.get("plan") or json.dumps(given)
        self.draw(
            [
                " Bash command" if tool == "Bash" else f" {tool}",
                "╌" * 40,
                *self.wrap(subject, " ")[:8],
                "╌" * 40,
                " Do you want to proceed?",
                " ❯ 1. Yes",
                "   2. No",
            ]
        )
        while True:
            key = self.key(hook and hook.stdout)
            if key is None and hook:
                output, hook = hook.communicate()[0], None
                if output:
                    self.draw()
                    verdict: Json = json.loads(output)["hookSpecificOutput"]["decision"]
                    return verdict
            elif key in ("1", "\r"):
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
        with hook.stdin:
            hook.stdin.write(json.dumps({"hook_event_name": event, "cwd": os.getcwd(), **payload}).encode())
        hook.stdin = None
        return hook

    def report(self, event: str, **payload: object) -> None:
        if hook := self.start_hook(event, **payload):
            hook.communicate()

    def key(self, also: Any = None) -> str | None:
        """One key or one whole paste. None when `also` can be read first."""
        while not (found := _KEY.match(self._unread)):
            if also in select.select([0, also] if also else [0], [], [])[0]:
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
        rows = [*self.history, "", rule, *(dialog or [*box, rule])][-height:]
        cursor = "" if dialog else f"\x1b[{len(rows) - 1};{len(box[-1]) + 1}H"
        os.write(1, ("\x1b[H\x1b[J" + "\r\n".join(rows) + cursor).encode(errors="replace"))

    def turn(self) -> None:
        prompt, self.draft = self.draft, ""
        self.history += ["", *self.wrap(prompt[:500], "> ")]
        self.draw()
        self.report("UserPromptSubmit", prompt=prompt)
        reply = self.respond(prompt)
        said = self.wrap((reply or "Interrupted")[:500], "● ")
        self.history = [*self.history[-100:], "", said[0].replace("●", "\x1b[32m●\x1b[0m", 1), *said[1:]]
        self.draw()
        if reply is not None:
            self.report("Stop", last_assistant_message=reply)

    def run(self) -> None:
        tty.setraw(0)
        os.write(1, b"\x1b[?2004h")  # ask for brackets round a paste
        self.draw()
        self.report("SessionStart")
        while (key := self.key() or "") != "\x04":
            if key.startswith("\x1b[200~"):
                self.draft += key[6:-6].replace("\r", "\n")
            elif key == "\r" and self.draft:
                self.turn()
            elif key in ("\x7f", "\x15"):
                self.draft = self.draft[:-1] if key == "\x7f" else ""
            elif key.isprintable():
                self.draft += key
            self.draw()
