"""`config.toml`, read again whenever it has changed."""

import os
import re
import stat
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from bridge.api.errors import Problem
from bridge.api.values import Value
from bridge.config.agents import DEFAULT_KEYS, Folder, Hours, Keys, OtherAgent, Voice
from bridge.config.commands import Command, Name
from bridge.config.projects import ProjectSettings
from bridge.runtime.stamps import stamp

LARGEST = 1 << 20


class Config(Value):
    quiet_hours: Hours = ""
    ignore: tuple[Folder, ...] = ()
    roots: tuple[Folder, ...] = ()
    sessions: Literal["all", "tmux"] | None = None
    snapshots: bool = True
    keep_awake: bool = True
    keys: Keys = DEFAULT_KEYS
    voice: Voice = Field(default_factory=Voice)
    agents: dict[Name, OtherAgent] = Field(default_factory=dict)
    commands: dict[Name, Command] = Field(default_factory=dict)
    projects: ProjectSettings = Field(default_factory=ProjectSettings)


_last_good: dict[Path, tuple[object, Config]] = {}


def current(path: Path) -> Config:
    """What a running bridge goes by. A bad edit leaves the last good settings in force."""
    mark = stamp(path)
    seen, config = _last_good.get(path) or (False, load(path))
    if mark != seen:
        with suppress(Problem):  # the status says so
            config = load(path)
        _last_good[path] = mark, config
    return config


def load(path: Path) -> Config:
    try:
        found = path.stat()
        if found.st_uid not in (os.getuid(), 0):
            raise Problem(
                f'{path} belongs to another user. Check what it allows, then: sudo chown "$USER" {path}'
            )
        if found.st_mode & stat.S_IWOTH and stat.S_ISREG(found.st_mode):
            raise Problem(f"Other users can write to {path}. Check what it allows, then: chmod o-w {path}")
        if found.st_size > LARGEST:
            raise Problem(f"{path} is larger than 1 MB, so it cannot be gonogo's settings.")
        text = path.read_text(encoding="utf-8-sig")
        return Config.model_validate(tomllib.loads(text))
    except FileNotFoundError as error:
        if path.is_symlink():
            raise Problem(f"{path} is a link to {path.readlink()}, which is missing.") from error
        return Config()
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise Problem(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Problem(f"{path} is not valid TOML: {error}. Fix that line.") from error
    except ValidationError as error:
        raise Problem(f"{path}: {_explain(error, text)}. Fix that setting.") from error


def append(path: Path, table: str) -> None:
    """The rest of the file stays as it is, comments and all."""
    load(path)
    old = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    new = f"\n\n{table}".removeprefix("\n" * (old.endswith("\n") if old else 2))
    try:
        Config.model_validate(tomllib.loads(old + new))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        with path.open("a", encoding="utf-8") as file:
            file.write(new)
    except (tomllib.TOMLDecodeError, ValidationError, OSError) as error:
        why = error.strerror if isinstance(error, OSError) else "its commands are not tables of their own"
        setting = " ".join(table.splitlines())
        raise Problem(f"Cannot add to {path}: {why}. Add this yourself: {setting}") from error


def _line_of(keys: list[str], text: str) -> int:
    """tomllib keeps no places, so this is the line whose key, with its table, comes closest."""
    best, table = (0, 0), []
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[+([^\],]+)\]+\s*(#|$)", line):
            here = table = re.findall(r"[^.\"'\s]+", header[1])
        else:
            here = table + re.findall(r"[^.\"'\s]+", line.partition("=")[0])
        shared = next(
            (at for at, pair in enumerate(zip(here, keys, strict=False)) if len(set(pair)) > 1), None
        )
        best = max(best, (min(len(here), len(keys)) if shared is None else shared, -number))
    return max(-best[1], 1)


def _explain(error: ValidationError, text: str) -> str:
    # A misspelt key also shows up as a missing one; the misspelling is the cause.
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    plain = {
        "extra_forbidden": "there is no such setting",
        "missing": "it is missing",
        "tuple_type": 'it must be a list, such as ["one", "two"]',
        "model_type": "it must be a table",
        "dict_type": "it must be a table",
        "string_pattern_mismatch": "a name may hold only letters, digits, _ and -",
    }
    cause = plain.get(first["type"], first["msg"].removeprefix("Value error, "))
    keys = [str(part) for part in first["loc"] if part != "[key]"]
    return f"line {_line_of(keys, text)}, {'.'.join(keys)}: {cause}"
