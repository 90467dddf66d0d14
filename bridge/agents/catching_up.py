"""`/last` and `/sessions`."""

import os
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path

from bridge.agents import history
from bridge.agents.history import Past, Source
from bridge.agents.login_shell import LoginShell
from bridge.agents.registry import Registry
from bridge.agents.scope import Scope
from bridge.agents.store import AgentStore
from bridge.api.agents import Exchange, LastTurn, ListSessions, PastSession, PastSessions
from bridge.runtime.threads import in_thread
from bridge.secrets import env_files
from bridge.secrets.excerpts import first_words

LISTED = 8


class CatchingUp:
    def __init__(self, registry: Registry, records: AgentStore, scope: Scope, shell: LoginShell) -> None:
        self._registry = registry
        self._records = records
        self._scope = scope
        self._shell = shell
        self.project_folders: Callable[[], Mapping[str, str]] = dict

    async def last_turn(self, request_id: str, request: LastTurn) -> Exchange:
        running = self._registry.find(request.agent)
        places = [(one.kind, one.record.folder) for one in self._registry.every_process()]
        is_alone = places.count((running.kind, running.record.folder)) == 1
        last = await in_thread(
            lambda: history.last_turn(running.kind, history.transcript_of(running, is_alone))
        )
        words, turn = running.session.last_words, running.record.turn
        is_behind = (
            words and turn and not turn.is_open and not (last.reply and last.reply.strip()[:20] in words)
        )
        if turn and is_behind and last.at < turn.began_at:  # the hook has told more than the transcript yet
            return Exchange(prompt=turn.prompt, reply=words, at=turn.ended_at)
        return last if last.reply else Exchange(reply=words)

    def sources(self) -> list[Source]:
        kinds = {kind.name: kind for kind in self._registry.kinds()}
        records = (one for one in self._records.records().values() if one.config_folder and one.kind in kinds)
        named = [{kinds[record.kind].config_variable: record.config_folder or ""} for record in records]
        return history.sources(kinds.values(), [os.environ, self._shell.last_known, *named])

    async def list_sessions(self, request_id: str, request: ListSessions) -> PastSessions:
        live = {one.record.session or one.status().session for one in self._registry.every_process()}
        relayed = {record.session for record in self._records.records().values()}
        is_open_to_all = self._scope.has_consent()
        wanted = request.project.lower()
        root = next((folder for name, folder in self.project_folders().items() if name.lower() == wanted), "")

        def is_listed(past: Past) -> bool:
            session, folder = past.heading.session, Path(past.heading.folder)
            is_inside = root and folder.is_relative_to(os.path.expanduser(root))
            is_wanted = is_inside or wanted in ("", _name(folder).lower())
            is_allowed = (is_open_to_all or session in relayed) and not self._scope.ignores(str(folder))
            return bool(is_wanted) and is_allowed and session not in live and folder.is_dir()

        def read(sources: list[Source]) -> list[tuple[Past, tuple[str, Exchange]]]:
            pasts = filter(is_listed, history.newest(sources))
            described = ((past, history.described(past, self._scope.ignores)) for past in pasts)
            return list(islice(((past, about) for past, about in described if about), LISTED))

        found = await in_thread(read, self.sources())
        for past, _ in found:
            env_files.watch(past.heading.folder)
        return PastSessions(sessions=tuple(_listed(past, *about) for past, about in found))


def _name(folder: Path) -> str:
    return "-".join(folder.name.split())


def _listed(past: Past, title: str, last: Exchange) -> PastSession:
    return PastSession(
        kind=past.source.kind.name,
        session=past.heading.session,
        agent_title=past.source.kind.title,
        name=_name(Path(past.heading.folder)),
        title=first_words(title, 60),
        reply=first_words(last.reply, 140),
        at=past.at,
    )
