"""Set-ups that people have. Each row arranges one, and then checks what its owner would do."""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bot.demo.sandbox import eventually
from bridge.agents.kinds.claude import status
from tests.real import agents

ALL = ("claude", "codex", "gemini")


class Row(NamedTuple):
    agents: tuple[str, ...]
    run: Callable


ROWS = {}


def row(*names):
    def add(run):
        ROWS[run.__name__] = Row(names, run)
        return run

    return add


def round_trip(stage):
    """A message, a card, a stop before the model's first word, and a message after it."""
    stage.start()
    stage.bind()
    stage.talk()
    stage.allow()
    stage.phone.sees(f"{stage.head}\n", "Done:")
    stage.start_waiting()
    stage.stop()
    stage.talk("and again")
    stage.check_nothing_odd_was_said()


def as_installed(stage):
    """Less all that the other tests set to make agents ask."""
    if stage.name == "claude":
        path = stage.world.home / ".claude/settings.json"
        path.write_text(json.dumps({"hooks": json.loads(path.read_text())["hooks"]}))
    elif stage.name == "codex":
        stage.configure_codex(without=("approval_policy", "sandbox_mode"))


# Looks.


@row(*ALL)
def untouched_defaults(stage):
    as_installed(stage)
    if stage.name != "claude":
        round_trip(stage)
        return
    stage.start()
    stage.desk.shows("auto mode on")
    stage.bind()
    stage.world.deliver("do-shell touch unasked")
    stage.phone.sees(f"{stage.head}\n", "Done:")
    assert (stage.desk.folder / "unasked").exists()
    stage.check_nothing_odd_was_said()


def vim(stage):
    if stage.name == "claude":
        stage.edit(".claude.json", editorMode="vim")
    elif stage.name == "codex":
        stage.configure_codex("tui.vim_mode_default = true")
    else:
        stage.set(general={"vimMode": True})


@row(*ALL)
def vim_mode(stage):
    vim(stage)
    round_trip(stage)


@row(*ALL)
def no_colour_and_no_title(stage):
    stage.variables |= {"NO_COLOR": "1", "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1"}
    if stage.name == "codex":
        stage.configure_codex("tui.terminal_title = []")
    elif stage.name == "gemini":
        stage.set(ui={"hideWindowTitle": True})
    round_trip(stage)


@row(*ALL)
def the_other_screen_buffer(stage):
    stage.variables["CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN"] = "1"
    if stage.name == "codex":
        stage.arguments.append("--no-alt-screen")
    elif stage.name == "gemini":
        stage.set(ui={"useAlternateBuffer": True})
    round_trip(stage)


@row("claude")
def a_light_theme_and_the_terminal_s_own_cursor(stage):
    stage.edit(".claude.json", theme="light-ansi")
    stage.variables["CLAUDE_CODE_NATIVE_CURSOR"] = "1"
    round_trip(stage)


@row("claude")
def a_ticking_status_line_with_a_rule(stage):
    stage.set(statusLine={"type": "command", "command": "echo ──────; date +%s%N", "refreshInterval": 1})
    round_trip(stage)


@row("gemini")
def no_footer_and_no_shades(stage):
    stage.set(ui={"hideFooter": True, "useBackgroundColor": False, "showShortcutsHint": False})
    round_trip(stage)


@row("codex")
def no_status_line_in_a_narrow_pane(stage):
    stage.configure_codex("tui.status_line = []")
    stage.size = (44, 16)
    round_trip(stage)


@row("claude", "gemini")
def a_screen_reader(stage):
    stage.variables["CLAUDE_AX_SCREEN_READER"] = "1"
    stage.arguments += ["--screen-reader"] * (stage.name == "gemini")
    stage.ready = "mode on|Type your message"
    stage.start()
    stage.bind()
    if stage.has_protocol:
        stage.talk()
    else:
        stage.phone.write("hello")
        stage.phone.tap(stage.phone.sees("needs the desk", "Keys"), "Discard")
    stage.ask_at_the_desk_and_leave("do-shell touch read")
    stage.phone.sees("touch read" if stage.name == "claude" else "is blocked")


# Keys.


@row("claude")
def escape_is_unbound(stage):
    bindings = [{"context": "Chat", "bindings": {"escape": None}}]
    stage.edit(".claude/keybindings.json", bindings=bindings)
    stage.start()
    stage.bind()
    stage.start_waiting()
    stage.phone.write("/stop")
    stage.phone.sees("Interrupted" if stage.has_protocol else "whether it worked is unknown")


