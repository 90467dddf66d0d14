"""Pi, by an extension. It asks no permissions."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from bridge.agents.kinds.kind import Heading, InputBox
from bridge.agents.kinds.transcripts import Json, text_of
from bridge.agents.kinds.with_shim import WithShim
from bridge.agents.state.entries import Began, Entry, Prompted, Said
from bridge.api.screen import Screen


class Pi(WithShim):
    name = "pi"
    title = "Pi"
    tested_version = "1.12.0"
    config_variable = "PI_CODING_AGENT_DIR"
    usual_folder = ".pi/agent"
    resume_option = "--session"
    shim = "its extension"
    shim_source = Path(__file__).with_name("extension.js")
    shim_folder = "extensions"
    hides_arguments = True
    folded_paste = r"\[paste#\d+[^]]*\]"
    commands: Mapping[str, str] = {"model": "/model", "compact": "/compact", "quit": "/quit"}

    def input_box(self, screen: Screen) -> InputBox | None:
        """Between two lines. In a dialog, the cursor is not."""
        lines, row = screen.lines(), screen.cursor[1]
        rules = [number for number, line in enumerate(lines) if line.startswith("──")]
        if len(rules) < 2 or not rules[-2] < row < rules[-1]:
            return None
        rows = range(rules[-2] + 1, rules[-1])
        text = "\n".join(lines[number].strip() for number in rows).strip()
        return None if text and not lines[rows[0]].strip() else InputBox(text, rows)

    def transcripts(self, config_folder: Path, session: str = "") -> Iterator[Path]:
        return config_folder.glob(f"sessions/*/*{session}.jsonl")

    def heading(self, record: Json, transcript: Path) -> Heading:
        if record["type"] == "session_info":
            return Heading(title=record["name"])
        return Heading(record["id"], record["cwd"]) if record["type"] == "session" else Heading()

    def entries(self, record: Json) -> Iterator[Entry]:
        match record.get("message"):
            case {"role": "user", "content": content}:
                yield from (Began(), Prompted(text_of(content)))
            case {"role": "assistant", "content": content}:
                yield Said(text_of(content))
