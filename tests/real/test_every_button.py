"""Chromium taps every menu entry and every button that the demo can show."""

import re
import sys
from collections import Counter
from contextlib import closing, suppress
from copy import copy
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from bot.chat.commands.table import COMMANDS
from bot.demo import project, show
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
    r"|resume this run|\d held"  # it resumes no run whose story has moved
)
# These undo what other buttons need, so they come after those.
LAST = ["Unbind", "End", "New agent", "Lock"]
# A card has room for one tap, so each of these shows that its card was brought up again.
ALTERNATIVES = """Approve and continue|Approve|Reject|Allow|Deny|Always…|Yes, run it|Yes, grant this|Back
Approve and accept edits…|Approve, in auto mode…|PostgreSQL|SQLite|Other…|Decline|Cancel|Mark done|Plan
Accept edits…|Auto…|Sample Large|Sample Small|In a fresh worktree|Resume the last session|Resume"""
WAYS_ON = (
    ("Allow", "Approve", "Yes, run it", "Yes, grant this"),
    ("Cancel", "Reject", "Deny", "Not yet", "SQLite"),
)
OF_A_LIST = actions.FetchFile | actions.OpenFile | actions.Recall | actions.ShowItem


def token_of(bubble, label):
    return next(it["callback_data"] for row in bubble.buttons for it in row if it["text"] == label)


def own_words(bubble):
    """Without the screens, files and output that it shows."""
    starts = [entity["offset"] for entity in bubble.entities if entity["type"] == "pre"]
    return bubble.text[: min(starts, default=None)] if bubble.from_bot else ""


