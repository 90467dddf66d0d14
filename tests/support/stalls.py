"""Stops a world's bridge now and then, as a busy machine does, to bring out what counts on its speed."""

import random
import signal
import threading
from contextlib import contextmanager, suppress

import psutil

RUNNING_SECONDS = 0.02, 1.5
STOPPED_SECONDS = 0.05, 0.45


@contextmanager
def stalling(world, seed):
    chance, is_over = random.Random(seed), threading.Event()

    def stall():
        while not is_over.wait(chance.uniform(*RUNNING_SECONDS)):
            if not world.bridges:
                continue
            with suppress(psutil.Error, IndexError):  # the test may end it at any moment
                bridge = psutil.Process(chance.choice(world.bridges).pid)
                if bridge.status() != psutil.STATUS_STOPPED:  # else the test has stopped it
                    bridge.send_signal(signal.SIGSTOP)
                    is_over.wait(chance.uniform(*STOPPED_SECONDS))
                    bridge.send_signal(signal.SIGCONT)

    thread = threading.Thread(target=stall)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
