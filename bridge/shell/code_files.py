"""The files of code that a command would run, so that a change after its card is noticed."""

import hashlib
import itertools
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.api.errors import Problem
from bridge.runtime.stamps import stamp
from bridge.shell import calls, programs
from bridge.shell.calls import Call, Line, take_options

HASHED_BYTES = 1 << 20  # a larger file is a compiled program, and hashing one would hold up its card
_SCRIPT_NAME = re.compile(r".+\.(sh|bash|zsh|fish|py|rb|pl|php|[cm]?[jt]s|lua|go|ps1|sql|awk|mk|jar|exs)")
# For these, a YAML file is a list of commands.
_PLAYBOOK_RUNNERS = programs.names("ansible-playbook docker docker-compose kubectl task act")


def fingerprints(argv: Sequence[str], folder: Path) -> dict[str, object]:
    """For each such file that exists, a value that changes with it. Files that are only read are left out."""
    return {path: _fingerprint(Path(path)) for path in started_by(calls.of_argv(argv), folder)}


def started_by(line: Line, folder: Path) -> list[str]:
    """Their real paths."""
    search_path = os.environ.get("PATH", os.defpath)
    for word in line.assignments:
        if word.text.startswith("PATH="):
            search_path = word.text.removeprefix("PATH=").replace("$PATH", search_path)
    found: dict[str, None] = {}
    # A `cd` may fail, or end with its subshell, so a name is looked for in every folder that the line visits.
    folders = dict.fromkeys([folder, *(folder / _expanded(call.setting.folder) for call in line.calls)])
    for call, here in itertools.product(line.calls, folders):
        for name in map(_expanded, (*_candidates(call, here, search_path), *_behind_variables(call, line))):
            for path in (here / name, *(here.glob(name) if _is_a_pattern(name) else ())):
                if os.path.isfile(path):
                    found[os.path.realpath(path)] = None
    return list(found)


def _is_a_pattern(name: str) -> bool:
    return "*" in name and "**" not in name and not name.startswith("/")


def _behind_variables(call: Call, line: Line) -> Iterator[str]:
    """If a variable names what runs, so may any value that the line gives to a variable."""
    if not all(word.is_literal for word in (call.word, *call.scripts)):
        yield from (word.text.partition("=")[2] for word in line.assignments)
        yield from (text for other in line.calls if other.program == "for" for text in other.texts)


def _expanded(path: str) -> str:
    return os.path.expanduser(os.path.expandvars(re.sub(r"\$\(pwd\)|`pwd`|\$\{?PWD\b\}?", ".", path)))


def _candidates(call: Call, folder: Path, search_path: str) -> Iterator[str]:
    search_path = os.pathsep.join(str(folder / entry) for entry in search_path.split(os.pathsep))
    for word in (call.word, *call.scripts):
        yield word.text
        if call.program in ("node", "bun", "tsx"):
            yield from (f"{word.text}.js", f"{word.text}.ts", f"{word.text}/index.js")
        if "/" not in word.text:
            yield shutil.which(word.text, path=search_path) or ""
    if call.module:
        module = call.module.replace(".", "/")
        yield from (f"{module}.py", f"{module}/__main__.py", f"{module}/__init__.py")
    if call.program == "go" and call.texts[:1] == ["run"]:
        yield from (f"{package}/*.go" for package in call.texts[1:])
    if call.program in programs.DATABASE_CLIENTS:
        yield from re.findall(r"[\w./-]+\.sql\b", " ".join(call.texts))
    if call.runs_input or call.program in programs.DATABASE_CLIENTS:  # as in `cat job.sh | sh`
        yield from (word.text for stage in call.setting.command.fed_by for word in stage.every_word())
    for code in call.shell_code:  # as in `sh -c "$(cat job.sh)"`
        if code.text.startswith(("$(", "`")):
            yield from (word.text for command in code.inner for word in command.every_word())
    if call.program in programs.RECIPES and (call.program != "docker" or "compose" in call.texts):
        yield from _recipes(call)
    is_understood = call.program in programs.DATA_ONLY or call.program in programs.LANGUAGES
    is_a_script = call.setting.wrappers[-1:] == ("python",) and call.word.text.endswith(".py")
    if not (is_understood or is_a_script or call.program in programs.WRAPPERS):
        yield from _scripts_among_arguments(call, folder)


def _recipes(call: Call) -> Iterator[str]:
    folder_options = programs.names("-C --directory --prefix --dir --cwd -w --workspace")
    file_options = programs.names("-f --file --makefile --justfile")
    folder, names = "", programs.RECIPES[call.program]
    words = call.arguments
    while words:
        options, words = take_options(words, folder_options | file_options)
        words = words[1:]
        for name, value in options:
            if name in folder_options:
                folder = value.text
            elif name in file_options:
                names = (value.text,)
    return (os.path.join(folder, name) for name in names)


def _scripts_among_arguments(call: Call, folder: Path) -> Iterator[str]:
    """An unknown program may run what it is given, so whatever is plainly a script counts."""
    for word in (*call.arguments, *call.setting.command.reads):
        name = word.text.rpartition("=")[2] if word.text.startswith("-") else word.text
        is_playbook = call.program in _PLAYBOOK_RUNNERS and name.endswith((".yml", ".yaml"))
        if is_playbook or _SCRIPT_NAME.fullmatch(name) or _starts_as_a_program(folder / name):
            yield name


def _starts_as_a_program(path: Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4).startswith((b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe"))


def _fingerprint(path: Path) -> object:
    try:
        if path.stat().st_size > HASHED_BYTES or not os.access(path, os.R_OK):
            return stamp(path)
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise Problem(f"Cannot read {path} to fingerprint it: {error.strerror}.") from error
