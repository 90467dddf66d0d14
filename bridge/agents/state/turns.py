"""When a turn begins, and when it has really ended."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bridge.agents.state import answers, asides, limits, prompts, telling
from bridge.agents.state.change import Change
from bridge.agents.state.effects import TurnBegan, TurnFinished
from bridge.agents.state.observations import Activity, Polled, Replied, Submitted
from bridge.agents.state.session import Prompt, Route, Session, Turn
from bridge.agents.state.telling import PROGRESS_SECONDS
from bridge.api.machine import WorthALook
from bridge.gates.rules import fingerprint
from bridge.secrets.excerpts import first_words

WORDS_SECONDS = 0.3  # by which a transcript trails the hook
LATE_HOOK_SECONDS = 1.5
SILENT_TRANSCRIPT_SECONDS = 10
ECHO_SECONDS = 60  # within which the same reply, with no turn between, is the same one told twice


def set_task(change: Change, prompt: str) -> bool:
    """To the start of what the user asked for. False for a message that the agent sent itself, with a tag."""
    task = first_words(re.sub(r"^\s*<pasted_content[^>]*>", "", prompt), 60)
    is_the_users = bool(task) and not task.startswith("<")
    if is_the_users:
        change.store(agent=change.session.agent.but(task=task))
    return is_the_users


def expect(change: Change, text: str) -> None:
    """Stored, since it may be the next bridge that hears of this prompt."""
    if text:
        change.store(sent_digest=fingerprint(text.split()))


def begin(change: Change, submitted: Submitted) -> None:
    prompt = submitted.text
    if change.session.replies and change.session.traits.resubmits and not change.session.typing:
        return
    if change.session.replies:
        end_at_last_reply(change)
    elif change.session.likely_ending:
        end(change, change.session.likely_ending)
    session, last = change.session, change.session.record.turn
    is_receipt = session.is_typing(prompt)
    is_the_users = set_task(change, prompt) and submitted.by != "agent"
    was_sent = session.record.sent_digest == fingerprint(prompt.split())
    is_the_phones = is_receipt or was_sent or submitted.by == "phone" or session.unheard == "message"
    if is_the_users:
        change.store(sent_digest="")
    follows_an_answer = session.answers or change.age(session.answered_at_rest_at) < answers.PATIENCE_SECONDS
    if is_the_users and not (
        is_the_phones or session.unheard == "command" or session.typing or follows_an_answer
    ):
        change.see_the_owner()
        telling.mark_as_read(change)
    if is_the_users:
        asides.user_spoke(change)
    # A message that joins a turn, or that the agent sends itself, goes on from the one before.
    goes_on = bool(last and last.from_phone and (last.is_open or not is_the_users))
    from_phone = is_the_phones or goes_on
    turn = session.open_turn if session.traits.queues_text or submitted.joins_turn else None
    if turn is None:
        prompts.turn_is_over(change)
        turn = Turn(id=change.new_id(), began_at=change.now, from_phone=from_phone, prompt="")
        change.effects.append(TurnBegan(turn.id, submitted.late_by))
        limits.session_is_used(change)
        change.set(story=replace(session.story, limit=None))
        change.set(steps=0, turn_before=last, desk_stop_at=0, submitted_at=change.now - submitted.late_by)
    change.store(turn=turn.but(from_phone=from_phone, prompt=prompt))
    change.set(has_receipt=session.has_receipt or is_receipt, unheard="", may_have_missed_a_turn=False)
    change.set(doing="", progress_due_at=change.now + PROGRESS_SECONDS)


def count_step(change: Change, doing: str) -> None:
    if change.session.open_turn:
        change.set(steps=change.session.steps + 1, doing=doing)
        telling.expect_progress(change)


def note_reply(change: Change, text: str) -> None:
    """It ends the turn only once the agent is seen to rest."""
    earlier = [reply for reply in change.session.replies if not text.startswith(reply)]  # Gemini repeats them
    change.set(replies=(*earlier, text), replied_at=change.now, likely_ending=None)


def end_if_at_rest(change: Change, polled: Polled) -> None:
    if _awaits_its_words(change):
        return
    activity = polled.status.activity
    is_in_the_dark = (
        polled.has_rested is None or change.age(change.session.replied_at) > SILENT_TRANSCRIPT_SECONDS
    )
    if (
        polled.has_rested
        or activity is Activity.IDLE
        or (activity is Activity.CANNOT_TELL and is_in_the_dark)
    ):
        ending = polled.ending
        if ending and ending.how != "done" and ending.at > change.session.replied_at:
            end(change, ending)
        elif change.session.stopping_at > change.session.replied_at and not polled.has_rested:
            end(change, Replied("", "interrupted"))
        else:
            end_at_last_reply(change)
    elif change.session.is_in_the_net or any(
        one.route is Route.KEYS and not one.hook_input for one in change.session.blocking
    ):
        end_at_last_reply(change)  # it asks something that is no part of the turn


def _awaits_its_words(change: Change) -> bool:
    """What it said between its calls goes out with the reply."""
    session = change.session
    is_behind = session.replies and session.steps and not session.story.has_said(session.replies[-1])
    return bool(is_behind and session.record.transcript) and change.age(session.replied_at) < WORDS_SECONDS


def _earlier_words(session: Session, replied: Replied, whole: str) -> list[str]:
    story = session.story
    if replied.how in ("done", "goes on"):
        return [
            text
            for text in story.leading_to(replied.text, is_current=session.steps > 0)
            if text.strip() not in whole
        ]
    unseen = [one.text for one in story.said if session.open_turn and one.text not in story.shown]
    return [text for text in unseen if text.strip() not in f"{whole}{session.last_words}"]


def end_at_last_reply(change: Change) -> None:
    end(change, Replied(change.session.replies[-1]))


def end(change: Change, replied: Replied) -> None:
    session, last = change.session, change.session.record.turn
    was_the_phone = change.age(max(session.stopping_at, session.denied_at)) < prompts.STOP_SECONDS
    if was_the_phone and replied.how == "done" and not replied.text:
        replied = replace(replied, how="interrupted")
    earlier = [reply for reply in session.replies if reply.strip() not in replied.text]
    whole = "\n\n".join(filter(None, [*earlier, replied.text]))
    change.set(replies=())
    digest = fingerprint(replied.text.strip())
    is_repeated = last and not last.is_open and last.reply_digest == digest
    if last and is_repeated and not replied.at and change.age(last.ended_at) < ECHO_SECONDS:
        return
    # With no open turn, its prompt is unknown. Another tool's hook may have sent the last one back to work.
    goes_on = bool(last and last.from_phone and not replied.at)
    turn = session.open_turn or Turn(id=change.new_id(), began_at=0, from_phone=goes_on, prompt="")
    turn = turn.but(ended_at=change.now, reply_digest=digest, failed=replied.how == "failed")
    story = session.story
    limits.is_retrying(change, False)
    if story.usage and not session.has_a_meter:
        limits.measured(change, story.usage)
    if story.limit and turn.failed:
        limits.hit(change, story.limit)
    if session.open_turn:
        change.effects.append(TurnFinished(turn.id, whole, story.written, story.read, story.commands))
    answers.turn_ended(change, replied)
    prompts.turn_is_over(change)
    change.store(turn=turn, for_later=())
    change.set(desk_stop_at=change.now if replied.how == "interrupted" and not was_the_phone else 0)
    change.set(last_words=whole or session.last_words, was_interrupted=replied.how == "interrupted")
    change.set(unheard="", likely_ending=None, progress_due_at=0, may_have_missed_a_turn=False)
    if session.open_turn and change.now - turn.began_at >= PROGRESS_SECONDS:
        telling.progress(change, turn)
    ring = replied.how in ("done", "failed") and not session.record.for_later  # or what follows rings
    earlier = _earlier_words(session, replied, whole)
    is_wordless = not (whole or earlier or was_the_phone)
    has_no_reason = replied.is_a_guess or replied.how == "done"
    # Codex writes down a compaction as a turn.
    is_unprompted = replied.at and not session.open_turn and session.unheard != "message"
    is_no_turn = is_unprompted and replied.how == "done" and not whole
    is_a_mere_stop = replied.how == "interrupted" and not ((earlier or whole) and was_the_phone)
    if is_wordless and has_no_reason and session.has_screen and turn.from_phone and not change.owner_at_desk:
        change.tell(WorthALook(agent=session.agent, blocked=False))  # another tool's hook may have refused it
    elif not (is_no_turn or is_a_mere_stop):
        telling.ended(change, turn, earlier, whole, ring)
    if replied.how == "goes on":  # its transcript marks no new turn, and these words have been told
        change.set(story=change.session.story.after(replied.text))
    for ask in session.record.for_later:
        prompts.open_prompt(change, Prompt(change.new_id(), ask, change.now, Route.MESSAGE))


def over(change: Change, replied: Replied) -> None:
    if change.session.turn_began_by(replied.at) and not (replied.how == "done" and _awaits_its_words(change)):
        end(change, replied)


def polled(change: Change, polled: Polled) -> None:
    """An interruption or a failure may fire no hook, and a hook may be lost. A late one gets a moment."""
    session, ending = change.session, _ending(change, polled)
    if ending is None:
        change.set(likely_ending=None)
    elif session.likely_ending is None:
        change.set(likely_ending=ending, likely_since=change.now)
    elif change.age(session.likely_since) > LATE_HOOK_SECONDS:
        end(change, ending)
        change.set(likely_ending=None, may_have_missed_a_turn=False)
    else:
        change.set(likely_ending=ending)


def recalled(change: Change, endings: Sequence[Replied]) -> None:
    session = change.session
    if session.replies:  # its hooks have told of these, and the turn may go on
        return
    if session.record.turn is None:  # what it said before gonogo knew it is no news
        endings = [ending for ending in endings if ending.at > session.agent.since]
    elif session.open_turn:
        endings = [ending for ending in endings if ending.at > session.open_turn.began_at]
    last = session.record.turn
    for number, ending in enumerate(endings):
        # The same words again are news too, if the transcript has them twice.
        is_another = (
            last and number and 0 < last.began_at < endings[number - 1].at and last.ended_at < ending.at
        )
        if is_another or is_news(session, ending):
            end(change, ending)


def is_news(session: Session, ending: Replied) -> bool:
    """Whether no hook has told of this end. A transcript gets its line a little after the hook."""
    last = session.record.turn
    if last and last.is_open:
        if not 0 < ending.at < last.began_at:
            return True
        last = session.turn_before  # the turn's start may have been heard late
    if last is None:
        return ending.at > session.born_at
    if last.reply_digest == fingerprint(ending.text.strip()):
        return ending.at > last.ended_at + ECHO_SECONDS
    return ending.at > last.ended_at + session.traits.transcript_lag


def _ending(change: Change, polled: Polled) -> Replied | None:
    session, activity = change.session, polled.status.activity
    is_asking = any(prompt.route is not Route.DESK for prompt in session.blocking)
    if activity in (Activity.WORKING, Activity.WAITING) or is_asking:
        return None
    if polled.ending and is_news(session, polled.ending):
        return polled.ending
    if session.open_turn:
        never_began = polled.ending is not None  # the transcript ends with the turn before
        return (
            Replied("", "interrupted", is_a_guess=True) if activity is Activity.IDLE or never_began else None
        )
    change.set(may_have_missed_a_turn=False)
    return None
