"""Holds up a bridge, its tmux and its calls now and then, as a busy machine does, to bring out races."""

import random
import signal
import threading
import time
from contextlib import contextmanager, suppress

import psutil

RUNNING_SECONDS = 0.02, 1.5
STOPPED_SECONDS = 0.05, 0.45
LATE_CALLS = 0.25
LATE_SECONDS = 0.05, 0.2  # enough for a later call to arrive first


@contextmanager
def stalling(world, seed):
    chance, is_over = random.Random(seed), threading.Event()

    def stall():
        while not is_over.wait(chance.uniform(*RUNNING_SECONDS)):
            with suppress(psutil.Error, IndexError):  # the test may end it at any moment
                process = psutil.Process(
                    chance.choice([*(one.pid for one in world.bridges), *world.tmux_pids()])
                )
                if process.status() != psutil.STATUS_STOPPED:  # else the test has stopped it
                    process.send_signal(signal.SIGSTOP)
                    is_over.wait(chance.uniform(*STOPPED_SECONDS))
                    process.send_signal(signal.SIGCONT)

    def call_late(*arguments, call=world.api.call):
        if chance.random() < LATE_CALLS:
            time.sleep(chance.uniform(*LATE_SECONDS))
        return call(*arguments)

    world.api.call = call_late
    thread = threading.Thread(target=stall)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
