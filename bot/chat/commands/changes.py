"""`/diff`."""

import re

from bot.chat import drawing
from bot.chat.commands import agents
from bot.chat.context import Chat, Command, Interaction
from bridge.api.captures import Changes, ReadChanges
from bridge.api.screen import Screen
from bridge.runtime.threads import in_thread
from renderers.text.message import Message, column, command, one_line, plain


async def _whose(chat: Chat, wanted: str) -> ReadChanges | None:
    """The one that is named, or this place's, or the only one. None: buttons ask which."""
    if not wanted and chat.project and not agents.bound(chat):
        return ReadChanges(project=chat.project)
    if wanted or not agents.bound(chat):
        overview = await chat.look()
        projects = [it.name for it in overview.projects]
        named = [name for name in projects if name.lower() == wanted.lower()]
        if named and all(it.name.lower() != wanted.lower() for it in overview.agents):
            return ReadChanges(project=named[0])
        if projects and not overview.agents:
            if len(projects) == 1 and not wanted:
                return ReadChanges(project=projects[0])
            chat.say(plain("Which project?", column(command(one_line(it), "diff", it) for it in projects)))
            return None
    agent_id = await agents.meant(chat, wanted, "diff")
    return ReadChanges(agent=agent_id) if agent_id else None


def _present(changes: Changes) -> tuple[Message, Message, Screen]:
    from renderers.images import diff  # its width tables load with the first picture, off the loop

    return diff.summary(changes), plain(diff.headline(changes)), diff.screen(changes)


async def show(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if (request := await _whose(chat, arguments)) is None:
        return
    changes = await chat.ask(request, Changes)

    def key() -> str:
        return agents.new_key(request.agent) if request.agent else ""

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


COMMANDS = {"diff": Command(show, "[NAME|PROJECT]", "Uncommitted changes")}
