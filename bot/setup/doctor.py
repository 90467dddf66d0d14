"""`gonogo doctor`. To check one more thing, write a generator of results and list it in CHECKS."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from telegram import Bot
from telegram.error import Conflict

from bot import pairing
from bot.cli.running_bridge import bridge_status
from bot.cli.scripts import printable
from bot.hosts.store import HostStore
from bot.settings import TELEGRAM, Settings, stored, stored_file
from bot.setup import agent_checks, service
from bot.setup.patient import Level, Patient, Results
from bot.store import BotStore
from bot.telegram import api, rights
from bridge import config, secrets
from bridge.api.errors import Problem
from bridge.ipc.link import host_process
from bridge.projects.registry import Registry
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from renderers.images import fonts

OLDEST_TMUX = (3, 3)
LISTEN_SECONDS = 4


class Finding(NamedTuple):
    level: Level
    check: str
    words: str


def _versions(patient: Patient) -> Results:
    system = f"{platform.system()} {platform.release()}"
    yield "ok", f"gonogo {version('gonogo')}, Python {platform.python_version()}, {system}"


def _permissions(patient: Patient) -> Results:
    wrong = []
    for path in filter(Path.exists, (patient.home.state, stored_file())):
        if path.stat().st_uid not in (os.getuid(), 0):
            wrong.append(f'{path} belongs to another user. Run: sudo chown -R "$USER" {path}')
        elif path.stat().st_mode & 0o077:
            wrong.append(f"{path} is open to other users. Run: chmod go-rwx {path}")
    yield from (("FAIL", words) for words in wrong)
    if not wrong:
        yield "ok", "No other user can read the token or the state."


def _config(patient: Patient) -> Results:
    path = patient.home.config
    config.load(path)
    yield "ok", f"{path} is valid." if path.exists() else f"There is no {path}, and none is needed."


def _token(patient: Patient) -> Results:
    settings = Settings.read(patient.token)
    if patient.token and stored().get("token", patient.token) != patient.token:
        yield "note", "GONOGO_BOT_TOKEN differs from the stored token. Unset it, or store it: `gonogo setup`."
    patient.settings = settings
    yield "ok", "Taken from GONOGO_BOT_TOKEN." if patient.token else f"Stored in {stored_file()}."


def _telegram(patient: Patient) -> Results:
    if settings := patient.settings:
        patient.webhook = bool(api.call(settings, Bot.get_webhook_info).url)
        server = "Telegram" if settings.api_url == TELEGRAM else "Your own Bot API server"
        yield "ok", f"{server} answers, and accepts the token."
        me = api.call(settings, Bot.get_me)
        if me.has_topics_enabled and me.allows_users_to_create_topics:
            yield "note", rights.NEW_THREADS


def _webhook(patient: Patient) -> Results:
    if patient.webhook:  # its address may hold a secret
        yield "FAIL", "The bot has one, so it cannot be polled. Run `gonogo setup --delete-webhook`."
    elif patient.webhook is not None:
        yield "ok", "None is set."


def _poller(patient: Patient) -> Results:
    async def has_rival(bot: Bot) -> bool:
        """The earlier of two polls is refused, so wait for a rival's next. With no offset, none is lost."""
        try:
            await bot.get_updates(limit=1, timeout=LISTEN_SECONDS)
        except Conflict:
            return True
        return False

    # A poll of ours would knock the bridge off, and it reports a rival itself.
    if patient.settings and patient.webhook is False and not patient.bridge:
        if api.call(patient.settings, has_rival):
            yield "FAIL", "Another program is polling with this token. Stop it, or give each its own bot."
        else:
            yield "ok", f"No other program polled within {LISTEN_SECONDS} s."


def _bridge(patient: Patient) -> Results:
    if patient.bridge is None:
        yield "FAIL", "Not running. Start it with `gonogo run`, or `gonogo service install`."
    elif patient.bridge["trouble"]:
        yield from (("FAIL", trouble) for trouble in patient.bridge["trouble"])
    else:
        yield "ok", f"Running, with no other poller. Agents seen: {len(patient.bridge['agents'])}."


def _phone(patient: Patient) -> Results:
    if patient.home.state.exists() and pairing.owner(BotStore(patient.home)):
        yield "ok", "Paired."
    else:
        yield "FAIL", "None is paired. Run `gonogo pair`."


