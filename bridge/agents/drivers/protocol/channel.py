"""One session's end of its agent's own protocol."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence

from bridge.agents.drivers.protocol.reports import Mode
from bridge.agents.state.observations import Observation, Status
from bridge.api.agents import Typed
from bridge.api.errors import Problem
from bridge.api.values import Decision
from bridge.runtime.tasks import log

DELIVERED = Typed(result="delivered")
IN_DOUBT = Typed(result="unsure", why="may or may not have got this, as the way to it broke")
STOPPED_AT_THE_DESK = Typed(
    result="refused", why="was stopped at the desk, and takes nothing from here until someone types there"
)
DROPPED = "⚠ Its turn was stopped before it had read this. Send it again if it still holds:"
UNCONFIRMED_STOP = "The stop was sent, but whether it worked is unknown."

# Sends an answer. It calls its argument just before, as what comes of the answer may follow at once.
Respond = Callable[[Callable[[], None]], Awaitable[None]]

_logged: set[tuple[str, str]] = set()
MOST_LOGGED = 200


def log_once(agent: str, what: str) -> None:
    """Of a message that is unknown, or has another shape than the one that was measured."""
    if (agent, what) not in _logged and len(_logged) < MOST_LOGGED:
        _logged.add((agent, what))
        log.warning(
            "%s sent something that gonogo cannot read (%s). Other channels stand in.", agent, what[:200]
        )


class Channel(ABC):
    title: str
    can_steer = False  # text can join a running turn
    is_like_typing = True  # or the model gets no mentioned file, and hears of Plan mode a step late
    is_surely_its_own = True  # or the terminal may have moved on to another session

    def status(self) -> Status | None:
        return None

    def takes(self, text: str) -> bool:
        return True

    @abstractmethod
    async def send(self, request_id: str, text: str) -> Typed:
        """Unless that is "delivered" or "unsure", the session is untouched."""

    @abstractmethod
    async def interrupt(self) -> None:
        """Returns once the turn has stopped. Raises `Problem`."""

    async def ask_instead(self) -> bool:
        """Has it put to a person what it would judge by itself. False if it cannot."""
        return False

    def judge_again(self) -> None:
        """Undoes `ask_instead`."""
        return

    async def prepare_answer(self, call: str, decision: Decision) -> Respond:
        """Takes in all that the agent has said so far. `Problem` leaves the prompt open."""
        raise Problem("The way to the agent has just changed. Tap again.")

    def modes(self) -> tuple[Sequence[Mode], Mode | None]:
        """Those that it can switch between, and the present one."""
        return (), None

    async def switch_to(self, mode: Mode) -> bool:
        return False

    def still_asked(self) -> list[Observation]:
        return []

    @abstractmethod
    def close(self) -> None:
        """Its session is no longer followed."""
