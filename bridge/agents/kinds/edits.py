"""An edit as a card shows it: with line numbers, and a few lines round each change."""

import difflib
import re
from contextlib import suppress
from pathlib import Path

from bridge.repo.file_check import has_secret_name

CONTEXT_LINES = 2
LARGEST = 1 << 20
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


def numbered(path: str, diff: str) -> str:
    """Of a unified diff. Whatever is not one stays as it is."""
    if not _HUNK.match(diff):
        return diff
    rows: list[str] = []
    old = new = 0
    for line in diff.removesuffix("\n").split("\n"):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            rows += ["…"] * bool(rows)
        elif line.startswith("-"):
            rows.append(f"{old} - {line[1:]}")
            old += 1
        elif line.startswith("+"):
            rows.append(f"{new} + {line[1:]}")
            new += 1
        elif line.startswith(" "):
            rows += [] if has_secret_name(path) else [f"{new}   {line[1:]}"]
            old, new = old + 1, new + 1
        else:
            rows.append(line)
    return "\n".join(rows)


def replacing(path: str, old: str, new: str, everywhere: bool) -> str:
    """As the file stands now. If it cannot be read, or lacks the old text, the two texts alone."""
    before = _text(Path(path))
    if old and old != new and (before.count(old) == 1 or (everywhere and old in before)):
        sides = (text.removesuffix("\n").split("\n") for text in (before, before.replace(old, new)))
        rows = list(difflib.unified_diff(next(sides), next(sides), lineterm="", n=CONTEXT_LINES))[2:]
        if rows:
            return numbered(path, "\n".join(rows))
    return "\n".join([f"- {line}" for line in old.split("\n")] + [f"+ {line}" for line in new.split("\n")])


def _text(path: Path) -> str:
    """A link may lead to a file of secrets, whatever its own name."""
    with suppress(OSError, ValueError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= LARGEST:
            return path.read_bytes().decode()
    return ""
