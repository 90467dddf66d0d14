"""leanwerk, written from its product page and never run against it. The owner names every path and field."""

import asyncio
import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.api.errors import Problem
from bridge.api.projects import Item
from bridge.api.roadmap import Offer, Snapshot
from bridge.api.values import APPROVE, REJECT, Ask, Decision, Outcome, State
from bridge.config.projects import HeldActions, LeanwerkSettings
from bridge.gates import rules
from bridge.gates.commands import exited
from bridge.projects.systems import gbln
from bridge.projects.systems.detached import run_detached
from bridge.projects.systems.gbln import Data
from bridge.projects.systems.system import Plan, System
from bridge.runtime.home import short_path
from bridge.runtime.process import exit_words
from bridge.secrets.excerpts import first_rows, tail

LARGEST = 2 << 20
INCOMPLETE = "Its command or payload is missing, so it cannot be approved from the phone."
LEDGER_ROWS = 30


class Leanwerk(System):
    name = "leanwerk"

    def is_here(self) -> bool:
        return any(entry.is_for(self.root) for entry in self.settings.projects.leanwerk)

    @property
    def _own(self) -> LeanwerkSettings:
        return self.own(self.settings.projects.leanwerk)

    def code(self) -> list[Path]:
        return [self.path(self._own.binary)]

    def _held_files(self) -> list[Path]:
        if (held := self._own.held) is None:
            return []
        path = self.path(held.path)
        return sorted(file for file in (path.glob("[!.]*") if path.is_dir() else [path]) if file.is_file())

    def gate_files(self) -> list[Path]:
        return [self.path(held.path), *self._held_files()] if (held := self._own.held) else []

    def state_files(self) -> list[Path]:
        return [
            self.path(name) for name in (*self._own.ledger, self._own.stop_file) if name
        ] + self._held_files()

    async def snapshot(self) -> Snapshot:
        own = self._own
        ran = await self.run([str(self.path(own.binary)), "roadmap", "list"])
        facts = []
        if ran.status != 0:
            facts.append(f"lw roadmap list: {exit_words(ran.status)}")
        if own.held is None:
            facts.append("Held actions are not configured")
        blocks = [
            tail(ran.out + ran.err),
            *[await asyncio.to_thread(self._ledger, name) for name in own.ledger],
        ]
        stopped = bool(own.stop_file) and self.path(own.stop_file).exists()
        stop = (
            Offer(label="Remove the stop file", verb="go-on")
            if stopped
            else Offer(label="Stop the loop", verb="stop")
        )
        return Snapshot(
            headline="stop file is set" if stopped else "",
            facts=tuple(facts),
            text="\n\n".join(filter(None, blocks)),
            offers=(stop,) if own.stop_file else (),
        )

    def _ledger(self, name: str) -> str:
        text = ""
        try:
            rows = list(_flat(gbln.loads(text := _read(self.path(name)))))
        except Problem as problem:
            return f"{name}: {problem}\n{tail(text)}"
        return tail("\n".join([f"{name}:", *first_rows(rows, LEDGER_ROWS)]))

    async def waiting(self) -> dict[str, Plan]:
        plans: dict[str, Plan] = {}
        if (held := self._own.held) is None:
            return plans
        for path in self._held_files():
            for record in await asyncio.to_thread(_records, path, held):
                action = _field(record, held.id).strip()
                if not (action.isascii() and action.isdigit()) or action in plans:
                    raise Problem(
                        f"A held action in {path.name} has no {held.id} of its own, made of digits."
                    )
                plans[action] = self._plan(action, record, held)
        return plans

    def _plan(self, action: str, record: Data, held: HeldActions) -> Plan:
        command, payload = _field(record, held.command), _field(record, held.payload)
        whole = bool(command) and _at(record, held.payload) is not None

        async def act(decision: Decision) -> Outcome:
            argv = [str(self.path(self._own.binary)), "amode", decision.choice, action]
            status, output = await run_detached(self, argv)  # approving resumes the model's loop
            if status < 0:
                return Outcome(
                    state=State.UNKNOWN, words="It was interrupted: check it at the desk.", output=output
                )
            return exited(status, output)

        ask = Ask(
            title=f"held action {action}",
            code=f"{command}\n\n{payload}" if payload else command,
            runs=True,
            note=" · ".join(
                filter(None, [held.task and _field(record, held.task), "approving resumes the loop"])
            ),
            warning="" if whole else INCOMPLETE,
            choices=(APPROVE, REJECT) if whole else (REJECT,),
            fingerprint=rules.fingerprint(action, command, payload, whole),
        )
        return Plan(ask, act, once=True)

    async def propose(self, verb: str, words: Sequence[str]) -> Plan | Item:
        if verb not in ("stop", "go-on") or not self._own.stop_file:
            return await super().propose(verb, words)
        path, stop = self.path(self._own.stop_file), verb == "stop"

        async def act(decision: Decision) -> Outcome:
            try:
                path.touch(exist_ok=False) if stop else path.unlink()
            except OSError as error:
                raise Problem(f"{short_path(path)}: {error.strerror}.") from error
            words = (
                "The loop ends before its next step."
                if stop
                else "The stop file is gone. No loop was started."
            )
            return Outcome(state=State.DONE, words=words)

        code = shlex.join(["touch" if stop else "rm", str(path)])
        title = "stop the loop?" if stop else "remove the stop file?"
        return Plan(Ask(title=title, code=code, fingerprint=rules.fingerprint(code)), act)


def _read(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST:
            raise Problem(f"it is not a file of at most {LARGEST >> 20} MB")
        return path.read_bytes().decode("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise Problem("it cannot be read as UTF-8 text") from error


def _records(path: Path, held: HeldActions) -> list[Data]:
    try:
        whole = gbln.loads(_read(path), as_written=True)
    except Problem as problem:
        raise Problem(f"Cannot read the held actions in {path.name}: {problem}.") from problem
    found = _at(whole, held.records)
    if found is None and whole:
        raise Problem(f"{path.name} has no {held.records}. Fix held.records in config.toml.")
    if not found:
        return []
    records = found if isinstance(found, list) else [found]
    return [
        record for record in records if all(_field(record, key) == value for key, value in held.where.items())
    ]


def _at(data: Data, dotted: str) -> Data:
    for key in filter(None, dotted.split(".")):
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _field(record: Data, dotted: str) -> str:
    found = _at(record, dotted)
    if found is None:
        return ""
    return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)


def _flat(data: Data, name: str = "") -> Iterator[str]:
    if isinstance(data, dict | list):
        for key, inner in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _flat(inner, f"{name}.{key}" if name else str(key))
    else:
        yield f"{name} = {json.dumps(data, ensure_ascii=False)}"
