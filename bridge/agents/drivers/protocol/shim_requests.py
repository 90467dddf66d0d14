"""A shim's requests as cards, and decisions as its answers."""

import re

from bridge.agents.drivers.protocol.reports import Edit, Request
from bridge.agents.drivers.terminal.menus import ALLOW, DENY
from bridge.agents.kinds import edits, questions
from bridge.api.values import Ask, Decision
from bridge.gates import rules
from bridge.runtime.home import short_path
from bridge.secrets.excerpts import first_words


def card(request: Request, title: str, folder: str) -> Ask:
    speaker = f"{title}'s sub-agent" if request.by_a_sub_agent else title
    if request.questions:
        return questions.read(speaker, {"questions": request.questions})
    ask = Ask(
        title=f"{speaker} wants to use {first_words(request.tool, 80) or 'a tool'}",
        text=request.detail,
        note=request.about,
        choices=(ALLOW, DENY.but(takes_reason=request.takes_reason), *rules.lasting(request.grants)),
        fingerprint=rules.fingerprint(request.model_dump()),
    )
    if request.command:
        elsewhere = f"in {short_path(request.folder)}" if request.folder not in ("", folder) else ""
        text = "\n".join(filter(None, [request.detail, elsewhere]))
        ask = ask.but(title=f"{speaker} wants to run", text=text, code=request.command, runs=True)
        ask = ask.but(folder=request.folder)
    elif request.edits:
        diffs = [_shown(edit, is_alone=len(request.edits) == 1) for edit in request.edits]
        paths = tuple(f"{edit.path} {edit.fate}".rstrip() for edit in request.edits)
        ask = ask.but(title=f"{speaker} wants to edit", files=paths, code="\n\n".join(diffs))
    elif not request.detail:
        return rules.without_approval(ask, "It does not say what it would do")
    return ask if request.can_allow else rules.without_approval(ask, "It offers no Allow for just this once")


def _shown(edit: Edit, is_alone: bool) -> str:
    without_heading = re.sub(r"\A(?:(?:Index:|===|---|\+\+\+).*\n)+(?=@@)", "", edit.diff)
    diff = edits.numbered(edit.path, without_heading)
    return diff if is_alone else f"{short_path(edit.path)}\n{diff}"


def answer(request: Request, ask: Ask, decision: Decision) -> dict[str, object]:
    if decision.choice == DENY.id:
        return {"choice": "deny", "reason": decision.reason}
    if request.questions:
        answers = [
            [*(question.options[position].label for position in given.picked), *filter(None, [given.text])]
            for question, given in zip(ask.questions, decision.answers, strict=True)
        ]
        return {"choice": "answer", "answers": answers}
    if decision.choice == ALLOW.id:
        return {"choice": "allow"}
    grants = [choice.id for choice in rules.lasting(request.grants)]
    return {"choice": "always", "grant": grants.index(decision.choice)}
