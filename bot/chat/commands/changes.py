"""`/diff`."""

import re

from bot.chat import drawing
from bot.chat.commands import agents
from bot.chat.context import Chat, Command, Interaction
from bot.telegram import keys
from bridge.api.captures import Changes, ReadChanges
from bridge.api.screen import Screen
from bridge.api.values import Ref
from bridge.runtime.threads import in_thread
from renderers.text.message import Message, column, command, one_line, plain


async def show_diff(chat: Chat, interaction: Interaction, wanted: str) -> None:
    """Of the one that is named, or this place's, or the only one."""
    if wanted or not chat.bound:
        everything = await chat.look()
        name = (wanted or chat.project).lower()
        projects = [project for project in everything.projects if project.name.lower() == name]
        if wanted and any(agent.name.lower() == name for agent in everything.agents):
            projects = []
        elif not projects and not everything.agents:
            projects = list(everything.projects)
        if len(projects) == 1 and (not wanted or projects[0].name.lower() == name):
            changes = await chat.ask(projects[0].host, ReadChanges(project=projects[0].id), Changes)
            await _show(chat, changes, None)
            return
        if projects:
            buttons = (command(one_line(project.name), "diff", project.name) for project in projects)
            chat.say(plain("Which project?", column(buttons)))
            return
    if agent := await agents.meant(chat, wanted, "diff"):
        await of_agent(chat, agent)


async def of_agent(chat: Chat, agent: Ref) -> None:
    await _show(chat, await chat.ask(agent.host, ReadChanges(agent=agent.id), Changes), agent)


def _present(changes: Changes) -> tuple[Message, Message, Screen]:
    from renderers.images import diff  # its width tables load with the first picture, off the loop

    return diff.summary(changes), plain(diff.headline(changes)), diff.screen(changes)


async def _show(chat: Chat, changes: Changes, agent: Ref | None) -> None:
    def key() -> str:
        return keys.of_agent(agent) if agent else ""

    if not changes.files:
        chat.say(one_line(f"{changes.name} has no uncommitted changes in {changes.folder}."), key())
        return
    summary, caption, screen = await in_thread(_present, changes)
    chat.say(summary, key())
    if changes.patch:
        chat.upload(*await drawing.draw(screen, "diff.png"), caption, key())
        if changes.whole:
            name = re.sub(r"[^\w.-]+", "-", changes.name)
            chat.upload("document", f"{name}.patch", changes.patch, caption, key())


COMMANDS = {"diff": Command(show_diff, "[NAME|PROJECT]", "Uncommitted changes")}
