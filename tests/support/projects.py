"""Projects of each system, for tests and the benchmark."""

import json
import shlex
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from bot.demo import project
from bot.demo.sandbox import Sandbox

GIT = ("git", "-c", "user.name=Sample", "-c", "user.email=sample@example.invalid")
REGISTRY = """| ID | Slug | State | Priority | Branch | Updated | WF | Tags | Deps |
|-|-|-|-|-|-|-|-|-|
| PLN-030 | login | complete | — | — | 2026-11-03 | 14.1.0 |
| PLN-031 | csv-export | draft | urgent | — | 2026-11-03 | 15.2.0 | api,ux | PLN-030 |
| PLN-032 | coupons | ready | — | — | 2026-11-03 | 15.2.0 | — | — |
<!-- Counter: 33 -->
"""


@pytest.fixture(scope="session")
def template():
    """A real dw repository, to copy."""
    with closing(Sandbox()) as sandbox:
        project.create(sandbox, sandbox.home / "shop")
        yield sandbox.home / "shop"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def program(path, source):
    write(path, f"#!{sys.executable} -IS\n{source}").chmod(0o755)


def repository(world, name, branch="main"):
    world.run("git", "init", "-q", "-b", branch, name)
    commit(world, world.home / name, "Start")
    return world.home / name


def commit(world, folder, subject):
    world.run(*GIT, "commit", "-q", "--allow-empty", "-m", subject, cwd=folder)


def follow(world, folder):
    said = world.output("project", "add", folder)
    world.phone.sees(folder.name, "Now following")
    return said


def answer(world, card, label, *outcome):
    assert world.phone.tap(card, label) == ""
    return world.phone.sees(*outcome, on=card)


def copy_of(world, template, name):
    return shutil.copytree(template, world.home / name)


def workbench(world, template, name="shop"):
    folder = copy_of(world, template, name)
    assert f"Added {name} (Delivery Workbench)" in follow(world, folder)
    return folder


def status_of(world, shop, story):
    stories = project.read(world, shop, "state")["projects"][0]["stories"]
    return next(it["status"] for it in stories if it["story_id"] == story)


class LevainProject:
    def __init__(self, world, name, settings="orchestrator:\n  enabled: true\n"):
        self.folder = repository(world, name, "develop")
        self.orch = self.folder / ".claude/orchestrator"
        self.orch.mkdir(parents=True)
        program(self.folder / "scripts/lv-exec.sh", (Path(__file__).parent / "levain.py").read_text())
        write(self.folder / "scripts/version-map.txt", "v2.00\n")
        write(self.folder / "levain.yml", settings)
        write(self.folder / "plans/REGISTRY.md", REGISTRY)

    def open_gate(self, item, name, question, **more):
        fields = {"GATE_ID": item, "GATE_NAME": name, "GATE_QUESTION": question, **more}
        text = "".join(f"{key}={shlex.quote(value)}\n" for key, value in fields.items())
        return write(self.orch / f"gates/{item}.gate", text)

    def force(self, **answers):
        named = {f"lv-{name.replace('_', '-')}.sh": it for name, it in answers.items()}
        write(self.folder / ".git/forced.json", json.dumps(named))

    def writes(self):
        """The calls since the last look, but for those that only read."""
        path = self.folder / ".git/calls"
        calls = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
        path.write_text("")
        return [
            it for it in calls if not any(word in " ".join(it) for word in ("-status", "-list-", "--dry-run"))
        ]
