"""The shape of one character in its cell.

A tile has a byte for each pixel, column by column, so that joining tiles makes a row of them. Values below
SHADES say how much ink there is. The rest name colours of the tile's own: an underline's, or an emoji's.
"""

import math
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw
from wcwidth import wcswidth

from renderers.images import fonts

Colour = tuple[int, ...]

WIDTH, HEIGHT, BASELINE = 12, 23, 18
SHADES = 4  # more make a larger file, and look the same after Telegram's resize
EMOJI_COLOURS = 20
_TO_SHADES = bytes(round(amount * (SHADES - 1) / 255) for amount in range(256))
_QUADRANTS = dict(
    zip("▖▗▘▙▚▛▜▝▞▟", ("2", "3", "0", "023", "03", "012", "013", "1", "12", "123"), strict=True)
)
_SCAN_LINES = {"⎺": 1, "⎻": 6, "⎼": 16, "⎽": 21}


class Look(NamedTuple):
    cell: int = WIDTH  # pixels across; a large screen gets smaller cells
    bold: bool = False
    italic: bool = False
    underline: int = 0
    strike: bool = False
    overline: bool = False
    own_underline: bool = False  # it has a colour of its own


def height(cell: int) -> int:
    return round(cell * HEIGHT / WIDTH)


@lru_cache(maxsize=4096)
def span(text: str) -> int:
    """The cells that one character, with its marks, takes."""
    return min(max(wcswidth(text), 0), 4)


def is_emoji(text: str) -> bool:
    return span(text) == 2 and ("\ufe0f" in text or "⌚" <= text[0] <= "⭕" or "🀀" <= text[0] <= "\U0001faff")


@lru_cache(maxsize=8192)
def tile(text: str, look: Look) -> bytes:
    if not (cells := span(text)):
        return b""
    text, size = unicodedata.normalize("NFC", text), (look.cell * cells, height(look.cell))
    if len(text) == 1 and (
        text <= "~" or (text <= "ԯ" and fonts.has(fonts.main(look.bold, look.italic), text))
    ):
        font = fonts.main(look.bold, look.italic, round(fonts.SIZE * look.cell / WIDTH))
        image = Image.new("L", size)  # letters are sharper when drawn at their own size
        ImageDraw.Draw(image).text((0, round(BASELINE * look.cell / WIDTH)), text, 255, font, "ls")
    else:
        image = Image.new("L", (WIDTH * cells, HEIGHT))
        if not text.isspace() and not _construct(image, text[0]):
            _write(image, text, look)
        image = image.resize(size, Image.Resampling.HAMMING)
    image = Image.frombytes("L", size, image.tobytes().translate(_TO_SHADES))
    _rule(image, look)
    return image.transpose(Image.Transpose.TRANSPOSE).tobytes()


@lru_cache(maxsize=512)
def coloured(text: str, cell: int, paper: Colour) -> tuple[bytes, tuple[Colour, ...]] | None:
    """An emoji's tile and its colours, where the system has a font for it."""
    font = next((font for font in fonts.colour() if fonts.has(font, text[0])), None)
    if font is None:
        return None
    left, top, right, bottom = map(int, font.getbbox(text))
    large = Image.new("RGB", (max(right - left, 1), max(bottom - top, 1)), paper)
    ImageDraw.Draw(large).text((-left, -top), text, font=font, embedded_color=True)
    image = Image.new("RGB", (cell * 2, height(cell)), paper)
    _centre(image, large)
    few = image.quantize(EMOJI_COLOURS)
    values = few.getpalette() or []
    if image.getpixel((0, 0)) == paper:  # quantizing may shift it, and the cell would then stand out
        corner = 3 * few.tobytes()[0]
        values[corner : corner + 3] = paper
    ink = bytes(index + SHADES for index in few.transpose(Image.Transpose.TRANSPOSE).tobytes())
    return ink, tuple(tuple(values[at : at + 3]) for at in range(0, len(values), 3))


