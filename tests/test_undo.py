"""Taking back what changed during a turn."""

import os
import random
import shutil

import pytest

from bot.demo.sandbox import eventually
from tests.support.projects import write
from tests.support.reviewing import Workshop, contents

NAMES = (
    "a.txt", "b.txt", "src/c.py", "src/deep/d.py", "src", "docs/e.md", "docs", "two words", "-rf", ":(glob)*",
    "line\nbreak", 'quo"te\\', "café/ünï", os.fsdecode(b"latin-\xe9"), ".hidden", "crlf.bat",
)  # fmt: skip
ATTRIBUTES = "* text=auto eol=lf\n*.py ident\n"  # with which git would not keep exact bytes


def make_room(shop, name):
    """A file may take a folder's place, and a folder a file's."""
    path = shop.folder / name
    for above in reversed(path.relative_to(shop.folder).parents):
        if (shop.folder / above).is_symlink() or (shop.folder / above).is_file():
            (shop.folder / above).unlink()
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def change_at_random(shop, dice, most):
    for _ in range(dice.randint(1, most)):
        there = sorted(set(contents(shop.folder)) - {".gitattributes"})
        old = shop.folder / dice.choice(there) if there else None
        name = dice.choice(NAMES)
        match dice.choice(["text", "text", "binary", "link", "delete", "rename", "mode", "stage"]):
            case "delete" if old:
                old.unlink()
            case "rename" if old:
                aside = old.rename(shop.world.home / "aside")
                aside.rename(make_room(shop, name))
            case "mode" if old and not old.is_symlink():
                old.chmod(old.stat().st_mode ^ 0o111)
            case "link":
                make_room(shop, name).symlink_to(dice.choice(["a.txt", "nowhere", "../outside"]))
            case "binary":
                make_room(shop, name).write_bytes(b"\0" + dice.randbytes(dice.randint(0, 3000)))
            case "stage":
                shop.git("add", "-A")
            case _:
                make_room(shop, name).write_bytes(b"$Id: x $\r\n%d\n" % dice.getrandbits(32))


def differing(one, other):
    return {path for path in one.keys() | other.keys() if one.get(path) != other.get(path)}


def overlap(path, other):
    return f"{path}/".startswith(f"{other}/") or f"{other}/".startswith(f"{path}/")


@pytest.mark.parametrize("seed", range(12))
def test_undo_takes_back_the_turn_alone_and_can_itself_be_undone(world, seed):
    dice = random.Random(seed)
    shop = Workshop(world, {".gitattributes": ATTRIBUTES, "a.txt": "a", "src/c.py": "c", "docs/e.md": "e"})
    (world.home / "outside").mkdir()
    change_at_random(shop, dice, 12)
    before = contents(shop.folder)
    with shop.turn():
        change_at_random(shop, dice, 12)
        shop.write("always.txt", "new")
    review, after = shop.review(), contents(shop.folder)
    change_at_random(shop, dice, 3)
    shop.write("always.txt", "new").chmod(0o644)
    now, repository = contents(shop.folder), contents(shop.folder / ".git")

    way_back = shop.undo(review)
    undone, since = contents(shop.folder), differing(after, now)
    assert differing(now, undone) <= differing(before, after) - since
    assert not differing(now, undone) & differing(before, undone)
    # What it leaves has changed since, or has no room beside something that has.
    left = differing(before, after) & differing(before, undone)
    assert all(any(overlap(path, other) for other in since) for path in left)

    shop.undo(way_back)
    assert contents(shop.folder) == now
    assert contents(shop.folder / ".git") == repository
    assert not any((world.home / "outside").iterdir())


@pytest.fixture
def shop(world):
    return Workshop(world, {"app.py": "one\ntwo\n", "old.txt": "old\n", "notes.md": "notes\n"})


