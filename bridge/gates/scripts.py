"""`gonogo gate`, `ask` and `notify`, on the bridge's side."""

import asyncio
import base64
import math
import shlex
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from pydantic import Field

from bridge.api.errors import Gone, Problem
from bridge.api.machine import Notice
from bridge.api.values import ANSWER, APPROVE, REJECT, Ask, Decision, Option, Outcome, Question, State, Value
from bridge.gates import rules
from bridge.gates.commands import exited
from bridge.gates.keeper import Keeper, Kept, Standing
from bridge.ipc.server import Caller
from bridge.repo import file_check
from bridge.runtime.home import short_path
from bridge.runtime.store import MachineStore
from bridge.secrets import env_files, learning
from bridge.secrets.excerpts import tail

SOURCE = "script"
SHOWN_LINES = 15
RETURN_SECONDS = 10  # how long a script has to call again after the bridge restarts


class _Call(Value):
    folder: str = Field(max_length=4096)
    # By the machine's monotonic clock. After it, the script reports a failure, so the call must do nothing.
    waits_until: float = Field(default=math.inf, exclude=True)


class Asking(_Call):
    id: str  # the same when the script calls again
    text: str
    command: tuple[str, ...] = ()
    options: tuple[str, ...] | None = Field(default=None, max_length=50)  # None: a gate, not a question
    deadline: float | None = Field(default=None, allow_inf_nan=False)


class Telling(_Call):
    who: str = Field(default="", max_length=255)  # by default, its folder's name
    text: str = Field(max_length=100_000)
    file_name: str = Field(default="", max_length=255)
    file_size: int = Field(default=0, ge=0, le=file_check.LARGEST)  # so many bytes follow the request


class Scripts:
    def __init__(self, keeper: Keeper, store: MachineStore) -> None:
        self._keeper = keeper
        self._store = store
        self._callers: dict[str, Caller] = {}
        keeper.sources[SOURCE] = self._reread

    def _need_a_phone(self) -> None:
        if not self._store.report.paired:
            raise Problem("No phone is paired with this bridge. Run `gonogo pair`.")

    async def notify(self, caller: Caller) -> None:
        told = Telling.model_validate_json(caller.body)
        content = await caller.read(told.file_size)
        self._need_a_phone()
        _learn_secrets(told, caller)
        if told.file_name:
            await file_check.check(told.file_name, content)
        file = await self._store.spool(content)
        _need_a_listener(told)
        who = told.who or Path(told.folder).name or "/"
        notice = Notice(who=who, text=told.text, ring=True, file_name=told.file_name)
        self._store.publish(notice, file, len(content))
        caller.reply({})

    async def ask(self, caller: Caller) -> None:
        asking = Asking.model_validate_json(caller.body)
        self._need_a_phone()
        _learn_secrets(asking, caller)
        _need_a_listener(asking)
        ask = _describe(asking, caller.pid)
        if warning := rules.as_shown(ask, time.time()).warning:
            raise Problem(warning)  # a script has no desk at which to approve it instead
        gate = self._keeper.open(SOURCE, "", ask, asking.id, limited=True)
        if gate.ask.fingerprint != ask.fingerprint:
            raise Problem("That id belongs to another gate.")
        if gate.state is not State.OPEN:
            raise Problem("The bridge restarted before the answer arrived. Ask again.")
        self._callers[gate.id] = caller
        caller.keep_waiting()
        try:
            limit = None if asking.deadline is None else asking.deadline - time.time()
            await asyncio.wait([caller.last_words], timeout=limit)
            if not caller.last_words.done():
                self._keeper.withdraw(gate.id, "Nobody answered in time.", State.EXPIRED)
                if (kept := self._keeper.get(gate.id)) and kept.gate.state is State.EXPIRED:
                    caller.reply({"expired": True})
                await asyncio.shield(caller.last_words)
            self._keeper.withdraw(gate.id, "The script stopped waiting.")
        finally:
            self._callers.pop(gate.id, None)

    async def drop_those_that_left(self) -> None:
        await asyncio.sleep(RETURN_SECONDS)
        for kept in self._keeper.waiting(SOURCE):
            if kept.gate.id not in self._callers:
                self._keeper.withdraw(kept.gate.id, "The script stopped waiting.")

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        for _ in range(20):  # just after a restart, the script is about to call again
            if caller := self._callers.get(kept.gate.id):
                return Standing(kept.gate.ask, partial(_answer, caller, kept.gate.ask))
            await asyncio.sleep(0.1)
        raise Gone("The script stopped waiting.")


def _learn_secrets(call: _Call, caller: Caller) -> None:
    env_files.watch(call.folder)
    with suppress(psutil.Error):
        learning.from_variables(psutil.Process(caller.pid).environ())


def _need_a_listener(call: _Call) -> None:
    if time.monotonic() > call.waits_until:
        raise Problem("The bridge took too long, so nothing was sent. Try again.")


async def _answer(caller: Caller, ask: Ask, decision: Decision) -> Outcome:
    if caller.last_words.done():
        raise Problem("The script stopped waiting.")
    answer = "".join(map(rules.in_words, ask.questions, decision.answers, strict=False))
    caller.reply({"rejected": decision.choice == REJECT.id, "answer": answer, "reason": decision.reason})
    match (await asyncio.shield(caller.last_words)).split():
        case [b"taken"]:
            return Outcome(state=State.DONE)
        case [b"changed"]:
            raise Problem("Its program or script changed after this card was sent, so it was not run.")
        case [b"exit", status, *output]:
            env_files.watch(ask.folder)  # it may have made a secret, and printed it
            return exited(int(status), _last_lines(base64.b64decode(b"".join(output))))
    return Outcome(state=State.UNKNOWN, words="The script ended without saying what came of it.")


def _last_lines(output: bytes) -> str:
    """Of a progress bar, only what a terminal would still show."""
    rows = [row.rstrip("\r").rpartition("\r")[2] for row in output.decode(errors="replace").split("\n")]
    return "\n".join(tail("\n".join(rows)).split("\n")[-SHOWN_LINES:])


def _describe(asking: Asking, pid: int) -> Ask:
    ask = Ask(
        who=Path(asking.folder).name or "/",
        title=f"{_caller_name(pid)} asks",
        text=asking.text,
        code=shlex.join(asking.command),
        runs=True,
        folder=asking.folder,
        note=f"in {short_path(asking.folder)}",
        choices=(APPROVE, REJECT.but(takes_reason=True)),
        fingerprint=rules.fingerprint(asking.model_dump()),
        expires_at=asking.deadline,
    )
    if asking.options is None:
        return ask
    options = tuple(Option(label=label) for label in asking.options)
    question = Question(text=asking.text, options=options, free=not options)
    return ask.but(text="", questions=(question,), choices=(ANSWER, REJECT.but(takes_reason=bool(options))))


def _caller_name(pid: int) -> str:
    """The program that ran `gonogo`, or its script when that program is an interpreter."""
    try:
        parent = psutil.Process(psutil.Process(pid).ppid())
        name, argv = parent.name(), parent.cmdline()
        is_script = len(argv) > 1 and Path(parent.cwd(), argv[1]).is_file()
    except psutil.Error, OSError:
        return "a script"
    return Path(argv[1]).name if is_script else name
