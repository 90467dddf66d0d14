"""Claude Code's status files, one for each process. Undocumented, but only they tell of a desk's "Yes"."""

import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from bridge.agents import jobs
from bridge.agents.state.observations import Activity, Status

HANDOVER_SECONDS = 2  # for a terminal to note the worker to which its session has moved

# "shell" is idle, with a shell left running in the background.
_ACTIVITIES = {
    "idle": Activity.IDLE,
    "shell": Activity.IDLE,
    "busy": Activity.WORKING,
    "waiting": Activity.WAITING,
}


class _File(BaseModel):
    status: str
    milliseconds: float = Field(alias="statusUpdatedAt")
    started: float = Field(default=0, alias="startedAt")
    session: str = Field(default="", alias="sessionId")
    pid: int = 0
    name: str = ""
    parked_job: str = Field(default="", alias="parkedJobId")  # ← has moved its session to this job
    job: str = Field(default="", alias="jobId")  # the rest are a worker's
    spare: bool = False
    unwatched: bool = False

    def plain(self, worker: int | None = None, is_off_screen: bool = False) -> Status:
        activity = _ACTIVITIES.get(self.status, Activity.CANNOT_TELL)
        return Status(activity, self.milliseconds / 1000, self.session, worker, is_off_screen)


def _file(path: Path) -> _File | None:
    with suppress(OSError, ValidationError):
        return _File.model_validate_json(path.read_bytes())
    return None


def read(folder: Path, pid: int, title: str) -> Status:
    own = _file(folder / f"sessions/{pid}.json")
    if own is None or not own.parked_job:
        return own.plain() if own else Status()
    files = filter(None, map(_file, folder.glob("sessions/*.json")))
    workers = [one for one in files if one.job and jobs.job(one.pid)]
    worker = next((one for one in workers if one.job == own.parked_job), None)
    if worker is None:
        return own.plain(worker=0, is_off_screen=True)
    # With several on show, only the title tells which is in this terminal.
    is_in_doubt = sum(not one.unwatched for one in workers) > 1 and not title.endswith(worker.name)
    return worker.plain(worker.pid, worker.unwatched or is_in_doubt)


def is_a_spare(folder: Path, pid: int) -> bool:
    own = _file(folder / f"sessions/{pid}.json")
    return own is None or own.spare or time.time() - own.started / 1000 < HANDOVER_SECONDS
