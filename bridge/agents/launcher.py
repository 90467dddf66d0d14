"""Proposals to start or resume an agent from an argument list: in a new tmux window, or by ACP."""

import asyncio
import os
import re
import shlex
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from bridge.agents import history, roots
from bridge.agents.drivers.terminal.tmux import windows
from bridge.agents.kinds import acp
from bridge.agents.kinds.kind import Kind
from bridge.agents.login_shell import TOKEN, LoginShell
from bridge.agents.messages import Messenger
from bridge.agents.registry import Registry
from bridge.agents.running import Running
from bridge.agents.scope import Scope
from bridge.agents.sessions import Sessions
from bridge.agents.state.observations import Assigned
from bridge.agents.store import AgentStore
from bridge.api.errors import Gone, Problem, Refused
from bridge.api.values import APPROVE, REJECT, Ask, Choice, Decision, Outcome, State, Value
from bridge.gates import rules
from bridge.gates.keeper import Keeper, Kept, Proposal, Standing
from bridge.repo import git
from bridge.runtime import process
from bridge.runtime.home import Home, short_path
from bridge.runtime.python import PYTHON
from bridge.runtime.threads import in_thread
from bridge.secrets.excerpts import free_name

SOURCE = "launch"
START_SECONDS = 30
HOST_SECONDS = 120
MOST_OFFERED = 30
WORKTREE = Choice(id="worktree", label="In a fresh worktree", past="Approved, in a fresh worktree")
RESUME = Choice(id="resume", label="Resume the last session", past="Approved, resuming")


class Launch(Value):
    kind: str
    folder: str
    prompt: str = ""
    story: str = ""
    session: str | None = None
    config_folder: str | None = None  # that of the session to resume


