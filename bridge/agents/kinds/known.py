"""Every kind of agent. To support another, write its `Kind` and list it here."""

from collections.abc import Mapping
from pkgutil import resolve_name

from bridge.agents.kinds import acp
from bridge.agents.kinds.generic import Generic
from bridge.agents.kinds.kind import Kind
from bridge.config.agents import OtherAgent

_LISTED = (
    "claude:Claude",
    "codex:Codex",
    "gemini:Gemini",
    "opencode:OpenCode",
    "pi:Pi",
)
KINDS: list[Kind] = [resolve_name(f"bridge.agents.kinds.{name}")() for name in _LISTED]
WITH_HOOKS = [kind for kind in KINDS if kind.hook_events or kind.shim]


def with_configured(configured: Mapping[str, OtherAgent]) -> list[Kind]:
    """An entry for ACP stands beside a listed kind of its name. Any other replaces one with no hooks."""
    kinds = {kind.name: kind for kind in KINDS}
    kinds |= {name: acp.Acp(name, argv) for name, argv in acp.KNOWN.items()}
    for name, entry in configured.items():
        if entry.acp:
            free = f"{name}-acp" if any(kind.name == name for kind in KINDS) else name
            kinds[free] = acp.Acp(free, entry.argv or acp.KNOWN.get(name, [name]))
        elif not (name in kinds and kinds[name].hook_events):
            kinds[name] = Generic(name, entry)
    return list(kinds.values())
