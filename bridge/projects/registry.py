"""The projects that the owner added, each with the hash of the code that gonogo may run in it."""

import itertools
import json
from pathlib import Path

from bridge import config
from bridge.api.errors import Problem
from bridge.api.machine import Notice
from bridge.projects.code import Code
from bridge.projects.cursor import Cursor
from bridge.projects.news import News
from bridge.projects.store import ProjectStore, Row
from bridge.projects.systems.known import SYSTEMS
from bridge.projects.systems.plain import PlainGit
from bridge.projects.systems.system import System
from bridge.repo.git import top_of
from bridge.runtime.home import Home, short_path
from bridge.runtime.store import MachineStore
from bridge.secrets import env_files
from bridge.secrets.excerpts import free_name


class Registry:
    def __init__(self, store: MachineStore, home: Home) -> None:
        self._store = store
        self._projects = ProjectStore(store)
        self._home = home
        self._systems: dict[Row, System] = {}

    def systems(self) -> dict[str, System]:
        """Read each time, as the command line adds and removes them."""
        rows = self._projects.rows()
        self._systems = {row: self._systems.get(row) or self._make(*row) for row in rows}
        return {row.name: system for row, system in self._systems.items()}

    def _make(self, name: str, folder: str, kind: str, code: str) -> System:
        system = SYSTEMS[kind](Path(folder), self._home)
        env_files.watch(folder)
        system.project, system.approved, system.peers = name, json.loads(code), self.systems
        system.tell = lambda happening: News(self._store).tell(name, [happening])
        return system

    def add(self, path: Path) -> tuple[System, bool]:
        """Also says whether it is new. Adding a project again must not approve its changed code."""
        system = self.detect(path.expanduser().resolve(), plain_too=True)
        projects = self.systems()
        known = next((other for other in projects.values() if other.root == system.root), None)
        name = known.project if known else free_name(system.root.name or "root", projects)
        system.project = name
        if known and known.name == system.name:
            return system, False
        row = Row(
            name,
            str(system.root),
            system.name,
            json.dumps(known.approved if known else system.read_code()),
        )
        with self._store.transaction():
            self._projects.add(row, json.dumps(Cursor()))
            News(self._store).follow(system, quietly=True)
            words = f"Now following this {system.name} project in {short_path(system.root)}. See /state."
            self._store.publish(Notice(who=name, project=name, text=words, is_advice=True))
        return system, True

    def detect(self, path: Path, plain_too: bool = False) -> System:
        if not path.is_dir():
            raise Problem(f"{path} is not a folder. Give the folder of the project's repository.")
        config.load(self._home.config)  # some systems are found there, so a mistake in it must show
        for root, kind in itertools.product((path, top_of(path) or path), SYSTEMS.values()):
            if (plain_too or kind is not PlainGit) and (system := kind(root, self._home)).is_here():
                return system
        raise Problem(
            f"{path} holds no project of a kind that gonogo knows. "
            "Run `git init` there, or describe it under [[projects.custom]] in config.toml."
        )

    def remove(self, name: str) -> None:
        if not self._projects.remove(name):
            raise Problem(f"There is no project named {name}. See `gonogo project list`.")

    def approve(self, name: str, code: Code) -> None:
        self._projects.set_code(name, json.dumps(code))
