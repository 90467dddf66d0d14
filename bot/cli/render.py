"""`render`."""

import sys
from pathlib import Path
from typing import BinaryIO

import click

from bridge.api.errors import Problem

DUMP_BYTES = 4 << 20


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="OUT.png",
    help="Or - for standard output.",
)
def render(file: BinaryIO, output: Path) -> None:
    """Draw the output of `tmux capture-pane -pe` as a picture, with secrets masked.

    It reads FILE, or standard input: UTF-8, at most 4 MB, 636 columns and 318 rows.
    """
    if file.isatty():
        raise Problem("Name a file, or pipe one in: tmux capture-pane -pe | gonogo render -o pane.png")
    content = file.read(DUMP_BYTES + 1)
    if len(content) > DUMP_BYTES:
        raise Problem(f"That is more than {DUMP_BYTES >> 20} MB. Capture fewer lines.")
    if not content:  # even a blank pane has line ends
        raise Problem("There is nothing to draw. If tmux failed, its own message says why.")
    if b"\0" in content:
        raise Problem("That is not UTF-8 text. Give it the output of `tmux capture-pane -pe`.")

    from bridge.secrets.on_screen import mask_screen
    from renderers.images import terminal

    png = terminal.draw(mask_screen(terminal.from_dump(content.decode("utf-8-sig", "replace"))))
    if str(output) == "-":
        sys.stdout.buffer.write(png)
    else:
        output.write_bytes(png)


COMMANDS: tuple[click.Command, ...] = (render,)
