"""What is over: an agent's last turn, and past sessions. Both are read from the ends of transcripts."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from bridge import secrets
from bridge.agents.drivers.narrator import MOST_BYTES, UNKNOWN_SHAPE, entries_of
from bridge.agents.kinds import transcripts
from bridge.agents.kinds.kind import Heading, Kind
from bridge.agents.kinds.transcripts import TAIL_BYTES
from bridge.agents.running import Running
from bridge.agents.state.entries import Began, Prompted, Said
from bridge.api.agents import Exchange

SESSION_ID = re.compile(r"\w[\w-]*")
MOST_OPENED = 400  # of the newest transcripts, for one list
LONGEST_PROMPT = 2000


class Source(NamedTuple):
    kind: Kind
    variable: str  # the value that names its config folder, or "" for the usual one

    def transcripts(self, session: str = "") -> Iterator[tuple[Path, float]]:
        folder = self.kind.config_folder({self.kind.config_variable: self.variable})
        return self.kind.dated_transcripts(folder, session)


class Past(NamedTuple):
    source: Source
    heading: Heading
    path: Path
    at: float


def sources(kinds: Iterable[Kind], environments: Iterable[Mapping[str, str]]) -> list[Source]:
    pairs = itertools.product([kind for kind in kinds if kind.config_variable], [{}, *environments])
    return list(dict.fromkeys(Source(kind, named.get(kind.config_variable, "")) for kind, named in pairs))


def last_turn(kind: Kind, transcript: str, most_bytes: int = MOST_BYTES) -> Exchange:
    """The last in which it said anything."""
    said: dict[object, str] = {}  # newest first
    prompts: list[str] = []
    at = 0.0
    records = kind.records(transcript, most_bytes, newest_first=True)
    for record in records:
        entries = entries_of(kind, record)
        for entry in reversed(entries):
            if isinstance(entry, Said) and entry.text.strip():
                said.setdefault(entry.id or object(), entry.text)
                at = at or transcripts.moment(record)
            elif isinstance(entry, Prompted) and said:
                prompts.insert(0, entry.text)
        if said and Began() in entries:
            break
    prompt, *earlier, reply = secrets.mask_together(["\n\n".join(prompts), *reversed(said.values() or [""])])
    told = Exchange(
        prompt=_own_words(prompt)[:LONGEST_PROMPT], earlier="\n\n".join(earlier), reply=reply, at=at
    )
    return secrets.masked(told)  # in this thread, so that it need not be searched as it leaves the machine


def _own_words(prompt: str) -> str:
    return re.sub(r"</?pasted_content[^>]*>", "", prompt).strip()


def _headings(kind: Kind, path: Path, records: Iterable[transcripts.Json]) -> Iterator[Heading]:
    for record in records:
        with suppress(*UNKNOWN_SHAPE):
            heading = kind.heading(record, path)
            if all(isinstance(text, str) for text in heading[:3]):
                yield heading


def newest(places: Iterable[Source], session: str = "") -> Iterator[Past]:
    """Those that a person had, newest first."""
    dated = {}
    for source in places:
        for path, at in source.transcripts(session):
            dated[path.name, at] = at, source, path  # two sources may lead to one folder
    for at, source, path in sorted(dated.values(), key=lambda one: -one[0])[:MOST_OPENED]:
        headings = _headings(
            source.kind, path, source.kind.records(str(path), TAIL_BYTES, newest_first=False)
        )
        heading = next((one for one in headings if one.folder), None)
        is_usable = heading and SESSION_ID.fullmatch(heading.session) and session in ("", heading.session)
        if heading and is_usable and not heading.is_a_worker:
            yield Past(source, heading, path, at)


def described(past: Past, is_ignored: Callable[[str], bool]) -> tuple[str, Exchange] | None:
    """Its title and its last turn. None if it has neither, or has worked in a folder that is ignored."""
    kind, path = past.source.kind, str(past.path)
    latest = list(_headings(kind, past.path, kind.records(path, TAIL_BYTES, newest_first=True)))
    if any(map(is_ignored, {heading.folder for heading in latest if heading.folder})):
        return None
    first = kind.records(path, TAIL_BYTES, newest_first=False)
    entries = (entry for record in first for entry in entries_of(kind, record))
    prompts = (_own_words(entry.text) for entry in entries if isinstance(entry, Prompted))
    title = next((heading.title for heading in latest if heading.title), "") or next(prompts, "")
    last = last_turn(kind, path, 2 * TAIL_BYTES)
    return (title, last) if title or last.reply else None


def transcript_of(running: Running, is_alone: bool) -> str:
    """Also for a session that no hook has spoken of yet. `is_alone` is among its kind, in its folder."""
    if running.record.transcript or not running.pids:
        return running.record.transcript
    source = Source(running.kind, running.record.config_folder or "")
    if SESSION_ID.fullmatch(session := running.status().session):
        return next((str(path) for path, _ in source.transcripts(session)), "")
    held = set()
    with suppress(psutil.Error):
        held = {file.path for file in psutil.Process(running.pids[-1]).open_files()}
    for past in itertools.takewhile(lambda past: past.at > running.session.born_at, newest([source])):
        if os.path.realpath(past.path) in held or (is_alone and past.heading.folder == running.record.folder):
            return str(past.path)
    return ""