def _centre(image: Image.Image, shape: Image.Image) -> None:
    shape.thumbnail(image.size, Image.Resampling.LANCZOS)
    image.paste(shape, ((image.width - shape.width) // 2, (image.height - shape.height) // 2))


def _write(image: Image.Image, text: str, look: Look) -> None:
    pen, emoji = ImageDraw.Draw(image), is_emoji(text)
    text = text.replace("\ufe0f", "").replace("\ufe0e", "")
    # Slanted or thickened lines would not meet their neighbours.
    font = fonts.main() if "─" <= text[0] <= "╿" else fonts.main(look.bold, look.italic)
    if not emoji and fonts.has(font, text[0]):
        pen.text(((image.width - WIDTH) // 2, BASELINE), text[0], 255, font, "ls")
        for mark in text[1:5]:
            if unicodedata.category(mark)[0] == "M" and (shape := _shape(mark, False, room=2 * WIDTH)):
                _stamp(image, shape)
    elif shape := _shape(text[:12], emoji, room=image.width * 6):
        _stamp(image, shape)
    else:
        pen.rectangle((1, 4, image.width - 2, BASELINE), outline=160)


def _shape(text: str, emoji: bool, room: int) -> Image.Image | None:
    """The text in the first font that has it, with a cell's height spare above and below."""
    for font in fonts.fallbacks(emoji, unicodedata.east_asian_width(text[0]) in "WF"):
        if fonts.has(font, text[0]):
            shape = Image.new("L", (room + 2 * WIDTH, 3 * HEIGHT))
            ImageDraw.Draw(shape).text((WIDTH, HEIGHT + BASELINE), text, 255, font, "ls")
            return shape
    return None


def _stamp(image: Image.Image, shape: Image.Image) -> None:
    """In the middle of the cell and on its baseline, or shrunk to fit."""
    if box := shape.getbbox():
        ink = shape.crop(box)
        if ink.width > image.width or ink.height > HEIGHT:
            _centre(image, ink)
        else:
            top = min(max(box[1] - HEIGHT, 0), HEIGHT - ink.height)
            image.paste(255, ((image.width - ink.width) // 2, top), ink)


def _construct(image: Image.Image, character: str) -> bool:
    """Shapes that must fill their share of the cell exactly. A font's leave seams."""

    def fill(left: float, top: float, right: float, bottom: float, amount: int = 255) -> None:
        image.paste(
            amount, (round(left * WIDTH), round(top * HEIGHT), round(right * WIDTH), round(bottom * HEIGHT))
        )

    code = ord(character)
    if "▁" <= character <= "█":
        fill(0, (ord("█") - code) / 8, 1, 1)
    elif "▉" <= character <= "▏":
        fill(0, 0, (ord("▐") - code) / 8, 1)
    elif "░" <= character <= "▓":
        fill(0, 0, 1, 1, (60, 110, 200)[code - ord("░")])
    elif part := {"▀": (0, 0, 1, 0.5), "▐": (0.5, 0, 1, 1), "▔": (0, 0, 1, 0.125), "▕": (0.875, 0, 1, 1)}.get(
        character
    ):
        fill(part[0], part[1], part[2], part[3])
    elif character in _QUADRANTS:
        for row, column in (divmod(int(quadrant), 2) for quadrant in _QUADRANTS[character]):
            fill(column / 2, row / 2, (column + 1) / 2, (row + 1) / 2)
    elif "\u2800" <= character <= "⣿":
        for bit, (column, row) in enumerate(((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))):
            if code >> bit & 1:
                x, y = 1 + column * 6, 1 + round(row * HEIGHT / 4)
                image.paste(255, (x, y, x + 4, y + 4))
    elif character in _SCAN_LINES:
        image.paste(255, (0, _SCAN_LINES[character], WIDTH, _SCAN_LINES[character] + 2))
    elif "\ue0b0" <= character <= "\ue0b3":  # the arrows of status lines
        base, tip = (0, WIDTH) if character < "\ue0b2" else (WIDTH - 1, -1)
        corners, pen = [(base, 0), (tip, HEIGHT // 2), (base, HEIGHT - 1)], ImageDraw.Draw(image)
        (pen.line if code % 2 else pen.polygon)(corners, 255)
    else:
        return False
    return True


def _rule(image: Image.Image, look: Look) -> None:
    ink, low = SHADES - 1, image.height - 2
    for y, is_ruled in ((image.height // 2 + 1, look.strike), (0, look.overline)):
        if is_ruled:
            image.paste(ink, (0, y, image.width, y + 1))
    for x in range(image.width if look.underline else 0):
        along = x % look.cell / look.cell
        rows = {
            2: (low - 1, low + 1),
            3: (low - 1 + (wave := round(math.sin(along * math.tau) * 1.4)), low + wave),
            4: (low,) if x % 4 < 2 else (),
            5: (low,) if along < 0.66 else (),
        }.get(look.underline, (low,))
        for y in rows:
            image.putpixel((x, y), SHADES if look.own_underline else ink)
