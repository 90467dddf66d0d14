"""How to start a child that imports gonogo or one of its dependencies."""

import sys

# As -I does, these keep a project's own `bot` folder out. Unlike it, they allow `pip install --user`.
PYTHON = (sys.executable, "-E", "-P")
GONOGO = (*PYTHON, "-m", "bot")
