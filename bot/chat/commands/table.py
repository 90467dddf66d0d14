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
from renderers.text.lists import Everything
from renderers.text.message import command, one_line, plain

HELP = """When an agent or a project needs you, a card arrives here. Tap to answer, or reply to it.

To talk to an agent, reply to it, start with @name, or /bind it. What you write next goes to it too.

/status · what is new, and what waits
/agents · who is running
/new · start an agent
/stop · interrupt one
/last · what it said last"""


async def status(chat: Chat, interaction: Interaction, arguments: str) -> None:
    overview, lease = await chat.look(), chat.lease
    if lease is None:
        binding = "Your text goes to no agent"
    else:
        name = one_line(lease.name)
        binding = (
            f"After 2 idle hours, your text no longer goes to {name}"
            if lease.lapsed(time.time())
            else f"Your text goes to {name}"
        )
    with chat.store.transaction():
        chat.say(lists.status(recent.take(chat), overview, chat.bound, binding))


async def inbox(chat: Chat, interaction: Interaction, arguments: str) -> None:
    chat.say(lists.inbox((await chat.look()).gates))


def that_apply(everything: Everything) -> dict[str, Command]:
    """To this owner's set-up."""
    return {name: one for name, one in COMMANDS.items() if not one.needs or one.needs in everything.features}


async def explain(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if arguments.lower() != "all":
        chat.say(plain(HELP, [[command("Status", "status"), command("All commands", "help", "all")]]))
        return
    entries = that_apply(await chat.look()).items()
    rows = (f"/{name} {entry.arguments}".rstrip() + f" · {entry.about}" for name, entry in entries)
    chat.say("\n".join([*rows, "Any other /command goes to the agent. To send it /status, write //status."]))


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
    "help": Command(explain, "[all]", "How this works"),
}
