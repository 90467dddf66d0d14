"""The slow network: an uplink of 0.8 Mbit/s, which all connections share."""

import socket
import socketserver
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

from bot.demo import phone as any_phone
from tests.bench.samples import source
from tests.support.projects import repository, write
from tests.support.world import World

BYTES_A_SECOND = 100_000
FILE_BYTES = 15_000_000
any_phone.PATIENCE_SECONDS = 400


class Uplink(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, api):
        super().__init__(("127.0.0.1", 0), Connection)
        self.api, self.connections, self.carried = api, 0, 0
        self.free_at, self.lock = 0, threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def wait_for_room(self, size):
        with self.lock:
            self.carried += size
            self.free_at = until = max(self.free_at, time.monotonic()) + size / BYTES_A_SECOND
        time.sleep(max(until - time.monotonic(), 0))


class Connection(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        with socket.create_connection(self.server.api) as api, suppress(OSError):
            for end in (api, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.carry_down, args=[api], daemon=True).start()
            while chunk := self.request.recv(4096):
                self.server.wait_for_room(len(chunk))
                api.sendall(chunk)

    def carry_down(self, api):
        with suppress(OSError):
            while chunk := api.recv(1 << 16):
                self.request.sendall(chunk)


def seconds(act):
    began_at = time.monotonic()
    act()
    return time.monotonic() - began_at


def measure(world, uplink):
    phone = world.phone
    world.start_bridge()
    world.pair()
    world.agent()
    world.bind()
    time.sleep(50)
    before = uplink.connections
    world.deliver("build it")
    phone.tap(card := phone.sees("wants to run"), "Allow")
    phone.sees("Allowed at", on=card)
    yield "New connections for a card and its tap, after 50 s of rest", uplink.connections - before

    (world.home / "big.log").write_text("a line of a log\n" * (FILE_BYTES // 16))
    world.output("notify", "", "--file", "big.log")
    began_at, before, receipts, pictures = time.monotonic(), uplink.carried, [], []
    for _ in range(5):
        time.sleep(10)
        receipts.append(seconds(lambda: world.deliver("hello")))
        pictures.append(seconds(lambda: phone.write("/screen") and phone.sees("Refresh")))
    phone.until(lambda: any(it.file_name == "big.log" for it in phone.bubbles), "the file")
    yield "A file of 15 MB, s (the link alone takes 150)", time.monotonic() - began_at
    yield "Sent meanwhile in all, MB", (uplink.carried - before) / 1e6
    yield "A message to its receipt meanwhile, s", median(receipts)
    yield "`/screen` meanwhile, s", median(pictures)


def peak_memory(world, way):
    """Of a bridge that has just started, once a file of 20 MB has arrived."""
    write(repository(world, "shop") / "notes.txt", source(20_000_000))
    world.output("project", "add", "shop")
    bridge = world.start_bridge()
    world.pair()
    if way == "`/send`":
        world.phone.write("/send shop notes.txt")
    else:
        world.output("notify", "", "--file", "shop/notes.txt")
    world.phone.until(lambda: any(it.file_name == "notes.txt" for it in world.phone.bubbles), "the file")
    status = Path(f"/proc/{bridge.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


if __name__ == "__main__":
    with closing(World()) as world, Uplink(world._web.server_address) as uplink:
        world.env["GONOGO_API_URL"] = f"http://127.0.0.1:{uplink.server_address[1]}"
        print("| | |\n|---|---|")
        for name, figure in measure(world, uplink):
            print(f"| {name} | {figure:.3g} |", flush=True)
    for way in ("`/send`", "`notify --file`"):
        with closing(World()) as world:
            print(f"| Peak memory, MB, for 20 MB by {way} | {peak_memory(world, way):.0f} |")
