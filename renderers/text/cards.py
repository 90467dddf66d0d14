"""The one card that every gate gets: who asks, what exactly, what for, then buttons."""

from collections.abc import Iterator, Sequence

from bridge.api.values import ANSWER, Answer, Ask, Choice, Gate, Id, Question, State, Value
from bridge.gates import rules
from bridge.secrets.excerpts import clip
from renderers.text.actions import Choose, OnCard, OnQuestion
from renderers.text.message import (
    Button,
    Message,
    Span,
    advice,
    block,
    bold,
    clock,
    column,
    lines,
    on_agent,
    one_line,
    visible,
)


class Draft(Value):
    """What the owner has filled in on an open card."""

    answers: tuple[Answer, ...] = ()
    picked: tuple[int, ...] = ()  # ticked so far in the current question
    reason: str = ""
    confirming: Id = ""  # a choice whose grant or caution is on show


def headline(ask: Ask) -> str:
    return one_line(f"{ask.who} · {ask.title}")


def gist(ask: Ask) -> str:
    return "\n".join(filter(None, [ask.text, ask.code, *(question.text for question in ask.questions)]))


def card(gate: Gate, draft: Draft) -> Message:
    ask, is_open = gate.ask, gate.state is State.OPEN
    answers = gate.decision.answers if gate.decision else draft.answers
    reason = gate.decision.reason if gate.decision else draft.reason
    granted = gate.choice(gate.decision.choice if gate.decision else draft.confirming)
    spans = lines(
        bold(headline(ask)),
        visible(ask.text),
        block(visible(ask.code)),
        visible(ask.options) if is_open else "",
        *_questions(ask, answers, is_open),
        Span(one_line(ask.note), ("italic",)),
        ask.warning and f"⚠ {ask.warning}",
        reason and f"Reason: {visible(reason)}",
        [bold("This also grants:\n"), Span(visible(granted.grant))] if granted and granted.grant else "",
        bold(f"⚠ This looks destructive: it {granted.caution}.")
        if is_open and granted and granted.caution
        else "",
        *([] if is_open else _outcome(gate)),
    )
    return Message(spans, _buttons(gate, draft) if is_open else (), ring=is_open)


def _questions(ask: Ask, answers: tuple[Answer, ...], is_open: bool) -> Iterator[str]:
    for number, question in enumerate(ask.questions):
        count = f"({number + 1} of {len(ask.questions)}) " if len(ask.questions) > 1 else ""
        yield count + visible(question.text)
        if number < len(answers):
            yield f"→ {visible(rules.in_words(question, answers[number]))}"
        elif is_open:
            for option in question.options:
                if option.about or len(option.label) > 30:  # a button shows only so much
                    yield visible(f"• {option.label}" + (f": {option.about}" if option.about else ""))
            if not question.options:
                yield "Reply to this message with your answer."
            return


def _verdict(gate: Gate) -> str:
    """How a gate that is no longer open reads."""
    choice = gate.decision and gate.choice(gate.decision.choice)
    if not choice:
        return f"{gate.state.capitalize()} at {clock(gate.changed_at)}"
    endings = {
        State.CLAIMED: " · under way…",
        State.REFUSED: ", but it was refused",
        State.FAILED: ", but it failed",
        State.UNKNOWN: ", but the outcome is unknown",
    }
    # "Allowed" would say that the agent has taken the answer.
    is_unproven = gate.agent and not gate.ask.proposal and gate.state is not State.DONE
    verdict = f"You tapped {choice.label.removesuffix('…')}" if is_unproven else choice.past
    return f"{one_line(verdict)} at {clock(gate.decided_at)}{endings.get(gate.state, '')}"


def _outcome(gate: Gate) -> list[Span | str]:
    return [bold(_verdict(gate)), advice(gate.outcome.words), block(gate.outcome.output)]


def ending(gate: Gate) -> Message:
    """The outcome alone, as a message of its own."""
    what = one_line(clip(gist(gate.ask), 100))
    return Message(
        lines(bold(headline(gate.ask)), what, _verdict(gate), advice(gate.outcome.words)), ring=True
    )


def reminder(waiting: Sequence[Gate]) -> Message:
    rows = [f"Since {clock(gate.opened_at)}: {one_line(gate.ask.who)}" for gate in waiting[:20]]
    buttons = column(
        Button(f"Show {one_line(gate.ask.who)}", OnCard(gate=gate.ref, verb="show")) for gate in waiting[:20]
    )
    return Message(lines(bold("Still waiting for you"), *rows), buttons, ring=True)


def _buttons(gate: Gate, draft: Draft) -> list[list[Button]]:
    if asked := gate.choice(draft.confirming):
        # "Back" takes the place of the button that led here, so a double tap approves nothing.
        confirm = Choose(gate=gate.ref, choice=asked.id, is_confirmed=True)
        back = _back(gate, draft)
        if asked.grant:
            return [[Button("Yes, grant this", confirm, "go")], [back]]
        return [[back], [Button("Yes, run it", confirm, "stop")]]

    def choose(choice: Choice) -> Button:
        label = f"{choice.label} with this reason" if draft.reason and choice.takes_reason else choice.label
        return Button(one_line(label), Choose(gate=gate.ref, choice=choice.id), choice.tone)

    choices = [choice for choice in gate.ask.choices if choice.id != ANSWER.id]
    first = [choose(choice) for choice in choices if not choice.grant]
    last = [choose(choice) for choice in choices if choice.grant]
    if gate.agent and gate.ask.has_screen:
        last.append(on_agent("Screen", "screen", gate.agent))
    if not gate.ask.questions:
        return [*_rows(first), *_rows(last)]
    question = gate.ask.questions[len(draft.answers)]
    extra = [_back(gate, draft)] if draft.answers else []
    if question.free and question.options:
        extra.append(Button("Other…", OnCard(gate=gate.ref, verb="other")))
    return [*column(_options(gate, question, draft)), extra + first + last]


def _back(gate: Gate, draft: Draft) -> Button:
    return Button("Back", OnQuestion(gate=gate.ref, verb="back", question=len(draft.answers)))


def _rows(buttons: list[Button]) -> list[list[Button]]:
    """Side by side while the labels still fit a phone."""
    return (
        [buttons]
        if len(buttons) <= 3 and sum(len(button.label) for button in buttons) <= 34
        else column(buttons)
    )


def _options(gate: Gate, question: Question, draft: Draft) -> Iterator[Button]:
    done = OnQuestion(gate=gate.ref, verb="done", question=len(draft.answers))
    for position, option in enumerate(question.options):
        is_ticked, label = position in draft.picked, one_line(option.label)
        if question.many:
            label = f"☑ {label}" if is_ticked else f"☐ {label}"
        yield Button(label, done.but(verb="untick" if is_ticked else "pick", option=position))
    if question.many:
        yield Button("Done", done, "go")
