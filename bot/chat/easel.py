"""Drawing for the chat, off the loop, so that no card waits for it."""

from typing import Literal, NamedTuple

from bridge.aside import aside
from bridge.screen import Screen


class Drawn(NamedTuple):
    kind: Literal["photo", "document"]
    name: str
    png: bytes


async def draw(screen: Screen, name: str = "screen.png") -> Drawn:
    def work() -> Drawn:
        from renderers import terminal  # Pillow and the fonts load with the first picture

        png, is_photo = terminal.picture(screen)
        return Drawn("photo" if is_photo else "document", name, png)

    return await aside(work)
