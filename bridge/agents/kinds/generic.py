"""An agent that the owner named in `config.toml`. It has no hooks, so all is read off its screen."""

from pathlib import Path

from bridge.agents.kinds.kind import InputBox, Kind
from bridge.agents.state.session import Traits
from bridge.api.screen import Screen
from bridge.config.agents import OtherAgent


class Generic(Kind):
    traits = Traits(always_shows_box=False)
    runs_in_a_shell = True
    enter_pause = 0.1

    def __init__(self, name: str, settings: OtherAgent) -> None:
        self.name = name
        self.title = name.capitalize()
        self.interrupt_key = settings.interrupt
        self._settings = settings

    def is_program(self, path: str) -> bool:
        return self.name in (Path(path).name, Path(path).stem)

    def argv(self, resume: str | None = None) -> list[str]:
        return list(self._settings.argv or [self.name])

    def input_box(self, screen: Screen) -> InputBox | None:
        lines, row = screen.lines(), screen.cursor[1]
        top = row
        while not (mark := self._settings.prompt.match(f"{lines[top]} ")):
            if top == 0 or not lines[top].strip() or len(lines[top - 1].rstrip()) < screen.width * 0.6:
                return None  # the cursor is not on the input line, nor on a row that it wrapped to
            top -= 1
        typed = [
            "".join(" " * len(text) if style.dim else text for text, style in screen.rows[number])
            for number in range(top, row + 1)
        ]
        texts = [
            line[mark.end() :] if line.startswith(mark[0].rstrip()) or not at else line
            for at, line in enumerate(typed)
        ]
        return InputBox("\n".join(text.strip(" │┃") for text in texts).strip(), range(top, row + 1))

    def to_paste(self, text: str) -> str | None:
        if text.lstrip().startswith("!"):
            return None  # whether a space in front would keep it from a shell is not known
        return text if self._settings.multiline else " ".join(text.replace("\t", " ").splitlines())
