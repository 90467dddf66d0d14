"""A story of dw's: its text, its evidence, and what an agent is told about it."""

import re
import shlex
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution

from bridge.api.errors import Problem
from bridge.api.roadmap import Offer, Story
from bridge.api.values import APPROVE, HOLD
from bridge.projects.systems.system import Details, Plan
from bridge.projects.systems.workbench import changes, evidence, shapes
from bridge.projects.systems.workbench.tool import Dw

EVIDENCE = "evidence"  # the first word of the subject of a story that can be marked done
MARK_DONE = APPROVE.but(label="Mark done", past="Marked done")
# What dw leaves in a story that it creates. A project's first story has the longer template that it ships.
_UNFILLED = re.compile(
    r"(- \*\*[^*]+:\*\* |- \[ \] )?(n/a|Describe why this story exists and what it unlocks"
    r"|Concrete deliverables and file paths when known|Related work this story does not cover"
    r"|Define a verifiable acceptance criterion"
    r"|Record unresolved decisions here before implementation starts)\."
)


@cache
def _template() -> set[str]:
    file = distribution("delivery-workbench").locate_file("dw_pmo/_payload/templates/story.md.tmpl")
    return set(filter(None, file.read_text(encoding="utf-8").splitlines()))


def written_part(markdown: str) -> str:
    """Without its heading and fields, which the page has already, and without the template's own words."""
    top, *sections = re.split(r"^(?=## )", re.sub(r"(?s)<!--.*?-->", "", markdown), flags=re.MULTILINE)
    rows = [row for row in top.splitlines() if not re.match(r"# |- \*\*[^*]+:\*\*", row)]
    for heading, *body in map(str.splitlines, sections):
        written = [row for row in body if not (_UNFILLED.fullmatch(row) or row in _template())]
        if "".join(written).strip():
            rows += [heading, *written]
    ticked = re.sub(r"(?m)^- \[([ xX])\] ", lambda box: "- ☐ " if box[1] == " " else "- ☑ ", "\n".join(rows))
    return ticked.strip()


async def details(dw: Dw, story: Story) -> Details:
    page = await evidence.page(dw, story.place)
    lacks_evidence = story.stage != "done" and not page.evidence_exists
    needs_better = story.stage != "done" and evidence.has_failed(page)
    offers = [
        Offer(label=f"→ {status}", verb="flip", words=(story.id, status))
        for status in changes.statuses_for(story.status, has_evidence=False)
    ]
    if page.evidence_exists and story.stage != "done":
        offers.insert(
            0, Offer(label="Mark done", verb="flip", words=(story.id, "done"), is_foremost=not needs_better)
        )
    facts = ["It needs evidence before it can be marked done."] if lacks_evidence else evidence.rows(page)
    return Details(
        tuple(facts), written_part(page.story_markdown), tuple(offers), lacks_evidence or needs_better
    )


def _how_to_capture(story: Story) -> str:
    command = shlex.join([".githooks/dw", "evidence", "capture", *story.place])
    return f"run its checks as\n{command} -- COMMAND\nLeave marking it done, and committing, to me."


async def begin(dw: Dw, story: Story) -> tuple[str, Plan | None]:
    path = (await evidence.page(dw, story.place)).story_path
    task = f"Work on {story.id}: {story.title}. It is described in {path}. "
    task += f"Once it works, {_how_to_capture(story)}"
    return task, None if story.status == "in-progress" else await changes.flip(dw, [story.id, "in-progress"])


def evidence_request(story: Story) -> str:
    return f"Capture the evidence for {story.id}: {_how_to_capture(story)}"


async def with_evidence(dw: Dw) -> dict[str, Plan]:
    """A gate for each story that dw would let be marked done, unless it is held or blocked."""
    if not any(dw.root.glob("pm/roadmap/*/*/evidence-*")):
        return {}
    plans = {}
    for project in (await dw.json(shapes.State, "state")).projects:
        for story in project.stories:
            if story.evidence_exists and changes.STAGES.get(changes.status_of(story)) in ("todo", "doing"):
                with suppress(Problem):  # its page says why, and it must not hold up the other gates
                    plans[f"{EVIDENCE} {story.story_id}"] = await _finish(dw, project, story)
    return plans


async def _finish(dw: Dw, project: shapes.Project, story: shapes.Story) -> Plan:
    flip = await changes.move(dw, project, story, "done")
    choices = MARK_DONE, HOLD.but(label="Not yet", past="Left open")
    ask = flip.ask.but(title=f"{story.story_id} has evidence", choices=choices)
    return Plan(ask.but(text=f"{story.story_id} {story.title}\n{ask.text}", note=""), flip.act)
