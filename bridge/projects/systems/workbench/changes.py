"""What the owner can propose in a Delivery Workbench project."""

import shlex
from collections.abc import Awaitable, Callable, Sequence

from bridge.api.errors import Refused
from bridge.api.roadmap import Stage
from bridge.api.values import Ask, Decision, Outcome, State
from bridge.gates import rules
from bridge.projects.systems.system import Missing, Plan, as_argument, not_done
from bridge.projects.systems.workbench import evidence, runs, shapes
from bridge.projects.systems.workbench.tool import Dw

STATUSES = ("backlog", "ready", "in-progress", "blocked", "on-hold", "done")
STAGES: dict[str, Stage] = {
    **dict.fromkeys(("backlog", "ready"), "todo"),
    "in-progress": "doing",
    "blocked": "blocked",
    **dict.fromkeys(("on-hold", "paused"), "held"),
    **dict.fromkeys(("done", "complete", "closed", "shipped"), "done"),
}


def status_of(story: shapes.Story) -> str:
    return story.status.partition(" ")[0]


def statuses_for(status: str, has_evidence: bool) -> list[str]:
    """Those that are worth offering. dw refuses "done" without evidence."""
    return [other for other in STATUSES if other != status and (has_evidence or other != "done")]


def _cell(words: Sequence[str], question: str = "") -> str:
    """Text for a cell of the roadmap's table, which dw writes as it is."""
    text = as_argument(" ".join(words))
    if question and not text:
        raise Missing(question)
    if "|" in text:
        raise Refused("Write it with no | in it, which would break the roadmap's table.")
    return text


def _ask(title: str, argv: Sequence[str], note: str, *facts: object) -> Ask:
    code = shlex.join(["dw", *argv])
    return Ask(title=title, code=code, note=note, fingerprint=rules.fingerprint(argv, *facts))


def _write(
    dw: Dw, argv: Sequence[str], words: Callable[[list[str]], str]
) -> Callable[[Decision], Awaitable[Outcome]]:
    """`words` gets the fields of dw's answer."""

    async def act(decision: Decision) -> Outcome:
        ran = await dw.run(*argv)
        return (
            not_done(ran)
            if ran.status != 0
            else Outcome(state=State.DONE, words=words(ran.out.strip().split("\t")))
        )

    return act


