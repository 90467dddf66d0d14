"""The one client of the bridge's socket. Run as a script, it is the agents' hook.

An agent starts it for every event, with `python -I -S`, so it imports next to nothing.

A request is the line `VERB PID LENGTH`, then that many bytes. The bridge's first line is `wait` when
another line will follow, and is otherwise the whole reply.
"""

import _socket
import posix
import sys

MAX_BODY = 32 << 20
ACK_SECONDS = 0.2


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


class Call:
    """One request. Raises OSError when the bridge is absent, gone or too slow."""

    def __init__(self, path: str, verb: str, body: bytes, seconds: float) -> None:
        self._socket = _socket.socket(_socket.AF_UNIX)
        self._received = b""
        self._socket.settimeout(seconds)
        attach(self._socket, path)
        self._socket.sendall(f"{verb} {posix.getpid()} {len(body)}\n".encode() + body)

    def read(self, seconds: float | None) -> bytes:
        self._socket.settimeout(seconds)
        while b"\n" not in self._received:
            chunk = self._socket.recv(1 << 16)
            if not chunk:
                raise ConnectionResetError
            self._received += chunk
        line, _, self._received = self._received.partition(b"\n")
        return line

    def write(self, line: bytes) -> None:
        self._socket.sendall(line + b"\n")


def hook(path: str, agent: str) -> None:
    try:
        call = Call(path, f"hook:{agent}", sys.stdin.buffer.read(), ACK_SECONDS)
        if call.read(ACK_SECONDS) == b"wait":
            sys.stdout.buffer.write(call.read(None))
            sys.stdout.buffer.flush()
            call.write(b"taken")
    except OSError:
        pass  # the agent carries on as if gonogo were not installed


if __name__ == "__main__":
    hook(*sys.argv[1:3])
    posix._exit(0)  # the agent is waiting; skip the interpreter's clean-up
