"""`/newproject`: a new repository, set up by the dw that comes with gonogo."""

import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from bridge import config
from bridge.api.errors import Problem
from bridge.api.values import Ask, Decision, Outcome, State
from bridge.gates import rules
from bridge.projects.systems.system import Missing, Plan, System, as_argument, not_done
from bridge.runtime import process
from bridge.runtime.home import Home, short_path
from bridge.runtime.python import PYTHON

DW = (*PYTHON, "-m", "dw_pmo.launcher")


def mend_prefix(root: Path, slug: str) -> None:
    """dw 1.15 would read the example after the prefix as part of it."""
    readme = root / "pm/roadmap" / slug / "README.md"
    readme.write_text(re.sub(r"(Story ID prefix.*?) \(e\.g\..*", r"\1", readme.read_text()))


def plan(home: Home, add: Callable[[Path], tuple[System, bool]], words: Sequence[str]) -> Plan:
    under = config.current(home.config).projects.new_under
    if under is None:
        raise Problem(
            f"First say where new projects go. In {short_path(home.config)}, under [projects], "
            'write: new_under = "~/code"'
        )
    if not (parent := Path(under).expanduser()).is_dir():
        raise Problem(f"New projects go under {under}, which is not a folder. Create it at the desk.")
    if not (title := as_argument(" ".join(words))):
        raise Missing("What is the new project called?")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9 _-]{0,49}", title):
        raise Problem(
            "A project's name starts with a letter, and has at most 50 of a-z, digits, spaces and dashes."
        )
    parts = re.findall(r"[a-z0-9]+", title.lower())
    slug = "-".join(parts)
    prefix = re.sub(r"\d", "", "".join(part[0] for part in parts) if len(parts) > 1 else slug[:3])[:4].upper()
    if (root := parent.resolve() / slug).exists():
        raise Problem(f"{short_path(root)} exists already. Choose another name.")
    steps = [["init", "."], ["new-project", ".", slug, title, prefix]]

    async def act(decision: Decision) -> Outcome:
        try:
            root.mkdir()
        except OSError as error:
            raise Problem(f"Cannot create {short_path(root)}: {error.strerror}.") from error
        for step in steps:
            if (ran := await process.run([*DW, *step], cwd=root, seconds=120)).status != 0:
                return not_done(ran, f"{short_path(root)} is left as far as it got.")
        mend_prefix(root, slug)
        return Outcome(
            state=State.DONE, words=f"{add(root)[0].project} is ready. /new starts an agent in it."
        )

    ask = Ask(
        who=slug,
        title="create this project?",
        code="\n".join(shlex.join(["dw", *step]) for step in steps),
        note=f"in the new folder {short_path(root)}",
        fingerprint=rules.fingerprint(root, steps),
    )
    return Plan(ask, act)
