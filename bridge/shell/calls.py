"""Every program that a command line starts, through wrappers such as `sudo`, `npx` and `sh -c`."""

import os
import re
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from bridge.shell import programs, syntax
from bridge.shell.programs import Language, Wrapper
from bridge.shell.syntax import Simple, Word

DEEPEST = 12  # commands within commands
MOST_CALLS = 3000
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=")
# A dialog, or a tool's input, puts such a word in front of a command.
_LABEL = re.compile(r"\$|(command|cmd|script|query|sql|statement|code|run):", re.IGNORECASE)
_CALLS_A_SHELL = re.compile(r"""\b(?:system|popen|execSync|exec|run)\(\s*(["'])(.+?)\1""")
_VERSION = re.compile(r"(?<=^python)[\d.]+$|(?<=.)@[\w.^~-]+$")


class Setting(NamedTuple):
    """Where a call stands."""

    command: Simple  # the one that holds it, with its redirections and its pipe
    folder: str = ""  # after any `cd`, as it was written
    has_left: bool = False  # for another user or machine
    wrappers: tuple[str, ...] = ()


class Call:
    def __init__(self, words: Sequence[Word], setting: Setting) -> None:
        self.word, *self.arguments = words
        self.program = _VERSION.sub("", os.path.basename(self.word.text))
        self.setting = setting
        self.code: list[Word] = []  # text that it runs, in a language other than the shell's
        self.shell_code: list[Word] = []  # text that it gives to a shell; the calls in that are listed too
        self.scripts: list[Word] = []  # files that it runs
        self.module = ""  # after `python -m`
        self.runs_input = False

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.arguments]

    def has(self, *options: str) -> bool:
        """A short option also counts among others, as in -rf, and a long one with a value."""
        letters = "".join(text[1:] for text in self.texts if re.fullmatch(r"-[A-Za-z]+", text))
        given = {text.partition("=")[0] for text in self.texts} | {f"-{letter}" for letter in letters}
        return not given.isdisjoint(options)


