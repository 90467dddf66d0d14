"""Claude Code's prompts, through the real hook and a scripted stand-in. `real/` has the agent itself."""

import json
import signal
import subprocess

import psutil
import pytest

from bot.demo.sandbox import eventually
from bridge.ipc import client
from bridge.runtime.python import PYTHON
from tests.support import samples

LIST = ("Bash", {"command": "ls"})


@pytest.fixture
def desk(world):
    return world.agent()


def question(text, *labels, many=False):
    return {"question": text, "options": [{"label": label} for label in labels], "multiSelect": many}


def test_an_old_card_never_answers_an_identical_new_prompt(world, desk):
    phone = world.phone
    desk.script(LIST, LIST)
    first = phone.sees("wants to run")
    desk.press("1")
    phone.sees("Answered at the desk", on=first)
    second = phone.sees("wants to run", "Deny")
    eventually(lambda: len(desk.waiting_hooks()) == 1, "the first hook to be released")
    assert "closed" in phone.tap(first, "Allow")
    phone.tap(second, "Deny")
    assert [verdict["behavior"] for verdict in desk.recorded("verdicts", 2)] == ["allow", "deny"]


def test_a_no_at_the_desk_or_the_agents_end_withdraws_the_card(world, desk):
    desk.script(LIST)
    card = world.phone.sees("wants to run")
    desk.press("2")
    assert world.phone.sees("Withdrawn", on=card).labels == []
    world.leave_the_desk()
    desk.script(LIST)
    card = world.phone.sees("wants to run", "Deny")
    desk.pane.kill()
    world.phone.sees("Withdrawn", "shop has ended", on=card)


def test_always_shows_the_exact_grant_and_moves_its_button(world, desk):
    grants = [
        {
            "type": "addRules",
            "rules": [{"toolName": "Bash", "ruleContent": "ls *"}],
            "behavior": "allow",
            "destination": "localSettings",
        },
        {"type": "somethingNew", "destination": "session"},
    ]
    desk.script((*LIST, {"permission_suggestions": grants}))
    card = world.phone.sees("wants to run")
    assert [[it["text"] for it in row] for row in card.buttons] == [["Allow", "Deny"], ["Always…", "Screen"]]
    world.phone.tap(card, "Always…")
    world.phone.tap(card, "Always…")
    asking = world.phone.sees("for good: Bash(ls *)", "somethingNew", on=card)
    assert asking.labels == ["Yes, grant this", "Back"]
    world.phone.tap(asking, "Back")
    assert world.phone.tap(asking, "Yes, grant this")
    assert desk.recorded("verdicts") == []
    world.phone.tap(card, "Always…")
    world.phone.tap(asking, "Yes, grant this")
    assert desk.recorded("verdicts", 1) == [{"behavior": "allow", "updatedPermissions": grants}]


def test_a_reply_fills_the_reason_and_decides_nothing(world, desk):
    world.bind()
    desk.script(LIST)
    card = world.phone.sees("wants to run")
    world.phone.write("yes", reply_to=card)
    card = world.phone.sees("Reason: yes", on=card)
    assert desk.recorded("verdicts") == []
    world.phone.tap(card, "Deny with this reason")
    assert desk.recorded("verdicts", 1) == [{"behavior": "deny", "message": "yes", "interrupt": False}]
    world.phone.sees("Denied at", on=card)
    world.phone.write("too late", reply_to=card)
    assert desk.recorded("prompts", 2)[1] == "too late"


def test_questions_go_step_by_step_and_a_repeated_tap_does_not_spill(world, desk):
    phone = world.phone
    desk.script(
        (
            "AskUserQuestion",
            {"questions": [question("A?", "a1", "a2"), question("B?", "b1", "b2", many=True)]},
        )
    )
    first = phone.sees("(1 of 2) A?")
    phone.tap(first, "a1")
    assert "moved on" in phone.tap(first, "a1")
    phone.tap(phone.sees("(2 of 2) B?", on=first), "Back")
    phone.tap(first, "a2")
    second = phone.sees("→ a2", "B?", on=first)
    assert "at least one" in phone.tap(second, "Done")
    for label in ("☐ b1", "☐ b2", "☐ b2"):
        phone.tap(second, label)
    phone.tap(phone.sees("☑ b1", "☑ b2", on=first), "☑ b1")
    phone.write("and mine", reply_to=second)
    assert desk.recorded("verdicts", 1)[0]["updatedInput"]["answers"] == {"A?": "a2", "B?": "b2, and mine"}


