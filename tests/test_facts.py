"""What a card says that a command would do, against what the command really does."""

import asyncio
import os
import subprocess
from contextlib import closing

import pytest

from bridge.repo import consequences
from tests.support.projects import GIT, commit, repository, write
from tests.support.reviewing import Workshop, contents
from tests.support.world import World

TRACKED = ("a.txt", "b.txt", "src/c.py", "src/d.py", "src/two words.py", "docs/é.md", "docs/f.log", "-x")
UNTRACKED = ("new.txt", "src/new.py", "tmp/1", "tmp/deep/2", "tmp/ü\t3", "out/ignored", "z.log")


@pytest.fixture(scope="module")
def original():
    """A clone that is two commits ahead of its remote on main, and has parted from it on topic."""
    with closing(World()) as world:
        folder = repository(world, "all/shop")

        def git(*arguments):
            world.run(*GIT, *arguments, cwd=folder)

        for name in TRACKED:
            write(folder / name, name)
        write(folder / ".gitignore", "out/\n")
        (folder / "link").symlink_to("src")
        git("add", "-A")
        commit(world, folder, "Files")
        git("init", "-q", "--bare", "../remote")
        git("remote", "add", "origin", "../remote")
        git("push", "-q", "-u", "origin", "main")
        for subject in ("One", "Two", "Three"):
            commit(world, folder, subject)
        git("push", "-q", "origin", "main:topic")
        git("reset", "-q", "HEAD~3")
        for subject in ("Four", "Five"):
            commit(world, folder, subject)
        for name in ("a.txt", "src/c.py", "src/d.py", *UNTRACKED):
            write(folder / name, "changed")
        git("add", "src/d.py")
        yield world


@pytest.fixture
def copy(original, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    subprocess.run(["cp", "-a", original.home / "all", tmp_path / "all"], check=True)
    return tmp_path / "all/shop"


def run(command, folder):
    env = {"HOME": str(folder.parent), "PATH": os.environ["PATH"]}
    return subprocess.run(["bash", "-c", command], cwd=folder, env=env, capture_output=True, text=True).stdout


def facts(command, folder):
    untouched = contents(folder.parent), contents(folder / ".git")
    found = asyncio.run(consequences.of(command, str(folder)))
    assert (contents(folder.parent), contents(folder / ".git")) == untouched
    return found


@pytest.mark.parametrize(
    "command",
    [
        "rm a.txt",
        "rm new.txt",
        "rm -rf src",
        "rm -rf src/ tmp out missing",
        "rm src b.txt",
        "rm -f *.txt */*.log",
        "rm -r link",
        "rm -rf 'src/two words.py' \"docs\"",
        "rm -- -x",
        "rm -rf src src/c.py ./src/../src",
        "cd src && rm -f *.py ../a.txt",
        "echo cleaning; rm -rf tmp 2>/dev/null && rm b.txt",
        "git status && rm -R docs",
        "rm a.txt; git status; rm -rf src",
        "rm -f b.txt2>/dev/null a.txt",
        "rm missing a.txt && rm -rf src",
        "git clean -f",
        "git clean -fd",
        "git clean -fdx",
        "git clean -fX -d",
        "git -C src clean -f",
    ],
)
def test_deleted_files_are_counted(copy, command):
    [fact] = facts(command, copy)
    before, tracked = contents(copy), run("git ls-files -z", copy).split("\0")
    changed = run("git diff HEAD -z --name-only", copy).split("\0")
    run(command, copy)
    gone = before.keys() - contents(copy).keys()
    assert fact.counts == (len(gone), len(gone.difference(tracked)), len(gone.intersection(changed)))


@pytest.mark.parametrize(
    "command",
    [
        "git reset --hard",
        "git checkout .",
        "git checkout a.txt",
        "git checkout -- src",
        "git restore a.txt b.txt",
        "cd src; git restore .",
    ],
)
def test_discarded_changes_are_counted(copy, command):
    [fact] = facts(command, copy)
    before = contents(copy)
    run(command, copy)
    assert fact.counts == (len(before.items() - contents(copy).items()),)


@pytest.mark.parametrize(
    ("command", "branch"),
    [
        ("git push", "main"),
        ("git push -u origin main", "main"),
        ("git push origin HEAD", "main"),
        ("git push origin main~1:main", "main"),
        ("git push --force origin main:topic", "topic"),
        ("git push origin +HEAD:refs/heads/topic", "topic"),
    ],
)
def test_pushed_and_replaced_commits_are_counted(copy, command, branch):
    [fact] = facts(command, copy)
    listing = f"git -C ../remote rev-list {branch}"
    before = set(run(listing, copy).split())
    run(command, copy)
    after = set(run(listing, copy).split())
    assert (fact.kind, fact.counts) == (f"push {branch}", (len(after - before), len(before - after)))


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf $DIR",
        'rm -rf "$(cat list)"',
        "rm -rf {src,docs}",
        "rm -i a.txt",
        "make && rm -rf out",
        "mv src old; rm -rf src",
        "false || rm a.txt",
        "if true; then rm a.txt; fi",
        "cd missing; rm a.txt",
        "ssh host rm a.txt",
        "echo 'rm a.txt'",
        "rm missing",
        "rm missing && rm -rf src",
        "echo | cd src; rm -f c.py",
        "git checkout main",
        "git clean -n",
        "git stash && git reset --hard",
        "git commit -am more && git push",
        "git push --dry-run",
        "git push origin main:topic",
        "git restore --staged src",
        "git checkout -- a.txt missing",
    ],
)
def test_what_is_not_sure_is_not_said(copy, command):
    assert facts(command, copy) == ()


