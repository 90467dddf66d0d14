"""Snapshots, a card's facts, diffs and Undo, in a repository of 200 files and in one of 100,000."""

import time
from statistics import median

from bot.demo.sandbox import eventually
from tests.bench.stopwatch import report
from tests.support.reviewing import Workshop

MESSAGES = 9


def module(number, version=0):
    return f"pkg{number % 50}/part{number % 2000}/module{number}.py", f"VALUE = {number + version}\n" * 40


def until(condition):
    while not condition():
        time.sleep(0.001)


def time_messages(watch, shop, name):
    """Until the agent has each, and until each snapshot is taken."""
    record, arrivals, snapshots = shop.folder / "prompts.jsonl", [], []
    for _ in range(MESSAGES):
        watch.rest()
        size, earlier, began_at = record.stat().st_size, shop.snapshots(), time.perf_counter()
        shop.phone.write("hello")
        until(lambda size=size: record.stat().st_size > size)
        arrivals.append(time.perf_counter() - began_at)
        if name == "with snapshots":
            until(lambda earlier=earlier: shop.snapshots() - earlier)
            snapshots.append(time.perf_counter() - began_at)
        shop.phone.sees("I got 5")
    watch.record(f"A message, to the agent, {name}", median(arrivals))
    if snapshots:
        watch.record("The first snapshot", snapshots[0])
        watch.record("The second snapshot", snapshots[1])
        watch.record("A later snapshot", median(snapshots[2:]))


def reviews(watch):
    world, phone = watch.world, watch.phone
    watch.start_bridge()
    world.config.write_text("snapshots = false\n")
    shop = Workshop(world, map(module, range(100_000 if watch.is_large else 200)))
    time_messages(watch, shop, "without snapshots")
    world.config.write_text("")
    time_messages(watch, shop, "with snapshots")

    end = world.home / "end"

    def work(version):
        end.unlink(missing_ok=True)
        earlier = shop.snapshots()
        world.deliver(shop.desk.scripted(("Wait", str(end))))
        eventually(lambda: shop.snapshots() - earlier, "a snapshot")
        for number in range(100 if watch.is_large else 3):
            shop.write(*module(number, version + 1))

    watch.time("A turn's end, to its count of changes", lambda _: end.touch(), "'Undo'", before=work)
    review = watch.shown
    watch.time("Diff, to its list", lambda _: phone.start_tap(review, "Diff"), "Changed during")
    files = watch.shown
    watch.time("A file's page", lambda _: phone.start_tap(files, files.labels[0]), "@@ line")
    watch.time("Undo, to its card", lambda _: phone.start_tap(review, "Undo"), "Not covered", rounds=1)
    watch.tap("Undo, to its outcome", "Undo", "has been told")
    watch.chat("/usage", "shop")

    def ask(command):
        return lambda _: phone.write(shop.desk.scripted(("Bash", {"command": command})))

    def deny(_):
        for card in [it for it in phone.bubbles if "Deny" in it.labels]:
            phone.tap(card, "Deny")
        eventually(lambda: world.agents()[0]["state"] == "idle", "the agent to rest")

    watch.time("A message, to a card with no facts", ask("make"), "'Deny'", before=deny)
    watch.time("A message, to the card for `rm -rf pkg1*`", ask("rm -rf pkg1*"), "'Deny'", before=deny)
    watch.time("The same, to its facts", ask("rm -rf pkg1*"), "Deletes", before=deny)


if __name__ == "__main__":
    report(reviews)
