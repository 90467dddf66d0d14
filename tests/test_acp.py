"""ACP agents that misbehave, and the files that `hooks install` gives OpenCode and Pi."""

import json
import sys

import pytest

from bot.demo.sandbox import eventually
from tests.support.projects import write
from tests.support.reviewing import contents
from tests.support.world import HERE


def start(world, *arguments):
    argv = json.dumps([sys.executable, str(HERE / "acp_agent.py"), *arguments])
    world.config.write_text(f'roots = ["~"]\nsessions = "tmux"\n[agents.odd]\nacp = true\nargv = {argv}\n')
    (world.home / "lab").mkdir()
    world.phone.write("/new lab odd")
    world.phone.tap(world.phone.sees("start Odd?"), "Approve")


@pytest.fixture
def phone(world):
    start(world)
    world.phone.sees("lab runs in")
    return world.phone


def test_one_that_cannot_start_says_why(world):
    start(world, "Log in first.")
    world.phone.sees("Odd did not start", "Log in first.")


def test_a_permission_that_does_not_say_what_would_run_has_no_allow(world, phone):
    world.deliver("vague")
    card = phone.sees("Tidy up", "does not say what it would do")
    assert card.labels == ["Deny"]
    phone.tap(card, "Deny")
    phone.sees("lab · Odd\n", "reject_once")


@pytest.mark.parametrize(("prompt", "now"), [("swap", "wants to run\nmake clean"), ("elsewhere", "/etc")])
def test_a_call_that_changes_under_its_card_is_asked_anew(world, phone, prompt, now):
    world.deliver(prompt)
    first = phone.sees("wants to run\nls 'a b'")
    (world.home / "lab/go on").touch()
    phone.tap(phone.sees(now, "Deny"), "Deny")
    assert "no reply" not in phone.sees("lab · Odd\n", "reject_once").text
    assert phone.sees("It no longer asks this", on=first).labels == []


def test_a_call_that_only_goes_on_to_name_its_own_folder_keeps_its_card(world, phone):
    world.deliver("here")
    card = phone.sees("wants to run\nls 'a b'")
    (world.home / "lab/go on").touch()
    eventually((world.home / "lab/changed").exists, "the update")
    world.settle()
    assert phone.tap(card, "Allow") == ""
    phone.sees("lab · Odd\n", "allow_once")


def test_its_last_words_wait_for_the_bridge_even_with_its_entry_gone(world, phone):
    world.deliver("last words")
    world.settle()
    world.kill()
    world.config.write_text("")
    (world.home / "lab/go on").touch()
    eventually(lambda: len(world.own_processes(str(HERE / "acp_agent.py"))) == 1, "only its host to be left")
    world.boot()
    phone.sees("All done.")
    phone.sees("out of memory")
    phone.sees("has ended")


def test_its_plan_shows_and_can_be_approved(world, phone):
    world.deliver("plan")
    eventually(lambda: [it for it in world.api.drafts if "Look around" in it.text], "its list")
    (world.home / "lab/go on").touch()
    phone.tap(phone.sees("Ready?", "1. Add a field"), "Allow")
    phone.sees("lab · Odd\n", "allow_once")


def test_it_gets_no_files_and_no_terminal(world, phone):
    world.deliver("grab")
    reply = phone.sees("lab · Odd\n").text
    assert (reply.count("Method not found"), "true" in reply) == (1, False)
    assert reply.count('"result":null') == 1


def test_nonsense_is_reported_once_and_passed_over(world, phone):
    world.deliver("nonsense")
    phone.sees("Still here.")
    assert sum("not ACP" in text for text in world.bot_texts()) == 1


def test_an_exit_is_reported_with_its_last_words(world, phone):
    world.deliver("exit")
    phone.sees("exited with status 1", "out of memory")
    phone.sees("has ended")


@pytest.mark.parametrize("fault", ["hang", "flood"])
def test_one_that_hangs_or_floods_holds_up_no_other_and_can_be_ended(world, phone, fault):
    world.deliver(fault)
    desk = world.agent()
    desk.script(("Bash", {"command": "make"}))
    phone.tap(phone.sees("wants to run"), "Allow")
    phone.sees("The turn is over.")
    phone.write("/stop lab")
    phone.sees("If it hangs, End it")
    phone.write("/agents")
    listed = phone.sees("lab · Odd", "shop · Claude")
    phone.tap(listed, next(label for label in listed.labels if "lab" in label))
    phone.tap(world.panel(phone.sees("Bound to lab")), "End")
    phone.tap(phone.sees("end Odd?"), "Approve")
    phone.sees("lab has ended")
    eventually(lambda: not world.own_processes(str(HERE / "acp_agent.py")), "its processes to go")


def test_a_plugin_goes_among_the_owners_own_and_comes_out_again(bare):
    write(bare.home / ".config/opencode/plugins/mine.js", "// mine")
    write(bare.home / ".pi/agent/settings.json", "{}")
    before = contents(bare.home / ".config"), contents(bare.home / ".pi")
    bare.output("hooks", "install")
    states = json.loads(bare.output("hooks", "status", "--json"))
    assert (states["opencode"], states["pi"]) == ("installed", "installed")
    bare.output("hooks", "uninstall")
    assert (contents(bare.home / ".config"), contents(bare.home / ".pi")) == before
    theirs = write(bare.home / ".config/opencode/plugins/gonogo.js", "// theirs")
    assert "is not gonogo's" in bare.error("hooks", "install")
    assert theirs.read_text() == "// theirs"
