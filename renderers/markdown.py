"""An agent's Markdown as spans. Anything that is not plainly formatting stays as it was written."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from wcwidth import wcswidth

from renderers.message import Span, block

# Parsing holds up everything else, so what would take long is shown as it was written.
LONGEST = 120_000  # characters; a chat is sent no more
MOST_STEPS = 10_000  # an ordinary reply of that length takes half as many
TABLE_COLUMNS = 100  # a wider table is not lined up


class _TooMuch(Exception):
    pass


def _count_step(state: StateBlock | StateInline, *place: object) -> bool:
    """A rule that matches nothing. The parser tries it first at each block, table row and inline mark."""
    state.env["steps"] += 1
    if state.env["steps"] > MOST_STEPS or len(state.tokens) > MOST_STEPS:
        raise _TooMuch
    return False


# With HTML on, `Vec<String>` would lose its type. Link definitions would vanish from the text.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
_PARSER.enable(["table", "strikethrough"]).disable(["reference", "entity"])
_PARSER.block.ruler.before("table", "count", _count_step, {"alt": ["blockquote"]})
_PARSER.inline.ruler.before("text", "count", _count_step)
_STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}


def render(source: str) -> list[Span]:
    with suppress(_TooMuch, RecursionError):
        tokens = _PARSER.parse(source, {"steps": 0}) if len(source) <= LONGEST else []
        if tokens and all(token.level < 90 for token in tokens):  # the parser drops what is nested deeper
            return list(_blocks(SyntaxTreeNode(tokens).children, "", "\n\n"))
    return [Span(source)] * bool(source.strip())


def _blocks(nodes: Sequence[SyntaxTreeNode], indent: str, gap: str) -> Iterator[Span]:
    for position, node in enumerate(nodes):
        if position:
            yield Span(gap + ("" if node.type in ("fence", "code_block", "table") else indent))
        match node.type:
            case "paragraph" | "heading":
                yield from _inline(node.children[0], ("bold",) if node.type == "heading" else (), indent)
            case "fence" | "code_block":
                yield block(node.content.rstrip("\n"), "".join(node.info.split()[:1])[:30])
            case "bullet_list" | "ordered_list":
                for number, item in enumerate(node.children):
                    marker = f"{item.info}. " if node.type == "ordered_list" else "• "
                    yield Span((f"\n{indent}" if number else "") + marker)
                    yield from _blocks(item.children, indent + "    ", "\n")
            case "blockquote":
                yield Span("│ ")
                yield from _blocks(node.children, indent + "│ ", "\n")
            case "table":
                yield block(_table(node))
            case "hr":
                yield Span("———")


def _inline(parent: SyntaxTreeNode, styles: tuple[str, ...], indent: str) -> Iterator[Span]:
    for node in parent.children:
        if node.type == "code_inline":
            yield Span(node.content, ("code",))  # Telegram allows no other style on code
        elif node.type in ("softbreak", "hardbreak"):
            yield Span(f"\n{indent}")
        elif node.type in ("link", "image"):
            # The address stays in sight: an agent's link must not pass for another.
            label = list(_inline(node, styles, indent))
            address = str(node.attrs.get("href") or node.attrs.get("src") or "")
            yield from label
            if address and address != "".join(span.text for span in label):
                yield Span(f" ({address})")
        elif node.type == "strong" and node.markup == "__":  # from an agent, this is `__init__.py`
            yield from (Span("__", styles), *_inline(node, styles, indent), Span("__", styles))
        elif node.type in _STYLES:
            yield from _inline(node, tuple(dict.fromkeys((*styles, _STYLES[node.type]))), indent)
        else:
            yield Span(node.content, styles)


def _table(table: SyntaxTreeNode) -> str:
    rows = [
        ["".join(span.text for span in _inline(cell.children[0], (), "")) for cell in row.children]
        for section in table.children
        for row in section.children
    ]
    widths = [max(map(wcswidth, cells)) for cells in zip(*rows, strict=True)]
    if sum(widths) + 2 * len(widths) > TABLE_COLUMNS:
        return "\n".join(" | ".join(row) for row in rows)
    rows.insert(1, ["─" * width for width in widths])
    padded = (
        [cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)
