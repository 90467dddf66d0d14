"""How a session is reached, and what would improve that, in words for the owner."""

from bridge.agents.running import Running
from bridge.agents.state.observations import Reached

UNTIED = "gonogo cannot tell at which terminal it is open, if any."
NO_TEXT = "It cannot take text from here."
NO_SCREEN = "In tmux it would also have a screen and keys here."


def of(running: Running) -> Reached:
    pane, channel = running.location.pane.label if running.location else "", running.channel
    ways = [channel.title] if channel else []
    if running.record.session and not (channel and channel.status()):
        ways.append("hooks")
    if pane:
        ways.append("tmux")
    return Reached(pane, ", ".join(ways), _advice(running), bool(pane or channel))


def _advice(running: Running) -> str:
    if not running.record.pid:
        return UNTIED if running.channel else f"{UNTIED} {NO_TEXT}"
    if running.channel:
        return "" if running.location or running.is_hosted else NO_SCREEN
    if running.location:
        return running.kind.protocol_advice
    return f"{NO_TEXT} {running.kind.protocol_advice or 'Start it in tmux.'}"
