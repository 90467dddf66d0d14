"""What the chat hears of a turn: its progress, and its end. An end that the desk has seen can wait."""

from bridge import secrets
from bridge.agents.state.change import Change
from bridge.agents.state.session import Turn
from bridge.api.machine import Progress, Reviewed, TurnEnded
from bridge.secrets.excerpts import first_words, tail

PROGRESS_SECONDS = 2  # a turn that ends sooner has none
NEWS_SECONDS = 0.5
MOST_UNREAD = 200_000  # characters
MOST_TODOS = 30
OUTPUT_LINES = 4


def expect_progress(change: Change) -> None:
    if change.session.open_turn and not change.session.progress_due_at:
        change.set(progress_due_at=change.now + NEWS_SECONDS)


def progress_if_due(change: Change) -> None:
    session = change.session
    if session.progress_due_at and change.now >= session.progress_due_at:
        change.set(progress_due_at=0)
        if session.open_turn and not session.blocking:  # a card says more
            progress(change, session.open_turn)


def progress(change: Change, turn: Turn) -> None:
    if not turn.from_phone:
        return
    session, story = change.session, change.session.story
    told = Progress(agent=session.agent, turn=turn.id, began_at=turn.began_at, steps=session.steps, doing="")
    if not turn.is_open:
        change.tell(told.but(agent=session.agent.but(since=change.now), over=True))
        return
    todos = list(story.todos.values())[-MOST_TODOS:] if story.has_touched_todos else []
    output = [first_words(line, 100) for line in tail(story.output).split("\n")[-OUTPUT_LINES:]]
    change.tell(
        told.but(
            doing=first_words(session.doing, 80),
            words=story.latest_words(),
            todos=tuple(todo.but(text=first_words(todo.text, 80)) for todo in todos),
            command=first_words(story.command, 80),
            output="\n".join(output),
        )
    )


def ended(change: Change, turn: Turn, earlier: list[str], reply: str, ring: bool) -> None:
    *earlier, reply = secrets.mask_together([*earlier, reply])
    event = TurnEnded(
        agent=change.session.agent,
        turn=turn.id if turn.prompt or change.session.agent.limit_ends_at else "",
        reply=reply,
        earlier="\n\n".join(earlier),
        failed=turn.failed,
        ring=ring,
        limit_ends_at=change.session.agent.limit_ends_at,
    )
    if turn.from_phone or not change.owner_at_desk:
        send_unread(change)
        change.tell(event)
    elif ring or reply:
        old = change.session.record.unread  # a turn that it began by itself must not bury a question
        parts = [old.earlier, old.reply, event.earlier] if old else [event.earlier]
        _keep_unread(
            change,
            event.but(
                earlier="\n\n".join(filter(None, parts))[-MOST_UNREAD:], ring=ring or bool(old and old.ring)
            ),
        )


def reviewed(change: Change, event: Reviewed) -> None:
    record = change.session.record
    if record.unread:
        change.store(unread_review=event)
    elif not change.owner_at_desk or (record.turn and record.turn.from_phone):
        change.tell(event)


def send_unread(change: Change) -> None:
    record = change.session.record
    mark_as_read(change)
    if record.unread:
        change.tell(record.unread.but(agent=change.session.agent))
    if record.unread_review:
        change.tell(record.unread_review.but(agent=change.session.agent))


def mark_as_read(change: Change) -> None:
    if change.session.record.unread:
        _keep_unread(change, None)
        change.store(unread_review=None)


def _keep_unread(change: Change, event: TurnEnded | None) -> None:
    change.store(unread=event, agent=change.session.agent.but(has_unread=event is not None))
