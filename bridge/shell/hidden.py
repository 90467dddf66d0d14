"""Whether the parts of a command line that masking hides are only data."""

import re
from collections.abc import Iterable
from itertools import pairwise

from bridge.shell import calls, harm, programs
from bridge.shell.calls import ASSIGNMENT, Call, Line
from bridge.shell.syntax import Simple, Word

Span = tuple[int, int]

# Variables, options and settings whose value a program starts or loads.
_NAMES_CODE = re.compile(
    r"(?i:.*(command|cmd|askpass|pager|editor|exec|shell|program|preload|alias\.[\w-]+))"
    r"|(BASH_)?ENV|\w*PATH|NODE_OPTIONS|PERL5OPT|RUBYOPT|GIT_SSH|BROWSER|PS4"
)
_EVALUATES = re.compile(
    r"\b(eval|exec\w*|system|popen|spawn\w*|subprocess|Function|compile|__import__|import_module|child_process)\b"
)
_START_UP_FILE = re.compile(r"\.\w*(rc|profile|shenv)(?<!\.npmrc)(?<!\.netrc)(?<!\.pypirc)")
_LIKE_A_COMMAND = re.compile(r"[a-z][a-z_./-]*\d?")
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*|[\d@*!])")
_SHOW_ALL_VARIABLES = re.compile(r"(?<![\w/.-])(env|printenv|set|declare|compgen)(?![\w/.-])")


def could_run(command: str, masked: Iterable[Span], explained: Iterable[Span]) -> bool:
    """`masked` holds each part that the owner would not see.

    Those in `explained` have a name, place or shape that says why. The rest are values which an agent may
    have chosen, by writing them to `.env`.
    """
    places = _places(masked)
    if not places:
        return False
    line = calls.of_text(command)
    if len(line.commands) > calls.MOST_CALLS:
        return True
    try:
        return _Flow(line, places, _places(explained)).reaches_code()
    except RecursionError:
        return True


def _places(spans: Iterable[Span]) -> set[int]:
    return {place for start, end in spans for place in range(start, end)}


