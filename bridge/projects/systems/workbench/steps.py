"""`/step`: the one action that dw suggests."""

import shlex
from collections.abc import Sequence

from bridge import secrets
from bridge.api.errors import Refused
from bridge.api.projects import Item
from bridge.api.values import Ask, Decision, Outcome, State
from bridge.gates import rules
from bridge.projects.systems.system import Plan, not_done
from bridge.projects.systems.workbench import evidence, shapes
from bridge.projects.systems.workbench.tool import Dw
from bridge.repo.git import git
from bridge.secrets.excerpts import clip, first_rows

SHOWN_LINES = 8


def _few_lines(output: str, has_failed: bool = False) -> str:
    """A failure is told at the end."""
    rows = list(filter(str.strip, secrets.mask(output).splitlines()))
    shown = rows[-SHOWN_LINES:] if has_failed else first_rows(rows, SHOWN_LINES)
    return "\n".join(clip(row, 200) for row in shown)


async def _read_only(dw: Dw, action: shapes.Action) -> Item | None:
    """Judged by its command, since a later dw may give the same name to another."""
    reason = evidence.in_plain_words(action.reason)
    item = Item(title="next step", facts=(reason,))
    if reason == evidence.CAN_BE_DONE:
        return item
    match action.command:
        case [".githooks/dw", "story", "show", _, _, story]:
            return item.but(story=story)
        case [".githooks/dw", "phase", "create", "--help"]:
            return item
        case [".githooks/dw", "doctor" | "check" | "holds" as verb, *project] if len(project) < 2:
            ran = await dw.run(verb, *project)
            return item.but(text=_few_lines(ran.out + ran.err))
        case ["git", "status"] | ["git", "status", "--short"]:
            return item.but(
                text=_few_lines(await git(dw.root, "status", "--short", "--ignore-submodules=dirty"))
            )
    return None


async def step(dw: Dw, words: Sequence[str]) -> Plan | Item:
    slugs = [readme.parent.name for readme in sorted(dw.root.glob("pm/roadmap/*/README.md"))]
    only = slugs[0] if len(slugs) == 1 else ""
    slug = words[0] if words else only
    if slug not in slugs:
        raise Refused(
            "Which roadmap?" if slugs else "It has no roadmap yet.", tuple((slug, (slug,)) for slug in slugs)
        )
    found = await dw.json(shapes.Step, "step", slug)
    if not found.applicable:
        raise Refused(f"The next step needs the desk: {found.action.reason}.")
    if result := await _read_only(dw, found.action):
        return result
    ask = Ask(
        title="take the next step?",
        code=shlex.join(found.action.command or []),
        note=found.action.reason,
        fingerprint=rules.fingerprint(found),
    )

    async def act(decision: Decision) -> Outcome:
        ran = await dw.run("step", slug, "--apply", f"--expect={found.token}", "--json")
        if not ran.out.startswith("{"):
            return not_done(ran)
        done = shapes.Stepped.model_validate_json(ran.out)
        state = State.DONE if done.exit_code == 0 else State.FAILED
        if not done.started:
            state = State.REFUSED
        output = _few_lines(done.output.stdout + done.output.stderr, has_failed=state is not State.DONE)
        return Outcome(state=state, words=done.reason or "", output=output)

    return Plan(ask, act)
