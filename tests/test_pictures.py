"""`/screen`, `/live` and `/diff`, from the phone."""

import asyncio
import os
from io import BytesIO
from unittest import mock

import pytest
from PIL import Image

from bot.demo import project
from bot.demo.sandbox import eventually
from bridge.agents.drivers.terminal.tmux import history
from bridge.agents.drivers.terminal.tmux.panes import Pane
from bridge.api.errors import Problem
from bridge.api.values import Ref
from bridge.repo import diffs, file_check
from renderers.images import diff, terminal
from renderers.text import changes
from renderers.text.actions import ShowDiff
from tests.support.samples import github_token, noise
from tests.support.world import Desk


def colours(png):
    return {colour for _, colour in Image.open(BytesIO(png)).convert("RGB").getcolors()}


def show_on(desk, text):
    """As if the agent had printed it."""
    with open(desk.pane.pane_tty, "w") as terminal:
        terminal.write(text)


def test_a_picture_and_its_buttons(either):
    desk, phone = either.agent(), either.phone
    phone.write("/screen")
    first = phone.sees("shop · Claude")
    assert (first.kind, first.labels) == ("photo", ["Refresh", "Earlier", "Text", "Keys", "Live"])
    assert (215, 135, 135) in colours(first.file)
    assert "nothing earlier" in phone.tap(first, "Earlier")

    # The line that marks the key as one has scrolled off the screen.
    key = ["-----BEGIN " + "PRIVATE KEY-----", *[noise(64)] * 30, "-----END PRIVATE KEY-----"]
    show_on(
        desk,
        "\x1b[?1049l\x1b[0m\r\n"
        + "\r\n".join(["\x1b[48;2;1;2;3mold\x1b[0m", *key, "\x1b[8munseen\x1b[0m new"]),
    )
    desk.shows("new")
    phone.tap(first, "Text")
    text = phone.sees("•" * 64, "new").text
    assert [it for it in (noise(64)[:8], "BEGIN", "unseen") if it in text] == []

    phone.tap(first, "Earlier")
    earlier = phone.sees("lines back", "Later", on=first)
    assert (1, 2, 3) in colours(earlier.file)
    phone.tap(earlier, "Text")
    assert noise(64)[:8] not in phone.sees("old", "BEGIN").text

    desk.pane.cmd("resize-window", "-x", "250")
    show_on(desk, "\r\n" + "=" * 250)
    desk.shows("=" * 250)
    phone.tap(earlier, "Refresh")
    phone.until(lambda: either.api.bubbles[first.id].kind == "document", "a document in its place")


def test_live_edits_one_picture_when_the_screen_changes_and_stops(world):
    desk, phone = world.agent(), world.phone
    phone.write("/live")
    first = phone.sees("live until", "Stop live")
    now = world.api.bubbles[first.id]
    show_on(desk, "\x1b[48;2;1;2;3m \x1b[0m")
    phone.until(lambda: (1, 2, 3) in colours(now.file), "the change")
    world.move_clock(301)
    ended = phone.sees("no longer live", "Refresh", on=first)

    phone.tap(ended, "Live")
    phone.tap(phone.sees("Stop live", on=first), "Stop live")
    phone.tap(phone.sees("Refresh", on=first), "Live")
    phone.sees("Stop live", on=first)
    desk.pane.kill()
    phone.sees("no longer live", "has ended", on=first)
    assert [it.id for it in phone.bubbles if it.file] == [first.id]


@pytest.mark.parametrize("agent_ends", [False, True])
def test_a_restart_ends_a_live_picture(world, agent_ends):
    desk, store = world.agent(), world.store()
    world.phone.write("/live")
    first = world.phone.sees("live until")
    eventually(lambda: not store.one("SELECT 1 FROM outbox WHERE key LIKE 'agent:%'"), "its receipt")
    world.kill()
    if agent_ends:
        desk.pane.kill()
    world.boot().phone.sees("no longer live", "Refresh", on=first)


