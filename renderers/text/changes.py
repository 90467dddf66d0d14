"""Changes to files: a turn's in one line, a list of them, and the pages of one."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from bridge.api.captures import Changes, View
from bridge.api.machine import Reviewed
from bridge.api.proposals import RunCommand, Undo
from bridge.secrets.excerpts import clip
from renderers.text.actions import OpenFile, Propose, ShowDiff
from renderers.text.message import Button, Message, block, bold, counted, grid, lines, one_line, row, visible

PAGE_LINES, PAGE_CHARACTERS = 40, 3000
_VIEWS: dict[View, str] = {
    "turn": "This turn",
    "uncommitted": "Uncommitted",
    "commit": "Last commit",
    "branch": "Branch",
}
_HUNK = re.compile(r"@@ -\d+\S* \+(\d+)\S* @@")


def _counts(files: int, added: int, removed: int) -> str:
    return f"{counted(files, 'file')}, +{added:,} −{removed:,}"


def reviewed(event: Reviewed) -> Message:
    agent = event.agent
    names = [PurePosixPath(path).name for path in event.offered]
    labels = [
        name if names.count(name) == 1 else "/".join(path.split("/")[-2:])
        for name, path in zip(names, event.offered, strict=True)
    ]
    files = [
        Button(one_line(label), OpenFile(agent=agent.ref, review=event.review, path=path))
        for label, path in zip(labels, event.offered, strict=True)
    ]
    if not event.files:
        return Message(row(f"{one_line(agent.name)} · files"), grid(files))
    first = [Button("Diff", ShowDiff(of=agent.ref, view="turn", review=event.review))]
    if not event.refusal:
        label = "Take this back" if event.is_an_undo else "Undo"
        first.append(Button(label, Propose(host=agent.host, what=Undo(review=event.review))))
    checks = [
        Button(f"Run {name}", Propose(host=agent.host, what=RunCommand(words=(name,))))
        for name in event.checks
    ]
    counts = _counts(event.files, event.added, event.removed)
    words = f"{one_line(agent.name)} · {'undo of ' if event.is_an_undo else ''}{counts}"
    return Message(lines(words, event.refusal and f"No Undo. {event.refusal}"), [first, checks, *grid(files)])


def headline(changes: Changes) -> str:
    counts = f"{counted(changes.files, 'file')} changed, +{changes.added:,} −{changes.removed:,}"
    return f"{one_line(changes.name)} · {counts}"


def _other_views(asked: ShowDiff) -> list[Button]:
    views = (view for view in _VIEWS if view != asked.view and not (view == "turn" and asked.is_a_project))
    return [Button(_VIEWS[view], asked.but(view=view, start=0)) for view in views]


def summary(changes: Changes, asked: ShowDiff) -> Message:
    has_its_patch = asked.with_patch or not changes.patch
    asked = asked.but(review=changes.review or asked.review, with_patch=False)
    if not changes.files:
        what = "uncommitted changes" if asked.view == "uncommitted" else "such changes"
        return Message(
            lines(one_line(f"{changes.name} has no {what} in {changes.folder}."), *changes.notes),
            [_other_views(asked)],
        )
    listed = (
        f"{clip(one_line(change.path), 120)} · {change.note or f'+{change.added:,} −{change.removed:,}'}"
        for change in changes.largest
    )
    end = asked.start + len(changes.largest)
    more = f"and {counted(changes.files - end, 'smaller change')}" if end < changes.files else ""
    readable = [change for change in changes.largest if not change.note and change.paths]
    files = [
        Button(one_line("/".join(one.paths[-1].split("/")[-2:])), asked.but(paths=one.paths))
        for one in readable
    ]
    where = one_line(f"{changes.about} in {changes.folder}")
    further = [Button("More files", asked.but(start=end))] if more else []
    if not has_its_patch:
        further.append(Button("As a patch", asked.but(with_patch=True, start=0)))
    buttons = [*grid(files), further, _other_views(asked)]
    return Message(lines(bold(headline(changes)), where, *listed, more, *changes.notes), buttons)


def _pages(patch: str) -> Iterator[list[str]]:
    heading, found, rest = patch.partition("\n@@ ")
    nothing = (
        "Only whether it can be run has changed." if "\nnew mode " in heading else "No line has changed."
    )
    page: list[str] = []
    for line in (found[1:] + rest).removesuffix("\n").split("\n") if found else [nothing]:
        shown = (
            f"@@ line {hunk[1]}"
            if (hunk := _HUNK.match(line))
            else clip(visible(line.expandtabs(4)), PAGE_CHARACTERS)
        )
        if len(page) == PAGE_LINES or (page and sum(map(len, page)) + len(shown) > PAGE_CHARACTERS):
            yield page
            page = []
        page.append(shown)
    yield page


def file_page(changes: Changes, asked: ShowDiff) -> Message:
    if not changes.patch:
        return Message(row(f"{one_line(asked.paths[-1])} has no such changes that can be shown."))
    pages = list(_pages(changes.patch.decode(errors="replace")))
    number = min(asked.page, len(pages) - 1)
    head = one_line(f"{changes.name} · {' → '.join(asked.paths)} · +{changes.added:,} −{changes.removed:,}")
    place = f"Page {number + 1} of {len(pages)}" if len(pages) > 1 else ""
    neighbours = {"‹ Back": number - 1, "Next ›": number + 1}
    turns = [
        Button(label, asked.but(page=page)) for label, page in neighbours.items() if 0 <= page < len(pages)
    ]
    return Message(lines(bold(head), block("\n".join(pages[number]), "diff"), place), [turns])
