"""Hands each button's action to its handler."""

from typing import assert_never

from bot.chat import cards, recent
from bot.chat.commands import (
    agents,
    changes,
    history,
    locking,
    pages,
    projects,
    proposals,
    screens,
    steering,
    table,
    topics,
    usage,
)
from bot.chat.context import Chat, Interaction
from bot.chat.input import delivery
from renderers.text import actions
from renderers.text.actions import Action


async def handle(chat: Chat, interaction: Interaction, action: Action) -> str:
    """Returns the toast, for a tap whose message may be slow to change."""
    match action:
        case actions.Command(name=name, arguments=arguments):
            await table.run(chat, interaction, name, arguments)
        case actions.Propose(host=host, what=what):
            await proposals.propose(chat, interaction, host, what)
        case actions.OnCard():
            cards.on_card(chat, action)
        case actions.Choose():
            return await cards.choose(chat, interaction, action)
        case actions.OnQuestion():
            return await cards.on_question(chat, interaction, action)
        case actions.OnAgent():
            await _on_agent(chat, interaction, action)
        case actions.Retry():
            await steering.retry(chat, action)
        case actions.PressKey():
            await steering.press(chat, interaction, action)
        case actions.Page():
            await screens.turn_page(chat, action)
        case actions.PageAsText():
            await screens.page_as_text(chat, action)
        case actions.GoLive(agent=agent, picture=picture):
            await screens.go_live(chat, agent, picture)
        case actions.SendHeld():
            await delivery.send(chat, interaction, action)
        case actions.AfterTheTurn():
            await delivery.after_the_turn(chat, action)
        case actions.DiscardHeld():
            await delivery.discard(chat, action)
            return "Discarded."
        case actions.UseOnCard():
            await delivery.use_on_card(chat, interaction, action)
        case actions.ShowPhases():
            await pages.phases(chat, action)
        case actions.ShowState() | actions.ShowPhase() | actions.ShowItem():
            await pages.show(chat, action)
        case actions.Recall():
            recent.recall(chat, action)
        case actions.FetchFile(project=project, path=path):
            await projects.fetch(chat, project, path)
        case actions.ShowDiff():
            await changes.show(chat, action)
        case actions.OpenFile():
            await changes.open_file(chat, action)
        case actions.ReadScript():
            await changes.read_script(chat, action)
        case actions.SendFailure():
            await steering.send_failure(chat, action)
        case actions.Continue():
            await usage.continue_later(chat, action)
        case actions.JoinGroup(then=command):
            await topics.join(chat, interaction)
            await table.run(chat, interaction, command.name, command.arguments)
        case actions.LeaveGroup():
            topics.leave(chat, interaction)
        case actions.ChooseTopics(per=per):
            await topics.choose(chat, per or None)
        case actions.Lock():
            locking.lock_now(chat, interaction)
        case _:
            assert_never(action)
    return ""


async def _on_agent(chat: Chat, interaction: Interaction, action: actions.OnAgent) -> None:
    agent = action.agent
    match action.verb:
        case "bind":
            await agents.bind_this(chat, interaction, agent)
        case "unbind":
            await agents.unbind_this(chat, interaction, agent)
        case "panel":
            await agents.panel(chat, agent)
        case "screen":
            await screens.show(chat, agent)
        case "live":
            await screens.go_live(chat, agent)
        case "keys":
            await steering.keys_of(chat, agent)
        case "stop":
            await steering.stop_this(chat, interaction, agent)
        case "last":
            await history.last_of(chat, agent)
        case "diff":
            await changes.of_agent(chat, agent)
        case "model" | "compact":
            await steering.own_command(chat, interaction, agent, action.verb)
        case _:
            assert_never(action.verb)