def test_the_proposal_lists_each_file_and_the_agent_is_told(shop):
    shop.write("app.py", "one\ntwo\nthe owner's\n").chmod(0o600)
    with shop.turn(("Edit", {"file_path": str(shop.folder / "app.py")}, {"allowed": True})):
        shop.write("app.py", "ONE\n")
        shop.write("new/made.txt", "made\n")
        shop.write("notes.md", "its notes\n")
        (shop.folder / "old.txt").unlink()
    review = shop.review("shop · 4 files, +3 −5")
    shop.write("notes.md", "the owner's notes\n")
    card = shop.propose_undo(review)
    assert "restore app.py\ndelete new/made.txt (?)\nbring back old.txt (?)\n" in card.text
    assert "These have changed since, and stay as they are: notes.md" in card.text
    shop.phone.tap(card, "Undo")
    assert "- 'app.py'\n- 'new/made.txt'\n- 'old.txt'" in shop.desk.recorded("prompts", 2)[1]
    assert contents(shop.folder) == {
        "app.py": (b"one\ntwo\nthe owner's\n", False),
        "old.txt": (b"old\n", False),
        "notes.md": (b"the owner's notes\n", False),
    }
    assert (shop.folder / "app.py").stat().st_mode & 0o777 == 0o600
    assert not (shop.folder / "new").exists()


def test_what_snapshots_leave_out_is_neither_kept_nor_touched(shop):
    shop.write(".gitignore", "local.db\n")
    for name in (".env", "local.db", "build/out"):
        shop.write(name, "Zq8WmPv0Lr5TnXy2")
    shop.write("big.bin", bytes(11 << 20))
    with shop.turn():
        shop.write(".gitignore", "notes.txt\n")  # so local.db comes into sight
        shop.write(".env", "changed")
        shop.write("big.bin", "small")
        shop.write("build/out", "changed")
    expected = contents(shop.folder) | {".gitignore": (b"local.db\n", False)}
    shop.undo(shop.review("1 file, "))
    assert "These changed too, and cannot be put back: .env, big.bin" in "".join(shop.world.bot_texts())
    assert contents(shop.folder) == expected
    [store] = shop.world.home.glob("gonogo/state/snapshots/*")
    for tag in store.glob("refs/tags/*"):
        assert ".env" not in shop.git(f"--git-dir={store}", "ls-tree", "-r", tag.name)


def test_a_file_that_changes_under_the_open_card_is_not_overwritten(shop):
    with shop.turn():
        shop.write("app.py", "its work\n")
        shop.write("notes.md", "its notes\n")
    card = shop.propose_undo(shop.review())
    shop.write("app.py", "the owner's work\n")
    expected = contents(shop.folder)
    shop.phone.tap(card, "Undo")
    shop.phone.sees("changed", on=card)
    shop.world.settle()
    assert contents(shop.folder) == expected


def refusal(shop, review, words):
    expected = contents(shop.folder)
    shop.phone.tap(review, "Undo")
    shop.phone.sees(words)
    assert contents(shop.folder) == expected


def test_it_is_refused_while_an_agent_works_and_once_head_has_moved(shop):
    with shop.turn():
        shop.write("app.py", "its work\n")
    review = shop.review()
    with shop.turn():
        refusal(shop, review, "An agent is working there")
        shop.write("notes.md", "its notes\n")
        shop.commit("Its work")
    assert shop.review("No Undo. HEAD moved during that turn").labels == ["Diff"]
    refusal(shop, review, "HEAD has moved since")


def test_it_is_refused_when_another_agent_worked_there(shop):
    other = shop.world.agent("shop/part")
    with shop.turn():
        other.script(reply="Its neighbour is done.")
        shop.phone.sees("Its neighbour is done.")
        shop.write("app.py", "its work\n")
    assert shop.review("Another agent worked there during that turn.").labels == ["Diff"]


def with_a_slow_git(world, word):
    """A call with that word leaves the file `held`, and waits for the file `go`."""
    wait = f"touch {world.home}/held; until [ -e {world.home}/go ]; do sleep 0.01; done"
    script = f'#!/bin/sh\ncase "$*" in *{word}*) {wait};; esac\nexec {shutil.which("git")} "$@"\n'
    write(world.home / "bin/git", script).chmod(0o755)
    world.env["PATH"] = f"{world.home}/bin:{world.env['PATH']}"
    world.boot().pair()
    return Workshop(world, {"app.py": "one\n", "src/old/a.py": "a"})


def test_a_file_that_is_saved_in_the_middle_of_an_undo_is_left(bare):
    shop = with_a_slow_git(bare, "checkout-index")
    with shop.turn():
        shop.write("app.py", "its work\n")
    shop.phone.tap(card := shop.propose_undo(shop.review()), "Undo")
    eventually((bare.home / "held").exists, "the undo")
    shop.write("app.py", "the owner's\n")
    (bare.home / "go").touch()
    shop.phone.sees("changed just then, and stay as they are: app.py", on=card)
    assert (shop.folder / "app.py").read_text() == "the owner's\n"


