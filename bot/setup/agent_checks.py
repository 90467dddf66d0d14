"""What `gonogo doctor` checks about agents: their hooks, and the channels of each session."""

import re
import subprocess
from contextlib import suppress
from typing import Any

from bot.cli import hooks
from bot.setup.patient import Patient, Results
from bridge.agents import reach
from bridge.agents.drivers.hooks import hook_command, install
from bridge.agents.kinds.kind import Kind
from bridge.agents.kinds.known import WITH_HOOKS
from bridge.agents.store import AgentStore
from bridge.api.errors import Problem
from bridge.runtime.home import short_path
from bridge.runtime.store import MachineStore

# What each channel gives, by its name in a session's `reach`.
_GIVES = {
    "its daemon": ("cards", "replies", "messages", "/stop"),
    "its mod": ("messages", "/stop"),
    "its plugin": ("cards", "replies", "messages", "/stop"),
    "its extension": ("replies", "messages", "/stop"),
    "hooks": ("cards", "replies"),
    "tmux": ("messages", "/stop", "pictures", "keys"),
}


def _listed(patient: Patient) -> list[dict[str, Any]]:
    return list((patient.bridge or {}).get("agents", []))


def hooks_in_place(patient: Patient) -> Results:
    try:
        kinds = hooks.agents_found()
    except Problem as problem:
        yield "note", str(problem)
        return
    for kind in kinds:
        yield from _own_folder(patient, kind)
        yield from _other_folders(patient, kind)


def _own_folder(patient: Patient, kind: Kind) -> Results:
    try:
        state = install.status(kind, patient.home)
        if state == "installed" and not hook_command.is_fresh(patient.home):
            state = "left by another install of gonogo"
        if state != "installed":
            raise Problem(f"{state}. Run `gonogo hooks install`.")
        if advice := install.advice(kind, patient.home):
            raise Problem(advice)
        yield "ok", f"{kind.title}: installed in {short_path(kind.settings_file().parent)}."
        for lack in hooks.lacks(kind, patient.home):
            yield "note", f"{kind.title}: {lack}"
    except Problem as problem:
        yield "FAIL", f"{kind.title}: {problem}"


def _other_folders(patient: Patient, kind: Kind) -> Results:
    """Those that running sessions use."""
    listed = {agent["id"] for agent in _listed(patient)}
    records = AgentStore(MachineStore(patient.home)).records().values() if listed else ()
    named = {one.config_folder for one in records if one.agent.id in listed and one.kind == kind.name}
    for folder in sorted(folder for folder in named if folder is not None):
        environment = {kind.config_variable: folder}
        settings = kind.settings_file(environment)
        if settings != kind.settings_file() and not hook_command.is_in(settings):
            lack = f"a session uses {short_path(settings.parent)}, which has no hooks"
            yield "FAIL", f"{kind.title}: {lack}. Run {kind.install_command(environment)}."


def sessions(patient: Patient) -> Results:
    for agent in _listed(patient):
        ways, advice = agent.get("reach"), agent.get("advice")  # a bridge from before an upgrade has neither
        words = f"{agent['name']} ({agent['title']}): " + (
            f"reached by {ways}." if ways else "only its process is seen."
        )
        yield ("note", f"{words} {advice}") if advice else ("ok", words)


def newer_versions(patient: Patient) -> Results:
    """A version that nobody has tested is worth a word only where something does not work."""
    for kind in WITH_HOOKS:
        ours = [agent for agent in _listed(patient) if agent["title"] == kind.title]
        impaired = [agent for agent in ours if agent.get("advice", "") not in reach.ALL_CHANNELS_WORK]
        version = _version(kind) if impaired else ""
        if _numbers(version) <= _numbers(kind.tested_version):
            continue
        for agent in impaired:
            gives = (_GIVES.get(channel, ()) for channel in agent["reach"].split(", "))
            works = (
                ", ".join(dict.fromkeys(what for some in gives for what in some)) or "its place in /agents"
            )
            yield (
                "note",
                f"{kind.title} {version} is newer than {kind.tested_version}, the one that gonogo was tested "
                f"with, and {agent['name']} lacks a channel. Still working: {works}. "
                f"Upgrade gonogo, or go back to {kind.tested_version}.",
            )


def _version(kind: Kind) -> str:
    with suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run(
            [kind.name, "--version"], capture_output=True, text=True, timeout=20, check=False
        )
        return "".join(re.findall(r"\d+(?:\.\d+)+", said.stdout)[:1])
    return ""


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
