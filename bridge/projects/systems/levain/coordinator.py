"""A Levain coordinator. It has no gates or daemon: each of its projects is called through its own scripts."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path

from bridge.api.errors import Problem, Refused
from bridge.api.projects import Item
from bridge.api.roadmap import Offer, Snapshot
from bridge.api.values import Ask, Decision, Outcome, State
from bridge.gates import rules
from bridge.projects.systems.detached import run_detached
from bridge.projects.systems.levain import Levain, changes, tool
from bridge.projects.systems.levain.tool import ORCH, Install
from bridge.projects.systems.system import Plan, System, not_done
from bridge.runtime.home import short_path
from bridge.runtime.tasks import spawn

START_SECONDS = 10
_LIST = re.compile(r"^coordinates:(.*(?:\n(?:[ \t#-].*)?)*)", re.MULTILINE)
_ENTRY = re.compile(
    r"""^[ \t]*#.*|"(\w[^":]*):(/[^"]*)"|'(\w[^':]*):(/[^']*)'|(\w[\w.-]*):(/[^#,\]\n]*)|#.*""", re.M
)


class Coordinator(Install):
    name = "Levain coordinator"
    verbs = ("bug",)

    def is_here(self) -> bool:
        return self.role() == "coordinator"

    def _listed(self) -> dict[str, Path]:
        block = _LIST.search(tool.read(tool.config_file(self.root)))
        entries = [list(filter(None, found)) for found in _ENTRY.findall(block[1] if block else "")]
        return {entry[0]: Path(entry[1].strip()).resolve() for entry in entries if entry}

    def members(self) -> list[Path]:
        return list(self._listed().values())

    def _followed(self) -> dict[str, System]:
        """Only a project that the owner added has code that may run."""
        added = {peer.root: peer for peer in self.peers().values() if isinstance(peer, Levain)}
        return {name: added[root] for name, root in self._listed().items() if root in added}

    def state_files(self) -> list[Path]:
        return [root / ORCH / "daemon.pid" for root in self.members()]

    async def snapshot(self) -> Snapshot:
        followed = self._followed()

        async def standing(name: str, root: Path) -> str:
            if name not in followed:
                return f"{name}: not followed. Run `gonogo project add {short_path(root)}`"
            try:
                return f"{name}: daemon {'running' if await tool.daemon_runs(followed[name]) else 'off'}"
            except Problem as problem:
                return f"{name}: {problem}"

        facts = await asyncio.gather(*(standing(*entry) for entry in self._listed().items()))
        offers = (
            Offer(label="Stop all", verb="stop-all"),
            Offer(label="Resume all", verb="resume-all"),
            Offer(label="File a bug…", verb="bug"),
            Offer(label="File a request…", verb="request"),
        )
        return Snapshot(headline=f"coordinates {len(facts)}", facts=tuple(facts), offers=offers)

    async def propose(self, verb: str, words: Sequence[str]) -> Plan | Item:
        if verb not in ("bug", "request", "stop-all", "resume-all"):
            return await super().propose(verb, words)
        if not (followed := self._followed()):
            raise Refused("None of its projects is followed. See /state.")
        if verb in ("bug", "request"):
            return self._file(followed, verb, words)
        stop = verb == "stop-all"

        async def one(name: str, member: System) -> tuple[bool, str]:
            try:
                worked, words = await (_stop if stop else _start)(member)
            except Problem as problem:
                worked, words = False, str(problem)
            return worked, f"{name}: {words}"

        async def act(decision: Decision) -> Outcome:
            results = await asyncio.gather(*(one(*entry) for entry in followed.items()))
            state = State.DONE if all(worked for worked, _ in results) else State.FAILED
            return Outcome(state=state, words="\n".join(words for _, words in results))

        left_out = ", ".join(self._listed().keys() - followed.keys())
        ask = Ask(
            title="stop every daemon?" if stop else "start every daemon?",
            code=tool.shown("lv-orchestrate.sh", "--stop" if stop else "--daemon"),
            note=f"In {', '.join(followed)}. "
            + (
                "Running workers go on."
                if stop
                else "Workers run without permission prompts and spend tokens."
            ),
            warning=left_out and f"Not followed, and so left out: {left_out}.",
            fingerprint=rules.fingerprint(
                verb, [(member.root, member.approved) for member in followed.values()]
            ),
        )
        return Plan(ask, act)

    def _file(self, followed: dict[str, System], kind: str, words: Sequence[str]) -> Plan:
        # Without --to it would file in every project.
        if not words or words[0] not in followed:
            raise Refused("In which of its projects?", tuple((name, (name, *words)) for name in followed))
        name, member = words[0], followed[words[0]]
        argv = ["lv-dep-notify.sh", changes.bug_title(words[1:]), "--to", name, "--kind", kind]

        async def act(decision: Decision) -> Outcome:
            await member.check_code()  # the filing is done by the member's own script
            async with tool.turns[member.root]:
                ran = await tool.call(self, *argv)
            # A skip exits 0 too.
            if filed := re.search(rf"^NOTIFIED {re.escape(name)} (\S+)", ran.out, re.MULTILINE):
                return Outcome(state=State.DONE, words=f"Filed as {filed[1]} in {name}.")
            return not_done(ran)

        fingerprint = rules.fingerprint(argv, member.root, member.approved)
        return Plan(Ask(title=f"file this in {name}?", code=tool.shown(*argv), fingerprint=fingerprint), act)


async def _stop(member: System) -> tuple[bool, str]:
    await tool.call(member, "lv-orchestrate.sh", "--stop")  # always exits 0
    return (False, "still running") if await tool.daemon_runs(member) else (True, "stopped")


async def _start(member: System) -> tuple[bool, str]:
    if await tool.daemon_runs(member):
        return True, "was running already"
    tool.writable(member.root)
    # It stays in the foreground, and ends at once if it is disabled.
    daemon = asyncio.ensure_future(
        run_detached(member, tool.command("lv-orchestrate.sh", "--daemon", session=False))
    )
    spawn(asyncio.wait([daemon]))
    for _ in range(START_SECONDS * 4):
        await asyncio.wait([daemon], timeout=0.25)
        if daemon.done():
            return False, f"did not start. {daemon.result()[1]}"
        if await tool.daemon_runs(member):
            return True, "running"
    return False, "started, but does not report that it runs"