def repository(world, folder, **content):
    folder.mkdir(exist_ok=True)

    def git(*words):
        return world.run(
            "git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words, cwd=folder
        )

    git("init", "-q")
    for name, text in content.items():
        (folder / name).write_text(text)
    if content:
        git("add", ".")
        git("commit", "-qm", "Start")
    return git


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_diff_sends_a_summary_a_picture_and_a_patch_and_runs_nothing(either):
    desk, phone = either.agent(), either.phone
    phone.write("/diff")
    phone.sees("is not in a git repository")
    git = repository(
        either, desk.folder, price="10\n", gone="bye\n", **{".env": "A=1\n", ".gitignore": "*.log\n"}
    )
    phone.write("/diff shop")
    phone.sees("shop has no uncommitted changes")

    git("rm", "-q", "gone")
    git("mv", ".env", "settings")
    written = {
        "price": "12\n",
        "new é.py": f"key = '{github_token()}'\n",
        "a.log": "x",
        "id_rsa": "private\n",
    }
    for name, text in written.items():
        (desk.folder / name).write_text(text)
    (desk.folder / ".git/info/attributes").write_text("* filter=x diff=x\n")
    for setting in (
        "filter.x.clean",
        "filter.x.process",
        "diff.x.textconv",
        "diff.x.command",
        "core.fsmonitor",
    ):
        git("config", setting, f"touch {either.home}/ran; cat")
    (desk.folder / ".git/index.lock").touch()  # as while the agent commits
    before = everything_in(desk.folder)

    phone.write("/diff")
    summary = phone.sees("shop · 5 files changed, +3 −2", "price · +1 −1", "new é.py · +1 −0", "are masked")
    assert ".env → settings · left out" in summary.text
    sent = phone.until(lambda: (it := [b for b in phone.bubbles if b.file])[1:] and it, "two files")
    picture, patch = sorted(sent, key=lambda it: it.file_name.endswith(".patch"))  # they travel side by side
    assert {(0x14, 0x39, 0x1F), (0x4A, 0x1A, 0x1E)} <= colours(picture.file)
    assert patch.file_name == "shop.patch"
    assert [it for it in (b"-10\n+12\n", b"-bye\n", b"+key = '[masked]'\n") if it not in patch.file] == []
    assert [it for it in (b"private", b"A=1", b"a.log") if it in patch.file] == []
    asyncio.run(file_check.check(patch.file_name, patch.file))
    assert not (either.home / "ran").exists()
    assert everything_in(desk.folder) == before


@pytest.fixture
def inside(bare):
    """The children of this very process get the scratch machine's environment, and nothing else."""
    with mock.patch.dict(os.environ, bare.env, clear=True):
        yield


@pytest.fixture
def read(bare, inside):
    return lambda folder: asyncio.run(diffs.read("shop", folder, bare.home))


def test_the_patch_applies_whatever_the_names_and_bytes(bare, read):
    ours, theirs = bare.home / "ours", bare.home / "theirs"
    repository(bare, ours)
    repository(bare, ours / "nested")
    (ours / "deep").mkdir()
    content = {
        'a "b"\tc\n.txt': b"caf\xe9\r\nno end",
        os.fsdecode(b"\xff"): b"x\n",
        "deep/-run": b"\xe2\x80\xaex\n",
    }
    for name, text in content.items():
        (ours / name).write_bytes(text)
    (ours / "deep/-run").chmod(0o755)
    (ours / "link").symlink_to("deep/-run")
    found = read(ours / "deep")
    (bare.home / "patch").write_bytes(found.patch)
    repository(bare, theirs)("apply", "--whitespace=nowarn", "../patch")
    assert {name: (theirs / name).read_bytes() for name in content} == content
    assert (found.files, (theirs / "link").is_symlink(), os.access(theirs / "link", os.X_OK)) == (
        4,
        True,
        True,
    )
    assert "    1 + ⟨U+202E⟩x" in [line.rstrip() for line in diff.screen(found).lines()]
    assert found.model_validate_json(found.model_dump_json()) == found


