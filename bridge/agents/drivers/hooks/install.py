"""Puts gonogo's hook into an agent's settings, and takes it out, leaving the rest as it is."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge.agents.drivers.hooks import hook_command, json_text
from bridge.agents.drivers.protocol import mod_files
from bridge.agents.kinds.kind import Kind
from bridge.api.errors import Problem
from bridge.gates import rules
from bridge.runtime.home import Home, write_private

BOM = "\ufeff"
INCOMPLETE = "forms and blocks of auto mode get no cards yet. Run `gonogo hooks install`."


def install(kind: Kind, home: Home) -> bool:
    """Whether anything changed."""
    hook_command.refresh(home)
    if kind.shim:
        return mod_files.install(kind, home)
    text = _read(kind)
    if _has(_parse(text), kind, home, kind.hook_events):
        return False
    before = _undone(kind, home, text)
    after = _with_hooks(before or "", kind, home)
    write_private(home.private(_receipt(kind)), json.dumps({rules.fingerprint(after): before}))
    _write(kind.settings_file(), after)
    return True


def uninstall(kind: Kind) -> bool:
    if kind.shim:
        return mod_files.uninstall(kind)
    text, home = _read(kind), Home.find()
    if not _ours(_parse(text)):
        return False
    _write(kind.settings_file(), _undone(kind, home, text))
    (home.state / _receipt(kind)).unlink(missing_ok=True)
    return True


def status(kind: Kind, home: Home) -> str:
    if kind.shim:
        lack = "out of date" if hook_command.is_in(kind.settings_file()) else "not installed"
        return lack if mod_files.is_missing(kind, home) else "installed"
    settings = _parse(_read(kind))
    if not _ours(settings):
        return "not installed"
    needed = kind.hook_events.keys() - kind.optional_events
    return "installed" if _has(settings, kind, home, needed) else "out of date"


def is_complete(kind: Kind, home: Home) -> bool:
    return bool(kind.shim) or _has(_parse(_read(kind)), kind, home, kind.hook_events)


def advice(kind: Kind, home: Home) -> str:
    """What the user must still do before the hooks run, if anything."""
    return kind.hook_advice() if status(kind, home) == "installed" else ""


def _group(kind: Kind, home: Home, event: str) -> dict[str, Any]:
    hook = {"type": "command", "command": hook_command.command(kind.name, home), **kind.hook_fields}
    return {"hooks": [{**hook, "timeout": kind.hook_events[event]}]}


def _has(settings: dict[str, Any], kind: Kind, home: Home, events: Iterable[str]) -> bool:
    hooks = settings.get("hooks", {})
    return all(_group(kind, home, event) in hooks.get(event, []) for event in events)


def _receipt(kind: Kind) -> str:
    """It holds the file as it was. Only that tells whether an empty list, or the file, was there before."""
    return f"before-hooks-{kind.name}.json"


def _undone(kind: Kind, home: Home, text: str | None) -> str | None:
    with suppress(OSError, ValueError, KeyError):  # then the file has been edited since
        before: str | None = json.loads((home.state / _receipt(kind)).read_bytes())[rules.fingerprint(text)]
        return before
    return text and _without_hooks(text)


def _with_hooks(text: str, kind: Kind, home: Home) -> str:
    mark = BOM if text.startswith(BOM) else ""
    text = text.removeprefix(BOM)
    if not json_text.without_comments(text).strip():
        text += "\n{}\n" if text.strip() else "{}\n"
    if "hooks" not in _parse(text):
        text = json_text.append(text, (), {}, "hooks")
    for event in kind.hook_events:
        if event not in _parse(text)["hooks"]:
            text = json_text.append(text, ("hooks",), [], event)
        text = json_text.append(text, ("hooks", event), _group(kind, home, event))
    return mark + text


def _without_hooks(text: str) -> str:
    mark = BOM if text.startswith(BOM) else ""
    text = text.removeprefix(BOM)
    while where := _ours(_parse(text)):
        text = json_text.remove(text, where)
    return mark + text


def _ours(settings: dict[str, Any]) -> json_text.Where:
    """One hook of ours, or the largest list or table round it that holds nothing else."""
    events = settings.get("hooks", {})
    for event, groups in events.items():
        # Gemini CLI has also kept switches and lists of names among the events.
        for place, group in enumerate(groups if isinstance(groups, list) else ()):
            if not isinstance(group, dict):
                continue
            for number, hook in enumerate(hooks := group.get("hooks", [])):
                if str(hook.get("command")).endswith(hook_command.MARK):
                    if len(hooks) > 1:
                        return "hooks", event, place, "hooks", number
                    if len(groups) > 1:
                        return "hooks", event, place
                    return ("hooks", event) if len(events) > 1 else ("hooks",)
    return ()


def _parse(text: str | None) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads(
        json_text.without_comments((text or "").removeprefix(BOM)).rstrip() or "{}"
    )
    return settings


def _read(kind: Kind) -> str | None:
    """None when there is no file."""
    path, fix = kind.settings_file(), "Fix it, then run this again."
    try:
        text = path.read_bytes().decode()
        if not kind.takes_comments:
            json.loads(text.removeprefix(BOM).rstrip() or "{}")
        events = _parse(text).get("hooks", {})
        _ours({"hooks": events})
        if not all(isinstance(events.get(event, []), list) for event in kind.hook_events):
            raise TypeError
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        raise Problem(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except ValueError as error:
        raise Problem(f"{path} is not valid JSON: {error}. {fix}") from error
    except (AttributeError, TypeError) as error:
        raise Problem(f"{path} is not laid out as settings with hooks. {fix}") from error
    return text


def _write(path: Path, text: str | None) -> None:
    path = path.resolve()  # a link into a dotfiles repository stays a link
    if text is None:
        path.unlink()
    else:
        write_private(path, text, path.stat().st_mode if path.exists() else 0o600)
