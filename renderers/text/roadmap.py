"""Projects as text: the board, then one project, one phase and one story, each a tap from the last."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bridge.api.projects import Found, Happening, Item, ProjectState
from bridge.api.proposals import InProject
from bridge.api.roadmap import SHOW, Offer, Phase, Project, Roadmap, Stage, Story, Worker
from bridge.api.values import Gate, Ref
from bridge.secrets.excerpts import clip
from renderers.text import cards, markdown
from renderers.text.actions import Action, FetchFile, OnCard, Propose, ShowItem, ShowPhase, ShowPhases
from renderers.text.lists import Everything
from renderers.text.message import (
    Button,
    Message,
    Span,
    advice,
    block,
    bold,
    column,
    command,
    grid,
    is_long,
    lines,
    one_line,
    plain,
    quoted,
    visible,
    when,
)

MARKS: dict[Stage, str] = {"done": "✓", "doing": "▶", "todo": "·", "blocked": "✗", "held": "⏸"}
SHOWN = 25  # of stories, or of phases, in one message
STORY_CHARACTERS = 12_000
Row = Span | str | list[Span]


def _offers(project: Ref, offers: Sequence[Offer]) -> list[list[Button]]:
    def action(offer: Offer) -> Action:
        if offer.verb == SHOW:
            return ShowItem(project=project, item=offer.words[0])
        return Propose(
            host=project.host, what=InProject(project=project.id, verb=offer.verb, words=offer.words)
        )

    return grid([Button(one_line(offer.label), action(offer)) for offer in offers[:20]])


def _joined(*parts: object) -> str:
    return one_line(" · ".join(str(part) for part in parts if part))


def _count(number: int, words: str) -> str:
    return f"{number:,} {words}" if number else ""


def _progress(done: int, total: int) -> str:
    return f"{done:,} of {total:,} done" if total else ""


def board(everything: Everything) -> Message:
    waiting = _waiting_by_project(everything)
    counts = Counter(name for name, _ in waiting)

    def urgency(project: Project) -> list[bool]:
        signs = counts[project.name], project.set_aside, project.trouble, project.blocked, project.agents
        return [not sign for sign in signs]

    projects = sorted(everything.projects, key=urgency)
    first_gates = [gate for _, gate in waiting[:10]]
    rows: list[Row] = [bold(f"{len(waiting)} waiting for you" if waiting else "Nothing waits for you")]
    rows += [[Span(f"{cards.headline(gate.ask)} · since "), when(gate.opened_at)] for gate in first_gates]
    for number, project in enumerate(projects):
        facts = _summary(project, counts[project.name]) or project.system
        gap = Span("" if number else "\n")
        rows.append([gap, bold(one_line(project.name)), advice(f" · {facts}")])
    to_cards = [Button(cards.headline(gate.ask), OnCard(gate=gate.ref, verb="show")) for gate in first_gates]
    to_projects = [command(one_line(project.name), "state", project.name) for project in projects[:87]]
    return Message(lines(*rows), column(to_cards) + grid(to_projects, 3))


def _waiting_by_project(everything: Everything) -> list[tuple[str, Gate]]:
    of_agent = {
        Ref(project.host, agent): project.name for project in everything.projects for agent in project.agents
    }
    waiting = []
    for gate in everything.gates:
        name = gate.ask.project or of_agent.get(Ref(gate.host, gate.ask.agent))
        if name and not gate.ask.proposal:
            waiting.append((name, gate))
    return waiting


def _summary(project: Project, waiting: int) -> str:
    return _joined(
        _count(waiting, "waiting"),
        _count(project.set_aside, "held"),
        project.trouble and f"⚠ {clip(project.trouble, 100)}",
        _progress(project.done, project.stories),
        _count(project.blocked, "blocked"),
        clip(project.headline, 60),
        _count(len(project.agents), "agent" if len(project.agents) == 1 else "agents"),
    )


def _story(story: Story, workers: Sequence[Worker]) -> str:
    here = ", ".join(worker.name for worker in workers if worker.story == story.id)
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
        urgent = ("blocked", "doing", "held")
        stories = [story for stage in urgent for story in stories if story.stage == stage][:room]
    shown, positions = {story.id for story in stories}, foremost(roadmap.phases, room)
    for phase in (roadmap.phases[position] for position in positions):
        listed = [_story(story, workers) for story in phase.stories if story.id in shown]
        title = bold(one_line(clip(phase.title, 80)))
        gap = Span("\n" if listed else "")
        yield [gap, title, Span(f" · {_joined(tally(roadmap, phase), phase.note)}")]
        yield from listed
    yield _count(len(roadmap.phases) - len(positions), "more phases")


def _worker(worker: Worker) -> str:
    return _joined(f"Agent {worker.name}", worker.state, worker.story and f"on {worker.story}")


def state(found: ProjectState) -> Message:
    project, snapshot, name = found.project, found.snapshot, found.project.name
    rows: list[Row] = [
        bold(_joined(name, _progress(project.done, project.stories), snapshot.headline)),
        project.trouble and advice(one_line(f"⚠ {project.trouble}")),
        *(one_line(clip(fact, 200)) for fact in snapshot.facts[:SHOWN]),
        *map(_worker, found.workers),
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
        phases += [_phase_button(project.ref, number, roadmap, position, several) for position in positions]
        if len(positions) < len(roadmap.phases):
            label = _joined(several and roadmap.name, "All phases")
            phases.append(Button(label, ShowPhases(project=project.ref, roadmap=number)))
    last = [
        command("New agent", "new", name),
        command("Diff", "diff", name),
        command("Events", "events", name),
    ]
    more = [command("Files", "send", name), command("Projects", "projects")]
    under_way = [story for story in snapshot.stories if story.stage in ("doing", "blocked")]
    stories = column(_story_button(project.ref, story) for story in under_way[:4])
    return Message(
        lines(*rows), [*stories, *grid(phases[:60]), *_offers(project.ref, snapshot.offers), last, more]
    )


def _story_button(project: Ref, story: Story) -> Button:
    label = one_line(f"{MARKS[story.stage]} {story.id} {story.title}")
    return Button(label, ShowItem(project=project, item=story.id))


def _phase_button(project: Ref, number: int, roadmap: Roadmap, position: int, named: bool = False) -> Button:
    title = roadmap.phases[position].title
    return Button(
        _joined(named and roadmap.name, title), ShowPhase(project=project, roadmap=number, title=title)
    )


def phases(project: Ref, number: int, roadmap: Roadmap) -> Message:
    positions = foremost(roadmap.phases, 96)
    return plain("Which phase?", grid([_phase_button(project, number, roadmap, at) for at in positions]))


def phase(found: ProjectState, number: int, shown: Phase, start: int) -> Message:
    project, stories = found.project, shown.stories[start : start + SHOWN]
    whole = found.snapshot.roadmaps[number]
    head = bold(
        _joined(
            project.name, len(found.snapshot.roadmaps) > 1 and whole.name, shown.title, tally(whole, shown)
        )
    )
    buttons = [_story_button(project.ref, story) for story in stories]
    last = [command("Back", "state", project.name)]
    rest = len(shown.stories) - start - SHOWN
    if rest > 0:
        onward = ShowPhase(project=project.ref, roadmap=number, title=shown.title, start=start + SHOWN)
        last.append(Button(f"{rest:,} more", onward))
    return Message(
        lines(head, one_line(shown.note), *(_story(story, found.workers) for story in stories)),
        [*column(buttons), *_offers(project.ref, shown.offers), last],
    )


def item(project: Ref, shown: Item) -> Message:
    head = bold(_joined(project.label, shown.title))
    told = markdown.render(visible(clip(shown.markdown, STORY_CHARACTERS)))
    if is_long(shown.markdown):
        told = quoted(told, is_folded=True)
    spans = lines(head, *map(one_line, shown.facts), told, block(visible(shown.text)))
    return Message(spans, [*_offers(project, shown.offers), [command("Back", "state", project.label)]])


def events(project: str, latest: Sequence[Happening]) -> Message:
    if not latest:
        return plain(f"No events in {one_line(project)} yet.")

    rows = [[when(happening.at), Span(f" {one_line(happening.text)}")] for happening in latest]
    return Message(
        lines(bold(_joined(project, "latest events")), *rows), [[command("State", "state", project)]]
    )


def files(project: Ref, found: Found) -> Message:
    folder = found.path if found.path.endswith("/") else ""
    rows = column(
        Button(one_line(path.removeprefix(folder)), FetchFile(project=project, path=path))
        for path in found.choices
    )
    if folder:
        parent, slash, _ = folder.removesuffix("/").rpartition("/")
        rows.append([Button("Up", FetchFile(project=project, path=parent + slash))])
    more = f"{found.more:,} more. Narrow it down with /send and part of a name." if found.more else ""
    return Message(lines(bold(_joined(project.label, found.path, "which file?")), advice(more)), rows)
