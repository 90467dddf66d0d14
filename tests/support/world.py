"""The demo's sandbox, with what tests need on top: a clock to move, agents to script, a bridge to kill."""

import json
import mmap
import re
import struct
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from bot import pairing
from bot.chat.router import ONE_MOMENT
from bot.demo.phone import Phone
from bot.demo.sandbox import GONOGO, Sandbox, eventually
from bot.store import BotStore
from bridge.agents.store import AgentStore
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from tests.support.warm import Warm

HERE = Path(__file__).parent


class Desk:
    """An agent's pane, as someone at the keyboard has it."""

    def __init__(self, world, pane, folder):
        self.world = world
        self.pane = pane
        self.folder = folder

    def screen(self):
        return "\n".join(self.pane.capture_pane())

    def shows(self, words):
        try:
            eventually(lambda: words in self.screen(), repr(words))
        except TimeoutError as error:
            raise AssertionError(f"{error} The pane shows:\n{self.screen()}") from None

    def press(self, *keys):
        self.pane.cmd("send-keys", *keys)

    def enter(self, text):
        self.press("-l", text)
        self.shows(text[-20:])
        self.press("Enter")

    def paste(self, text, enter=True):
        self._put(text)
        self.shows(text[-20:])
        if enter:
            self._press_until("Enter", lambda: self._has_left_the_box(text[-20:]))

    def _put(self, text):
        self.pane.server.cmd("set-buffer", "--", text)
        self.pane.cmd("paste-buffer", "-p")

    def _has_left_the_box(self, words):
        """While an agent redraws, its cursor is elsewhere for a moment. So one look proves nothing."""
        return all(time.sleep(0.03) or words not in self._cursor_line() for _ in range(5))

    def clear_box(self):
        """A stop before the model's first word puts the prompt back."""
        self.press("C-u")

    def has_dialog(self):
        return re.search(r"[❯›●] 1\. ", self.screen())

    def shows_dialog(self):
        eventually(self.has_dialog, "a dialog")

    def answer(self, key):
        self.shows_dialog()
        self._press_until(key, lambda: not self.has_dialog())

    def _cursor_line(self):
        row = self.pane.cmd("display", "-p", "#{cursor_y}").stdout[0]
        return "".join(self.pane.cmd("capture-pane", "-p", "-S", row, "-E", row).stdout)

    def _press_until(self, key, has_worked):
        """An agent drops a key that comes too soon, and nothing shows when it is ready. So press again."""
        for look in range(1000):
            if has_worked():
                return
            if look % 100 == 10:
                self.press(key)
            time.sleep(0.02)
        raise AssertionError(f"{key} did nothing. The pane shows:\n{self.screen()}")

    def processes(self):
        return psutil.Process(int(self.pane.pane_pid)).children(recursive=True)

    def scripted(self, *calls, reply="The turn is over."):
        """A prompt that makes these calls, each (tool, input) or (tool, input, hook fields)."""
        path = self.world.home / uuid.uuid4().hex[:8]
        path.write_text(json.dumps({"calls": [[*call, {}][:3] for call in calls], "reply": reply}))
        return json.dumps({"script": str(path)})

    def wake(self, text):
        """A prompt that the sample agent seems to make for itself, so it is no sign of anyone at the desk."""
        (self.folder / "woken").touch()
        self.enter(text)

    def script(self, *calls, **reply):
        self.wake(self.scripted(*calls, **reply))

    def recorded(self, name, count=0):
        def read():
            path = self.folder / f"{name}.jsonl"
            lines = path.read_text().split("\n")[:-1] if path.exists() else []
            return [[json.loads(line) for line in lines]] if len(lines) >= count else None

        return eventually(read, f"{count} {name}")[0]

    def waiting_hooks(self):
        found = []
        for child in self.processes():
            try:
                argv = child.cmdline()
                if any(word.endswith("client.py") for word in argv) and "follow:claude" not in argv:
                    found.append(child)
            except psutil.Error:
                continue
        return found


class LatePhone(Phone):
    """Dates its messages by the moved clock."""

    ahead = 0
    open_store = None

    def answer(self, query):
        """Of a tap that is slow to handle, the refusal comes as a message."""
        alert = super().answer(query)
        if self.api.toasts[query] != ONE_MOMENT:
            return alert
        store, key = self.open_store(), f"late:{query}"
        eventually(lambda: not store.one("SELECT 1 FROM inbox WHERE instr(incoming, ?)", query), "its end")
        eventually(lambda: not store.one("SELECT 1 FROM outbox WHERE key = ?", key), "its refusal")
        message = store.one("SELECT message FROM sent WHERE key = ?", key)
        return self.api.bubbles[message].text if message else ""

    def write(self, text, reply_to=None, age=0, **overrides):
        return super().write(text, reply_to, **{"date": int(time.time() + self.ahead - age), **overrides})


