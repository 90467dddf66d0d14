"""Parsing, masking and drawing a screen."""

import random
import subprocess
from io import BytesIO

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from wcwidth import wcwidth

from bot.demo.sandbox import eventually
from bridge.api.screen import RGB, Screen, Style, parse
from bridge.secrets.on_screen import mask_screen
from renderers.images import fonts, glyphs, terminal
from renderers.images.colours import INK, PALETTE, PAPER
from renderers.images.glyphs import HEIGHT, WIDTH
from renderers.images.terminal import MARGIN
from tests.support.samples import github_token, noise

RED = (255, 0, 0)


def screen(dump, width=80, **more):
    return Screen(rows=parse(dump), width=width, **more)


def image(dump, **more):
    return Image.open(BytesIO(terminal.draw(screen(dump, **more)))).convert("RGB")


def cells(picture, column, row, across=1, down=1):
    left, top = MARGIN + column * WIDTH, MARGIN + row * HEIGHT
    return picture.crop((left, top, left + across * WIDTH, top + down * HEIGHT))


def colours(picture, *where):
    return {colour for _, colour in cells(picture, *where).getcolors(1 << 16)}


def test_attributes_carry_across_lines_and_line_drawing_is_translated():
    rows = parse("\x1b[1;38;2;1;2;3ma\nb\x1b[22;4:3;104m\x0elqk\x0f\x1b[0m\x1b]8;;http://x\x1b\\c\n")
    first = Style(fg=RGB | 0x010203, bold=True)
    assert rows == (
        (("a", first),),
        (("b", first), ("┌─┐", Style(RGB | 0x010203, 12, underline=3)), ("c", Style())),
    )


@pytest.mark.parametrize(
    ("codes", "style"),
    [
        ("38:2::1:2:3;48:5:200", Style(RGB | 0x010203, 200)),
        ("01;21;5:3", Style(bold=True, underline=2, overline=True)),
        ("4:5;58;2;0;0;1;2", Style(dim=True, underline=5, underline_colour=RGB | 1)),
        ("3;7;8;9;53;4;58;5;1;23;27;28;29;55;4:0;59;91", Style(9)),
        ("1;;5", Style()),
    ],
)
def test_each_way_to_write_a_style(codes, style):
    assert parse(f"\x1b[?25l\x1b[{codes}mx\x1b[K\r") == ((("x", style),),)


@given(
    st.lists(st.sampled_from([*"\x1b\x1b[[];;:m\n\t\x0e\0 0123458x日\u0301\u200d\ufe0f👍", "38;2;", "58;5;"]))
)
def test_any_dump_can_be_drawn(pieces):
    assert image("".join(pieces), cursor=(len(pieces) % 5, 0), cursor_shown=True).width >= 40 * WIDTH


def styled_text(chance, rows):
    def colour(first):
        true = ";".join(str(chance.randrange(256)) for _ in range(3))
        basic = first + chance.randrange(8)
        return chance.choice(
            [basic, first + 9, f"{first + 8};5;{chance.randrange(16, 256)}", f"{first + 8};2;{true}"]
        )

    def piece():
        codes = [colour(30), colour(40), 90 + chance.randrange(8), 0, 1, 3, 4, 7, 9, 22, 23, 24, 27, 29]
        word = "".join(chance.choices([*"abqx09;[m ─█é日한", "\t", "o\u0323\u0301"], k=chance.randint(1, 3)))
        link = chance.choice(["", "", "\x1b]8;;https://example.org\x1b\\", "\x1b]8;;\x1b\\"])
        return f"\x1b[{chance.choice(codes)}m{link}{word}"

    return "".join("".join(piece() for _ in range(chance.randrange(7))) + ".\r\n" for _ in range(rows))


def as_pyte_has_it(text, style):
    def name(colour):
        if colour is None or colour >= 16:
            return "default" if colour is None else bytes(terminal.colours.paint(Style(colour)).ink).hex()
        return "bright" * (colour > 7) + pyte.graphics.FG_ANSI[30 + colour % 8]

    flags = (style.bold, style.italic, bool(style.underline), style.strike, style.reverse)
    return pyte.screens.Char(text, name(style.fg), name(style.bg), *flags)


