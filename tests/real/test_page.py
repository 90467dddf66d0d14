"""The demo's page, in real Chromium."""

import re
from contextlib import closing
from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from bot.demo.page import Page
from tests.support.hosts import executable

PHONE = {"width": 390, "height": 740}
expect.set_options(timeout=30_000)


def send(tab, text):
    tab.get_by_label("Message", exact=True).fill(text)
    tab.keyboard.press("Enter")
    return tab.locator("article.mine", has_text=text)


@pytest.fixture
def demo(bare, tab):
    """`gonogo demo`, as someone runs it who has a real Claude on their PATH."""
    executable(bare.home / "bin/claude", f"#!/bin/sh\ntouch {bare.home}/real-claude-ran")
    demo = bare.gonogo("demo", env={"PATH": f"{bare.home}/bin:{bare.env['PATH']}"})
    tab.goto(re.search(r"http://\S+", demo.stdout.readline() + demo.stdout.readline())[0])
    yield demo
    demo.terminate()
    bare.finish(demo)
    assert not (bare.home / "real-claude-ran").exists()


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True).last


def test_a_visitor_follows_the_guide_on_a_phone(tab, demo):
    tab.set_viewport_size(PHONE)
    chat, guide = tab.locator("#chat"), tab.locator("#guide")
    expect(tab.locator("#about")).to_be_in_viewport(ratio=1)
    button(tab, "Approve and continue").click()
    expect(tab.get_by_role("status").first).to_be_visible()
    expect(guide).to_contain_text("2 of 3")
    button(tab, "add a discount").click()
    expect(tab.locator("article.mine .reaction")).to_be_visible()
    for step in ("no codes yet", "Now the tests", "That is my mistake", "Once more"):
        allow = tab.locator("article", has_text=step).get_by_role("button", name="Allow", exact=True)
        expect(allow).to_be_in_viewport(ratio=1)
        allow.click()
    button(tab, "prices.png").click()
    tab.get_by_alt_text("Photo").click()
    assert tab.locator("#viewer img").bounding_box()["width"] > 2 * PHONE["width"]
    button(tab, "Close").click()
    button(tab, "pick a database").click()
    button(tab, "SQLite").click()
    expect(guide).to_contain_text("That is the heart of it")
    button(tab, "Undo").click()
    expect(chat).to_contain_text("undo this turn?")
    button(tab, "Desk").click()
    expect(tab.locator("#terminal").get_by_text("The shop will use SQLite")).to_be_in_viewport()
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert tab.evaluate("document.fonts.load('15px outline', '👌').then(found => found.length)") == 1
    demo.terminate()
    expect(tab.locator("header")).to_contain_text("The demo has ended")


def test_the_page_shows_a_turn_live_until_its_reply(world, tab):
    desk = world.agent()
    world.bind()
    page = Page(world)
    with closing(page.server):
        tab.goto(page.url)
        world.deliver(desk.scripted(("Say", "Looking at the cart."), ("Wait", "go on")))
        expect(tab.locator(".draft")).to_contain_text("Looking at the cart.")
        (desk.folder / "go on").touch()
        expect(tab.locator("#chat")).to_contain_text("The turn is over")
        expect(tab.locator(".draft")).to_have_count(0)


def test_the_page_keeps_a_draft_recovers_and_shows_each_agent(bare, tab, demo):
    chat, box = tab.locator("#chat"), tab.get_by_label("Message", exact=True)
    box.fill("half a mess")
    tab.reload()
    expect(box).to_have_value("half a mess")
    for name in ("chat", "terminal", "write"):
        tab.route(f"**/{name}", lambda route: route.abort(), times=1)
    button(tab, "Send").click()
    expect(tab.locator("#toast")).to_contain_text("not sent")
    expect(box).to_have_value("half a mess")

    button(tab, "pick a database").click()
    button(tab, "Other…").click()
    expect(tab.locator("#replying")).to_be_visible()
    button(tab, "add a discount").click()
    expect(chat).to_contain_text("shop is waiting for an answer")
    button(tab, "Discard").click()
    send(tab, "/stop")
    expect(tab.locator("#terminal")).to_contain_text("Interrupted")
    expect(chat).to_contain_text("You stopped the turn")

    send(tab, "/new shop")
    tab.locator("article", has_text="start Claude?").get_by_role("button", name="Approve").click()
    expect(tab.locator("#panes [aria-pressed=true]")).to_have_text("shop-2")
    expect(tab.locator("#terminal")).not_to_contain_text("Interrupted")
    tab.locator("#panes").get_by_role("button", name="shop", exact=True).click()
    expect(tab.locator("#terminal")).to_contain_text("Interrupted")

    send(tab, "/lock")
    button(tab, "Lock").click()
    command = tab.locator("article", has_text="Locked:").locator(".code").inner_text()
    bare.run("sh", "-c", command)
    send(tab, "/screen")
    expect(tab.get_by_alt_text("Photo")).to_be_in_viewport()


def picture(width):
    Image.new("RGB", (width, 20)).save(file := BytesIO(), "PNG")
    return file.getvalue()


def test_the_page_shows_what_the_chat_holds_and_text_stays_text(bare, tab):
    markup = "<img src=x onerror=alert(1)><b>&amp;"
    bare.open_pane(["sh", "-c", f"echo '{markup}'; cat"], bare.home)
    api, page = bare.api, Page(bare)
    entities = [{"type": "bold", "offset": 3, "length": 9}, {"type": "italic", "offset": 8, "length": 4}]
    board = api.add(1001, True, text=f"😀 Bold both {markup}", entities=entities, pinned=True)
    photo = api.add(1001, True, kind="photo", file=picture(30))
    for _ in range(20):
        api.add(1001, True, kind="document", file=b"<script>", file_name=markup, reply_to=board.id)
    api.add(1001, True, text="Last", buttons=[[{"text": markup, "callback_data": "1"}]])
    with closing(page.server):
        link = page.one_time_url()
        tab.goto(link)
        expect(tab.locator(".bold")).to_have_text("Bold both")
        expect(tab.locator(".bold .italic")).to_have_text("both")
        for place in ("#pinned", "#terminal", ".row button", "article:first-child", "a >> nth=0"):
            expect(tab.locator(place)).to_contain_text(markup)
        expect(tab.locator("#chat img")).to_have_count(1)
        assert tab.request.get(link).status == 404

        expect(tab.get_by_text("Last")).to_be_in_viewport()
        tab.locator("#pinned").click()
        expect(tab.locator(".bold")).to_be_in_viewport()
        with api.changed:
            photo.file, board.text, board.entities = picture(60), "The new board", []
            api.announce()
        expect(tab.locator("#chat img")).to_have_js_property("naturalWidth", 60)
        expect(tab.locator("#pinned")).to_contain_text("The new board")
        expect(tab.locator("article").first).to_be_in_viewport()

        tab.get_by_role("button", name="Reply", exact=True).first.click()
        expect(send(tab, "Because")).to_contain_text("The new board")
        assert api.updates[-1][1]["message"]["reply_to_message"]["message_id"] == board.id
