"""Our own parsers on damaged input. For a long run: FUZZ=20000 pytest tests/test_fuzz.py"""

import json
import os
import socket
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from bridge import secrets
from bridge.agents.drivers.terminal import dialogs, menus
from bridge.agents.kinds.known import KINDS
from bridge.api.errors import Problem
from bridge.api.screen import Screen, parse
from bridge.projects.systems import gbln
from bridge.projects.systems.levain import happenings as levain
from bridge.projects.systems.workbench import happenings as workbench
from bridge.runtime.home import Home
from bridge.secrets.on_screen import mask_screen
from bridge.shell import harm

fuzz = settings(max_examples=int(os.environ.get("FUZZ", 100)))


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=30).map("".join)


def objects(**fields):
    """Mostly the right fields with likely values, so that the reader gets past its first check."""
    odd = st.sampled_from([None, -1, 1e308, True, "", "{", [], [None], {}, {"": {}}])
    return st.fixed_dictionaries(
        {}, optional={name: st.one_of(*[st.sampled_from(it)] * 3, odd) for name, it in fields.items()}
    )


@fuzz
@given(
    soup(
        "\x1b[", "\x1b]", "\x1b(0", "38", "48:", "2", "5", ";", ":", "m", "\n", "\x0e", "\x07", "9" * 12, "٣"
    )
)
def test_ansi_leaves_no_control_in_the_text(dump):
    rows = parse(dump)
    assert len(rows) == dump.removesuffix("\n").count("\n") + 1
    for text, style in (run for row in rows for run in row):
        assert all(character >= " " or character == "\t" for character in text)
        assert 0 <= (style.fg or 0) < 1 << 25


ROWS = (
    "❯ 1. Yes",
    " ❯ 1. Yes",
    "   2. No",
    "   3. Yes, always",
    "❯ ",
    "› a",
    "  b",
    "│ ● 1. Allow │",
    "│ > │",
    "",
)
ROWS += ("─" * 40, "╭────╮", "╰────╯", "Run? [y/N]", "Choose 1-2:", " Esc to cancel", "1) a", "2) b", "⚠ x")


@fuzz
@given(st.lists(st.sampled_from(ROWS) | soup(" ", "❯", "1."), min_size=1, max_size=12), st.data())
def test_any_screen_can_be_read_and_masked(lines, data):
    rows = parse("\n".join(lines) + "\n")
    cursor = data.draw(st.tuples(st.integers(0, 39), st.integers(0, len(rows) - 1)))
    screen = Screen(rows=rows, width=40, cursor=cursor, cursor_shown=data.draw(st.booleans()))
    if dialog := dialogs.read(screen):
        assert set(dialog.rows) <= set(range(len(rows)))
        assert len(dialog.items) > 1
        menus.read("Agent", dialog)
    for kind in KINDS:
        if box := kind.input_box(screen):
            assert set(box.rows) <= set(range(len(rows)))
    assert list(map(len, mask_screen(screen).lines())) == list(map(len, screen.lines()))


@fuzz
@given(soup(*"{}[]()<>\\ \n", "a", "<i8>", "<s2>", "<f32>", "<b>", ":|", "9" * 30, "1e999", "\ufeff"))
def test_gbln_gives_a_value_or_names_the_line(text):
    try:
        gbln.loads(text)
    except Problem as problem:
        assert 1 <= int(str(problem).split(":")[0].removeprefix("line ")) <= text.count("\n") + 1  # noqa: PT017


TIMES = ("2026-01-02T03:04:05Z", "0000-00-00T99:99:99Z", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59")
DW_EVENTS = objects(
    ts=TIMES,
    event=["story_status", "gate_refusal", "new"],
    story=["S-1"],
    detail=[{"from": None, "to": "{0}"}],
)


@fuzz
@given(soup(*TIMES, "\t", "\n", "spawn", "error", "—"), st.binary(max_size=3), DW_EVENTS)
def test_any_event_line_can_be_told(text, junk, event):
    line = json.dumps(event).encode()
    told = [*levain.describe([text.encode(), junk]), *map(workbench.describe, (line, line[:-2] + junk))]
    assert all(happening.model_dump_json() and happening.text is not None for happening in told)


@fuzz
@given(
    soup("token", "=", ": ", "'", '"', ";", "|", "&", "$(", "`", "\n", " ", "aB3dE5gH7jK9mN1p", "rm -r ", "İ")
)
def test_a_mask_never_hides_the_shape_of_a_command(command):
    harm.of(command)
    masked = secrets.mask(command)
    assert [it for it in masked if it in " \n;|&`()<>'\""] == [it for it in command if it in " \n;|&`()<>'\""]


BODIES = objects(
    hook_event_name=["PermissionRequest", "PermissionRequest", "Notification", "PostToolUse", "Stop"],
    tool_name=["Bash", "Edit", "AskUserQuestion", "ExitPlanMode", "apply_patch"],
    tool_input=[
        {"command": ["a"]},
        {"questions": [{}]},
        {"questions": 1},
        {"plan": 1},
        {"command": "\ud800"},
    ],
    permission_suggestions=[
        [{"type": "addRules", "behavior": "allow", "rules": [{}]}],
        [{"destination": []}],
    ],
    notification_type=["ToolPermission"],
    details=[{"type": "exec"}, {"type": "edit", "fileDiff": 1}],
    text=["hello", "\0"],
    folder=["/", "\0"],
    file_name=["a.gz"],
    file=["H4sI", "?"],
)
VERBS = ("ask", "notify", "status", "nothing", *(f"hook:{kind.name}" for kind in KINDS))


def test_no_socket_message_upsets_the_bridge(world):
    @fuzz
    @given(
        st.sampled_from(VERBS),
        st.sampled_from([world.bridges[0].pid] * 6 + [0, -1, 1 << 70, "x"]),
        BODIES.map(lambda body: json.dumps(body).encode())
        | st.sampled_from([b"[" * 9999, b"\xff", b"1", b""]),
        st.sampled_from([0] * 6 + [-1, 1, -(1 << 40), 1 << 40]),
    )
    def send(verb, pid, body, wrong_by):
        with socket.socket(socket.AF_UNIX) as caller, suppress(ConnectionError):
            caller.settimeout(20)
            caller.connect(str(Home.inside(world.chat_home).socket))
            caller.sendall(f"{verb} {pid} {len(body) + wrong_by}\n".encode() + body)
            caller.shutdown(socket.SHUT_WR)
            line = caller.makefile("rb").readline()
            assert line in (b"", b"wait\n") or isinstance(json.loads(line), dict)

    send()
    assert "Running as" in world.output("status")
