"""`setup`, `service` and `doctor`."""

import json
import plistlib
import re
import signal
import stat

import pytest

from bot.demo import project
from bot.demo.sandbox import eventually
from bot.telegram.api import BAD_TOKEN
from tests.support import manager
from tests.support.shell import open_shell
from tests.support.world import HERE, Desk

QUIET = ("--yes", "--no-pair", "--no-service")


@pytest.fixture
def bare(bare):
    """No test may reach the machine's own systemd."""
    manager.put_on_path(bare, "systemctl", "loginctl")
    yield bare
    if bridge := manager.running(bare.home / "manager.pid"):
        bridge.kill()


def findings(world, **options):
    status, out, _ = world.finish(world.gonogo("doctor", "--json", **options))
    assert world.api.token not in out
    assert str(world.home) not in out
    report = json.loads(out)
    assert status == (0 if report["ok"] else 1)
    return {it["check"]: it["words"] for it in report["findings"] if it["level"] == "FAIL"}


def test_setup_leads_from_an_empty_home_to_the_first_approval(bare):
    del bare.env["GONOGO_HOME"]
    (bare.home / ".claude/settings.json").write_text('{"theme": "dark"}')
    project.create(bare, bare.home / "shop")
    agent = Desk(
        bare,
        bare.open_pane(bare.agent_command((HERE / "agent.py").read_text()), bare.home / "shop"),
        bare.home / "shop",
    )
    agent.shows("❯")
    desk = open_shell(bare, "sh")
    desk.enter("gonogo setup; echo exit $?")

    def answer(question, keys=""):
        eventually(
            lambda: question in desk.screen().rstrip().rpartition("\n")[2], f"{question}\n{desk.screen()}"
        )
        desk.press(keys, "Enter")

    answer("Paste the token", "123:wrong")
    desk.shows("refused the bot token")
    answer("Paste the token", f"Use this token: {bare.api.token}")
    answer("Add them?")
    answer("Follow it?", "y")
    answer("continue shop's runs?")
    desk.shows("Waiting…")
    assert "█" in desk.screen()
    bare.phone.write("/start " + re.search(r"gonogo_demo_bot\?start=(\S+)", desk.screen())[1])
    answer("Install it?")
    answer("Switch lingering on")
    card = bare.phone.sees("Tap Approve")
    bare.phone.tap(card, "Approve")
    desk.shows("exit 0")
    bare.phone.sees("Approved at", on=card)
    assert "wrong" not in desk.screen()
    assert (bare.home / "manager.linger").exists()
    assert json.loads((bare.home / ".claude/settings.json").read_text())["theme"] == "dark"

    def holds_the_token(path):
        try:
            return path.is_file() and not path.is_symlink() and bare.api.token.encode() in path.read_bytes()
        except FileNotFoundError:  # the running bridge has removed it
            return False

    holders = list(filter(holds_the_token, bare.home.rglob("*")))
    assert holders == [bare.home / ".local/state/gonogo/bot.json"]
    assert stat.S_IMODE(holders[0].stat().st_mode) == 0o600
    assert bare.api.token not in desk.screen()

    agent.wake("build it")
    bare.phone.tap(bare.phone.sees("wants to run"), "Allow")
    agent.shows("The build is done")
    assert "Project  shop" in bare.output("status")
    assert findings(bare) == {}

    # A second run repairs what is missing, and leaves the rest.
    service = manager.running(bare.home / "manager.pid")
    (bare.home / ".claude/settings.json").unlink()
    (bare.home / "shop/.githooks/dw").write_text("changed")
    found = findings(bare)
    assert "gonogo hooks install" in found["hooks"]
    assert "paused" in found["projects"]
    assert "Paired with Owner" in bare.output("setup", "--hooks", "--no-card")
    assert "# gonogo" in (bare.home / ".claude/settings.json").read_text()
    assert manager.running(bare.home / "manager.pid") == service

    assert "Removed" in bare.output("service", "uninstall")
    assert not list((bare.home / ".config/systemd/user").iterdir())
    assert not manager.running(bare.home / "manager.pid")
    agent.enter("still here")
    agent.shows("I got 10 characters")


