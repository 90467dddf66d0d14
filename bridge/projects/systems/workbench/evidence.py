"""What a story has to show for itself."""

from collections.abc import Sequence

from bridge.projects.systems.workbench import shapes
from bridge.projects.systems.workbench.tool import Dw
from bridge.secrets.excerpts import first_words

SHOWN_CAPTURES = 3
CAN_BE_DONE = "A story has evidence, and can be marked done"


async def page(dw: Dw, place: Sequence[str]) -> shapes.Page:
    return await dw.json(shapes.Page, "story", "show", *place)


def rows(page: shapes.Page) -> list[str]:
    """Any evidence file satisfies dw, so each capture's exit status is shown."""
    if page.evidence_exists and not page.captured_runs:
        return ["Evidence: a file, with no captured run"]
    latest = page.captured_runs[-SHOWN_CAPTURES:]
    return [f"Evidence: {first_words(run.command, 200)} · exit status {run.exit_code}" for run in latest]


def has_failed(page: shapes.Page) -> bool:
    return any(run.exit_code != 0 for run in page.captured_runs[-1:])


def in_plain_words(reason: str) -> str:
    """dw calls it an error when a story has evidence and is not yet done."""
    return (
        CAN_BE_DONE
        if "evidence exists but matching story is not done" in reason
        else reason[:1].upper() + reason[1:]
    )
