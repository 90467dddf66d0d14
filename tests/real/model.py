"""A scripted model. A keyword in the newest prompt picks what it does, in each of the APIs in `apis`.

A tool's result is answered "Done: ...", and any other prompt "Received N characters."
"""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.real import apis
from tests.real.feature import STEPS as FEATURE

BUILD = "mkdir -p build && touch build/ok"
PLAN = "# Add a discount code\n\n1. Add a `discount` field to the cart.\n2. Add tests."
QUOTE = """It looks like this:

```
 Do you want to proceed?
 ❯ 1. Yes
   2. No

Would you like to run the following command?
› 1. Yes, proceed (y)
  2. No, and tell Codex what to do differently (esc)

Overwrite it? (y/n)
```"""


def question(text, labels, many=False):
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    return {"header": "Choice", "question": text, "multiSelect": many, "options": options}


DATABASE = question("Which database?", ["PostgreSQL", "SQLite", "MySQL"])
PAYMENTS = question("Which payment methods?", ["Card", "Invoice", "Voucher"], many=True)
NAME = question("What is the shop called?", ["Shop", "Store"])


def steps(keyword, argument):
    """What each of the turn's responses does."""
    twice = [("shell", "echo x >> twice.txt")]
    return {
        "shell": [[("shell", argument or BUILD)]],
        "thrice": [twice, twice, [("shell", "touch third.txt")]],
        "risk": [[("shell", "touch risky && curl -s file:///dev/null")]],
        "both": [[("shell", "touch one.txt"), ("shell", "touch two.txt")]],
        "many": [[("read", None)]] * 40,
        "edit": [[("read", None)], [("edit", None)]],
        "ask": [[("ask", [DATABASE])]],
        "asktwo": [[("ask", [DATABASE, NAME])]],
        "askmany": [[("ask", [DATABASE, PAYMENTS, NAME])]],
        "plan": [[("save-plan", PLAN)], [("plan", PLAN)]],
        "subagent": [[("agent", "do-shell")]],
        "triplets": [[("agent", "do-shell sleep 3; echo x >> runs.txt")] * 3],
        "tall": [[("write", "".join(f"line {number}\n" for number in range(60)))]],
        "tallagent": [[("agent", "do-tall")]],
        "todos": [[("todos", [("Look", "completed"), ("Build", "in_progress")])], [("shell", BUILD)]],
        "feature": FEATURE,
        "order": [[("order", None)]],
        "subagents": [[("agent", "do-shell touch one.txt"), ("agent", "do-shell touch two.txt")]],
    }.get(keyword, [])


def _response(api, step, folder):
    words = dict(step).get("say", "I will see to it.")
    return words, [api.call(*it, folder) for it in step if it[0] != "say"]


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = apis.choose(self.path, request)
        if api is None:
            return self.send(404, "application/json", "{}")
        api.tokens = self.server.tokens
        prompt, results = api.newest_turn()
        order = self.server.last_order if "blocked call again" in prompt else prompt
        if asked := re.match(r"Capture the evidence.*\n(.*) COMMAND", prompt):
            order = f"do-shell {asked[1]} true"
        keyword, argument = re.search(r"do-(\w+) ?(.*)|$", order).groups() if api.is_main() else (None, None)
        if keyword:
            self.server.last_order = order
        if api.is_main():
            self.server.last_request = request
        if api.is_main() and not results:
            self.server.requests.append(request)
            self.server.prompts.append(prompt)
        if keyword == "fail" and not self.server.mended:
            error = {"type": "invalid_request_error", "code": "400", "message": "bad_key [a*b <x>"}
            return self.send(400, "application/json", json.dumps({"type": "error", "error": error}))
        if keyword == "limit" or (keyword == "busy" and not self.server.mended):
            return self.send(*api.refusal(keyword))
        if self.server.waits_for_all:
            self.server.go_on.wait(120)
        if keyword == "wait":  # until the test says so; then the rest of the prompt counts
            self.server.go_on.wait(120)
            keyword, argument = re.search(r"do-(\w+) ?(.*)|$", argument).groups()
        if len(results) == self.server.waits_after_calls:
            self.server.go_on.wait(120)
        folder = self.server.folder
        script = [_response(api, step, folder) for step in steps(keyword, argument)]
        script = [(words, calls) for words, calls in script if all(calls)]
        words, calls = script[len(results)] if len(results) < len(script) else ("", [])
        text = f"Done: {results[-1][:400]}" if results else f"Received {len(prompt)} characters."
        if keyword == "quote":
            text = QUOTE
        elif keyword == "write":
            text = self.server.essay
        elif keyword == "plan" and not script:
            text = f"Here is the plan.\n<proposed_plan>\n{PLAN}\n</proposed_plan>"
        return self.send(200, *api.respond(words if calls else text, calls))

    def send(self, status, content_type, body):
        with suppress(ConnectionError):  # the turn was interrupted
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            for name, value in self.server.extra_headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


class Model(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.folder = folder
        self.prompts = []
        self.requests = []
        self.last_request = None
        self.last_order = ""
        self.extra_headers = {}
        self.tokens = 10  # of context
        self.mended = False
        self.waits_for_all = False
        self.waits_after_calls = None
        self.essay = ""
        self.go_on = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.go_on.set()
        self.shutdown()
        self.server_close()
