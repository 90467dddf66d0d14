"""dw's event log in plain words."""

from pydantic import ValidationError

from bridge.api.projects import Happening
from bridge.projects.systems.system import timestamp
from bridge.projects.systems.workbench.shapes import Event

_WORDS = {
    "story_status": "{story}: {from} → {to}",
    "story_created": "{story} created ({to})",
    "evidence_capture": "{story}: evidence captured, exit status {exit_code}",
    "contract_generated": "A commit contract was generated",
    "gate_pass": "The commit gate passed",
    "gate_refusal": "The commit gate refused: {rule}",
    "phase_created": "Phase {phase} created",
    "phase_closed": "Phase {phase} closed",
    "phase_paused": "Phase {phase} paused",
    "phase_resumed": "Phase {phase} resumed",
    "step_execution": "Step {action}: {outcome}",
}


def describe(line: bytes) -> Happening:
    try:
        event = Event.model_validate_json(line)
    except ValidationError:
        return Happening(text="An event that gonogo cannot read")
    created = event.event == "story_status" and event.detail.get("from") is None
    try:
        text = _WORDS["story_created" if created else event.event].format_map(
            {"story": event.story, **event.detail}
        )
    except KeyError:
        text = " ".join(filter(None, [event.story, event.event]))
    is_refusal = event.event == "gate_refusal"
    has_moved = event.event == "story_status" and event.detail.get("from") not in (
        None,
        event.detail.get("to"),
    )
    has_failed = event.event == "evidence_capture" and event.detail.get("exit_code") != 0
    story = (event.story or "") if has_moved else ""
    return Happening(
        text=text, at=timestamp(event.ts), ring=is_refusal, failed=is_refusal or has_failed, story=story
    )
