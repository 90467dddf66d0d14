"""A dialog as a prompt, and the keys that answer it."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from bridge.agents.drivers.terminal import dialogs
from bridge.agents.drivers.terminal.dialogs import Dialog, Item
from bridge.agents.kinds.kind import Fit, Step, Stroke, squeezed
from bridge.api.screen import Screen
from bridge.api.values import Ask, Choice, Decision
from bridge.gates import rules

ALLOW = Choice(id="allow", label="Allow", past="Allowed", tone="go")
DENY = Choice(id="deny", label="Deny", past="Denied", tone="stop")
CANCEL = Choice(id="cancel", label="Cancel", past="Cancelled", tone="stop")

_GRANTS = re.compile(
    r"always|ask again|session|\bauto|bypass|full access|(?<!without )trust|\ball\b|for me|yolo"
    r"|(?<!manually )accept edits|without ask|future|never|permanent|remember",
    re.IGNORECASE,
)
_ALL_GRANT = re.compile(r"update model permissions|(approval|permissions?) mode", re.IGNORECASE)
_LOSES_WORK = re.compile(r"be (lost|deleted|discarded)|cannot be undone", re.IGNORECASE)
_ONCE = re.compile(r"(yes|allow( once)?|yes, (proceed|allow once))( \(y\))?", re.IGNORECASE)
_NO = re.compile(r"(no|deny|reject|cancel)\b", re.IGNORECASE)
_OWN_WORDS = re.compile(r"type (some|your)|enter a custom|tell \w+ what to change|modify with", re.IGNORECASE)


def on(is_it: Callable[[Dialog], object], *keys: str, paste: str = "") -> Step:
    """A step that sends these, if the dialog on the screen is the right one."""

    def step(screen: Screen) -> Stroke | None:
        dialog = dialogs.read(screen)
        return Stroke(keys, dialog.rows, paste) if dialog and is_it(dialog) else None

    return step


def under(words: str, *keys: str, paste: str = "") -> Step:
    """The same for a form that is no plain menu: these words must stand in the last box on the screen."""

    def step(screen: Screen) -> Stroke | None:
        lines = dialogs.content(screen)
        end = len(lines)
        top = max((row for row, line in enumerate(lines) if line.startswith("╭")), default=0)
        found = lines[-1].startswith("╰") and letters(words) in letters("".join(lines[top:end]))
        return Stroke(keys, range(top + 1, end - 1), paste) if found else None

    return step


def letters(text: str) -> str:
    """Without the marks that a screen drops when it shows Markdown."""
    return re.sub(r"[\W_]+", "", text)


def choose(dialog: Dialog, item: Item) -> list[Step]:
    """A digit answers some menus and only moves in others. Arrows and one Enter do the same in all."""
    if dialog.typed:
        return [on(lambda now: now.mark == dialog.mark, *item.key), partial(_finish_line, dialog, item)]

    def step(screen: Screen) -> Stroke | None:
        now = dialogs.read(screen)
        if now is None or squeezed(now.body) != squeezed(dialog.body):
            return None
        pointer = next(place for place, listed in enumerate(now.items) if listed.pointed_at)
        if now.items[pointer][:3] == item[:3]:
            return Stroke(("Enter",), now.rows)
        places = [place for place, listed in enumerate(now.items) if listed[:3] == item[:3]]
        return Stroke(("Up" if places[0] < pointer else "Down",), now.rows, again=True) if places else None

    return [step]


def _finish_line(dialog: Dialog, item: Item, screen: Screen) -> Stroke | None:
    """Enter, but only under the echo of the answer: some programs act on the key alone."""
    row = screen.cursor[1]
    so_far = squeezed("".join(screen.lines()[: row + 1]))
    asked = squeezed(dialog.body.rpartition("\n")[2])
    if so_far.endswith(asked + item.key) and screen.lines()[row].strip():
        return Stroke(("Enter",), [row])
    now = dialogs.read(screen)
    return None if now and now.occurrence == dialog.occurrence else Stroke(())


def _choice(dialog: Dialog, place: int, item: Item, is_permission: bool) -> Choice:
    label, said = re.sub(r" \((\w|esc|shift\+tab)\)$", "", item.label), f"{item.label} {item.about}".strip()
    if _NO.match(label) and not re.search(r"never|again|always", label, re.IGNORECASE):
        return Choice(id=str(place), label=label, past=f"Chose “{label}”", tone="stop")
    # The description of an ordinary option may well hold such a word.
    grants = _GRANTS.search(said if re.match(r"yes|allow", label, re.IGNORECASE) else label)
    # Beside a plain "Yes", any other way of saying it means more.
    grant = said if grants or (is_permission and place) or _ALL_GRANT.search(dialog.body) else ""
    caution = "throws work away" if _LOSES_WORK.search(said) else ""
    shown = f"{label}…" if grant else label
    return Choice(id=str(place), label=shown, past=f"Chose “{label}”", grant=grant, caution=caution)


def read(title: str, dialog: Dialog, whole_text: str = "") -> Fit:
    """`whole_text` is what the dialog is about, when that is known from elsewhere."""
    offered = {place: item for place, item in enumerate(dialog.items) if not _OWN_WORDS.match(item.label)}
    items = {str(place): item for place, item in offered.items()}
    first = dialog.items[0]  # the options of a question come with descriptions, and keep their labels
    is_permission = bool(_ONCE.fullmatch(first.label)) and not (first.about or dialog.typed)
    choices = [_choice(dialog, place, item, is_permission) for place, item in offered.items()]
    refusals = [choice for choice in choices if choice.tone == "stop"]
    if refusals and is_permission:
        items |= {ALLOW.id: first, DENY.id: items[refusals[0].id]}
        choices = [ALLOW, DENY, *(choice for choice in choices[1:] if choice != refusals[0])]
    elif not refusals and re.search(r"\besc", dialog.footer, re.IGNORECASE):
        choices.append(CANCEL)
    about = [f"• {item.label}: {item.about}" for item in offered.values() if item.about]
    ask = Ask(
        title=f"{title} {'has a plan' if whole_text else 'asks'}",
        text=whole_text,
        is_markdown=True,
        code="" if whole_text else dialog.body,
        runs=not whole_text,
        options="\n".join(about),
        choices=tuple(choices),
        fingerprint=rules.fingerprint(dialog.mark, whole_text),
    )
    if not (dialog.whole or whole_text):
        ask = rules.without_approval(ask, "The screen shows only a part of this")

    def to_keys(decision: Decision) -> list[Step]:
        if decision.choice == CANCEL.id:
            return [on(lambda now: now.mark == dialog.mark, "Escape")]
        return choose(dialog, items[decision.choice])

    return Fit(ask, to_keys)


def permission(title: str, call: str, dialog: Dialog, always: Sequence[Item], **shown: Any) -> Fit | None:
    """A hook has told the whole of what this dialog asks, and a digit alone answers it."""
    once = dialog.items[0]
    if not _ONCE.fullmatch(once.label):
        return None
    # "No" may not fit the pane.
    no = next((item.key for item in dialog.items if _NO.match(item.label)), "Escape")
    keys = {ALLOW.id: once.key, DENY.id: no}
    choices = [ALLOW, DENY]
    if always:
        item = always[0]
        keys["always"] = item.key
        choices.append(Choice(id="always", label="Always…", past="Allowed from now on", grant=item.label))
    ask = Ask(title=title, choices=tuple(choices), fingerprint=rules.fingerprint(call, choices), **shown)
    return Fit(ask, lambda decision: [on(lambda now: now.mark == dialog.mark, keys[decision.choice])])
