"""Sessions outside the default tmux, with the sample agent. tests/real has the mod and the daemon."""

import asyncio
import json
import os
import shutil
import signal
import socket
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from bot.demo.sandbox import eventually
from bridge.agents.drivers.hooks import hook_command
from bridge.agents.drivers.terminal.tmux import listing
from bridge.runtime.home import Home
from tests.support import terminals
from tests.support.stores import SAMPLES

LIST = ("Bash", {"command": "ls"})
SUB_AGENT = ("Bash", {"command": "ls"}, {"agent_id": "a1b2c3d4", "agent_type": "Explore"})
GRANT = {"type": "addRules", "rules": [{"toolName": "Bash"}], "behavior": "allow", "destination": "session"}


def plain(world, name="shop"):
    desk = terminals.PlainDesk(world, world.scripted_agent(), world.home / name)
    desk.shows("❯")
    return desk


def names(world):
    return sorted(agent["name"] for agent in world.agents())


def test_every_terminal_is_listed_with_how_it_is_reached(world):
    argv, home = world.scripted_agent(), world.home
    world.agent("default")
    plain(world, "plain")
    terminals.on_another_server(world, argv, home / "side").shows("❯")
    terminals.on_another_server(world, argv, home / "elsewhere", home / "own.sock").shows("❯")
    terminals.behind_script(world, argv, home / "script").shows("❯")
    eventually(lambda: [one["reach"][:5] for one in world.agents()] == ["hooks"] * 5, "their hooks")
    panes = {"default": "%1", "plain": "", "side": "%0@side", "elsewhere": "%0@own.sock", "script": "%2"}
    assert {agent["name"]: agent["pane"] for agent in world.agents()} == panes
    world.restart()
    assert {agent["name"]: agent["pane"] for agent in world.agents()} == panes
    world.phone.write("/agents")
    listed = world.phone.sees("plain · Claude · idle\n", "Reached by hooks. It cannot take text from here.")
    assert listed.labels.count("Last words") == 1
    report = world.finish(world.gonogo("doctor", token=True))[1]
    assert (
        "plain (Claude): reached by hooks. It cannot take text from here. Its mod is not running." in report
    )
    for name in ("%0@side", "elsewhere", "script"):
        world.bind(name)
        world.deliver("hello")
        world.phone.sees("I got 5")


def test_an_agent_with_another_home_is_not_found(world):
    argv = ["env", f"HOME={world.home / 'other'}", *world.scripted_agent()]
    terminals.PlainDesk(world, argv, world.home / "theirs").shows("❯")
    plain(world)
    assert names(world) == ["shop"]


def test_with_no_screen_the_chat_says_so_and_shows_the_last_words(world):
    phone, desk = world.phone, plain(world)
    assert "cannot take text" in world.bind().text
    desk.script(LIST, reply="All **listed**.")
    card = phone.sees("wants to run")
    assert card.labels == ["Allow", "Deny"]
    phone.tap(card, "Allow")
    phone.sees("All listed.")
    world.settle()
    world.restart()
    for command in ("/screen", "/keys", "/live"):
        phone.write(command)
        phone.sees("runs outside tmux", "Its last words\nAll listed.")
    phone.write("hello")
    phone.sees("Held", "cannot take text from here")


def test_with_no_screen_a_card_keeps_every_button_through_a_restart(world):
    phone, desk = world.phone, plain(world)
    desk.script((*LIST, {"permission_suggestions": [GRANT]}))
    card = phone.sees("wants to run", "Always…")
    world.settle()
    world.restart()
    phone.tap(card, "Always…")
    assert phone.tap(phone.sees("Yes, grant this", on=card), "Yes, grant this") == ""
    assert desk.recorded("verdicts", 1)[0]["updatedPermissions"] == [GRANT]


def test_with_no_screen_a_hook_asks_again_if_a_bridge_dies_before_storing_it(world):
    desk, address = plain(world), Home.inside(world.chat_home).socket
    world.kill()
    address.unlink()
    with socket.create_server(str(address), family=socket.AF_UNIX) as dying:
        desk.script(LIST)
        while True:
            with dying.accept()[0] as hook:
                if b"PermissionRequest" in hook.recv(1 << 16):
                    hook.sendall(b"wait\n")
                    break
    world.boot()
    assert world.phone.tap(world.phone.sees("wants to run", "Allow"), "Allow") == ""
    assert desk.recorded("verdicts", 1)[0]["behavior"] == "allow"


def test_with_no_screen_a_prompt_whose_hook_has_gone_needs_the_desk(world):
    phone, desk = world.phone, plain(world)
    desk.script(LIST)
    card = phone.sees("wants to run")
    for hook in desk.waiting_hooks():
        hook.kill()
    assert phone.sees("Only the desk can answer this", on=card).labels == []
    desk.answer("1")
    phone.sees("Answered at the desk", on=card)


def test_with_no_screen_a_prompt_from_before_the_start_still_rings(bare):
    desk = plain(bare)
    desk.script(LIST)
    desk.shows_dialog()
    for hook in eventually(desk.waiting_hooks, "the hook"):  # it would give up by itself, in half a minute
        hook.kill()
    bare.boot().pair()
    assert not bare.phone.sees("shop · Claude waits", "Only the desk can answer this").silent


