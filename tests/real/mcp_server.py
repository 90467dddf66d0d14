"""An MCP server whose tool `order` asks the user to fill in a form, and returns what they gave."""

import json
import sys

FORM = {
    "type": "object",
    "properties": {
        "size": {"type": "string", "title": "Size", "enum": ["S", "M"]},
        "count": {"type": "integer", "title": "How many", "minimum": 1},
        "wrap": {"type": "boolean", "title": "Gift wrap"},
    },
    "required": ["size", "count"],
}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for message in map(json.loads, sys.stdin):
    match message.get("method"):
        case "initialize":
            about = {"protocolVersion": message["params"]["protocolVersion"], "capabilities": {"tools": {}}}
            send(id=message["id"], result={**about, "serverInfo": {"name": "till", "version": "1"}})
        case "tools/list":
            send(
                id=message["id"],
                result={
                    "tools": [
                        {"name": name, "inputSchema": {"type": "object"}} for name in ("order", "look_up")
                    ]
                },
            )
        case "tools/call" if message["params"]["name"] == "look_up":
            send(id=message["id"], result={"content": [{"type": "text", "text": "120 codes"}]})
        case "tools/call":
            call = message["id"]
            send(
                id="form",
                method="elicitation/create",
                params={"message": "Your order?", "requestedSchema": FORM},
            )
        case None:
            send(id=call, result={"content": [{"type": "text", "text": json.dumps(message.get("result"))}]})
        case _ if "id" in message:
            send(id=message["id"], error={"code": -32601, "message": "unknown"})