def _tmux(patient: Patient) -> Results:
    if shutil.which("tmux") is None:
        yield "note", "Not installed, so there is no /new, /screen, /keys or demo. Install tmux to have them."
        return
    name = subprocess.run(["tmux", "-V"], capture_output=True, text=True, check=False).stdout.strip()
    number = re.search(r"(\d+)\.(\d+)", name)
    if number and (int(number[1]), int(number[2])) < OLDEST_TMUX:
        yield "note", f"{name} is older than 3.3, the oldest that gonogo is tested with. Upgrade it."
    else:
        yield "ok", name


def _fonts(patient: Patient) -> Results:
    samples = {"Chinese": "汉", "Japanese": "あ", "Korean": "한"}
    lacking = [
        name
        for name, sample in samples.items()
        if not any(fonts.has(font, sample) for font in fonts.fallbacks(False))
    ]
    if lacking:
        yield "note", f"Pictures cannot show {', '.join(lacking)}. Install Noto Sans CJK (fonts-noto-cjk)."
    if not any(fonts.colour()):
        yield (
            "note",
            "Pictures show emoji as outlines. For colour, install Noto Color Emoji (fonts-noto-color-emoji).",
        )
    elif not lacking:
        yield "ok", "Pictures can show Chinese, Japanese, Korean and colour emoji."


def _projects(patient: Patient) -> Results:
    home = patient.home
    systems = Registry(MachineStore(home), home).systems() if home.state.exists() else {}
    if not systems:
        yield "ok", "None is followed."
    troubles = {project["name"]: project["trouble"] for project in (patient.bridge or {}).get("projects", [])}
    for name, system in systems.items():
        try:
            if system.read_code() != system.approved:
                raise Problem("Its tool's code has changed, so it is paused. Answer its card in /inbox.")
            trouble = troubles.get(name, "").rstrip(".")
            if trouble == "slow to answer":
                yield "note", f"{name}: its tool is slow to answer just now. Try again in a moment."
            elif trouble:
                raise Problem(f"{trouble}. Fix that, or run `gonogo project remove {name}`.")
            else:
                yield "ok", f"{name}: {system.name}"
        except Problem as problem:
            yield "FAIL", f"{name}: {problem}"


def _hosts(patient: Patient) -> Results:
    entries = HostStore(patient.home).entries() if patient.home.state.exists() else {}
    if not entries:
        yield "ok", "There are no other machines."
    for name, host in entries.items():
        if patient.bridge is None:
            yield "note", f"{name}: not linked, as the bridge is not running."
        elif not host.trouble:
            yield "ok", f"{name}: linked."
        elif host.destination:
            yield "FAIL", f"{name}: {host.trouble} Fix that, or run `gonogo host remove {name}`."
        else:
            yield "note", f"{name}: {host.trouble} If it is awake, run `gonogo join` on it."


def _service(patient: Patient) -> Results:
    manager = service.find(patient.home)
    state = manager.state()
    levels: dict[service.State, Level] = {"running": "ok", "not installed": "note"}
    yield levels.get(state, "FAIL"), manager.describe(state)
    if state == "running" and manager.stops_at_logout():
        yield "note", f"{service.LINGERING} Run `gonogo service install --linger`."


CHECKS: dict[str, Callable[[Patient], Results]] = {
    "versions": _versions,
    "permissions": _permissions,  # before a store is opened, which closes the state folder
    "config": _config,
    "token": _token,
    "telegram": _telegram,
    "webhook": _webhook,
    "poller": _poller,
    "bridge": _bridge,
    "phone": _phone,
    "tmux": _tmux,
    "hooks": agent_checks.hooks_in_place,
    "sessions": agent_checks.sessions,
    "channels": agent_checks.newer_versions,
    "fonts": _fonts,
    "projects": _projects,
    "hosts": _hosts,
    "service": _service,
}
OF_THE_BOT = ("token", "phone", "hosts", "service")  # a machine whose bot is elsewhere has none of these


def _fit_to_share(words: str) -> str:
    home = str(Path.home()).rstrip("/")
    return printable(secrets.mask(words.replace(f"{home}/", "~/") if home else words))


def examine(token: str) -> Iterator[Finding]:
    patient = Patient(Home.find(), token, bridge_status())
    is_host = host_process.is_running(patient.home)
    for name, check in CHECKS.items():
        if is_host and name in OF_THE_BOT:
            continue
        try:
            for level, words in check(patient):
                yield Finding(level, name, _fit_to_share(words))
        except (Problem, OSError) as problem:
            yield Finding("FAIL", name, _fit_to_share(str(problem)))
