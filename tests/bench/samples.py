"""Inputs that nothing was tuned to: each run takes other parts of Python's own library."""

import random
import sysconfig
from pathlib import Path

from pygments import highlight
from pygments.formatters import TerminalTrueColorFormatter
from pygments.lexers import PythonLexer

from bridge.secrets.finding import find

SOURCES = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))


def source_lines():
    while len(lines := random.choice(SOURCES).read_text(errors="replace").splitlines()) < 1500:
        pass
    return lines[random.randrange(len(lines) - 1200) :]


def source(size):
    """Code with no secret in it."""
    text = ""
    while len(text) < min(size, 1_000_000):
        text += "" if find(more := "\n".join(source_lines()) + "\n") else more
    return (text * (size // len(text) + 1))[:size]


def prose(size):
    """Markdown, as an agent writes it."""
    text = ""
    while len(text) < size:
        lines = source_lines()
        words = [word for line in lines for word in line.split() if word.isalpha()]

        def some(count, words=words):
            return " ".join(random.choices(words, k=count))

        points = "".join(f"- **{some(2)}**: {some(8)} `{some(1)}` {some(6)}.\n" for _ in range(4))
        code = "\n".join(lines[:8])
        text += f"## {some(3)}\n\n{some(30)} `{some(1)}` {some(20)}.\n\n{points}\n```python\n{code}\n```\n\n"
    return text[:size]


def coloured(lines):
    formatter = TerminalTrueColorFormatter(style="monokai")
    return highlight("\n".join(lines), PythonLexer(), formatter).rstrip("\n")


def screen(columns, rows):
    """Full to every edge."""
    text = " ".join(" ".join(source_lines()).split()).encode("ascii", "replace").decode()
    return coloured(text[row * columns :][:columns] for row in range(rows))


def noise(columns, rows):
    def cell():
        colours = "38;2;{};{};{};48;2;{};{};{}".format(*random.randbytes(6))
        return f"\x1b[{colours}m{chr(random.randrange(33, 127))}"

    return "\n".join("".join(cell() for _ in range(columns)) for _ in range(rows))
