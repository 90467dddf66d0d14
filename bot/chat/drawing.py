"""Drawing for the chat, off the loop, so that no card waits for it."""

from typing import Literal, NamedTuple

from bridge.api.screen import Screen
from bridge.runtime.threads import in_thread


class Drawn(NamedTuple):
    kind: Literal["photo", "document"]
    name: str
    png: bytes


async def draw(screen: Screen, name: str = "screen.png") -> Drawn:
    def work() -> Drawn:
        from renderers.images import terminal  # Pillow and the fonts load with the first picture

        png, is_photo = terminal.picture(screen)
        return Drawn("photo" if is_photo else "document", name, png)

    return await in_thread(work)
