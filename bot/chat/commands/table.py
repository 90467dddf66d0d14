"""The chat's commands. This one table makes the menu, the help and the dispatch."""

import time

from bot.chat import recent
from bot.chat.commands import (
    agents,
    changes,
    history,
    locking,
    projects,
    proposals,
    screens,
    sound,
    steering,
    topics,
    usage,
)
from bot.chat.context import Chat, Command, Interaction
from renderers.text import lists
from renderers.text.message import Message, advice, bold, command, lines, one_line


async def status(chat: Chat, interaction: Interaction, arguments: str) -> None:
    overview, lease = await chat.look(), chat.lease
    if lease is None:
        binding = "No agent is bound"
    else:
        name = one_line(lease.name)
        binding = (
            f"The binding to {name} has lapsed" if lease.lapsed(time.time()) else f"Your text goes to {name}"
        )
    with chat.store.transaction():
        chat.say(lists.status(recent.take(chat), overview, chat.bound, binding))


async def inbox(chat: Chat, interaction: Interaction, arguments: str) -> None:
    chat.say(lists.inbox((await chat.look()).gates))


async def explain(chat: Chat, interaction: Interaction, arguments: str) -> None:
    spans = lines(
        bold("Decisions arrive here as cards. Tap to answer, or reply to a card to fill in its text."),
        *(
            advice(f"/{name} {entry.arguments}".rstrip() + f" · {entry.about}")
            for name, entry in COMMANDS.items()
        ),
        "To talk to an agent, reply to it or start with @name. What you write next goes to it too.",
        "So does any other /command. To send it /status, write //status.",
    )
    chat.say(Message(spans, [[command("Status", "status"), command("Agents", "agents")]]))


async def run(chat: Chat, interaction: Interaction, name: str, arguments: str) -> None:
    await COMMANDS[name].run(chat, interaction, arguments)


COMMANDS = {
    "status": Command(status, "", "Everything at a glance"),
    "inbox": Command(inbox, "", "What waits for you"),
    **agents.COMMANDS,
    **history.COMMANDS,
    **steering.COMMANDS,
    **usage.COMMANDS,
    **screens.COMMANDS,
    **changes.COMMANDS,
    **projects.COMMANDS,
    **proposals.COMMANDS,
    **sound.COMMANDS,
    **topics.COMMANDS,
    **locking.COMMANDS,
    "help": Command(explain, "", "How this works"),
}