class World(Sandbox):
    is_warm = (
        "pytest" in sys.modules
    )  # a benchmark, or a test of the start itself, wants a process of its own

    def __init__(self, split=False):
        super().__init__()
        self.split = split
        self.phone = LatePhone(self.api, 1001, "Owner")
        self.phone.open_store = self.store
        self.stranger = Phone(self.api, 6666, "Stranger")
        self.chat_home = self.home / ("chat" if split else "gonogo")
        self.config = self.home / "gonogo/config.toml"
        self.bridges = []
        self.desks = []  # those outside the default tmux
        self.expected_refusals = ()
        (self.home / "clock").write_bytes(bytes(8))
        with open(self.home / "clock", "r+b") as file:
            self._clock = mmap.mmap(file.fileno(), 8)

    def tmux_pids(self):
        """Of its server, while one runs."""
        return list(map(int, self._tmux.cmd("display", "-p", "#{pid}").stdout)) if self._tmux else []

    def move_clock(self, seconds):
        self.phone.ahead += seconds
        self._clock[:] = struct.pack("d", self.phone.ahead)

    def start(self, *argv, token=False, **options):
        if not (
            self.is_warm and argv[2:3] == (HERE / "launch.py",) and hasattr(options.get("stdout"), "name")
        ):
            return super().start(*argv, token=token, **options)
        secret = {"GONOGO_BOT_TOKEN": self.api.token} if token else {}
        child = Warm(argv[2:], self.env | secret | options.get("env", {}), self.home, options["stdout"].name)
        self._children.append(child)
        return child

    def gonogo(self, *arguments, **options):
        """Starts a command, on the side of a split bridge to which it belongs."""
        if arguments[0] in ("pair", "unpair", "log"):
            options["env"] = {"GONOGO_HOME": str(self.chat_home), **options.get("env", {})}
        return self.start(*GONOGO, *arguments, **options)

    def finish(self, child):
        out, err = child.communicate(timeout=60)
        assert "Traceback" not in err, err
        return child.returncode, out, err

    def output(self, *arguments, **options):
        status, out, err = self.finish(self.gonogo(*arguments, **options))
        assert status == 0, err
        return out

    def error(self, *arguments, **options):
        """The one line with which a command fails."""
        status, _, err = self.finish(self.gonogo(*arguments, **options))
        assert (status, err.count("\n")) == (1, 1), err
        return err

    def audit(self):
        """Once no action is under way."""

        def read():
            entries = [json.loads(line) for line in self.output("log", "--json").splitlines()]
            return all(entry["state"] != "claimed" for entry in entries) and [entries]

        return eventually(read, "the actions to end")[0]

    def boot(self):
        for half in ("machine", "chat") if self.split else ("whole",):
            self.bridges.append(
                self.start_bridge([sys.executable, "-I", HERE / "launch.py", half, self.home])
            )
        return self

    def kill(self):
        while self.bridges:
            bridge = self.bridges.pop()
            bridge.kill()
            bridge.wait()

    def restart(self):
        self.kill()
        self.boot()

    def store(self):
        return BotStore(Home.inside(self.chat_home))

    def machine_store(self):
        return MachineStore(Home.inside(self.home / "gonogo"))

    def pairing_code(self):
        return pairing.issue(self.store())

    def settle(self, waiting=0):
        """Returns once everything sent to the bridge before now has been dealt with and answered."""
        marker = self.phone.write("/help")
        self.phone.until(
            lambda: [it for it in self.phone.bubbles if it.id > marker.id and "/bind" in it.text], "help"
        )
        store = self.store()
        # The board, and cards that are put off, go when they will.
        queued = "SELECT count(*) FROM outbox WHERE key NOT LIKE 'board:%'"
        busy = "SELECT 1 FROM inbox WHERE incoming NOTNULL"
        eventually(lambda: not store.one(busy) and store.one(queued) <= waiting, "the bridge to fall idle")

    def restart_tmux(self):
        server = psutil.Process(int(self.run("tmux", "display", "-p", "#{pid}")))
        server.terminate()
        eventually(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE, "tmux to end")
        self._tmux = None

    def _bot_messages(self):
        return [bubble for bubble in self.phone.bubbles if bubble.from_bot and not bubble.pinned]

    def bot_texts(self):
        return [bubble.text for bubble in self._bot_messages()]

    def cards_with(self, words):
        """A card that came without a sound may later be named in a ring, which is no copy of it."""
        return [
            it for it in self._bot_messages() if words in it.text and not it.text.startswith("Still open")
        ]

    def scripted_agent(self):
        if not (self.home / ".claude/settings.json").exists():
            self.output("hooks", "install")
        return self.agent_command((HERE / "agent.py").read_text())

    def agent(self, name="shop"):
        desk = Desk(self, self.open_pane(self.scripted_agent(), self.home / name), self.home / name)
        desk.shows("❯")
        return desk

    def bind(self, name="shop"):
        self.phone.write(f"/bind {name}")
        return self.phone.sees("Bound to")

    def panel(self, bound):
        """From the message that says "Bound to"."""
        self.phone.tap(bound, "More…")
        return self.phone.sees("Reached by", "End")

    def leave_the_desk(self):
        """Whoever proposes something from the phone is not at the desk."""
        self.phone.write("/run")
        self.phone.sees("ommand")

    def wait_for_the_turn(self, prompt):
        """Typed at the desk, it counts as a sign of the owner only once the bridge has heard of it."""
        records = AgentStore(self.machine_store()).records
        eventually(lambda: any(one.turn and prompt in one.turn.prompt for one in records().values()), prompt)

    def put_the_phone_down(self):
        self.move_clock(31)

    def deliver(self, text):
        sent = self.phone.write(text)
        self.phone.until(lambda: sent.reaction, f"a receipt for {text[:40]!r}")

    def own_processes(self, word=None):
        """A daemon or a tmux server is nobody's child, but has this world's home."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home) and word in (None, *process.cmdline()):
                    found.append(process)
        return found

    def close(self):
        for process in self.own_processes():
            with suppress(psutil.Error):
                process.kill()
        super().close()

    def agents(self):
        return json.loads(self.output("status", "--json"))["agents"]

    def check_health(self):
        log = self.log.read_text() if self.log.exists() else ""
        assert "Traceback" not in log, log
        assert self.api.token not in log
        # A killed bridge leaves its poll behind, and may repeat what it had not yet recorded.
        tolerated = ("terminated by other", "query is too old", "not modified", *self.expected_refusals)
        assert [it for it in self.api.refusals if not any(words in it for words in tolerated)] == []
