"""Moving a run on. That starts agents, so it is done only where the owner has allowed that very command."""

import asyncio
import json
import re
import shlex
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from bridge.api.errors import Refused
from bridge.api.projects import Happening
from bridge.api.values import APPROVE, CANCEL, Ask, Decision, Outcome, State
from bridge.gates import rules
from bridge.gates.commands import fill
from bridge.projects.systems import detached
from bridge.projects.systems.system import Plan, System
from bridge.projects.systems.workbench.tool import Dw
from bridge.runtime.home import short_path
from bridge.runtime.process import exit_words
from bridge.runtime.tasks import spawn
from bridge.runtime.threads import in_thread
from bridge.shell import code_files

CONTINUE = "continue-run"
LEAVING_SECONDS = 3  # the one that brought the run to its checkpoint may still be ending


def allow_list_entry(system: System) -> str:
    """dw's own limit of 100 ticks would leave the run unattended after 100 seconds."""
    stem = "continue-" + re.sub(r"[^A-Za-z0-9_-]", "-", system.project)
    name = next(
        name
        for name in (stem, *(f"{stem}-{n}" for n in range(2, 99)))
        if name not in system.settings.commands
    )
    return (
        f"[commands.{name}]\n"
        'about = "Continue a run"\n'
        'argv = [".githooks/dw", "run", "supervise", "{run}", "--max-ticks=10000"]\n'
        f"cwd = {json.dumps(short_path(system.root), ensure_ascii=False)}\n"
        "params.run.pattern = 'run-[0-9a-f]+'\n"
    )


def allowed_command(system: System, run_id: str) -> list[str]:
    """Empty if there is none. A program's grant may commit and push, so none ever covers it."""
    for command in system.settings.commands.values() if run_id.startswith("run-") else ():
        is_here = Path(command.cwd).expanduser().resolve() == system.root
        goes_on = any(f" run {verb} " in " ".join(command.argv) for verb in ("supervise", "tick"))
        for key, param in command.params.items():
            values = {
                name: other.default for name, other in command.params.items() if other.default is not None
            }
            values[key] = run_id
            is_filled = f"{{{key}}}" in command.argv and values.keys() == command.params.keys()
            if is_here and goes_on and is_filled and param.accepts(run_id):
                return fill(command.argv, values)
    return []


def mark(system: System, argv: Sequence[str]) -> str:
    """Changes with the command, or with a script that it names."""
    return rules.fingerprint(argv, code_files.fingerprints(argv, system.root) if argv else None)


def _is_supervised(run_id: str) -> bool:
    lines = (process.info["cmdline"] or () for process in psutil.process_iter(["cmdline"]))
    return any("supervise" in line and run_id in line for line in lines)


async def start(dw: Dw, run_id: str, argv: Sequence[str]) -> str:
    """Returns what came of it, at once. The run's ledger tells the rest, also to the next bridge."""
    deadline = time.monotonic() + LEAVING_SECONDS
    while await in_thread(_is_supervised, run_id):
        if time.monotonic() > deadline:
            return "The run is active, and has a supervisor already."
        await asyncio.sleep(0.1)
    program = str(dw.root / Path(argv[0]).expanduser()) if "/" in argv[0] else argv[0]
    spawn(_watch(dw.system, await detached.start(dw.system, [program, *argv[1:]], dw.own_cache())))
    return "The run goes on."


async def _watch(system: System, supervisor: detached.Detached) -> None:
    status, output = await supervisor.end()
    if status:
        words = f"A run could not go on. {exit_words(status)} {output.rpartition('\n')[2]}"
        system.tell(Happening(text=words, ring=True, failed=True))


async def propose(dw: Dw, words: Sequence[str]) -> Plan:
    if not (argv := allowed_command(dw.system, words[0])):
        raise Refused("The phone may no longer continue this project's runs.")

    async def act(decision: Decision) -> Outcome:
        return Outcome(state=State.DONE, words=await start(dw, words[0], argv))

    choices = APPROVE.but(label="Continue run"), CANCEL
    ask = Ask(
        title="continue the run?", code=shlex.join(argv), choices=choices, fingerprint=mark(dw.system, argv)
    )
    return Plan(ask, act)
