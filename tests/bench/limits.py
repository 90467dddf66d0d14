"""Time and memory at a large usual size and at ten times that."""

import asyncio
import gc
import time
import tracemalloc

from bridge import secrets
from bridge.agents.kinds.known import KINDS
from bridge.api.screen import parse
from bridge.api.values import Ask
from bridge.gates import rules
from bridge.projects.systems import gbln
from bridge.repo import file_check
from renderers.text import markdown
from renderers.text.message import split

REPLY = "## Step\n\n- Changed `load(path)` so that the **token** is read once.\n\n```py\nkey = f(x)\n```\n\n"
HOOK = '{"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "%s"}}'
JOBS = {  # what is done to how many copies of which text
    "a reply, masked and split": (lambda text: split(markdown.render(secrets.mask(text))), 120, REPLY),
    "a command, judged": (
        lambda text: rules.as_shown(Ask(title="", code=text, runs=True, fingerprint=""), 0),
        50,
        "git add -A && rm -r build && make; ",
    ),
    "a hook's payload": (lambda text: KINDS[0].read_hook(HOOK % text), 20_000, "echo one two three; "),
    "a file, checked": (lambda text: asyncio.run(file_check.check("a.log", text.encode())), 10_000, REPLY),
    "a screen's dump": (parse, 1000, "\x1b[1;32mok\x1b[0m a line of a test run, with some colour in it\n"),
    "GBLN": (lambda text: gbln.loads(f"[{text}]"), 1000, "{id<u32>(7) name<s32>(a held action)}\n"),
}


def measure(job, text):
    seconds = []
    for _ in range(3):
        gc.collect()
        began_at = time.process_time()
        job(text)
        seconds.append(time.process_time() - began_at)
    tracemalloc.start()
    job(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak


if __name__ == "__main__":
    for name, (job, copies, unit) in JOBS.items():
        (seconds, peak), (more_seconds, more_peak) = (
            measure(job, unit * copies * times) for times in (1, 10)
        )
        usual = f"{len(unit) * copies / 1000:.0f} kB in {seconds * 1000:.1f} ms"
        growth = f"time ×{more_seconds / seconds:.1f}, memory ×{more_peak / peak:.1f}"
        print(f"{name}: {usual}. At ten times: {growth}")
