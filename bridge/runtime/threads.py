"""Long computations, kept from delaying the loop."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

_THREADS = ThreadPoolExecutor(2, "work")  # few, as each takes its turn before the loop's next


async def in_thread[*Arguments, T](work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    # After each system call the loop waits this long for its turn. Python's own 5 ms would add 100 to a card.
    sys.setswitchinterval(0.0001)
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work, *arguments)
