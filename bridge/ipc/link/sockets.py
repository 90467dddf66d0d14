"""The Unix sockets to which `gonogo link` attaches. That command stays small, so this loads no asyncio."""

import os
import socket
import threading
from contextlib import suppress
from pathlib import Path

from bridge.ipc import client
from bridge.runtime.home import Home


def of_machine(home: Home) -> Path:
    """Only a machine with no bot of its own listens here."""
    return home.state / "link.sock"


def of_bot(home: Home) -> Path:
    """For the machines that join."""
    return home.state / "hosts.sock"


def connect(path: Path) -> socket.socket | None:
    link = socket.socket(socket.AF_UNIX)
    try:
        client.attach(link, str(path))
    except OSError:
        link.close()
        return None
    return link


def carry(link: socket.socket, first_line: str) -> None:
    """Copies standard input to the socket, and the socket to standard output, until either ends."""

    def inwards() -> None:
        with suppress(OSError):
            while chunk := os.read(0, 1 << 16):
                link.sendall(chunk)
        with suppress(OSError):
            link.shutdown(socket.SHUT_WR)

    with suppress(OSError), open(1, "wb", closefd=False) as out:
        link.sendall(f"{first_line}\n".encode())
        threading.Thread(target=inwards, daemon=True).start()
        while chunk := link.recv(1 << 16):
            out.write(chunk)
            out.flush()
