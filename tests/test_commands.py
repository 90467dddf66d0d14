import json
import shlex
import sys

import psutil
import pytest

from bot.demo.sandbox import eventually
from bridge import config
from bridge.api.errors import Problem
from bridge.shell import code_files
from tests.support import samples

SHOW = "import json, os, sys; json.dump([sys.argv[1:], dict(os.environ)], open('seen', 'w'))"


def allow(world, name, argv, more=""):
    with world.config.open("a") as file:
        file.write(f"[commands.{name}]\nargv = {json.dumps(argv)}\n{more}\n")


def approve(world, words, *outcome):
    world.phone.write(f"/run {words}")
    card = world.phone.sees("run this?", "Approve", "Reject")
    world.phone.tap(card, "Approve")
    return world.phone.sees(*outcome, on=card)


@pytest.fixture
def deploy(world):
    params = """
    about = "Deploy the shop"
    params.env = { choices = ["staging", "production"] }
    params.note = { pattern = '.{0,80}', default = "" }
    """
    allow(world, "deploy", [sys.executable, "-c", SHOW, "--env", "{env}", "{note}", "{{.Names}}"], params)


@pytest.mark.usefixtures("deploy")
def test_a_value_stays_one_argument_and_no_child_has_the_token(world):
    world.is_warm = False  # the environment that it starts with is what `ps` shows
    world.restart()
    card = approve(world, "deploy env=staging note=“it's $(touch x); {env} --force”", "Exit status 0")
    arguments, environment = json.loads((world.home / "seen").read_text())
    assert arguments == ["--env", "staging", "it's $(touch x); {env} --force", "{{.Names}}"]
    assert """--env staging 'it'"'"'s $(touch x); {env} --force'""" in card.text
    assert world.api.token not in json.dumps([environment, psutil.Process(world.bridges[0].pid).environ()])


@pytest.mark.usefixtures("deploy")
def test_bad_parameters_are_refused_with_the_next_step(world):
    for words, refusal in [
        ("deploy env=staging note=--force", "cannot start with a dash"),
        ("deploy env=staging note=" + "x" * 81, "matches .{0,80}"),
        ("deploy env=staging colour=red", "It takes env=… note=…"),
        ("deploy env=staging env=production", "twice"),
        ('deploy note="open', "quote is not closed"),
        ("rm -rf /", "rm is not one of your commands"),
    ]:
        world.phone.write(f"/run {words}")
        world.phone.sees(refusal)
    assert not any("run this?" in text for text in world.bot_texts())


@pytest.mark.usefixtures("deploy")
def test_buttons_lead_to_a_proposal_and_reject_runs_nothing(world):
    phone = world.phone
    phone.write("/run")
    phone.tap(phone.sees("Which command?"), "deploy · Deploy the shop")
    phone.tap(phone.sees("Choose “env” for deploy"), "production")
    card = phone.sees("--env production")
    phone.tap(card, "Reject")
    phone.sees("Rejected at", on=card)
    assert not (world.home / "seen").exists()


def test_a_command_taken_off_the_list_cannot_be_approved(world):
    allow(world, "mark", ["touch", "ran"])
    world.phone.write("/run mark")
    card = world.phone.sees("touch ran")
    world.config.write_text("[commands.mark\n")
    world.phone.write("/run mark")  # the last good list holds
    world.phone.sees("run this?", "Approve")
    world.phone.write("/run other")
    world.phone.sees("not valid TOML")
    world.config.write_text("")
    assert "allow-list has changed" in world.phone.tap(card, "Approve")
    assert not (world.home / "ran").exists()


def test_a_script_given_to_an_interpreter_is_part_of_the_fingerprint(world):
    allow(world, "job", ["sh", "job.sh"])
    (world.home / "job.sh").write_text("true")
    world.phone.write("/run job")
    card = world.phone.sees("sh job.sh")
    (world.home / "job.sh").write_text("touch ran")
    assert "changed" in world.phone.tap(card, "Approve")
    assert not (world.home / "ran").exists()


def test_a_script_that_a_value_names_is_part_of_it_too(world):
    allow(world, "job", ["bash", "{what}.sh"], 'params.what = { choices = ["ship"] }')
    (world.home / "ship.sh").write_text("true")
    world.phone.write("/run job what=ship")
    card = world.phone.sees("bash ship.sh")
    (world.home / "ship.sh").write_text("touch ran")
    assert "changed" in world.phone.tap(card, "Approve")
    assert not (world.home / "ran").exists()


