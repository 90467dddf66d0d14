"""What the owner can propose in a Levain project."""

from collections.abc import Awaitable, Callable, Sequence

from bridge.api.errors import Refused
from bridge.api.values import Ask, Decision, Outcome, State
from bridge.gates import rules
from bridge.projects.systems.detached import run_detached
from bridge.projects.systems.levain import cards, tool
from bridge.projects.systems.system import Missing, Plan, System, as_argument, not_done
from bridge.runtime.process import exit_words

FINISHED = ("complete", "rolled-back", "abandoned")
_DRIVEN = {
    0: (State.DONE, "It is done."),
    20: (State.DONE, "It stopped at a gate that needs you, and was not tried again."),
    30: (State.FAILED, "It made no progress."),
    40: (State.FAILED, "It was abandoned."),
    41: (State.REFUSED, "Another run is driving it."),
}


def _ask(title: str, argv: Sequence[str], note: str, *facts: object) -> Ask:
    fingerprint = rules.fingerprint(argv, *facts)
    return Ask(title=title, code=tool.shown(*argv), note=note, fingerprint=fingerprint)


def _row(system: System, words: Sequence[str]) -> tool.Row:
    rows = [row for row in tool.registry(system.root) if row.state not in FINISHED]
    for row in rows:
        if words and tool.number(row.id) == tool.number(words[0]):
            return row
    why = "Drive which plan?" if rows else "No plan is open."
    if words:
        why = f"{words[0]} is no open plan."
    raise Refused(why, tuple((f"{row.id} {row.slug}", (row.id,)) for row in rows[:30]))


async def drive(system: System, words: Sequence[str]) -> Plan:
    wanted = words[0].upper() if words else ""
    is_new_bug = tool.ID.fullmatch(wanted) and any(system.root.glob(f"bugs/open/{wanted}-*"))
    if is_new_bug:
        item, state = wanted, "an open bug"
    else:
        row = _row(system, words)
        item, state = row.id, row.state
    if any(tool.number(path.stem) == tool.number(item) for path in cards.gate_files(system.root)):
        raise Refused(f"{item} waits at a gate. Answer that first: see /inbox, or /state for held ones.")
    argv = ["lv-orchestrate.sh", item]

    async def act(decision: Decision) -> Outcome:
        status, output = await run_detached(system, tool.command(*argv))
        ended, said = _DRIVEN.get(status, (State.FAILED, exit_words(status)))
        return Outcome(state=ended, words=said, output=output)

    note = f"Now {state}. Workers run without permission prompts until it needs you, and spend tokens."
    return Plan(_ask(f"drive {item}?", argv, note, state), act)


async def hold(system: System, words: Sequence[str], kind: str = "hold") -> Plan:
    row = _row(system, words)
    argv = ["lv-direct.sh", "add", row.id, "--kind", kind]

    async def act(decision: Decision) -> Outcome:
        async with tool.turns[system.root]:
            ran = await tool.call(system, *argv)
        said = (
            f"{row.id} is on hold. A running worker goes on." if kind == "hold" else f"{row.id} is released."
        )
        return not_done(ran) if ran.status != 0 else Outcome(state=State.DONE, words=said)

    title = f"hold {row.id}?" if kind == "hold" else f"release {row.id}?"
    return Plan(_ask(title, argv, f"{row.slug} · now {row.state}", row.state), act)


def bug_title(words: Sequence[str]) -> str:
    if not (title := as_argument(" ".join(words))):
        raise Missing("What is wrong, in one line?")
    return tool.title_word(title)


async def bug(system: System, words: Sequence[str]) -> Plan:
    argv = ["lv-bug-new.sh", bug_title(words)]

    async def act(decision: Decision) -> Outcome:
        async with tool.turns[system.root]:
            ran = await tool.call(system, *argv)
        filed = tool.values(ran.out).get("BUG_ID") if ran.status == 0 else None
        return Outcome(state=State.DONE, words=f"Filed as {filed}.") if filed else not_done(ran)

    return Plan(
        _ask("file this bug?", argv, "It is committed, and a running daemon starts to plan a fix."), act
    )


VERBS: dict[str, Callable[[System, Sequence[str]], Awaitable[Plan]]] = {
    "step": drive,
    "bug": bug,
    "hold": hold,
    "release-hold": lambda system, words: hold(system, words, "release-hold"),
}
