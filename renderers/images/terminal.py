"""A screen as a PNG."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from PIL import Image
from wcwidth import iter_graphemes

from bridge.api.errors import Problem
from bridge.api.screen import Row, Screen, Style, parse
from renderers.images import colours, glyphs, png
from renderers.images.colours import PAPER, Paint
from renderers.images.glyphs import SHADES, WIDTH, Colour, Look

Cells = Sequence[str]  # a character with its marks in each; a wide one is followed by ""
Line = list[tuple[Cells, Style]]
Strip = list[tuple[bytes, Paint]]  # joined tiles, and how to colour them

MARGIN = 8
LONGEST_SIDE = 2560  # of a photo at its best
MOST_COLUMNS, MOST_ROWS = 636, 318  # what fits in that with cells of 4 pixels
LEAST_COLUMNS, LEAST_ROWS = 40, 5  # a phone would blow up anything smaller, and Telegram refuses slivers
PHOTO_SIDE = 1280  # of a photo on a phone
SHARP_CELL, LEGIBLE_CELL = 10, 7.5  # pixels across
_IRREGULAR = re.compile("[^ -~\xa0-¬®-˿‐-‧←-⋿─-◼❯⠀-⣿]")  # all of these take one cell
_AMOUNTS = bytes(255 * shade // (SHADES - 1) for shade in range(SHADES)).ljust(256)


class Picture(NamedTuple):
    png: bytes
    is_photo: bool  # it can still be read once Telegram has shrunk it; if not, it must go as a document


def draw(screen: Screen) -> bytes:
    return picture(screen).png


def picture(screen: Screen) -> Picture:
    lines = _trimmed(screen)
    columns = max(LEAST_COLUMNS, *(sum(len(cells) for cells, _ in line) for line in lines))
    _check_size(columns, len(lines))
    cell = _cell(columns, len(lines))
    strips = [_strip(line, cell) for line in lines]
    size = _size(columns, len(lines), cell)
    image = _with_palette(strips, size, cell) or _in_true_colour(strips, size, cell)
    return Picture(png.encode(image), cell * PHOTO_SIDE / max(size) >= LEGIBLE_CELL)


def _cell(columns: int, rows: int) -> int:
    """The largest that Telegram need not shrink. Below SHARP_CELL, the largest that it takes at all."""
    return next(
        cell
        for cell in range(WIDTH, 0, -1)
        if max(_size(columns, rows, cell)) <= (PHOTO_SIDE if cell > SHARP_CELL else LONGEST_SIDE)
    )


def _size(columns: int, rows: int, cell: int) -> tuple[int, int]:
    return columns * cell + 2 * MARGIN, rows * glyphs.height(cell) + 2 * MARGIN


def from_dump(dump: str) -> Screen:
    """A dump does not say how wide its pane was, so the longest line stands in."""
    dump = dump.replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    _check_size(0, dump.count("\n") + 1)
    screen = Screen.model_construct(rows=parse(dump), width=0)
    lines = [line.expandtabs().rstrip(" ") for line in screen.lines()]
    _check_size(max(map(len, lines)) // 8, 0)  # a cell may hold several characters
    width = max(sum(len(cells) for cells, _ in _line(((line, Style()),), 0)) for line in lines)
    return screen.but(width=max(width, LEAST_COLUMNS))


def _check_size(columns: int, rows: int) -> None:
    if columns > MOST_COLUMNS or rows > MOST_ROWS:
        raise Problem(
            f"That is too large for a picture, which holds {MOST_COLUMNS} columns by {MOST_ROWS} rows."
        )


def _trimmed(screen: Screen) -> list[Line]:
    """The rows as cells, with the cursor, and without the empty margins."""
    lines = [_line(row, screen.width) for row in screen.rows]
    column, row = screen.cursor
    if screen.cursor_shown and row < len(lines):
        lines[row] = _with_cursor(lines[row], min(column, screen.width - 1))
    for line in lines:
        _drop_blank_end(line)
    used = [number for number, line in enumerate(lines) if line] or [0]
    lines = lines[used[0] : used[-1] + 1]
    if indent := min((_indent(line) for line in lines if line), default=0):
        lines = [_cut(line, indent)[1] for line in lines]
    return lines + [[]] * (LEAST_ROWS - len(lines))


def _line(row: Row, width: int) -> Line:
    line: Line = []
    column = 0
    for text, style in row:
        cells: Cells = text
        if _IRREGULAR.search(text):
            spread: list[str] = []
            for character in iter_graphemes(text):
                if character == "\t":
                    at = column + len(spread)
                    stop = at + 8 - at % 8
                    spread += " " * (min(stop, width - 1) - at if at < width else stop - at)
                else:
                    spread += _spread(character)
            cells = spread
        line.append((cells, style))
        column += len(cells)
    return line


@lru_cache(maxsize=4096)
def _spread(character: str) -> tuple[str, ...]:
    return (character, "", "", "")[: glyphs.span(character)]


def _cut(line: Line, column: int) -> tuple[Line, Line]:
    for index, (cells, style) in enumerate(line):
        if column < len(cells):
            return [*line[:index], (cells[:column], style)], [(cells[column:], style), *line[index + 1 :]]
        column -= len(cells)
    return [*line, (" " * column, Style())], []


def _with_cursor(line: Line, column: int) -> Line:
    before, rest = _cut(line, column)
    (cells, style), *after = rest or [(" ", Style())]
    block = Style(bold=style.bold, italic=style.italic, reverse=True)
    return [
        *before,
        ([" "] * glyphs.span(cells[0]) if style.hidden else cells[:1], block),
        (cells[1:], style),
        *after,
    ]


def _shows_blanks(style: Style) -> bool:
    return bool(style.bg is not None or style.reverse or style.underline or style.strike or style.overline)


def _drop_blank_end(line: Line) -> None:
    while line and not (line[-1][0] and _shows_blanks(line[-1][1])):
        cells, style = line.pop()
        text = "".join(cells)
        if kept := len(cells) - len(text) + len(text.rstrip(" ")):
            line.append((cells[:kept], style))
            return


def _indent(line: Line) -> int:
    indent = 0
    for cells, style in line:
        text = "".join(cells)
        blanks = 0 if _shows_blanks(style) else len(text) - len(text.lstrip(" "))
        indent += blanks
        if blanks < len(cells):
            break
    return indent


@lru_cache(maxsize=4096)
def _manner(style: Style, cell: int) -> tuple[Look, Paint]:
    paint = colours.paint(style)
    rules = (style.underline, style.strike, style.overline, bool(paint.own))
    return Look(cell, style.bold, style.italic, *rules), paint


def _strip(line: Line, cell: int) -> Strip:
    strip: Strip = []
    for cells, style in line:
        look, paint = _manner(style, cell)
        start = 0
        if not isinstance(cells, str) and "" in cells and not style.hidden:
            for at, text in enumerate(cells):
                if glyphs.is_emoji(text) and (emoji := glyphs.coloured(text, cell, paint.paper)):
                    strip += [(_ink(cells[start:at], look), paint), (emoji[0], paint._replace(own=emoji[1]))]
                    start = at + 1
        strip.append((_ink(cells[start:], look), paint))
    return strip


def _ink(cells: Cells, look: Look) -> bytes:
    return b"".join(map(glyphs.tile, cells, repeat(look)))


def _with_palette(strips: Sequence[Strip], size: tuple[int, int], cell: int) -> Image.Image | None:
    """Several times quicker to encode than true colour, and smaller. None if the colours do not fit."""
    paints = {paint: None for strip in strips for _, paint in strip}
    for steps in (SHADES - 1, 2):
        palette: dict[Colour, int] = {PAPER: 0}
        tables = {}
        for paint in paints:
            indexes = [palette.setdefault(colour, len(palette)) for colour in colours.ramp(paint, steps)]
            if len(palette) > 256:
                break
            tables[paint] = bytes(indexes).ljust(256)
        else:
            image = _plane(
                ([ink.translate(tables[paint]) for ink, paint in strip] for strip in strips), size, cell
            )
            image.putpalette(bytes(chain.from_iterable(palette)))
            return image
    return None


def _in_true_colour(strips: Sequence[Strip], size: tuple[int, int], cell: int) -> Image.Image:
    high = glyphs.height(cell)
    image = Image.new("RGB", size, PAPER)
    for row, strip in enumerate(strips):
        counts = [len(ink) // (cell * high) for ink, _ in strip]
        if not any(counts):
            continue
        amounts = _upright(b"".join([ink for ink, _ in strip]).translate(_AMOUNTS), high)
        left, top = MARGIN, MARGIN + row * high
        papers, inks = [cell.paper for _, cell in strip], [cell.ink for _, cell in strip]
        for each, mask in ((papers, None), (inks, amounts)):
            dots = b"".join([bytes(colour) * count for colour, count in zip(each, counts, strict=True)])
            layer = Image.frombytes("RGB", (sum(counts), 1), dots).resize(
                amounts.size, Image.Resampling.NEAREST
            )
            image.paste(layer, (left, top), mask)
        for (ink, paint), count in zip(strip, counts, strict=True):
            if paint.own and ink:
                piece = _upright(ink, high)
                piece.putpalette(bytes(chain.from_iterable(colours.ramp(paint))))
                image.paste(piece, (left, top))
            left += count * cell
    return image


def _plane(rows: Iterable[list[bytes]], size: tuple[int, int], cell: int) -> Image.Image:
    image, high = Image.new("L", size), glyphs.height(cell)
    for row, pieces in enumerate(rows):
        if pixels := b"".join(pieces):
            image.paste(_upright(pixels, high), (MARGIN, MARGIN + row * high))
    return image


def _upright(tiles: bytes, high: int) -> Image.Image:
    return Image.frombytes("L", (high, len(tiles) // high), tiles).transpose(Image.Transpose.TRANSPOSE)