def test_a_file_that_is_only_read_may_change(world):
    allow(world, "log", ["tail", "-n", "5", "app.log"])
    (world.home / "app.log").write_text("first\n")
    world.phone.write("/run log")
    card = world.phone.sees("tail -n 5 app.log")
    (world.home / "app.log").write_text("first\nsecond\n")
    assert world.phone.tap(card, "Approve") == ""
    world.phone.sees("Exit status 0", "second", on=card)


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("sudo -u web nice -n 5 env -C sub A=1 ./run", ["sub/run"]),
        ("sh -c 'cd sub && python3 -u ../job.py data.csv'", ["job.py"]),
        ("python3 -m job data.csv", ["job.py"]),
        ("uv run job.py data.csv", ["job.py"]),
        ("sh -c 'cat sub/run | bash'", ["sub/run"]),
        ("sh -c 'bash < sub/run > data.csv'", ["sub/run"]),
        ("make -C sub all", ["sub/Makefile"]),
        ("some-wrapper --quiet sub/run data.csv", ["sub/run"]),
        ("python3 -m cProfile job.py", ["job.py"]),
        ("sh -c '(cd sub && ls); python3 $PWD/job.py'", ["job.py"]),
        ("sh -c 'for f in *.py; do python3 $f; done'", ["job.py"]),
        ("wc -l job.py sub/run data.csv", []),
    ],
)
def test_which_files_count_as_a_commands_code(tmp_path, command, files):
    (tmp_path / "sub").mkdir()
    for name, text in {"sub/run": "#!/bin/sh", "sub/Makefile": "all:", "job.py": "", "data.csv": "a"}.items():
        (tmp_path / name).write_text(text)
    found = code_files.fingerprints(shlex.split(command), tmp_path)
    assert [it.removeprefix(f"{tmp_path}/") for it in found if it.startswith(str(tmp_path))] == files


def test_the_time_limit_ends_the_command_and_its_children(world):
    allow(world, "hang", ["sh", "-c", "sleep 600 & echo $! > child; echo started; wait"], "timeout = 1")
    approve(world, "hang", "outcome is unknown", "limit of 1 s", "\nstarted")
    child = int((world.home / "child").read_text())
    eventually(
        lambda: not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie", "the child to end"
    )


def test_output_is_capped_and_masked(world):
    (world.home / "token").write_text(f"{samples.github_token()} {world.api.token}")
    allow(world, "flood", ["sh", "-c", "yes | head -c 50000000; cat token >&2; exit 4"])
    card = approve(world, "flood", "it failed", "Exit status 4", "earlier output dropped")
    assert "y\n[masked] [masked]\n" in card.text
    assert len(card.text) < 3500


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('argv = ["x"]\ntimeuot = 5', "commands.a.timeuot: there is no such setting"),
        ('agrv = ["x"]', "commands.a.agrv: there is no such setting"),
        ('argv = "ls -l"', "commands.a.argv: it must be a list"),
        ("argv = [", "not valid TOML"),
        ('argv = ["x"]\ncwd = "code"', "cwd must start with"),
        ('argv = ["x", "{v}"]\nparams.v = {}', "either choices or a pattern"),
        ('argv = ["x", "{v}"]\nparams.v = {pattern = "("}', "regular expression"),
        ('argv = ["x", "{v}"]\nparams.v = {choices = ["a"], default = "b"}', "default"),
        ('argv = ["x", "{w}"]\nparams.v = {choices = ["a"]}', "never uses {v}"),
        ('argv = ["{v}"]\nparams.v = {choices = ["a"]}', "cannot name the program"),
        ('argv = ["x", "--{v}"]\nparams.v = {pattern = ".*"}', "would become an option"),
        ('argv = ["/bin/bash", "-lc", "echo {v}"]\nparams.v = {pattern = ".*"}', "would reach a shell"),
        ('argv = ["sudo", "sh", "-c", "--", "echo {v}"]\nparams.v = {pattern = ".*"}', "would reach a shell"),
        ('argv = ["python3", "-I", "-c", "print({v})"]\nparams.v = {pattern = ".*"}', "be run as code"),
        ('argv = ["env", "/bin/node", "-e", "f({v})"]\nparams.v = {pattern = ".*"}', "be run as code"),
        ('argv = ["su", "-", "a", "-c", "x {v}"]\nparams.v = {pattern = ".*"}', "would reach a shell"),
        ('argv = ["run", "/bin/ssh", "web", "{v}"]\nparams.v = {pattern = ".*"}', "would reach a shell"),
        ('argv = ["ssh", "web", "deploy", "{v}"]\nparams.v = {pattern = ".*"}', "would reach a shell"),
    ],
)
def test_a_broken_config_names_its_cause_in_one_line(tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(f"[commands.a]\n{text}\n")
    with pytest.raises(Problem) as raised:
        config.load(tmp_path / "config.toml")
    assert cause in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_config_saved_on_windows_reads_the_same(tmp_path):
    text = """[commands.a]\nargv = ["sh", "-c", 'echo "$1"', "sh", "{v}"]\nparams.v = {pattern = ".*"}\n"""
    (tmp_path / "clean").write_text(text)
    (tmp_path / "windows").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert config.load(tmp_path / "windows") == config.load(tmp_path / "clean") != config.Config()


def test_an_allow_list_that_any_user_can_write_is_not_obeyed(world):
    allow(world, "job", ["touch", "ran"])
    world.config.chmod(0o666)
    world.phone.write("/run job")
    world.phone.sees("Other users can write to", "chmod o-w")
    assert "chmod o-w" in world.output("status")
    world.config.chmod(0o664)
    approve(world, "job", "Exit status 0")