def test_a_diff_of_many_files_is_summed_up(bare, read, monkeypatch):
    folder = bare.home / "shop"
    repository(bare, folder)
    for number in range(300):
        (folder / f"{number:03}").write_text("line\n" * (number + 50))
    monkeypatch.setattr(diffs, "PATCH_BYTES", 200_000)
    found = read(folder)
    summary = "".join(span.text for span in changes.summary(found, ShowDiff(of=Ref("", "shop"))).spans)
    assert (found.files, found.whole) == (300, False)
    assert [
        it for it in ("299 · +349 −0", "and 280 smaller changes", "was not sent") if it not in summary
    ] == []
    lines = diff.screen(found).lines()
    assert (len(lines), lines[12].strip(), lines[-1]) == (73, "001 · new", "and 294 more files")
    with pytest.raises(Problem, match="not in a git repository"):
        read(bare.home)


def test_pages_line_up_with_the_pane(bare, inside):
    script = "seq 100; printf '⚠️👍🏽👨‍👩‍👧日'; read go; printf '\\033[?1049h\\033[H\\033[?25lfull'; cat"
    desk = Desk(bare, bare.open_pane(["sh", "-c", script], bare.home), bare.home)
    desk.shows("日")
    pane = Pane(desk.pane.pane_id, "", int(desk.pane.pane_pid), "sh")

    def page(back):
        return asyncio.run(history.dump(pane, back)).page()

    tops = [page(back).lines()[0].strip() for back in (0, 1, 30, 76, 77, 5000)]
    assert tops == ["78", "77", "48", "2", "1", "1"]
    assert {len(page(back).rows) for back in (0, 30, 5000)} == {24}
    # Each version of tmux has its own idea of an emoji's width. Its cursor says which.
    now = page(0)
    drawn = [cell for cells, _ in terminal._line(now.rows[-1], 80) for cell in cells]
    assert (now.cursor_shown, drawn.index("日") + 2) == (True, now.cursor[0])
    desk.press("Enter")
    desk.shows("full")
    assert (page(30).lines()[0].strip(), page(0).cursor_shown) == ("full", False)


def test_a_secret_that_runs_off_a_page_is_masked(bare, inside):
    script = f"echo the key is sk-{noise(400)}; seq 22; cat"
    desk = Desk(bare, bare.open_pane(["sh", "-c", script], bare.home), bare.home)
    desk.shows("22")
    pane = Pane(desk.pane.pane_id, "", int(desk.pane.pane_pid), "sh")
    assert asyncio.run(history.dump(pane, 0)).page().lines()[0].rstrip() == "•" * 14


def test_diff_of_a_project(world):
    folder = world.home / "site"
    project.create(world, folder)
    world.output("project", "add", "site")
    (folder / "notes").write_text("more\n")
    world.phone.write("/diff nothing")
    world.phone.tap(world.phone.sees("Which project?"), "site")
    world.phone.sees("site · 1 file changed, +1 −0", "notes")


def test_no_part_of_a_secret_leaves_in_a_hunks_heading(bare, read):
    text = f"{'x' * 55} {github_token()}\n" + "\n" * 9
    repository(bare, bare.home / "shop", notes=text)
    (bare.home / "shop/notes").write_text(f"{text}more\n")
    patch = read(bare.home / "shop").patch
    assert (b"+more" in patch, b"ghp_" in patch) == (True, False)


def test_a_diff_leaves_out_the_files_that_send_refuses(bare, read):
    folder, rule = bare.home / "shop", "[[rules]]\npath = 'customers'\n"
    known = {"customers.csv": "", "local.cfg": "", ".editorconfig": "", ".gitleaks.toml": rule}
    repository(bare, folder, **known)
    (folder / ".git/info/exclude").write_text("*.cfg\n")
    (folder / ".private").mkdir()
    for name in ("customers.csv", "local.cfg", ".vault_pass", ".private/é", "more customers"):
        (folder / name).write_text("unseen\n")
    (folder / ".editorconfig").write_text("seen\n")
    found = read(folder)
    assert (b"unseen" in found.patch, b"+seen" in found.patch) == (False, True)
    assert sorted(it.note for it in found.largest) == ["", *["left out"] * 5]