class _Flow:
    """Follows the hidden text through variables, files and pipes."""

    def __init__(self, line: Line, places: set[int], explained: set[int]) -> None:
        self._line = line
        self._places = places
        self._explained = explained
        self._handling: dict[Simple, bool] = {}
        self._carriers: set[str] = set()  # the variables and files that may hold it
        self._bare_words = {word.text for command in line.commands for word in command.words[1:]}
        for _ in range(calls.DEEPEST):  # one may pass it to the next
            before = len(self._carriers)
            self._find_carriers()
            self._handling.clear()
            if len(self._carriers) == before:
                break

    def _find_carriers(self) -> None:
        for word in self._line.assignments:
            if (name := ASSIGNMENT.match(word.text)) and self._may_hold(word.after(name.end())):
                self._carriers.add(name[1])
        for command in self._line.commands:
            files = list(command.writes)
            if command.words and command.words[0].text in ("tee", "cp", "mv"):
                files += command.words[1:]
            if files and any(map(self._handles, [command, *command.fed_by])):
                self._carriers |= {file.text.rpartition("/")[2] for file in files} - {"", "null", "1", "2"}

    def _is_masked(self, word: Word) -> bool:
        return not self._places.isdisjoint(word.places)

    def _starts_masked(self, word: Word) -> bool:
        return bool(word.places) and word.places[0] in self._places

    def _may_hold(self, word: Word) -> bool:
        return self._is_masked(word) or self._refers_to_it(word)

    def _refers_to_it(self, word: Word) -> bool:
        if any(map(self._handles, word.inner)):
            return True
        for name in () if word.is_literal else _VARIABLE.findall(word.text):
            # `read X` and `for X` name a variable as a plain word, and $1 or $_ may be anything.
            if name in self._bare_words or name in ("_", "REPLY") or not name.isidentifier():
                return True
        return not self._carriers.isdisjoint(
            re.findall(r"[\w.-]+", word.text) + re.findall(r"\w+", word.text)
        )

    def _handles(self, command: Simple) -> bool:
        """Whether its output may hold the hidden text."""
        if command not in self._handling:
            self._handling[command] = self._reads_it(command)
        return self._handling[command]

    def _reads_it(self, command: Simple) -> bool:
        words = command.words
        shows_all = self._carriers and len(words) == 1 and _SHOW_ALL_VARIABLES.fullmatch(words[0].text)
        return bool(shows_all) or any(map(self._may_hold, command.every_word()))

    def reaches_code(self) -> bool:
        line = self._line
        return (
            any(map(self._is_masked, line.unread))
            or any(map(self._sets_code, line.assignments))
            or any(self._is_masked(file) for command in line.commands for file in command.writes)
            or any(map(_START_UP_FILE.fullmatch, self._carriers))
            or any(self._runs_it(call) or self._is_steered_by_it(call) for call in line.calls)
        )

    def _sets_code(self, word: Word) -> bool:
        name, equals, _ = word.text.partition("=")
        if equals and self._starts_masked(word) and ASSIGNMENT.match(word.text):
            return True  # not even the variable's name shows
        return bool(equals and _NAMES_CODE.fullmatch(name)) and self._may_hold(word.after(len(name) + 1))

    def _runs_it(self, call: Call) -> bool:
        if any(map(self._may_hold, [call.word, *call.scripts])) or any(
            map(self._is_more_than_a_string, call.code)
        ):
            return True
        # The shell that is given such text parses whatever an expansion put there.
        if any(not code.is_literal and self._refers_to_it(code) for code in call.code + call.shell_code):
            return True
        if any(_EVALUATES.search(code.text) for code in call.code):
            return True
        takes_input = call.runs_input or ("xargs" in call.setting.wrappers and self._wraps(call))
        return takes_input and any(map(self._handles, call.setting.command.fed_by))

    def _wraps(self, call: Call) -> bool:
        return bool(call.code or call.shell_code) or call.program in programs.WRAPPERS

    def _is_steered_by_it(self, call: Call) -> bool:
        """Whether a hidden word says what the program does, or what it destroys."""
        if call.program in ("echo", "printf"):
            return False
        if call.program in programs.DATABASE_CLIENTS and any(map(self._is_in_a_query, call.arguments)):
            return True
        for before, word in pairwise([call.word, *call.arguments]):
            is_hidden = self._starts_masked(word)
            if is_hidden and (self._starts_masked(before) or re.fullmatch(r"--?[a-z][a-z-]*", word.text)):
                return True
            is_a_word = (
                is_hidden and word.places[0] not in self._explained and _LIKE_A_COMMAND.fullmatch(word.text)
            )
            if is_a_word and call.program not in programs.DATA_ONLY:
                return True
            if is_hidden and not before.text.startswith("--") and harm.of_call(call):
                return True
            if before.text.startswith("--") and _NAMES_CODE.fullmatch(before.text) and is_hidden:
                return True
            if not is_hidden and self._sets_code(word):
                return True
        if call.program == "alias":
            return any(map(self._may_hold, call.arguments))
        if call.program not in programs.WITH_SUBCOMMANDS:
            return False
        verbs = [word for word in call.arguments if not word.text.startswith("-")][:2]
        if len(verbs) == 2 and verbs[0].text not in ("run", "run-script", "install", "add", "i"):
            verbs.pop()
        return any(map(self._starts_masked, verbs))

    def _is_in_a_query(self, word: Word) -> bool:
        """A query has several words."""
        return bool(re.match(r"\s*\w+\s+\w", word.text)) and self._is_more_than_a_string(word)

    def _is_more_than_a_string(self, word: Word) -> bool:
        """In code, a hidden part is data only inside a string that is plainly a secret."""
        if not self._explained.issuperset(self._places.intersection(word.places)):
            return True
        strings = [range(*found.span()) for found in re.finditer(r"'[^']*'|\"[^\"]*\"", word.text)]
        hidden = (at for at, place in enumerate(word.places) if place in self._places)
        return any(all(at not in string for string in strings) for at in hidden)