@pytest.mark.parametrize("meanwhile", ["an ignored file", "a deleted folder"])
def test_only_what_undo_covers_makes_a_snapshot_late(bare, meanwhile):
    shop = with_a_slow_git(bare, "--ignored")
    bare.deliver(shop.desk.scripted(("Bash", {"command": "make"})))
    card = shop.phone.sees("wants to run")
    if meanwhile == "an ignored file":
        shop.write("dev.jsonl", "")
    else:
        shutil.rmtree(shop.folder / "src/old")
    (bare.home / "go").touch()
    eventually(shop.snapshots, "the snapshot")
    shop.write("app.py", "later\n")
    shop.phone.tap(card, "Allow")
    assert ("Undo" in shop.review().labels) == (meanwhile == "an ignored file")


def test_a_slow_snapshot_holds_up_no_prompt_and_is_not_trusted(bare):
    shop = with_a_slow_git(bare, "diff-files")
    bare.deliver(shop.desk.scripted(("Bash", {"command": "make"})))
    card = shop.phone.sees("wants to run")
    shop.write("app.py", "too early\n")
    (bare.home / "go").touch()
    eventually(shop.snapshots, "the snapshot")
    shop.write("app.py", "later\n")
    shop.phone.tap(card, "Allow")
    assert shop.review("not finished before the turn's first action").labels == ["Diff"]


def test_undo_outlives_a_restart_and_unpair_removes_the_snapshots(shop):
    expected = contents(shop.folder)
    with shop.turn():
        shop.write("app.py", "its work\n")
    review = shop.review()
    shop.world.settle()
    shop.world.restart()
    shop.undo(review)
    assert contents(shop.folder) == expected
    shop.world.output("unpair")
    eventually(lambda: not (shop.world.home / "gonogo/state/snapshots").exists(), "the snapshots to go")
    assert shop.world.machine_store().one("SELECT count(*) FROM reviews") == 0
    shop.desk.script(reply="At the desk.")
    shop.desk.shows("At the desk.")
    shop.world.agents()
    assert not (shop.world.home / "gonogo/state/snapshots").exists()


def test_an_ignored_folder_is_never_shown_or_touched(shop):
    with shop.turn():
        shop.write("app.py", "its work\n")
    review, earlier = shop.review(), shop.snapshots()
    shop.write("private/plan.md", "secret plan")
    shop.world.config.write_text('ignore = ["~/shop/private"]\n')
    refusal(shop, review, "now leaves that folder alone")
    shop.world.deliver(shop.desk.scripted(reply="See private/plan.md and notes.md."))
    assert shop.phone.sees("shop · files").labels == ["notes.md"]
    assert shop.snapshots() == earlier


def test_what_only_comes_into_sight_stays_and_a_private_file_comes_back_private(shop):
    shop.git("init", "-q", "vendor/lib")
    shop.write("vendor/lib/a.c", "the owner's")
    shop.write("pkg/cache.jsonl", "")
    shop.write("diary.txt", "private").chmod(0o600)
    expected = contents(shop.folder)
    with shop.turn():
        shutil.rmtree(shop.folder / "vendor/lib/.git")
        shop.write("pkg/new.py", "new")
        (shop.folder / "diary.txt").unlink()
    shop.undo(shop.review("2 files"))
    assert contents(shop.folder) == expected
    assert (shop.folder / "diary.txt").stat().st_mode & 0o777 == 0o600


def test_an_edit_that_was_denied_is_not_the_agents_work(shop):
    edit = {"file_path": str(shop.folder / "app.py"), "old_string": "one", "new_string": "1"}
    shop.world.deliver(shop.desk.scripted(("Edit", edit)))
    card = shop.phone.sees("wants to edit")
    eventually(shop.snapshots, "the snapshot")
    shop.write("app.py", "the owner's\n")
    shop.phone.tap(card, "Deny")
    assert "restore app.py (?)" in shop.propose_undo(shop.review()).text


def test_with_snapshots_off_nothing_is_copied(shop):
    shop.world.config.write_text("snapshots = false\n")
    shop.world.deliver(shop.desk.scripted())
    shop.phone.sees("The turn is over.")
    shop.world.settle()
    assert not any(shop.world.home.glob("gonogo/state/snapshots/*"))
