"""Chromium taps every menu entry and every button that the demo can show."""

import re
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from bot.demo import show
from bot.demo.page import Page
from bot.demo.sandbox import eventually
from bot.telegram.outbox import Outbox
from renderers.text import actions

UNPACED = Path(__file__).parent.parent / "bench/launch.py"
QUICK_AGENT = f"import bot.demo.shop_agent\nbot.demo.shop_agent.PACE_SECONDS = 0\n{show.AGENT}"
TROUBLE = re.compile(r"error|unknown|Not confirmed|did not|failed|cannot|blocked on|too old|Held|`", re.I)
# What is true, and all that there is to say.
PLAIN_TRUTHS = re.compile(
    r"is not working on anything|keeps nothing earlier|one is not bound|No agent is bound|None of its turns"
    r"|changed after the card was sent|^.* idle\n✻ Sample agent"
)
# These undo what other buttons need, so they come after those.
LAST = ["Cancel", "Reject", "Deny", "Unbind", "End", "Lock"]
OF_A_LIST = actions.FetchFile | actions.OpenFile | actions.Recall | actions.ShowItem
ABOUT_PROJECTS = {"/projects", "/state", "/events", "/flip", "/step", "/newproject", "/send"}


class Visitor:
    def __init__(self, world, tab):
        self.world, self.phone, self.tab, self.store = world, world.phone, tab, world.store()
        self.refusals, self.outbox = [], Outbox(self.store)
        self.machine = world.machine_store()
        self.seen, self.tapped, self.names = set(), set(), iter("abcdefghijklmnopqrstuvwxyz")

    def kind_of(self, bubble, label):
        """Buttons that differ only in the file, story, agent or line that they name do the same."""
        [token, *_] = (it["callback_data"] for row in bubble.buttons for it in row if it["text"] == label)
        action = self.outbox.action_of(token)
        if isinstance(action, OF_A_LIST) or getattr(action, "paths", ()):
            return label if label in ("Up", "Next ›", "‹ Back") else action.kind
        return re.sub(r"^\W+ (?=\w)|-\d+", "", label) if getattr(action, "verb", "") != "last" else "last"

    def is_at_rest(self):
        queued = "SELECT 1 FROM outbox WHERE key NOT LIKE 'board:%'"
        return not (
            self.world.api.updates
            or self.store.one("SELECT 1 FROM inbox WHERE incoming NOTNULL")
            or self.store.one(queued)
            or self.machine.one("SELECT 1 FROM gates WHERE state = 'claimed'")
            or self.machine.latest() > self.store.view.bookmark("")
            or any(agent.state == "working" for agent in self.store.view.agents())
        )

    def rest(self):
        eventually(
            lambda: all(self.is_at_rest() and not self.tab.wait_for_timeout(40) for _ in range(4)), "rest"
        )

    def click(self, locator, call):
        with self.tab.expect_response(f"**/{call}") as response:
            locator.click()
        return response.value.json()

    def write(self, text):
        self.tab.get_by_label("Message", exact=True).fill(text)
        self.click(self.tab.locator("#compose .primary"), "write")
        self.rest()

    def choose_from_the_menu(self, command):
        self.tab.locator("#commands").click()
        self.click(self.tab.locator("#menu button").filter(has_text=re.compile(f"^{command}[A-Z]")), "write")
        self.rest()

    def tap(self, bubble, label):
        button = self.tab.locator(f"#message-{bubble.id} .row").get_by_role("button", name=label, exact=True)
        self.tapped.add(self.kind_of(bubble, label))
        print("TAP", label, "|", bubble.text[:50].replace("\n", " "))
        if alert := self.click(button.first, "tap")["alert"]:
            self.refusals.append(f"{label} under {bubble.text[:60]!r}: {alert}")
            self.tab.locator("#alert button").click()
        self.rest()
        if label == "Lock":
            self.click(self.tab.get_by_role("button", name="gonogo unlock"), "desk")
        if self.tab.locator("#replying").is_visible():
            self.write(f"Sample {next(self.names)}")

    def next_button(self, after):
        """One that was never tapped, the newest first. Failing that, the way on from an open card."""
        shown = [(it, label) for it in reversed(self.phone.bubbles) if it.id > after for label in it.labels]
        self.seen |= {self.kind_of(it, label) for it, label in shown}
        new = [(it, label) for it, label in shown if self.kind_of(it, label) not in self.tapped]
        onward = [
            (it, label)
            for it, label in shown
            if label in ("Allow", "Approve", "Yes, run it", "Yes, grant this")
        ]
        onward += [(it, label) for it, label in shown if label in ("Cancel", "Reject", "Deny")]
        cards = [pair for pair in new if pair[0].id in {it.id for it, _ in onward}]
        new.sort(key=lambda pair: pair[1] in LAST)
        return next(iter(cards or onward or new), None)

    def explore(self, start, after=None):
        """Again, for as long as that brings buttons that were seen and not yet tapped."""
        while True:
            before, since = len(self.tapped), self.phone.bubbles[-1].id if after is None else after
            start()
            while found := self.next_button(since):
                self.tap(*found)
            if len(self.tapped) == before or self.seen == self.tapped:
                return

    def check(self):
        texts = [it.text for it in self.phone.bubbles if it.from_bot and TROUBLE.search(it.text)]
        troubles = [text for text in (*self.refusals, *texts) if not PLAIN_TRUTHS.search(text)]
        assert troubles == [], [text[:300] for text in troubles]
        assert self.seen - self.tapped == set()


@pytest.fixture
def visitor(bare, tab):
    bare.agent_command(QUICK_AGENT)
    show.prepare(bare)
    bare.api.limits = []
    (bare.home / "pause").write_bytes(bytes(8))
    bare.start_bridge([sys.executable, "-I", UNPACED, bare.home])
    bare.pair()
    page = Page(bare)
    with closing(page.server):
        tab.goto(page.url)
        bare.phone.sees("Approve and continue")
        yield Visitor(bare, tab)


def menu(visitor):
    commands = eventually(lambda: [f"/{it['command']}" for it in visitor.world.api.commands], "the menu")
    assert set(commands) > ABOUT_PROJECTS
    return commands


def test_all_about_projects(visitor):
    visitor.explore(lambda: None, after=0)
    for command in menu(visitor):
        if command in ABOUT_PROJECTS:
            visitor.explore(partial(visitor.choose_from_the_menu, command))
    visitor.check()


def test_all_about_agents(visitor):
    for job in ("build it", "pick a database", "add a discount", "make a plan", "clean up"):
        visitor.explore(partial(visitor.write, f"@shop {job}"))
    for command in menu(visitor):
        if command not in ABOUT_PROJECTS:
            visitor.explore(partial(visitor.choose_from_the_menu, command))
    visitor.check()
