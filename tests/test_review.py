"""After a turn: its diff, its checks, and its pictures and files."""

import json
from io import BytesIO

import pytest
from PIL import Image

from tests.support.projects import write
from tests.support.reviewing import Workshop

SECRET = "ghp_" + "Zq8WmPv0Lr5TnXy2" * 2 + "a1B2"


@pytest.fixture
def shop(world):
    return Workshop(world, {"src/app.py": "one\ntwo\n", "notes.md": "notes\n"})


def picture(size=(40, 30)):
    Image.new("RGB", size, "red").save(saved := BytesIO(), "PNG")
    return saved.getvalue()


def uses(tool, path):
    return tool, {"file_path": str(path)}, {"allowed": True}


def test_the_four_views(shop):
    phone = shop.phone
    shop.git("checkout", "-qb", "topic")
    shop.write("committed.txt", "1\n")
    shop.commit("Add a file")
    shop.write("notes.md", "the owner's\n")
    with shop.turn():
        shop.write("src/app.py", "one\n2\n3\n")
    review = shop.review("shop · 1 file, +2 −1")
    assert review.silent
    phone.tap(review, "Diff")
    turn = phone.sees("Changed during the turn", "src/app.py · +2 −1")
    assert turn.labels == ["src/app.py", "As a patch", "Uncommitted", "Last commit", "Branch"]
    for view, words, files in [
        ("Uncommitted", "Not yet committed", ["notes.md", "src/app.py"]),
        ("Last commit", "Add a file", ["committed.txt"]),
        ("Branch", "All that main lacks", ["committed.txt", "notes.md", "src/app.py"]),
    ]:
        phone.tap(turn, view)
        assert phone.sees(words).labels[:-4] == files
    phone.write("/diff")
    phone.tap(phone.sees("Not yet committed"), "This turn")
    phone.sees("Changed during the turn")


def test_a_files_pages_turn_in_place_and_a_reply_names_the_file(shop):
    phone = shop.phone
    with shop.turn():
        shop.write("src/app.py", "".join(f"line {number}\n" for number in range(60)) + f"key = '{SECRET}'\n")
    phone.tap(shop.review(), "Diff")
    phone.tap(phone.sees("Changed during the turn"), "src/app.py")
    page = phone.sees("@@ line 1\n-one\n-two\n+line 0\n", "Page 1 of 2")
    phone.tap(page, "Next ›")
    last = phone.sees("+line 59\n+key = '", "Page 2 of 2", on=page)
    assert last.labels == ["‹ Back"]
    assert SECRET not in last.text
    phone.write("too long", reply_to=page)
    assert shop.desk.recorded("prompts", 2)[1] == "About `src/app.py`:\ntoo long"


def test_a_turns_diff_leaves_out_what_git_has_come_to_ignore(shop):
    with shop.turn():
        shop.write("dump.sql", "customers\n")
    review = shop.review()
    shop.write(".gitignore", "dump.sql\n")
    shop.phone.tap(review, "Diff")
    assert shop.phone.sees("dump.sql · left out").labels == ["Uncommitted", "Last commit", "Branch"]


def test_a_turn_that_changes_nothing_adds_nothing(shop):
    with shop.turn(uses("Read", shop.folder / "notes.md")):
        shop.write("build/out", "ignored")
    with shop.turn():
        shop.write("notes.md", "changed\n")
    shop.review()
    assert sum(text.startswith(("shop · 1 file", "shop · files")) for text in shop.world.bot_texts()) == 1


def test_a_failed_check_goes_to_the_agent_in_a_tap(shop):
    phone, fails = shop.phone, json.dumps(["sh", "-c", "echo 2 tests failed; exit 1"])
    here, elsewhere = f'argv = {fails}\ncwd = "~/shop"', f"argv = {fails}"
    shop.world.config.write_text(f"[commands.test]\n{here}\n[commands.deploy]\n{elsewhere}\n")
    with shop.turn():
        shop.write("notes.md", "changed\n")
    review = shop.review()
    assert review.labels == ["Diff", "Undo", "Run test"]
    phone.tap(review, "Run test")
    phone.tap(card := phone.sees("run this?"), "Approve")
    phone.tap(phone.sees("Send to the agent", on=card), "Send to the agent")
    assert (
        "failed. Exit status 1. Its output ends:\n\n```\n2 tests failed"
        in shop.desk.recorded("prompts", 2)[1]
    )


def test_pictures_and_files_get_a_button_each(shop):
    phone, outside = shop.phone, write(shop.world.home / "shot.png", picture())
    stranger = write(shop.world.home / "private.png", picture())
    fake = shop.write(".cache/fake.png", "root:x:0:0")
    calls = uses("Read", outside), uses("Read", fake), uses("Read", shop.write(".env", "A=1"))
    with shop.turn(*calls, reply=f"See `notes.md`, {stranger}, /etc/ld.so.conf and missing.txt."):
        shop.write(".shots/page.png", picture())
        shop.write("tall.png", picture((10, 900)))
        shop.write("report.csv", f"token\n{SECRET}\n")
    review = shop.review()
    assert set(review.labels[2:]) == {
        "shot.png",
        "fake.png",
        "page.png",
        "tall.png",
        "report.csv",
        "notes.md",
    }
    for name, kind in [
        ("shot.png", "photo"),
        ("page.png", "photo"),
        ("tall.png", "document"),
        ("notes.md", "document"),
    ]:
        phone.tap(review, name)
        [sent] = phone.until(lambda name=name: [it for it in phone.bubbles if it.text == name], name)
        assert sent.kind == kind
    assert sent.file == b"notes\n"
    assert "fake.png is no picture" in phone.tap(review, "fake.png")
    assert "lock" in phone.tap(review, "report.csv")
    assert [it for it in phone.bubbles if SECRET.encode() in it.file or b"root:x" in it.file] == []
