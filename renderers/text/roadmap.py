"""Projects as text: the board, then one project, one phase and one story, each a tap from the last."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bridge.api.machine import Overview
from bridge.api.projects import Found, Happening, Item, ProjectState
from bridge.api.roadmap import SHOW, Offer, Phase, Project, Roadmap, Stage, Story, Worker
from bridge.secrets.excerpts import clip
from renderers.text import cards
from renderers.text.message import (
    Button,
    Message,
    Span,
    block,
    bold,
    clock,
    column,
    command,
    grid,
    lines,
    moment,
    one_line,
    plain,
    visible,
)

MARKS: dict[Stage, str] = {"done": "✓", "doing": "▶", "todo": "·", "blocked": "✗", "held": "⏸"}
SHOWN = 25  # of stories, or of phases, in one message
Row = Span | str | list[Span]


def _offers(project: str, offers: Sequence[Offer]) -> list[list[Button]]:
    def action(offer: Offer) -> tuple[str, ...]:
        return ("item", project) if offer.verb == SHOW else ("propose", offer.verb, project)

    return grid([Button(one_line(it.label), (*action(it), *it.words)) for it in offers[:20]])


def _joined(*parts: object) -> str:
    return one_line(" · ".join(str(part) for part in parts if part))


def _count(number: int, words: str) -> str:
    return f"{number:,} {words}" if number else ""


def _progress(done: int, total: int) -> str:
    return f"{done:,} of {total:,} done" if total else ""


def board(overview: Overview) -> Message:
    of_agent = {agent: project.name for project in overview.projects for agent in project.agents}
    gates = [(gate.ask.project or of_agent.get(gate.ask.agent), gate) for gate in overview.gates]
    waiting = [(name, gate) for name, gate in gates if name and not gate.ask.proposal]
    counts = Counter(name for name, _ in waiting)

    def urgency(it: Project) -> tuple[bool, ...]:
        return not counts[it.name], not it.set_aside, not it.trouble, not it.blocked, not it.agents

    projects = sorted(overview.projects, key=urgency)
    rows: list[Row] = [bold(f"{len(waiting)} waiting for you" if waiting else "Nothing waits for you")]
    rows += [f"{cards.headline(gate.ask)} · since {clock(gate.opened_at)}" for _, gate in waiting[:10]]
    for number, it in enumerate(projects):
        facts = _joined(
            _count(counts[it.name], "waiting"),
            _count(it.set_aside, "held"),
            it.trouble and f"⚠ {clip(it.trouble, 100)}",
            _progress(it.done, it.stories),
            _count(it.blocked, "blocked"),
            clip(it.headline, 60),
            _count(len(it.agents), "agent" if len(it.agents) == 1 else "agents"),
        )
        rows.append([Span("" if number else "\n"), bold(one_line(it.name)), Span(f" · {facts or it.system}")])
    first = column(Button(cards.headline(gate.ask), ("show", gate.id)) for _, gate in waiting[:10])
    return Message(
        lines(*rows), first + grid([command(one_line(it.name), "state", it.name) for it in projects[:87]], 3)
    )


def _story(story: Story, workers: Sequence[Worker]) -> str:
    here = ", ".join(it.name for it in workers if it.story == story.id)
    return _joined(
        f"{MARKS[story.stage]} {story.id} {clip(story.title, 80)}", story.status, clip(story.note, 80), here
    )


def tally(roadmap: Roadmap, phase: Phase) -> str:
    return str(len(phase.stories)) if roadmap.pipeline else f"{phase.done}/{len(phase.stories)}"


def foremost(phases: Sequence[Phase], room: int) -> list[int]:
    """The positions of the phases that matter most: with trouble or work in them, then unfinished ones."""

    def rank(position: int) -> tuple[bool, bool]:
        stages = {story.stage for story in phases[position].stories}
        return stages <= {"todo", "done"}, stages == {"done"}

    return sorted(sorted(range(len(phases)), key=rank)[:room])


def _roadmap(roadmap: Roadmap, workers: Sequence[Worker], room: int) -> Iterator[Row]:
    yield from map(one_line, roadmap.facts)
    stories = roadmap.stories
    if len(stories) > room:  # what rests would bury what needs a look
        stories = [it for stage in ("blocked", "doing", "held") for it in stories if it.stage == stage][:room]
    shown, positions = {story.id for story in stories}, foremost(roadmap.phases, room)
    for phase in (roadmap.phases[position] for position in positions):
        listed = [_story(story, workers) for story in phase.stories if story.id in shown]
        title = bold(one_line(clip(phase.title, 80)))
        yield [Span("\n" * bool(listed)), title, Span(f" · {_joined(tally(roadmap, phase), phase.note)}")]
        yield from listed
    yield _count(len(roadmap.phases) - len(positions), "more phases")


def state(found: ProjectState) -> Message:
    project, snapshot, name = found.project, found.snapshot, found.project.name
    rows: list[Row] = [
        bold(_joined(name, _progress(project.done, project.stories), snapshot.headline)),
        project.trouble and one_line(f"⚠ {project.trouble}"),
        *(one_line(clip(fact, 200)) for fact in snapshot.facts[:SHOWN]),
        *(_joined(f"Agent {it.name}", it.state, it.story and f"on {it.story}") for it in found.workers),
        block(visible(snapshot.text)),
    ]
    phases, several = [], len(snapshot.roadmaps) > 1
    room = max(5, SHOWN // max(1, len(snapshot.roadmaps)))
    for number, roadmap in enumerate(snapshot.roadmaps):
        if several:
            done = sum(phase.done for phase in roadmap.phases)
            rows.append(bold("\n" + _joined(roadmap.name, _progress(done, len(roadmap.stories)))))
        rows += _roadmap(roadmap, found.workers, room)
        positions = foremost(roadmap.phases, min(room, 8))
        phases += [_phase_button(name, number, roadmap, it, several) for it in positions]
        if len(positions) < len(roadmap.phases):
            phases.append(
                Button(_joined(several and roadmap.name, "All phases"), ("phases", name, str(number)))
            )
    last = [
        command("New agent", "new", name),
        command("Diff", "diff", name),
        command("Events", "events", name),
    ]
    more = [command("Files", "send", name), command("Projects", "projects")]
    return Message(lines(*rows), [*grid(phases[:60]), *_offers(name, snapshot.offers), last, more])


def _phase_button(project: str, number: int, roadmap: Roadmap, position: int, named: bool = False) -> Button:
    title = roadmap.phases[position].title
    return Button(_joined(named and roadmap.name, title), ("phase", project, str(number), title, "0"))


def phases(project: str, number: int, roadmap: Roadmap) -> Message:
    buttons = [_phase_button(project, number, roadmap, it) for it in foremost(roadmap.phases, 96)]
    return plain("Which phase?", grid(buttons))


def phase(found: ProjectState, number: int, shown: Phase, start: int) -> Message:
    name, stories = found.project.name, shown.stories[start : start + SHOWN]
    head = bold(_joined(name, shown.title, tally(found.snapshot.roadmaps[number], shown)))
    buttons = [Button(one_line(f"{MARKS[it.stage]} {it.id}"), ("item", name, it.id)) for it in stories]
    rest = len(shown.stories) - start - SHOWN
    onward = [Button(f"{rest:,} more", ("phase", name, str(number), shown.title, str(start + SHOWN)))] * (
        rest > 0
    )
    return Message(
        lines(head, one_line(shown.note), *(_story(it, found.workers) for it in stories)),
        [*grid(buttons, 3), *_offers(name, shown.offers), [command("Back", "state", name), *onward]],
    )


def item(project: str, shown: Item) -> Message:
    spans = lines(
        bold(_joined(project, shown.title)), *map(one_line, shown.facts), block(visible(shown.text))
    )
    return Message(spans, [*_offers(project, shown.offers), [command("Back", "state", project)]])


def events(project: str, latest: Sequence[Happening]) -> Message:
    if not latest:
        return plain(f"No events in {one_line(project)} yet.")

    rows = [f"{moment(it.at)} {one_line(it.text)}" for it in latest]
    return Message(
        lines(bold(_joined(project, "latest events")), *rows), [[command("State", "state", project)]]
    )


def files(project: str, found: Found) -> Message:
    folder = found.path if found.path.endswith("/") else ""
    buttons = [Button(one_line(it.removeprefix(folder)), ("file", project, it)) for it in found.choices]
    up = [Button("Up", ("file", project, "".join(folder[:-1].rpartition("/")[:2])))] * bool(folder)
    more = found.more and f"{found.more:,} more. Narrow it down with /send and part of a name."
    return Message(
        lines(bold(_joined(project, found.path, "which file?")), more or ""), [*column(buttons), up]
    )
