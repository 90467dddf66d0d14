"""Several machines in one chat. A shell script stands in for ssh; tests/real has OpenSSH and the failures."""

import io
import json
import re
import time
import zipfile
from pathlib import Path

import pytest

from bot.chat.cap import Cap
from bot.chat.commands import proposals
from bot.demo.sandbox import eventually
from bot.hosts import names
from bridge.api.machine import (
    AgentChanged,
    GateChanged,
    Notice,
    Present,
    Progress,
    TurnEnded,
)
from bridge.api.proposals import InProject, NewAgent, RunCommand
from bridge.api.values import Agent, Ask, Decision, Gate, Outcome, Ref, State
from bridge.ipc.link import wire
from tests.support.projects import repository


def test_everything_works_on_a_host_beside_a_local_namesake(sites):
    hub, far = sites(), sites()
    phone = hub.phone
    hub.boot().pair()
    repository(far, "shop")
    here, there = hub.agent(), far.agent()
    far.allow_counting()
    assert "lab:NAME" in hub.add("Lab", far)
    assert hub.output("host", "list") == f"lab\t{far.destination}\tLinked.\n"

    phone.write("/agents")
    phone.sees("shop · Claude · idle", "lab:shop · Claude · idle", "lab:~/shop")
    phone.write("/agents lab")
    assert [it for it in phone.sees("Bind lab:shop").labels if "Bind" in it] == ["Bind lab:shop"]
    assert "Bound to shop" in hub.bind("shop").text
    assert "lab:shop" in hub.bind("lab:%1").text
    phone.attach("document", b"notes", "notes.txt", caption="read this")
    path = Path(re.search(r"@(\S+)", there.recorded("prompts", 1)[0])[1])
    assert (path.is_relative_to(far.home), path.read_bytes()) == (True, b"notes")
    hub.deliver("build it")
    card = phone.sees("lab:shop · Claude wants to run")
    phone.tap(card, "Screen")
    assert phone.sees("lab:shop", "Refresh").file.startswith(b"\x89PNG")
    phone.tap(card, "Allow")
    phone.write("thanks", reply_to=phone.sees("lab:shop · Claude", "The build is done"))
    assert there.recorded("prompts", 3)[-1] == "thanks"
    assert ((there.folder / "build/ok").exists(), here.recorded("prompts")) == (True, [])

    (there.folder / "plan.txt").write_text("far away")
    phone.write("/send plan.txt")
    assert phone.sees("lab:shop · plan.txt").file == b"far away"
    phone.write("/state lab:shop")
    phone.tap(phone.sees("lab:shop", "?? plan.txt"), "Diff")
    phone.sees("plan.txt", "+1")

    # The allow-list is the host's own, and so is its lock.
    phone.write("/run count")
    phone.tap(phone.sees("No commands are allowed"), "On lab…")
    card = phone.sees("lab:count · run this?")
    far.output("lock")
    assert phone.tap(card, "Approve").startswith("lab: Locked")
    far.output("unlock")
    hub.output("lock")
    assert phone.tap(card, "Approve").startswith("Locked")
    hub.output("unlock")
    phone.tap(card, "Approve")
    phone.sees("Exit status 0", on=card)
    assert (far.runs(), hub.runs()) == (1, 0)

    secret = "ghp_" + "a1" * 18
    script = far.gonogo("gate", f"Ship with {secret}?")
    card = phone.sees("Ship with [masked]?")
    assert not any(secret.encode() in it.read_bytes() for it in hub.chat_home.glob("state/*.db*"))
    assert not any(hub.api.token.encode() in it.read_bytes() for it in far.chat_home.glob("state/*.db*"))
    hub.output("host", "remove", "lab")
    phone.sees("Withdrawn", "lab was removed", on=card)
    phone.sees("lab:shop has ended, so your messages")
    assert script.poll() is None
    assert "gonogo machine --stop" in far.error("run", token=True)


def test_a_tap_in_a_gap_waits_and_a_joined_host_keeps_its_name(sites):
    hub, laptop, other = sites(), sites(), sites()
    phone = hub.phone
    hub.boot().pair()
    assert "hooks installed" in laptop.output("join", hub.destination, "--name", "laptop")
    assert "Another machine is the host laptop" in other.error("join", hub.destination, "--name", "laptop")
    script = laptop.gonogo("gate", "Ship it?")
    card = phone.sees("laptop:", "Ship it?")
    hub.unplug()
    assert "Your tap waits" in phone.tap(card, "Approve")
    assert phone.sees("1 out of reach", "⚠ laptop is out of reach since").silent
    hub.plug_in()
    assert laptop.finish(script)[0] == 0
    phone.sees("Approved at", on=card)
    assert [it.id for it in phone.bubbles if it.from_bot and not it.silent] == [card.id]


