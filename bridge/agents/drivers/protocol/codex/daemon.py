"""Follows every thread of one daemon, and keeps each tied to the session that it belongs to."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from bridge.agents.drivers.narrator import Narrator
from bridge.agents.drivers.protocol.channel import log_once
from bridge.agents.drivers.protocol.codex import ties
from bridge.agents.drivers.protocol.codex.rpc import Connection, Denied, Json, Lost
from bridge.agents.drivers.protocol.codex.thread import MISREAD, About, Thread
from bridge.agents.drivers.terminal import matching
from bridge.agents.kinds.codex import narration
from bridge.agents.kinds.kind import Kind
from bridge.agents.registry import RETURN_SECONDS, Registry
from bridge.agents.running import Running
from bridge.agents.sessions import Sessions
from bridge.agents.state.entries import Used
from bridge.agents.state.observations import Identified, Measured, Observation, Replied, Submitted
from bridge.agents.state.session import Session
from bridge.api.values import Usage
from bridge.runtime.tasks import spawn
from bridge.secrets import env_files

SUBSCRIBE_TRIES = 100  # a thread cannot be joined until its first prompt is on disk


class Daemon:
    def __init__(
        self,
        connection: Connection,
        kind: Kind,
        terminals: Callable[[], list[Running]],
        registry: Registry,
        sessions: Sessions,
    ) -> None:
        self._connection = connection
        self._kind = kind
        self._terminals = terminals
        self._registry = registry
        self._sessions = sessions
        self.threads: dict[str, Thread] = {}
        self.has_joined = asyncio.Event()
        self._passed_over: set[str] = set()
        # One for each thread, so that its messages stay in order and it holds up no other.
        self._in_order: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self) -> None:
        """Returns once the connection has ended."""
        listening = asyncio.create_task(self._connection.listen(lambda message: spawn(self._take(message))))
        try:
            await self._join()
            while not (await asyncio.wait([listening], timeout=2))[0]:
                await self._tidy()
        except Lost:
            pass
        except (Denied, *MISREAD) as error:
            log_once("Codex's daemon", f"on joining: {error!r}")
        finally:
            self._connection.close()
            self.has_joined.set()
            for thread in self.threads.values():
                self._detach(thread)
            self.threads.clear()

    async def _join(self) -> None:
        await self._connection.greet()
        await self._registry.sweep(at_once=True)
        for thread_id in (await self._connection.call("thread/loaded/list"))["data"]:
            async with self._in_order[thread_id]:
                with suppress(Denied), self._misreading(thread_id, "thread/read"):
                    await self._thread(thread_id)
        self._tie_old()
        self.has_joined.set()
        await self._tidy()

    def _tie_old(self) -> None:
        terminals = self._terminals()
        for terminal in (one for one in terminals if not (one.channel or one.runs_its_hooks)):
            others = [
                one
                for one in terminals
                if one is not terminal and one.record.folder == terminal.record.folder
            ]
            if thread := ties.of_old(terminal, self._unclaimed(terminal, others), others):
                self._attach(thread, terminal)

    def _unclaimed(self, terminal: Running, others: list[Running]) -> list[Thread]:
        theirs = {other.record.session for other in others}
        free = (
            one
            for one in self.threads.values()
            if not (one.is_tied or one.is_misread or one.about.id in theirs)
        )
        return [
            thread
            for thread in free
            if thread.root is thread
            and (thread.about.id == terminal.record.session or ties.could_show(terminal, thread))
        ]

    async def _thread(self, thread_id: str) -> Thread | None:
        if thread_id not in self.threads and thread_id not in self._passed_over:
            about = About.model_validate(
                (await self._connection.call("thread/read", threadId=thread_id))["thread"]
            )
            parent = await self._thread(about.parent) if about.parent else None
            is_wanted = parent if about.parent else about.source in (None, "user")
            if about.ephemeral or not is_wanted:  # such as the one that writes a title
                self._passed_over.add(thread_id)
            else:
                thread = self.threads.setdefault(thread_id, Thread(about, self._connection, parent))
                thread.catch_up = lambda: self._catch_up(thread_id)
        return self.threads.get(thread_id)

    async def _catch_up(self, thread_id: str) -> None:
        await self._connection.call("thread/loaded/list", limit=1)
        await asyncio.sleep(0)
        async with self._in_order[thread_id]:
            pass

    def _tell_limits(self, given: Json) -> None:
        """They are the account's, and so every thread's."""
        with self._misreading("", "account/rateLimits/updated"):
            windows = filter(None, (given["rateLimits"].get(name) for name in ("primary", "secondary")))
            limits = tuple(
                narration.limit(one["windowDurationMins"], one["usedPercent"], one["resetsAt"])
                for one in windows
            )
            for thread in list(self.threads.values()):
                if thread.running and limits:
                    self._sessions.observe(thread.running, Measured(Usage(limits=limits)))

    async def _take(self, message: Json) -> None:
        given = message.get("params")
        if not isinstance(given, dict):
            return
        if message.get("method") == "account/rateLimits/updated":
            self._tell_limits(given)
        started = given.get("thread")
        thread_id = given.get("threadId") or (isinstance(started, dict) and started.get("id"))
        if not isinstance(thread_id, str):
            return
        async with self._in_order[thread_id]:
            with suppress(Lost, Denied), self._misreading(thread_id, message["method"]):
                await self._take_in_order(thread_id, message)

    @contextmanager
    def _misreading(self, thread_id: str, method: str) -> Iterator[None]:
        """A thread that cannot be read goes on by its hooks, and holds up no other."""
        try:
            yield
        except MISREAD as error:
            log_once("Codex's daemon", f"{method}: {type(error).__name__}")
            if thread := self.threads.get(thread_id):
                thread.is_misread = True
                self._detach(thread)

    async def _take_in_order(self, thread_id: str, message: Json) -> None:
        method, given = message["method"], message["params"]
        is_unloaded = method == "thread/status/changed" and given["status"]["type"] == "notLoaded"
        if is_unloaded or method in ("thread/closed", "thread/archived", "thread/deleted"):
            self._passed_over.discard(thread_id)
            if gone := self.threads.pop(thread_id, None):
                self._detach(gone)
            return
        is_new = thread_id not in self.threads
        if is_new and method not in ("thread/started", "thread/status/changed"):
            return
        thread = await self._thread(thread_id)
        if thread is None or thread.is_misread:
            return
        if method == "thread/status/changed":
            thread.set_status(given["status"])
        if is_new and thread.root is thread and self.has_joined.is_set():
            await self._tie_new(thread)
        if thread.is_active and not thread.is_subscribed:
            await self._subscribe(thread)
        await self._tell(thread, thread.observe(message))
        if method == "thread/status/changed" and thread.running:
            self._sessions.stirred.set()

    async def _subscribe(self, thread: Thread) -> None:
        """The daemon then sends each open request again."""
        if self._registry.ignores(thread.about.cwd):
            return
        latest = {"limit": 1, "itemsView": "full"}  # only this has an edit that still waits, with its diff
        for _ in range(SUBSCRIBE_TRIES):
            with suppress(Denied):
                joined = await self._connection.call(
                    "thread/resume", threadId=thread.about.id, excludeTurns=True, initialTurnsPage=latest
                )
                thread.is_subscribed = True
                await self._take_turn_so_far(thread, joined["initialTurnsPage"]["data"])
                return
            await asyncio.sleep(0.01)

    async def _take_turn_so_far(self, thread: Thread, turns: list[Json]) -> None:
        for turn in turns:
            # A short turn can be over before it can be joined. Its transcript may have told of it by then.
            is_over, started_at = turn["status"] != "inProgress", turn.get("startedAt") or 0
            if is_over and thread.running and _knows_of_an_end(thread.running.session, since=started_at):
                continue
            thread.begin(turn["id"])
            prompts = [told for item in turn["items"] for told in thread.item(item, False, started_at)]
            if not (thread.running and thread.running.session.open_turn):
                await self._tell(thread, prompts[:1])
            await self._tell(thread, thread.story_so_far(turn["items"]))
            if is_over:
                usage = self._missed_usage(thread) if turn["status"] == "failed" else []
                await self._tell(thread, [*usage, *thread.completed(turn)])

    def _missed_usage(self, thread: Thread) -> list[Observation]:
        """Only the transcript still tells when a limit ends."""
        news = Narrator().news(self._kind, thread.about.path or "")
        used = [entry.usage for entry in news if isinstance(entry, Used)]
        return [Measured(used[-1])] if used else []

    async def _tell(self, thread: Thread, observations: list[Observation]) -> None:
        root = thread.root
        for observation in observations:
            if isinstance(observation, Submitted):
                await self._tie_spoken(root, observation)
            elif isinstance(observation, Replied) and root.running:
                await self._sessions.look_ahead(root.running, observation)
            if root.running is None:
                self._list_as_unknown(root)
            if root.running:
                env_files.watch(root.running.record.folder)
                self._sessions.observe(root.running, observation)

    def _candidates(self, thread: Thread) -> list[Running]:
        return [terminal for terminal in self._terminals() if ties.could_show(terminal, thread)]

    async def _tie_new(self, thread: Thread) -> None:
        await self._registry.sweep(thorough=True)
        candidates = self._candidates(thread)
        if terminal := ties.of_new(thread, candidates, time.time()):
            self._attach(thread, terminal)
        elif all(terminal.channel for terminal in candidates):  # one of them has moved on to it
            for terminal in candidates:
                if isinstance(terminal.channel, Thread) and not terminal.channel.is_active:
                    terminal.channel.is_surely_its_own = False

    async def _tie_spoken(self, thread: Thread, said: Submitted) -> None:
        if said.by == "phone":
            return
        if thread.is_tied:
            thread.is_surely_its_own = True
            return
        terminal = ties.of_spoken(thread, self._candidates(thread))
        if terminal is None:
            terminal = await matching.by_screen(self._registry, self._kind, said)
        if terminal:
            self._attach(thread, terminal)

    def _list_as_unknown(self, thread: Thread) -> None:
        if running := self._registry.untied(self._kind, thread.about.id, thread.about.cwd):
            self._attach(thread, running)

    def _attach(self, thread: Thread, running: Running) -> None:
        if not self._registry.still_follows(running, thread.about.cwd):
            return
        if thread.running and thread.running is not running:
            self._registry.let_go(thread.running)
        if isinstance(running.channel, Thread):
            self._detach(running.channel)
        thread.running, thread.is_surely_its_own = running, bool(running.record.pid)
        running.expires_at = math.inf
        self._sessions.observe(running, Identified(thread.about.id, thread.about.path or ""))
        self._sessions.connect(running, thread)
        self._sessions.observe(running, running.recall())
        for request in thread.still_asked():
            self._sessions.observe(running, request)

    def _detach(self, thread: Thread) -> None:
        if running := thread.running:
            thread.running = None
            self._sessions.disconnect(running, thread)
            if not running.record.pid:
                running.expires_at = time.monotonic() + RETURN_SECONDS

    async def _tidy(self) -> None:
        self._tie_old()
        for thread in list(self.threads.values()):
            if thread.is_misread or self._in_order[thread.about.id].locked():
                continue
            async with self._in_order[thread.about.id]:
                with suppress(Denied), self._misreading(thread.about.id, "thread/resume"):
                    await self._tidy_one(thread)
        self._in_order = defaultdict(
            asyncio.Lock,
            {key: lock for key, lock in self._in_order.items() if key in self.threads or lock.locked()},
        )

    async def _tidy_one(self, thread: Thread) -> None:
        is_untied = thread.root is thread and not thread.is_tied
        if is_untied and self._may_be_open_somewhere(thread):
            if thread.running is None:
                self._list_as_unknown(thread)
        elif is_untied and thread.running:
            self._registry.let_go(thread.running)
        if thread.is_active and not thread.is_subscribed:
            await self._subscribe(thread)
        elif thread.is_subscribed and not (thread.is_active or thread.running):
            thread.is_subscribed = False  # or the daemon would keep it loaded for ever
            await self._connection.call("thread/unsubscribe", threadId=thread.about.id)

    def _may_be_open_somewhere(self, thread: Thread) -> bool:
        """One whose terminal has quit is no live agent. A pane is typed to, which then ties it."""
        if thread.is_active or not thread.about.is_of_a_terminal:
            return True
        return any(ties.is_free(terminal) and not terminal.location for terminal in self._candidates(thread))


def _knows_of_an_end(session: Session, since: float) -> bool:
    last, likely = session.record.turn, session.likely_ending
    return bool((last and last.ended_at > since) or (likely and not session.open_turn and likely.at > since))
