"""The commands about projects."""

from collections.abc import Awaitable, Callable, Sequence

from bot.chat.commands import pages
from bot.chat.commands.proposals import propose, propose_anywhere
from bot.chat.context import Chat, Command, Interaction
from bridge.api.errors import Refused
from bridge.api.projects import FindFile, Found, Happenings, ReadEvents
from bridge.api.proposals import InProject, NewProject
from bridge.api.roadmap import Project
from bridge.api.values import Ref
from renderers.text import roadmap
from renderers.text.actions import ShowState
from renderers.text.lists import Everything
from renderers.text.message import column, command, one_line, plain


async def _everything(chat: Chat, name: str = "") -> Everything:
    everything = await chat.look_for(name, needs_a_project=True)
    if not everything.projects:
        raise Refused("No projects yet. At the desk, run `gonogo project add PATH`.")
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
    first, rest = [*arguments.split(maxsplit=1), "", ""][:2]
    projects = (await _everything(chat, first)).projects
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


async def board(chat: Chat, interaction: Interaction, arguments: str) -> None:
    chat.say(roadmap.board(await _everything(chat)))


async def state(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if found := await _project(chat, "state", arguments):
        await pages.show(chat, ShowState(project=found[0]))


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
        await chat.send_file("document", found.path.rpartition("/")[2], found.content, caption)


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
    "projects": Command(board, "", "Every project, with what waits on you first", "projects"),
    "state": Command(state, "[PROJECT]", "A project's roadmap", "projects"),
    "events": Command(events, "[PROJECT]", "A project's latest events", "projects"),
    "flip": Command(_proposal("flip"), "[PROJECT] STORY STATUS [REASON]", "Change a story's status", "flip"),
    "step": Command(_proposal("step"), "[PROJECT]", "Take a project's next step", "step"),
    "bug": Command(_proposal("bug"), "[PROJECT] TITLE", "File a bug", "bug"),
    "newproject": Command(new_project, "NAME", "Start a new project", "new_under"),
    "send": Command(send, "[PROJECT] [PATH]", "Fetch a file from a project", "projects"),
}
