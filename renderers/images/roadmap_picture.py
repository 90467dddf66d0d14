"""A project's roadmap as a screen of styled text, narrow enough to read on a phone."""

from collections.abc import Iterator, Sequence

from wcwidth import wcswidth

from bridge.api.projects import ProjectState
from bridge.api.roadmap import Phase, Roadmap, Stage, Worker
from bridge.api.screen import Row, Screen, Style
from renderers.text.message import one_line
from renderers.text.roadmap import foremost, tally

WIDTH, HEIGHT = 48, 48
_INK: dict[Stage, Style] = {
    "done": Style(fg=2),
    "doing": Style(fg=4),
    "blocked": Style(fg=1),
    "held": Style(fg=3),
    "todo": Style(fg=240),
}
_BOLD, _DIM = Style(bold=True), Style(fg=246)


def screen(found: ProjectState) -> Screen:
    project, roadmaps = found.project, found.snapshot.roadmaps
    rows: list[Row] = [_spread(project.name, f"{project.done:,} of {project.stories:,} done", _BOLD)]
    for roadmap in roadmaps:
        if len(roadmaps) > 1:
            rows += [(), _spread(roadmap.name, "", Style(fg=5, bold=True))]
        rows += _roadmap(roadmap, found.workers, max(2, 9 // len(roadmaps)))
    idle = [
        _spread(f"@{worker.name} {worker.state}", "", Style(fg=6))
        for worker in found.workers
        if not worker.story
    ]
    legend = tuple(run for stage, ink in _INK.items() for run in (("█", ink), (f" {stage}  ", _DIM)))
    rows = rows[:HEIGHT]
    if idle:
        rows += [(), *idle[:5]]
    return Screen(rows=(*rows, (), legend), width=WIDTH)


def _roadmap(roadmap: Roadmap, workers: Sequence[Worker], room: int) -> Iterator[Row]:
    shown = [roadmap.phases[position] for position in foremost(roadmap.phases, room)]
    longest = max((len(phase.stories) for phase in shown), default=0)
    for phase in shown:
        yield ()
        yield _spread(phase.title, tally(roadmap, phase), _BOLD)
        yield _bar(phase, longest if roadmap.pipeline else len(phase.stories))
        if phase.note:
            yield _spread(phase.note, "", _INK["held"])
        names = {
            worker.story: " ".join(f"@{one.name}" for one in workers if one.story == worker.story)
            for worker in workers
        }
        notable = [
            story
            for story in phase.stories
            if story.id in names or story.stage in ("blocked", "doing", "held")
        ]
        notable.sort(key=lambda story: (story.id not in names, story.stage != "blocked"))
        each = max(1, HEIGHT // len(shown) - 4)
        for story in notable[:each]:
            beside = names.get(story.id) or ("" if story.stage == "doing" else story.stage)
            yield _spread(
                f"{story.id} {story.title}", beside, _INK[story.stage] if story.stage != "todo" else Style()
            )
        if len(notable) > each:
            yield _spread(f"and {len(notable) - each} more", "", _DIM)
    if rest := len(roadmap.phases) - len(shown):
        yield ()
        yield _spread(f"and {rest} more phases", "", _DIM)


def _bar(phase: Phase, whole: int) -> Row:
    """Every stage that is there gets a cell, so one blocked story in a hundred still shows."""
    counts = {stage: sum(story.stage == stage for story in phase.stories) for stage in _INK}
    cells = {stage: max(1, round(WIDTH * count / whole)) for stage, count in counts.items() if count}
    if cells and len(phase.stories) == whole:
        cells[max(cells, key=cells.__getitem__)] += WIDTH - sum(cells.values())
    return tuple(("▀" * count, _INK[stage]) for stage, count in cells.items())


def _spread(left: str, right: str, style: Style) -> Row:
    right = _fit(right, WIDTH // 2)
    left = _fit(left, WIDTH - wcswidth(right) - 1)
    gap = " " * (WIDTH - wcswidth(left) - wcswidth(right))
    return (left + gap, style), (right, Style(fg=6, bold=True) if right.startswith("@") else style)


def _fit(text: str, cells: int) -> str:
    text = one_line(text[:200])
    if wcswidth(text) <= cells:
        return text
    text = text[:cells]
    while wcswidth(text) >= cells:
        text = text[:-1]
    return f"{text}…"
