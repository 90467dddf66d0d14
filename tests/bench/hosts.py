"""What hosts cost the bot's machine, through a real sshd on loopback. An argument says how many."""

import json
import shutil
import statistics
import sys
import time
import uuid
from contextlib import ExitStack, closing

import psutil

from bot.demo.sandbox import eventually
from bridge.ipc.client import Call
from tests.real.sshd import SshSite

AGENTS = 10
ROUNDS = 15
REST_SECONDS = 30
BUDGET_SECONDS = 2.5  # a card and its edit, at the chat's pace


def at_rest(hub):
    """Percent of a core and megabytes, for the bridge and its ssh processes together."""
    time.sleep(5)
    processes = [psutil.Process(hub.bridges[0].pid), *hub.clients()]

    def used():
        return sum(sum(it.cpu_times()[:4]) for it in processes)

    before = used()
    time.sleep(REST_SECONDS)
    return (used() - before) / REST_SECONDS * 100, sum(it.memory_full_info().pss for it in processes) / 1e6


def gate(phone, site):
    """Milliseconds from a script's call to its card, and from the tap to the script's answer."""
    time.sleep(BUDGET_SECONDS)
    name = uuid.uuid4().hex
    body = json.dumps({"id": name, "text": name, "folder": "/shop"}).encode()
    asked = time.perf_counter()
    call = Call(str(site.chat_home / "state/bridge.sock"), "ask", body, 10)
    card = phone.sees(name)
    shown = time.perf_counter()
    call.read(10)
    time.sleep(0.3)
    tapped = time.perf_counter()
    phone.start_tap(card, "Approve")
    call.read(10)
    answered = time.perf_counter()
    call.write(b"taken")
    return (shown - asked) * 1000, (answered - tapped) * 1000


def status(phone):
    time.sleep(2 * BUDGET_SECONDS)
    asked, before = time.perf_counter(), phone.write("/status").id
    phone.until(
        lambda: [it for it in phone.bubbles if it.id > before and "waits for" in it.text], "the status"
    )
    return (time.perf_counter() - asked) * 1000


def add_host(hub, far, name):
    far.serve()
    far.start_tmux()
    far.admit(hub, name)
    resting = shutil.copy(shutil.which("cat"), far.home / "claude")  # an agent is known by its program's name
    for number in range(AGENTS):
        far.open_pane([resting], far.home / f"job{number}")
    hub.output("host", "add", name, name)


def main(count):
    with ExitStack() as stack:
        hub, *hosts = (stack.enter_context(closing(SshSite())) for _ in range(count + 1))
        hub.boot().pair()
        alone = at_rest(hub)
        for number, far in enumerate(hosts):
            add_host(hub, far, f"host{number}")
        store = hub.store()
        eventually(lambda: store.one("SELECT count(*) FROM agents") == count * AGENTS, "every agent")
        linked = at_rest(hub)
        assert len(hub.clients()) == count
        rounds = [(*gate(hub.phone, hub), *gate(hub.phone, hosts[it % count])) for it in range(ROUNDS)]
        card, tap, far_card, far_tap = map(statistics.median, zip(*rounds, strict=True))
        everything = statistics.median(status(hub.phone) for _ in range(3))
    print(f"| At rest for {REST_SECONDS} s | No hosts | {count} hosts of {AGENTS} agents |\n|---|---|---|")
    print(f"| Share of a core | {alone[0]:.2f}% | {linked[0]:.2f}% |")
    print(f"| Memory (PSS) | {alone[1]:.0f} MB | {linked[1]:.0f} MB |")
    print(f"\n| Median of {ROUNDS} | Local | Far |\n|---|---|---|")
    print(f"| Gate to card | {card:.1f} ms | {far_card:.1f} ms |")
    print(f"| Tap to effect | {tap:.1f} ms | {far_tap:.1f} ms |")
    print(f"\n/status over all of them: {everything:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
