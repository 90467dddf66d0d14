"""An agent's Markdown as spans. Anything that is not plainly formatting stays as it was written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from wcwidth import wcswidth

from renderers.text.message import Span, block

# Parsing holds up everything else, so what would take long is shown as it was written.
LONGEST = 120_000  # characters; a chat is sent no more
MOST_STEPS = 10_000  # an ordinary reply of that length takes half as many
TABLE_COLUMNS = 100  # a wider table is not lined up

_STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
_BEFORE_A_MARK = re.compile(r"""[\s(\["'“‘—–]|[^\x00-\x7f]|$""")
_AFTER_A_MARK = re.compile(r"""\s|[.,;:!?)\]"']+(?:\s|$)|[^\x00-\x7f]|$""")
_LINK = re.compile(r"\[[^\[\]\n]{1,500}\]\((?:https?://|mailto:|\.{0,2}/)[^\s()<>\\&]*(?:&[^\s()<>\\;]*)?\)")
_LANGUAGE = re.compile(r"[A-Za-z][\w+#-]{0,29}")
_CELL = re.compile(r"((?:(`+).*?\2|\\\||[^|])*)(?:\||$)")


class _TooMuch(Exception):
    pass


def _count_step(state: StateBlock | StateInline, *place: object) -> bool:
    """A rule that matches nothing. The parser tries it first at each block, table row and inline mark."""
    state.env["steps"] += 1
    if state.env["steps"] > MOST_STEPS or len(state.tokens) > MOST_STEPS:
        raise _TooMuch
    return False


def _plain_bracket(state: StateInline, silent: bool) -> bool:
    """In `handlers[name](event)` a bracket opens no link."""
    before = state.src[max(state.pos - 1, 0) : state.pos]
    if state.src[state.pos] != "[" or (
        _LINK.match(state.src, state.pos) and not re.match(r"[\w\])]", before)
    ):
        return False
    if not silent:
        state.pending += "["
    state.pos += 1
    return True


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url


# Each rule that is switched off would drop characters from code: HTML the type in `Vec<String>`, escapes the
# backslashes of a pattern, quotes the `>>>` of a session, and new lines the indentation that follows them.
_PARSER = _Parser("commonmark", {"html": False, "maxNesting": 100}).enable(["table", "strikethrough"])
_PARSER.disable(["reference", "entity", "escape", "newline", "blockquote", "lheading", "image", "autolink"])
_PARSER.block.ruler.before("table", "count", _count_step, {"alt": ["blockquote"]})
_PARSER.inline.ruler.before("text", "count", _count_step)
_PARSER.inline.ruler.before("link", "bracket", _plain_bracket)


def render(source: str) -> list[Span]:
    with suppress(_TooMuch, RecursionError):
        tokens = _PARSER.parse(source, {"steps": 0}) if len(source) <= LONGEST else []
        if tokens and all(token.level < 90 for token in tokens):  # the parser drops what is nested deeper
            return list(_Document(source).blocks(SyntaxTreeNode(tokens).children, "", "\n\n"))
    return [Span(source)] if source.strip() else []


class _Document:
    def __init__(self, source: str) -> None:
        self._lines = re.split(r"\r\n?|\n", source)
        self._may_hold_a_diff = bool(re.search(r"^ *\+ |^\+\w|^@@ ", source, re.MULTILINE))

    def _written(self, node: SyntaxTreeNode) -> list[str]:
        return self._lines[slice(*node.map)] if node.map else []

    def blocks(self, nodes: Sequence[SyntaxTreeNode], indent: str, gap: str) -> Iterator[Span]:
        for position, node in enumerate(nodes):
            if position:
                yield Span(gap if node.type in ("fence", "code_block", "table") else gap + indent)
            match node.type:
                case "paragraph":
                    first_line = "".join(self._written(node)[:1]) if not indent else ""
                    yield Span(" " * (len(first_line) - len(first_line.lstrip(" "))))
                    yield from _inline(node.children[0], (), indent)
                case "heading":
                    yield from self._heading(node, indent)
                case "fence" if node.markup[0] == "~" and not _LANGUAGE.fullmatch(node.info or "text"):
                    yield Span("\n".join(self._written(node)))  # a compiler's or a traceback's underline
                case "fence":
                    yield _fenced(node)
                case "code_block":
                    yield block("\n".join(f"    {line}" for line in node.content.rstrip("\n").split("\n")))
                case "bullet_list" | "ordered_list":
                    yield from self._list(node, indent)
                case "table":
                    yield block(_table(self._written(node), len(node.children[0].children[0].children)))
                case "hr":
                    yield Span("".join(self._written(node)).strip())

    def _heading(self, node: SyntaxTreeNode, indent: str) -> Iterator[Span]:
        written = "".join(self._written(node)).strip()
        below = self._lines[node.map[1] :][:1] if node.map else []
        is_over_code = node.markup == "#" and below and re.match(r"[a-z$./]", below[0])
        if is_over_code or (
            written.endswith("#") and not node.children[0].content.endswith("#")
        ):  # a comment
            yield Span(written[written.index("#") :])
        else:
            yield from _inline(node.children[0], ("bold",), indent)

    def _list(self, node: SyntaxTreeNode, indent: str) -> Iterator[Span]:
        for number, item in enumerate(node.children):
            if number:
                yield Span(f"\n{indent}")
            if node.type == "ordered_list":
                yield Span(f"{item.info}{item.markup} ")
            else:
                yield Span(f"{item.markup} " if self._keeps_its_marker(item) else "• ")
            yield from self.blocks(item.children, indent + "    ", "\n")

    def _keeps_its_marker(self, item: SyntaxTreeNode) -> bool:
        """In a diff, and in a line of cron's stars."""
        is_stacked = re.match(r"\s*[*-] +[*-] ", "".join(self._written(item)[:1]))
        return self._may_hold_a_diff or not item.children or bool(is_stacked)


def _fenced(node: SyntaxTreeNode) -> Span:
    info, code = node.info.strip(), node.content.rstrip("\n")
    if not info or (code and _LANGUAGE.fullmatch(info)):
        return block(code, info)
    return block(f"{info}\n{code}".rstrip("\n"))


def _inline(parent: SyntaxTreeNode, styles: tuple[str, ...], indent: str) -> Iterator[Span]:
    for node in parent.children:
        if node.type == "code_inline":
            ticks = node.markup if "${" in node.content and " " in node.content else ""  # a template string
            yield Span(ticks + node.content + ticks, ("code",))  # Telegram allows no other style on code
        elif node.type == "link":
            # The address stays in sight: an agent's link must not pass for another.
            label = list(_inline(node, styles, indent))
            yield from label
            if node.attrs["href"] != _text(label):
                yield Span(f" ({node.attrs['href']})")
        elif node.type in _STYLES:
            yield from _styled(node, styles, indent)
        else:
            yield Span(node.content.replace("\n", f"\n{indent}"), styles)


def _styled(node: SyntaxTreeNode, styles: tuple[str, ...], indent: str) -> Iterator[Span]:
    """Single marks and underscores always stay, since `*.o`, `_id` and `__init__` are more often code."""
    is_formatting = _stands_apart(node)
    inside = tuple(dict.fromkeys((*styles, _STYLES[node.type]))) if is_formatting else styles
    marks = [] if is_formatting and node.markup in ("**", "~~") else [Span(node.markup, styles)]
    yield from (*marks, *_inline(node, inside, indent), *marks)


def _stands_apart(node: SyntaxTreeNode) -> bool:
    """Marks round words do. Those in `2**3**4` and in `**/*.py src/**` do not."""
    before, after = node.previous_sibling, node.next_sibling
    last = before.content[-1:] if before and before.type == "text" else ""
    following = after.content if after and after.type == "text" else ""
    if not (_BEFORE_A_MARK.match(last) and _AFTER_A_MARK.match(following)) or node.markup == "__":
        return False
    if before and re.search(r"\w\([^)]*$", before.content[-200:]):  # as in f(char **a, int** b)
        return False
    if not any(re.search(r"\w", inner.content) for inner in node.walk()):
        return False
    inside = "".join(inner.content for inner in node.walk() if inner.type == "text")
    return not re.search(r"^[*/]|^\.\w+\s|[*/]$", inside) or all(
        child.type != "text" for child in node.children[:1]
    )


def _text(spans: Sequence[Span]) -> str:
    return "".join(span.text for span in spans)


def _cells(line: str) -> list[str]:
    """A bar inside code parts no cells here, though it does for the parser."""
    cells = [found[1].strip() for found in _CELL.finditer(line.strip().removeprefix("|"))]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _cell_text(cell: str) -> str:
    tree = SyntaxTreeNode(_PARSER.parseInline(cell.replace(" \\| ", " | "), {"steps": 0}))
    spans = _inline(tree.children[0], (), "")  # a table is one block of code, which has no other styles
    return "".join(f"~~{span.text}~~" if "strikethrough" in span.styles else span.text for span in spans)


def _table(written: list[str], columns: int) -> str:
    heading, _, *body = map(_cells, written)
    if any(len(row) > columns for row in (heading, *body)):
        return "\n".join(written)
    rows = [[*map(_cell_text, row), *[""] * (columns - len(row))] for row in (heading, *body)]
    widths = [max(map(wcswidth, cells)) for cells in zip(*rows, strict=True)]
    if sum(widths) + 2 * len(widths) > TABLE_COLUMNS:
        return "\n".join(" | ".join(row) for row in rows)
    rows.insert(1, ["─" * width for width in widths])
    padded = (
        [cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)
