"""What the chat says stays true through restarts, stalls, races with the desk and a missing status file."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from bot.demo.sandbox import eventually
from bridge.agents.drivers.hooks import hook_command
from bridge.agents.jobs import job
from bridge.agents.kinds.claude import Claude
from bridge.agents.processes import behind_hook
from bridge.runtime.home import Home
from tests.support.terminals import PlainDesk
from tests.support.world import Desk
from tests.test_typing import in_shell  # noqa: F401  (a fixture)

LIST = ("Bash", {"command": "ls"})
GRANT = {"type": "addRules", "rules": [{"toolName": "Bash"}], "behavior": "allow", "destination": "session"}


@pytest.fixture
def desk(world):
    desk = world.agent()
    world.bind()
    return desk


def states(world):
    return [agent["state"] for agent in json.loads(world.output("status", "--json"))["agents"]]


def paused(world, work):
    """What the agent does meanwhile, the bridge does not see."""
    world.bridges[0].send_signal(signal.SIGSTOP)
    result = work()
    world.bridges[0].send_signal(signal.SIGCONT)
    return result


@pytest.mark.parametrize("begins", ["before", "meanwhile"])
def test_a_turn_that_ends_while_the_bridge_is_down_still_arrives(world, desk, begins):
    prompt = desk.scripted(("Wait", "go on"), reply="Said into the void.")
    if begins == "before":
        world.deliver(prompt)
    else:
        world.deliver("hello")
        world.phone.sees("I got 5")
    world.settle()
    world.kill()
    if begins == "meanwhile":
        desk.wake(prompt)
    (desk.folder / "go on").touch()
    desk.shows("Said into the void.")
    world.boot().phone.sees("shop · Claude\nSaid into the void.")
    world.settle()
    world.restart()
    world.deliver("again")
    world.phone.sees("I got 5")
    assert sum("into the void" in text for text in world.bot_texts()) == 1


def test_deny_after_a_yes_at_the_desk_is_not_called_denied_with_no_status(world, desk):
    (desk.folder / "no-status").touch()
    world.deliver(desk.scripted((*LIST, {"until": "go on"})))
    card = world.phone.sees("wants to run")

    def desk_then_phone():
        desk.press("1")
        desk.recorded("verdicts", 1)
        return world.phone.start_tap(card, "Deny")

    world.phone.answer(paused(world, desk_then_phone))
    (desk.folder / "go on").touch()
    world.phone.sees("The turn is over")
    [entry] = world.audit()[2:]
    assert entry["state"] in ("withdrawn", "refused", "unknown")


def test_allow_after_a_no_at_the_desk_is_not_called_allowed(world, desk):
    world.deliver(desk.scripted(LIST))
    card = world.phone.sees("wants to run")

    def desk_then_phone():
        desk.press("2")
        desk.recorded("verdicts", 1)
        return world.phone.start_tap(card, "Allow")

    world.phone.answer(paused(world, desk_then_phone))
    assert "Allowed" not in world.phone.sees("at the desk", on=card).text


@pytest.mark.parametrize("setting", ["no-status", "has-shell"])
def test_after_deny_the_agent_is_idle(world, desk, setting):
    (desk.folder / setting).touch()
    world.deliver(desk.scripted(LIST))
    world.phone.tap(world.phone.sees("wants to run"), "Deny")
    eventually(lambda: states(world) == ["idle"], "the agent to be idle")
    assert world.audit()[-1]["state"] == "done"


@pytest.mark.parametrize("fault", ["restart", "stall"])
def test_a_card_whose_hook_has_gone_shows_only_buttons_that_work(world, desk, fault):
    phone, prompt = world.phone, desk.scripted((*LIST, {"permission_suggestions": [GRANT]}))
    world.deliver("hello")
    phone.sees("I got")
    if fault == "restart":
        desk.wake(prompt)
        phone.write("use make", reply_to=phone.sees("wants to run", "Always…"))
        phone.sees("Deny with this reason")
        world.settle()
        world.restart()
    else:
        paused(world, lambda: (desk.wake(prompt), desk.shows("proceed?"), no_hook_waits(desk)))
    card = phone.sees("wants to run", "only a plain yes or no")
    assert card.labels == ["Allow", "Deny", "Screen"]
    assert phone.tap(card, "Deny") == ""
    assert desk.recorded("verdicts", 1)[0]["behavior"] == "deny"
    assert world.audit()[-1]["state"] == "done"


def no_hook_waits(desk):
    def is_gone():
        with suppress(psutil.Error):  # a shell that has yet to start the hook counts too
            return not any("client.py" in " ".join(child.cmdline()) for child in desk.processes())

    eventually(is_gone, "the hook to go")


def test_a_question_whose_hook_dies_leaves_nothing_behind(world, desk):
    options = [{"label": "One"}, {"label": "Two"}]
    world.deliver(
        desk.scripted(("AskUserQuestion", {"questions": [{"question": "Which?", "options": options}]}))
    )
    card = world.phone.sees("Which?", "One")

    def death_then_tap():
        for hook in desk.waiting_hooks():
            hook.kill()
        no_hook_waits(desk)
        return world.phone.start_tap(card, "One")

    assert world.phone.answer(paused(world, death_then_tap))
    world.phone.sees("stopped listening", on=card)
    again = world.phone.sees("Claude asks", "proceed?", "Deny")  # read off the screen
    world.phone.tap(again, "Deny")
    eventually(lambda: states(world) == ["idle"], "the agent to be idle")


def test_an_agent_that_is_suspended_through_a_restart_is_still_suspended(world, in_shell):  # noqa: F811
    os.killpg(psutil.Process(int(in_shell.pane.pane_pid)).children()[0].pid, signal.SIGSTOP)
    in_shell.shows("Stopped")
    world.restart()
    assert states(world) == ["suspended"]
    world.phone.write("hello")
    world.phone.sees("Held", "is suspended")


def test_a_tap_does_nothing_while_the_agent_is_suspended(world, in_shell):  # noqa: F811
    world.deliver("build it")
    card = world.phone.sees("wants to run")
    os.killpg(psutil.Process(int(in_shell.pane.pane_pid)).children()[0].pid, signal.SIGSTOP)
    in_shell.shows("Stopped")
    assert "is suspended" in world.phone.tap(card, "Allow")
    in_shell.enter("fg")
    eventually(lambda: states(world) == ["waiting"], "the agent to be back")
    assert world.phone.tap(card, "Allow") == ""
    world.phone.sees("The build is done")


def board(world, words):
    return world.phone.until(
        lambda: [one.text for one in world.phone.bubbles if one.pinned and words in one.text], "the board"
    )[0]


def test_card_and_board_are_put_right_after_the_machine_s_store_is_damaged(world, desk):
    world.deliver(desk.scripted(LIST))
    card = world.phone.sees("wants to run")
    board(world, "Needs you: shop")
    world.kill()
    desk.answer("1")
    for file in world.chat_home.glob("state/machine.db*"):
        file.write_bytes(b"damaged" * 1000)
    world.error("run", token=True)
    world.boot()
    assert world.phone.sees("Withdrawn", on=card).labels == []
    assert "shop · idle" in board(world, "Nobody needs you")
    world.deliver("still bound")


def test_inbox_and_board_agree_about_a_host_that_is_down_through_a_restart(sites):
    hub, far = sites(), sites()
    hub.boot().pair()
    hub.add("lab", far)
    there = far.agent()
    there.script(LIST)
    card = hub.phone.sees("lab:shop · Claude wants to run")
    hub.settle()
    far.unplug()
    hub.restart()
    assert board(hub, "· 1 out of reach").startswith("Needs you: lab:shop · since")
    hub.phone.write("/inbox")
    hub.phone.sees("1. lab:shop")
    there.answer("1")
    far.plug_in()
    hub.phone.sees("Answered at the desk", on=card)
    board(hub, "Nobody needs you")
    hub.phone.write("/inbox")
    hub.phone.sees("Nothing waits for you")


DAEMON = """
import json, subprocess, sys
def hook(session, event, **more):
    told = json.dumps({"session_id": session, "hook_event_name": event, **more})
    subprocess.run(sys.argv[2], shell=True, input=told, text=True)
