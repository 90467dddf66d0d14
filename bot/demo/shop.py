"""The files of the demo's shop, and what its agent makes of them."""

from pathlib import Path

TESTS = "python3 -B -m unittest"
CART = """PRICES = {"tea": 4.0, "mug": 12.0, "pot": 24.0}


def total(items):
    return sum(PRICES[item] for item in items)
"""
CART_TEST = """import unittest

import cart


class Total(unittest.TestCase):
    def test_prices_add_up(self):
        self.assertEqual(cart.total(["tea", "mug"]), 16)

    @unittest.skipUnless(hasattr(cart, "CODES"), "there are no codes yet")
    def test_a_code_takes_a_tenth_off(self):
        self.assertEqual(cart.total(["tea", "mug", "pot"], "WELCOME"), 36)
"""
OLD_TOTAL = "def total(items):\n    return sum(PRICES[item] for item in items)"
WRONG, RIGHT = "price - CODES.get(code, 0)", "price - price * CODES.get(code, 0) / 100"
NEW_TOTAL = f"""CODES = {{"WELCOME": 10}}  # per cent


def total(items, code=""):
    price = sum(PRICES[item] for item in items)
    return {WRONG}"""
EXPORT = """import csv
import sys

from cart import PRICES

csv.writer(sys.stdout).writerows([("item", "price"), *PRICES.items()])
"""


def stock(folder: Path) -> None:
    (folder / "exports").mkdir()
    (folder / "cart.py").write_text(CART)
    (folder / "test_cart.py").write_text(CART_TEST)
    for month in range(1, 13):
        (folder / f"exports/month-{month:02}.csv").write_text(f"item,sold\ntea,{40 + month}\n")


def draw_prices(path: Path) -> None:
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (720, 400), "white")
    pen = ImageDraw.Draw(picture)
    pen.text((30, 20), "Prices, without and with WELCOME", "black", font_size=34)
    for place, (item, price) in enumerate({"tea": 4, "mug": 12, "pot": 24}.items()):
        top = 90 + 100 * place
        pen.text((30, top + 20), item, "black", font_size=30)
        for offset, amount, colour in (0, price, "#9aa7b4"), (40, price * 0.9, "#2d7247"):
            end = 110 + amount * 20
            pen.rectangle((110, top + offset, end, top + offset + 34), colour)
            pen.text((end + 10, top + offset), f"{amount:.2f}", "black", font_size=28)
    picture.save(path)
