"""What the real agents told, replayed through their kinds into `step`. `make traces` records it anew."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from bridge.agents.drivers.terminal.locating import Location
from bridge.agents.drivers.terminal.tmux.listing import Sign
from bridge.agents.drivers.terminal.tmux.panes import Pane
from bridge.agents.kinds.known import KINDS
from bridge.agents.running import Running
from bridge.agents.state import observations as seen
from bridge.agents.state.effects import CloseGate, OpenGate, SettleAnswer, Tell
from bridge.agents.state.session import Now, Record, Session
from bridge.agents.state.step import step
from bridge.agents.watcher import read_screen, read_status
from bridge.api.machine import TurnEnded
from bridge.api.screen import Screen, parse
from bridge.api.values import Agent

TRACES = Path(__file__).parent / "traces"
TICK = 0.1


class Replay:
    """Writes the agent's files as the trace goes, and tells in words what `step` made of it."""

    def __init__(self, name, folder, without=(), tap=None):
        kind = next(kind for kind in KINDS if name.startswith(kind.name))
        self.entries = [json.loads(line) for line in (TRACES / f"{name}.jsonl").read_text().splitlines()]
        self.now = self.entries[0]["at"]
        agent = Agent(id="a", name="shop", title=kind.title, pane="%1", folder="~/shop", since=self.now)
        record = Record(agent=agent, kind=kind.name, folder=str(folder), pid=1, started="")
        session = Session(record, kind.traits, self.now)
        self.running = Running(
            session, kind, Location(Pane("%1", "", 1, "")), [1], {"CLAUDE_CONFIG_DIR": str(folder)}
        )
        self.folder, self.without, self.tap = folder, without, tap
        self.screen, self.told, self.asks = None, [], []
        (folder / "sessions").mkdir()

    def run(self):
        for entry in [*self.entries, {"at": self.entries[-1]["at"] + 6}]:
            while self.now + TICK < entry["at"]:
                self.now += TICK
                self.watch()
            self.now = max(self.now, entry["at"])
            if self.tap and self.tap(entry) is not None and self.running.session.blocking:
                gate = self.running.session.blocking[0].gate
                self.observe(seen.Answering(gate))
                self.observe(seen.AnswerSent(gate, permits=self.tap(entry), is_plain=True))
            self.take_in(entry)
        return self.told

    def take_in(self, entry):
        if any(
            part in entry or entry.get("hook", {}).get("hook_event_name") == part for part in self.without
        ):
            return
        match entry:
            case {"hook": said}:
                said = said | {"transcript_path": str(self.folder / "transcript.jsonl")}
                heard = self.running.kind.read_hook(json.dumps(said))
                self.observe(seen.Identified(heard.session, heard.transcript))
                for observation in heard.observations:
                    is_held = isinstance(observation, seen.Asked)
                    self.observe(replace(observation, gate=str(self.now)) if is_held else observation)
            case {"status": status}:
                (self.folder / "sessions/1.json").write_text(json.dumps(status))
            case {"transcript": line}:
                with (self.folder / "transcript.jsonl").open("a") as file:
                    print(json.dumps(line), file=file)
            case {"title": title}:
                self.running.sign = Sign(title)
            case {"screen": [dump, width, x, y, is_shown]}:
                self.screen = Screen(
                    rows=(*parse(dump), *[()] * 24)[:24], width=width, cursor=(x, y), cursor_shown=is_shown
                )

    def watch(self):
        self.observe(read_status(self.running, seen.Presence.FOREGROUND, with_results=True))
        if self.screen:
            self.observe(read_screen(self.running, self.screen))

    def observe(self, observation):
        self.running.session, effects = step(self.running.session, observation, Now(self.now))
        for effect in effects:
            match effect:
                case OpenGate(ask=ask):
                    self.asks.append(ask)
                    self.told.append(f"card: {ask.code}")
                case CloseGate(why=why):
                    self.told.append(why)
                case SettleAnswer(outcome=outcome):
                    self.told.append(f"{outcome.state} {outcome.words}".strip())
                case Tell(TurnEnded() as ended):
                    self.told.append("failure" if ended.failed else f"reply: {ended.reply.count('Done:')}")


CARD, AT_THE_DESK, REPLY = "card: touch began; sleep 2", "Answered at the desk.", "reply: 1"
STORIES = {"desk-yes": [CARD, AT_THE_DESK, REPLY], "desk-no": [CARD, AT_THE_DESK], "failure": ["failure"]}


@pytest.mark.parametrize("without", [(), ("Stop", "StopFailure", "AfterAgent", "Interrupt"), ("status",)])
@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_a_story_is_told_the_same_with_a_channel_missing(tmp_path, name, story, without):
    replay = Replay(f"{name}-{story}", tmp_path, without)
    assert replay.run() == STORIES[story]
    assert replay.running.session.phase == ("failed" if story == "failure" else "idle")


@pytest.mark.parametrize("without", [(), ("status",)])
@pytest.mark.parametrize(
    ("story", "told"), [("hook-yes", [CARD, "done", REPLY]), ("hook-no", [CARD, "done"])]
)
def test_an_answer_by_the_hook_is_read_back(tmp_path, story, told, without):
    def tap(entry):
        return {"allow": True, "deny": False}.get(entry.get("answer"))

    assert Replay(f"claude-{story}", tmp_path, without, tap).run() == told


@pytest.mark.parametrize("without", [(), ("status",), ("transcript",), ("status", "transcript")])
@pytest.mark.parametrize(("story", "permits"), [("desk-yes", False), ("desk-no", True)])
def test_a_tap_that_the_desk_beat_is_never_called_done(tmp_path, story, permits, without):
    """The tap comes just as the status shows the desk's answer."""

    def tap(entry):
        return permits if entry.get("status", {}).get("status") in ("busy", "idle") else None

    outcome = Replay(f"claude-{story}", tmp_path, without, tap).run()[1]
    assert outcome.startswith(("refused It was", "unknown"))


def test_each_sub_agent_gets_a_card_that_names_it(tmp_path):
    replay = Replay("claude-sub-agents", tmp_path)
    assert sorted(it for it in replay.run() if it.startswith("card")) == [
        "card: touch one.txt",
        "card: touch two.txt",
    ]
    assert len({ask.note.split(" · ")[0] for ask in replay.asks}) == 2