class Visitor:
    def __init__(self, world, tab):
        self.world, self.phone, self.tab, self.store = world, world.phone, tab, world.store()
        self.put_off = ()
        self.refusals, self.outbox = [], Outbox(self.store)
        self.machine = world.machine_store()
        self.seen, self.way_here = {}, None  # each kind of button, with the tap that led to it
        self.tapped, self.tries, self.names = set(), Counter(), iter("abcdefghijklmnopqrstuvwxyz")

    def kind_of(self, bubble, label):
        """Buttons that differ only in the file, story, agent or line that they name do the same."""
        action = self.outbox.action_of(token_of(bubble, label))
        if isinstance(action, actions.Propose) and re.match(r"SH-\d", label):
            return f"{action.what.verb} a story"
        if isinstance(action, actions.Propose) and action.what.kind == "new":
            return "a new agent"
        if isinstance(action, OF_A_LIST) or getattr(action, "paths", ()):
            return label if label in ("Up", "Next ›", "‹ Back") else action.kind
        return re.sub(r"^\W+ (?=\w)|-\d+", "", label) if getattr(action, "verb", "") != "last" else "last"

    def chat(self):
        with self.world.api.changed:
            return list(map(copy, self.phone.bubbles))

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

    def offers(self, bubble, label):
        """Once edits have run out, a corrected message is deleted and sent anew."""
        return bubble.id in self.world.api.bubbles and label in bubble.labels

    def press(self, bubble, label):
        """Returns the alert, or None if a correction has taken the button away meanwhile."""
        button = self.tab.locator(f"#message-{bubble.id} .row").get_by_role("button", name=label, exact=True)
        while self.offers(bubble, label):
            with suppress(PlaywrightTimeout):
                button.first.click(trial=True, timeout=1000)
                with self.tab.expect_response("**/tap") as response:
                    button.first.click(timeout=1000)
                return response.value.json()["alert"]
        return None

    def tap(self, shown, label):
        bubble = self.world.api.bubbles.get(shown.id, shown)
        print("Tapping", label, "under", repr(shown.text[:50]))
        if (alert := self.press(bubble, label)) is None:
            return
        self.tapped.add(self.kind_of(shown, label))
        token = token_of(shown, label)
        if alert:
            if not ("changed after the card" in alert or bubble.text.startswith("Withdrawn")):
                self.refusals.append(f"{label} under {shown.text[:60]!r}: {alert}")
            self.tab.locator("#alert button").click()
        self.rest()
        if self.offers(bubble, label) and self.outbox.action_of(token).kind != "card":
            self.way_here = bubble, label
        if label == "Lock":
            self.click(self.tab.get_by_role("button", name="gonogo unlock"), "desk")
        if self.tab.locator("#replying").is_visible():
            self.write(f"Sample {next(self.names)}")

    def next_button(self, after):
        """On an open card, one that was never tapped, or else the way on. Then any new one, newest first."""
        bubbles = [it for it in reversed(self.chat()) if it.id > after and not (it.pinned and after)]
        shown = [(it, label) for it in bubbles for label in it.labels if label not in self.put_off]
        for pair in shown:
            self.seen.setdefault(self.kind_of(*pair), self.way_here)
        new = [pair for pair in shown if self.kind_of(*pair) not in self.tapped]
        onward = [pair for labels in WAYS_ON for pair in shown if pair[1] in labels]
        on_cards = [pair for pair in new if pair[0].id in {it.id for it, _ in onward}]
        new.sort(key=lambda pair: LAST.index(pair[1]) if pair[1] in LAST else -1)
        return next(iter(on_cards or onward or self.way_back() or new), None)

    def way_back(self):
        """The button that opened a card whose other choices are still to be tried."""
        visible = {self.kind_of(it, label) for it in self.chat() for label in it.labels}
        for kind, way in self.seen.items():
            if way and kind not in self.tapped | visible and self.offers(*way) and self.tries[kind] < 4:
                self.tries[kind] += 1
                return [(copy(way[0]), way[1])]
        return []

    def explore(self, start, after=None):
        """Again, for as long as that brings buttons that were seen and not yet tapped."""
        while True:
            before, since = len(self.tapped), self.phone.bubbles[-1].id if after is None else after
            self.way_here = None
            start()
            while found := self.next_button(since):
                self.tap(*found)
            if len(self.tapped) == before or self.seen.keys() == self.tapped:
                return

    def check(self):
        texts = [text for text in map(own_words, self.phone.bubbles) if TROUBLE.search(text)]
        troubles = [text for text in (*self.refusals, *texts) if not PLAIN_TRUTHS.search(text)]
        on_show = {self.kind_of(it, label) for it in self.chat() for label in it.labels}
        untapped = sorted({*on_show, *re.split(r"[|\n]", ALTERNATIVES)} - self.tapped)
        assert troubles + untapped == [], "\n".join(repr(text[:300]) for text in troubles + untapped)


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
        yield Visitor(bare, tab)


def test_no_menu_entry_and_no_button_is_a_dead_end(visitor):
    def bring_a_gate():
        project.start_run(visitor.world, visitor.world.home / "shop")
        visitor.phone.sees("Approve and continue")
        visitor.rest()

    visitor.tap(visitor.phone.sees("Approve and continue"), "Reject")
    visitor.explore(bring_a_gate)
    visitor.put_off = ("More…", "New agent", "Agents")
    visitor.put_off += ("Always…",)  # which would end its asking
    visitor.explore(partial(visitor.write, "@shop clean up"))
    visitor.put_off = visitor.put_off[:-1]
    for job in ("add a discount", "make a plan", "build it", "pick a database"):
        visitor.explore(partial(visitor.write, f"@shop {job}"))
    menu = [f"/{entry['command']}" for entry in visitor.world.api.commands]
    assert len(menu) == len(COMMANDS) - 1  # all but Levain's /bug
    for command in sorted(menu, key=lambda command: command in ("/agents", "/new", "/sessions", "/topics")):
        visitor.put_off = () if command == "/agents" else visitor.put_off
        visitor.explore(partial(visitor.choose_from_the_menu, command))
    visitor.explore(lambda: None, after=0)
    visitor.check()
