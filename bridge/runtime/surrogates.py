"""JSON may hold half a surrogate pair, which no later step could encode."""

import json


def replaced(text: str) -> str:
    """Of the same length."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def mended(json_text: bytes | str) -> str:
    return replaced(json.dumps(json.loads(json_text), ensure_ascii=False))
