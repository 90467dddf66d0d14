"""`/run`, and the way from any command to its proposal."""

import re
import shlex

from bot.chat.context import Chat, Command, Interaction, Taps
from bridge.api.errors import Problem, Refused
from bridge.api.machine import Done, Propose
from renderers.text.message import Button, column, one_line, plain


async def run(chat: Chat, interaction: Interaction, arguments: str) -> None:
    # Phones curl double quotes. An apostrophe inside a word is just that.
    words = re.sub(r"[“”„]", '"', arguments)
    lexer = shlex.shlex(words, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    lexer.quotes = "\"'" if re.search(r"(^|[\s=])'", words) else '"'
    try:
        parsed = list(lexer)
    except ValueError:
        raise Refused('A quote is not closed. Write a value with spaces as note="two words".') from None
    await propose(chat, interaction, "run", "", *parsed)


async def propose(chat: Chat, interaction: Interaction, verb: str, project: str, *words: str) -> None:
    try:
        await chat.ask(
            Propose(verb=verb, project=project, words=words, origin=chat.place.origin), Done, interaction.id
        )
    except Problem as refused:
        buttons = (
            Button(one_line(label), ("propose", verb, project, *more)) for label, more in refused.offers
        )
        chat.say(plain(str(refused), column(buttons)))


COMMANDS = {"run": Command(run, "NAME [KEY=VALUE]…", "Run a command from the allow-list")}
TAPS: Taps = {"propose": propose}
