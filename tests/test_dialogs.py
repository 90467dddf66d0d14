"""The screen reader, on made-up screens. `real/` has the agents' own, at many widths."""

import json

import pytest

from bridge.agents.drivers.terminal import dialogs, menus
from bridge.agents.kinds.claude.permission_dialog import permission_key
from bridge.agents.kinds.codex import Codex
from bridge.agents.kinds.gemini import Gemini
from bridge.api.screen import Screen, parse


def screen(text, cursor_at_end=False):
    lines = text.split("\n")
    return Screen(
        rows=parse(text), width=80, cursor=(len(lines[-1]), len(lines) - 1), cursor_shown=cursor_at_end
    )


def ask(text, **options):
    return menus.read("It", dialogs.read(screen(text, **options))).ask


@pytest.mark.parametrize(
    "command", ["$ rm -r build", "rm -r data\necho done > log\nls", "cat <<E\n> quoted\n────\nE"]
)
def test_no_line_of_a_command_passes_for_the_top_of_its_question(command):
    assert (
        command.replace("────\n", "")
        in ask(f"earlier\n> do it\n\n{command}\nRun this? [y/N] ", cursor_at_end=True).code
    )


@pytest.mark.parametrize(
    "quoted",
    [
        "It asks:\n❯ 1. Yes\n  2. No\n\n> ",
        "Steps:\n1. Add a field\n2. Add tests\nagent> ",
        "❯ 1. Yes\n  2. No\n────────\n❯ \n────────\n  esc to interrupt",
        "❯ 1. Yes\n  2. No\n~\n~\nnotes.txt 2L, 18B",
        "Overwrite it? (y/n)\n> ",
        "> does it ask (y/n)",
    ],
)
def test_what_is_only_quoted_is_no_dialog(quoted):
    assert dialogs.read(screen(quoted, cursor_at_end=True)) is None


def test_all_but_a_plain_yes_and_no_is_asked_twice():
    options = " ❯ 1. Yes\n   2. Yes, read from etc/ in this project\n   3. No, and never ask again\n   4. No"
    choices = ask(f"────\n Read etc/hosts?\n{options}").choices
    assert [(it.label, bool(it.grant)) for it in choices] == [
        ("Allow", False),
        ("Deny", False),
        ("Yes, read from etc/ in this project…", True),
        ("No, and never ask again…", True),
    ]


@pytest.mark.parametrize(
    "top", ["────\n  $ echo a\n  [… 22 lines] ^a view all", "  the end of a long command"]
)
def test_a_dialog_that_is_cut_short_cannot_be_allowed(top):
    cut = ask(f"{top}\n› 1. Yes, proceed (y)\n  2. No (esc)")
    assert ([it.label for it in cut.choices], "only a part" in cut.warning) == (["Deny"], True)


def test_a_moved_pointer_or_tick_is_a_change_but_a_clock_is_not():
    def glance(text):
        return dialogs.glance(screen(text), spinners=False)

    assert glance("[*] drop\n[ ] keep") != glance("[ ] drop\n[*] keep")
    assert glance("● drop\n  keep") != glance("  drop\n● keep")
    assert glance("⠙ 3s 12:03:05") == glance("⠹ 4s 12:03:06")


def test_a_key_fits_only_the_call_that_the_dialog_shows():
    options = "╌╌╌╌\n Do you want to proceed?\n ❯ 1. Yes\n   2. No"
    shell = screen(f"────\n Bash command\n╌╌╌╌\n mkdir -p build\n{options}")
    edit = screen(f"────\n Edit file\n src/app.py\n╌╌╌╌\n 1 -A = 1\n 1 +A = 2\n{options}")
    change = {"file_path": "/shop/src/app.py", "old_string": "A = 1", "new_string": "A = 2"}
    assert permission_key("Bash", {"command": "mkdir -p build"}, "deny", shell).keys == ("2",)
    assert permission_key("Edit", change, "allow", edit).keys == ("1",)
    assert permission_key("WebFetch", {"url": "build"}, "allow", shell) is None
    assert permission_key("Edit", change | {"file_path": "/other/app.py"}, "allow", edit) is None
    assert permission_key("Edit", change | {"old_string": "B = 7", "new_string": ""}, "allow", edit) is None


def test_codex_is_known_by_its_subcommand_and_its_last_prompt():
    lines = [["--profile", "review"], ["-m", "x", "exec", "go"], ["app-server"], ["fix the exec bug"]]
    assert [Codex().role(it, {}) for it in lines] == ["interactive", "headless", "server", "interactive"]
    history = screen("› ok\n\n• Fine.\n\n› I looked\n  at it\n\n• Good.")
    assert [Codex().echoes(history, it) for it in ("I looked at it", "ok", "looked")] == [True, False, False]


def fits(kind, said, shown):
    [announced] = kind.read_hook(json.dumps({"cwd": "/shop", **said})).observations
    return bool(kind.fit(announced.hook_input, screen(shown), dialogs.read(screen(shown))))


@pytest.mark.parametrize(
    ("head", "new", "is_it"),
    [
        ("Edit  src/app.py: PRICE = 10 => PRICE = 12", "12", True),
        ("WriteFile  Writing to src/app.py        2 of 2", "12", True),
        ("Edit  s.../app.py: PRICE", "12", True),
        ("Edit  src/ap…", "12", True),
        ("Edit  src/app.py: PRICE = 10 => PRICE = 99", "99", False),
        ("Edit  src/test_app.py: PRICE = 10 => PRICE = 12", "12", False),
        ("Edit  app.py: PRICE = 10 => PRICE = 12", "12", False),
        ("Edit  main.py: src/app.py => x", "12", False),
    ],
)
def test_an_edit_of_geminis_fits_only_its_own_dialog(head, new, is_it):
    details = {"type": "edit", "filePath": "/shop/src/app.py", "fileDiff": "-PRICE = 10\n+PRICE = 12\n"}
    rows = [
        f"? {head}",
        "  1 - PRICE = 10",
        f"  1 + PRICE = {new}",
        "Apply this change?",
        "",
        "● 1. Allow once",
        "  2. No",
    ]
    shown = "\n".join(["╭" + "─" * 72 + "╮", *(f"│ {row:70} │" for row in rows), "╰" + "─" * 72 + "╯"])
    assert fits(Gemini(), {"hook_event_name": "Notification", "details": details}, shown) is is_it


@pytest.mark.parametrize(
    "path", ["/shop/app.py", "/shop/test_app.py", "/shop/src/app.py", "/shop/app.py.bak"]
)
def test_an_edit_of_codexs_fits_only_its_own_dialog(path):
    patch = {"command": "*** Begin Patch\n*** Update File: app.py\n-a\n+b\n*** End Patch"}
    said = {"hook_event_name": "PermissionRequest", "tool_name": "apply_patch", "tool_input": patch}
    shown = f"•\n  Would you like to make the following edits?\n  Destination: {path}\n\n› 1. Yes\n  2. No"
    assert fits(Codex(), said, shown) is (path == "/shop/app.py")
