"""Saves a sample of each store's newest format, from a real run: python -m tests.support.stores"""

import sqlite3
from contextlib import closing
from pathlib import Path

import bot.store.migrations
import bridge.runtime.store
from bot.demo.sandbox import eventually
from tests.support.faults import Faulty

SAMPLES = Path(__file__).parent.parent / "stores"
MIGRATIONS = {"bot": bot.store.migrations.MIGRATIONS, "machine": bridge.runtime.store.MIGRATIONS}


def leave_something_in_the_tables(world):
    phone = world.phone
    world.boot().pair()
    world.agent()
    world.bind()
    world.deliver("build it")
    phone.tap(phone.sees("wants to run"), "Allow")
    phone.sees("The build is done")
    world.deliver("pick a database")
    phone.sees("Which database")
    phone.write("held behind the question")
    phone.sees("Held")
    world.api.blocked.add(phone.chat)
    world.output("notify", "Not sent yet")
    eventually(lambda: world.store().chats.get(phone.chat).cannot_send, "the message to wait")
    (world.home / "crash").write_text("stored")
    phone.write("not handled yet")
    world.until_dead()


if __name__ == "__main__":
    SAMPLES.mkdir(exist_ok=True)
    with closing(Faulty()) as world:
        leave_something_in_the_tables(world)
        for name, migrations in MIGRATIONS.items():
            with closing(sqlite3.connect(world.chat_home / f"state/{name}.db")) as database:
                lines = [*database.iterdump(), f"PRAGMA user_version = {len(migrations)};\n"]
            text = "\n".join(lines).replace(str(world.home), "/home/owner")
            (SAMPLES / f"{name}-{len(migrations)}.sql").write_text(text, encoding="utf-8")
