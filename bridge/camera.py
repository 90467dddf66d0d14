"""Captures an agent's pane, and its changes, for the chat."""

from pathlib import Path

from bridge import changes
from bridge.agents.service import Agents
from bridge.aside import aside
from bridge.errors import Problem
from bridge.home import Home
from bridge.interface import Handlers
from bridge.interface.screens import Capture, Captured, Changes, ReadChanges
from bridge.projects.service import Projects
from bridge.secrets import env_files
from bridge.tmux import history


class Camera:
    def __init__(self, agents: Agents, projects: Projects, home: Home) -> None:
        self._agents = agents
        self._projects = projects
        self._scratch = home.state
        self.handlers: Handlers = {Capture: self._capture, ReadChanges: self._changes}

    async def _capture(self, request_id: str, request: Capture) -> Captured:
        running = self._agents.find(request.agent)
        env_files.watch(running.record.folder)
        dump = await history.dump(running.pane, request.back)
        screen = await aside(dump.page)
        return Captured(agent=self._agents.describe(running), screen=screen, back=dump.back)

    async def _changes(self, request_id: str, request: ReadChanges) -> Changes:
        projects = [project for project in self._projects.list() if project.name == request.project]
        if request.project and not projects:
            raise Problem(f"There is no project named {request.project}.")
        whose = projects[0] if projects else self._agents.find(request.agent).agent
        env_files.watch(folder := Path(whose.folder).expanduser())
        return await changes.read(whose.name, folder, self._scratch)