@pytest.mark.parametrize("seed", range(2))
def test_what_tmux_captures_is_what_another_emulator_shows(bare, seed):
    text = styled_text(random.Random(seed), 400)
    (bare.home / "text").write_bytes(text.encode() + b"END")
    pane = bare.open_pane(
        ["sh", "-c", "read go; printf '\\033[H\\033[J'; exec cat ../text -"], bare.home / "x"
    )
    pane.cmd("resize-window", "-x", "160", "-y", "402")
    pane.cmd("send-keys", "Enter")
    eventually(lambda: "END" in pane.capture_pane(), "the text")
    rows = parse(bare.run("tmux", "-u", "capture-pane", "-peN", "-t", pane.pane_id))
    oracle = pyte.Screen(160, 402)
    pyte.Stream(oracle).feed(text)
    for number, row in enumerate(rows[:400]):
        seen = [as_pyte_has_it(cell, style) for run, style in terminal._line(row, 160) for cell in run]
        wanted = oracle.buffer[number]
        assert len(seen) > max(wanted)
        for column, cell in enumerate(seen):
            data = pyte.screens.unicodedata.normalize("NFC", cell.data)
            if column in wanted:
                assert cell._replace(data=data) == wanted[column], (number, column)
            else:  # a tab passed over it
                assert data == " "


def test_colours_land_in_their_cells_after_wide_characters_emoji_and_tabs():
    picture = image(
        "日e\u0301\x1b[38;5;196m█\x1b[0m\t\x1b[48;2;1;2;3m \n\x1b[0;7m \x1b[0;8m█\x1b[0m👨‍👩‍👧⚠️👍🏽\x1b[42m "
    )
    assert (colours(picture, 3, 0), colours(picture, 8, 0)) == ({RED}, {(1, 2, 3)})
    assert [colours(picture, column, 1) for column in (0, 1, 8)] == [{INK}, {PAPER}, {PALETTE[2]}]