def test_setup_with_no_terminal_takes_flags_and_changes_nothing_unasked(bare):
    file, stored = bare.home / "token.txt", bare.home / "gonogo/state/bot.json"
    file.write_text(f'\ufeffGONOGO_BOT_TOKEN="{bare.api.token}"\r\n')
    assert "--token-file" in bare.error("setup")
    bare.api.webhook = "https://example.org/secret"
    assert "--delete-webhook" in bare.error("setup", "--token-file", file, *QUIET)
    assert bare.api.webhook
    assert not stored.exists()
    assert "--no-hooks" in bare.error("setup", "--token-file", file, "--delete-webhook")
    assert not bare.api.webhook
    assert not (bare.home / ".claude/settings.json").exists()
    assert "refused" in bare.error("setup", *QUIET, env={"GONOGO_BOT_TOKEN": "123:wrong"})
    assert bare.api.token in stored.read_text()

    (bare.home / ".codex").mkdir()
    bare.run("git", "init", "-q", "plain")
    Desk(bare, bare.open_pane(bare.agent_command(), bare.home / "plain"), None).shows("❯")
    said = bare.output("setup", *QUIET)
    assert "Added plain" in said
    assert "Trust all" in said
    assert "Trust all" in findings(bare)["hooks"]

    waiting = bare.gonogo("setup", "--yes")
    while "Waiting" not in (line := waiting.stdout.readline()):
        assert line
    waiting.send_signal(signal.SIGINT)
    assert bare.finish(waiting)[0] == 130
    assert not (bare.home / "gonogo/state/bridge.sock").exists()


def test_another_bot_needs_a_new_pairing(world):
    world.output("setup", *QUIET, "--no-card", token=True)
    world.api.token = "777:another"
    world.kill()
    assert "No phone is paired yet" in world.output("setup", *QUIET, token=True)


def test_the_launchd_agent_runs_the_bridge_from_an_awkward_folder(bare):
    (bare.home / "managers").rename(bare.home / "unused")
    manager.put_on_path(bare, "launchctl")
    bare.env["GONOGO_HOME"] = str(bare.home / "Application Support/<a> & $b")
    wrong = {"GONOGO_BOT_TOKEN": "123:wrong"}
    assert "refused" in bare.error("service", "install", env=wrong)
    bare.output("service", "install", token=True)
    assert "differs" in bare.error("service", "install", env=wrong)
    first = manager.running(bare.home / "manager.pid")
    bare.output("service", "install")
    assert manager.running(bare.home / "manager.pid") not in (first, None)
    text = (bare.home / "Library/LaunchAgents/gonogo.plist").read_bytes()
    agent = plistlib.loads(text)
    assert (agent["KeepAlive"], agent["AbandonProcessGroup"]) == ({"SuccessfulExit": False}, True)
    assert agent["EnvironmentVariables"]["TMUX_TMPDIR"] == str(bare.home)
    assert bare.api.token.encode() not in text
    assert json.loads(bare.output("service", "status", "--json"))["state"] == "running"
    assert "another tmux socket" in bare.finish(bare.gonogo("service", "status", env={"TMUX_TMPDIR": ""}))[1]
    bare.output("service", "uninstall")
    assert bare.finish(bare.gonogo("status"))[0] == 1


def test_doctor_names_each_fault_with_its_fix(bare):
    found = findings(bare)
    assert found.keys() == {"token", "bridge", "phone", "hooks"}
    assert "gonogo setup" in found["token"]
    assert not (bare.home / "gonogo/state").exists()
    assert findings(bare, env={"GONOGO_BOT_TOKEN": "123:wrong"})["telegram"] == BAD_TOKEN

    bare.api.webhook = "https://example.org/secret"
    bare.config.write_text("[commands.a]\nargv = oops\n")
    (bare.home / "gonogo/state").mkdir()
    (bare.home / "gonogo/state").chmod(0o755)
    found = findings(bare, token=True, env={"PATH": str(bare.home / "managers")})
    assert "--delete-webhook" in found["webhook"]
    assert "secret" not in found["webhook"]
    assert "line 2" in found["config"]
    assert "chmod go-rwx ~/gonogo/state" in found["permissions"]
    assert "tmux" not in found  # it is optional


def test_doctor_finds_a_second_poller(world):
    assert "Another program is polling" in findings(world, token=True, env={"GONOGO_HOME": "other"})["poller"]
    assert "outside the service" in world.error("service", "install", token=True)
