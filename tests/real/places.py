"""Starts a real agent in one of the places that people use."""

from bot.demo.sandbox import eventually
from tests.real import agents
from tests.support import terminals

PLACES = {
    "plain": terminals.PlainDesk,
    "tmux": agents.open_desk,
    "side": terminals.on_another_server,
    "script": terminals.behind_script,
    "editor": lambda world, argv, folder: terminals.Editor(world, argv[0], folder),
}
CHANNELS = {"claude": "mod", "codex": "daemon", "opencode": "plugin", "pi": "extension"}


def start(world, model, name, place, has_protocol=True):
    argv = [agents.PROGRAMS / name]
    if name == "codex" and has_protocol:
        agents.use_the_daemon(world)
    elif name == "codex":
        argv += ["--no-daemon", "--dangerously-bypass-hook-trust"]
    elif not has_protocol:
        agents.switch_the_mod_off(world)
    desk = PLACES[place](world, argv, model.folder)
    if place != "editor":
        desk.shows(agents.READY[name])
    wanted = CHANNELS[name] if has_protocol else ""
    eventually(lambda: [one for one in world.agents() if wanted in one["reach"]], "the agent to be reached")
    return desk
