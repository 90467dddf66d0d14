"""Captures an agent's pane, and its changes, for the chat."""

from pathlib import Path

from bridge.agents.drivers.terminal.tmux import history
from bridge.agents.handlers import Agents
from bridge.api.captures import Capture, Captured, Changes, ReadChanges
from bridge.api.errors import Problem
from bridge.api.machine import Handlers
from bridge.projects.handlers import Projects
from bridge.repo import diffs
from bridge.runtime.home import Home
from bridge.runtime.threads import in_thread
from bridge.secrets import env_files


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
        screen = await in_thread(dump.page)
        return Captured(agent=self._agents.describe(running), screen=screen, back=dump.back)

    async def _changes(self, request_id: str, request: ReadChanges) -> Changes:
        projects = [project for project in self._projects.list() if project.name == request.project]
        if request.project and not projects:
            raise Problem(f"There is no project named {request.project}.")
        whose = projects[0] if projects else self._agents.find(request.agent).agent
        env_files.watch(folder := Path(whose.folder).expanduser())
        return await diffs.read(whose.name, folder, self._scratch)
