"""`/run`, and the way from any command to its proposal."""

import re
import shlex
from collections.abc import Iterator

from bot.chat.commands import pages
from bot.chat.context import Chat, Command, Interaction
from bridge.api.errors import Offers, Problem, Refused
from bridge.api.machine import Propose, Reply
from bridge.api.projects import Item
from bridge.api.proposals import InProject, NewAgent, NewProject, Proposed, ResumeSession, RunCommand, Worded
from bridge.api.values import Ref
from renderers.text import actions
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
    await propose_anywhere(chat, interaction, RunCommand(words=tuple(parsed)))


async def propose_anywhere(
    chat: Chat, interaction: Interaction, what: RunCommand | NewAgent | NewProject
) -> None:
    """Its first word may name a host, as in lab:deploy."""
    host, found, first = "".join(what.words[:1]).partition(":")
    if found and host.lower() in chat.machines.hosts():
        words = (first, *what.words[1:]) if first else what.words[1:]
        await propose(chat, interaction, host.lower(), what.but(words=words))
    else:
        await propose(chat, interaction, "", what)


async def propose(chat: Chat, interaction: Interaction, host: str, what: Proposed) -> None:
    try:
        by = str(interaction.by) if isinstance(what, ResumeSession) else ""
        request = Propose(what=what, origin=chat.place.origin, approved_by=by)
        reply = await chat.ask(host, request, Reply, interaction.id)
        if isinstance(reply, Item) and isinstance(what, InProject):
            pages.show_item(chat, Ref(host, what.project), reply)
    except Problem as refused:
        chat.say(plain(str(refused), column(_offers(chat, host, what, refused.offers))))


def _offers(chat: Chat, host: str, what: Proposed, offers: Offers) -> Iterator[Button]:
    if not isinstance(what, Worded):
        return
    for label, words in offers:
        yield Button(one_line(label), actions.Propose(host=host, what=what.but(words=words)))
    # What this machine does not know by that name, a host may.
    name = "".join(what.words[:1]).lower()
    if host or ":" in name or not isinstance(what, RunCommand | NewAgent):
        return
    if all(words[0].lower() != name for _, words in offers):
        for other in chat.machines.hosts():
            yield Button(f"On {other}…", actions.Propose(host=other, what=what))


COMMANDS = {"run": Command(run, "NAME [KEY=VALUE]…", "Run one of your own commands", "commands")}
