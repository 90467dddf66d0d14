import json
import signal

import pytest

from tests.support import samples
from tests.support.shell import open_shell


@pytest.mark.parametrize("arguments", [["gate", "x", "--", "touch", "ran"], ["ask", "x"], ["notify", "x"]])
def test_with_no_bridge_nothing_passes(bare, arguments):
    assert "gonogo run" in bare.error(*arguments)
    assert not (bare.home / "ran").exists()


def test_a_gate_does_not_pass_with_the_bridge_stuck_or_dead(world):
    stuck = world.gonogo("gate", "Stuck?", "--timeout", "3")
    world.phone.sees("Stuck?")
    world.bridges[0].send_signal(signal.SIGSTOP)
    assert world.finish(stuck)[0] == 20
    world.restart()
    dead = world.gonogo("gate", "Dead?", "--timeout", "3")
    world.phone.sees("Dead?")
    world.kill()
    assert world.finish(dead)[0] == 1
    assert world.finish(world.gonogo("status", "--json"))[:2] == (1, '{"running": false}\n')


def test_mistakes_on_the_command_line_exit_1(world):
    assert "quotes" in world.error("gate", "Ship", "it?")
    assert "empty" in world.error("gate", " ")
    assert "no-such-program" in world.error("gate", "Go?", "--", "no-such-program")
    assert "too many to read" in world.error("ask", "x" * 30_000)
    assert world.finish(world.gonogo("gate", "Go?", "--timeout", "soon"))[0] == 1
    assert len(world.bot_texts()) == 1


def test_ask_takes_free_text_by_reply_or_from_a_plain_message(world):
    phone = world.phone
    script = world.gonogo("ask", "Release name?")
    phone.write("Ünï <b> `x`\nsecond line", reply_to=phone.sees("Release name?", "Reply to this message"))
    assert world.finish(script)[:2] == (0, "Ünï <b> `x`\nsecond line\n")
    phone.sees("Answered at")
    script = world.gonogo("ask", "Version?")
    phone.sees("Version?")
    phone.write("1.2")
    assert world.finish(script)[:2] == (0, "1.2\n")


def test_a_plain_message_answers_no_script_while_it_could_be_meant_for_another(world):
    phone = world.phone
    scripts = [world.gonogo("ask", "Version?"), world.gonogo("gate", "Ship?")]
    phone.sees("Version?"), phone.sees("Ship?")
    phone.write("1.2")
    phone.tap(phone.sees("Held"), "Discard")
    scripts.pop().kill()
    phone.sees("stopped waiting")
    desk = world.agent()
    world.bind()
    world.deliver("1.3")
    assert desk.recorded("prompts", 1) == ["1.3"]
    assert scripts[0].poll() is None


def test_a_reason_reaches_the_script_and_a_failure_shows_its_last_lines(world):
    phone, secret = world.phone, samples.github_token()
    script = world.gonogo("gate", "Ship it?")
    phone.write("not on a Friday", reply_to=(card := phone.sees("Ship it?")))
    phone.tap(phone.sees("Reject with this reason", on=card), "Reject with this reason")
    assert world.finish(script) == (10, "", "gonogo: Rejected.\nnot on a Friday\n")

    (world.home / "token").write_text(secret)
    steps = "seq 20000; printf '1%%\\r100%%\\n'; cat token; echo; sleep 0.2; echo no route >&2; exit 3"
    script = world.gonogo("gate", "Deploy?", "--", "sh", "-c", steps)
    phone.tap(card := phone.sees("Deploy?"), "Approve")
    status, out, err = world.finish(script)
    assert (status, out.split()[:-3], err) == (3, [str(n) for n in range(1, 20001)], "no route\n")
    assert secret in out
    text = phone.sees("Exit status 3", "20000\n100%\n[masked]\nno route", on=card).text
    assert "19900" not in text


@pytest.mark.parametrize(("output", "status"), [(">/dev/full", 1), (">&-", 4)])
def test_output_that_goes_nowhere_is_no_success(world, output, status):
    script = world.start("sh", "-c", f"gonogo gate Dump? -- sh -c 'echo taken; exit {status & 4}' {output}")
    world.phone.tap(card := world.phone.sees("Dump?"), "Approve")
    assert world.finish(script)[0] == status
    world.phone.sees(f"Exit status {status}", on=card)


