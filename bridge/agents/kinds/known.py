"""Every kind of agent. To support another, write its `Kind` and list it here."""

from pkgutil import resolve_name

from bridge.agents.kinds.kind import Kind

_LISTED = (
    "claude:Claude",
    "codex:Codex",
    "gemini:Gemini",
)
KINDS: list[Kind] = [resolve_name(f"bridge.agents.kinds.{name}")() for name in _LISTED]
WITH_HOOKS = [kind for kind in KINDS if kind.hook_events]
