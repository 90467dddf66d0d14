"""An agent with no hooks, into which gonogo puts one file of JavaScript that tells all."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from bridge.agents.drivers.hooks.hook_command import MARK
from bridge.agents.kinds.kind import Kind
from bridge.agents.state.session import Traits


class WithShim(Kind):
    traits = Traits(has_hooks=True)
    enter_pause = 0.1
    shim_source: Path
    shim_folder: str  # inside its config folder

    def is_program(self, path: str) -> bool:
        return Path(path).name == self.name

    def mod_folder(self) -> Path:
        return self.config_folder(os.environ) / self.shim_folder

    def settings_file(self, environment: Mapping[str, str] = os.environ) -> Path:
        return self.config_folder(environment) / self.shim_folder / "gonogo.js"

    def is_installed(self) -> bool:
        return self.config_folder(os.environ).exists()

    def mod_files(self, client: Sequence[str]) -> dict[str, str]:
        sources = (path.read_text(encoding="utf-8") for path in (_PIPE, self.shim_source))
        settings = (
            f"const SOCKET = {json.dumps(client[-1])}\nconst NAME = {json.dumps(self.name)} // {MARK}\n"
        )
        return {"gonogo.js": "\n".join([*sources, settings])}

    def protocol_advice(self, environment: Mapping[str, str]) -> str:
        shim = self.shim.capitalize()
        if self.settings_file(environment).exists():
            return f"{shim} is not running. Start it again."
        return f"{shim} is not installed. Run {self.install_command(environment)}, then start it again."


_PIPE = Path(__file__).with_name("pipe.js")
