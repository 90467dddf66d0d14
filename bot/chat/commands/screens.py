"""`/screen` and `/live`, and the buttons under a picture."""

import asyncio
import time
from contextlib import suppress

from bot import pairing
from bot.chat import drawing
from bot.chat.commands import agents
from bot.chat.context import Chat, Command, Interaction, Taps
from bot.telegram.outbox import Rank
from bot.telegram.places import Place
from bridge.api.captures import Capture, Captured
from bridge.api.errors import Problem, Refused
from bridge.api.screen import Screen, parse
from bridge.api.values import Agent
from bridge.runtime.tasks import spawn
from renderers.text.message import Button, Message, block, bold, clock, command, lines, one_line, plain

LIVE_SECONDS = 300
LOOK_SECONDS = 1
EDIT_SECONDS = 8  # spreads the chat's 8 spare edits over their minute
TEXT_LENGTH = 8000  # more than two messages' worth goes as a file
OVER = "no longer live"
_LIVE_FACT = "live:"

_live: dict[Place, "_Live"] = {}  # the one picture that is live in each place


async def screen(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if agent_id := await agents.meant(chat, arguments, "screen"):
        await _still(chat, await _capture(chat, agent_id), agents.new_key(agent_id))


async def _capture(chat: Chat, agent_id: str, back: int = 0) -> Captured:
    return await chat.ask(Capture(agent=agent_id, back=back), Captured)


def _title(agent: Agent) -> str:
    return one_line(f"{agent.name} · {agent.title} · {agent.state}")


async def _still(chat: Chat, captured: Captured, key: str, note: str = "", rank: Rank = Rank.UPLOAD) -> None:
    agent, back, step = captured.agent, captured.back, max(len(captured.screen.rows) - 2, 1)

    def page(label: str, rows: int) -> Button:
        return Button(label, ("page", agent.id, key, str(max(rows, 0)), str(back)))

    moving = [page("Refresh", 0), page("Earlier", back + step), *[page("Later", back - step)] * (back > 0)]
    others = [
        Button("Text", ("page-text", agent.id, str(back))),
        command("Keys", "keys", agent.id),
        Button("Live", ("live", agent.id, key)),
    ]
    # The time shows that Refresh has worked when the screen is the same.
    note = note or (f"{back} lines back" if back else time.strftime("%H:%M:%S", time.localtime(time.time())))
    caption = plain(f"{_title(agent)} · {note}", [moving, others])
    chat.upload(*await drawing.draw(captured.screen), caption, key, rank)


async def _page(chat: Chat, interaction: Interaction, agent_id: str, key: str, back: str, shown: str) -> None:
    captured = await _capture(chat, agent_id, int(back))
    if captured.back <= int(shown) < int(back):
        raise Refused("tmux holds nothing earlier. A program that fills the screen keeps its own history.")
    _stop_live(key)
    await _still(chat, captured, key)


async def _text(chat: Chat, interaction: Interaction, agent_id: str, back: str) -> None:
    captured = await _capture(chat, agent_id, int(back))
    rows = (
        "".join(" " * len(it) if style.hidden else it for it, style in row) for row in captured.screen.rows
    )
    text = "\n".join(row.expandtabs().rstrip() for row in rows).strip("\n")
    title, key = _title(captured.agent), agents.new_key(agent_id)
    if len(text) > TEXT_LENGTH:
        chat.upload("document", "screen.txt", f"{text}\n".encode(), plain(title), key)
    else:
        chat.say(Message(lines(bold(title), block(text) if text else "The screen is empty.")), key)


async def live(chat: Chat, interaction: Interaction, arguments: str) -> None:
    if agent_id := await agents.meant(chat, arguments, "live"):
        await _go_live(chat, interaction, agent_id, agents.new_key(agent_id))


async def _go_live(chat: Chat, interaction: Interaction, agent_id: str, key: str) -> None:
    view = _Live(chat, await _capture(chat, agent_id), key)
    _stop_live(key)
    _live[chat.place] = view
    await view.frame(Rank.UPLOAD)
    chat.store.set(_LIVE_FACT + key, view.agent.model_dump())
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
            Button("Stop live", ("page", agent.id, self.key, "0", "0")),
            command("Keys", "keys", agent.id),
        ]
        caption = plain(f"{_title(agent)} · live until {clock(self._until)}", [buttons])
        if not self.stopped:
            self._chat.upload(*drawn, caption, self.key, rank)

    async def follow(self) -> None:
        chat, next_at, note = self._chat, 0.0, OVER
        try:
            while await asyncio.sleep(LOOK_SECONDS, True) and self._goes_on():
                if time.time() >= next_at and not chat.outbox.is_queued(self.key):
                    captured = await _capture(chat, self._shown.agent.id)
                    if captured != self._shown:
                        self._shown, next_at = captured, time.time() + EDIT_SECONDS
                        await self.frame(Rank.LIVE)
            self._shown = await _capture(chat, self._shown.agent.id)
        except Problem as refused:
            note += f". {refused}"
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
        chat.store.run("DELETE FROM facts WHERE name = ?", _LIVE_FACT + key)


async def end_stale(chat: Chat) -> None:
    """Pictures that were live when the bridge stopped still say so."""
    for (name,) in chat.store.run("SELECT name FROM facts WHERE name LIKE ?", f"{_LIVE_FACT}%").fetchall():
        key, agent = name.removeprefix(_LIVE_FACT), Agent.model_validate(chat.store.get(name))
        try:
            captured = await _capture(chat, agent.id)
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
    "screen": Command(screen, "[NAME]", "A picture of its pane"),
    "live": Command(live, "[NAME]", "A picture that follows it for 5 minutes"),
}
TAPS: Taps = {"page": _page, "page-text": _text, "live": _go_live}
