"""`[agents.NAME]`, and the settings for how the phone behaves."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from bridge.api.values import Value

_KEY = r"([CM]-)?([A-Za-z0-9]|F\d|F1[012]|Up|Down|Left|Right|Home|End|PageUp|PageDown|Enter|Space|BSpace)"
DEFAULT_KEYS = (
    "Escape",
    "Tab",
    "Space",
    "Enter",
    "Left",
    "Up",
    "Down",
    "Right",
    "PageUp",
    "PageDown",
    "C-c",
    "C-u",
)


def _key(name: str) -> str:
    if not re.fullmatch(f"{_KEY}|Escape|Tab|BTab", name):
        raise ValueError(f"{name} is not a key; write tmux's names, such as Escape, Up, BTab, C-c or y")
    return name


def _hours(text: str) -> str:
    time = r"([01]?\d|2[0-3]):[0-5]\d"
    if text and not re.fullmatch(rf" *{time} *[-–] *{time} *", text):
        raise ValueError('write it as "22:00-07:00"')
    return text


def _folder(path: str) -> str:
    if not re.match(r"/|~(/|$)", path) or "\0" in path:
        raise ValueError("a folder must start with / or ~/")
    if re.search(r"[*?]|\$\w|\$\{", path):
        raise ValueError("name the folder itself, with no pattern or variable; all under it is meant")
    return path


Folder = Annotated[str, AfterValidator(_folder)]
Keys = Annotated[tuple[Annotated[str, AfterValidator(_key)], ...], Field(max_length=40)]
Hours = Annotated[str, AfterValidator(_hours)]


def within(hours: str, minute_of_day: int) -> bool:
    if not hours:
        return False
    start, end = (int(hour) * 60 + int(minute) for hour, minute in re.findall(r"(\d+):(\d+)", hours))
    return (minute_of_day - start) % 1440 < (end - start) % 1440


class OtherAgent(Value):
    """An agent that gonogo knows only by its screen, or that speaks ACP."""

    acp: bool = False
    argv: tuple[str, ...] = ()  # for `/new`; by default its name
    # The start of its input line. `$`, `#` and `%` are left out: they are a shell's.
    prompt: re.Pattern[str] = re.compile(r"[ │┃]*([\w-]+ ?){0,2}[>❯›] ?")
    multiline: bool = False  # it takes a bracketed paste, so that a line end does not act as Enter
    interrupt: Annotated[str, AfterValidator(_key)] = "Escape"


class Voice(Value):
    model: str = "small"
    language: str | None = None
