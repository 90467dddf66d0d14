"""What happens within a turn, as a transcript or a protocol tells it."""

from dataclasses import dataclass

from bridge.api.values import Todo, Usage


@dataclass(frozen=True)
class Began:
    pass


@dataclass(frozen=True)
class Prompted:
    text: str


@dataclass(frozen=True)
class Said:
    text: str
    id: str = ""  # where the same words may be told again


@dataclass(frozen=True)
class Called:
    id: str
    command: str = ""
    writes: str = ""  # a file's path
    reads: str = ""


@dataclass(frozen=True)
class Returned:
    id: str
    output: str = ""
    failed: bool = False


@dataclass(frozen=True)
class Listed:
    todos: tuple[Todo, ...]


@dataclass(frozen=True)
class TodoChanged:
    id: str
    text: str = ""
    status: str = ""


@dataclass(frozen=True)
class Used:
    usage: Usage


@dataclass(frozen=True)
class Compacted:
    """By itself."""


@dataclass(frozen=True)
class HitLimit:
    ends_at: float = 0  # where it tells


Entry = Used | Compacted | HitLimit | Began | Prompted | Said | Called | Returned | Listed | TodoChanged


def todo(text: str, status: str) -> Todo:
    """By the words that the agents have for a status."""
    if status in ("in_progress", "inProgress"):
        return Todo(text=text, state="doing")
    return Todo(text=text, state="done" if status == "completed" else "open")