@pytest.mark.parametrize("rest", ['rm -rf "$PWD/src"', "rm -rf {src,docs}", "git clean -f", "make clean"])
def test_a_count_of_only_the_first_steps_says_so(copy, rest):
    assert facts(f"rm b.txt && {rest}", copy)[0].words == "Deletes 1 file. Later steps are not counted."


@pytest.mark.parametrize(
    "setting", ["push.default upstream", "remote.origin.push refs/heads/main:refs/heads/x"]
)
def test_a_push_that_settings_may_send_elsewhere_is_not_counted(copy, setting):
    run(f"git config {setting}", copy)
    assert facts("git push origin main", copy) == ()


def test_the_words(copy):
    commands = ("rm -rf src", "git reset --hard HEAD~2", "git push -f origin main:topic")
    assert [fact.words for command in commands for fact in facts(command, copy)] == [
        "Deletes 4 files. 1 is not in git. 2 have uncommitted changes.",
        "Discards your changes in 3 files.",
        "Takes 2 commits off the branch.",
        "Pushes 2 commits to topic, replacing 3. That is as of the last fetch.",
    ]


def test_facts_that_have_grown_worse_take_a_second_tap(world):
    shop, phone = Workshop(world, {"src/a.py": "a", "src/b.py": "b"}), world.phone

    def allow(card):
        phone.tap(card, "Allow")
        phone.tap(phone.sees("Yes, run it", on=card), "Yes, run it")

    world.deliver(shop.desk.scripted(("Bash", {"command": "rm -rf src"})))
    card = phone.sees("rm -rf src", "Deletes 2 files.")
    shop.write("src/new.py", "the owner's")
    allow(card)
    card = phone.sees("Deletes 3 files. 1 is not in git.", on=card)
    assert shop.desk.recorded("verdicts") == []
    (shop.folder / "src/a.py").unlink()  # which is no worse
    allow(card)
    assert shop.desk.recorded("verdicts", 1) == [{"behavior": "allow"}]


def test_a_script_of_the_projects_can_be_read_from_its_card(world):
    script = "curl -u admin:Zq8WmPv0Lr5TnXy2 https://example.com\n"
    shop, phone = Workshop(world, {"bin/deploy.sh": "echo deploying\n", "leak.sh": script}), world.phone
    world.deliver(shop.desk.scripted(("Bash", {"command": "sh bin/deploy.sh && sh leak.sh && ls"})))
    card = phone.sees("wants to run")
    assert card.labels[-2:] == ["Read bin/deploy.sh", "Read leak.sh"]
    phone.tap(card, "Read bin/deploy.sh")
    phone.sees("bin/deploy.sh\necho deploying")
    phone.tap(card, "Read leak.sh")
    world.settle()
    assert "Zq8WmPv0Lr5TnXy2" not in "".join(world.bot_texts())
