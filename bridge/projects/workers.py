"""Which live agent is in which project, and on which story."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

from bridge.agents.state.session import Record
from bridge.api.roadmap import Story, Worker
from bridge.api.values import Agent
from bridge.projects.systems.plain import branch_of, git_folder
from bridge.repo.git import top_of


def folder_of(agent: Agent) -> Path:
    return Path(agent.folder).expanduser()


def root_of(agent: Agent, roots: Container[Path]) -> Path | None:
    """The innermost project that holds its folder, or whose linked worktree does. Else its repository."""
    folder = folder_of(agent)
    top = top_of(folder)
    places = [folder, *folder.parents, *(git_folder(top).parents if top else ())] if roots else []
    return next((place for place in places if place in roots), top)


def worker(record: Record, stories: Sequence[Story]) -> Worker:
    """On the story of its start, or the one that its task, branch or folder names, or the only one begun."""
    agent = record.agent
    top = top_of(folder_of(agent))
    if any(story.id == record.story and story.stage != "done" for story in stories):
        return Worker(name=agent.name, state=agent.state, story=record.story)
    clues = f"{agent.task} {branch_of(top) if top else ''} {folder_of(agent).name}".lower()
    named = (
        (found.start(), story.id)
        for story in stories
        if story.id.lower() in clues and (found := re.search(rf"\b{re.escape(story.id.lower())}\b", clues))
    )
    doing = [story.id for story in stories if story.stage == "doing"]
    story = min(named, default=(0, doing[0] if len(doing) == 1 else ""))[1]
    return Worker(name=agent.name, state=agent.state, story=story)
