"""Runs a command, and keeps the end of its output while the caller still gets all of it."""

import os
import select
import signal
import subprocess
import termios
import time
from collections.abc import Sequence
from contextlib import suppress
from subprocess import DEVNULL

KEPT_BYTES = 32 << 10
OUT, ERR = 1, 2
_OUTPUT_MODES, _LOCAL_MODES = 1, 3  # in a terminal's attributes


class _Way:
    """From the child to one of our own streams. Where that is a terminal, the child gets one too."""

    def __init__(self, target: int) -> None:
        self.target = target
        self.trouble = ""
        self._child_reads_the_keyboard = False
        self._is_a_terminal = os.isatty(target)
        self.ours, self.theirs = os.openpty() if self._is_a_terminal else os.pipe()
        if self._is_a_terminal:
            modes = termios.tcgetattr(target)
            modes[_OUTPUT_MODES] &= ~termios.OPOST  # the real one still turns a line feed into a new line
            termios.tcsetattr(self.theirs, termios.TCSANOW, modes)
            self._modes = self._first_modes = termios.tcgetattr(self.ours)
            self.resize()

    def resize(self) -> None:
        if self._is_a_terminal:
            with suppress(termios.error):
                termios.tcsetwinsize(self.ours, termios.tcgetwinsize(self.target))

    def pass_on_modes(self) -> None:
        """curses asks its output, and not its input, for single keys."""
        with suppress(termios.error):
            if self._is_a_terminal and (modes := termios.tcgetattr(self.ours)) != self._modes:
                self._modes, wanted = modes, list(modes)
                wanted[_OUTPUT_MODES] = termios.tcgetattr(self.target)[_OUTPUT_MODES]
                termios.tcsetattr(self.target, termios.TCSANOW, wanted)

    def wants_keys(self) -> bool:
        """Whether the child has asked it for single keys."""
        has_asked = self._is_a_terminal and self._modes != self._first_modes
        is_raw = has_asked and not self._modes[_LOCAL_MODES] & termios.ICANON
        return is_raw and not self._child_reads_the_keyboard

    def pass_on_keys(self) -> None:
        """A pager reads them from its standard error. Any other program has taken them by now."""
        time.sleep(0.05)
        with suppress(OSError):
            if select.select([self.target], [], [], 0)[0]:
                os.write(self.ours, os.read(self.target, 1024))
            else:
                self._child_reads_the_keyboard = True

    def carry(self) -> bytes:
        """Nothing at its end, or once its output has nowhere to go."""
        try:
            rest = chunk = os.read(self.ours, 1 << 16)
        except OSError:  # how a terminal says that it has ended
            return b""
        try:
            while rest:
                select.select([], [self.target], [])
                with suppress(BlockingIOError):
                    rest = rest[os.write(self.target, rest) :]
        except OSError as error:
            self.trouble = "" if isinstance(error, BrokenPipeError) else str(error.strerror)
            return b""
        return chunk


def open_missing_streams() -> None:
    """Or the next file or socket would take a closed stream's number, and get the command's output."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= ERR:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def run(command: Sequence[str]) -> tuple[int, bytes]:
    """Returns its exit status and its last whole lines. Output that could not be written is a failure."""
    out = _Way(OUT)
    err = out if os.path.sameopenfile(OUT, ERR) else _Way(ERR)  # with one way, the two keep their order
    ways = {way.ours: way for way in (out, err)}
    child = subprocess.Popen(command, stdout=out.theirs, stderr=err.theirs, close_fds=False)
    for way in ways.values():
        os.close(way.theirs)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    signal.signal(signal.SIGINT, lambda *_: None)  # the terminal has sent it to the child as well
    signal.signal(signal.SIGWINCH, lambda *_: _resize(list(ways.values()), child))
    kept, is_cut = _carry_to_the_end(ways, child)
    for way in ways.values():  # what it left running must not lose its output, or die of a broken pipe
        with suppress(OSError):
            subprocess.Popen(
                ["cat"], stdin=way.ours, stdout=way.target, stderr=DEVNULL, start_new_session=True
            )
    if is_cut:  # half a line may hold half a secret, which is not recognised
        kept = kept.partition(b"\n")[2].strip() or b"[its last line is too long to show]"
    status = child.wait()
    if trouble := out.trouble or err.trouble:
        words = f"gonogo: The command's output could not be written: {trouble}.\n".encode()
        with suppress(OSError):
            os.write(ERR, words)
        return max(status, 1), kept + words
    return status, kept


def _resize(ways: Sequence[_Way], child: subprocess.Popen[bytes]) -> None:
    for way in ways:
        way.resize()
    child.send_signal(signal.SIGWINCH)  # it may have asked for the size already


def _carry_to_the_end(ways: dict[int, _Way], child: subprocess.Popen[bytes]) -> tuple[bytes, bool]:
    """Removes the ways that have closed. Also says whether the start of the output was dropped."""
    kept, total, rounds_after_its_end = b"", 0, 0
    while ways and rounds_after_its_end < 64:  # enough to empty a buffer
        rounds_after_its_end += child.poll() is not None
        keyboards = [way.target for way in ways.values() if way.wants_keys()]
        found = select.select([*ways, *keyboards], [], [], 0.05)[0]
        for way in ways.values():
            way.pass_on_modes()
            if way.target in found and way.wants_keys():
                way.pass_on_keys()
        ready = [descriptor for descriptor in found if descriptor in ways]
        if rounds_after_its_end and not ready:
            break
        for descriptor in ready:
            chunk = ways[descriptor].carry()
            kept, total = (kept + chunk)[-KEPT_BYTES:], total + len(chunk)
            if not chunk:
                os.close(ways.pop(descriptor).ours)
    return kept, total > KEPT_BYTES