hook("known", "UserPromptSubmit", prompt="<what is shown>")
for number in range(25):
    hook("elsewhere", "UserPromptSubmit", prompt=f"<in no pane {number}>")
hook("known", "Stop", last_assistant_message="Not kept waiting.")
"""
CODEX = "import sys; print('› <what is shown>', flush=True); sys.stdin.read()"


def test_a_session_that_matches_no_pane_holds_up_no_other(world):
    """Each of its hooks is searched for in vain, which all together takes longer than a test waits."""
    (program := world.home / "codex").write_text(
        f"import sys\nexec({DAEMON!r} if sys.argv[1:] else {CODEX!r})"
    )
    pane = world.open_pane([sys.executable, program], world.home / "shop")
    Desk(world, pane, None).shows("what is shown")
    world.run(
        sys.executable, program, "app-server", hook_command.command("codex", Home.inside(world.chat_home))
    )
    world.phone.sees("shop · Codex\nNot kept waiting.")


def test_every_turn_that_ends_while_the_bridge_is_down_arrives_though_the_agent_went_on(world, desk):
    world.deliver(desk.scripted(("Wait", "go on"), reply="First \ud83d reply."))
    world.settle()
    world.kill()
    (desk.folder / "go on").touch()
    desk.shows("reply.")
    desk.script(reply="Second reply.")
    desk.shows("Second reply.")
    desk.script(("Wait", "finish"), reply="Third reply.")
    desk.recorded("prompts", 3)
    world.boot().phone.sees("Second reply.")
    world.kill()
    (desk.folder / "finish").touch()
    desk.shows("Third reply.")
    desk.press("C-d")
    eventually(lambda: len(world.panes()) == 1, "the agent to end")
    world.boot().phone.sees("has ended")
    replies = [text.partition("\n")[2] for text in dict.fromkeys(world.bot_texts()) if " reply." in text]
    assert replies == ["First ? reply.", "Second reply.", "Third reply."]


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_worker_whose_hooks_gave_up_on_a_slow_bridge_is_no_session(world, has_ended):
    def work():
        pane = world.open_pane([*world.scripted_agent(), "-p"], world.home / "chore")
        worker = Desk(world, pane, world.home / "chore")
        worker.shows("❯")
        worker.wake("hello")
        worker.shows("I got")
        no_hook_waits(worker)
        if has_ended:
            os.kill(int(pane.pane_pid), signal.SIGKILL)
            eventually(lambda: job(int(pane.pane_pid)) is None, "it to end")

    paused(world, work)
    world.settle()
    assert (world.agents(), world.cards_with("I got")) == ([], [])


def test_the_hook_of_a_worker_that_is_ending_is_not_taken_for_that_of_the_agent_above(bare):
    program = bare.home / "claude"
    program.write_text(
        "import subprocess as s; w = s.Popen(['sleep', '99']); print(w.pid, flush=True); input()"
    )
    agent = bare.start(sys.executable, program, stdin=subprocess.PIPE)
    worker, hook = psutil.Process(int(agent.stdout.readline())), bare.start("true")
    hook.wait()
    assert behind_hook(hook.pid, Claude(), worker.pid).pid == agent.pid
    worker.kill()
    eventually(lambda: worker.status() == psutil.STATUS_ZOMBIE, "it to end")
    assert behind_hook(hook.pid, Claude(), worker.pid) is None


def test_a_session_whose_first_hooks_gave_up_on_a_slow_bridge_is_listed_once(world):
    def work():
        desk = PlainDesk(world, world.scripted_agent(), world.home / "shop")
        desk.shows("❯")
        desk.script(("Wait", "go on"), reply="Heard late.")
        desk.recorded("prompts", 1)
        return desk

    desk = paused(world, work)
    world.settle()
    assert eventually(lambda: states(world), "the agent") == ["working"]
    (desk.folder / "go on").touch()
    world.phone.sees("shop · Claude\nHeard late.")
