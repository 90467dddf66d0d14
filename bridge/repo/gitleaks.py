"""The paths that a repository's own gitleaks rules call secret. A rule that cannot be applied refuses."""

import json
import os
import sys
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bridge.repo.file_check import Locked
from bridge.runtime import process

# In a child, as a repository's pattern may take for ever. A warning means that Python reads it its own way.
_MATCH = """import json, re, sys
rules, files = json.load(sys.stdin)
rules = [(name, re.compile(rule).search) for name, rule in rules]
print(json.dumps({forms[0]: name for forms in files for name, fits in rules if any(map(fits, forms))}))"""


async def matches(root: Path, top: Path, paths: Iterable[Path | str]) -> dict[str, str]:
    """The rule for each of these absolute paths that has one. `root` is a project in the work tree `top`."""
    sources = {folder / name for folder in (root, top) for name in (".gitleaks.toml", "gitleaks.toml")}
    rules = [rule for source in sources if os.path.lexists(source) for rule in _path_rules(top, source)]
    if not rules:
        return {}
    files = [[path, path.removeprefix(f"{root}/"), path.removeprefix(f"{top}/")] for path in map(str, paths)]
    argv = [sys.executable, "-I", "-S", "-W", "error", "-c", _MATCH]
    ran = await process.run(argv, stdin=json.dumps([rules, files]).encode(), seconds=3)
    if ran.status != 0:
        raise Locked("gitleaks", "one of the repository's path rules cannot be evaluated here")
    return dict(json.loads(ran.out))


def _path_rules(top: Path, source: Path, depth: int = 0) -> list[tuple[str, str]]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        if depth < 5 and source.is_file():
            settings = tomllib.loads(source.read_text(encoding="utf-8-sig"))
            rules = [
                (f"rule {rule.get('id', '')}", rule["path"].replace(r"\z", r"\Z"))
                for rule in settings.get("rules", [])
                if "path" in rule
            ]
            base = settings.get("extend", {}).get("path")
            return rules + (_path_rules(top, top / base, depth + 1) if base else [])
    raise Locked("gitleaks", f"{source.name} cannot be read, so its rules cannot be applied")
