"""Levain's event log in plain words."""

import re
from collections.abc import Iterator, Sequence

from bridge.api.projects import Happening
from bridge.projects.systems.system import timestamp

_START = re.compile(r"^(?=\d{4}-\d\d-\d\dT[\d:]{8}Z\t)", re.MULTILINE)  # a message may span lines
_WORDS = {
    "spawn": "worker started",
    "exit": "worker ended",
    "gate-open": "gate opened",
    "gate-close": "gate closed",
    "gate-requestion": "question rewritten",
    "gate-withdrawn": "gate withdrawn",
    "gate-refused": "gate refused",
    "gate-close-refused": "answer refused",
    "gate-self-answered": "gate answered by its worker",
}
_RINGS = ("gate-refused", "gate-close-refused", "error", "stuck", "budget")
_ROUTINE = ("sweep", "skip", "progress", "stalled")  # an idle daemon logs these for ever


def describe(lines: Sequence[bytes]) -> Iterator[Happening]:
    for entry in _START.split(b"".join(lines).decode(errors="replace")):
        fields = entry.strip().split("\t", 3)
        if not _START.match(entry) or len(fields) < 3:
            if entry.strip():
                yield Happening(text=entry)
        elif fields[1] not in _ROUTINE:
            at, kind, item, *message = fields
            head = f"{'' if item == '—' else item} {_WORDS.get(kind, kind)}".strip()
            yield Happening(text=": ".join([head, *message]), at=timestamp(at), ring=kind in _RINGS)
