"""`/status` begins with what has happened since the owner last looked."""

import time

from bot.demo import project
from bot.demo.sandbox import eventually
from tests.support import projects

template = projects.template
HEAD = "Since you last looked"


def label(bubble, words):
    return next(one for one in bubble.labels if words in one)


def test_each_kind_of_news_has_a_line_and_a_button_once(sites, template):
    hub, far = sites(), sites()
    hub.boot().pair()
    hub.add("lab", far)
    hub.linked("lab")
    phone, shop = hub.phone, projects.copy_of(far, template, "shop")
    far.output("project", "add", shop)
    phone.sees("Now following")
    failing = hub.gonogo("gate", "Deploy?", "--", "sh", "-c", "echo no route; exit 3")
    phone.tap(phone.sees("Deploy?"), "Approve")
    assert hub.finish(failing)[0] == 3
    passing = hub.gonogo("gate", "Prune?")
    phone.tap(phone.sees("Prune?"), "Approve")
    assert hub.finish(passing)[0] == 0
    assert hub.finish(hub.gonogo("gate", "Reboot?", "--timeout=1"))[0] == 20
    project.dw(far, shop, "story", "status", "shop", "0", "SH-0-03", "ready")
    phone.sees("backlog → ready")
    hub.agent("blog").script(reply="The post is up.")
    phone.sees("The post is up.")

    phone.write("/status")
    status = phone.sees(HEAD, "Nothing waits for you")
    assert status.text.startswith(HEAD)
    assert [row[0] for row in status.text.split("\n")[1:6]] == ["✗", "⌛", "🔵", "▶", "•"]
    for words, shown in [
        ("✗", "no route"),
        ("⌛", "Expired"),
        ("blog finished", "blog · Claude · "),
        ("SH-0-03", "lab:shop · SH-0-03 Add a discount code"),
        ("•", "Prune?"),
    ]:
        before = phone.bubbles[-1].id
        phone.tap(status, label(status, words))
        phone.until(lambda: [it for it in phone.bubbles if it.id > before and shown in it.text], shown)  # noqa: B023
    phone.write("/status")
    assert phone.sees("Nothing waits for you", "Inbox").text.startswith("Nothing")


def test_a_reply_that_the_owner_went_on_from_is_not_unread(world):
    world.agent().script(reply="Done.")
    world.phone.sees("Done.")
    world.settle()
    world.phone.write("/status")
    assert HEAD not in world.phone.sees("Nothing waits for you").text


def test_the_end_of_quiet_hours_brings_one_message_if_there_is_news(world):
    def clock(hours):
        return time.strftime("%H:%M", time.localtime(time.time() + hours * 3600))

    def pass_a_night(during):
        world.config.write_text(f'quiet_hours = "{clock(-1)}-{clock(1)}"')
        eventually(lambda: world.store().get("quiet-since", 0), "the night")
        during()
        world.config.write_text("")
        eventually(lambda: not world.store().get("quiet-since", 0), "the morning")

    def many_notices():
        for number in range(7):
            world.output("notify", f"Backup {number} failed")
        world.phone.sees("Backup 6 failed")

    pass_a_night(many_notices)
    morning = world.phone.sees(HEAD, "Backup 6 failed", "2 more notices")
    assert not morning.silent
    pass_a_night(lambda: None)
    world.settle()
    assert sum(HEAD in text for text in world.bot_texts()) == 1
    world.phone.tap(morning, label(morning, "2 more"))
    world.phone.sees("Backup 1 failed\n", "Backup 0 failed")
