"""A line of Gemini CLI's transcript as what was said and done. A message is written again as it grows."""

from collections.abc import Iterator
from pathlib import Path

from bridge.agents.kinds.kind import Heading
from bridge.agents.kinds.transcripts import Json, text_of
from bridge.agents.state.entries import Began, Called, Entry, Listed, Prompted, Returned, Said, Used, todo
from bridge.api.values import Usage


def entries(record: Json) -> Iterator[Entry]:
    text = text_of(record.get("content"))
    if record.get("type") == "user" and text and not text.startswith("<session_context>"):
        yield Began()
        yield Prompted(text)
    elif record.get("type") == "gemini":
        yield Said(text, record.get("id", ""))
        if tokens := record.get("tokens"):
            yield Used(Usage(tokens=tokens["input"]))
        for call in record.get("toolCalls") or ():
            given, shown = call["args"], call.get("resultDisplay")
            path, reads = str(given.get("file_path", "")), call["name"] == "read_file"
            yield Called(
                call["id"],
                str(given.get("command", "")),
                writes="" if reads else path,
                reads=path if reads else "",
            )
            yield Returned(
                call["id"], shown if isinstance(shown, str) else "", call.get("status") != "success"
            )
            if call["name"] == "write_todos":
                yield Listed(tuple(todo(one["description"], one["status"]) for one in given["todos"]))


def heading(record: Json, transcript: Path) -> Heading:
    if "sessionId" not in record:
        return Heading(title=record.get("$set", {}).get("summary", ""))
    folder = (transcript.parent.parent / ".project_root").read_text(encoding="utf-8").strip()
    return Heading(record["sessionId"], folder, is_a_worker=record.get("kind", "main") != "main")
