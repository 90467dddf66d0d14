"""Stands in for Levain's `scripts/lv-exec.sh`. Written from notes on its source, traps included.

Each call is added to `.git/calls`. `.git/forced.json` maps a script's name to the [status, stdout] that
it gives instead of doing its work.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

ORCH = Path(".claude/orchestrator")
REGISTRY = Path("plans/REGISTRY.md")
script, *words = sys.argv[1:]
if os.path.exists(".git/settings"):  # a test asks what git's settings are for each script
    Path(".git/settings", script).write_bytes(subprocess.check_output(["git", "config", "--list"]))


def option(name, default=None):
    return words[words.index(name) + 1] if name in words else default


def end(status, out="", err=""):
    print(out, end="\n" * bool(out))
    print(err, end="\n" * bool(err), file=sys.stderr)
    sys.exit(status)


def gate(item):
    path = ORCH / f"gates/{item}.gate"
    try:
        return path, dict(word.split("=", 1) for word in shlex.split(path.read_text()))
    except OSError, ValueError:
        return path, {}


def state(item):
    rows = [[cell.strip() for cell in line.split("|")] for line in REGISTRY.read_text().splitlines()]
    return next((row[3] for row in rows if row[1:2] == [item]), "—")


def event(kind, item, message):
    with (ORCH / "events.log").open("a") as log:
        log.write(f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}\t{kind}\t{item}\t{message}\n")


def daemon():
    path = ORCH / "daemon.pid"
    try:
        os.kill(pid := int(path.read_text()), 0)
    except OSError, ValueError:
        return None
    return pid


def list_gates():
    items = words or [path.stem for path in sorted(ORCH.glob("gates/*.gate"))]
    rows = [
        f"{item}\t{it['GATE_NAME']}\tnow\t{' '.join(it['GATE_QUESTION'].split())}\t—\t2\t{state(item)}\t"
        f"{it.get('FIT', 'ok')}\t{it.get('QFIT', 'current')}"
        for item in items
        if "GATE_QUESTION" in (it := gate(item)[1])
    ]
    end(0 if rows else 1, "\n".join(rows), "" if words else f"GATES: {len(rows)}")


def gate_close():
    (path, fields), text = gate(words[0]), words[1]
    if text.startswith("-"):
        end(1, err="unknown option")
    if os.environ.get("LV_UNATTENDED"):
        end(4, err="unattended")
    if not fields:
        end(6 if "--decision" in words else 0, f"{words[0]}: no open gate")
    if option("--only", fields["GATE_NAME"]) != fields["GATE_NAME"]:
        end(5, err="another gate is open")
    path.unlink()
    event("gate-close", words[0], f"{fields['GATE_NAME']}: {text}")
    end(0, f"{words[0]}: gate '{fields['GATE_NAME']}' closed — {text}")


def claim():
    if (ORCH / "claim").exists():
        end(2, err="claimed by another session")
    if state("-".join(words[0].split("-")[:2])) != option("--state"):
        end(3)
    (ORCH / "claim").write_text(os.environ["LV_SESSION_PID"])


def replan_target():
    REGISTRY.write_text(re.sub(rf"(\| {words[0]} \| \S+ \| )\S+", r"\1active", REGISTRY.read_text()))
    end(0, "active\nmoved")


def direct():
    if option("--kind") == "replan":
        gate(words[1])[0].unlink()
    end(0, "DIRECTIVE_ID='D-1'\nThe plan's directive is recorded.")


def orchestrate():
    if words == ["--daemon-status"]:
        end(0, f"running (pid {daemon()})") if daemon() else end(1, "not running")
    if words == ["--daemon"]:
        if daemon() or "enabled: true" not in Path("levain.yml").read_text():
            end(1, err="the orchestrator is disabled")
        (pidfile := ORCH / "daemon.pid").write_text(str(os.getpid()))
        while pidfile.exists():
            time.sleep(0.05)
    elif words == ["--stop"]:
        (ORCH / "daemon.pid").unlink(missing_ok=True)
    elif words == ["--sweep", "--dry-run"]:
        end(0, "  would spawn: build PLN-032\nsweep: 1 worker(s) would be dispatched")
    else:
        end(20, 'worker output\n{\n"result": "blocked-on-human", "question": "a \\ b"\n}')


def bug_new():
    end(1, err="unknown option") if words[0].startswith("-") else end(
        0, "BUG_ID='BUG-033'\nBUG_DIR='bugs/open/x'"
    )


def dep_notify():
    for name, path in re.findall(r'"(\w+):(/.*)"', Path("levain.yml").read_text()):
        if option("--to", name) == name:
            filed = subprocess.run(
                ["scripts/lv-exec.sh", "lv-bug-new.sh", words[0]], cwd=path, capture_output=True
            )
            print(
                f"SKIPPED {name} filing-failed" if filed.returncode else f"NOTIFIED {name} BUG-033 {path} x"
            )


def review_status():
    end(0, "REVIEW_LOCATION='plan'\nREVIEW_RESULT='Approved with notes'\nREVIEW_STALE='false'")


def gate_status():
    end(0, "GATE_OPEN='true'\nGATE_PLAN_CONTEXT_STALE='false'")


def unclaim():
    (ORCH / "claim").unlink(missing_ok=True)  # anyone's


with open(".git/calls", "a") as calls:
    calls.write(json.dumps([script, *words]) + "\n")
forced = Path(".git/forced.json")
if forced.exists() and script in (answers := json.loads(forced.read_text())):
    end(*answers[script])
globals().get(script[3:-3].replace("-", "_"), lambda: end(1, err="no such script"))()
