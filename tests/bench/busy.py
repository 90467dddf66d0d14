"""The busy chat: ten agents that ask often, a slow round trip, and a server with Telegram's limits.

Each prompt is a turn of its own, with a reply. One in five is destructive, and one in five is left for 20 s.
"""

import random
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import Queue
from statistics import median, quantiles

from bot.demo import phone as any_phone
from bot.demo.botapi import Limit
from tests.support.world import World

AGENTS = 10
SECONDS = int(sys.argv[1]) if sys.argv[1:] else 150
any_phone.PATIENCE_SECONDS = SECONDS + 240


def slow_down(api, chance):
    """All of the delay comes before the call has its effect. The poll's comes after."""
    call = api.call

    def slowly(token, method, given):
        delay = chance.uniform(0.15, 0.4)
        time.sleep(0 if method == "getUpdates" else delay)
        result = call(token, method, given)
        time.sleep(delay if method == "getUpdates" else 0)
        return result

    api.call = slowly


class Owner:
    def __init__(self, world):
        self.world, self.phone = world, world.phone
        self.times, self.free = defaultdict(list), Queue()
        for number in range(AGENTS):
            self.free.put(world.agent(f"app{number}"))

    def timed(self, name, since, look):
        found = self.phone.until(look, name)
        self.times[name].append(time.monotonic() - since)
        return found

    def with_words(self, words, label):
        return lambda: next(
            (it for it in self.phone.bubbles if words in it.text and label in it.labels), None
        )

    def tap(self, card, label):
        at, query = time.monotonic(), self.phone.start_tap(card, label)
        answered = ("Tap to a visible answer", at, lambda: self.world.api.toasts.get(query))
        threading.Thread(target=self.timed, args=answered).start()
        return at

    def decide(self, number):
        desk, name = self.free.get(), f"job-{number}-x"
        command = f"git push --force origin {name}" if number % 5 == 0 else f"touch {name}"
        go, reply = desk.folder / f"go-{number}", f"Finished number {number}."
        desk.script(("Wait", str(go)), ("Bash", {"command": command}), reply=reply)
        time.sleep(0.5)
        go.touch()
        asked_at = time.monotonic()
        card = self.timed("Prompt to card", asked_at, self.with_words(name, "Allow"))
        if number % 5 == 2:
            on_the_board = "The board shows who needs the owner"
            self.timed(on_the_board, asked_at, lambda: desk.folder.name in self.board())
        time.sleep(max(asked_at + (20 if number % 5 == 2 else 3) - time.monotonic(), 0))
        at = self.tap(card, "Allow")
        if number % 5 == 0:
            card = self.timed("Tap to the second tap's buttons", at, self.with_words(name, "Yes, run it"))
            time.sleep(1)
            at = self.tap(card, "Yes, run it")
        desk.shows(reply)
        self.free.put(desk)
        replied = ("Tap to the agent's reply", at, lambda: any(reply in it.text for it in self.phone.bubbles))
        (thread := threading.Thread(target=self.timed, args=replied)).start()
        self.timed("A decided card loses its buttons", at, lambda: not card.labels)
        thread.join()

    def board(self):
        return next((it.text.partition("\n")[0] for it in self.phone.bubbles if it.pinned), "")


def measure(per_minute):
    chance = random.Random(per_minute)
    with closing(World()) as world, ThreadPoolExecutor(200) as pool:
        world.output("hooks", "install")
        world.start_bridge()
        world.pair()
        owner = Owner(world)
        world.api.limits += [Limit(60, 60), Limit(20, 60, only_edits=True)]
        slow_down(world.api, chance)
        time.sleep(12)  # lets the budget fill up again
        moments, began_at = (
            sorted(chance.uniform(0, SECONDS) for _ in range(per_minute * SECONDS // 60)),
            time.time(),
        )
        jobs = []
        for number, moment in enumerate(moments):
            time.sleep(max(began_at + moment - time.time(), 0))
            jobs.append(pool.submit(owner.decide, number))
        for job in jobs:
            job.result()
        figures = {
            name: f"{median(times):.2f} / {quantiles(times, n=20, method='inclusive')[-1]:.2f}"
            for name, times in owner.times.items()
        }
        return figures | {"Calls refused with 429": sum("Too Many" in it for it in world.api.refusals)}


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:  # both mostly wait
        calm, busy = pool.map(measure, (12, 20))
    print("| Seconds, median / 95 in 100 | 12 prompts a minute | 20 |\n|---|---|---|")
    for name in busy:
        print(f"| {name} | {calm[name]} | {busy[name]} |")