def test_a_gates_command_keeps_its_terminal_and_what_it_leaves_running(world):
    (world.home / "job.py").write_text(
        "import curses, os, subprocess, sys\n"
        "key = curses.wrapper(lambda screen: screen.addstr('press a key') or screen.getkey())\n"
        "subprocess.Popen(['sh', '-c', 'until [ -e go ]; do sleep 0.05; done; echo still here'])\n"
        "sys.exit(f'got {key}, {os.get_terminal_size().columns} wide, {os.isatty(2)}')\n"
    )
    desk = open_shell(world, "bash", "--norc")
    desk.enter("cd; gonogo gate 'Run it?' -- python job.py; echo status $?")
    world.phone.tap(card := world.phone.sees("Run it?"), "Approve")
    desk.shows("press a key")
    desk.press("k")
    desk.shows("got k, 200 wide, True\nstatus 1")
    world.phone.sees("got k, 200 wide", on=card)
    (world.home / "go").touch()
    desk.shows("still here")

    desk.enter("clear; gonogo gate 'Page it?' -- sh -c 'seq 500 | more'; echo paged $?")
    world.phone.tap(world.phone.sees("Page it?"), "Approve")
    desk.shows("--More--")
    desk.press("q")
    desk.shows("paged 0")


def test_ask_with_options_prints_only_an_option(world):
    secret = samples.github_token()
    script = world.gonogo("ask", "Which?", "--option", "plain", "--option", secret)
    card = world.phone.sees("Which?")
    world.phone.write("another", reply_to=card)
    world.phone.sees("Reject with this reason", on=card)
    world.phone.tap(card, "[masked]")
    assert world.finish(script)[:2] == (0, f"{secret}\n")
    script = world.gonogo("ask", "Again?", "--option", "a")
    world.phone.tap(world.phone.sees("Again?"), "Reject")
    assert world.finish(script)[:2] == (10, "")


def test_notify_sends_text_as_written_and_checks_a_file(world):
    world.output("notify", "bad_key [a*b <x> \udcff")
    assert not world.phone.sees("bad_key [a*b <x>").silent
    content = bytes(range(256)) * 100
    (world.home / "report.bin").write_bytes(content)
    world.output("notify", "The report", "--file", "report.bin")
    document = world.phone.until(lambda: [it for it in world.phone.bubbles if it.file], "the file")[0]
    assert (document.file_name, document.file) == ("report.bin", content)
    (world.home / "build.log").write_text(f"ok\nusing {samples.github_token()}\n")
    (world.home / ".env").write_text("A=1\n")
    assert "line 2" in world.error("notify", "Log", "--file", "build.log")
    assert "named like" in world.error("notify", "Env", "--file", ".env")
    assert "regular file" in world.error("notify", "Zeros", "--file", "/dev/zero")
    (world.home / "empty.log").touch()
    assert "Only the text" in world.error("notify", "The backup failed", "--file", "empty.log")
    for text, why in (
        ("Log", "line 2"),
        ("Env", "named like"),
        ("Zeros", "regular"),
        ("The backup failed", "empty"),
    ):
        assert not world.phone.sees(text, "left out", why).silent
    assert sum(bool(it.file) for it in world.phone.bubbles) == 1
    assert "options may have at most 50 items." in world.error("ask", "Which?", *["--option=x"] * 51)


@pytest.mark.parametrize(
    "command",
    [
        ["./ship.sh"],
        ["sh", "-e", "ship.sh"],
        ["env", "STAGE=prod", "./ship.sh"],
        ["timeout", "600", "bash", "-o", "pipefail", "ship.sh"],
        ["sh", "-c", "cd . && . ./ship.sh"],
    ],
)
def test_a_gate_does_not_run_a_script_that_changed_after_its_card(world, command):
    script = world.home / "ship.sh"
    script.write_text("#!/bin/sh\n")
    script.chmod(0o755)
    gate = world.gonogo("gate", "Ship?", "--", *command)
    card = world.phone.sees("Ship?")
    script.write_text("#!/bin/sh\ntouch ran\n")
    world.phone.tap(card, "Approve")
    world.phone.sees("changed after this card", "not run", on=card)
    assert (world.finish(gate)[0], (world.home / "ran").exists()) == (1, False)


def test_a_call_that_gave_up_on_a_paused_bridge_does_nothing_later(world):
    world.bridges[0].send_signal(signal.SIGSTOP)
    calls = [world.gonogo("notify", "Given up"), world.gonogo("gate", "Given up too?")]
    assert [world.finish(call)[0] for call in calls] == [1, 1]
    world.bridges[0].send_signal(signal.SIGCONT)
    world.output("notify", "Tried again")
    world.phone.sees("Tried again")
    assert not any("Given up" in text for text in world.bot_texts())


def test_the_socket_is_private_and_works_under_a_long_path(bare):
    bare.chat_home = bare.home / ("long" * 30)
    bare.env["GONOGO_HOME"] = str(bare.chat_home)
    bare.boot().pair()
    assert json.loads(bare.output("status", "--json"))["paired"]
    state = bare.chat_home / "state"
    assert [path.stat().st_mode & 0o077 for path in (state, state / "bridge.sock", state / "bot.db")] == [
        0
    ] * 3
