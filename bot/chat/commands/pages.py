"""A project's pages, from its state down to a story. Each is corrected when it goes out of date."""

import asyncio
import uuid
from collections import defaultdict
from contextlib import suppress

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


async def _render(chat: Chat, page: Page) -> tuple[Message, ProjectState | None]:
    """With the state, if the page has a picture of that."""
    project = page.project
    if isinstance(page, ShowItem):
        found = await chat.ask(project.host, ReadItem(project=project.id, id=page.item), Item)
        return roadmap.item(project, found), None
    if isinstance(page, ShowState):
        read = await _read(chat, project)
        return roadmap.state(read), read
    read, shown = await _roadmap(chat, project, page.roadmap)
    if (phase := next((phase for phase in shown.phases if phase.title == page.title), None)) is None:
        raise Refused(MOVED)
    return roadmap.phase(read, page.roadmap, phase, page.start), None


async def show(chat: Chat, page: Page) -> None:
    key = f"page:{uuid.uuid4().hex}"
    message, read = await _render(chat, page)
    with chat.store.transaction():
        chat.say(message, key)
        chat.store.pages.add(key, page)
    if read:
        spawn(_follow(chat, key, read))


async def phases(chat: Chat, action: ShowPhases) -> None:
    _, shown = await _roadmap(chat, action.project, action.roadmap)
    chat.say(roadmap.phases(action.project, action.roadmap, shown))


async def _follow(chat: Chat, key: str, read: ProjectState) -> None:
    """After the text: its picture, and a correction if a new reading finds what no watched file showed."""
    await _picture(chat, key, read)
    with suppress(Problem):
        now = await _read(chat, read.project.ref, afresh=True) if read.aged else read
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
        for key, page in chat.store.pages.newest(project, CORRECTED).items():
            with suppress(Problem):
                message, read = await _render(chat, page)
                there = chat.at(chat.outbox.place_of(key))
                there.say(message, key, Rank.PROGRESS if chat.outbox.is_sent(key) else Rank.REPLY)
                if read:
                    await _picture(there, key, read, Rank.LIVE)
