"""The sample agent, with a record of its prompts, and a way to script its tool calls.

A prompt that starts with "{" names a JSON file: `calls` lists [tool, input, hook fields], then `reply`.
The tool "Say" says something, and "Wait" waits for a file.
A call whose fields say "allowed" does not ask, and one whose fields say
"until" runs until that file exists.
"""

import json
import os
import time

from bot.demo.agent import SampleAgent


def record(name, value):
    with open(name, "a") as file:
        file.write(json.dumps(value) + "\n")


class ScriptedAgent(SampleAgent):
    def set_status(self, status):
        """The file `no-status` stands for a Claude Code that writes none."""
        if os.path.exists("no-status"):
            self.status_file.unlink(missing_ok=True)
        else:
            super().set_status("shell" if status == "idle" and os.path.exists("has-shell") else status)

    def report(self, event, **payload):
        if event == "UserPromptSubmit" and os.path.exists("woken"):
            os.remove("woken")
            payload["source"] = "schedule_wakeup"
        super().report(event, **payload)

    def respond(self, prompt):
        record("prompts.jsonl", prompt)
        if not prompt.startswith("{"):
            return super().respond(prompt)
        with open(json.loads(prompt)["script"]) as file:
            script = json.load(file)
        for tool, given, extra in script["calls"]:
            if tool == "Say":
                self.write_down("assistant", {"type": "text", "text": given}, "tool_use")
                continue
            if tool == "Wait":  # for a file, as a silent tool would
                while not os.path.exists(given):
                    time.sleep(0.01)
                continue
            if extra.get("allowed") and "file_path" in given:
                call = {"type": "tool_use", "id": self._call, "name": tool, "input": given}
                self.write_down("assistant", call, "tool_use")
            verdict = {} if extra.get("allowed") else self.permission(tool, given, **extra)
            record("verdicts.jsonl", verdict)
            if verdict.get("interrupt"):
                return None
            if verdict.get("behavior") == "deny":
                continue
            while extra.get("until") and not os.path.exists(extra["until"]):
                time.sleep(0.01)
            self.finish_call(tool, given, **extra)
        return script["reply"]


ScriptedAgent().run()
