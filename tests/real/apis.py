"""The scripted model's four dialects. Each reads a request, names the tools and writes a response."""

import json
import re
import time
import uuid

EDIT = {"old_string": "PRICE = 10", "new_string": "PRICE = 12"}
RESETS_AT = int(time.time()) // 60 * 60 + 7200
ABOUT = "Run a build step"
HARMLESS = {"type": "evaluated", "outcome": "not_flagged"}
RISKY = {"type": "evaluated", "outcome": "flagged", "explanation": "Nobody asked for this."}


def choose(path, request):
    if "/messages" in path and request.get("stream"):
        return Anthropic(request)
    if "/chat/completions" in path:
        return Completions(request)
    if "/responses" in path:
        return OpenAI(request)
    return Google(request, "stream" in path) if "generatecontent" in path.lower() else None


def new_id(prefix):
    return prefix + uuid.uuid4().hex


def text_of(content):
    texts = [content] if isinstance(content, str) else [block.get("text", "") for block in content or []]
    asides = ("<system-reminder", "<environment_context", "<turn_aborted")
    return "\n".join(text for text in texts if text and not text.lstrip().startswith(asides))


def server_events(events):
    body = "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events)
    return "text/event-stream", body


class Api:
    def __init__(self, request):
        self.request = request

    def refusal(self, why):
        """For a plan's limit, or a server that is busy."""
        kinds = {"limit": "rate_limit_error" if isinstance(self, Anthropic) else "usage_limit_reached"}
        error = {"type": kinds.get(why, "overloaded_error"), "message": why, "resets_at": RESETS_AT}
        return (
            429 if why == "limit" else 503,
            "application/json",
            json.dumps({"type": "error", "error": error}),
        )

    def is_main(self):
        """The rest are side jobs, such as naming the session."""
        return bool(self.request.get("tools"))

    def newest_turn(self):
        """The last prompt, and the tools' results of each response since."""
        prompt, results = "", []
        for said, answered in self.history():
            results += [" ".join(answered)] * bool(answered)
            if said:
                prompt, results = said[-1], []
        return prompt, results


class Anthropic(Api):
    def history(self):
        for content in (it["content"] for it in self.request["messages"] if it["role"] == "user"):
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            said = [it["text"] for it in blocks if it["type"] == "text" and text_of([it])]
            yield said, [text_of(it.get("content")) for it in blocks if it["type"] == "tool_result"]

    def call(self, kind, given, folder):
        plan_file = (
            "".join(re.findall(r"/[\w./-]+/plans/[\w-]+\.md", json.dumps(self.request))[-1:])
            if "plan" in kind
            else ""
        )
        if kind == "todos":
            todos = [{"content": text, "activeForm": text, "status": status} for text, status in given]
            return "TodoWrite", {"todos": todos}
        if kind == "change":
            return "Edit", {"file_path": f"{folder}/app.py", "old_string": given[0], "new_string": given[1]}
        return {
            "look-up": ("mcp__till__look_up", {}),
            "view": ("Read", {"file_path": f"{folder}/app.py"}),
            "shell": ("Bash", {"command": given, "description": ABOUT}),
            "read": ("Read", {"file_path": f"{folder}/app.py"}),
            "edit": ("Edit", {"file_path": f"{folder}/app.py", **EDIT}),
            "ask": ("AskUserQuestion", {"questions": given}),
            "save-plan": ("Write", {"file_path": plan_file, "content": given}),
            "write": ("Write", {"file_path": f"{folder}/tall.txt", "content": given}),
            "plan": ("ExitPlanMode", {}),
            "order": ("mcp__till__order", {}),
            "agent": ("Agent", {"description": "Build", "prompt": given, "subagent_type": "general-purpose"}),
        }[kind]

    def respond(self, text, calls):
        usage = {"input_tokens": self.tokens, "output_tokens": 10}
        message = {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": self.request["model"],
        }
        events = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})]
        verdicts = {}
        for name, given in calls:
            block = {"type": "tool_use", "id": new_id("toolu_"), "name": name, "input": {}}
            verdicts[block["id"]] = RISKY if "risky" in str(given) else HARMLESS
            blocks.append((block, {"type": "input_json_delta", "partial_json": json.dumps(given)}))
        for index, (block, delta) in enumerate(blocks):
            events += [
                {"type": "content_block_start", "index": index, "content_block": block},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        end = {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}}
        if "safeguards" in self.request:  # in auto mode, the model's server judges each call
            status = {"type": "available", "tool_uses": verdicts}
            end["delta"]["safeguard_results"] = [{"type": "dangerous_tool_use", "status": status}]
        return server_events([*events, {**end, "usage": usage}, {"type": "message_stop"}])


