"""The owner's formatting as Markdown again.

A client takes the marks out of `__init__.py` or a pasted command, and keeps a link's address apart.
"""

import re
from collections.abc import Sequence
from typing import Any

from telegram import MessageEntity

# What people type in a client to get each style.
_MARKS = {"bold": "**", "italic": "__", "strikethrough": "~~", "spoiler": "||"}
_MEDIA = ("photo", "video", "animation", "audio", "voice_note", "document", "map")


def with_marks(text: str, entities: Sequence[MessageEntity]) -> str:
    units = text.encode("utf-16-le", "surrogatepass")
    outermost_first = sorted(
        entities, key=lambda entity: (entity.offset, -entity.length, entity.type in ("code", "pre"))
    )
    return _stretch(units, 0, len(units) // 2, outermost_first)


def as_typed(text: str, entities: Sequence[MessageEntity]) -> str:
    """For a command or a script: only the marks that a client takes out of a name, as in `__init__.py`.

    A name that is copied from the chat brings its bold or code along, and that is no part of it.
    """
    return with_marks(
        text, [entity for entity in entities if entity.type in ("italic", "strikethrough", "spoiler")]
    )


def _stretch(units: bytes, start: int, end: int, entities: list[MessageEntity]) -> str:
    pieces = []
    while entities:
        entity = entities[0]
        stop = min(entity.offset + entity.length, end)
        inner = [inner for inner in entities[1:] if inner.offset < stop]
        entities = entities[1 + len(inner) :]
        before = _decoded(units, start, entity.offset)
        text = _marked(
            entity.type, _stretch(units, entity.offset, stop, inner), entity.url or entity.language
        )
        if entity.type == "pre":  # a fence needs lines of its own
            before += (
                "\n" if entity.offset and _decoded(units, entity.offset - 1, entity.offset) != "\n" else ""
            )
            text += "\n" if _decoded(units, stop, stop + 1) not in ("", "\n") else ""
        pieces += [before, text]
        start = stop
    return "".join(pieces) + _decoded(units, start, end)


def _decoded(units: bytes, start: int, end: int) -> str:
    return units[2 * start : 2 * end].decode("utf-16-le", "replace")


def _marked(style: str, text: str, detail: str | None) -> str:
    """`detail` is a link's address, or a block's language."""
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    match style:
        case "code":
            return f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}"
        case "pre":
            fence = max(ticks, "```")
            return f"{fence}{detail or ''}\n{text.removesuffix('\n')}\n{fence}"
        case "text_link" | "url" if detail and text.rstrip("/") not in (
            detail.rstrip("/"),
            detail.partition("://")[2].rstrip("/"),
        ):
            return f"[{text}]({detail})"
        case "blockquote" | "expandable_blockquote" | "pullquote":
            return quoted(text)
    mark = _MARKS.get(style, "")
    return re.sub(r"(?s)\S(.*\S)?", lambda words: mark + words[0] + mark, text, count=1)


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def of_rich_message(message: dict[str, Any]) -> str:
    return _blocks(message.get("blocks", []))


def _blocks(blocks: list[dict[str, Any]], gap: str = "\n\n") -> str:
    return gap.join(filter(None, map(_block, blocks)))


def _block(block: dict[str, Any]) -> str:
    kind = block.get("type", "")
    parts = [
        _rich_text(block.get("summary")),
        _rich_text(block.get("text")),
        _blocks(block.get("blocks", [])),
    ]
    if kind == "list":
        parts.append("\n".join(map(_item, block["items"])))
    elif kind == "table":
        parts.append(_table(block["cells"]))
    elif kind == "divider":
        parts.append("---")
    elif kind in _MEDIA:
        parts.append(f"({kind.replace('_', ' ')} left out)")
    parts += [block.get("expression", ""), _rich_text(block.get("caption")), _rich_text(block.get("credit"))]
    text = "\n".join(filter(None, parts))
    if kind == "heading":
        return f"{'#' * min(block.get('size', 1), 6)} {text}"
    return _marked(kind, text, block.get("language"))


def _item(item: dict[str, Any]) -> str:
    marker = item["label"] if "value" in item else "-"
    if item.get("has_checkbox"):
        marker += " [x]" if item.get("is_checked") else " [ ]"
    return f"{marker} " + _blocks(item["blocks"], "\n").replace("\n", "\n  ")


def _table(rows: list[list[dict[str, Any]]]) -> str:
    lines = ["| " + " | ".join(_rich_text(cell.get("text")) for cell in row) + " |" for row in rows]
    if rows and all(cell.get("is_header") for cell in rows[0]):
        lines.insert(1, "|" + "---|" * len(rows[0]))
    return "\n".join(lines)


def _rich_text(text: Any) -> str:
    if isinstance(text, list):
        return "".join(map(_rich_text, text))
    if not isinstance(text, dict):
        return text or ""
    inner = _rich_text(text.get("text")) or text.get("alternative_text") or text.get("expression", "")
    return _marked(text.get("type", ""), inner, text.get("url"))
