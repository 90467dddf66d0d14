"""The JSON contract, plain git, the board and event logs."""

import json
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chat import notices
from bot.chat.context import Chat
from bot.demo.sandbox import eventually
from bot.telegram.outbox import Outbox
from bridge.api.machine import Notice
from bridge.projects.cursor import Cursor, advance
from bridge.runtime.home import Home
from tests.support.projects import GIT, answer, commit, follow, program, repository, write

TOOL = """
import json, os, sys, time
state = json.load(open("state.json"))
while os.path.exists("slow"):
    time.sleep(0.05)
if sys.argv[1] == "state":
    sys.exit(print(json.dumps(state)))
print(json.dumps(sys.argv[1:]), file=open("calls", "a"))
if sys.argv[1] == "yes":
    json.dump({**state, "gates": []}, open("new.json", "w"))
    os.replace("new.json", "state.json")
"""
SETTINGS = """
[[projects.custom]]
folder = "~/{name}"
state = ["./tool", "state"]
events = "events.jsonl"
watch = ["{watch}"]
answers.approve.argv = ["./tool", "yes", "{{gate}}"]
answers.reject = {{ argv = ["./tool", "no", "{{gate}}", "--why={{reason}}"], reason = "required" }}
"""
PHASES = [{"title": "Launch", "stories": [{"id": 7, "title": "Ship <b>it</b>", "status": "blocked"}]}]


def custom(world, name, state, watch="state.json"):
    folder = world.home / name
    program(folder / "tool", TOOL)
    write(folder / "state.json", json.dumps(state))
    with world.config.open("a") as config:
        config.write(SETTINGS.format(name=name, watch=watch))
    return folder


def test_a_custom_system_goes_from_event_to_card_to_effect(either):
    phone, gate = either.phone, {"id": "g1", "title": "ship?", "answers": ["approve", "reject", "wipe"]}
    # Its state is not watched, so only the tap can find that the gate has changed.
    ops = custom(either, "ops", {"phases": PHASES, "gates": None}, watch="other")
    follow(either, ops)
    write(ops / "state.json", json.dumps({"phases": PHASES, "gates": [{**gate, "text": "Version 1"}]}))
    write(ops / "events.jsonl", '\ufeff{"text": "Built"}\r\n\r\nnot json\n{"text": "Tested", "at": null}')
    assert phone.sees("\nBuilt\nAn event breaks the contract at its line: Invalid JSON", "\nTested").silent
    old = phone.sees("Version 1")
    assert old.labels == ["Approve", "Reject", "Hold"]
    eventually(lambda: json.loads(either.output("status", "--json"))["projects"][0]["stories"], "a reading")
    phone.write("/projects")
    phone.tap(phone.sees("1 waiting for you", "1 blocked"), "ops")
    phone.tap(phone.sees("✗ 7 Ship <b>it</b>"), "Launch")
    phone.sees("ops · Launch · 0/1")
    phone.until(
        lambda: [it for it in phone.bubbles if it.file.startswith(b"\x89PNG")], "the roadmap's picture"
    )

    write(ops / "state.json", json.dumps({"gates": [{**gate, "text": "Version 2"}]}))
    assert "changed" in phone.tap(old, "Approve")
    assert not (ops / "calls").exists()
    card = phone.sees("Version 2", "Hold")
    phone.write("$(no) {gate}", reply_to=card)
    answer(either, phone.sees("with this reason", on=card), "Reject with this reason", "still listed")
    answer(either, phone.sees("Version 2", "Hold", "Approve\n"), "Approve", "Approved at")
    calls = [json.loads(line) for line in (ops / "calls").read_text().splitlines()]
    assert calls == [["no", "g1", "--why=$(no) {gate}"], ["yes", "g1"]]


