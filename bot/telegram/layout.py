"""A message as the parts that Telegram takes, with nothing in them that could be tapped by mistake."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bridge.runtime.threads import in_thread
from renderers.text import inert
from renderers.text.message import Message, Part, Span, in_order, lines, split

LONGEST_PARTS = 30
SLOW_CHARACTERS = 8000  # laying out more would hold up the loop


class LaidOut(NamedTuple):
    message: Message
    parts: list[Part]


def parts_of(spans: Iterable[Span], most: int | None = None) -> list[Part]:
    return split(inert.guarded(span._replace(text=in_order(span.text)) for span in spans), most)


def lay_out(message: Message, most: int | None = LONGEST_PARTS) -> LaidOut:
    if message.signature and len(parts_of(message.spans, most=1)) > 1:
        return LaidOut(message, parts_of(lines(message.spans, message.signature)))
    return LaidOut(message, parts_of(message.spans, most))


async def prepare(render: Callable[[], Message], characters: int) -> LaidOut:
    """For a text that may be long."""
    if characters < SLOW_CHARACTERS:
        return lay_out(render())
    return await in_thread(lambda: lay_out(render()), is_urgent=True)
