"""Long computations, kept from delaying the loop."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from bridge.runtime.tasks import SLICE_SECONDS

_THREADS = ThreadPoolExecutor(2, "work")  # few, as each takes its turn before the loop's next


async def in_thread[*Arguments, T](
    work: Callable[[*Arguments], T], *arguments: *Arguments, is_urgent: bool = False
) -> T:
    """Work that a card may be waiting behind does not queue for the shared threads."""
    # After each system call the loop waits this long for its turn. Python's own 5 ms would add 100 to a card.
    sys.setswitchinterval(0.0001)
    return await asyncio.get_running_loop().run_in_executor(None if is_urgent else _THREADS, work, *arguments)


async def in_steps[T](steps: Iterator[T]) -> list[T]:
    """A busy thread slows each system call of the loop's, so this one waits for the loop between slices."""
    results: list[T] = []

    def has_more_after_a_slice() -> bool:
        deadline = time.monotonic() + SLICE_SECONDS
        for result in steps:
            results.append(result)
            if time.monotonic() > deadline:
                return True
        return False

    while await in_thread(has_more_after_a_slice):
        continue
    return results
