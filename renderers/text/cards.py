"""The one card that every gate gets: who asks, what exactly, what for, then buttons."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from bridge.api.values import ANSWER, Answer, Ask, Choice, Gate, Id, Question, Ref, State, Value
from bridge.gates import rules
from bridge.secrets.excerpts import clip
from renderers.text import markdown
from renderers.text.actions import Choose, OnCard, OnQuestion, ReadScript, SendFailure, ShowItem
from renderers.text.message import (
    Button,
    Message,
    Span,
    advice,
    block,
    bold,
    column,
    counted,
    is_long,
    lines,
    on_agent,
    one_line,
    quoted,
    row,
    visible,
    when,
)

PREVIEW_CHARACTERS = 600


class Draft(Value):
    """What the owner has filled in on an open card."""

    answers: tuple[Answer, ...] = ()
    picked: tuple[int, ...] = ()  # ticked so far in the current question
    reason: str = ""
    confirming: Id = ""  # a choice whose grant or caution is on show
    awaits_words_in: Id = ""  # the place whose next message fills it in
    awaits_since: float = 0


def headline(ask: Ask) -> str:
    return one_line(f"{ask.who} · {ask.title}")


def gist(ask: Ask) -> str:
    return "\n".join(
        filter(None, [*ask.files, ask.text, ask.code, *(question.text for question in ask.questions)])
    )


def card(gate: Gate, draft: Draft) -> Message:
    ask = gate.ask
    file = _attachment(ask)
    if gate.state is not State.OPEN:
        return Message(_closed(gate), _ways_on(gate), file=file)
    granted = gate.choice(draft.confirming)
    words = quoted(markdown.render(visible(ask.words)), is_long(ask.words))
    body = lines(bold(headline(ask)), words, *_body(ask, may_fold=True), visible(ask.options))
    rest = lines(
        *(bold(f"⚠ {one_line(fact.words)}") for fact in ask.facts or ()),
        *_questions(ask, draft.answers, is_open=True),
        Span(one_line(ask.note), ("italic",)),
        ask.warning and advice(f"⚠ {ask.warning}"),
        draft.reason and f"Reason: {visible(draft.reason)}",
        [bold("This also grants:\n"), Span(visible(granted.grant))] if granted and granted.grant else "",
        bold(f"⚠ This looks destructive: it {granted.caution}.") if granted and granted.caution else "",
    )
    again = bold(" · ".join([headline(ask), *map(one_line, ask.files[:3])]))
    return Message(
        lines(body, rest),
        _buttons(gate, draft),
        ring=not (ask.proposal or ask.is_asked_for),
        file=file,
        signature=again,
    )


def unshown(gate: Gate, why: str) -> Message:
    """In place of a card that could not be shown whole, so it can only be refused."""
    ask = rules.without_approval(gate.ask, "You have not seen all of it")
    buttons = [
        *_buttons(gate.but(ask=ask), Draft()),
        [Button("Try again", OnCard(gate=gate.ref, verb="show"))],
    ]
    return Message(lines(bold(headline(ask)), why, advice(f"⚠ {ask.warning}")), buttons, ring=True)


def _ways_on(gate: Gate) -> list[list[Button]]:
    """After a failure."""
    if gate.project and gate.ask.story and gate.state in (State.REFUSED, State.FAILED):
        return [
            [Button(f"Open {one_line(gate.ask.story)}", ShowItem(project=gate.project, item=gate.ask.story))]
        ]
    if not (gate.ask.checks and gate.state is State.FAILED):
        return []
    return [
        [Button("Send to the agent", SendFailure(gate=gate.ref, agent=Ref(gate.host, gate.ask.checks)), "go")]
    ]


def _attachment(ask: Ask) -> tuple[str, bytes] | None:
    if len(ask.text) + len(ask.code) <= rules.READABLE_CHARACTERS:
        return None
    name = PurePosixPath(ask.files[0]).name if len(ask.files) == 1 else "whole"
    whole = "\n\n".join(filter(None, [ask.text, ask.code]))
    return f"{one_line(name).removesuffix('.txt')[-100:]}.txt", visible(whole).replace("⇥", "\t").encode()


def _body(ask: Ask, may_fold: bool) -> Iterator[Sequence[Span] | str]:
    yield from (row(Span(one_line(path), ("code",))) for path in ask.files)
    text, code = ask.text, ask.code
    if len(text) + len(code) > rules.READABLE_CHARACTERS:
        size = counted(len(f"{text}{code}".splitlines()), "line")
        yield f"The whole of it, {size}, is in the file above. It starts:"
        text, code = clip(text, PREVIEW_CHARACTERS), clip(code, PREVIEW_CHARACTERS)
    shown = markdown.render(visible(text)) if ask.is_markdown else row(visible(text))
    for spans, source in ((shown, text), (row(block(visible(code))), code)):
        yield quoted(spans, is_folded=True) if may_fold and is_long(source) else spans


def _closed(gate: Gate) -> list[Span]:
    """One line, and what came of it. The rest is folded."""
    ask, decision = gate.ask, gate.decision
    granted = decision and gate.choice(decision.choice)
    answers = decision.answers if decision else ()
    rest = lines(
        "" if ask.proposal and not answers else headline(ask),  # its line has that
        visible(ask.words),
        *_body(ask, may_fold=False),
        *(one_line(fact.words) for fact in ask.facts or ()),
        *_questions(ask, answers, is_open=False),
        one_line(ask.note),
        ask.warning and f"⚠ {ask.warning}",
        f"Reason: {visible(decision.reason)}" if decision and decision.reason else "",
        f"This also grants:\n{visible(granted.grant)}" if granted and granted.grant else "",
    )
    outcome = advice(gate.outcome.words), block(gate.outcome.output)
    return lines(_summary(gate), *outcome, quoted(rest, is_folded=True))


def in_brief(gate: Gate) -> str:
    """How it closed, with no time."""
    verdict = "".join(span.text for span in _verdict(gate) if span.styles == ("bold",))
    what = gate.ask.title if gate.ask.proposal else gist(gate.ask) or gate.ask.title
    return f"{clip(what.strip().partition('\n')[0], 40)} · {gate.ask.who} · {verdict}"


def _summary(gate: Gate) -> list[Span]:
    return [*_verdict(gate), Span(f" · {_subject(gate)}")]


def _subject(gate: Gate) -> str:
    ask, answers = gate.ask, gate.decision.answers if gate.decision else ()
    what = ", ".join(map(rules.in_words, ask.questions, answers, strict=False)) or ", ".join(ask.files)
    what = (
        what
        or (ask.code if ask.runs and not ask.proposal else "")
        or (ask.title if ask.proposal else gist(ask))
        or ask.title
    )
    return one_line(f"{ask.who} · {clip(what.strip().partition('\n')[0], 60)}")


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
            if not (question.options or ask.proposal):
                yield "Reply to this message with your answer."
            return


def _verdict(gate: Gate) -> list[Span]:
    """How a gate that is no longer open reads."""
    choice = gate.decision and gate.choice(gate.decision.choice)
    if not choice:
        return row(bold(gate.state.capitalize()), " at ", when(gate.changed_at))
    endings = {
        State.CLAIMED: " · under way…",
        State.FAILED: ", but it failed",
        State.UNKNOWN: ", but the outcome is unknown",
    }
    if gate.state is State.REFUSED:
        label = one_line(choice.label.removesuffix("…"))
        return row(bold(f"{label} did not go through"), " at ", when(gate.decided_at))
    # "Allowed" would say that the agent has taken the answer.
    is_unproven = gate.agent and not gate.ask.proposal and gate.state is not State.DONE
    verdict = f"You tapped {choice.label.removesuffix('…')}" if is_unproven else choice.past
    return row(bold(one_line(verdict)), " at ", when(gate.decided_at), bold(endings.get(gate.state, "")))


def ending(gate: Gate) -> Message:
    """The outcome alone, as a message of its own."""
    what = one_line(clip(gist(gate.ask), 100))
    return Message(
        lines(bold(headline(gate.ask)), what, _verdict(gate), advice(gate.outcome.words)), ring=True
    )


def reminder(waiting: Sequence[Gate]) -> Message:
    rows = [row("Since ", when(gate.opened_at), f": {one_line(gate.ask.who)}") for gate in waiting[:20]]
    buttons = column(
        Button(f"Show {one_line(gate.ask.who)}", OnCard(gate=gate.ref, verb="show")) for gate in waiting[:20]
    )
    return Message(lines(bold("Still waiting for you"), *rows), buttons, ring=True)


def owed_ring(waiting: Sequence[Gate], repliers: Sequence[str]) -> Message:
    rows = [f"Still open: {headline(gate.ask)}" for gate in waiting[:10]]
    rows += [f"Unread: {one_line(', '.join(repliers))}"] * bool(repliers)
    buttons = column(
        Button(f"Show {one_line(gate.ask.who)}", OnCard(gate=gate.ref, verb="show")) for gate in waiting[:10]
    )
    return Message(lines(*rows or ["There is news above."]), buttons, ring=True)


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
        scripts = [
            Button(f"Read {one_line(path)}", ReadScript(gate=gate.ref, path=path))
            for path in gate.ask.scripts
        ]
        return [*_rows(first), *_rows(last), *_rows(scripts)]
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
        if len(buttons) <= 3 and all(len(button.label) * len(buttons) <= 40 for button in buttons)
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
