"""Opens a link with the user's own `ssh`."""

import asyncio
import random
import re
import shlex
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE

from bridge.api.errors import Problem
from bridge.ipc.link.wire import Broken, Closed, Wire

NOT_FOUND = 127
STEADY_SECONDS = 10
SHORTEST_PAUSE, LONGEST_PAUSE = 0.1, 30

# These come before the user's configuration, so they win. A link lends the other end nothing: no agent, no
# display and no port. It uses a shared connection if there is one, but never becomes one.
_OPTIONS = (
    *("ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes", "RemoteCommand=none"),
    *("ControlMaster=no", "ConnectTimeout=15"),
)
# A command over ssh gets a short PATH, without the folders into which pipx, uv and Homebrew install.
_FIND = 'PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin" exec "$@"'


class UnknownKey(Broken):
    pass


def command(destination: str, program: str, *words: str, may_ask: bool = False) -> list[str]:
    """With `may_ask`, ssh asks at the terminal about a new host key. Otherwise it refuses one."""
    if not re.fullmatch(r"[^\s-]\S*", destination):
        raise Problem("Write the destination as you would for ssh, such as me@example.org or a Host's name.")
    asking = ["StrictHostKeyChecking=ask"] if may_ask else ["StrictHostKeyChecking=yes", "BatchMode=yes"]
    options = [word for option in (*asking, *_OPTIONS) for word in ("-o", option)]
    # A relative path starts at the far home folder.
    remote = shlex.join(["sh", "-c", _FIND, "sh", program.removeprefix("~/"), "link", *words])
    return ["ssh", "-T", *options, "--", destination, remote]


@asynccontextmanager
async def dial(argv: Sequence[str], may_ask: bool = False) -> AsyncIterator[Wire]:
    """If the link closes, what is raised has ssh's own reason."""
    try:
        child = await asyncio.create_subprocess_exec(
            *argv, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=not may_ask
        )
    except OSError as error:
        raise Broken(f"Cannot start {argv[0]}: {error.strerror}. Install OpenSSH's client.") from error
    assert child.stdin and child.stdout and child.stderr  # noqa: PT018
    wire, said = Wire(child.stdout, child.stdin), bytearray()
    listening = asyncio.create_task(_keep_the_end(child.stderr, said))
    try:
        yield wire
    except Closed:
        wire.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(listening, child.wait()), 1)
        raise _explain(child.returncode, said.decode(errors="replace"), argv[-2]) from None
    finally:
        wire.close()
        listening.cancel()
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
        with suppress(TimeoutError):  # a proxy command may still hold the pipes
            await asyncio.wait_for(child.wait(), 1)


async def _keep_the_end(stream: asyncio.StreamReader, kept: bytearray) -> None:
    while chunk := await stream.read(4096):
        kept[:] = (kept + chunk)[-4096:]


def _explain(status: int | None, said: str, destination: str) -> Broken:
    last = "".join(said.strip().splitlines()[-1:]).removeprefix("gonogo: ").rstrip(".")[:300]
    by_hand = f"`ssh {destination}`"
    if status == NOT_FOUND:
        return Broken(
            "gonogo is not installed there. Install it there as you did here, with `pipx install` or "
            "`uv tool install`, or say where it is with --program."
        )
    if "IDENTIFICATION HAS CHANGED" in said:
        return Broken(f"Its host key has changed. Find out why; {by_hand} shows the details.")
    if "Host key verification failed" in said:
        return UnknownKey(
            f"Its host key is not known. Run {by_hand} in a terminal, and compare the fingerprint."
        )
    if "Permission denied (" in said:
        return Broken(f"{last}. A link needs a key that works with no prompt: see ssh-copy-id and ssh-add.")
    return Broken(f"{last}.") if last else Closed()


async def keep_dialling(
    argv: Sequence[str], use: Callable[[Wire], Awaitable[None]], lost: Callable[[str], None]
) -> None:
    pause = SHORTEST_PAUSE
    while True:
        began_at, wire = time.monotonic(), None
        try:
            async with dial(argv) as wire:
                await use(wire)
        except Broken as broken:
            lost(str(broken))
        if wire and wire.is_greeted:  # the way is open, so this is more likely to pass
            pause = SHORTEST_PAUSE if time.monotonic() - began_at > STEADY_SECONDS else pause * 1.3
        else:
            pause *= 2
        pause = min(pause, LONGEST_PAUSE)
        await asyncio.sleep(pause * random.uniform(0.7, 1))
