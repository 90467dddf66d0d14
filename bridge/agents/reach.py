"""How a session is reached, and what would improve that, in words for the owner."""

from bridge.agents.drivers.hooks import hook_command
from bridge.agents.running import Running
from bridge.agents.state.observations import Reached
from bridge.runtime.home import short_path

UNTIED = "gonogo cannot tell at which terminal it is open, if any."
MOVED_ON = "Its terminal may have moved on to another session, so text to it takes a tap."
NO_TEXT = "It cannot take text from here."
NO_SCREEN = "In tmux it would also have a screen and keys here."
AS_LAST_TIME = (
    "Outside tmux, text goes to the session and the mode of its last prompt, whatever the desk shows."
)
IN_TMUX = "Start it in tmux."
ALL_CHANNELS_WORK = (
    "",
    NO_SCREEN,
    MOVED_ON,
    AS_LAST_TIME,
    UNTIED,
    f"{NO_TEXT} {IN_TMUX}",
)  # such advice is about its place


def of(running: Running) -> Reached:
    pane, channel = running.location.pane.label if running.location else "", running.channel
    ways = [channel.title] if channel else []
    if running.record.session and running.kind.hook_events and not (channel and channel.status()):
        ways.append("hooks")
    if pane:
        ways.append("tmux")
    has_modes = bool(channel and channel.modes()[0])
    commands = running.kind.commands
    works = {
        "mode": has_modes or (pane and running.kind.modes),
        "model": pane and "model" in commands,
        "compact": (pane or channel) and "compact" in commands,
    }
    switches = tuple(name for name, does in works.items() if does)
    return Reached(pane, ", ".join(ways), _advice(running), bool(pane or channel), has_modes, switches)


def _advice(running: Running) -> str:
    if not running.record.pid:
        return UNTIED if running.channel else f"{UNTIED} {NO_TEXT}"
    if running.channel and not (running.channel.is_surely_its_own or running.location):
        return MOVED_ON
    if running.channel and not running.channel.status() and (advice := _about_hooks(running)):
        return advice
    if running.channel and running.kind.hides_its_view and not running.location:
        return AS_LAST_TIME
    if running.channel:
        return "" if running.location or running.is_hosted else NO_SCREEN
    advice = _about_hooks(running) or running.kind.protocol_advice(running.environment)
    return advice if running.location else f"{NO_TEXT} {advice or IN_TMUX}"


def _about_hooks(running: Running) -> str:
    kind, environment = running.kind, running.environment
    if running.record.session or not kind.hook_events:
        return ""
    if not hook_command.is_in(kind.settings_file(environment)):
        folder = short_path(kind.config_folder(environment))
        return f"{folder} has no hooks. Run {kind.install_command(environment)}, then start it again."
    return "Its hooks are installed, but it does not run them." if running.session.has_worked_unheard else ""
