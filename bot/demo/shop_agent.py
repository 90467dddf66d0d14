"""The demo's agent. It follows a script, and all that it says it did really happens."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bot.demo import shop
from bot.demo.agent import ESCAPE, PLAN, Json, SampleAgent

PACE_SECONDS = 1.2  # slow enough to be watched
MODELS = ("Sample Large", "Sample Small")
TODOS = ("Add codes to the cart", "Get the tests to pass", "Draw the new prices")
IDEAS = "**add a discount**, **pick a database**, **clean up**, **make a plan** or **build it**"


class Stopped(Exception):
    """With the turn's reply, or None after an interruption."""


class ShopAgent(SampleAgent):
    def __init__(self) -> None:
        super().__init__()
        self.history[-1] = f"Try: {IDEAS.replace('**', '')}"
        self.usage = {"input_tokens": 9000}
        self._queued: list[str] = []
        self._granted: set[str] = set()

    def turn(self, prompt: str) -> None:
        self._queued.append(prompt)
        while self._queued:
            prompt = self._queued.pop(0)
            self._command(prompt.split()[0]) if prompt.startswith("/") else super().turn(prompt)

    def respond(self, prompt: str) -> str | None:
        self.usage["input_tokens"] += 3000
        try:
            return self._job(prompt)()
        except Stopped as stopped:
            reply: str | None = stopped.args[0]
            return reply

    def _job(self, prompt: str) -> Callable[[], str | None]:
        words, simply = prompt.lower(), super().respond
        if words.startswith("i have undone"):
            return lambda: "Noted. I will read those files again before I rely on them."
        if capture := re.match(r"Capture the evidence.*\n(.*) COMMAND", prompt):
            return lambda: self._capture(capture[1])
        if not Path("cart.py").exists():
            return lambda: "I follow a script, and it knows only the shop. Talk to me there."
        jobs = {
            "discount": self._discount,
            "export": self._export,
            "clean": self._clean_up,
            "plan": self._discount,
        }
        if job := next((job for word, job in jobs.items() if word in words), None):
            return lambda: self._plan_first(job) if "plan" in words or self.mode == "plan" else job()
        if "build" in words or "database" in words:
            return lambda: simply(prompt)
        if words.startswith(("work on", "i ran")):
            return self._check
        return lambda: f"I have no model, only a script. Try {IDEAS}."

    # Its jobs.

    def _plan_first(self, job: Callable[[], str]) -> str:
        plans = {
            self._discount: PLAN,
            self._export: "Add the export\n\n1. Write `export.py`, which prints the prices as CSV.",
            self._clean_up: "Clean up\n\n1. Delete the folder `exports`, which nothing reads.",
        }
        self._call_tool("ExitPlanMode", {"plan": plans[job]}, lambda: "")
        return job()

    def _discount(self) -> str:
        if "CODES" in Path("cart.py").read_text():
            return self._mend_the_discount()
        self._tick(0)
        self._say("The cart adds up prices and knows no codes yet. I will add one that takes a tenth off.")
        self._edit(shop.OLD_TOTAL, shop.NEW_TOTAL)
        return self._mend_the_discount()

    def _mend_the_discount(self) -> str:
        self._tick(1)
        self._say("Now the tests.")
        if "FAILED" in self._shell(shop.TESTS) and shop.WRONG in Path("cart.py").read_text():
            self._say("One fails: I took off 10, and not 10 per cent. That is my mistake.")
            self._edit(shop.WRONG, shop.RIGHT)
            self._say("Once more.")
            self._shell(shop.TESTS)
        self._tick(2)
        self._say("Both tests pass. Last, a picture of the new prices.")
        shop.draw_prices(Path("prices.png"))
        self._tick(3)
        return (
            "The code **WELCOME** now takes 10% off, and both tests pass. `prices.png` shows the new prices."
        )

    def _export(self) -> str:
        self._say("A short script will do for the export.")
        given = {"file_path": str(Path("export.py").resolve()), "content": shop.EXPORT}
        self._call_tool("Write", given, lambda: str(Path("export.py").write_text(shop.EXPORT)))
        return "`export.py` prints the prices as CSV."

    def _clean_up(self) -> str:
        if not Path("exports").exists():
            return "The old exports are gone already."
        self._say("The old exports are no longer read by anything.")
        self._shell("rm -r exports")
        return "The old exports are gone."

    def _check(self) -> str:
        self._say("I will see how the tests stand.")
        return (
            "A test fails. Say **add a discount**."
            if "FAILED" in self._shell(shop.TESTS)
            else "The tests pass."
        )

    def _capture(self, command: str) -> str:
        self._say("I will run the tests through dw, which keeps their result.")
        return f"dw has kept the result in `{self._shell(f'{command} {shop.TESTS}').split()[0]}`."

    # Its tools.

    def _pause(self) -> None:
        """Meanwhile it takes keys, as Claude Code does."""
        until = time.monotonic() + PACE_SECONDS
        while (key := self.key(seconds=max(until - time.monotonic(), 0))) is not None:
            if key == ESCAPE:
                raise Stopped(None)
            if prompt := self.edit(key):
                self._queued.append(prompt)
            self.draw()

    def _say(self, words: str) -> None:
        self.write_down("assistant", {"type": "text", "text": words}, "tool_use")
        self.show(words)
        self._pause()

    def _call_tool(self, tool: str, given: Json, carry_out: Callable[[], str], **extra: object) -> str:
        unasked = {"auto": ("Bash", "Edit", "Write"), "acceptEdits": ("Edit", "Write")}.get(self.mode, ())
        if tool in ("TodoWrite", *unasked) or given.get("command") in self._granted:
            self.start_call(tool, given)
        else:
            self._obey(self.permission(tool, given, **extra))
        self.mode = "default" if self.mode == "plan" else self.mode
        output = carry_out()
        self.finish_call(tool, given, output)
        return output

    def _obey(self, verdict: Json) -> None:
        if verdict["behavior"] == "deny":
            raise Stopped(
                None if verdict.get("interrupt") else f"Understood, I have stopped: {verdict['message']}"
            )
        for grant in verdict.get("updatedPermissions", []):
            self.mode = grant.get("mode", self.mode)
            self._granted |= {rule["ruleContent"] for rule in grant.get("rules", [])}

    def _tick(self, done: int) -> None:
        states = ["completed"] * done + ["in_progress"] + ["pending"] * len(TODOS)
        todos = [{"content": text, "status": state} for text, state in zip(TODOS, states, strict=False)]
        self._call_tool("TodoWrite", {"todos": todos}, lambda: "")

    def _edit(self, old: str, new: str) -> None:
        file = Path("cart.py").resolve()
        given = {"file_path": str(file), "old_string": old, "new_string": new}
        self._call_tool("Edit", given, lambda: str(file.write_text(file.read_text().replace(old, new))))
        self.show("Edited cart.py")

    def _shell(self, command: str) -> str:
        def run() -> str:
            ran = subprocess.run(["sh", "-c", command], capture_output=True, text=True, check=False)
            return ran.stdout + ran.stderr

        rules = [{"toolName": "Bash", "ruleContent": command}]
        grant = {"type": "addRules", "rules": rules, "behavior": "allow", "destination": "session"}
        output = self._call_tool("Bash", {"command": command}, run, permission_suggestions=[grant])
        self.show("\n".join([f"$ {command}", *output.strip().splitlines()[-3:]]))
        return output

    # Its own commands.

    def _command(self, name: str) -> None:
        self.history += ["", f"> {name}"]
        if name == "/exit":
            sys.exit()
        if name == "/compact":
            before, self.usage["input_tokens"] = self.usage["input_tokens"], 2000
            with self.transcript.open("a") as file:
                record = {"subtype": "compact_boundary", "compactMetadata": {"postTokens": 2000}}
                print(json.dumps({"type": "system", **record}), file=file)
            self.show(f"Compacted {before:,} tokens to 2,000.")
        else:
            self.show(self._choose_a_model() if name == "/model" else f"{name} is none of its commands.")

    def _choose_a_model(self) -> str:
        self.set_status("waiting")
        pointer, key = 0, ""
        while key not in ("\r", ESCAPE, "1", "2"):
            options = (f" {'❯' if at == pointer else ' '} {at + 1}. {name}" for at, name in enumerate(MODELS))
            self.draw([" Which model should it use?", *options])
            key = self.key() or ""
            pointer = {"\x1b[A": 0, "1": 0, "\x1b[B": 1, "2": 1}.get(key, pointer)
        self.set_status("idle")
        return "The model stays as it was." if key == ESCAPE else f"The model is now {MODELS[pointer]}."
