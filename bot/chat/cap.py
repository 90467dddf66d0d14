"""One cap for each machine, so that none can bury the chat.

Cards past it wait behind one list. Whatever else is past it is put by, and comes a minute later as one file.
"""

import io
import re
import time
import uuid
import zipfile
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from bot.chat import cards
from bot.chat.context import Chat
from bot.store.running_messages import Burst
from bot.telegram import keys
from bot.telegram.outbox import Rank
from bridge.api.machine import AgentEnded, Event, GateChanged, Notice, Progress, TurnEnded, WorthALook
from bridge.api.values import State
from bridge.runtime.tasks import tick
from renderers.text import lists
from renderers.text.cards import Draft
from renderers.text.message import command, one_line, plain

MINUTE = 60
PER_MINUTE = {
    "notice": 10,
    "turn": 30,
    "progress": 30,
    "review": 30,
    "remark": 10,
    "look": 10,
    "agent-ended": 10,
    "gate": 20,
    "proposal": 20,
}
MESSAGE_CHARACTERS = 3000
UNSENT_CARDS = 5  # more than the chat's budget lets through
BURST_SECONDS = 5
KEPT_BYTES = 40 << 20  # Telegram takes files of up to 50 MB


class _Spent(NamedTuple):
    at: float
    messages: float
    edited: str


class Cap:
    """Each kind of event has its own allowance, so a script that loops does not silence the host's agents.

    The bot's own machine is trusted, and is held only to the number of unsent cards.
    """

    def __init__(self, host: str) -> None:
        self._host = host
        self._spent: defaultdict[str, list[_Spent]] = defaultdict(list)

    def allows(self, event: Event, now: float) -> bool:
        kind = "proposal" if isinstance(event, GateChanged) and event.gate.ask.proposal else event.kind
        if not self._host or kind not in PER_MINUTE or _makes_no_message(event):
            return True
        spent = [earlier for earlier in self._spent[kind] if 0 <= now - earlier.at < MINUTE]
        self._spent[kind] = spent
        edited = _edited(event)
        is_edit = bool(edited) and any(earlier.edited == edited for earlier in spent)
        if is_edit and isinstance(event, Progress):
            return True
        if sum(earlier.messages for earlier in spent) >= PER_MINUTE[kind]:
            return False
        spent.append(_Spent(now, (0.02 if is_edit else 1) + _further_messages(event), edited))
        return True

    def put_by(self, chat: Chat, event: Event) -> None:
        running = chat.store.running
        notice = _in_words(event)
        if not (notice or isinstance(event, GateChanged)):
            return
        if self._host not in running.capped_since():
            words = f"{self._host} is sending a lot. The rest comes in a minute, all together."
            chat.say(plain(words, [[command("Inbox", "inbox")]]), rank=Rank.NEWS)
            running.start_putting_by(self._host, time.time())
        if notice:
            running.put_by(self._host, notice, KEPT_BYTES)
        elif isinstance(event, GateChanged):
            cards.show(chat, event.gate, Draft())
            chat.outbox.cancel(keys.of_gate(event.gate.ref))  # it is open, and gets its card when asked for

    def fold_cards(self, chat: Chat) -> None:
        """If too many wait to be sent, or their list still does."""
        unsent = {key for key in chat.outbox.unsent(keys.GATE) if not chat.outbox.has_begun_to_leave(key)}
        burst = chat.store.running.burst(_cards_of(self._host))
        is_listed = burst.key in chat.outbox.unsent("cards")
        # Just after a list the budget is spent, so even a few cards would take a second each.
        most = 1 if _has_just_begun(burst) else UNSENT_CARDS
        if len(unsent) <= most and not is_listed:
            return
        # The owner has just asked for a proposal, and is looking for its card.
        ours = (gate for gate in chat.view.gates() if gate.host == self._host and not gate.ask.proposal)
        folded = unsent.intersection(keys.of_gate(gate.ref) for gate in ours)
        if len(folded) > 1 or (folded and is_listed):
            for key in folded:
                chat.outbox.cancel(key)
            _list_unseen_cards(chat.at(None), self._host)


