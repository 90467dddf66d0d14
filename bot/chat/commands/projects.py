"""The commands about projects, and the buttons that lead from the board down to a story."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.chat import drawing
from bot.chat.commands import agents
from bot.chat.commands.proposals import propose
from bot.chat.context import Chat, Command, Interaction, Taps
from bridge.api.errors import Problem, Refused
from bridge.api.machine import Overview
from bridge.api.projects import (
    FindFile,
    Found,
    Happenings,
    Item,
    ProjectState,
    ReadEvents,
    ReadItem,
    ReadState,
)
from bridge.api.roadmap import Roadmap
from bridge.api.screen import Screen
from bridge.runtime.tasks import spawn
from bridge.runtime.threads import in_thread
from renderers.text import roadmap
from renderers.text.message import column, command, one_line, plain

MOVED = "The roadmap has changed. See /state."


async def _overview(chat: Chat) -> Overview:
    overview = await chat.look()
    if not overview.projects:
        raise Refused("No projects yet. At the desk, run: gonogo project add PATH")
    return overview


async def _project(chat: Chat, name: str, arguments: str) -> tuple[str, str] | None:
    """The project that is named first, or this topic's, or the bound agent's, or the only one.

    With it come the remaining words. None: buttons ask which.
    """
    projects = (await _overview(chat)).projects
    first, rest = [*arguments.split(maxsplit=1), "", ""][:2]
    for same in (str, str.lower):
        if named := [it.name for it in projects if same(it.name) == same(first)]:
            return named[0], rest
    far = [it.name for it in projects if first and it.name.partition(":")[2].lower() == first.lower()]
    if len(far) == 1:  # the host can be left out
        return far[0], rest
    able = [it for it in projects if name in it.verbs] or projects
    if name in ("state", "events") and first:
        question, arguments = f"There is no project {one_line(first)}. These are:", ""
    else:
        near = [it for it in projects if it.name == chat.project]
        near = near or [it for it in projects if agents.bound(chat) in it.agents]
        if len(near or able) == 1:
            return (near or able)[0].name, arguments
        question = "Which project?"
    chat.say(
        plain(question, column(command(one_line(it.name), name, f"{it.name} {arguments}") for it in able))
    )
    return None


async def board(chat: Chat, interaction: Interaction, arguments: str) -> None:
    chat.say(roadmap.board(await _overview(chat)))


async def state(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if found := await _project(chat, "state", arguments):
        key, read = f"state:{uuid.uuid4().hex}", await chat.ask(ReadState(project=found[0]), ProjectState)
        chat.say(roadmap.state(read), key)
        spawn(_follow(chat, key, read))


async def _follow(chat: Chat, key: str, read: ProjectState) -> None:
    """After the text: its picture, and a correction if a new reading finds what no watched file showed."""
    await _picture(chat, key, read)
    with suppress(Problem):
        again = ReadState(project=read.project.name, afresh=True)
        now = await chat.ask(again, ProjectState) if read.aged else read
        if roadmap.state(now) != roadmap.state(read):
            chat.say(roadmap.state(now), key)
            await _picture(chat, key, now)


async def _picture(chat: Chat, key: str, read: ProjectState) -> None:
    def lay_out() -> Screen:
        from renderers.images import (
            roadmap_picture,  # its width tables load with the first picture, off the loop
        )

        return roadmap_picture.screen(read)

    if read.project.stories:
        for _ in range(20):  # drawing holds the interpreter, so the text leaves first
            await asyncio.sleep(0.01 * chat.outbox.is_queued(key))
        caption = plain(one_line(f"{read.project.name} · roadmap"))
        chat.upload(*await drawing.draw(await in_thread(lay_out), "roadmap.png"), caption, f"{key}:picture")


async def _roadmap(chat: Chat, project: str, number: str) -> tuple[ProjectState, Roadmap]:
    read = await chat.ask(ReadState(project=project), ProjectState)
    if int(number) >= len(read.snapshot.roadmaps):
        raise Refused(MOVED)
    return read, read.snapshot.roadmaps[int(number)]


async def phases(chat: Chat, interaction: Interaction, project: str, number: str) -> None:
    chat.say(roadmap.phases(project, int(number), (await _roadmap(chat, project, number))[1]))


async def phase(
    chat: Chat, interaction: Interaction, project: str, number: str, title: str, start: str
) -> None:
    read, shown = await _roadmap(chat, project, number)
    if (found := next((it for it in shown.phases if it.title == title), None)) is None:
        raise Refused(MOVED)
    chat.say(roadmap.phase(read, int(number), found, int(start)))


async def item(chat: Chat, interaction: Interaction, project: str, name: str) -> None:
    chat.say(roadmap.item(project, await chat.ask(ReadItem(project=project, id=name), Item)))


async def events(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if found := await _project(chat, "events", arguments):
        chat.say(roadmap.events(found[0], (await chat.ask(ReadEvents(project=found[0]), Happenings)).latest))


async def send(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if found := await _project(chat, "send", arguments):
        await file(chat, interaction, *found)


async def file(chat: Chat, interaction: Interaction, project: str, path: str) -> None:
    found = await chat.ask(FindFile(project=project, path=path), Found)
    if found.choices:
        chat.say(roadmap.files(project, found))
    else:
        caption = plain(one_line(f"{project} · {found.path}"))
        chat.upload("document", found.path.rpartition("/")[2], found.content, caption)


def _proposal(verb: str) -> Callable[[Chat, Interaction, str], Awaitable[None]]:
    async def run(chat: Chat, interaction: Interaction, arguments: str) -> None:
        if found := await _project(chat, verb, arguments):
            await propose(chat, interaction, verb, found[0], *found[1].split())

    return run


async def new_project(chat: Chat, interaction: Interaction, arguments: str) -> None:
    await propose(chat, interaction, "newproject", "", *arguments.split())


COMMANDS = {
    "projects": Command(board, "", "Every project, with what waits on you first"),
    "state": Command(state, "[PROJECT]", "A project's roadmap"),
    "events": Command(events, "[PROJECT]", "A project's latest events"),
    "flip": Command(_proposal("flip"), "[PROJECT] STORY STATUS [REASON]", "Change a story's status"),
    "step": Command(_proposal("step"), "[PROJECT]", "Take a project's next step"),
    "bug": Command(_proposal("bug"), "[PROJECT] TITLE", "File a bug"),
    "newproject": Command(new_project, "NAME", "Start a new project"),
    "send": Command(send, "[PROJECT] [PATH]", "Fetch a file from a project"),
}
TAPS: Taps = {"phases": phases, "phase": phase, "item": item, "file": file}
