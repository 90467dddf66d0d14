"""`attach`."""

import os

import click

from bridge.api.errors import Problem


@click.command()
@click.argument("name")
def attach(name: str) -> None:
    """Go to an agent's tmux pane, by the name that it has in the chat."""
    from bot.cli.running_bridge import bridge_status
    from bot.cli.scripts import printable
    from bridge.agents import jobs, processes
    from bridge.agents.drivers.terminal.tmux.listing import socket
    from bridge.agents.store import AgentStore
    from bridge.runtime.home import Home
    from bridge.runtime.store import MachineStore

    if (status := bridge_status()) is None:
        raise Problem("The bridge is not running, and it knows the names. Start it with `gonogo run`.")
    agents = {agent["name"].lower(): agent for agent in status["agents"]}
    if (agent := agents.get(name.lower().removeprefix("@"))) is None:
        known = f"These are: {', '.join(agents)}." if agents else "None is running."
        raise Problem(printable(f"No agent on this machine is called {name}. {known}"))
    pid = AgentStore(MachineStore(Home.find())).records()[agent["id"]].pid
    if not agent["pane"]:
        job = jobs.job(pid) if pid else None
        where = f"on {job.terminal}" if job and job.terminal else "with no terminal"
        raise Problem(printable(f"{agent['name']} runs outside tmux, {where}, in {agent['folder']}."))
    server = _server(processes.environment(pid).get("TMUX", "")) or str(socket())
    is_inside = _server(os.environ.get("TMUX", "")) == server
    if not is_inside:
        os.environ.pop("TMUX", None)  # or tmux refuses to run inside another
    pane = agent["pane"].partition("@")[0]
    go_there = "switch-client" if is_inside else "attach-session"
    os.execvp("tmux", ["tmux", "-S", server, go_there, "-t", pane])


def _server(tmux_variable: str) -> str:
    return tmux_variable.rsplit(",", 2)[0]


COMMANDS = (attach,)
