"""`/stop`, `/keys`, `/new`, and the buttons on an agent."""

from bot import audit
from bot.chat import cards, destinations, drawing
from bot.chat.commands import agents, screens
from bot.chat.commands.proposals import propose_anywhere
from bot.chat.context import Chat, Command, Interaction
from bot.chat.input import delivery
from bot.telegram import keys
from bridge.api.agents import Interrupt, Keyboard, Press, Type
from bridge.api.errors import Refused
from bridge.api.machine import Done
from bridge.api.proposals import NewAgent
from bridge.api.values import Ref
from renderers.text.actions import PressKey, Retry, SendFailure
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
    if (lease := chat.lease) and not arguments:
        await stop_this(chat, interaction, lease.agent)
        return
    running = (await chat.look()).agents
    if not arguments:
        running = destinations.likely(chat, running)
        running = [agent for agent in running if agent.state in ("working", "waiting")] or running
    if agent := agents.which(chat, running, arguments, "stop"):
        await stop_this(chat, interaction, agent.ref)


async def stop_this(chat: Chat, interaction: Interaction, ref: Ref) -> None:
    if (agent := chat.view.agent(ref) or await agents.still_running(chat, ref, "stop")) is None:
        return
    async with delivery.holding_back(chat, ref):
        await chat.ask(ref.host, Interrupt(agent=ref.id), Done, interaction.id)
        audit.note(chat.store, str(interaction.by), "Interrupted", agent.name)
        chat.say(f"Interrupted {one_line(agent.name)}.", keys.of_agent(ref))


async def toolbar(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if agent := await agents.meant(chat, arguments, "keys"):
        await keys_of(chat, agent)


async def keys_of(chat: Chat, agent: Ref) -> None:
    if await screens.has_screen(chat, agent):
        await show_keys(
            chat, await chat.ask(agent.host, Press(agent=agent.id), Keyboard), keys.of_agent(agent)
        )


async def show_keys(chat: Chat, keyboard: Keyboard, key: str, is_news: bool = False) -> None:
    agent = keyboard.captured.agent
    if keyboard.gate:
        cards.bring_here(chat, Ref(agent.host, keyboard.gate))
        if not chat.outbox.place_of(key):
            return
    look = PressKey(agent=agent.ref, picture=key)
    buttons = [
        Button(_LABELS.get(name, name.replace("C-", "Ctrl-")), look.but(name=name, seen=keyboard.seen))
        for name in (() if keyboard.gate else keyboard.keys)
    ]
    words = f"{agent.name} · {agent.title}" + (" is blocked on this screen" if is_news else "")
    caption = plain(one_line(words), grid([*buttons, Button("Refresh", look)], 4), ring=is_news)
    chat.upload(*await drawing.draw(keyboard.captured.screen), caption, key)


async def press(chat: Chat, interaction: Interaction, action: PressKey) -> None:
    request = Press(agent=action.agent.id, key=action.name, seen=action.seen)
    keyboard = await chat.ask(action.agent.host, request, Keyboard, interaction.id)
    await show_keys(chat, keyboard, action.picture)
    if keyboard.stale:
        raise Refused("The screen had changed, so no key was pressed. The picture is new now.")
    if action.name:
        audit.note(chat.store, str(interaction.by), f"Pressed {action.name}", keyboard.captured.agent.name)


async def new(chat: Chat, interaction: Interaction, arguments: str) -> None:
    words = (arguments or chat.project).split(maxsplit=1)
    await propose_anywhere(chat, interaction, NewAgent(words=tuple(words)))


async def own_command(chat: Chat, interaction: Interaction, agent: Ref, command: str) -> None:
    await delivery.type_for_a_button(chat, agent, Type(agent=agent.id, command=command), interaction.id)


async def retry(chat: Chat, action: Retry) -> None:
    request = Type(agent=action.agent.id, retry=action.turn)
    once = f"retry:{action.turn}"  # for any number of taps
    await delivery.type_for_a_button(chat, action.agent, request, once)


async def send_failure(chat: Chat, action: SendFailure) -> None:
    request = Type(agent=action.agent.id, failure=action.gate.id)
    await delivery.type_for_a_button(chat, action.agent, request, f"failure:{action.gate.id}")
    if agent := chat.view.agent(action.agent):
        chat.say(f"Sent to {one_line(agent.name)}.", keys.of_agent(agent.ref, f"failure-{action.gate.id}"))


COMMANDS = {
    "stop": Command(stop, "[NAME]", "Interrupt an agent"),
    "keys": Command(toolbar, "[NAME]", "Press keys in an agent's terminal", "tmux"),
    "new": Command(new, "[PROJECT [AGENT] [PROMPT]]", "Start an agent"),
}
