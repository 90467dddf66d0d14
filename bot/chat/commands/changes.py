"""`/diff`, and the files that a card or a turn offers."""

import re
import uuid

from bot.chat import drawing
from bot.chat.commands import agents
from bot.chat.context import Chat, Command, Interaction
from bot.store.addressees import Addressee
from bot.telegram import keys
from bridge.api.captures import Changes, ReadChanges
from bridge.api.reviews import Fetched, GetFile, GetScript
from bridge.api.screen import Screen
from bridge.api.values import Ref
from bridge.runtime.threads import in_thread
from renderers.text import changes as words
from renderers.text.actions import OpenFile, ReadScript, ShowDiff
from renderers.text.message import Message, block, bold, column, command, lines, one_line, plain, visible

SHORT_SCRIPT_BYTES = 3000


async def show_diff(chat: Chat, interaction: Interaction, wanted: str) -> None:
    """Of the one that is named, or this place's, or the only one."""
    if wanted or not chat.bound:
        everything = await chat.look_for(wanted)
        name = (wanted or chat.project).lower()
        projects = [project for project in everything.projects if project.name.lower() == name]
        if wanted and any(agent.name.lower() == name for agent in everything.agents):
            projects = []
        elif not projects and not everything.agents:
            projects = list(everything.projects)
        if len(projects) == 1 and (not wanted or projects[0].name.lower() == name):
            await show(
                chat, ShowDiff(of=Ref(projects[0].host, projects[0].id), is_a_project=True, with_patch=True)
            )
            return
        if projects:
            buttons = (command(one_line(project.name), "diff", project.name) for project in projects)
            chat.say(plain("Which project?", column(buttons)))
            return
    if agent := await agents.meant(chat, wanted, "diff"):
        await of_agent(chat, agent)


async def of_agent(chat: Chat, agent: Ref) -> None:
    await show(chat, ShowDiff(of=agent, with_patch=True))


def _screen(changes: Changes) -> Screen:
    from renderers.images import diff  # its width tables load with the first picture, off the loop

    return diff.screen(changes)


async def show(chat: Chat, asked: ShowDiff) -> None:
    def key() -> str:
        return uuid.uuid4().hex if asked.is_a_project else keys.of_agent(asked.of)

    request = ReadChanges(
        view=asked.view, review=asked.review, paths=asked.paths, start=0 if asked.paths else asked.start
    )
    request = request.but(project=asked.of.id) if asked.is_a_project else request.but(agent=asked.of.id)
    changes = await chat.ask(asked.of.host, request, Changes)
    if asked.paths:
        asked = asked.but(message=asked.message or key())
        if not asked.is_a_project and (agent := chat.view.agent(asked.of)):
            top = "" if agent.folder == changes.folder else f"{changes.folder}/"
            chat.store.addressees.put(asked.message, Addressee(asked.of, top + asked.paths[-1]))
        chat.say(await in_thread(words.file_page, changes, asked), asked.message)
        return
    chat.say(words.summary(changes, asked), key())
    if changes.patch and asked.with_patch:
        caption = plain(words.headline(changes))
        chat.upload(*await drawing.draw(await in_thread(_screen, changes), "diff.png"), caption, key())
        if changes.whole:
            name = re.sub(r"[^\w.-]+", "-", changes.name)
            await chat.send_file("document", f"{name}.patch", changes.patch, caption, key())


async def open_file(chat: Chat, action: OpenFile) -> None:
    file = await chat.ask(action.agent.host, GetFile(review=action.review, path=action.path), Fetched)
    key = keys.of_agent(action.agent)
    chat.store.addressees.put(key, Addressee(action.agent, action.path))
    await chat.send_file(
        "photo" if file.is_a_picture else "document", file.name, file.content, plain(one_line(file.name)), key
    )


async def read_script(chat: Chat, action: ReadScript) -> None:
    file = await chat.ask(action.gate.host, GetScript(gate=action.gate.id, path=action.path), Fetched)
    if len(file.content) <= SHORT_SCRIPT_BYTES:
        chat.say(
            Message(lines(bold(one_line(file.name)), block(visible(file.content.decode(errors="replace")))))
        )
    else:
        await chat.send_file(
            "document", file.name.rpartition("/")[2], file.content, plain(one_line(file.name))
        )


COMMANDS = {"diff": Command(show_diff, "[NAME|PROJECT]", "What has changed")}
