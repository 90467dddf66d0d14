"""Each row of `set_ups`, for each of its agents, with and without their own protocol, on two tmuxes."""

import os
from pathlib import Path

import pytest

from tests.real.set_ups import ROWS
from tests.real.stage import Stage
from tests.support.terminals import Client

NEWEST = Path(__file__).parents[2] / ".cache/tmux/bin"
CASES = [
    pytest.param(row, name, channel == "protocol", id=f"{title}-{name}-{channel}")
    for title, row in ROWS.items()
    for name in row.agents
    for channel in (("pane",) if name == "gemini" else ("protocol", "pane"))
]


@pytest.fixture(params=["system", "attached"])
def tmux(request, monkeypatch):
    """It must come before the world, which takes its PATH from ours."""
    if request.param == "attached":
        if not NEWEST.exists():
            pytest.skip("the newest tmux is installed by micromamba, which is missing")
        monkeypatch.setenv("PATH", f"{NEWEST}{os.pathsep}{os.environ['PATH']}")
    return request.param


@pytest.mark.parametrize(("row", "name", "has_protocol"), CASES)
def test_set_up(tmux, world, model, row, name, has_protocol):
    if tmux == "attached":
        Client(world)
        assert world.run("tmux", "display", "-p", "#{version}").startswith("3.6")
    row.run(Stage(world, model, name, has_protocol))