def test_with_no_screen_a_prompt_from_just_before_the_start_can_be_answered(bare):
    desk = plain(bare)
    desk.script(LIST)
    desk.shows_dialog()
    bare.boot().pair()
    assert bare.phone.tap(bare.phone.sees("wants to run", "Allow"), "Allow") == ""
    assert desk.recorded("verdicts", 1)[0]["behavior"] == "allow"


def test_a_sub_agent_s_hook_waits_for_the_phone_while_the_owner_is_away(world):
    phone, desk = world.phone, plain(world)
    desk.script(SUB_AGENT, ("Wait", "go on"))
    card = phone.sees("sub-agent wants to run", "Allow")
    phone.tap(card, "Allow")
    phone.sees("Allowed at", on=card)
    assert desk.recorded("verdicts", 1) == [{"behavior": "allow"}]


@pytest.mark.parametrize("sign", ["a key", "another agent's prompt", "a lock", "a stall"])
def test_a_sub_agent_s_hook_is_released_at_any_sign_of_the_owner_or_of_a_stall(world, sign):
    phone, desk, other = world.phone, plain(world), plain(world, "blog")
    desk.script(SUB_AGENT)
    card = phone.sees("sub-agent wants to run", "Allow")
    if sign == "a key":
        eventually(lambda: desk.press("x") or not desk.waiting_hooks(), "a key to be noticed")
    elif sign == "a lock":
        world.output("lock")
    elif sign == "a stall":
        world.bridges[0].send_signal(signal.SIGSTOP)
    else:
        other.enter("hello")
    eventually(lambda: not desk.waiting_hooks(), "the hook to go")
    world.bridges[0].send_signal(signal.SIGCONT)
    assert phone.sees("Only the desk can answer this", on=card).labels == []


def test_a_prompt_at_the_desk_quietens_the_phone_and_one_of_the_agent_s_own_does_not(world):
    phone, desk = world.phone, plain(world)
    desk.script(reply="Woken.")
    phone.sees("Woken.")
    desk.enter(desk.scripted(LIST, reply="For the desk."))
    eventually(lambda: world.store().view.gates(), "the gate")
    desk.answer("1")
    desk.shows("For the desk.")
    eventually(lambda: world.agents()[0]["state"] == "idle", "the turn to end")
    world.settle()
    assert not any("wants to run" in text or "For the desk" in text for text in world.bot_texts())
    world.leave_the_desk()
    desk.script(reply="For the phone.")
    phone.sees("For the phone.")


def test_a_hook_that_matches_no_session_is_listed_as_unknown(world):
    told = {
        "hook_event_name": "Stop",
        "session_id": "s",
        "cwd": "/srv/api",
        "last_assistant_message": "Done.",
    }
    hook = hook_command.command("claude", Home.inside(world.chat_home))
    world.run("sh", "-c", f'echo "$0" | {hook}', json.dumps(told))
    world.phone.sees("api · Claude\nDone.")
    [agent] = world.agents()
    assert (agent["state"], agent["takes_text"]) == ("unknown", False)


def test_an_ignored_folder_reaches_neither_the_chat_nor_its_lists(world):
    (world.home / "clients").mkdir()
    (world.home / "link").symlink_to("clients")
    world.config.write_text('ignore = ["~/link/"]')
    secret, near = plain(world, "clients/acme"), world.agent("clients-old")
    secret.script(LIST, reply="Not for the phone.")
    secret.answer("1")
    secret.shows("Not for the phone.")
    eventually(lambda: not secret.waiting_hooks(), "its hooks to be let go")
    world.bind("clients-old")
    for command, words in [("/agents", "Bind"), ("/status", "Nothing waits"), ("/new acme", "")]:
        world.phone.write(command)
        world.phone.sees(words)
    world.settle()
    assert "acme" not in str(world.bot_texts()).replace("project acme", "") + world.output("status", "--json")

    world.config.write_text(f'ignore = ["{near.folder}"]')
    world.phone.sees("no longer follows clients-old")
    eventually(lambda: names(world) == ["acme"], "the lists to follow the change")


@pytest.mark.parametrize(
    ("button", "listed"), [("Relay them all", ["blog", "shop"]), ("Only the default tmux", ["shop"])]
)
def test_an_owner_from_an_earlier_release_is_asked_once(bare, button, listed):
    with closing(sqlite3.connect(Home.inside(bare.chat_home).private("machine.db"))) as database:
        database.executescript((SAMPLES / "machine-1.sql").read_text(encoding="utf-8"))
        database.executescript("DELETE FROM agents; DELETE FROM gates; DELETE FROM journal")
    bare.boot().pair()
    bare.agent()
    plain(bare, "blog").script(reply="Before the answer.")
    card = bare.phone.sees("relay sessions in every terminal?")
    bare.settle()
    bare.restart()
    assert names(bare) == ["shop"]
    bare.phone.tap(card, button)
    bare.audit()
    assert names(bare) == listed
    bare.restart()
    bare.settle()
    assert (names(bare), len(bare.cards_with("every terminal?"))) == (listed, 1)
    bare.config.write_text('sessions = "all"')
    assert names(bare) == ["blog", "shop"]


