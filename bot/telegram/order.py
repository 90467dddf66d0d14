"""Which of the queued parts leaves first, beyond the order of their ranks."""

from bot.telegram.budget import Purpose
from bot.telegram.outbox import Queued


def by_urgency(waiting: list[Queued]) -> list[Queued]:
    """Cards that have begun to arrive, other cards, then the rest. Parts keep their order."""
    no_cards = {one.key for one in waiting if one.purpose is not Purpose.CARD}
    unbegun = no_cards | {one.key for one in waiting if not one.part or one.is_edit}
    return sorted(_newest_outcome_first(waiting), key=lambda one: (one.key in no_cards, one.key in unbegun))


def _newest_outcome_first(waiting: list[Queued]) -> list[Queued]:
    """Those are the cards that are still on the owner's screen."""

    def is_an_outcome(queued: Queued) -> bool:
        return queued.purpose is Purpose.OUTCOME and not queued.last_part

    outcomes = reversed(list(filter(is_an_outcome, waiting)))
    return [next(outcomes) if is_an_outcome(queued) else queued for queued in waiting]
