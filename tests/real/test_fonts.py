"""CJK and colour emoji, which come from the system's fonts. `install.sh` fetches them."""

from pathlib import Path

import pytest
from PIL import Image

from renderers.images.colours import PALETTE, PAPER
from tests.test_screen import cells, colours

SHARE = Path(".cache/fonts/usr/share").absolute()


@pytest.fixture
def render(bare):
    def draw(dump, fonts=f"{SHARE}:/usr/share"):
        (bare.home / "dump").write_text(dump)
        bare.output("render", "dump", "-o", "out.png", env={"XDG_DATA_DIRS": fonts})
        return Image.open(bare.home / "out.png").convert("RGB")

    return draw


def test_cjk_is_drawn_in_two_cells_each_and_as_boxes_on_a_bare_machine(render):
    text = "日本語中文かなカナ한국어"
    for picture, shapes in (
        (render(f"{text}\x1b[42m "), len(text)),
        (render(f"{text}\x1b[42m ", "/none"), 1),
    ):
        assert len({cells(picture, 2 * at, 0, 2).tobytes() for at in range(len(text))}) == shapes
        assert colours(picture, 2 * len(text), 0) == {PALETTE[2]}


@pytest.mark.parametrize("more_colours", [0, 300])
def test_emoji_have_their_own_colours_on_their_cells_paper(render, more_colours):
    rest = "".join("\n" * (n % 60 == 0) + f"\x1b[38;2;{n % 256};{n // 256};9m█" for n in range(more_colours))
    picture = render(f"🔴🟢🔵\x1b[48;2;1;2;3m🔴\x1b[0;8m🔴\x1b[0m👨‍👩‍👧👍🏽\x1b[42m \x1b[0m{rest}")
    for channel in range(3):
        disc = cells(picture, 2 * channel, 0, 2)
        middle = disc.getpixel((disc.width // 2, disc.height // 2))
        assert middle[channel] > sorted(middle)[1] + 30
    assert cells(picture, 6, 0, 2).getpixel((0, 0)) == (1, 2, 3)
    assert (colours(picture, 8, 0, 2), colours(picture, 14, 0)) == ({PAPER}, {PALETTE[2]})
