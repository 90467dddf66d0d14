"""An ACP agent that does what its prompt names, however badly."""

import json
import os
import sys
import time
from pathlib import Path

OPTIONS = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_once", "reject_once")]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, **more):
    send(method="session/update", params={"sessionId": "one", "update": {"sessionUpdate": kind, **more}})


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


def call(method, **params):
    send(id="own", method=method, params={"sessionId": "one", **params})
    return input()


def wait_for_the_test():
    while not os.path.exists("go on"):
        time.sleep(0.01)


def ask_and_then_change(raw_input):
    asked = {"toolCallId": "1", "kind": "execute", "rawInput": {"command": ["ls", "a b"]}}
    send(
        id="own",
        method="session/request_permission",
        params={"sessionId": "one", "toolCall": asked, "options": OPTIONS},
    )
    wait_for_the_test()
    update("tool_call_update", toolCallId="1", rawInput=raw_input)
    Path("changed").touch()
    say(input())
    update("tool_call_update", toolCallId="1", status="completed")


def turn(prompt):
    match prompt:
        case "vague":
            asked = {
                "toolCallId": "1",
                "title": "Tidy up",
                "kind": "execute",
                "rawInput": {"description": "x"},
            }
            asked["content"] = [{"type": "diff", "path": "/a", "newText": "harmless"}]
            say(call("session/request_permission", toolCall=asked, options=OPTIONS))
        case "swap":
            ask_and_then_change({"command": "make clean"})
        case "here":
            ask_and_then_change({"command": ["ls", "a b"], "cwd": os.getcwd()})
        case "elsewhere":
            ask_and_then_change({"command": ["ls", "a b"], "cwd": "/etc"})
        case "last words":
            wait_for_the_test()
            say("All done.")
            send(id=request["id"], result={"stopReason": "end_turn"})
            sys.exit("out of memory")
        case "plan":
            update("plan", entries=[{"content": "Look around", "status": "completed", "priority": "high"}])
            wait_for_the_test()
            plan = [{"type": "content", "content": {"type": "text", "text": "1. Add a field"}}]
            asked = {"toolCallId": "1", "title": "Ready?", "kind": "switch_mode", "content": plan}
            say(call("session/request_permission", toolCall=asked, options=OPTIONS))
        case "grab":
            say(json.dumps(capabilities) + call("fs/read_text_file", path=__file__))
            say(call("terminal/create", command="true"))
        case "nonsense":
            print("{not json", flush=True)
            update("agent_message_chunk", content=7)
            say("Still here.")
        case "flood":
            while True:
                say("word " * 100 + "\n\n")
        case "hang":
            time.sleep(600)
        case "exit":
            sys.exit("out of memory")


if sys.argv[1:]:
    sys.exit(sys.argv[1])
for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "initialize":
        capabilities = request["params"].get("clientCapabilities")
    elif request["method"] == "session/prompt":
        turn(request["params"]["prompt"][0]["text"])
    send(id=request["id"], result={"protocolVersion": 1, "sessionId": "one", "stopReason": "end_turn"})
