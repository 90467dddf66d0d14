"""What can be told of a program before it runs. Scripts load this, so it needs only the standard library."""

import os
import re
import shutil
from collections.abc import Sequence

Stamp = tuple[int, int, int]
SHELL = re.compile(r"(.*/)?(ba|da|z|k|fi)?sh")
INTERPRETER = re.compile(r"(.*/)?(node|bun|deno|ruby|perl|php|[Pp]ython[\d.]*)")


def stamp(path: str | os.PathLike[str]) -> Stamp | None:
    """Changes with every write. Unlike the time of modification, ctime cannot be set back."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_ctime_ns


def stamps(argv: Sequence[str]) -> list[Stamp | None]:
    """Of a command's program, and of the script that it is given if it runs scripts."""
    runs_scripts = SHELL.fullmatch(argv[0]) or INTERPRETER.fullmatch(argv[0])
    scripts = [word for word in argv[1:] if runs_scripts and os.path.isfile(word)]
    return [stamp(path) for path in (shutil.which(argv[0]) or "", *scripts[:1])]
