"""A story of dw's: its text, its evidence, and what an agent is told about it."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress

from bridge.api.errors import Problem
from bridge.api.roadmap import Offer, Story
from bridge.api.values import APPROVE, Ask
from bridge.gates import rules
from bridge.projects.systems.system import HOLD, Details, Plan
from bridge.projects.systems.workbench import changes, shapes
from bridge.projects.systems.workbench.tool import Dw
from bridge.secrets.excerpts import first_words

EVIDENCE = "evidence"  # the first word of the subject of a story that can be marked done
SHOWN_CAPTURES = 3
MARK_DONE = APPROVE.but(label="Mark done", past="Marked done")
# What dw's template leaves in a story that nobody has filled in.
_UNFILLED = re.compile(
    r"(- \*\*[^*]+:\*\* |- \[ \] )?(n/a\.$|Describe why this story exists|Concrete deliverables and file"
    r"|Related work this story does not|Define a verifiable acceptance|Record unresolved decisions here)"
)


async def _page(dw: Dw, place: Sequence[str]) -> shapes.Page:
    return await dw.json(shapes.Page, "story", "show", *place)


def captures(page: shapes.Page) -> list[str]:
    """Any evidence file satisfies dw, so each capture's exit status is shown."""
    if page.evidence_exists and not page.captured_runs:
        return ["Evidence: a file, with no captured run"]
    latest = page.captured_runs[-SHOWN_CAPTURES:]
    return [f"Evidence: {first_words(run.command, 200)} · exit status {run.exit_code}" for run in latest]


def written_part(markdown: str) -> str:
    """Without its heading and fields, which the page has already, and without the template's own words."""
    top, *sections = re.split(r"^(?=## )", markdown, flags=re.MULTILINE)
    rows = [row for row in top.splitlines() if not re.match(r"# |- \*\*[^*]+:\*\*", row)]
    for section in sections:
        heading, *body = (row for row in section.splitlines() if not _UNFILLED.match(row))
        if "".join(body).strip():
            rows += [heading, *body]
    return "\n".join(rows).strip()


async def details(dw: Dw, story: Story) -> Details:
    page = await _page(dw, story.place)
    lacks_evidence = story.stage != "done" and not page.evidence_exists
    offers = [
        Offer(label="Mark done" if status == "done" else f"→ {status}", verb="flip", words=(story.id, status))
        for status in changes.statuses_for(story.status, page.evidence_exists)
    ]
    offers.sort(key=lambda offer: offer.words[1] != "done")
    facts = ["It needs evidence before it can be marked done."] if lacks_evidence else captures(page)
    return Details(tuple(facts), written_part(page.story_markdown), tuple(offers), lacks_evidence)


def _how_to_capture(story: Story) -> str:
    command = shlex.join([".githooks/dw", "evidence", "capture", *story.place])
    return f"run its checks as `{command} -- COMMAND`. Leave marking it done, and committing, to me."


async def begin(dw: Dw, story: Story) -> tuple[str, Plan | None]:
    path = (await _page(dw, story.place)).story_path
    task = f"Work on {story.id}: {story.title}. It is described in {path}. "
    task += f"Once it works, {_how_to_capture(story)}"
    return task, None if story.status == "in-progress" else await changes.flip(dw, [story.id, "in-progress"])


def evidence_request(story: Story) -> str:
    return f"Capture the evidence for {story.id}: {_how_to_capture(story)}"


async def with_evidence(dw: Dw) -> dict[str, Plan]:
    """A gate for each story in progress that dw would let be marked done."""
    if not any(dw.root.glob("pm/roadmap/*/*/evidence-*")):
        return {}
    plans = {}
    for project in (await dw.json(shapes.State, "state")).projects:
        for story in project.stories:
            if story.evidence_exists and changes.status_of(story) == "in-progress":
                with suppress(Problem):  # its page says why, and it must not hold up the other gates
                    plans[f"{EVIDENCE} {story.story_id}"] = await _finish(dw, project, story)
    return plans


async def _finish(dw: Dw, project: shapes.Project, story: shapes.Story) -> Plan:
    page = await _page(dw, [project.slug, str(story.phase), story.story_id])
    flip = changes.move(dw, project, story, "done")
    has_failed = page.captured_runs and page.captured_runs[-1].exit_code != 0
    ask = Ask(
        title=f"{story.story_id} has evidence",
        text="\n".join([story.title, *captures(page)]),
        code=flip.ask.code,
        warning="The latest capture failed. dw would still accept it." if has_failed else "",
        choices=(MARK_DONE, HOLD.but(label="Not yet", past="Left open")),
        story=story.story_id,
        fingerprint=rules.fingerprint(flip.ask.fingerprint, page.captured_runs),
    )
    return Plan(ask, flip.act)
