"""A process's start, group and terminal, straight from the kernel. psutil knows no foreground group."""

import os
import struct
import sys
from functools import cache
from typing import Any, NamedTuple

_PSEUDO = 136  # Linux's major number for pseudo-terminals

# Of macOS's `struct kinfo_proc`: p_starttime's seconds, p_stat, e_pgid, e_tdev and e_tpgid.
_KINFO_PROC = struct.Struct("=q28xb527xi4xii68x")
_KERN_PROC_PID = (1, 14, 1)
_ZOMBIE, _NO_DEVICE, _CHARACTER_DEVICE = 5, -1, 0o020000


class Job(NamedTuple):
    started: str  # with the pid, this names one process for good
    group: int
    foreground: int  # the group that its terminal gives input to
    terminal: str  # the path of its device, if it has one


def job(pid: int) -> Job | None:
    """None once the process has ended."""
    return on_macos(pid) if sys.platform == "darwin" else on_linux(pid)


def on_linux(pid: int) -> Job | None:
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            stat = file.read(4096).rpartition(b")")[2].decode().split(maxsplit=20)
    except FileNotFoundError, ProcessLookupError:
        return None
    return None if stat[0] == "Z" else Job(stat[19], int(stat[2]), int(stat[5]), _linux_device(int(stat[4])))


def _linux_device(number: int) -> str:
    if not number:
        return ""
    return f"/dev/pts/{os.minor(number)}" if os.major(number) == _PSEUDO else f"/dev/tty{os.minor(number)}"


def on_macos(pid: int) -> Job | None:
    import ctypes

    name = (ctypes.c_int * 4)(*_KERN_PROC_PID, pid)
    record, size = ctypes.create_string_buffer(_KINFO_PROC.size), ctypes.c_size_t(_KINFO_PROC.size)
    if _libc().sysctl(name, len(name), record, ctypes.byref(size), None, ctypes.c_size_t(0)):
        raise OSError(f"The kernel does not tell of process {pid}.")
    started, state, group, device, foreground = _KINFO_PROC.unpack(record.raw)
    if not size.value or state == _ZOMBIE:
        return None
    return Job(str(started), group, foreground, "" if device == _NO_DEVICE else _macos_device(device))


@cache  # each call searches /dev
def _macos_device(number: int) -> str:
    return f"/dev/{(_libc().devname(number, _CHARACTER_DEVICE) or b'tty').decode()}"


@cache
def _libc() -> Any:
    import ctypes

    libc = ctypes.CDLL(None)
    libc.devname.restype = ctypes.c_char_p
    return libc
