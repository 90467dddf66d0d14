"""Steady work for a bridge, an impatient owner who answers it, and the books on every job."""

import copy
import itertools
import json
import random
import re
import time
from collections import Counter
from dataclasses import dataclass, field

from bridge.ipc.client import Call
from bridge.runtime.home import Home
from tests.support.world import Desk

AGENT = """
from bot.demo.agent import SampleAgent

def note(name, line):
    with open(name, "a") as file:
        print(line, file=file)

class Agent(SampleAgent):
    def report(self, event, **payload):
        is_its_own = payload.get("prompt", "").startswith("prompt-")  # so nobody seems to be at the desk
        super().report(event, source="schedule_wakeup" if is_its_own else "user", **payload)

    def respond(self, prompt):
        if prompt.startswith("text-"):
            note("../runs", prompt)
        elif self.permission("Bash", {"command": f"make {prompt}"})["behavior"] == "allow":
            note("../runs", prompt)
            self.report("PostToolUse", tool_name="Bash", tool_input={"command": f"make {prompt}"})
        return "Over."

Agent().run()
"""
JOB = re.compile(r"\b(?:prompt|text|run|gate|notice|mod|daemon|plugin|extension|acp)-\d+\b")
GO = ("Allow", "Approve", "Yes", "1. Yes", "Send", "Send to shop0")
STALLED_SECONDS = 5


@dataclass
class Job:
    name: str
    nudged_at: float
    desk: Desk | None = None
    script: object = None
    message: int = 0
    began_at: float = field(default_factory=time.monotonic)

    @property
    def kind(self):
        return self.name.partition("-")[0]


class Load:
    """Jobs are agents' prompts, typed text, `/run`, script gates, notices and real agents' commands.

    Each leaves a line in `runs`. A job is closed when it has happened, or when the owner has been told that
    it did not or may not have.
    """

    def __init__(self, world, agents, seed, at_once=4):
        self.world, self.at_once = world, at_once
        self.random = random.Random(seed)
        self.open, self.closed = {}, {}
        self.real_agents = []  # their names, which are also kinds of job
        self._numbers = itertools.count(1)
        self._seen, self._told, self._tapped = {}, {}, {}
        world.output("hooks", "install")
        folders = [world.home / f"shop{number}" for number in range(agents + 1)]
        self.desks = [Desk(world, world.open_pane(world.agent_command(AGENT), it), it) for it in folders]
        for desk in self.desks:
            desk.shows("❯")
        world.boot().pair()
        world.bind("shop0")
        self.bound = self.desks.pop(0)

    def step(self, more=True):
        self._read_the_chat()
        runs = set(self.world.runs())
        for job in list(self.open.values()):
            if ending := self._ending(job, job.name in runs):
                self.closed[self.open.pop(job.name).name] = ending
                self._tapped.pop(job.name, None)
            elif time.monotonic() - job.nudged_at > STALLED_SECONDS:
                self._nudge(job)
        if more and len(self.open) < self.at_once:
            self._begin()

    def _begin(self):
        kind = self.random.choice(
            ["prompt"] * 4 + ["text", "text", "run", "run", "gate", "notice", *self.real_agents]
        )
        job, world = Job(f"{kind}-{next(self._numbers)}", time.monotonic()), self.world
        free = [desk for desk in self.desks if all(desk is not it.desk for it in self.open.values())]
        if kind == "prompt" and free:
            job.desk = self.random.choice(free)
            job.desk.press(job.name, "Enter")
        elif kind == "text" and all(it.kind != "text" for it in self.open.values()):
            job.message = world.phone.write(f"@shop0 {job.name}" if self.real_agents else job.name).id
        elif kind in self.real_agents and all(it.kind != kind for it in self.open.values()):
            job.message = world.phone.write(f"@{kind} do-shell echo {job.name} >> ../runs").id
        elif kind == "run":
            world.phone.write(f"/run count job={job.name}")
        elif kind == "gate":
            job.script = world.gonogo("gate", "Go?", "--", "sh", "-c", f"echo {job.name} >> runs")
        elif kind != "notice" or not self._notify(job.name):
            return
        self.open[job.name] = job

    def _notify(self, text):
        """Whether the bridge accepted it."""
        body = json.dumps({"text": text, "folder": "/"}).encode()
        try:
            return Call(str(Home.inside(self.world.chat_home).socket), "notify", body, 2).read(2) == b"{}"
        except OSError:
            return False

    def _read_the_chat(self):
        phone = self.world.phone
        for bubble in map(copy.copy, phone.bubbles[-300:]):
            if not bubble.from_bot or self._seen.get(bubble.id) == (shown := (bubble.text, bubble.labels)):
                continue
            self._seen[bubble.id] = shown
            names = [it.name for it in self.open.values() if it.message == bubble.reply_to]
            names += [name for name in JOB.findall(bubble.text.partition("task:")[0]) if name in self.open]
            for name in names:
                self._told[name] = self._told.get(name, "") + bubble.text
            if names and (go := [label for label in bubble.labels if label in GO]):
                self._tapped[names[0]] = bubble, go[0]
                for _ in range(self.random.choice([1, 1, 2])):
                    phone.start_tap(bubble, go[0])
            elif names and bubble.text.count("since"):  # the inbox, or a pile of cards
                for label in bubble.labels:
                    phone.start_tap(bubble, label)

    def _ending(self, job, happened):
        told = self._told.get(job.name, "")
        if job.kind == "notice":
            return told and "done"
        if job.script and job.script.poll() is None:
            return None
        if job.script:
            status = self.world.finish(job.script)[0]
            self.world._children.remove(job.script)
            happened = job.name in self.world.runs()  # it may have run since they were last read
            assert (status == 0) == happened, f"{job.name} exited {status}"
            return "done" if happened else "did not pass"
        if job.kind == "run" and "Exit status 0" in told:
            assert job.name in self.world.runs(), f"{job.name} was called done, and never ran"
            return "done"
        if job.kind == "run":
            return "outcome is unknown" in told and "unknown"
        if job.kind == "text" and "Not confirmed" in told:
            self.bound.press("C-u")
            return "unknown"
        if job.kind in self.real_agents and not happened:
            is_in_doubt = "Not confirmed" in told or "outcome is unknown" in told
            return is_in_doubt and time.monotonic() - job.began_at > 30 and "unknown"
        return happened and "done"

    def _nudge(self, job):
        """The owner taps an old copy of the card again, and looks in the inbox."""
        job.nudged_at = time.monotonic()
        if job.name in self._tapped:
            self.world.phone.start_tap(*self._tapped[job.name])
        elif job.kind not in ("text", "notice"):
            self.world.phone.write("/inbox")

    def _story_of(self, job):
        """What the chat said of it, or of its real agent from then on."""
        later = (
            it for it in self.world.phone.bubbles if job.kind in self.real_agents and it.id >= job.message
        )
        of_its_agent = [(it.text[:200], it.reaction) for it in later if job.kind in it.text[:50]]
        return self._told.get(job.name, "")[-300:], of_its_agent[:6]

    def finish(self, seconds=120):
        """Waits for every job to close, checks that none happened twice, and counts the endings."""
        deadline = time.monotonic() + seconds
        while self.open and time.monotonic() < deadline:
            self.step(more=False)
            time.sleep(0.02)
        twice = [name for name, count in Counter(self.world.runs()).items() if count > 1]
        assert not twice, f"These happened twice: {twice}"
        lost = {name: self._story_of(job) for name, job in self.open.items()}
        assert not lost, f"These are not accounted for: {lost}"
        return Counter(f"{name.partition('-')[0]} {ending}" for name, ending in self.closed.items())