@row("claude")
def enter_makes_a_new_line(stage):
    bindings = [{"context": "Chat", "bindings": {"enter": "chat:newline", "meta+enter": "chat:submit"}}]
    stage.edit(".claude/keybindings.json", bindings=bindings)
    stage.start()
    stage.bind()
    if stage.has_protocol:
        stage.talk()
        return
    for text in ("one", "two"):  # the first does not jam the second
        stage.phone.write(text)
        stage.phone.sees("Not confirmed", "still has this in its input box", "Keys")
    assert "one" not in stage.desk.screen().split("❯")[-1]
    assert stage.model.prompts == []


# The box.


@row(*ALL)
def a_draft_of_several_lines(stage, cursor_keys=("Up",)):
    stage.start()
    stage.bind()
    stage.talk()
    stage.desk.paste("first thought\n\nand a longer second thought", enter=False)
    stage.desk.press(*cursor_keys)
    if stage.has_protocol:
        stage.talk("from the phone")
        stage.desk.shows("second thought")
        return
    stage.phone.write("from the phone")
    held = stage.phone.sees("has a draft", "first thought", "second thought")
    stage.phone.tap(held, "Clear and send")
    stage.phone.sees("Received 14 characters")
    assert stage.model.prompts[-1] == "from the phone"


@row(*ALL)
def a_draft_in_vim_s_normal_mode(stage):
    vim(stage)
    a_draft_of_several_lines(stage, ("Escape",))


@row("claude")
def a_long_prompt_that_a_stop_puts_back(stage):
    stage.start()
    stage.bind()
    stage.start_waiting("do-wait\n" + "\n".join(f"line {number} of many" for number in range(40)))
    stage.stop()
    stage.talk()
    assert stage.model.prompts[-1] == "hello"


@row(*ALL)
def a_pane_in_copy_mode_behind_script(stage):
    stage.wrapper = ["script", "-q", "/dev/null", "-c"]
    stage.start()
    stage.bind()
    stage.desk.pane.cmd("copy-mode")
    stage.allow()


# Other tools.


@row(*ALL)
def another_stop_hook_blocks_twice(stage):
    verdict = json.dumps({"decision": "block", "reason": "Run the tests too."})
    script = f"sleep 0.3; echo >> stops; [ $(wc -l < stops) -gt 2 ] || echo '{verdict}'"
    event = "AfterAgent" if stage.name == "gemini" else "Stop"
    stage.add_hook(event, script)
    if stage.name == "codex" and stage.has_protocol:  # the daemon runs only hooks that the desk has trusted
        stage.keeps_hooks, stage.ready = True, "Trust all"
    stage.start()
    if stage.name == "codex" and stage.has_protocol:
        stage.world.leave_the_desk()
        card = stage.phone.sees("Hooks need review")
        stage.phone.tap(card, "Trust all and continue…")
        stage.phone.tap(stage.phone.sees("Yes, grant this", on=card), "Yes, grant this")
    stage.bind()
    stage.world.deliver("hello")
    stage.phone.sees(f"{stage.head}\n", "Received 5 characters")
    assert (stage.desk.folder / "stops").read_text() == "\n" * 3
    stage.world.settle()
    assert sum("Received" in text for text in stage.world.bot_texts()) == 1


def add_the_till(stage):
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
    stage.edit(".claude.json", mcpServers={"till": server})
    stage.set(permissions={"allow": ["mcp__till"]})


@row("claude")
def an_mcp_server_s_form(stage):
    add_the_till(stage)
    stage.start()
    stage.bind()
    stage.world.deliver("do-order")
    stage.desk.shows("requests your input")
    fill_in_the_form(stage)


def fill_in_the_form(stage):
    phone = stage.phone
    card = phone.sees("till", "Your order?", "Size")
    phone.tap(card, "M")
    phone.write("2", reply_to=phone.sees("How many", "(2 of 3)", on=card))
    phone.tap(phone.sees("(3 of 3)", on=card), "Yes")
    phone.sees("Answered at", on=card)
    reply = phone.sees("Done:").text
    assert all(part in reply for part in ('"accept"', '"count": 2', '"size": "M"', '"wrap": true'))


@row("claude")
def a_form_with_the_hooks_of_an_earlier_release(stage):
    path = stage.world.home / ".claude/settings.json"
    settings = json.loads(path.read_text())
    for event in ("Elicitation", "ElicitationResult", "PermissionDenied"):
        del settings["hooks"][event]
    path.write_text(json.dumps(settings))
    assert "get no cards yet" in stage.world.output("hooks", "status")
    add_the_till(stage)
    stage.start()
    stage.bind()
    stage.world.deliver("do-order")
    stage.phone.sees("is blocked on this screen", "Esc")
    assert [one["state"] for one in stage.world.agents()] == ["waiting"]


