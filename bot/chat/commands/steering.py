"""`/stop`, `/keys`, `/new`, and the buttons on an agent."""

from bot import audit
from bot.chat import cards, destinations, drawing
from bot.chat.commands import agents
from bot.chat.commands.proposals import propose
from bot.chat.context import Chat, Command, Interaction, Taps
from bot.chat.input import delivery
from bridge.api.agents import Interrupt, Keyboard, Press, Type, Typed
from bridge.api.errors import Refused
from bridge.api.machine import Done
from renderers.text import lists
from renderers.text.message import Button, grid, one_line, plain

_LABELS = {
    "Escape": "Esc",
    "Up": "↑",
    "Down": "↓",
    "Left": "←",
    "Right": "→",
    "BSpace": "⌫",
    "BTab": "⇧Tab",
    "PageUp": "PgUp",
    "PageDown": "PgDn",
}


async def stop(chat: Chat, interaction: Interaction, arguments: str) -> None:
    """Takes no lock until it has acted, and so jumps the queue."""
    lease = chat.lease
    if lease and arguments in ("", lease.agent):
        agent_id, name = lease.agent, lease.name
    else:
        running = list((await chat.look()).agents)
        if not arguments:
            running = destinations.likely(chat, running)
            running = [it for it in running if it.state in ("working", "waiting")] or running
        if (agent := agents.which(chat, running, arguments, "stop")) is None:
            return
        agent_id, name = agent.id, agent.name
    async with delivery.holding_back(chat, agent_id):
        await chat.ask(Interrupt(agent=agent_id), Done, interaction.id)
        audit.note(chat.store, str(interaction.by), "Interrupted", name)
        chat.say(f"Interrupted {one_line(name)}.", agents.new_key(agent_id))


async def keys(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if agent_id := await agents.meant(chat, arguments, "keys"):
        await show_keys(chat, await chat.ask(Press(agent=agent_id), Keyboard), agents.new_key(agent_id))


async def show_keys(chat: Chat, keyboard: Keyboard, key: str, is_news: bool = False) -> None:
    agent = keyboard.captured.agent
    if keyboard.gate:
        cards.bring_here(chat, keyboard.gate)
        if not chat.outbox.place_of(key):
            return
    buttons = [
        Button(_LABELS.get(name, name.replace("C-", "Ctrl-")), ("key", agent.id, key, name, keyboard.seen))
        for name in (keyboard.keys if not keyboard.gate else ())
    ] + [Button("Refresh", ("key", agent.id, key, "", ""))]
    words = f"{agent.name} · {agent.title}" + " is blocked on this screen" * is_news
    caption = plain(one_line(words), grid(buttons, 4), ring=is_news)
    chat.upload(*await drawing.draw(keyboard.captured.screen), caption, key)


async def _press(chat: Chat, interaction: Interaction, agent_id: str, key: str, name: str, seen: str) -> None:
    keyboard = await chat.ask(Press(agent=agent_id, key=name, seen=seen), Keyboard, interaction.id)
    await show_keys(chat, keyboard, key)
    if keyboard.stale:
        raise Refused("The screen had changed, so no key was pressed. The picture is new now.")
    if name:
        audit.note(chat.store, str(interaction.by), f"Pressed {name}", keyboard.captured.agent.name)


async def new(chat: Chat, interaction: Interaction, arguments: str) -> None:
    await propose(
        chat, interaction, "new", "", *(arguments.split(maxsplit=1) or filter(None, [chat.project]))
    )


async def _panel(chat: Chat, interaction: Interaction, agent_id: str) -> None:
    if agent := agents.which(chat, (await chat.look()).agents, agent_id, "bind"):
        chat.say(lists.agent_panel(agent, agents.bound(chat)), agents.new_key(agent_id))


async def _type(chat: Chat, request: Type, request_id: str) -> None:
    typed = await chat.ask(request, Typed, request_id)
    if typed.result != "delivered":
        raise Refused(f"The agent {typed.why}.")


async def _own_command(chat: Chat, interaction: Interaction, agent_id: str, command: str) -> None:
    await _type(chat, Type(agent=agent_id, command=command), interaction.id)


async def _retry(chat: Chat, interaction: Interaction, agent_id: str, failed_turn: str) -> None:
    await _type(chat, Type(agent=agent_id, retry=failed_turn), f"retry:{failed_turn}")  # once, for any taps


COMMANDS = {
    "stop": Command(stop, "[NAME]", "Interrupt its turn"),
    "keys": Command(keys, "[NAME]", "Press keys in its pane"),
    "new": Command(new, "[PROJECT [AGENT] [PROMPT]]", "Start an agent"),
}
TAPS: Taps = {"key": _press, "panel": _panel, "own-command": _own_command, "retry": _retry}