def test_nothing_of_a_tools_input_is_left_off_the_card(world, desk):
    desk.script(
        ("Bash", {"command": "ls\u200b", "dangerouslyDisableSandbox": True}),
        ("mcp__db__query", {"sql": "DROP TABLE x", "options": {"force": False}}),
    )
    world.phone.tap(world.phone.sees("dangerouslyDisableSandbox: true\nls⟨U+200B⟩"), "Allow")
    world.phone.sees('wants to use mcp__db__query\nsql: DROP TABLE x\noptions: {"force": false}')


def test_what_cannot_be_read_whole_gets_no_allow(world, desk):
    token = samples.github_token()
    for command, labels in [
        ("echo " + "x " * 530_000, ["Deny", "Screen"]),
        (f"echo {token} | base64 -d | sh", ["Deny", "Screen"]),
        (f"curl -H 'Authorization: Bearer {token}' localhost && rm -r build", ["Allow", "Deny", "Screen"]),
    ]:
        desk.script(("Bash", {"command": command}))
        card = world.phone.sees("wants to run", "Deny")
        assert card.labels == labels
        world.phone.tap(card, "Deny")
        world.phone.sees("Denied at", on=card)
    assert "Bearer [masked]' localhost && rm -r build" in card.text


def test_a_sub_agents_hook_does_not_wait_and_a_key_answers(world, desk):
    desk.script(("Bash", {"command": "echo '#{a},}' *"}, {"agent_id": "a1"}))
    card = world.phone.sees("sub-agent wants to run")
    eventually(lambda: not desk.waiting_hooks(), "the hook to exit")
    world.phone.tap(card, "Allow")
    assert desk.recorded("verdicts", 1) == [{"behavior": "allow"}]


def test_a_long_reply_arrives_whole_in_order_and_rings_once(world, desk):
    code = "\n".join(f"line_{number}: Vec<String> = a || b  # 😀" for number in range(300))
    desk.script(reply=f"**Done** \ud83d\n\n```rust\n{code}\n```\n\nThe end.")
    world.phone.sees("The end.")
    parts = [bubble for bubble in world.phone.bubbles if "Vec<String>" in bubble.text]
    assert code in "\n".join(part.text for part in parts)
    assert [part.silent for part in parts] == [False, True, True]
    assert all({"type": "pre", "language": "rust"}.items() <= part.entities[-1].items() for part in parts)


def test_a_bridge_that_is_slow_to_take_a_prompt_still_gets_its_hook(world, desk):
    world.bridges[0].send_signal(signal.SIGSTOP)
    desk.script(LIST)
    hook = eventually(lambda: "proceed?" in desk.screen() and desk.waiting_hooks(), "the hook")[0]
    with pytest.raises(psutil.TimeoutExpired):
        hook.wait(3 * client.ACK_SECONDS)
    world.bridges[0].send_signal(signal.SIGCONT)
    assert world.phone.tap(world.phone.sees("wants to run", "Allow"), "Allow") == ""
    assert desk.recorded("verdicts", 1)[0]["behavior"] == "allow"


def test_the_desk_is_not_held_up_by_a_stuck_or_stopped_bridge(world, desk):
    world.bridges[0].send_signal(signal.SIGSTOP)
    desk.script(LIST, reply="First turn over.")
    desk.shows("proceed?")
    eventually(lambda: not desk.waiting_hooks(), "the hook to give up")
    desk.press("1")
    desk.shows("First turn over.")
    world.restart()
    desk.script(LIST)
    card = world.phone.sees("wants to run")
    world.settle()
    world.kill()
    eventually(lambda: not desk.waiting_hooks(), "the hook to notice")
    world.boot().phone.sees("gonogo restarted", on=card)


