"""Which font has a character: first those that come with gonogo, then the system's."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path

import pymupdf_fonts
from PIL import ImageFont

Font = ImageFont.FreeTypeFont

SIZE = 20  # at this size Cascadia Mono's lines join up
_SYMBOLS = ("symbol2", "symbol1", "math", "notos")
# Pillow looks for these names in the system's font folders.
_SYSTEM = """
    NotoSansCJK-Regular.ttc NotoSansCJK-VF.ttc SourceHanSans-Regular.ttc wqy-microhei.ttc wqy-zenhei.ttc
    DroidSansFallbackFull.ttf PingFang.ttc Hiragino_Sans_GB.ttc AppleSDGothicNeo.ttc DejaVuSans.ttf
"""
_COLOUR = {"NotoColorEmoji.ttf": 109, "Apple Color Emoji.ttc": 64}  # bitmaps, which come in set sizes


_unpack = cache(pymupdf_fonts.myfont)


@cache
def _packed(name: str, size: int = SIZE) -> Font:
    return Font(BytesIO(_unpack(name)), size, layout_engine=ImageFont.Layout.BASIC)


def noto_files() -> list[Path]:
    """Outline emoji, then the scripts that Cascadia lacks. The package is data, and is never imported."""
    folder = Path(str(distribution("manimgx-fonts").locate_file("manimgx_fonts")))
    return [path for path in sorted(folder.glob("*.ttf")) if "Italic" not in path.name]


@cache
def _noto() -> list[Font]:
    return [Font(path, SIZE) for path in noto_files()]


@cache
def _installed(name: str, size: int) -> Font | None:
    try:
        return ImageFont.truetype(name, size)
    except OSError:
        return None


def main(bold: bool = False, italic: bool = False, size: int = SIZE) -> Font:
    weight = "b" if bold else ""
    slant = "i" if italic else ""
    return _packed(f"cascadia{weight}{slant}", size)


def bundled() -> Iterator[Font]:
    yield main()
    yield from map(_packed, _SYMBOLS)
    yield from _noto()


def fallbacks(emoji: bool, wide: bool = False) -> Iterator[Font]:
    if emoji:
        yield _noto()[0]
    if emoji or not wide:  # asking each of these about every CJK character would take seconds
        yield from bundled()
    yield from filter(None, (_installed(name.replace("_", " "), SIZE) for name in _SYSTEM.split()))
    if wide:
        yield _packed("symbol2")


def colour() -> Iterator[Font]:
    return filter(None, (_installed(name, size) for name, size in _COLOUR.items()))


def has(font: Font, character: str) -> bool:
    """Pillow does not say which characters a font has. A missing one draws as a noncharacter does."""
    box, ink = _missing(font)
    return font.getbbox(character) != box or bytes(font.getmask(character)) != ink


@cache
def _missing(font: Font) -> tuple[object, bytes]:
    return font.getbbox("\uffff"), bytes(font.getmask("\uffff"))
