"""Against a stand-in: leanwerk is unpublished. Its file and field names here are this test's own choice."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.demo.sandbox import eventually
from bridge.api.errors import Problem
from bridge.projects.systems import gbln
from tests.support.projects import answer, follow, program, repository, write

LW = """
import os, sys, time
if sys.argv[1] == "roadmap":
    sys.exit(print("0042 open  Tidy the mill"))
print(*sys.argv[1:], repr(sys.stdin.read()), file=open("calls", "a"), flush=True)
while os.path.exists("busy"):
    time.sleep(0.01)
print("settled")
sys.exit(3 * (sys.argv[2] == "reject"))
"""
SETTINGS = """
[[projects.leanwerk]]
folder = "~/mill"
binary = "tools/lw"
stop_file = "works/STOP"
ledger = ["works/ledger", "works/odd"]
held = { path = "works/held", records = "held", id = "id", command = "do.command", payload = "do.payload" }
"""


def test_a_held_action_runs_exactly_once_and_only_as_shown(world):
    phone, mill = world.phone, repository(world, "mill")
    world.config.write_text(SETTINGS)
    program(mill / "tools/lw", LW)
    write(mill / "works/ledger", "major<u8>(1) push<s16>(0012345678) managed<s8>(yes)")
    write(mill / "works/odd", "some other dialect")
    assert "(leanwerk)" in follow(world, mill)

    def hold(payload):
        whole = f"{{id<u16>(0007) do{{command<s32>(write notes) payload<s64>({payload})}}}}"
        write(mill / "works/held", f"held[{whole} {{id<s4>(0008) do{{command(rm it)}}}}]")

    hold("first draft")
    old = phone.sees("held action 0007", "write notes\n\nfirst draft")
    partial = phone.sees("held action 0008", "cannot be approved")
    assert partial.labels == ["Reject"]
    hold("second draft")
    assert phone.tap(old, "Approve")
    card = phone.sees("second draft", "Approve")
    assert not (mill / "calls").exists()
    answer(world, partial, "Reject", "Exit status 3", "settled")

    busy = write(mill / "busy", "")
    phone.tap(card, "Approve")
    eventually(lambda: "approve" in (mill / "calls").read_text(), "the approval")
    world.restart()
    phone.sees("outcome is unknown", on=card)
    busy.unlink()
    phone.write("/state")
    state = phone.sees("Tidy the mill", 'push = "0012345678"', "major = 1", "some other dialect")
    phone.tap(state, "Stop the loop")
    answer(world, phone.sees("stop the loop?"), "Approve", "ends before its next step")
    assert (mill / "works/STOP").exists()
    assert (mill / "calls").read_text() == "amode reject 0008 ''\namode approve 0007 ''\n"
    assert sum("second draft" in text and "Approved at" not in text for text in world.bot_texts()) == 0

    world.kill()  # or a call that has passed its check might still be starting
    program(mill / "tools/lw", "open('ran', 'w')")
    world.boot()
    phone.sees("changed tools/lw")
    assert not (mill / "ran").exists()


def dump(value, gap):
    match value:
        case dict():
            return "{" + gap.join(key + dump(inner, gap) for key, inner in value.items()) + gap + "}"
        case list():
            return "[" + gap + gap.join(dump(inner, gap) for inner in value) + "]"
        case str():
            escaped = "".join(f"\\{it}" if it in "\\()" else it for it in value).replace("\r", "\\r")
            return f"<s{len(value)}>({escaped})"
    kind = {bool: "b", int: "i64", float: "f64", type(None): "n"}[type(value)]
    return f"<{kind}>({'' if value is None else value})"


KEYS = st.text("abZ_9-", max_size=3).map("k".__add__)
SCALARS = (
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False) | st.text()
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8)


@given(VALUES, st.sampled_from(["", " ", "\r\n\t", " :| a (comment}\n"]))
def test_gbln_reads_back_what_was_written(value, gap):
    assert repr(gbln.loads(dump(value, gap))) == repr(value)
    assert gbln.loads(f"one{dump(value, gap)}{gap}two<b>(T)") == {"one": value, "two": True}


@given(VALUES, st.data())
def test_gbln_refuses_every_half_written_value_and_never_crashes(value, data):
    text = dump(value, " ")
    cut = data.draw(st.integers(1, len(text) - 1))
    with pytest.raises(Problem):
        gbln.loads(text[:cut])
    try:
        gbln.loads(text[:cut] + data.draw(st.text("<>(){}[]\\:|a1 ", max_size=3)) + text[cut:])
    except Problem as problem:
        assert str(problem).startswith("line ")  # noqa: PT017 - it may as well be valid


def test_gbln_types_and_dialects():
    assert gbln.loads(r"a<u8>[3 +04 :| c" "\n" r"255] b(f(x) :| \q\t) c[x y]") == {
        "a": [3, 4, 255],
        "b": "f(x) :| \\q\t",
        "c": ["x", "y"],
    }
    assert gbln.loads(":| saved with old line ends\ra(1)\r") == {"a": "1"}
    assert math.isnan(gbln.loads("<f32>(nan)"))
    for bad in [
        "a<u8>(256)",
        "a<i8>(-129)",
        "a<u8>(-1)",
        "a<s2>(abc)",
        "a<b>(yes)",
        "a<u8>(1_0)",
        "a(1) a(2)",
        "[" * 999,
    ]:
        with pytest.raises(Problem):
            gbln.loads(bad)
