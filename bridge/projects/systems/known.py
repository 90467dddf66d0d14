"""Every project system. A folder belongs to the first that finds itself there."""

from pkgutil import resolve_name

from bridge.projects.systems.system import System

_LISTED = (
    "custom:Custom",
    "leanwerk:Leanwerk",
    "workbench:Workbench",
    "levain.coordinator:Coordinator",
    "levain:Levain",
    "plain:PlainGit",
)
SYSTEMS: dict[str, type[System]] = {
    system.name: system for system in (resolve_name(f"bridge.projects.systems.{name}") for name in _LISTED)
}