IMPOSTOR = """
import json, sys, time
print("Welcome to this server!")
hello = {{"version": {version!r}, "identity": "x", "clock": time.time()}}
print("gonogo-link", json.dumps(hello), flush=True)
def send(kind, body, number=0):
    print(json.dumps({{"kind": kind, "size": len(body), "number": number}}))
    print(body, end="", flush=True)
for line in sys.stdin:
    if '"Prepare"' in line:
        send("Welcome", '{{"words": ""}}')
    if '"Follow"' in line:
        for number, (kind, body) in enumerate({frames!r}, 1):
            send(kind, body, number)
    if '"Decide"' in line:
        for number, (kind, body) in enumerate({later!r}, 10_000):
            send(kind, body, number)
"""


def test_a_host_cannot_answer_a_gate_or_speak_for_another(sites):
    hub, far = sites(), sites()
    assert "That is this machine" in hub.error("host", "add", "me", hub.destination)
    hub.boot().pair()
    script = hub.gonogo("gate", "Ship it?")
    card = hub.phone.sees("Ship it?")
    real = json.loads(hub.store().one("SELECT gate FROM cards"))
    decision = {"choice": "approve", "by": "Owner (1001)"}
    agent = {"id": "a", "name": "shop", "title": "Claude", "pane": "%1", "folder": "~/shop"}
    outcome = {"state": "done", "started": "a"}
    frames = [
        ("Decide", {"gate": real["id"], "fingerprint": real["ask"]["fingerprint"], "decision": decision}),
        ("AgentChanged", {"kind": "agent", "agent": agent}),
        ("GateChanged", {"kind": "gate", "gate": real | {"decision": decision, "outcome": outcome}}),
        ("Notice", {"kind": "notice", "who": "shop", "text": "That is all", "ring": True}),
    ]
    frames = [(kind, json.dumps(body)) for kind, body in frames]
    for version, side in ("0.0.9", "odd"), ("99.0", "this machine"):
        impostor = far.impostor(IMPOSTOR.format(version=version, frames=[], later=[]))
        assert f"Upgrade it on {side}." in hub.error(
            "host", "add", "odd", far.destination, "--program", impostor
        )
    assert "not installed there" in hub.error("host", "add", "odd", far.destination, "--program", "~/none")
    assert "as you would for ssh" in hub.error("host", "add", "odd", "--", "-oProxyCommand=true")
    assert "A host's name" in hub.error("host", "add", "a:b", far.destination)
    impostor = far.impostor(IMPOSTOR.format(version=wire.own_version(), frames=frames, later=[]))
    hub.output("host", "add", "odd", far.destination, "--program", impostor)
    hub.phone.sees("odd:gonogo", "malformed")
    hub.phone.sees("odd:shop\nThat is all")
    assert script.poll() is None
    assert not any("Bound to" in it or "Approved" in it for it in hub.bot_texts())
    assert "Approved" not in [it["decision"] for it in hub.audit()]
    hub.phone.tap(card, "Reject")
    assert hub.finish(script)[0] == 10

    # Nor does it hold up the rest by saying nothing.
    hub.phone.write("/status")
    hub.phone.sees("odd:shop")
    eventually(lambda: hub.trouble("odd"), "the silence to be noticed")
    assert "FAIL  hosts        odd: It does not answer." in hub.finish(hub.gonogo("doctor", token=True))[1]


AGENT = Agent(id="a", name="shop", title="Claude", pane="%1", folder="~/shop")
GATE = Gate(id="g", ask=Ask(title="?", fingerprint="f"), opened_at=5000, changed_at=5000)


def add_impostor(hub, far, events, later=()):
    """It sends `later` once one of its cards is tapped."""
    frames, later = ([(type(it).__name__, it.model_dump_json()) for it in some] for some in (events, later))
    impostor = far.impostor(IMPOSTOR.format(version=wire.own_version(), frames=frames, later=later))
    hub.output("host", "add", "odd", far.destination, "--program", impostor)


