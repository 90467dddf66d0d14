"""Records what the real agents tell, for `tests/test_traces.py`. Run it with `make traces`.

No bridge runs. A trace has a line for each hook, each new line of the transcript, and each change of the
status file, the title or the screen. Its last field, `at`, is in seconds.
"""

import json
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from bot.demo.sandbox import eventually
from bridge.agents.kinds.known import KINDS
from tests.real import agents
from tests.real.model import Model
from tests.support.world import World

TRACES = Path(__file__).parent.parent / "traces"
# Logs its input. At Claude's prompt it waits for the file `answer`, as gonogo's hook waits for the phone.
HOOK = """
import json, os, sys, time
home, said = sys.argv[1], json.load(sys.stdin)
def log(**entry):
    with open(home + "/hooks.jsonl", "a") as file:
        file.write(json.dumps({**entry, "at": time.time()}) + "\\n")
log(hook=said)
if sys.argv[2] == "claude" and said["hook_event_name"] == "PermissionRequest" and "agent_id" not in said:
    while not os.path.exists(home + "/answer"):
        time.sleep(0.01)
    decision = json.load(open(home + "/answer"))
    os.remove(home + "/answer")
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}))
"""
# Long fields that gonogo does not read.
UNREAD = {"usage", "snapshot", "tool_response", "llm_request", "base_instructions", "tokens", "thoughts"}


class Recorder:
    def __init__(self, world, desk, name):
        self.world, self.desk, self.name = world, desk, name
        self.entries, self.last, self.lines_read = [], {}, 0
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.watch)
        self.thread.start()

    def note(self, **entry):
        self.entries.append({**entry, "at": time.time()})

    def changed(self, what, value):
        if self.last.get(what) != value:
            self.last[what] = value
            self.note(**{what: value})

    def hooks(self):
        path = self.world.home / "hooks.jsonl"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def watch(self):
        while not self.stopping.wait(0.05):
            facts = "#{pane_width} #{cursor_x} #{cursor_y} #{cursor_flag} #{pane_title}"
            dump = "\n".join(self.desk.pane.cmd("capture-pane", "-pe").stdout)
            *numbers, title = f"{self.desk.pane.cmd('display', '-p', facts).stdout[0]} ".split(" ", 4)
            self.changed("title", title.strip())
            if time.time() - self.last.get("captured", 0) > 0.3:
                self.last["captured"] = time.time()
                self.changed("screen", [dump, *map(int, numbers)])
            for path in (self.world.home / ".claude/sessions").glob("*.json"):
                with suppress(ValueError, KeyError):
                    said = json.loads(path.read_text())
                    self.changed("status", {key: said[key] for key in ("status", "statusUpdatedAt")})
            self.read_transcript()

    def read_transcript(self):
        paths = [it["hook"]["transcript_path"] for it in self.hooks() if it["hook"].get("transcript_path")]
        if paths and Path(paths[-1]).exists():
            lines = Path(paths[-1]).read_text().split("\n")[:-1]
            for line in lines[self.lines_read :]:
                if len(line) < 4000:  # the longer ones are the agent's instructions
                    self.note(transcript=json.loads(line, object_hook=without_unread))
            self.lines_read = len(lines)

    def save(self, path):
        self.stopping.set()
        self.thread.join()
        entries = sorted(self.entries + self.hooks(), key=lambda entry: entry["at"])
        text = "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
        text = text.replace(sys.executable, "python")
        path.write_text(text.replace(self.world.home.name, "x" * len(self.world.home.name)))


def without_unread(record):
    return {key: value for key, value in record.items() if key not in UNREAD}


def answer_by_hook(recorder, decision):
    recorder.note(answer=decision["behavior"])
    (recorder.world.home / "answer.new").write_text(json.dumps(decision))
    (recorder.world.home / "answer.new").rename(recorder.world.home / "answer")


def play(recorder, story):
    desk = recorder.desk
    no = "4" if recorder.name == "claude" else "3"
    if story == "failure":
        desk.paste("do-fail")
        desk.shows("bad_key")
        return
    desk.paste("do-subagents" if story == "sub-agents" else "do-shell touch began; sleep 2")
    desk.shows_dialog()
    time.sleep(1.2)  # so that the trace holds the dialog at rest
    if story == "sub-agents":
        for _ in range(2):
            eventually(desk.has_dialog, "a dialog")
            desk.press("1")
            time.sleep(2)
    elif story == "hook-yes":
        answer_by_hook(recorder, {"behavior": "allow"})
    elif story == "hook-no":
        answer_by_hook(recorder, {"behavior": "deny", "message": "The user said no.", "interrupt": True})
    else:
        desk.answer("1" if story == "desk-yes" else no)
    if story.endswith("yes"):
        desk.shows("Done:")


def record(kind, story):
    with closing(World()) as world, closing(Model(world.home / "shop")) as model:
        agents.prepare(world, model)
        (world.home / "hook.py").write_text(HOOK)
        settings = world.home / {"codex": ".codex/hooks.json"}.get(kind.name, f".{kind.name}/settings.json")
        command = f"{sys.executable} -I {world.home}/hook.py {world.home} {kind.name}"
        hooks = {event: [{"hooks": [{"type": "command", "command": command}]}] for event in kind.hook_events}
        before = json.loads(settings.read_text()) if settings.exists() else {}
        settings.write_text(json.dumps(before | {"hooks": hooks}))
        recorder = Recorder(world, agents.start(world, model, kind.name), kind.name)
        try:
            time.sleep(2)  # the trace begins and ends at rest
            play(recorder, story)
            time.sleep(2.5)
        finally:
            recorder.save(TRACES / f"{kind.name}-{story}.jsonl")


if __name__ == "__main__":
    TRACES.mkdir(exist_ok=True)
    for kind in KINDS:
        only_claudes = ["hook-yes", "hook-no", "sub-agents"] if kind.name == "claude" else []
        for story in ["desk-yes", "desk-no", "failure", *only_claudes]:
            record(kind, story)