def test_without_tmux_only_what_needs_it_is_missing(bare):
    (programs := bare.home / "programs").mkdir()
    for name in ("sh", "git"):
        (programs / name).symlink_to(shutil.which(name))
    bare.env["PATH"] = f"{os.path.dirname(sys.executable)}{os.pathsep}{programs}"
    bare.boot().pair()
    plain(bare).script(LIST)
    bare.phone.tap(bare.phone.sees("wants to run"), "Allow")
    bare.phone.sees("The turn is over")
    bare.phone.write("/new shop")
    bare.phone.sees("tmux, which is not installed")
    assert "tmux is not installed" in bare.error("demo", "--tour")
    assert "note  tmux " in bare.finish(bare.gonogo("doctor", token=True))[1]


def test_uninstall_removes_the_mod_and_install_leaves_a_stranger_s_folder(bare):
    mod = bare.home / ".claude/skills/gonogo"
    assert "mod installed" in bare.output("hooks", "install")
    (mod / "hooks/register.js").unlink()
    assert "mod is missing" in bare.output("hooks", "status")
    bare.output("hooks", "uninstall")
    assert list((bare.home / ".claude").iterdir()) == []
    mod.mkdir(parents=True)
    (mod / "SKILL.md").write_text("mine")
    assert "is not gonogo's" in bare.error("hooks", "install")
    bare.output("hooks", "uninstall")
    assert [path.name for path in mod.iterdir()] == ["SKILL.md"]


@pytest.mark.parametrize("setting", ['ignore = ["~/shop"]', 'sessions = "tmux"'])
def test_what_is_put_out_of_scope_while_the_bridge_is_down_stays_off_the_phone(world, setting):
    desk = plain(world)
    desk.script(("Wait", "go on"), reply="Not for the phone.")
    eventually(lambda: [agent["state"] for agent in world.agents()] == ["working"], "the turn")
    world.kill()
    world.config.write_text(setting)
    (desk.folder / "go on").touch()
    desk.shows("Not for the phone.")
    world.boot().settle()
    assert (names(world), "Not for" in str(world.bot_texts())) == ([], False)


def test_a_session_is_ignored_by_the_folder_that_it_works_in(world):
    world.config.write_text('ignore = ["~/clients"]')
    (program := world.home / "codex").write_text("import sys; print('ready', flush=True); sys.stdin.read()")
    for arguments in (["-C", "clients/acme"], ["--cd=clients"], ["-Cblog"]):
        terminals.PlainDesk(world, [sys.executable, program, *arguments], world.home).shows("ready")
    desk = plain(world)
    assert names(world) == ["blog", "shop"]
    desk.script((*LIST, {"cwd": str(world.home / "clients/acme")}))
    eventually(lambda: names(world) == ["blog"], "it to be let go")
    world.settle()
    assert "wants to run" not in str(world.bot_texts())


def test_a_command_that_an_agent_is_just_starting_is_not_taken_for_its_program(bare):
    source = "import os, time\nif not os.fork():\n    os.chdir('/')\n    print('forked')\ntime.sleep(600)"
    pane = bare.open_pane(bare.agent_command(source), bare.home / "shop")
    eventually(lambda: "forked" in pane.capture_pane(), "the copy")
    bare.boot()
    assert [agent["name"] for agent in bare.agents()] == ["shop"]


def test_an_agent_that_follows_a_resting_one_in_its_pane_is_found(world):
    world.config.write_text("[agents.plain]\n")
    (world.home / "plain").write_text("import sys\ninput(sys.argv[1])\n")
    agent = f"{sys.executable} {world.home}/plain"
    pane = world.open_pane(
        ["sh", "-c", f"{agent} '> '; {agent} 'Delete it all? (y/n) '; :"], world.home / "shop"
    )
    eventually(lambda: [one for one in world.agents() if one["state"] == "idle"], "the first")
    time.sleep(13)  # nothing outside the bridge shows that it has stopped polling
    pane.cmd("send-keys", "Enter")
    world.phone.sees("Delete it all?")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a server is asked at every round")
def test_output_that_a_listing_just_missed_is_seen_at_the_next_look(bare, monkeypatch):
    monkeypatch.delenv("TMUX", raising=False)
    for name, value in bare.env.items():
        monkeypatch.setenv(name, value)
    pane, read, servers = bare.open_pane(["cat"], bare.home), listing._read, listing.Servers()

    async def read_just_too_early(path):
        listed = await read(path)
        pane.send_keys("\x1b]2;late\x07")
        eventually(lambda: pane.display_message("#{pane_title}", get_text=True) == ["late"], "the title")
        return listed

    async def titles():
        while not servers._has_been_still(""):
            await servers.read()
        monkeypatch.setattr(listing, "_read", read_just_too_early)
        await servers.read()
        monkeypatch.setattr(listing, "_read", read)
        return [sign.title for sign in (await servers.read(only_if_stirred=True)).panes.values()]

    assert "late" in asyncio.run(asyncio.wait_for(titles(), 30))
