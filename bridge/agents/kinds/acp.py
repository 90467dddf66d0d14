"""An agent that speaks ACP. `/new` starts it under a host, which stands for it as a process."""

from collections.abc import Mapping, Sequence

from bridge.agents.kinds.kind import InputBox, Kind, Role
from bridge.agents.state.session import Traits
from bridge.api.screen import Screen

HOST = "bridge.acp.host"
KNOWN = {
    "copilot": ("copilot", "--acp"),
    "qwen": ("qwen", "--acp"),
    "kimi": ("kimi", "acp"),
    "goose": ("goose", "acp"),
}


class Acp(Kind):
    shim = "ACP"
    is_started_by_gonogo = True
    traits = Traits(has_a_desk=False)

    def __init__(self, name: str, argv: Sequence[str]) -> None:
        self.name = name
        self.title = name.capitalize()
        self._argv = argv

    def is_program(self, path: str) -> bool:
        return path == HOST

    def role(self, arguments: Sequence[str], environment: Mapping[str, str]) -> Role:
        return "hosted"

    def argv(self, resume: str | None = None) -> list[str]:
        return list(self._argv)

    def input_box(self, screen: Screen) -> InputBox | None:
        return None

    def protocol_advice(self, environment: Mapping[str, str]) -> str:
        return "Its host does not answer. If that lasts, End it."
