"""What an agent has said and done in its latest turn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import assert_never

from bridge import secrets
from bridge.agents.state import entries
from bridge.agents.state.entries import Entry, Said
from bridge.api.values import Ask, Todo, Usage

MOST_SAYINGS = 2000
CONTEXT_SAYINGS = 50  # masked along with the latest
MOST_CONTEXT = 150_000  # characters. More cannot be masked at once, so its words wait for the reply.
COMMANDS_CHARACTERS = 20_000
CARD_CHARACTERS = 2000
LIVE_CHARACTERS = 600


@dataclass(frozen=True)
class Story:
    said: tuple[Said, ...] = ()
    fresh: int = 0  # so many of them came after the last call's result
    shown: frozenset[str] = frozenset()  # on a card
    calls: Mapping[str, str] = field(default_factory=dict)  # those with no result yet, and their commands
    command: str = ""
    output: str = ""
    todos: Mapping[str, Todo] = field(default_factory=dict)  # they outlast a turn
    has_touched_todos: bool = False
    writing: Mapping[str, str] = field(default_factory=dict)  # the path of each call that is under way
    written: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    commands: str = ""  # the latest, with their output
    usage: Usage | None = None
    limit: entries.HitLimit | None = None
    before: tuple[Said, ...] = ()  # in the turn before, whose end may not have been heard yet

    @property
    def characters(self) -> int:
        return sum(len(one.text) for one in self.said)

    def has_said(self, reply: str) -> bool:
        return _ends_with(self.said, reply) or _ends_with(self.before, reply)

    def after(self, reply: str) -> Story:
        return replace(self, said=(), fresh=0) if _ends_with(self.said, reply) else self

    def leading_to(self, reply: str, is_current: bool) -> list[str]:
        """`is_current` if it is known to be of this turn, even though it has not come as far as the reply."""
        otherwise = self.said if is_current else ()
        said = next((one for one in (self.said, self.before) if _ends_with(one, reply)), otherwise)
        return [one.text for one in said if one.text.strip() not in reply]

    def has_the_call(self, ask: Ask) -> bool:
        """Or it is still behind, and its last words are about an earlier one."""
        return any(ask.code in command if ask.runs else not command for command in self.calls.values())

    def words_for_a_card(self) -> str:
        return self._latest(self.fresh, CARD_CHARACTERS)

    def latest_words(self) -> str:
        return self._latest(1, LIVE_CHARACTERS)

    def _latest(self, count: int, most: int) -> str:
        """The last whole lines that fit."""
        context = [one.text for one in self.said[-count - CONTEXT_SAYINGS :]]
        if not count or sum(map(len, context)) > MOST_CONTEXT:
            return ""
        masked = secrets.mask_together(context)
        text = "\n\n".join(masked[-count:]).strip()
        if len(text) <= most:
            return text
        return f"…\n{text[-most:].partition('\n')[2] or text[-most:]}"


def _ends_with(said: tuple[Said, ...], reply: str) -> bool:
    return bool(said) and said[-1].text.strip() in reply


def told(story: Story, news: Iterable[Entry]) -> Story:
    for entry in news:
        story = _with(story, entry)
    return story


def _with(story: Story, entry: Entry) -> Story:
    match entry:
        case entries.Began():
            return Story(todos=story.todos, before=story.said)
        case entries.Prompted() | entries.Compacted():
            return story
        case entries.Used(usage):
            return replace(story, usage=usage)
        case entries.HitLimit():
            return replace(story, limit=entry)
        case Said(text, said_id):
            if not text.strip() or (said_id and any(one.id == said_id for one in story.said)):
                return story
            return replace(story, said=(*story.said, entry)[-MOST_SAYINGS:], fresh=story.fresh + 1)
        case entries.Called(call, command, writes, reads):
            writing = {**story.writing, call: writes} if writes else story.writing
            story = replace(story, writing=writing, read=_added(story.read, reads))
            return replace(story, calls={**story.calls, call: command})
        case entries.Returned(call, output, failed):
            if not failed:
                story = replace(story, written=_added(story.written, story.writing.get(call, "")))
            command = story.calls.get(call, "")
            calls = {other: its for other, its in story.calls.items() if other != call}
            story = replace(story, calls=calls, fresh=0)
            commands = f"{story.commands}\n{command[:1000]}\n{output[-1000:]}"[-COMMANDS_CHARACTERS:]
            story = replace(story, commands=commands)
            return replace(story, command=command, output=output) if command else story
        case entries.Listed(todos):
            listed = {str(number): one for number, one in enumerate(todos)}
            return replace(story, todos=listed, has_touched_todos=True)
        case entries.TodoChanged():
            return replace(story, todos=_changed(story.todos, entry), has_touched_todos=True)
        case _:
            assert_never(entry)


def _added(paths: tuple[str, ...], path: str) -> tuple[str, ...]:
    return (*paths, path)[-MOST_SAYINGS:] if path and path not in paths else paths


def _changed(todos: Mapping[str, Todo], change: entries.TodoChanged) -> Mapping[str, Todo]:
    old = todos.get(change.id)
    if change.status == "deleted" or not (old or change.text):
        return {key: one for key, one in todos.items() if key != change.id}
    new = entries.todo(change.text or (old.text if old else ""), change.status)
    return {**todos, change.id: new.but(state=old.state) if old and not change.status else new}
