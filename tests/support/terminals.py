"""Places other than the default tmux in which an agent can run."""

import fcntl
import json
import os
import pty
import shlex
import struct
import subprocess
import termios
import threading
from contextlib import suppress
from types import MappingProxyType

import libtmux
import psutil
import pyte

from bot.demo.sandbox import eventually
from tests.support.world import Desk

_KEYS = {"Enter": "\r", "Escape": "\x1b", "C-u": "\x15", "C-d": "\x04", "C-z": "\x1a", "Down": "\x1b[B"}


class PlainDesk(Desk):
    """A pseudo-terminal with no multiplexer."""

    answers = MappingProxyType({})

    def __init__(self, world, argv, folder):
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(world, None, folder)
        self._keyboard, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
        self._screen, self._drawing = pyte.Screen(100, 30), threading.Lock()
        self._screen.write_process_input = lambda reply: os.write(self._keyboard, reply.encode())
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        self.process = world.start(
            *argv,
            cwd=folder,
            env={"TERM": "xterm-256color"},
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **streams,
        )
        os.close(terminal)
        world.desks.append(self)
        threading.Thread(target=self._draw, daemon=True).start()

    def _draw(self):
        stream = pyte.ByteStream(self._screen)
        with suppress(OSError):
            while output := os.read(self._keyboard, 1 << 16):
                for question, answer in self.answers.items():
                    if question in output:
                        os.write(self._keyboard, answer)
                with self._drawing, suppress(TypeError):  # pyte does not know every private sequence
                    stream.feed(output)
        os.close(self._keyboard)

    def screen(self):
        with self._drawing:
            return "\n".join(line.rstrip() for line in self._screen.display)

    def press(self, *keys):
        text = keys[1] if keys[0] == "-l" else "".join(_KEYS.get(key, key) for key in keys)
        os.write(self._keyboard, text.encode())

    def _put(self, text):
        self.press("-l", f"\x1b[200~{text}\x1b[201~")

    def _cursor_line(self):
        return self.screen().split("\n")[self._screen.cursor.y]

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)


class Client(PlainDesk):
    """A terminal that is attached to the default tmux, and tells it its colours as real ones do."""

    answers = MappingProxyType(
        {b"\x1b]10;?": b"\x1b]10;rgb:dddd/dddd/dddd\x1b\\", b"\x1b]11;?": b"\x1b]11;rgb:1e1e/1e1e/2e2e\x1b\\"}
    )

    def __init__(self, world):
        pane = world.open_pane(["cat"], world.home)
        super().__init__(world, ["tmux", "-u", "attach"], world.home)
        eventually(lambda: pane.cmd("display", "-p", "#{session_attached}").stdout == ["1"], "the client")
        self.shows("[0]")


def on_another_server(world, argv, folder, socket=None):
    folder.mkdir(parents=True, exist_ok=True)
    socket = socket or world.home / f"tmux-{os.getuid()}/side"
    socket.parent.mkdir(mode=0o700, exist_ok=True)
    command = f"exec {shlex.join(map(str, argv))}"
    world.run(
        "tmux",
        "-u",
        "-S",
        socket,
        "-f",
        os.devnull,
        "new-session",
        "-d",
        "-x100",
        "-y30",
        command,
        cwd=folder,
    )
    desk = Desk(world, libtmux.Server(socket_path=socket).panes[0], folder)
    world.desks.append(desk)
    return desk


def behind_script(world, argv, folder):
    command = ["script", "-qc", f"exec {shlex.join(map(str, argv))}", os.devnull]
    return Desk(world, world.open_pane(command, folder), folder)


class Editor:
    """Hosts Claude Code as VS Code does, through the Agent SDK's pipes."""

    def __init__(self, world, program, folder, entrypoint="claude-vscode"):
        flags = (
            "--input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio"
        )
        env = {"CLAUDE_CODE_ENTRYPOINT": entrypoint}
        self.process = world.start(program, *flags.split(), cwd=folder, env=env, stdin=subprocess.PIPE)
        self.world, self.folder, self.heard = world, folder, []
        threading.Thread(target=self._listen, daemon=True).start()
        self._say({"type": "control_request", "request_id": "start", "request": {"subtype": "initialize"}})
        eventually(lambda: self.heard, "Claude to start")

    def _listen(self):
        with suppress(ValueError):
            for line in self.process.stdout:
                self.heard.append(json.loads(line))

    def _say(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def paste(self, text):
        self._say({"type": "user", "message": {"role": "user", "content": text}})

    def shows(self, words):
        eventually(lambda: words in json.dumps(self.heard), words)

    def clear_box(self):
        pass

    def _asking(self):
        over = [one["request_id"] for one in self.heard if one["type"] == "control_cancel_request"]
        return [
            one for one in self.heard if one["type"] == "control_request" and one["request_id"] not in over
        ]

    def answer(self, key):
        asked = eventually(self._asking, "a dialog")[-1]
        verdict = {"behavior": "allow", "updatedInput": asked["request"]["input"]}
        response = {"subtype": "success", "request_id": asked["request_id"], "response": verdict}
        self._say({"type": "control_response", "response": response})
