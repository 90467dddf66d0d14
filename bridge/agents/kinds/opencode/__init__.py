"""OpenCode, by a plugin. Its past sessions are in a database of its own."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from bridge.agents.kinds.kind import Heading, InputBox, Role
from bridge.agents.kinds.transcripts import Json
from bridge.agents.kinds.with_shim import WithShim
from bridge.agents.state.entries import Began, Entry, Prompted, Said
from bridge.api.screen import Screen

MOST_PARTS = 400
_NO_TERMINAL = {
    "run",
    "serve",
    "web",
    "acp",
    "auth",
    "mcp",
    "models",
    "stats",
    "upgrade",
    "export",
    "session",
}
_SESSIONS = "SELECT id, time_updated FROM session WHERE parent_id IS NULL AND ?1 IN ('', id) ORDER BY 2 DESC"
_WORDS = """
    SELECT json_object(
        'session', session.id, 'folder', directory, 'title', title, 'text', part.data ->> 'text',
        'role', message.data ->> 'role', 'timestamp', datetime(part.time_created / 1000, 'unixepoch') || 'Z')
    FROM part JOIN message ON message.id = message_id JOIN session ON session.id = part.session_id
    WHERE session.id = ? AND part.data ->> 'type' = 'text' AND part.data ->> 'synthetic' IS NOT 1
        AND message.data ->> 'summary' IS NOT 1
    ORDER BY part.time_created {} LIMIT ?
"""


def _rows(database: Path, query: str, *values: object) -> list[Any]:
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as opened,
    ):
        return opened.execute(query, values).fetchall()
    return []


class OpenCode(WithShim):
    name = "opencode"
    title = "OpenCode"
    tested_version = "1.19.6"
    config_variable = "XDG_CONFIG_HOME"
    resume_option = "--session"
    shim = "its plugin"
    shim_source = Path(__file__).with_name("plugin.js")
    shim_folder = "plugins"
    hides_its_view = True
    folded_paste = r"\[Pasted~\d+lines?\]"
    commands: Mapping[str, str] = {"model": "/models", "compact": "/compact", "quit": "/exit"}

    def role(self, arguments: Sequence[str], environment: Mapping[str, str]) -> Role:
        return "headless" if _NO_TERMINAL.intersection(arguments) else "interactive"

    def config_folder(self, environment: Mapping[str, str]) -> Path:
        home = environment.get("HOME") or Path.home()
        return Path(environment.get(self.config_variable) or Path(home, ".config"), self.name)

    def input_box(self, screen: Screen) -> InputBox | None:
        """A bar runs down its left side. Its last two rows are a gap and the model's name."""
        lines, (column, row) = screen.lines(), screen.cursor
        bar = lines[row].find("┃")
        end = next((below for below in range(row, len(lines)) if lines[below][bar : bar + 1] != "┃"), row)
        if not (0 <= bar < column and lines[end][bar:].startswith("╹") and row < end - 2):
            return None
        top = row
        while top and lines[top - 1][bar : bar + 1] == "┃" and lines[top - 1][bar + 1 :].strip():
            top -= 1
        right = bar + len(re.split(r"(?<=▀) ", lines[end][bar:])[0])  # a side bar may follow
        text = "\n".join(line[bar + 1 : right].strip() for line in lines[top : end - 2]).strip()
        is_a_hint = column == bar + 3 and text.startswith("Ask anything")
        return InputBox("" if is_a_hint else text, range(top, end - 2))

    def is_restrained(self, screen: Screen) -> bool:
        box = self.input_box(screen)
        return box is None or not re.search(r"┃ +Build\b", screen.lines()[box.rows[-1] + 2])

    def to_paste(self, text: str) -> str | None:
        """With a space after it, one of its own commands would be a message."""
        return text if re.fullmatch(r"/[\w-]+", text) else super().to_paste(text)

    # The path of a transcript is that of the database, and then a session's id.

    def dated_transcripts(self, config_folder: Path, session: str = "") -> Iterator[tuple[Path, float]]:
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share").absolute()
        database = data / "opencode/opencode.db"
        return ((database / found, at / 1000) for found, at in _rows(database, _SESSIONS, session))

    def records(self, transcript: str, most_bytes: int, newest_first: bool) -> Iterator[Json]:
        path, query = Path(transcript).absolute(), _WORDS.format("DESC" if newest_first else "ASC")
        return (json.loads(text) for (text,) in _rows(path.parent, query, path.name, MOST_PARTS))

    def heading(self, record: Json, transcript: Path) -> Heading:
        title = "" if record["title"].startswith("New session - ") else record["title"]
        return Heading(record["session"], record["folder"], title)

    def entries(self, record: Json) -> Iterator[Entry]:
        yield from (Began(), Prompted(record["text"])) if record["role"] == "user" else [Said(record["text"])]