@row("claude")
def the_sandbox_asks_about_a_local_port(stage):
    sandbox = {"enabled": True, "enableWeakerNestedSandbox": True, "failIfUnavailable": True}
    stage.set(sandbox=sandbox, permissions={"allow": ["Bash"]})
    stage.start()
    stage.bind()
    stage.world.deliver(f'do-shell curl -m 20 -sS --noproxy "" {stage.model.url}')
    card = stage.phone.sees("Allow all ports of 127.0.0.1", "Deny")
    stage.phone.tap(card, "For this session…")
    stage.phone.tap(stage.phone.sees("Yes, grant this", on=card), "Yes, grant this")
    stage.phone.sees("Allowed at", on=card)
    stage.desk.shows("Allowed for this session")


# Modes.


@row("claude")
def auto_mode_blocks_a_call(stage):
    as_installed(stage)
    stage.start()
    stage.bind()
    stage.world.deliver("do-risk")
    card = stage.phone.sees("Auto mode blocked", "touch risky", "Nobody asked for this.")
    stage.phone.sees("Done:")
    assert stage.phone.tap(card, "Switch to asking and try again") == ""
    stage.phone.sees("It is in Manual mode", on=card)
    assert not (stage.desk.folder / "risky").exists()
    stage.phone.tap(stage.phone.sees("Claude wants to run", "touch risky", "Allow"), "Allow")
    eventually((stage.desk.folder / "risky").exists, "the call")


@row("claude")
def auto_mode_blocks_a_call_and_works_on(stage):
    as_installed(stage)
    stage.model.waits_after_calls = 1
    stage.start()
    stage.bind()
    stage.world.deliver("do-risk")
    card = stage.phone.sees("Auto mode blocked")
    refusal = stage.phone.tap(card, "Switch to asking and try again")
    if not stage.has_protocol:
        assert "Tap again" in refusal
        stage.desk.shows("auto mode on")
        return
    stage.phone.sees("your next Allow", on=card)
    stage.desk.shows("auto mode on")
    stage.model.go_on.set()
    stage.phone.tap(stage.phone.sees("Claude wants to run", "touch risky", "Allow"), "Allow")
    stage.desk.shows("manual mode on")
    eventually((stage.desk.folder / "risky").exists, "the call")


@row("claude")
def a_plan_is_approved_into_auto_mode(stage):
    stage.arguments += ["--permission-mode", "plan"]
    stage.start()
    stage.bind()
    stage.world.deliver("do-plan")
    card = stage.phone.sees("has a plan")
    stage.phone.tap(card, "Approve, in auto mode…")
    stage.phone.tap(stage.phone.sees("approve its own commands", on=card), "Yes, grant this")
    stage.desk.shows("auto mode on")


@row(*ALL)
def a_folder_that_is_not_trusted_yet(stage):
    stage.model.folder = stage.world.home / "new/shop"
    stage.model.folder.mkdir(parents=True)
    stage.world.run("git", "init", "-q", stage.model.folder)
    stage.ready = "(?i)trust"
    stage.world.leave_the_desk()
    stage.start()
    assert "trust" in stage.phone.sees("asks").text.lower()


# Sessions.


@row("claude")
def a_named_session_s_sub_agent_asks(stage):
    stage.arguments += ["--name", "my job"]
    stage.start()
    stage.bind()
    stage.world.deliver("do-subagent")
    stage.phone.tap(stage.phone.sees("sub-agent wants to run", "Allow"), "Allow")
    eventually((stage.desk.folder / "build/ok").exists, "the command")


def park(stage):
    stage.start()
    stage.bind()
    stage.talk()
    stage.desk.press("Left")
    stage.desk.shows("moved to the background")
    sessions = stage.world.home / ".claude/sessions"
    eventually(
        lambda: any('"name":"hello"' in path.read_text() for path in sessions.glob("*.json")), "its worker"
    )
    eventually(lambda: is_off_screen(stage), "its status to say so")


def is_off_screen(stage):
    """By Claude's status files, which trail its screen."""
    folder = stage.world.home / ".claude"
    pids = (int(path.stem) for path in folder.glob("sessions/*.json"))
    return any(status.read(folder, pid, "").is_off_screen for pid in pids)


@row("claude")
def a_session_is_moved_to_the_background_and_shown_again(stage):
    park(stage)
    stage.desk.press("Escape")
    stage.desk.shows("mode on")
    eventually(lambda: not is_off_screen(stage), "its status to follow")
    stage.talk("still there?")
    stage.allow()
    stage.phone.sees("Done:")
    stage.start_waiting()
    stage.stop()
    stage.check_nothing_odd_was_said()


