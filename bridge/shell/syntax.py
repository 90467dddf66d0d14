"""Shell text as simple commands, read with tree-sitter-bash."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

NOWHERE = -1  # the place of a character that the line does not hold

_EXPANSIONS = ("simple_expansion", "expansion", "arithmetic_expansion")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_IN_QUOTES = re.compile(r"""\\([$`"\\])""")
_BACKSLASH_PAIR = re.compile(r"\\.", re.DOTALL)
_SUBSTITUTION = re.compile(r"`([^`]*)`|\$\(((?:[^()]|\([^()]*\))*)")
LONGEST_PIPELINE = 30  # of a longer one, a stage is taken to be fed by the first and the last few


class Word(NamedTuple):
    """Without its quotes. An expansion stands as it was written."""

    text: str
    places: Sequence[int]  # of each character, in the outermost line
    is_literal: bool = True
    inner: tuple[Simple, ...] = ()  # the commands whose output becomes a part of it

    def after(self, count: int) -> Word:
        return self._replace(text=self.text[count:], places=self.places[count:])


class Simple:
    """A program and its arguments, with what is redirected and piped."""

    def __init__(self, words: Iterable[Word] = (), fed_by: Sequence[Simple] = ()) -> None:
        self.words = list(words)
        self.assignments: list[Word] = []  # each NAME=value
        self.documents: list[Word] = []  # here-documents and here-strings
        self.reads: list[Word] = []
        self.writes: list[Word] = []
        self.fed_by = list(fed_by)  # the earlier stages of its pipeline
        if len(self.fed_by) > LONGEST_PIPELINE:
            del self.fed_by[1:-LONGEST_PIPELINE]

    def every_word(self) -> list[Word]:
        return [*self.assignments, *self.words, *self.documents, *self.reads, *self.writes]


class Parsed(NamedTuple):
    commands: list[Simple]
    unread: list[Word]  # lines that are not shell


def literal(text: str) -> Word:
    return Word(text, [NOWHERE] * len(text))


def joined(words: Sequence[Word], gap: str = "") -> Word:
    places: list[int] = []
    for number, word in enumerate(words):
        if number:
            places += [NOWHERE] * len(gap)
        places += word.places
    return Word(
        gap.join(word.text for word in words),
        places,
        all(word.is_literal for word in words),
        tuple(command for word in words for command in word.inner),
    )


def parse(source: Word) -> Parsed:
    """Text that is not all shell, such as a dialog with a command in it, is also read line by line."""
    source = _joined_lines(source)
    commands, is_sound = _read(source)
    if is_sound:
        return Parsed(commands, [])
    unread = []
    for found in re.finditer(r"[^\n]+", source.text):
        line = Word(found[0], source.places[found.start() : found.end()])
        more, is_sound = _read(line)
        commands += more
        if not is_sound:
            unread.append(line)
    return Parsed(commands, unread)


def _joined_lines(source: Word) -> Word:
    """A backslash continues a line, but not in a comment, in single quotes or in a here-document."""
    ends = [found.start() for found in _BACKSLASH_PAIR.finditer(source.text) if found[0] == "\\\n"]
    if not ends:
        return source
    root = _tree(source.text)
    dropped = []
    for end in ends:
        node = root.descendant_for_byte_range(end, end + 1)
        if node is None or node.type not in ("comment", "raw_string", "heredoc_body", "heredoc_content"):
            dropped += [end, end + 1]
    return _without(source, dropped)


def _without(word: Word, dropped: Iterable[int]) -> Word:
    gone = set(dropped)
    if not gone:
        return word
    kept = [place for place in range(len(word.text)) if place not in gone]
    return word._replace(text="".join(word.text[at] for at in kept), places=[word.places[at] for at in kept])


@cache
def _parser() -> Parser:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _tree(text: str) -> Node:
    """One byte for each character, so that the parser's offsets are the text's."""
    return _parser().parse(text.encode("ascii", "replace")).root_node


def _read(source: Word) -> tuple[list[Simple], bool]:
    root = _tree(source.text)
    reader = _Reader(source)
    try:
        reader.statement(root, [])
    except RecursionError:
        return reader.found, False
    return reader.found, not root.has_error


class _Reader:
    def __init__(self, source: Word) -> None:
        self._source = source
        self.found: list[Simple] = []

    def statement(self, node: Node, fed_by: list[Simple]) -> list[Simple]:
        """Returns the commands in it, apart from those in substitutions."""
        match node.type:
            case "command" | "declaration_command" | "for_statement":
                return self._command(node, fed_by)
            case "variable_assignment":
                command = self._new(fed_by)
                command.assignments.append(self._word(node))
                return [command]
            case "redirected_statement":
                return self._redirected(node, fed_by)
            case "pipeline":
                stages: list[Simple] = []
                for stage in node.named_children:
                    stages += self.statement(stage, [*fed_by, *stages[:1], *stages[-LONGEST_PIPELINE:]])
                return stages
        return [command for child in node.named_children for command in self.statement(child, fed_by)]

    def _new(self, fed_by: list[Simple]) -> Simple:
        self.found.append(Simple(fed_by=fed_by))
        return self.found[-1]

    def _command(self, node: Node, fed_by: list[Simple]) -> list[Simple]:
        """`export A=1` and `for A in …` count as commands, since they give a variable its value."""
        commands = [command := self._new(fed_by)]
        for child in node.children:
            if child.type == "variable_assignment":
                command.assignments.append(self._word(child))
            elif child.type in _REDIRECTS:
                commands += self._redirect(child, command)
            elif child.type in ("do_group", "subshell"):
                commands += self.statement(child, fed_by)
            elif child.type not in ("comment", ";"):
                command.words.append(self._word(child))
        return commands

    def _redirected(self, node: Node, fed_by: list[Simple]) -> list[Simple]:
        body = node.child_by_field_name("body")
        commands = self.statement(body, fed_by) if body else []
        commands = commands or [self._new(fed_by)]
        target = commands[-1]
        for child in node.named_children:
            if child.type in _REDIRECTS:
                commands += self._redirect(child, target)
        return commands

    def _redirect(self, node: Node, command: Simple) -> list[Simple]:
        """Returns the commands that follow on a here-document's first line, which the grammar puts in it."""
        if node.type == "file_redirect":
            words = [self._word(child) for child in node.children_by_field_name("destination")]
            is_input = any(child.type == "<" for child in node.children)
            (command.reads if is_input else command.writes).extend(words[:1])
            command.words += words[1:]  # arguments that follow the redirection
            return []
        if node.type == "herestring_redirect":
            command.documents += map(self._word, node.named_children)
            return []
        following = []
        for place, child in enumerate(node.children):
            if child.type == "heredoc_body":
                command.documents.append(self._document(node, child))
            elif child.type in _REDIRECTS:
                following += self._redirect(child, command)
            elif node.field_name_for_child(place) == "argument":
                command.words.append(self._word(child))
            elif child.type == "pipeline":
                following += self.statement(child, [*command.fed_by, command])
            else:
                following += self.statement(child, [])
        return following

    def _document(self, redirect: Node, body: Node) -> Word:
        """The grammar misses backticks and indented substitutions in one, so they are looked for here."""
        text = self._slice(body.start_byte, body.end_byte)
        delimiter = next(child for child in redirect.children if child.type == "heredoc_start")
        if re.search(rb"['\"\\]", delimiter.text or b""):
            return text
        inner: list[Simple] = []
        for found in _SUBSTITUTION.finditer(text.text):
            start, end = found.span(found.lastindex or 0)
            inner += _read(Word(text.text[start:end], text.places[start:end]))[0]
        self.found += inner
        return text._replace(is_literal=not re.search("[$`]", text.text), inner=tuple(inner))

    def _word(self, node: Node) -> Word:
        start, end = node.start_byte, node.end_byte
        match node.type:
            case "raw_string":
                return self._slice(start + 1, end - 1)
            case "ansi_c_string":
                word = self._slice(start + 2, end - 1)
                return word._replace(is_literal="\\" not in word.text)
            case "string":
                return self._around(node, _ESCAPE_IN_QUOTES, margin=1)
            case kind if kind in _SUBSTITUTIONS + _EXPANSIONS:
                inner = [command for child in node.named_children for command in self.statement(child, [])]
                return self._slice(start, end)._replace(is_literal=False, inner=tuple(inner))
        return self._around(node, _ESCAPE)

    def _around(self, node: Node, escape: re.Pattern[str], margin: int = 0) -> Word:
        """Its own text, with its quoted parts and expansions in their places."""
        pieces, position = [], node.start_byte + margin
        for child in node.named_children:
            if child.type != "string_content":
                pieces += [self._slice(position, child.start_byte, escape), self._word(child)]
                position = child.end_byte
        pieces.append(self._slice(position, node.end_byte - margin, escape))
        return joined(pieces)

    def _slice(self, start: int, end: int, escape: re.Pattern[str] | None = None) -> Word:
        word = Word(self._source.text[start:end], self._source.places[start:end])
        return _without(word, (found.start() for found in escape.finditer(word.text))) if escape else word