def _status_in(words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The status and the words after it. People write "in progress" for dw's in-progress."""
    length = 2 if "-".join(words[:2]).lower().rstrip(":,") in STAGES else 1
    return "-".join(words[:length]).lower().rstrip(":,"), words[length:]


async def flip(dw: Dw, words: Sequence[str]) -> Plan:
    projects = (await dw.json(shapes.State, "state")).projects
    stories = [(project, story) for project in projects for story in project.stories]
    found = [pair for pair in stories if words and pair[1].story_id.lower() == words[0].lower()]
    if len(found) > 1:
        raise Refused(f"{len(found)} stories are called {words[0]}. Give each roadmap its own prefix.")
    if not found:
        unfinished = [story for _, story in stories if STAGES.get(status_of(story)) != "done"]
        unfinished.sort(key=lambda story: STAGES.get(status_of(story)) == "todo")
        offers = tuple(
            (f"{story.story_id} {story.title}", (story.story_id, *words[1:])) for story in unfinished[:30]
        )
        raise Refused(f"There is no story {words[0]}. See /state." if words else "Which story?", offers)
    project, story = found[0]
    name, (status, rest) = story.story_id, _status_in(words[1:])
    if status not in STAGES:
        why = f"{name} is {story.status}. " + (f"{status} is no status." if status else "Move it to:")
        others = statuses_for(status_of(story), story.evidence_exists)
        raise Refused(why, tuple((other, (name, other, *rest)) for other in others))
    reason = _cell(rest, f"Why is {name} {status}?" if STAGES[status] == "held" else "")
    return await move(dw, project, story, status, reason)


async def move(dw: Dw, project: shapes.Project, story: shapes.Story, status: str, reason: str = "") -> Plan:
    name = story.story_id
    argv = ["story", "status", project.slug, str(story.phase), name, status]
    if reason:
        argv.append(f"--reason={reason}")
    # dw would overwrite any status, so the fingerprint holds the one that the card shows.
    ask = _ask(f"move {name} to {status}?", argv, f"{story.title} · now {story.status}", story)
    if STAGES[status] == "done" and story.evidence_exists:
        page = await evidence.page(dw, [project.slug, str(story.phase), name])
        ask = ask.but(
            text="\n".join(evidence.rows(page)),
            warning="The latest capture failed. dw would still accept it." * evidence.has_failed(page),
            fingerprint=rules.fingerprint(ask.fingerprint, page.captured_runs),
        )
    return Plan(ask.but(story=name), _write(dw, argv, lambda said: f"{said[0]} is now {said[1]}."))


async def _phase(dw: Dw, words: Sequence[str]) -> tuple[shapes.Project, shapes.Phase]:
    for project in (await dw.json(shapes.State, "state")).projects:
        for phase in project.phases:
            if [project.slug, str(phase.number)] == list(words[:2]):
                return project, phase
    raise Refused("That phase is no longer on the roadmap. See /state.")


async def new_story(dw: Dw, words: Sequence[str]) -> Plan:
    project, phase = await _phase(dw, words)
    if any(not story.story_id.startswith(f"{project.prefix}-") for story in project.stories[:1]):
        raise Refused(
            f"dw would give the story an id that starts {project.prefix}. "
            f"Cut the example off the “Story ID prefix” line in pm/roadmap/{project.slug}/README.md."
        )
    title = _cell(words[2:], f"What is the new story in {phase.title} called?")
    if title.startswith("-"):
        raise Refused("A title cannot start with a dash, which dw would read as an option.")
    argv = ["story", "create", project.slug, str(phase.number), title]
    return Plan(
        _ask("create this story?", argv, phase.title), _write(dw, argv, lambda said: f"Created {said[-1]}.")
    )


async def pause_phase(dw: Dw, words: Sequence[str], action: str = "pause") -> Plan:
    project, phase = await _phase(dw, words)
    reason = [f"--reason={_cell(words[2:], f'Why pause {phase.title}?')}"] if action == "pause" else []
    argv = ["phase", action, project.slug, str(phase.number), *reason]
    ask = _ask(f"{action} this phase?", argv, phase.title, phase.status)
    return Plan(ask, _write(dw, argv, lambda said: f"{phase.title} is {action}d."))


async def pause_run(dw: Dw, words: Sequence[str], action: str = "pause") -> Plan:
    run_id = words[0]
    kind = runs.group(run_id)

    async def look() -> shapes.RunSummary:
        for run in await runs.listed(dw, kind):
            if run.run_id == run_id:
                return run
        raise Refused(f"That {kind} is gone. See /state.")

    run = await look()
    if (run.state == "paused") == (action == "pause"):
        raise Refused(f"That {kind} is {run.state} already.")
    why = _cell(words[1:], f"Why pause the {kind}?") if action == "pause" else "resumed in gonogo"
    reason = [f"--reason={why}"] if action == "pause" or kind == "program" else []

    async def act(decision: Decision) -> Outcome:
        ran = await runs.previewed(dw, run_id, action, reason, reason)
        now = (await look()).state
        return not_done(ran) if now == run.state else Outcome(state=State.DONE, words=f"The {kind} is {now}.")

    note = f"{run.story or run.program} · now {run.state}"
    return Plan(_ask(f"{action} this {kind}?", [kind, action, run_id, *reason], note, run.state), act)


VERBS: dict[str, Callable[[Dw, Sequence[str]], Awaitable[Plan]]] = {
    "flip": flip,
    "story": new_story,
    "pause-phase": pause_phase,
    "resume-phase": lambda dw, words: pause_phase(dw, words, "resume"),
    "pause-run": pause_run,
    "resume-run": lambda dw, words: pause_run(dw, words, "resume"),
}
