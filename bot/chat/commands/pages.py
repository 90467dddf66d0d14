"""A project's pages, from its state down to a story. Each is corrected when it goes out of date."""

import asyncio
import uuid
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from bot.chat import drawing
from bot.chat.context import Chat
from bot.store.pages import Page
from bot.telegram.outbox import Rank
from bridge.api.errors import Problem, Refused
from bridge.api.projects import Item, ProjectState, ReadItem, ReadState
from bridge.api.roadmap import Roadmap
from bridge.api.screen import Screen
from bridge.api.values import Ref
from bridge.runtime.tasks import spawn
from bridge.runtime.threads import in_thread
from renderers.text import roadmap
from renderers.text.actions import ShowItem, ShowPhases, ShowState
from renderers.text.message import Message, one_line, plain

MOVED = "The roadmap has changed. See /state."
CORRECTED = 6  # of a project's newest pages; older ones have scrolled away

_correcting: defaultdict[Ref, asyncio.Lock] = defaultdict(asyncio.Lock)
_due: set[Ref] = set()


async def _read(chat: Chat, project: Ref, afresh: bool = False) -> ProjectState:
    return await chat.ask(project.host, ReadState(project=project.id, afresh=afresh), ProjectState)


async def _roadmap(chat: Chat, project: Ref, number: int) -> tuple[ProjectState, Roadmap]:
    read = await _read(chat, project)
    if number >= len(read.snapshot.roadmaps):
        raise Refused(MOVED)
    return read, read.snapshot.roadmaps[number]


class _Shown(NamedTuple):
    message: Message
    state: ProjectState | None = None  # of which it has a picture
    can_be_corrected: bool = True  # a tool must not run again for that
    is_whole: bool = True


def _of_item(project: Ref, item: Item) -> _Shown:
    return _Shown(roadmap.item(project, item), can_be_corrected=bool(item.story), is_whole=item.is_whole)


async def _render(chat: Chat, page: Page) -> _Shown:
    project = page.project
    if isinstance(page, ShowItem):
        return _of_item(
            project, await chat.ask(project.host, ReadItem(project=project.id, id=page.item), Item)
        )
    if isinstance(page, ShowState):
        read = await _read(chat, project)
        return _Shown(roadmap.state(read), read)
    read, shown = await _roadmap(chat, project, page.roadmap)
    if (phase := next((phase for phase in shown.phases if phase.title == page.title), None)) is None:
        raise Refused(MOVED)
    return _Shown(roadmap.phase(read, page.roadmap, phase, page.start))


async def show(chat: Chat, page: Page) -> None:
    _send(chat, page, await _render(chat, page))


def show_item(chat: Chat, project: Ref, item: Item) -> None:
    _send(chat, ShowItem(project=project, item=item.story), _of_item(project, item))


def _send(chat: Chat, page: Page, shown: _Shown) -> None:
    key = f"page:{uuid.uuid4().hex}"
    with chat.store.transaction():
        chat.say(shown.message, key)
        if shown.can_be_corrected:
            chat.store.pages.add(key, page)
    if shown.state:
        spawn(_follow(chat, key, shown.state))


async def phases(chat: Chat, action: ShowPhases) -> None:
    _, shown = await _roadmap(chat, action.project, action.roadmap)
    chat.say(roadmap.phases(action.project, action.roadmap, shown))


async def _follow(chat: Chat, key: str, read: ProjectState) -> None:
    """After the text: its picture, and a correction if a new reading finds what no watched file showed."""
    await _picture(chat, key, read)
    if not read.aged:
        return
    try:
        now = await _read(chat, read.project.ref, afresh=True)
    except Problem as problem:
        now = read.but(project=read.project.but(trouble=str(problem)))
    if roadmap.state(now) != roadmap.state(read):
        chat.say(roadmap.state(now), key)
        await _picture(chat, key, now)


async def _picture(chat: Chat, key: str, read: ProjectState, rank: Rank = Rank.UPLOAD) -> None:
    def lay_out() -> Screen:
        from renderers.images import roadmap_picture  # its width tables load slowly

        return roadmap_picture.screen(read)

    if read.project.stories:
        for _ in range(20):  # drawing holds the interpreter, so the text leaves first
            if chat.outbox.is_queued(key):
                await asyncio.sleep(0.01)
        caption = plain(one_line(f"{read.project.name} · roadmap"))
        picture = await drawing.draw(await in_thread(lay_out), "roadmap.png")
        chat.upload(*picture, caption, f"{key}:picture", rank)


def correct(chat: Chat, project: Ref) -> None:
    if project not in _due:
        _due.add(project)
        spawn(_correct(chat, project))


async def _correct(chat: Chat, project: Ref) -> None:
    """A page that reads the same is not sent again."""
    async with _correcting[project]:
        _due.discard(project)
        for age, (key, page) in enumerate(chat.store.pages.newest(project, CORRECTED).items()):
            rank = Rank.PROGRESS if age else Rank.TURN  # the newest is the one whose buttons are in use
            with suppress(Problem):
                shown, there = await _render(chat, page), chat.at(chat.outbox.place_of(key))
                if shown.is_whole:
                    there.say(shown.message, key, rank if chat.outbox.is_sent(key) else Rank.REPLY)
                if shown.state:
                    await _picture(there, key, shown.state, Rank.LIVE)