class OpenAI(Api):
    def tools(self):
        """Newer models list theirs inside the input."""
        groups = [group for item in self.request["input"] for group in item.get("tools", [])]
        listed = [*self.request.get("tools", []), *(it for group in groups for it in group.get("tools", []))]
        return {tool.get("name") for tool in listed}

    def is_main(self):
        return bool(self.tools()) and not self.newest_turn()[0].startswith("Generate a concise")

    def history(self):
        answered = []
        for item in [*self.request["input"], {}]:
            if item.get("type", "").endswith("call_output"):
                answered.append(text_of(item["output"]))
            else:
                said = text_of(item["content"]) if item.get("role") == "user" else ""
                if item.get("type") == "agent_message" and item["author"] == "/root":  # a sub-agent's task
                    said = "".join(re.findall(r'do-[^"]*', json.dumps(item)))
                yield [said] * bool(said), answered
                answered = []

    def call(self, kind, given, folder):
        if kind == "ask" and "request_user_input_async" not in self.tools():
            return "request_user_input", {"questions": [{"id": f"q{n}", **it} for n, it in enumerate(given)]}
        if kind == "ask":
            asked = [
                {"title": it["question"], "options": [o["label"] for o in it["options"]]} for it in given
            ]
            return "request_user_input_async", {"questions": asked}
        if kind == "agent":
            return "spawn_agent", {"task_name": new_id("job_")[:12], "message": given, "fork_turns": "none"}
        patch = "*** Begin Patch\n*** Update File: app.py\n@@\n-{old_string}\n+{new_string}\n*** End Patch\n"
        escalated = {"sandbox_permissions": "require_escalated", "justification": ABOUT}
        if kind == "change":
            kind, patch = "edit", patch.format(old_string=given[0], new_string=given[1])
        elif kind == "write":
            added = "".join(f"+{line}\n" for line in given.splitlines())
            kind, patch = "edit", f"*** Begin Patch\n*** Add File: tall.txt\n{added}*** End Patch\n"
        else:
            patch = patch.format(**EDIT)
        plan = [{"step": text, "status": status} for text, status in given] if kind == "todos" else []
        found = {
            "view": ("exec_command", {"cmd": "cat app.py"}),
            "todos": ("update_plan", {"plan": plan}),
            "look-up": ("mcp__till__look_up", {}),
            "shell": ("exec_command", {"cmd": given, **escalated}),
            "edit": ("apply_patch", patch),
            "order": ("mcp__till__order", {}),
        }
        if kind in found and "exec" in self.tools():  # such a model calls its tools from JavaScript
            return "exec", f"text(await tools.{found[kind][0]}({json.dumps(found[kind][1])}))"
        return found.get(kind)

    def respond(self, text, calls):
        response = {"id": new_id("resp_")}
        said = [{"type": "output_text", "text": text}]
        items = [{"type": "message", "role": "assistant", "id": new_id("msg_"), "content": said}]
        for name, given in calls:
            as_text = {"type": "custom_tool_call", "input": given}
            shape = (
                as_text
                if isinstance(given, str)
                else {"type": "function_call", "arguments": json.dumps(given)}
            )
            items.append({"id": new_id("fc_"), "call_id": new_id("call_"), "name": name, **shape})
            if name == "spawn_agent":
                items[-1]["namespace"] = "collaboration"
        usage = {"input_tokens": self.tokens, "output_tokens": 10, "total_tokens": self.tokens + 10}
        return server_events(
            [
                {"type": "response.created", "response": response},
                {"type": "response.output_item.added", "item": {**items[0], "content": []}},
                {"type": "response.output_text.delta", "delta": text},
                *({"type": "response.output_item.done", "item": item} for item in items),
                {"type": "response.completed", "response": {**response, "usage": usage}},
            ]
        )


