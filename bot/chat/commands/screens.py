"""`/screen` and `/live`, and the buttons under a picture."""

import asyncio
import time
from contextlib import suppress

from bot import pairing
from bot.chat import drawing
from bot.chat.commands import agents
from bot.chat.context import Chat, Command, Interaction
from bot.telegram import keys
from bot.telegram.outbox import Rank
from bot.telegram.places import Place
from bridge.api.agents import Exchange, LastTurn
from bridge.api.captures import Capture, Captured
from bridge.api.errors import Problem, Refused
from bridge.api.screen import Screen, parse
from bridge.api.values import Agent, Ref
from bridge.runtime.tasks import spawn
from renderers.text import lists
from renderers.text.actions import GoLive, Page, PageAsText
from renderers.text.message import (
    Button,
    Message,
    block,
    bold,
    clock,
    lines,
    on_agent,
    one_line,
    plain,
)

LIVE_SECONDS = 300
LOOK_SECONDS = 1
EDIT_SECONDS = 8  # spreads the chat's 8 spare edits over their minute
TEXT_LENGTH = 8000  # more than two messages' worth goes as a file
OVER = "no longer live"

_live: dict[Place, _Live] = {}  # the one picture that is live in each place


async def screen(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if agent := await agents.meant(chat, arguments, "screen"):
        await show(chat, agent)


async def show(chat: Chat, agent: Ref) -> None:
    if await has_screen(chat, agent):
        await _still(chat, await _capture(chat, agent), keys.of_agent(agent))


async def has_screen(chat: Chat, ref: Ref) -> bool:
    """If not, the chat says so and shows its last words."""
    agent = chat.view.agent(ref)
    if agent is None or agent.pane:
        return True
    words = await chat.ask(ref.host, LastTurn(agent=ref.id), Exchange)
    chat.say(lists.no_screen(agent, words.reply), keys.of_agent(ref))
    return False


async def _capture(chat: Chat, agent: Ref, back: int = 0) -> Captured:
    return await chat.ask(agent.host, Capture(agent=agent.id, back=back), Captured)


def _title(agent: Agent) -> str:
    return one_line(f"{agent.name} · {agent.title} · {agent.state}")


async def _still(chat: Chat, captured: Captured, key: str, note: str = "", rank: Rank = Rank.UPLOAD) -> None:
    agent, back, step = captured.agent, captured.back, max(len(captured.screen.rows) - 2, 1)

    def page(label: str, rows: int) -> Button:
        return Button(label, Page(agent=agent.ref, picture=key, back=max(rows, 0), shown=back))

    moving = [page("Refresh", 0), page("Earlier", back + step)]
    if back:
        moving.append(page("Later", back - step))
    others = [
        Button("Text", PageAsText(agent=agent.ref, back=back)),
        on_agent("Keys", "keys", agent.ref),
        Button("Live", GoLive(agent=agent.ref, picture=key)),
    ]
    # The time shows that Refresh has worked when the screen is the same.
    note = note or (f"{back} lines back" if back else time.strftime("%H:%M:%S", time.localtime(time.time())))
    caption = plain(f"{_title(agent)} · {note}", [moving, others])
    chat.upload(*await drawing.draw(captured.screen), caption, key, rank)


async def turn_page(chat: Chat, action: Page) -> None:
    captured = await _capture(chat, action.agent, action.back)
    if captured.back <= action.shown < action.back:
        raise Refused("Its terminal keeps nothing earlier. /last shows what it said.")
    _stop_live(action.picture)
    await _still(chat, captured, action.picture)


async def page_as_text(chat: Chat, action: PageAsText) -> None:
    captured = await _capture(chat, action.agent, action.back)
    rows = (
        "".join(" " * len(text) if style.hidden else text for text, style in row)
        for row in captured.screen.rows
    )
    text = "\n".join(row.expandtabs().rstrip() for row in rows).strip("\n")
    title, key = _title(captured.agent), keys.of_agent(action.agent)
    if len(text) > TEXT_LENGTH:
        chat.upload("document", "screen.txt", f"{text}\n".encode(), plain(title), key)
    else:
        chat.say(Message(lines(bold(title), block(text) if text else "The screen is empty.")), key)


async def live(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if agent := await agents.meant(chat, arguments, "live"):
        await go_live(chat, agent)


async def go_live(chat: Chat, agent: Ref, key: str = "") -> None:
    """`key` is that of a picture which it replaces."""
    if not await has_screen(chat, agent):
        return
    key = key or keys.of_agent(agent)
    view = _Live(chat, await _capture(chat, agent), key)
    _stop_live(key)
    _live[chat.place] = view
    await view.frame(Rank.UPLOAD)
    chat.store.running.add_live_picture(key, view.agent)
    spawn(view.follow())


class _Live:
    def __init__(self, chat: Chat, captured: Captured, key: str) -> None:
        self.key = key
        self.replaced = False  # by a tap, which puts its own picture in place
        self._owner = pairing.owner(chat.store)
        self.agent = captured.agent
        self._chat = chat
        self._shown = captured
        self._until = time.time() + LIVE_SECONDS

    @property
    def stopped(self) -> bool:
        return self.replaced or pairing.owner(self._chat.store) != self._owner

    async def frame(self, rank: Rank) -> None:
        agent = self._shown.agent
        drawn = await drawing.draw(self._shown.screen)
        buttons = [
            Button("Stop live", Page(agent=agent.ref, picture=self.key)),
            on_agent("Keys", "keys", agent.ref),
        ]
        caption = plain(f"{_title(agent)} · live until {clock(self._until)}", [buttons])
        if not self.stopped:
            self._chat.upload(*drawn, caption, self.key, rank)

    async def follow(self) -> None:
        chat, next_at, note = self._chat, 0.0, OVER
        try:
            while await asyncio.sleep(LOOK_SECONDS, True) and self._goes_on():
                if time.time() >= next_at and not chat.outbox.is_queued(self.key):
                    captured = await _capture(chat, self.agent.ref)
                    if captured != self._shown:
                        self._shown, next_at = captured, time.time() + EDIT_SECONDS
                        await self.frame(Rank.LIVE)
            self._shown = await _capture(chat, self.agent.ref)
        except Problem as refused:
            note += f". {refused}".replace("`", "")  # a caption has no styles
        finally:
            if _live.get(chat.place) is self:
                del _live[chat.place]
        with suppress(Problem):
            if not self.stopped:
                await _still(chat, self._shown, self.key, note, Rank.LIVE)
        _forget(chat, self.key)

    def _goes_on(self) -> bool:
        return not self.stopped and _live.get(self._chat.place) is self and time.time() < self._until


def _forget(chat: Chat, key: str) -> None:
    if all(view.key != key for view in _live.values()):  # it may have gone live again
        chat.store.running.remove_live_picture(key)


async def end_stale(chat: Chat) -> None:
    """Pictures that were live when the bridge stopped still say so."""
    for key, agent in chat.store.running.live_pictures().items():
        try:
            captured = await _capture(chat, agent.ref)
        except Problem as refused:  # the last picture was not kept
            captured = Captured(agent=agent, screen=Screen(rows=parse(one_line(str(refused))), width=80))
        if (place := chat.outbox.place_of(key)) and all(view.key != key for view in _live.values()):
            with suppress(Problem):
                await _still(chat.at(place), captured, key, OVER, Rank.LIVE)
        _forget(chat, key)


def _stop_live(key: str) -> None:
    for view in _live.values():
        view.replaced |= view.key == key


COMMANDS = {
    "screen": Command(screen, "[NAME]", "A picture of an agent's terminal", "tmux"),
    "live": Command(live, "[NAME]", "The same, kept up to date for 5 minutes", "tmux"),
}
