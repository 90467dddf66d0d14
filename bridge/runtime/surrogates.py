"""JSON may hold half a surrogate pair, which no later step could encode."""

import json


def mended(json_text: bytes | str) -> str:
    return json.dumps(json.loads(json_text), ensure_ascii=False).encode(errors="replace").decode()
