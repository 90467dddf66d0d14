"""The parts of dw's JSON that gonogo reads."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict


class Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Story(Shape):
    story_id: str
    title: str
    status: str  # a reason may follow its first word
    phase: int = 0
    evidence_exists: bool = False


class Phase(Shape):
    number: int
    title: str
    status: str


class Project(Shape):
    slug: str
    prefix: str
    phases: list[Phase]
    stories: list[Story]
    next_story: Story | None


class RunSummary(Shape):
    run_id: str
    story: str = ""  # a run that dw cannot replay has little but its id
    program: str = ""
    state: str = "unreadable"
    outstanding_requests: int = 0
    expired: bool = False


class Runs(Shape):
    runs: list[RunSummary]


class State(Shape):
    projects: list[Project]
    orchestration_runs: Runs


class PausedPhase(Shape):
    phase: int
    note: str


class Holds(Shape):
    paused_phases: list[PausedPhase]


class Status(Shape):
    summary: str


class Action(Shape):
    id: str
    reason: str
    command: list[str] | None = None


class Step(Shape):
    token: str
    action: Action
    applicable: bool
    refusal: str | None


class Output(Shape):
    stdout: str = ""
    stderr: str = ""


class Stepped(Shape):
    outcome: str
    started: bool
    exit_code: int | None
    reason: str | None
    output: Output = Output()


class Capture(Shape):
    command: str
    exit_code: int | None
    timestamp: str = ""


class Page(Shape):
    title: str = ""
    story_path: str = ""
    story_markdown: str = ""
    evidence_exists: bool
    captured_runs: list[Capture]


class Request(Shape):
    correlation_id: str
    origin_node: str
    expires_at: datetime
    response_schema: dict[str, list[str]]


class Refusal(Shape):
    correlation_id: str = ""
    reason: str


class RunStory(Shape):
    id: str
    title: str


class Budget(Shape):
    used: int
    limit: int


class Standing(Shape):
    state: str
    expired: bool
    budgets: dict[str, Budget]


class Checkpoint(Shape):
    decision: str | None = None


class Run(Standing):
    run_id: str
    project: str
    story: RunStory
    outstanding_requests: list[Request]
    request_refusals: list[Refusal]
    checkpoints: list[Checkpoint] = []


class Replayed(Shape):
    run: Run | None = None


class Inventory(Shape):
    runs: list[Replayed]


class Claim(Shape):
    claim_id: str
    port: str
    status: str


class Verdict(Shape):
    role: str | None = None
    result: str | None = None


class Scope(Shape):
    project: str


class Progress(Shape):
    selected_stories: list[str]


class Program(Standing):
    expires_at: datetime
    capabilities: list[str]
    scope: Scope
    phase_progress: Progress
    requests: list[Claim]
    verdicts: list[Verdict]


class Preview(Shape):
    act_token: str
    applicable: bool
    issues: list[str]


class Node(Shape):
    id: str
    prompt: str = ""


class Score(Shape):
    nodes: list[Node]


class ScoreFile(Shape):
    score: Score


class Event(Shape):
    ts: str = ""
    event: str
    story: str | None = None
    detail: dict[str, Any] = {}
