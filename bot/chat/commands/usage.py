"""`/usage`, and going on after a limit."""

from bot.chat.context import Chat, Command, Interaction
from bot.telegram import keys
from bridge.api.agents import ContinueLater, Due
from renderers.text import usage as words
from renderers.text.actions import Continue


async def usage(chat: Chat, interaction: Interaction, arguments: str) -> None:
    chat.say(words.of_all((await chat.look()).agents))


async def continue_later(chat: Chat, action: Continue) -> None:
    due = await chat.ask(action.agent.host, ContinueLater(agent=action.agent.id, turn=action.turn), Due)
    if agent := chat.view.agent(action.agent):
        chat.say(
            words.continuing(agent, due.at, is_wanted=bool(action.turn)),
            keys.of_agent(agent.ref),
        )


COMMANDS = {"usage": Command(usage, "", "Context, cost and plan limits")}
