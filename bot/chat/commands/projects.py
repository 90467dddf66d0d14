"""The commands about projects, and the buttons that lead from the board down to a story."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from bot.chat import drawing
from bot.chat.commands.proposals import propose, propose_anywhere
from bot.chat.context import Chat, Command, Interaction
from bridge.api.errors import Problem, Refused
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
from bridge.api.proposals import InProject, NewProject
from bridge.api.roadmap import Project, Roadmap
from bridge.api.screen import Screen
from bridge.api.values import Ref
from bridge.runtime.tasks import spawn
from bridge.runtime.threads import in_thread
from renderers.text import roadmap
from renderers.text.actions import ShowItem, ShowPhase, ShowPhases
from renderers.text.lists import Everything
from renderers.text.message import column, command, one_line, plain

MOVED = "The roadmap has changed. See /state."


async def _everything(chat: Chat) -> Everything:
    everything = await chat.look()
    if not everything.projects:
        raise Refused("No projects yet. At the desk, run: gonogo project add PATH")
    return everything


def _named(projects: Sequence[Project], name: str) -> Project | None:
    exact = [project for project in projects if project.name == name]
    alike = [project for project in projects if project.name.lower() == name.lower()]
    far = [project for project in projects if project.id.lower() == name.lower()]  # the host can be left out
    return next(iter(exact or alike or (far if len(far) == 1 else [])), None)


async def _project(chat: Chat, verb: str, arguments: str) -> tuple[Ref, str] | None:
    """The project that is named first, or this topic's, or the bound agent's, or the only one.

    With it come the remaining words. None: buttons ask which.
    """
    projects = (await _everything(chat)).projects
    first, rest = [*arguments.split(maxsplit=1), "", ""][:2]
    if named := _named(projects, first):
        return named.ref, rest
    able = [project for project in projects if verb in project.verbs] or projects
    if verb in ("state", "events") and first:
        question, arguments = f"There is no project {one_line(first)}. These are:", ""
    else:
        bound = chat.bound
        near = [project for project in projects if project.name == chat.project]
        near = near or [
            one for one in projects if bound and one.host == bound.host and bound.id in one.agents
        ]
        if len(near or able) == 1:
            return (near or able)[0].ref, arguments
        question = "Which project?"
    buttons = (command(one_line(project.name), verb, f"{project.name} {arguments}") for project in able)
    chat.say(plain(question, column(buttons)))
    return None


async def _read(chat: Chat, project: Ref, afresh: bool = False) -> ProjectState:
    return await chat.ask(project.host, ReadState(project=project.id, afresh=afresh), ProjectState)


async def board(chat: Chat, interaction: Interaction, arguments: str) -> None:
    chat.say(roadmap.board(await _everything(chat)))


async def state(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if found := await _project(chat, "state", arguments):
        key, read = f"state:{uuid.uuid4().hex}", await _read(chat, found[0])
        chat.say(roadmap.state(read), key)
        spawn(_follow(chat, key, read))


async def _follow(chat: Chat, key: str, read: ProjectState) -> None:
    """After the text: its picture, and a correction if a new reading finds what no watched file showed."""
    await _picture(chat, key, read)
    with suppress(Problem):
        now = await _read(chat, read.project.ref, afresh=True) if read.aged else read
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
            if chat.outbox.is_queued(key):
                await asyncio.sleep(0.01)
        caption = plain(one_line(f"{read.project.name} · roadmap"))
        chat.upload(*await drawing.draw(await in_thread(lay_out), "roadmap.png"), caption, f"{key}:picture")


async def _roadmap(chat: Chat, project: Ref, number: int) -> tuple[ProjectState, Roadmap]:
    read = await _read(chat, project)
    if number >= len(read.snapshot.roadmaps):
        raise Refused(MOVED)
    return read, read.snapshot.roadmaps[number]


async def phases(chat: Chat, action: ShowPhases) -> None:
    _, shown = await _roadmap(chat, action.project, action.roadmap)
    chat.say(roadmap.phases(action.project, action.roadmap, shown))


async def phase(chat: Chat, action: ShowPhase) -> None:
    read, shown = await _roadmap(chat, action.project, action.roadmap)
    if (found := next((phase for phase in shown.phases if phase.title == action.title), None)) is None:
        raise Refused(MOVED)
    chat.say(roadmap.phase(read, action.roadmap, found, action.start))


async def item(chat: Chat, action: ShowItem) -> None:
    project = action.project
    found = await chat.ask(project.host, ReadItem(project=project.id, id=action.item), Item)
    chat.say(roadmap.item(project, found))


async def events(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if found := await _project(chat, "events", arguments):
        project, _ = found
        happenings = await chat.ask(project.host, ReadEvents(project=project.id), Happenings)
        chat.say(roadmap.events(project.label, happenings.latest))


async def send(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if found := await _project(chat, "send", arguments):
        await fetch(chat, *found)


async def fetch(chat: Chat, project: Ref, path: str) -> None:
    found = await chat.ask(project.host, FindFile(project=project.id, path=path), Found)
    if found.choices:
        chat.say(roadmap.files(project, found))
    else:
        caption = plain(one_line(f"{project.label} · {found.path}"))
        chat.upload("document", found.path.rpartition("/")[2], found.content, caption)


def _proposal(verb: str) -> Callable[[Chat, Interaction, str], Awaitable[None]]:
    async def run(chat: Chat, interaction: Interaction, arguments: str) -> None:
        if found := await _project(chat, verb, arguments):
            project, words = found
            what = InProject(project=project.id, verb=verb, words=tuple(words.split()))
            await propose(chat, interaction, project.host, what)

    return run


async def new_project(chat: Chat, interaction: Interaction, arguments: str) -> None:
    await propose_anywhere(chat, interaction, NewProject(words=tuple(arguments.split())))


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