class Completions(Api):
    """For OpenCode, Pi and Qwen, whose tools have names of their own."""

    def tools(self):
        return {tool["function"]["name"]: tool["function"] for tool in self.request.get("tools", [])}

    def history(self):
        answered = []
        for message in [*self.request["messages"], {}]:
            if message.get("role") == "tool":
                answered.append(text_of(message["content"]))
            else:
                said = text_of(message["content"]) if message.get("role") == "user" else ""
                yield [said] * bool(said), answered
                answered = []

    def call(self, kind, given, folder):
        path, old, new = f"{folder}/app.py", *EDIT.values()
        todos = given if kind == "todos" else []
        todos = [
            {"id": text, "content": text, "status": status, "priority": "high"} for text, status in todos
        ]
        paths = dict.fromkeys(["path", "filePath", "file_path"], path)
        change = {**EDIT, "oldString": old, "newString": new, "edits": [{"oldText": old, "newText": new}]}
        names, arguments = {
            "shell": (["bash", "run_shell_command"], {"command": given, "description": ABOUT}),
            "read": (["read", "read_file"], paths),
            "edit": (["edit"], paths | change),
            "ask": (["question"], {"questions": given}),
            "todos": (["todowrite", "todo_write"], {"todos": todos}),
            "agent": (["task"], {"description": "Build", "prompt": given, "subagent_type": "general"}),
        }.get(kind, ([], {}))
        for name in self.tools().keys() & names:
            known = self.tools()[name]["parameters"]["properties"]
            return name, {key: value for key, value in arguments.items() if key in known}
        return None

    def respond(self, text, calls):
        listed = [
            {
                "index": index,
                "id": new_id("call_"),
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(given)},
            }
            for index, (name, given) in enumerate(calls)
        ]
        head = {"id": new_id("chat_"), "created": 1, "model": self.request["model"]}
        usage = {"prompt_tokens": self.tokens, "completion_tokens": 10, "total_tokens": self.tokens + 10}
        said, end = {"role": "assistant", "content": text}, "tool_calls" if calls else "stop"
        if not self.request.get("stream"):
            choice = {"index": 0, "message": said, "finish_reason": "stop"}
            return "application/json", json.dumps({**head, "choices": [choice], "usage": usage})
        deltas = [said, *({"tool_calls": [call]} for call in listed)]
        chunks = [{**head, "choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        chunks.append({**head, "choices": [{"index": 0, "delta": {}, "finish_reason": end}], "usage": usage})
        return "text/event-stream", "".join(f"data: {it}\n\n" for it in [*map(json.dumps, chunks), "[DONE]"])


class Google(Api):
    def __init__(self, request, streamed):
        super().__init__(request)
        self.streamed = streamed

    def history(self):
        for parts in (it.get("parts", []) for it in self.request["contents"] if it.get("role") == "user"):
            answered = [
                json.dumps(it["functionResponse"].get("response")) for it in parts if "functionResponse" in it
            ]
            yield [it["text"] for it in parts if it.get("text", "").strip()], answered

    def call(self, kind, given, folder):
        plans = re.findall(r"/[\w./-]+/plans\b", json.dumps(self.request)) if "plan" in kind else []
        plan_file = f"{''.join(plans[-1:])}/plan.md"
        return {
            "shell": ("run_shell_command", {"command": given, "description": ABOUT}),
            "read": ("read_file", {"file_path": f"{folder}/app.py"}),
            "edit": ("replace", {"file_path": f"{folder}/app.py", "instruction": "Raise the price", **EDIT}),
            "ask": (
                "ask_user",
                {"questions": [{**it, "type": "choice"} for it in given] if kind == "ask" else []},
            ),
            "save-plan": ("write_file", {"file_path": plan_file, "content": given}),
            "plan": ("exit_plan_mode", {"plan_filename": "plan.md"}),
        }.get(kind)

    def respond(self, text, calls):
        parts = [{"text": text}, *({"functionCall": {"name": name, "args": given}} for name, given in calls)]
        usage = {"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20}
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        body = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        return ("text/event-stream", f"data: {body}\n\n") if self.streamed else ("application/json", body)