@row("claude")
def a_task_is_started_from_the_list_of_sessions(stage):
    park(stage)
    stage.ask_at_the_desk_and_leave("do-shell touch other")
    stage.phone.tap(stage.phone.sees("shop-2 · Claude wants to run", "touch other", "Allow"), "Allow")
    eventually((stage.desk.folder / "other").exists, "the command")
    assert [one["name"] for one in stage.world.agents()] == ["shop", "shop-2"]
    if stage.has_protocol:
        eventually(lambda: "mod" in stage.world.agents()[0]["reach"], "its worker's mod")
        stage.talk("to the first")
    else:
        stage.phone.write("to the first")
        stage.phone.sees("its terminal shows something else", "Keys")


@row("claude")
def hooks_are_switched_off(stage):
    stage.set(disableAllHooks=True)
    stage.start()
    stage.bind(is_reached=False)
    stage.allow()
    stage.phone.sees("now shows")
    assert "does not run them" in stage.world.agents()[0]["advice"]


def move_the_config_folder(stage):
    """Returns the setting that names it."""
    home = stage.world.home
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "gemini": "GEMINI_CLI_HOME"}[stage.name]
    folder = home / ("work/.gemini" if stage.name == "gemini" else "work")
    if stage.name == "codex" and stage.has_protocol:
        agents.use_the_daemon(stage.world)
    left_out = shutil.ignore_patterns(*["skills"] * (not stage.has_protocol))
    shutil.copytree(home / f".{stage.name}", folder, ignore=left_out)
    shutil.copy(home / ".claude.json", folder)
    stage.variables[variable] = str(home / "work")
    return {variable: str(home / "work")}


@row(*ALL)
def a_config_folder_with_no_hooks(stage):
    setting = move_the_config_folder(stage)
    stage.world.output("hooks", "uninstall", env=setting)
    stage.start()
    stage.bind(is_reached=stage.name == "codex")
    _, report, _ = stage.world.finish(stage.world.gonogo("doctor"))
    assert f"Run `{next(iter(setting))}=~/work gonogo hooks install`" in report
    stage.allow()


@row(*ALL)
def a_session_in_a_config_folder_of_its_own_is_resumed(stage):
    move_the_config_folder(stage)
    stage.start()
    stage.bind()
    stage.talk("remember this")
    (stage.world.home / "work/hooks.json").unlink(missing_ok=True)  # Codex would first ask to trust them
    stage.desk.pane.kill()
    stage.phone.tap(stage.phone.sees("has ended", "Resume"), "Resume")
    stage.phone.tap(stage.phone.sees("shop · resume", "Approve"), "Approve")
    stage.phone.sees("runs in ~/shop")
    pane = stage.world.panes()[-1]
    assert pane.window_name == "shop"
    eventually(lambda: "Received 13" in "".join(pane.capture_pane()), "the old session")


@row("claude")
def the_desk_pastes_while_a_turn_is_stopped(stage):
    stage.start()
    stage.bind()
    stage.start_waiting()
    stage.desk._put("line\n" * 40)
    stage.desk.shows("[Pasted text")
    stage.stop()
    stage.phone.write("hello")
    stage.phone.sees("Received 5" if stage.has_protocol else "Clear and send")
    stage.desk.shows("[Pasted text")


@row(*ALL)
def another_hook_refuses_the_prompt(stage):
    event = "BeforeAgent" if stage.name == "gemini" else "UserPromptSubmit"
    stage.add_hook(event, "echo No secrets please >&2; exit 2")
    stage.start()
    stage.bind()
    stage.phone.write("hello")
    if stage.name == "codex" and stage.has_protocol:  # its daemon runs no hook that is not trusted
        stage.phone.sees("Received 5")
    else:
        stage.phone.sees("No secrets please" if stage.has_protocol else "now shows")


@row("claude")
def a_panel_is_left_open(stage):
    stage.start()
    stage.bind()
    stage.world.deliver("/config")
    stage.phone.sees("shop · Claude", "Esc")
    stage.phone.write("hello")
    stage.phone.sees("waits for a key at its terminal", "Keys")


@row("claude")
def the_warning_about_bypassing_permissions(stage):
    stage.arguments.append("--dangerously-skip-permissions")
    stage.variables["IS_SANDBOX"] = "1"
    stage.ready = "I accept"
    stage.world.leave_the_desk()
    stage.start()
    assert "Yes, I accept…" in stage.phone.sees("Bypass Permissions").labels


@row("claude")
def a_stop_starts_what_was_queued(stage):
    stage.start()
    stage.bind()
    stage.start_waiting()
    stage.desk.paste("do-wait some more")
    stage.desk.shows("queued messages")
    stage.stop()
    if stage.has_protocol:
        stage.phone.sees("at work again")
    else:  # its key mostly puts the queue back into the box, and at times starts it

        def has_settled():
            is_told = any("at work again" in text for text in stage.world.bot_texts())
            return is_told or [one["state"] for one in stage.world.agents()] == ["idle"]

        eventually(has_settled, "the stop")
