"""The colours of a picture of a terminal."""

from functools import lru_cache
from typing import NamedTuple

from bridge.api.screen import RGB, Style
from renderers.images.glyphs import SHADES, Colour

INK, PAPER = (216, 222, 233), (22, 24, 29)
_SIXTEEN = """
    282c34 e06c75 98c379 e5c07b 61afef c678dd 56b6c2 c8ccd4
    6b7280 ff7b86 b1e18b ffd580 7cc2ff de9bf5 6fdbe8 ffffff
"""
_CUBE = (0, 95, 135, 175, 215, 255)
PALETTE = [
    *(tuple(bytes.fromhex(colour)) for colour in _SIXTEEN.split()),
    *((red, green, blue) for red in _CUBE for green in _CUBE for blue in _CUBE),
    *((8 + 10 * step,) * 3 for step in range(24)),
]


class Paint(NamedTuple):
    ink: Colour = INK
    paper: Colour = PAPER
    own: tuple[Colour, ...] = ()  # what a tile's values from SHADES up stand for


def paint(style: Style) -> Paint:
    ink, paper = _resolve(style.fg, INK), _resolve(style.bg, PAPER)
    if style.reverse:
        ink, paper = paper, ink
    if style.hidden:
        return Paint(paper, paper)
    has_own = style.underline and style.underline_colour is not None
    own = (_resolve(style.underline_colour, ink),) if has_own else ()
    return Paint(_mix(ink, paper, 0.6) if style.dim else ink, paper, own)


@lru_cache(maxsize=1024)
def ramp(paint: Paint, steps: int = SHADES - 1) -> tuple[Colour, ...]:
    """The colour for each value of a tile. Fewer steps from paper to ink leave more room in a palette."""
    shares = (round(shade / (SHADES - 1) * steps) / steps for shade in range(SHADES))
    return (*(_mix(paint.ink, paint.paper, share) for share in shares), *paint.own)


def _resolve(colour: int | None, default: Colour) -> Colour:
    if colour is None:
        return default
    return tuple((colour - RGB).to_bytes(3)) if colour >= RGB else PALETTE[colour]


def _mix(ink: Colour, paper: Colour, share: float) -> Colour:
    return tuple(round(below + (above - below) * share) for above, below in zip(ink, paper, strict=True))
