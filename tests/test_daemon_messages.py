"""What the real Codex daemon cannot be made to say, from a stand-in: nonsense, news, and rare requests."""

import json
import queue
import sys
import threading
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import unix_serve

from bot.demo.sandbox import eventually
from bridge.agents.drivers.hooks import hook_command
from bridge.runtime.home import Home
from tests.support.terminals import PlainDesk

COMMAND = "item/commandExecution/requestApproval"


class Daemon:
    def __init__(self, world):
        self.world, self.responses = world, queue.Queue()
        self.threads = {
            "main": {"originator": "an editor"},
            "child": {"parentThreadId": "main", "agentNickname": "Scout"},
            "odd": {"cwd": 7},
        }

    def serve(self, socket):
        self.socket = socket
        with suppress(ConnectionClosed):
            for message in map(json.loads, socket):
                if "method" not in message:
                    self.responses.put(message["result"])
                    self.tell("serverRequest/resolved", requestId=message["id"])
                elif "id" in message:
                    socket.send(json.dumps({"id": message["id"], "result": self.result(message)}))

    def result(self, call):
        if call["method"] == "thread/read":
            name = call["params"]["threadId"]
            about = {
                "id": name,
                "cwd": str(self.world.home / "shop"),
                "createdAt": 1,
                "status": {"type": "idle"},
            }
            return {"thread": {**about, **self.threads[name], "aNewField": 1}}
        return {"data": list(self.threads), "initialTurnsPage": {"data": []}}

    def tell(self, method, number=None, thread="main", **given):
        head = {} if number is None else {"id": number}
        self.socket.send(json.dumps({**head, "method": method, "params": {"threadId": thread, **given}}))


@pytest.fixture
def daemon(bare):
    (folder := bare.home / ".codex/app-server-control").mkdir(parents=True)
    daemon = Daemon(bare)
    with unix_serve(daemon.serve, str(folder / "app-server-control.sock")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        bare.boot().pair()
        bare.phone.sees("shop · unknown")
        yield daemon
        bare.kill()


def test_nonsense_is_logged_once_and_ends_nothing(bare, daemon):
    for _ in range(3):
        for frame in ("not json", "[]", "7", '{"id": []}', '{"method": "x", "params": 3}', b"\xff"):
            daemon.socket.send(frame)
        daemon.tell("a/new/notification")
        daemon.tell("a/new/request", 90)
        daemon.tell(COMMAND, 91, command=["no", "longer", "text"])
    daemon.tell(COMMAND, 1, itemId="one", command="/bin/zsh -lc 'make \ud83d'", aNewField=1)
    bare.phone.tap(bare.phone.sees("Codex wants to run\nmake ?"), "Allow")
    assert (daemon.responses.get(timeout=30), daemon.responses.empty()) == ({"decision": "accept"}, True)
    assert bare.log.read_text().count("a/new/request") == 1


def test_a_thread_whose_messages_have_changed_shape_goes_on_by_its_hooks(bare, daemon):
    daemon.tell("turn/started", turn="no longer a table")
    eventually(lambda: "turn/started" in bare.log.read_text(), "it to be logged")
    told = {"hook_event_name": "Stop", "session_id": "main", "cwd": "/", "last_assistant_message": "By hook."}
    hook = hook_command.command("codex", Home.inside(bare.chat_home))
    bare.run("sh", "-c", f'echo "$0" | {hook}', json.dumps(told))
    bare.phone.sees("shop · Codex\nBy hook.")


def test_a_sub_agent_is_named_and_more_permissions_take_two_taps(bare, daemon):
    phone = bare.phone
    daemon.tell(
        COMMAND, 1, "child", itemId="one", command="./sh -c ls", cwd="/srv", additionalPermissions={"a": 1}
    )
    card = phone.sees(
        "shop · Codex's sub-agent Scout wants to run", "additionalPermissions", "in /srv\n./sh -c ls"
    )
    daemon.tell("serverRequest/resolved", thread="child", requestId=1)
    phone.sees("Answered at the desk", on=card)
    bare.leave_the_desk()
    wanted = {"network": {"enabled": True}}
    daemon.tell("item/permissions/requestApproval", 2, itemId="two", permissions=wanted)
    card = phone.sees("wants more permissions", 'network: {"enabled": true}')
    phone.tap(card, "Allow…")
    phone.tap(phone.sees("until the turn ends", on=card), "Yes, grant this")
    assert daemon.responses.get(timeout=30) == {"permissions": wanted, "scope": "turn"}


def test_a_secret_or_a_visit_to_a_page_is_left_to_the_desk(bare, daemon):
    secret = {"id": "q", "question": "Your password?", "isSecret": True}
    daemon.tell("item/tool/requestUserInput", 1, itemId="one", questions=[secret])
    assert bare.phone.sees("Your password?", "asks for a secret").labels == ["Decline"]
    daemon.tell("mcpServer/elicitation/request", 2, serverName="till", mode="url", message="Sign in", url="x")
    assert bare.phone.sees("Sign in").labels == ["Decline"]


def test_an_old_card_never_answers_another_request_for_the_same_item(bare, daemon):
    daemon.tell(COMMAND, 1, itemId="one", command="ls")
    old = bare.phone.sees("wants to run")
    daemon.tell(COMMAND, 2, itemId="one", command="ls", additionalPermissions={"network": True})
    assert bare.phone.sees("Withdrawn", on=old).labels == []
    bare.phone.tap(bare.phone.sees("additionalPermissions", "Deny"), "Deny")
    assert daemon.responses.get(timeout=30) == {"decision": "cancel"}


def test_an_editor_s_thread_is_not_taken_for_that_of_a_terminal_in_its_folder(bare, daemon):
    (program := bare.home / "codex").write_text("import sys; print('ready', flush=True); sys.stdin.read()")
    PlainDesk(bare, [sys.executable, program], bare.home / "shop").shows("ready")
    daemon.threads |= {"own": {"originator": "codex-tui"}, "other": {"originator": "an editor"}}
    daemon.tell("thread/status/changed", thread="own", status={"type": "idle"})
    eventually(lambda: [one["reach"] for one in bare.agents()] == ["its daemon"] * 2, "its thread")
    daemon.tell("thread/status/changed", thread="other", status={"type": "idle"})
    daemon.tell(COMMAND, 1, "other", itemId="one", command="ls")
    bare.phone.sees("shop-3 · Codex wants to run")