class Launcher:
    def __init__(
        self,
        keeper: Keeper,
        registry: Registry,
        records: AgentStore,
        sessions: Sessions,
        messenger: Messenger,
        scope: Scope,
        shell: LoginShell,
        home: Home,
    ) -> None:
        self._home = home
        self._registry = registry
        self._records = records
        self._sessions = sessions
        self._scope = scope
        self._messenger = messenger
        self._shell = shell
        keeper.sources[SOURCE] = self._reread

    async def propose_new(
        self, words: Sequence[str], projects: Mapping[str, str], under: Sequence[str]
    ) -> Proposal:
        """`words` are a project and, optionally, all the rest as one text."""
        newest = sorted(self._records.records().values(), key=lambda record: -record.agent.since)
        folders = {name: os.path.expanduser(folder) for name, folder in projects.items()}
        for record in newest:  # where agents have run needs no set-up
            if record.folder not in folders.values() and os.path.isdir(record.folder):
                folders.setdefault("-".join(Path(record.folder).name.split()), record.folder)
        for repository in await in_thread(roots.repositories, under):
            if repository not in folders.values():
                folders[free_name(Path(repository).name, folders)] = repository
        is_known = words and words[0].lower() in map(str.lower, folders)
        if words and not is_known and (named := roots.folder(under, words[0])):
            folders[words[0]] = named
        folders = {name: folder for name, folder in folders.items() if not self._scope.ignores(folder)}
        if not folders:
            raise Refused(
                "No folder is known yet. At the desk, run `gonogo project add PATH`, or set `roots`."
            )
        name = next((known for known in folders if words and known.lower() == words[0].lower()), None)
        if name is None:
            why = f"There is no project {words[0]}. These are:" if words else "In which project?"
            raise Refused(why, tuple((known, (known, *words[1:])) for known in list(folders)[:MOST_OFFERED]))
        installed = await self._startable()
        prompt = "".join(words[1:]).strip()
        first, _, rest = prompt.partition(" ")
        if first.lower() in installed:
            kind, prompt = first.lower(), rest.strip()
        elif absent := next((one for one in self._registry.kinds() if one.name == first.lower()), None):
            raise Refused(f"{absent.argv()[0]} is not on your PATH.")
        elif not prompt and len(installed) > 1:
            raise Refused(
                "Which agent?", tuple((kind.title, (name, kind.name)) for kind in installed.values())
            )
        else:
            kind = await self.usual_kind(folders[name])
        return await self._proposal(Launch(kind=kind, folder=folders[name], prompt=prompt))

    async def installed(self) -> dict[str, Kind]:
        path = (await self._shell.environment())["PATH"]
        return {kind.name: kind for kind in self._registry.kinds() if shutil.which(kind.argv()[0], path=path)}

    async def _startable(self) -> dict[str, Kind]:
        installed = await self.installed()
        if not any(kind.is_started_by_gonogo for kind in installed.values()):
            _need_tmux()
        if not installed:
            raise Refused("No agent is on your PATH. Install one, or name it in config.toml.")
        return installed

    async def usual_kind(self, folder: str) -> str:
        """The one last used in this folder, or else anywhere, or else the first that is installed."""
        installed = await self._startable()
        records = self._records.records().values()
        used = sorted(records, key=lambda record: (record.folder != folder, -record.agent.since))
        return next(kind for kind in [*(record.kind for record in used), *installed] if kind in installed)

    async def propose_resume(self, agent_id: str) -> Proposal:
        record = self._records.records().get(agent_id)
        if record is None:
            raise Refused("That was too long ago. Try /new.")
        session = record.session if re.fullmatch(r"\w[\w-]*", record.session) and record.agent.task else None
        launch = Launch(
            kind=record.kind,
            folder=record.folder,
            story=record.story,
            session=session,
            config_folder=record.config_folder,
        )
        return await self._proposal(launch)

    async def propose_past(self, sources: Sequence[history.Source], session: str) -> Proposal:
        is_an_id = history.SESSION_ID.fullmatch(session)
        past = await in_thread(lambda: next(history.newest(sources, session), None)) if is_an_id else None
        if past is None:
            raise Gone("That session is no longer on disk. See /sessions.")
        launch = Launch(
            kind=past.source.kind.name,
            folder=past.heading.folder,
            session=session,
            config_folder=past.source.variable,
        )
        return await self._proposal(launch)

    async def _proposal(self, launch: Launch) -> Proposal:
        return Proposal(SOURCE, launch.model_dump_json(), await self._read(launch))

    async def _kind(self, launch: Launch) -> tuple[Kind, str]:
        path = (await self._shell.environment())["PATH"]
        for kind in self._registry.kinds():
            if kind.name == launch.kind and (program := shutil.which(kind.argv()[0], path=path)):
                return kind, os.path.abspath(program)
        raise Gone(f"{launch.kind} is not on your PATH.")

    async def _read(self, launch: Launch) -> Ask:
        (kind, program), folder = await self._kind(launch), Path(launch.folder)
        if not kind.is_started_by_gonogo:
            _need_tmux()
        if self._scope.ignores(launch.folder):
            raise Gone("That folder is listed under ignore in config.toml.")
        if not folder.is_dir():
            raise Gone(f"{short_path(folder)} no longer exists.")
        if any(
            launch.session in (running.record.session, running.status().session)
            for running in self._registry.running.values()
            if running.is_alive()
        ):
            raise Gone("That session is running again.")
        argv, is_new = kind.argv(launch.session), launch.session is None
        choices = [APPROVE, REJECT]
        if is_new and (folder / ".git").exists():
            choices.append(WORKTREE)
        if is_new and kind.argv("") != argv:
            choices.append(RESUME)
        return Ask(
            who=folder.name,
            title=f"{'start' if is_new else 'resume'} {kind.title}?",
            text=launch.prompt,
            code=shlex.join(argv),
            note=f"in {short_path(folder)}",
            choices=tuple(choices),
            fingerprint=rules.fingerprint(launch, argv, folder.resolve(), os.path.realpath(program)),
            proposal=True,
            starts_agent=True,
        )

    async def _reread(self, kept: Kept, decision: Decision) -> Standing:
        return await self.standing(Launch.model_validate_json(kept.subject), kept.gate.id)

    async def standing(self, launch: Launch, request_id: str) -> Standing:
        return Standing(await self._read(launch), partial(self._start, request_id, launch))

    async def _start(self, request_id: str, launch: Launch, decision: Decision) -> Outcome:
        (kind, program), folder = await self._kind(launch), Path(launch.folder)
        if decision.choice == WORKTREE.id:
            folder = await _worktree(folder, launch.prompt)
        argv = kind.argv("" if decision.choice == RESUME.id else launch.session)
        if kind.is_started_by_gonogo:
            running = await self._host(launch, kind, folder, [program, *argv[1:]])
        else:
            running = await self._arrival(await self._open(launch, kind, folder, [program, *argv[1:]]))
        if running is None:
            return Outcome(state=State.FAILED, words=f"{kind.title} did not start, or ended at once.")
        self._sessions.observe(running, Assigned(launch.story))
        with suppress(Problem):  # it may have ended already
            await windows.name_window(running.pane.id, running.agent.name)
        words = f"{running.agent.name} runs in {short_path(folder)}."
        # Typed, not passed as an argument: there it could be taken for a subcommand, and `ps` would show it.
        typed = (
            await self._messenger.send_when_ready(request_id, running, launch.prompt)
            if launch.prompt
            else None
        )
        why = (
            f" The prompt is not confirmed: it {typed.why}." if typed and typed.result != "delivered" else ""
        )
        state, last_reply = (
            State.FAILED if why else State.DONE,
            await in_thread(_last_reply, running, launch.session),
        )
        return Outcome(state=state, words=words + why, started=running.agent.id, last_reply=last_reply)

    async def _host(self, launch: Launch, kind: Kind, folder: Path, argv: Sequence[str]) -> Running | None:
        """The first process ends once the agent has a session, and prints the pid of the one that stays."""
        host = [*PYTHON, "-m", acp.HOST, str(self._home.socket), kind.name]
        variables = await self._shell.environment()
        started = await process.run(
            [*host, launch.session or "", *argv], cwd=folder, env=variables, seconds=HOST_SECONDS
        )
        if started.status != 0:
            raise Problem(f"{kind.title} did not start. {started.out.strip()}")
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and psutil.pid_exists(pid := int(started.out)):
            if (running := self._registry.with_pid(pid)) and running.record.session:
                return running
            await asyncio.sleep(0.02)
        return None

    async def _open(self, launch: Launch, kind: Kind, folder: Path, argv: Sequence[str]) -> str:
        variables, unset = await self._shell.environment(), ["-u", TOKEN]  # tmux's server may have it
        if launch.config_folder:
            variables[kind.config_variable] = launch.config_folder
        elif launch.config_folder is not None and kind.config_variable:
            unset += ["-u", kind.config_variable]
        # tmux would put the PATH of its caller in place of this one.
        return await windows.open_window(
            folder, ["env", *unset, f"PATH={variables['PATH']}", *argv], variables
        )

    async def _arrival(self, pane: str) -> Running | None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            await self._registry.sweep(thorough=True)
            for running in self._registry.running.values():
                if running.agent.pane == pane:
                    return running
            if not self._registry.has_pane(pane):
                break
            await asyncio.sleep(0.1)
        return None


def _last_reply(running: Running, session: str | None) -> str:
    source = history.Source(running.kind, running.record.config_folder or "")
    past = next(history.newest([source], session), None) if session else None
    return history.last_turn(running.kind, str(past.path)).reply if past else ""


def _need_tmux() -> None:
    if shutil.which("tmux") is None:
        raise Gone("gonogo starts agents in tmux, which is not installed. One that you start appears here.")


async def _worktree(repository: Path, prompt: str) -> Path:
    """Beside the repository, on a new branch named after the task."""
    topic = "-".join(re.findall(r"[a-z0-9]+", prompt.lower())[:4])[:30] or time.strftime("%m%d-%H%M")
    branches = (await git.git(repository, "branch", "--format=%(refname:short)")).split()
    names = (topic, *(f"{topic}-{number}" for number in range(2, 1000)))
    name = next(name for name in names if name not in branches and not Path(f"{repository}-{name}").exists())
    await git.git(repository, "worktree", "add", "-q", "-b", name, f"{repository}-{name}", seconds=300)
    return Path(f"{repository}-{name}")
