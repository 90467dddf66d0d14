"""The one client of the bridge's socket. Run as a script, it is a hook, or the child of Claude's mod.

An agent starts it for every event, with `python -I -S`, so it imports next to nothing. It must run on
Python 3.9, which macOS brings, should the bridge's own have been deleted.

A request is the line `VERB PID LENGTH`, then that many bytes. A hook adds `BEGAN_AT STARTER [ENTRYPOINT]` to
the line, since a slow bridge may read it after the hook has gone. STARTER is the process above its shell.
The bridge's first line is `wait` when more will follow, and is otherwise the whole reply.
A waiting hook may get these before its answer, which is empty if it has none:

    beat         give up unless another line comes soon, since the desk is kept waiting meanwhile
    stay NAME    the request is stored. Should the bridge go, ask the next one for it by that name
"""

import _socket
import posix
import sys
import time

MAX_BODY = 32 << 20
ACK_SECONDS = 0.2
UNHURRIED_ACK_SECONDS = 3
RESENDS = 3  # to bridges that go before they have said `stay`
BEAT_SECONDS = 1
STAY_SECONDS = 30
ORPHAN_SECONDS = 10
_BEGAN_AT = time.time()


def attach(socket: _socket.socket, path: str, *, bind: bool = False) -> None:
    """A socket's address holds about 100 bytes, so a longer path is reached from its own folder."""
    action = socket.bind if bind else socket.connect
    if len(path.encode(errors="replace")) < 100:
        action(path)
        return
    folder, _, name = path.rpartition("/")
    here = posix.getcwd()
    posix.chdir(folder)
    try:
        action(name)
    finally:
        posix.chdir(here)


def _origin(verb: str) -> str:
    try:
        with open(f"/proc/{posix.getppid()}/stat", "rb", buffering=0) as file:
            starter = int(file.read(4096).rpartition(b")")[2].split()[1])
    except OSError:  # macOS tells only through ctypes, which takes too long to load
        starter = 0
    entrypoint = posix.environ.get(b"CLAUDE_CODE_ENTRYPOINT", b"") if verb == "hook:claude" else b""
    return f"{_BEGAN_AT} {starter} {''.join(ascii(entrypoint)[2:-1][:40].split())}"


class Call:
    """One request. Raises OSError when the bridge is absent, gone or too slow."""

    def __init__(self, path: str, verb: str, body: bytes, seconds: float) -> None:
        self._socket = _socket.socket(_socket.AF_UNIX)
        self._received = b""
        self._socket.settimeout(seconds)
        attach(self._socket, path)
        origin = _origin(verb) if verb.startswith("hook:") else ""
        head = f"{verb} {posix.getpid()} {len(body)} {origin}\n"
        self._socket.sendall(head.encode() + body)

    def read(self, seconds: "float | None") -> bytes:
        self._socket.settimeout(seconds)
        while b"\n" not in self._received:
            chunk = self._socket.recv(1 << 16)
            if not chunk:
                raise ConnectionResetError
            self._received += chunk
        line, _, self._received = self._received.partition(b"\n")
        return line

    def append(self, content: bytes) -> None:
        self._socket.sendall(content)

    def write(self, line: bytes) -> None:
        self._socket.sendall(line + b"\n")


def hook(path: str, verb: str) -> None:
    body = sys.stdin.buffer.read()
    seconds = _seconds_to_be_taken(verb, body)
    again = []  # what to ask of the next bridge, should this one go
    if seconds == STAY_SECONDS:
        call, again = _next_bridge(path, verb, body), [(verb, body)] * RESENDS
    else:
        call = Call(path, verb, body, seconds)
        if call.read(seconds) != b"wait":
            return
    patience = None
    while True:
        try:
            line = call.read(patience)
        except ConnectionError:
            if not again:
                raise
            call = _next_bridge(path, *again.pop())
            continue
        if line == b"beat":
            patience = 3 * BEAT_SECONDS
        elif line.startswith(b"stay "):
            again = [("hook-back", b'"%s"' % line.removeprefix(b"stay "))] * RESENDS
        elif line != b"wait":
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()
            call.write(b"taken")
            return


def _seconds_to_be_taken(verb: str, body: bytes) -> float:
    """A hook waits longer if it keeps nobody waiting, or if no key could carry the phone's answer."""
    if verb != "hook:claude":
        return ACK_SECONDS
    if b'"hook_event_name":"Elicitation' in body:  # a form takes no keys
        return UNHURRIED_ACK_SECONDS
    if b'"hook_event_name":"PermissionRequest"' not in body:
        return ACK_SECONDS
    shows_its_dialog = posix.environ.get(b"CLAUDE_CODE_ENTRYPOINT") == b"cli" and b'"agent_id":' not in body
    if b"TMUX" in posix.environ:
        return UNHURRIED_ACK_SECONDS if shows_its_dialog else ACK_SECONDS
    return STAY_SECONDS if shows_its_dialog else UNHURRIED_ACK_SECONDS


def _next_bridge(path: str, verb: str, body: bytes) -> Call:
    """One that has taken the request, and has more to say."""
    deadline = time.monotonic() + STAY_SECONDS
    while (seconds := deadline - time.monotonic()) > 0:
        try:
            call = Call(path, verb, body, seconds)
            if call.read(seconds) == b"wait":
                return call
            break
        except OSError:
            time.sleep(ACK_SECONDS)
    raise ConnectionRefusedError


def follow(path: str, verb: str) -> None:
    """Prints each line of the bridge's, through its restarts, for as long as the agent lives."""
    hello, agent = sys.stdin.buffer.read(), posix.getppid()
    call = None
    while posix.getppid() == agent != 1:
        try:
            call = call or Call(path, verb, hello, ACK_SECONDS)
            line = call.read(ORPHAN_SECONDS)
            if line != b"wait":
                sys.stdout.buffer.write(line + b"\n")
                sys.stdout.buffer.flush()
        except TimeoutError:
            continue
        except OSError:
            call = None
            time.sleep(BEAT_SECONDS)


if __name__ == "__main__":
    socket_path, word = sys.argv[1:3]  # an agent's name alone stands for its hook
    try:
        if word.startswith("follow:"):
            follow(socket_path, word)
        else:
            hook(socket_path, word if ":" in word else f"hook:{word}")
    finally:
        posix._exit(0)  # whatever happened, the agent carries on; and it is waiting, so skip the clean-up
