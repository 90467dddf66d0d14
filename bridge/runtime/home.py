"""Where gonogo keeps its files."""

import os
from pathlib import Path
from typing import NamedTuple


class Home(NamedTuple):
    config: Path
    state: Path

    @classmethod
    def find(cls) -> Home:
        if chosen := os.environ.get("GONOGO_HOME"):
            return cls.inside(Path(chosen).expanduser().absolute())
        import platformdirs

        config = platformdirs.user_config_path("gonogo") / "config.toml"
        return cls(config, platformdirs.user_state_path("gonogo"))

    @classmethod
    def inside(cls, folder: Path) -> Home:
        return cls(folder / "config.toml", folder / "state")

    @property
    def socket(self) -> Path:
        return self.state / "bridge.sock"

    @property
    def uploads(self) -> Path:
        """The files that came from the phone."""
        return self.state / "files"

    @property
    def snapshots(self) -> Path:
        return self.state / "snapshots"

    def private(self, name: str) -> Path:
        """A path in the state folder, which only its user can enter."""
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.state.chmod(0o700)
        return self.state / name


def short_path(path: Path | str) -> str:
    path, home = Path(path), Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) and home.name else path)


def write_private(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """A reader never finds half of it, and a failed write leaves nothing behind."""
    import tempfile

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with (new := Path(folder, path.name)).open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        new.chmod(mode)
        new.replace(path)
