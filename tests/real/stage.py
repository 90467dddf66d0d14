"""One real agent, set up as somebody has it, with the owner's phone beside it."""

import json
import re
import shlex

from bot.demo.sandbox import eventually
from tests.real import agents

SETTINGS = {"claude": ".claude/settings.json", "gemini": ".gemini/settings.json"}
HOOKS = {**SETTINGS, "codex": ".codex/hooks.json"}


def merged(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: merged(old.get(key), new[key]) if key in new else old[key] for key in old | new}
    return old + new if isinstance(old, list) else new


class Stage:
    def __init__(self, world, model, name, has_protocol):
        self.world, self.model, self.phone = world, model, world.phone
        self.name, self.has_protocol = name, has_protocol
        self.head = f"shop · {name.capitalize()}"
        self.arguments, self.variables, self.wrapper = [], {}, []
        self.size = (80, 24)
        self.ready = "|".join(["❯", "Ask Codex", " > "])
        self.keeps_hooks = False  # under Codex's daemon
        self.desk = None

    # Before it starts.

    def edit(self, file, **settings):
        path = self.world.home / file
        path.write_text(json.dumps(merged(json.loads(path.read_text()) if path.exists() else {}, settings)))

    def set(self, **settings):
        self.edit(SETTINGS[self.name], **settings)

    def configure_codex(self, line="", without=()):
        path = self.world.home / ".codex/config.toml"
        kept = [old for old in path.read_text().split("\n") if not old.startswith(tuple(without))]
        path.write_text("\n".join([line, *kept]))

    def add_hook(self, event, script):
        hook = {"type": "command", "command": shlex.join(["sh", "-c", script])}
        self.edit(HOOKS[self.name], hooks={event: [{"hooks": [hook]}]})

    def start(self):
        if self.name == "codex" and self.has_protocol:
            agents.use_the_daemon(self.world, with_hooks=self.keeps_hooks)
        elif self.name == "codex":
            self.arguments += ["--no-daemon", "--dangerously-bypass-hook-trust"]
        elif self.name == "claude" and not self.has_protocol:
            agents.switch_the_mod_off(self.world)
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        argv = ["env", *variables, str(agents.PROGRAMS / self.name), *self.arguments]
        if self.wrapper:
            argv = [*self.wrapper, shlex.join(argv)]
        self.desk = agents.open_desk(self.world, argv, self.model.folder, self.size)
        self.desk.pane.window.select()
        eventually(lambda: re.search(self.ready, self.desk.screen()), "the agent to start")

    def bind(self, is_reached=True):
        wanted = (
            {"claude": "mod", "codex": "daemon"}[self.name] if self.has_protocol and is_reached else "tmux"
        )
        eventually(lambda: [one for one in self.world.agents() if wanted in one["reach"]], wanted)
        self.world.bind()

    # What the owner does.

    def talk(self, text="hello"):
        self.world.deliver(text)
        self.phone.sees(f"{self.head}\nReceived {len(text)} characters")

    def allow(self, file="allowed"):
        self.world.deliver(f"do-shell touch {file}")
        card = self.phone.sees(f"touch {file}", "Allow", "Deny")
        assert self.phone.tap(card, "Allow") == ""
        self.phone.sees("Allowed at", on=card)
        eventually((self.desk.folder / file).exists, "the command to run")

    def start_waiting(self, text="do-wait"):
        self.world.deliver(text)
        eventually(lambda: self.model.prompts and text[-20:] in self.model.prompts[-1], "the turn")

    def ask_at_the_desk_and_leave(self, text):
        """The model answers only then, since a prompt that finds the owner at the desk has a late card."""
        self.desk.paste(f"do-wait {text}")
        self.world.wait_for_the_turn(text)
        self.world.leave_the_desk()
        self.model.go_on.set()

    def stop(self):
        self.phone.write("/stop")
        self.phone.sees("Interrupted")

    def rings(self):
        """The bot's messages that made a sound."""
        self.world.settle()
        return [it.text for it in self.phone.bubbles if it.from_bot and not it.silent]

    def check_nothing_odd_was_said(self):
        self.world.settle()
        odd = r"is blocked|unknown|Not confirmed|Held:"
        assert [text for text in self.world.bot_texts() if re.search(odd, text)] == []
        assert len(self.world.agents()) == 1