class Line:
    """All that one command line runs."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.commands: list[Simple] = []
        self.assignments: list[Word] = []
        self.unread: list[Word] = []  # what is not shell, or lies too deep

    def read(self, source: Word, outer: Setting | None = None) -> None:
        if len(self.commands) > MOST_CALLS:
            self.unread.append(source)
            return
        parsed = syntax.parse(source)
        self.unread += parsed.unread
        folder, has_left = (outer.folder, outer.has_left) if outer else ("", False)
        for command in parsed.commands:
            if outer:  # it shares the standard input of the shell that runs it
                command.fed_by += outer.command.fed_by
            self.add(Setting(command, folder, has_left, outer.wrappers if outer else ()))
            match [word.text for word in command.words]:
                case ["cd" | "pushd", *targets]:
                    target = targets[-1] if targets else "~"
                    folder = target if target.startswith(("~", "$")) else os.path.join(folder, target)

    def add(self, setting: Setting) -> None:
        self.commands.append(setting.command)
        self.assignments += setting.command.assignments
        words = setting.command.words
        if words and _LABEL.fullmatch(words[0].text):
            words = words[1:]
        elif words and (prompted := re.fullmatch(r"\$ +(\w.*)", words[0].text)):  # parsed as one expansion
            words = [words[0].after(prompted.start(1))._replace(is_literal=True), *words[1:]]
        self._start(words, setting)

    def _start(self, words: Sequence[Word], setting: Setting) -> None:
        while words and ASSIGNMENT.match(words[0].text):
            self.assignments.append(words[0])
            words = words[1:]
        if not words:
            return
        if len(setting.wrappers) > DEEPEST or len(self.calls) > MOST_CALLS:
            self.unread += words
            return
        self.calls.append(call := Call(words, setting))
        inside = setting._replace(wrappers=(*setting.wrappers, call.program))
        if wrapped := _wrapper(call):
            self._unwrap(call, *wrapped, inside)
        elif programs.SHELL.fullmatch(call.program):
            self._shell(call, inside)
        elif call.program in programs.LANGUAGES:
            self._interpret(call, programs.LANGUAGES[call.program], inside)
        elif call.program == "find":
            rest = iter(call.arguments)
            for word in rest:
                if word.text in ("-exec", "-execdir", "-ok"):
                    self._start(list(takewhile(lambda word: word.text not in (";", "+"), rest)), inside)
        elif call.program in ("at", "batch", "crontab"):
            call.runs_input = True
        elif call.program not in programs.DATA_ONLY:
            self._start(_guessed_command(call.arguments), inside)

    def _unwrap(self, call: Call, wrapper: Wrapper, words: list[Word], inside: Setting) -> None:
        valued = wrapper.valued | wrapper.shell_options | wrapper.folder_options
        options, words = take_options(words[1:] if call.texts[:1] == ["-"] else words, valued)
        if wrapper.operands:
            more, words = take_options(words[wrapper.operands :], valued)
            options += more
        inside = inside._replace(has_left=inside.has_left or wrapper.leaves)
        for name, value in options:
            if name in wrapper.folder_options:
                inside = inside._replace(folder=os.path.join(inside.folder, value.text))
            elif name in wrapper.shell_options:
                call.shell_code.append(value)
        if call.program == "command" and call.has("-v", "-V"):
            return  # it only looks the program up
        if wrapper.joins and words:
            call.shell_code.append(syntax.joined(words, " "))
        elif words:
            self._start(words, inside)
        elif call.program in ("ssh", "su", "sudo", "parallel") and not call.shell_code:
            call.runs_input = True
            call.shell_code += _text_on_input(call)
        if call.program == "ssh":
            call.scripts += call.setting.command.reads
        for code in call.shell_code:
            self.read(code, inside)

    def _shell(self, call: Call, inside: Setting) -> None:
        language = programs.SHELL_LANGUAGE
        options, operands = take_options(call.arguments, language.valued | language.file_options)
        given = {name for name, _ in options}
        call.scripts += [value for name, value in options if name in language.file_options]
        if "-c" in given:
            call.shell_code += operands[:1]
        elif "-s" in given or _names_no_script(operands):
            call.runs_input = True
            call.shell_code += _text_on_input(call)
            call.scripts += call.setting.command.reads
        else:
            call.scripts.append(operands[0])
        for code in call.shell_code:
            self.read(code, inside)

    def _interpret(self, call: Call, language: Language, inside: Setting) -> None:
        valued = language.valued | language.file_options | language.code_options
        if call.program == "python":
            valued |= {"-m"}
        words = call.arguments
        if words and words[0].text in language.verbs:
            words = words[1:]
        options, operands = take_options(words, valued, last={"-m", "-c"})
        call.code += [value for name, value in options if name in language.code_options]
        call.scripts += [value for name, value in options if name in language.file_options]
        for code in call.code:
            for found in _CALLS_A_SHELL.finditer(code.text):
                self.read(Word(found[2], code.places[slice(*found.span(2))]), inside)
        if modules := [value for name, value in options if name == "-m"]:
            call.module = modules[0].text
            self._start([modules[0], *operands], inside)
        elif operands and operands[0].text in language.code_options:  # a subcommand, as in `deno eval`
            call.code += operands[1:]
        elif call.program.endswith("awk"):
            call.code += [] if call.scripts else operands[:1]
        elif call.code:
            return
        elif _names_no_script(operands):
            call.runs_input = True
            call.code += call.setting.command.documents
            call.scripts += call.setting.command.reads
        else:
            call.scripts.append(operands[0])
            self._start(operands, inside)  # a script such as manage.py is a program with its own arguments


def _text_on_input(call: Call) -> list[Word]:
    command = call.setting.command
    texts = list(command.documents)
    if command.fed_by:
        stage = command.fed_by[-1]
        texts += stage.documents
        if stage.words and stage.words[0].text in ("echo", "printf"):
            texts.append(syntax.joined(stage.words[1:], " "))
    return texts


def _names_no_script(operands: Sequence[Word]) -> bool:
    return not operands or operands[0].text in ("-", "/dev/stdin")


def take_options(
    words: Sequence[Word], valued: Container[str], last: Container[str] = ()
) -> tuple[list[tuple[str, Word]], list[Word]]:
    """The options at the start, each with its value or else itself, and the words after them."""
    options: list[tuple[str, Word]] = []
    rest = list(words)
    while rest and len(rest[0].text) > 1 and (rest[0].text.startswith("-") or rest[0].text in valued):
        if rest[0].text.isalpha():
            break
        word = rest.pop(0)
        name, equals, _ = word.text.partition("=")
        if word.text == "--":
            break
        if name in valued and not equals:
            options.append((name, rest.pop(0) if rest else word))
        elif word.text.startswith("--"):
            options.append((name, word.after(len(name) + 1)))
        else:
            options += _cluster(word, rest, valued)
        if options[-1][0] in last:
            break
    return options, rest


def _cluster(word: Word, rest: list[Word], valued: Container[str]) -> list[tuple[str, Word]]:
    """Short options in one word. The first that takes a value has the remainder, or the next word."""
    options = []
    for place, letter in enumerate(word.text[1:], 2):
        name = f"-{letter}"
        if name not in valued:
            options.append((name, word))
            continue
        is_next = rest and (place == len(word.text) or word.text == "-pe")
        options.append((name, rest.pop(0) if is_next else word.after(place)))
        break
    return options


def _wrapper(call: Call) -> tuple[Wrapper, list[Word]] | None:
    """The longest name that fits, and the words after it. Options may stand between subcommands."""
    found = None
    name, words = call.program, call.arguments
    while True:
        if name in programs.WRAPPERS:
            found = programs.WRAPPERS[name], words
        longer = [wrapper for known, wrapper in programs.WRAPPERS.items() if known.startswith(f"{name} ")]
        if not longer:
            return found
        _, words = take_options(words, longer[0].valued | longer[0].folder_options)
        if not words:
            return found
        name, words = f"{name} {words[0].text}", words[1:]


def _guessed_command(arguments: list[Word]) -> list[Word]:
    """An unknown program may be a wrapper too, as in `doppler run -- make` or `strace sh -c …`."""
    for place, word in enumerate(arguments):
        if word.text == "--":
            rest = arguments[place + 1 :]
            return [] if rest and rest[0].text.startswith("-") else rest
        name = os.path.basename(word.text) if word.text.startswith("/") else word.text
        is_subcommand = name == "rm" and not "".join(
            word.text for word in arguments[place + 1 : place + 2]
        ).startswith("-r")
        is_known = name in programs.OFTEN_WRAPPED and not is_subcommand
        if is_known or programs.SHELL.fullmatch(name) or programs.INTERPRETER.fullmatch(name):
            return arguments[place:]
    return []


@lru_cache(maxsize=8)
def of_text(text: str) -> Line:
    line = Line()
    line.read(Word(text, range(len(text))))
    return line


def of_argv(argv: Sequence[str]) -> Line:
    line = Line()
    line.add(Setting(Simple(map(syntax.literal, argv))))
    return line