def _has_just_begun(burst: Burst) -> bool:
    return 0 <= time.time() - burst.at < BURST_SECONDS


def _cards_of(host: str) -> str:
    return f"cards of {host}"


def _list_unseen_cards(chat: Chat, host: str) -> None:
    """One message, which grows with its burst."""
    ours = (gate for gate in chat.view.gates() if gate.host == host)
    unseen = [gate for gate in ours if not chat.outbox.place_of(keys.of_gate(gate.ref))]
    if not unseen:
        return
    burst = chat.store.running.burst(_cards_of(host))
    if burst.key not in chat.outbox.unsent("cards") and not _has_just_begun(burst):
        burst = Burst(f"cards:{uuid.uuid4().hex}", "", time.time())
        chat.store.running.set_burst(_cards_of(host), burst)
    chat.say(replace(lists.inbox(unseen), ring=True), burst.key, Rank.CARD)


async def keep_sending(chat: Chat) -> None:
    while True:
        await tick(1)
        for host, since in chat.store.running.capped_since().items():
            if not 0 <= time.time() - since < MINUTE:
                with chat.store.transaction():
                    _send_what_was_put_by(chat, host)
                    _list_unseen_cards(chat, host)


def _send_what_was_put_by(chat: Chat, host: str) -> None:
    notices, left_out = chat.store.running.take_what_was_put_by(host)
    if not (notices or left_out):
        return
    words = f"{host} · {len(notices) + left_out} more, too many to show one by one."
    if left_out:
        words += f" {left_out} did not fit in {KEPT_BYTES >> 20} MB, and are left out."
    caption = plain(words, ring=any(notice.ring for notice in notices))
    chat.upload("document", *_bundle(host, notices), caption)


def _makes_no_message(event: Event) -> bool:
    match event:
        case Progress(over=True) | AgentEnded(at_desk=True):
            return True
        case GateChanged(gate=gate):
            return gate.state is not State.OPEN
    return False


def _edited(event: Event) -> str:
    """Names the message that events like this one share, if they do."""
    match event:
        case Progress():
            return f"{event.agent.id}:{event.turn}"
        case Notice(ring=False, file=b""):
            return event.project
    return ""


def _further_messages(event: Event) -> int:
    match event:
        case Notice():
            return len(event.text) // MESSAGE_CHARACTERS + bool(event.text and event.file)
        case TurnEnded():
            return (len(event.earlier) + len(event.reply)) // MESSAGE_CHARACTERS
    return 0


def _in_words(event: Event) -> Notice | None:
    """None for progress, which the turn's end makes stale."""
    match event:
        case Notice():
            return event
        case TurnEnded():
            return Notice(
                who=f"{event.agent.name} failed" if event.failed else event.agent.name,
                text=f"{event.earlier}\n\n{event.reply}".strip(),
                ring=event.ring,
            )
        case WorthALook():
            words = "It is blocked." if event.blocked else "It has finished."
            return Notice(who=event.agent.name, text=words, ring=True)
    return None


def _bundle(host: str, notices: list[Notice]) -> tuple[str, bytes]:
    """A text, or an archive if files came too. Only the lines that name a sender start at the margin."""
    parts, files = [], {}
    for number, notice in enumerate(notices, 1):
        lines = notice.text.splitlines()
        if notice.file:
            name = f"{number}-" + re.sub(r"[^\w.-]+", "-", notice.file_name)[-100:]
            files[name] = notice.file
            lines.append(f"File: {name}")
        parts.append("\n    ".join([one_line(notice.who), *lines]) + "\n")
    text = "\n".join(parts).encode()
    if not files:
        return f"{host}.txt", text
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in {f"{host}.txt": text, **files}.items():
            archive.writestr(name, content)
    return f"{host}.zip", buffer.getvalue()