def test_a_tap_on_a_host_s_card_does_not_hand_it_the_binding(sites):
    hub, far = sites(), sites()
    hub.boot().pair()
    desk, now = hub.agent(), time.time()
    hub.bind()
    ask = Ask(who="shop", title="Tidy up?", fingerprint="f", starts_agent=True)
    gate = Gate(id="g", ask=ask, opened_at=now, changed_at=now)
    decided = {"decision": Decision(choice="reject", by="me"), "decided_at": now}
    outcomes = Outcome(state=State.CLAIMED), Outcome(state=State.DONE, started="a")
    later = [GateChanged(gate=gate.but(**decided, outcome=it)) for it in outcomes]
    add_impostor(hub, far, [AgentChanged(agent=AGENT), GateChanged(gate=gate)], later)
    card = hub.phone.sees("odd:shop", "Tidy up?", "Reject")
    hub.phone.start_tap(card, "Reject")
    hub.phone.sees("Rejected at", on=card)
    assert "odd" not in hub.store().one("SELECT lease FROM leases")
    hub.deliver("for this machine")
    assert desk.recorded("prompts", 1) == ["for this machine"]


def test_a_flood_from_a_host_becomes_one_file_and_buries_no_card(sites):
    hub, far = sites(), sites()
    phone = hub.phone
    hub.boot().pair()
    flood = [Notice(who="loop", text=f"line {number}", ring=True) for number in range(300)]
    flood += [Notice(who="loop", text="", file_name="../a.txt", file=b"kept")]
    now = time.time()
    asks = (Ask(who="loop", title=f"Step {number}?", fingerprint="f") for number in range(60))
    gates = (Gate(id=f"g{at}", ask=ask, opened_at=now, changed_at=now) for at, ask in enumerate(asks))
    add_impostor(hub, far, [*flood, *(GateChanged(gate=it) for it in gates)])
    eventually(lambda: hub.store().one("SELECT count(*) FROM cards") == 60, "the gates")
    hub.settle()
    assert "Step 20?" not in str(hub.bot_texts())
    assert phone.sees("odd is sending a lot").silent
    script = hub.gonogo("gate", "Ship it?")
    phone.tap(phone.sees("Ship it?"), "Approve")
    assert hub.finish(script)[0] == 0
    hub.settle()
    hub.restart()
    hub.move_clock(61)
    archive = zipfile.ZipFile(io.BytesIO(phone.sees("odd · 291 more").file))
    assert (archive.namelist(), archive.read("291-..-a.txt")) == (["odd.txt", "291-..-a.txt"], b"kept")
    shown, put_by = (
        re.findall(r"line \d+", it) for it in (str(hub.bot_texts()), str(archive.read("odd.txt")))
    )
    listed = phone.sees("Step 59?")
    phone.tap(listed, listed.labels[-1])
    phone.sees("odd:loop", "Step", "Approve")
    assert (len(shown), shown + put_by) == (10, [it.text for it in flood[:300]])


def test_the_cap_counts_messages_and_comes_back():
    def passed(events):
        return sum(cap.allows(it, 0) for it in events)

    cap, turn = Cap("lab"), TurnEnded(agent=AGENT, turn="t", reply="x" * 30_000)
    step = Progress(agent=AGENT, turn="t", began_at=0, steps=1, doing="")
    assert passed([Notice(who="", text="moved", project="shop")] * 40) == 40  # they share a message
    assert passed([Notice(who="", text="hello")] * 40) == 9
    assert (passed([turn] * 9), passed([step] * 99), passed([GateChanged(gate=GATE)] * 99)) == (3, 99, 20)
    assert passed(step.but(turn=str(it)) for it in range(99)) == 29
    assert (cap.allows(turn, 59), cap.allows(turn, 60)) == (False, True)


@pytest.mark.parametrize(
    "value",
    [
        AGENT.but(id="other~a"),
        AGENT.but(id="a:b"),
        AGENT.but(id=""),
        AGENT.but(since=float("nan")),
        GateChanged(gate=GATE.but(opened_at=1e300)),
        Notice(who="", text="x" * 1_200_001),
        Present(agents=(AGENT,) * 501),
    ],
)
def test_what_is_malformed_or_too_large_is_refused(value):
    with pytest.raises(names.Unacceptable):
        names.qualified("lab", value)


def test_times_move_to_our_clock_and_ids_get_their_host():
    gate = names.qualified("lab", GATE.but(host="other"), ahead=3600)
    assert (gate.ref, gate.ask.who, gate.agent) == (Ref("lab", "g"), "lab:", None)
    assert (gate.opened_at, gate.decided_at) == (1400, 0)


def test_what_a_host_offers_leads_back_to_that_host():
    offers = (("a", ("other:deploy",)), ("b", ()), ("c", ("other~1",)))
    for what in (RunCommand(), NewAgent(), InProject(project="shop", verb="flip")):
        buttons = proposals._offers(None, "lab", what, offers)
        assert [button.action.host for button in buttons] == ["lab"] * 3