def test_in_a_projects_topic_its_commands_need_no_name_and_its_gates_arrive(world):
    world.api.forums.add(1001)
    ops, notes = repository(world, "ops"), repository(world, "notes")
    write(ops / "queue/state.json", json.dumps({"phases": PHASES}))
    write(ops / "plan.txt", "of ops"), write(notes / "plan.txt", "of notes")
    program(ops / ".git/hooks/post-commit", 'open("queue/state.json", "w").write("{}")')
    world.config.write_text(
        '[[projects.custom]]\nfolder = "~/ops"\nstate = ["cat", "queue/state.json"]\nwatch = ["queue"]\n'
        f"answers.approve.argv = {json.dumps([*GIT, 'commit', '--allow-empty', '-m', '{gate}'])}\n"
    )
    follow(world, ops), follow(world, notes)
    with world.api.changed:
        there = world.phone.at(1001, world.api.add_topic(1001, "Operations"))
    there.write("/bind ops")
    there.tap(there.sees("Bound to the project ops"), "State")
    there.sees("ops · 0 of 1 done")
    there.write("/send plan.txt")
    assert there.sees("ops · plan.txt").file == b"of ops"
    there.write("/send notes plan.txt")
    assert there.sees("notes · plan.txt").file == b"of notes"
    there.write("/diff")
    there.sees("ops · 2 files changed")
    world.phone.write("/state")
    assert world.phone.sees("Which project?").thread is None

    # The file that `cat` is given is data, so this is no change of code. git's hook closes the gate.
    write(ops / "queue/state.json", json.dumps({"gates": [{"id": "g1", "title": "ship?"}]}))
    card = there.sees("ship?", "Approve")
    there.tap(card, "Approve")
    assert "still listed" not in there.sees("Approved at", on=card).text


def test_a_broken_or_slow_project_shows_as_such_and_delays_no_other(world):
    phone, slow = world.phone, custom(world, "slow", {})
    write(slow / "slow", "")
    for folder in (slow, custom(world, "broken", {"gates": [{"id": "--all", "title": ""}]})):
        follow(world, folder)
    notes = repository(world, "notes")
    follow(world, notes)
    write(notes / "todo.md", "x")
    commit(world, notes, "Plan the week")
    assert phone.sees("commit: Plan the week").silent
    phone.write("/state slow")
    phone.write("/state notes")
    state = phone.sees("notes · on main", "1 changed", "?? todo.md", "Plan the week", "New agent", "Diff")
    assert not any("slow to answer" in text for text in world.bot_texts())
    phone.tap(state, "Events")
    phone.sees("latest events", "Start", "Plan the week")
    late = phone.sees("slow to answer")
    phone.write("/projects")
    phone.sees("slow · ⚠ slow to answer", "broken · ⚠ Its state command breaks the contract at gates.0.id")
    (slow / "slow").unlink()
    phone.until(lambda: "slow to answer" not in world.api.bubbles[late.id].text, "the correction")
    phone.write("/flip notes 1 done")
    phone.sees("has no /flip")


def test_a_slow_reading_that_ends_in_failure_corrects_its_page(world):
    folder = custom(world, "slow", {"gates": [{"id": "--all", "title": ""}]})
    write(folder / "slow", "")
    follow(world, folder)
    world.phone.write("/state slow")
    page = world.phone.sees("slow to answer")
    (folder / "slow").unlink()
    assert "slow to answer" not in world.phone.sees("breaks the contract", on=page).text


STEPS = st.lists(
    st.tuples(st.sampled_from(["add", "half", "empty", "trim", "cut", "replace"]), st.integers(1, 70))
)


@settings(max_examples=60)
@given(STEPS)
def test_every_line_of_a_log_is_read_once_whatever_happens_to_the_file(steps):
    with tempfile.TemporaryDirectory() as folder:
        path, cursor, written, read, lines = Path(folder, "log"), Cursor(), [], [], []
        for step, count in steps:
            kept = {"empty": [], "replace": [], "trim": lines[count:], "cut": lines[: -(count % 5 + 1)]}
            new = [f"event {len(written) + number}\n".encode() for number in range(count * (step != "empty"))]
            lines, written = kept.get(step, lines) + new, written + new
            path.write_bytes(b"".join(lines) + b"event" * (step == "half"))
            found, cursor = advance(path, cursor)
            read += found
        assert read == written


def test_a_whole_object_needs_no_line_end_and_is_read_once(tmp_path):
    cursor, read = Cursor(), []
    for text in ['{"a": {}', '{"a": {}}', '{"a": {}}\n{"b": 1}', '{"a": {}}\n{"b": 1}\n']:
        found, cursor = advance(write(tmp_path / "log", text), cursor)
        read.append(found)
    assert read == [[], [b'{"a": {}}'], [b'{"b": 1}'], []]


def test_a_burst_of_events_grows_one_message_and_a_refusal_gets_its_own(bare):
    bare.boot().pair()
    bare.kill()
    store = bare.store()
    chat = Chat(Home.inside(bare.chat_home), store, Outbox(store), None, None)
    for text, ring in [("one", False), ("two", False), ("refused", True), ("three", False)]:
        notices.tell(chat, Notice(who="shop", project="shop", text=text, ring=ring))
    bare.boot()
    assert bare.phone.sees("shop\none\ntwo\nthree").silent
    assert not bare.phone.sees("shop\nrefused").silent
    assert sum("one" in text for text in bare.bot_texts() if text.startswith("shop")) == 1