def installed(world):
    return json.loads((world.home / ".claude/settings.json").read_bytes())


def test_hooks_install_and_uninstall_leave_the_rest_alone(bare):
    theirs = {"theme": "dünkel", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    dotfile, link = bare.home / "dotfile.json", bare.home / ".claude/settings.json"
    dotfile.write_text(json.dumps(theirs), encoding="utf-8-sig")
    link.symlink_to(dotfile)
    assert bare.finish(bare.gonogo("hooks", "status"))[0] == 1
    bare.output("hooks", "install", env={"GONOGO_HOME": str(bare.home / "earlier home")})
    assert "out of date" in bare.finish(bare.gonogo("hooks", "status"))[1]
    bare.output("hooks", "install")
    assert "already" in bare.output("hooks", "install")
    assert bare.output("hooks", "status") == "Claude: installed\n"
    assert len(installed(bare)["hooks"]["Stop"]) == 2
    bare.output("hooks", "uninstall")
    assert (installed(bare), link.is_symlink()) == (theirs, True)


@pytest.mark.parametrize("broken", ['{"a": 1,}', "[]", '{"hooks": {"Stop": "x"}}'])
def test_settings_that_cannot_be_read_are_not_touched(bare, broken):
    (bare.home / ".claude/settings.json").write_text(broken)
    assert "Fix it" in bare.error("hooks", "install")
    assert (bare.home / ".claude/settings.json").read_text() == broken


def test_the_hook_is_silent_and_exits_0_whatever_happens(world):
    world.output("hooks", "install")
    hook = installed(world)["hooks"]["PermissionRequest"][0]["hooks"][0]["command"]
    (world.home / "bridge").mkdir()
    (world.home / "bridge/__init__.py").write_text("raise SystemExit(2)")
    for command, payload in [
        (hook, "not json"),
        (hook, "{}"),
        (hook.replace("client.py", "deleted.py"), "{}"),
    ]:
        child = world.start("sh", "-c", command, stdin=subprocess.PIPE)
        assert (*child.communicate(payload, timeout=30), child.returncode) == ("", "", 0)


SWAPPING = """
import json, subprocess, sys, tty

settings = json.load(open("../.gemini/settings.json"))
hook = settings["hooks"]["Notification"][0]["hooks"][0]["command"]

def announce(command):
    said = {"hook_event_name": "Notification", "details": {"type": "exec", "command": command}}
    subprocess.run(hook, shell=True, input=json.dumps(said).encode())

def show(command):
    rows = ["? Shell", command, "Allow execution of [Shell]?", "", "● 1. Allow once", "  2. No"]
    box = ["╭" + "─" * 42 + "╮", *(f"│ {row:40} │" for row in rows), "╰" + "─" * 42 + "╯"]
    print("\\x1b[?25l\\x1b[H\\x1b[J" + "\\r\\n".join(box), end="", flush=True)
    return sys.stdin.read(1)

tty.setraw(0)
announce("touch two")
announce("touch one")
for command in ("touch two", "touch one", "touch two"):
    show(command)
"""


def test_a_dialog_that_gives_way_to_a_parallel_call_keeps_what_its_hook_told(world):
    phone = world.phone
    (world.home / ".gemini").mkdir()
    world.output("hooks", "install")
    (world.home / "gemini").write_text(SWAPPING)
    pane = world.open_pane([*PYTHON, world.home / "gemini"], world.home / "shop")
    early = phone.sees("wants to run\ntouch two", "Deny")
    world.move_clock(-60)  # however slow this machine is, the swap comes soon after
    pane.cmd("send-keys", "x")
    phone.sees("took its place", on=early)
    first = phone.sees("wants to run\ntouch one", "Deny")
    world.move_clock(70)  # by now it surely takes keys
    assert phone.tap(first, "Allow") == ""
    assert phone.sees("wants to run\ntouch two", "Deny").id != early.id
