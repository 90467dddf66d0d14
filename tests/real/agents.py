"""Starts the real agents in a world, against the scripted model."""

import json
import os
import shutil
import socket
from pathlib import Path

from tests.support.projects import write
from tests.support.world import Desk

PROGRAMS = Path(__file__).parents[2] / ".cache/agents/node_modules/.bin"
KEY = "made-up-key-00000000000000000000"
READY = {
    "claude": "mode on",
    "codex": "for shortcuts",
    "gemini": "Type your message",
    "opencode": "ctrl+p",
    "pi": "(scripted)",
}

CODEX = """
model = "gpt-6-sol"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
features = {{ daemon_auto_start = false, daemon_updates = false }}
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
analytics.enabled = false
model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", env_key = "SCRIPTED_KEY" }}
"""


def prepare(world, model, *more_folders):
    """Past the first-run dialogs, and asking for permission: a fresh Claude Code would not.

    Call this before the tmux server starts, which hands its environment on to the agents.
    """
    outward = [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]
    assert not outward, "use make test-real"
    assert PROGRAMS.exists(), "the agents are missing: use make test-real"
    world.env |= {
        **dict.fromkeys(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"], model.url),
        **dict.fromkeys(["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "SCRIPTED_KEY"], KEY),
        **dict.fromkeys(["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"], str(world.home / "tmp")),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "PATH": os.pathsep.join([str(PROGRAMS), str(PROGRAMS.parents[2] / "node/bin"), world.env["PATH"]]),
        "SHELL": "/bin/bash",
    }
    folders = [model.folder, *more_folders]
    for folder in (*folders, *(world.home / name for name in ("tmp", ".codex", ".gemini"))):
        folder.mkdir(exist_ok=True)
    (model.folder / "app.py").write_text("PRICE = 10\n")
    settings = {
        ".claude.json": {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(it): {"hasTrustDialogAccepted": True} for it in folders},
        },
        ".claude/settings.json": {"permissions": {"defaultMode": "default"}},
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
        },
        ".gemini/trustedFolders.json": {str(it): "TRUST_FOLDER" for it in folders},
    }
    for name, content in settings.items():
        (world.home / name).write_text(json.dumps(content))
    trusted = "".join(f'\n[projects."{it}"]\ntrust_level = "trusted"\n' for it in folders)
    (world.home / ".codex/config.toml").write_text(CODEX.format(url=model.url) + trusted)
    prepare_the_others(world, model)


def prepare_the_others(world, model):
    """OpenCode, Pi and Qwen, which speak Chat Completions."""
    url = f"{model.url}/v1"
    off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    world.env |= {f"OPENCODE_DISABLE_{what}": "1" for what in off}
    world.env |= {"npm_config_offline": "true", "PI_OFFLINE": "1"}
    priced = {"cost": {"input": 10, "output": 10}, "limit": {"context": 100_000, "output": 1000}}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url, "apiKey": KEY}}
    prices = {"input": 10, "output": 10, "cacheRead": 0, "cacheWrite": 0}
    models = [{"id": "m", "contextWindow": 100_000, "cost": prices}]
    settings = {
        ".config/opencode/opencode.json": {
            "model": "scripted/m",
            "share": "disabled",
            "permission": {"bash": "ask", "edit": "ask"},
            "provider": {"scripted": {**provider, "models": {"m": priced}}},
        },
        ".pi/agent/models.json": {
            "providers": {
                "scripted": {"baseUrl": url, "api": "openai-completions", "apiKey": KEY, "models": models}
            }
        },
        ".pi/agent/settings.json": {"defaultProvider": "scripted", "defaultModel": "m"},
        ".qwen/settings.json": {
            "security": {"auth": {"selectedType": "openai"}},
            "tools": {"approvalMode": "default"},
            "env": {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "m"},
        },
    }
    for name, content in settings.items():
        write(world.home / name, json.dumps(content))


def use_the_daemon(world, with_hooks=False):
    """Codex's default. Its hooks would first have to be trusted at the desk."""
    config = world.home / ".codex/config.toml"
    config.write_text(config.read_text().replace("daemon_auto_start = false", "daemon_auto_start = true"))
    if not with_hooks:
        (world.home / ".codex/hooks.json").unlink(missing_ok=True)


def switch_the_mod_off(world):
    shutil.rmtree(world.home / ".claude/skills")


def open_desk(world, argv, folder, size=(80, 24)):
    desk = Desk(world, world.open_pane(argv, folder), folder)
    desk.pane.cmd("resize-window", "-x", str(size[0]), "-y", str(size[1]))
    return desk


def start(world, model, name, *arguments, size=(80, 24), folder=None):
    trust = ["--dangerously-bypass-hook-trust"] * (name == "codex")
    desk = open_desk(world, [PROGRAMS / name, *trust, *arguments], folder or model.folder, size)
    desk.shows(READY[name])
    return desk
