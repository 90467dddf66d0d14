"""The files that a turn made, read or named, and the locks that they pass on their way to the phone."""

import os
import re
import tempfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from bridge.agents.state.effects import TurnFinished
from bridge.api.reviews import Fetched
from bridge.repo import fetch, file_check
from bridge.repo.file_check import Locked
from bridge.reviews.store import Review
from bridge.runtime.home import Home
from bridge.runtime.threads import in_thread

MOST_OFFERED = 8
MOST_NAMED = 200
_PICTURE = re.compile(r".*\.(png|jpe?g|webp|gif)", re.IGNORECASE)
_PATH = re.compile(r"`([^`\n]{1,200}\.\w{1,8})(?::\d+)*`|(?<![\w./~-])([\w./~-]{1,200}\.\w{1,8})\b")


def _named(text: str) -> list[str]:
    return list(dict.fromkeys(quoted or bare for quoted, bare in _PATH.findall(text[-20_000:])))[:MOST_NAMED]


def of_turn(
    folder: str, turn: TurnFinished, began_at: float, made: list[str], is_ignored: Callable[[str], bool]
) -> tuple[list[str], list[str]]:
    """All that is offered, the best first, and the pictures among them that its own tools made or read.

    Files that it has only read are no reason for a message of their own.
    """

    def place(path: str) -> str:
        return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))

    def is_new(path: str) -> bool:
        return os.path.isfile(path) and os.stat(path).st_mtime >= began_at

    by_commands = filter(is_new, map(place, _named(turn.commands)))
    written = [*map(place, turn.written), *made]
    touched = [*written, *by_commands, *map(place, turn.read)]
    pictures = [path for path in touched if _PICTURE.fullmatch(path)]
    named = list(map(place, _named(turn.reply)))

    def is_offered(path: str) -> bool:
        inside = path.removeprefix(f"{folder}/")
        is_free = (
            path in pictures
            and (inside != path or _temporary_root(path))
            and not file_check.has_secret_name(path)
        )
        is_within = inside != path and fetch.is_offered(inside)
        return (
            bool(is_free or is_within)
            and path.isprintable()
            and os.path.isfile(path)
            and os.path.getsize(path) > 0  # Telegram takes no empty file
            and not is_ignored(path)
        )

    if len(written) > MOST_OFFERED:  # no few stand for them, and Diff lists them all
        written, touched = [], []
    wanted = [path for path in dict.fromkeys([*pictures, *named, *written]) if is_offered(path)]
    rest = [path for path in dict.fromkeys(touched) if wanted and path not in wanted and is_offered(path)]
    offered = [*wanted, *rest][:MOST_OFFERED]
    return offered, [path for path in offered if path in pictures]


def _temporary_root(path: str) -> Path | None:
    roots = {os.path.realpath(root) for root in (tempfile.gettempdir(), "/tmp", "/var/tmp")}
    return next((Path(root) for root in roots if Path(os.path.realpath(path)).is_relative_to(root)), None)


async def read(review: Review, path: str, home: Home) -> Fetched:
    root = Path(os.path.realpath(review.folder))
    real = Path(os.path.realpath(path))
    is_inside = real.is_relative_to(root)
    is_hidden = is_inside and not fetch.is_offered(str(real.relative_to(root)))
    top = root if is_hidden else None if is_inside else _temporary_root(path)
    if path in review.pictures and top:
        content = await fetch.read_out_of_sight(top, path, home)
        if await in_thread(_size, content) is None:
            raise Locked("hidden", f"{real.name} is no picture, and lies in a temporary or hidden folder")
    else:
        content = await fetch.read(root, path, home)
    is_a_picture = bool(_PICTURE.fullmatch(path))
    return Fetched(
        name=Path(path).name,
        content=content,
        is_a_picture=is_a_picture and await in_thread(_fits_a_photo, content),
    )


def _size(content: bytes) -> tuple[int, int] | None:
    from PIL import Image

    try:
        return Image.open(BytesIO(content), formats=("PNG", "JPEG", "WEBP", "GIF")).size
    except OSError, ValueError, Image.DecompressionBombError:
        return None


def _fits_a_photo(content: bytes) -> bool:
    """By Telegram's limits. Any other goes as a file."""
    short, long = sorted(_size(content) or (0, 1))
    return len(content) <= 10 << 20 and short + long <= 10_000 and long <= 20 * short