@pytest.mark.parametrize("count", [100, 250])
def test_more_colours_than_a_palette_holds_stay_exact(count):
    blocks = ("\n" * (n % 50 == 0) + f"\x1b[38;2;{n};9;{255 - n}m█" for n in range(count))
    picture = image("\x1b[4;58;5;196m \x1b[0m" + "".join(blocks))
    assert all(colours(picture, n % 50, 1 + n // 50) == {(n, 9, 255 - n)} for n in range(count))
    assert colours(picture, 0, 0) == {PAPER, RED}


def test_each_style_looks_different():
    styles = ["0", "1", "2", "3", "1;3", "4", "4:2", "4:3", "4:4", "4:5", "4;58;5;196", "7", "8", "9", "53"]
    picture = image("\n".join(f"\x1b[0;{codes}mag" for codes in styles))
    assert len({cells(picture, 0, row, 2).tobytes() for row in range(len(styles))}) == len(styles)


@pytest.mark.parametrize("style", ["0", "1;3"])
def test_lines_and_blocks_join(style):
    picture = image(f"\x1b[{style}m┼┼▄▄▐▌\n┼┼▀▀▐▌")
    crosses = cells(picture, 0, 0, 2, 2)
    assert any(all(crosses.getpixel((x, y)) == INK for x in range(2 * WIDTH)) for y in range(HEIGHT))
    assert any(all(crosses.getpixel((x, y)) == INK for y in range(2 * HEIGHT)) for x in range(WIDTH))
    for blocks in (cells(picture, 2, 0, 2, 2), cells(picture, 4, 0, 2, 2)):
        assert sorted(blocks.getcolors()) == [(2 * WIDTH * HEIGHT, PAPER), (2 * WIDTH * HEIGHT, INK)]


def test_braille_dots_are_evenly_spaced_across_cells():
    dots = cells(image("⣿⣿\n⣿⣿"), 0, 0, 2, 2)
    across = "".join("#" if dots.getpixel((x, 2)) == INK else " " for x in range(2 * WIDTH))
    down = "".join("#" if dots.getpixel((2, y)) == INK else " " for y in range(2 * HEIGHT))
    assert (across, len(down.split()), "   " in down) == (" #### " * 4, 8, False)


def test_the_cursor_shows_unless_the_program_hides_it():
    assert colours(image("ab", cursor=(5, 0), cursor_shown=True), 5, 0) == {INK}
    assert colours(image("ab", cursor=(5, 0)), 5, 0) == {PAPER}
    on_wide = image("a日\x1b[41m ", cursor=(1, 0), cursor_shown=True)
    assert INK in colours(on_wide, 2, 0)
    assert colours(on_wide, 3, 0) == {PALETTE[1]}


def test_what_the_agents_draw_is_in_the_fonts_that_come_with_gonogo():
    symbols = "·—’•…›ℹ←↑→↓↳∷⎿⏸⏺⏵╌■▲▸▼●◦◯◐⊶⊷⧉☐☒⚠✓✔✗✢✦✳✶✻✽❯✅❌✨🎤💡💭🔄🔴🤖🧠"
    assert [it for it in symbols if not any(fonts.has(font, it) for font in fonts.bundled())] == []
    tiles = {glyphs.tile(it, glyphs.Look()) for it in symbols + "\U000f0001"}
    assert len(tiles) == len(symbols) + 1
    assert sum(map(len, tiles)) == (sum(map(wcwidth, symbols)) + 1) * WIDTH * HEIGHT


def test_empty_margins_are_trimmed():
    text = "x" * 50 + "\n" * 9 + "y"
    padded = "\n\n" + "\n".join(f"   {line:70}" for line in text.split("\n")) + "\n" * 9
    assert image(padded) == image(text)
    assert image(text).size == (50 * WIDTH + 2 * MARGIN, 10 * HEIGHT + 2 * MARGIN)


@pytest.mark.parametrize(
    ("columns", "rows", "is_photo"), [(160, 1, True), (120, 80, True), (200, 50, False), (636, 318, False)]
)
def test_large_screens_fit_telegrams_limit_and_go_as_documents(columns, rows, is_photo):
    picture = terminal.picture(screen(("█" * columns + "\n") * rows, columns))
    drawn = Image.open(BytesIO(picture.png)).convert("RGB")
    assert (picture.is_photo, max(drawn.size) <= 2560, drawn.width < 20 * drawn.height) == (
        is_photo,
        True,
        True,
    )
    assert drawn.getpixel((drawn.width - MARGIN - 1, MARGIN)) == INK


def masked(dump, width):
    return "\n".join(mask_screen(screen(dump, width)).lines())


def test_a_secret_is_masked_across_a_wrap_and_a_change_of_colour():
    token = github_token()
    dump = f"see {token[:8]}\x1b[31m{token[8:16]}\n  {token[16:34]}\n  {token[34:]} ok"
    assert masked(dump, 20) == f"see {'•' * 16}\n  {'•' * 18}\n  •••••• ok"


@pytest.mark.parametrize(
    ("layout", "width"),
    [
        ("日本語日本語日本語日本語日本語 {0}\n{1}{2}", 40),
        ("│ key {0} │\n│ {1} │\n│ {2} │", 120),
        ("a line that ends in a word\n{0}{1}\n{2}", 30),
        (" 12 +x = '{0}\n    +{1}\n    +{2}'", 24),
    ],
)
def test_a_secret_is_masked_however_a_program_wraps_it(layout, width):
    token = github_token()
    parts = token[:9], token[9:26], token[26:]
    assert masked(layout.format(*parts), width) == layout.format(*("•" * len(part) for part in parts))


def test_a_secret_is_masked_when_its_name_is_on_the_line_above():
    assert masked(f"Authorization: Bearer\n  {noise(20)}", 24) == f"Authorization: Bearer\n  {'•' * 20}"


def test_render_needs_no_bridge_and_masks(bare):
    clean = f"\x1b[31mred\n{'•' * 40}\n"
    (bare.home / "dump").write_text("\ufeff" + clean.replace("•" * 40, github_token()), newline="\r\n")
    bare.output("render", "dump", "-o", "file.png")
    piped = bare.gonogo("render", "-o", "piped.png", stdin=subprocess.PIPE)
    assert piped.communicate(clean.replace("\n", "\r")) == ("", "")
    assert {(bare.home / name).read_bytes() for name in ("file.png", "piped.png")} == {
        terminal.draw(screen(clean))
    }
    for dump, words in {
        "x\n" * 319: "318 rows",
        "x" * 637: "636 columns",
        "x" * (5 << 20): "4 MB",
        "\0": "UTF-8",
        "": "nothing to draw",
    }.items():
        (bare.home / "dump").write_text(dump)
        assert words in bare.error("render", "dump", "-o", "no.png")
    assert not (bare.home / "no.png").exists()
