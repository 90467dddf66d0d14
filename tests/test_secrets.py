"""How much the masking catches, and how much it spoils. `pytest -s` prints the scores."""

import random
import sys
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

from bridge import secrets
from bridge.api.screen import Screen, parse
from bridge.gates import rules
from bridge.secrets.finding import find
from bridge.secrets.on_screen import mask_screen
from tests.support.samples import github_token
from tests.support.secret_set import ORDINARY, SECRETS, fill

DRAWS = 20


def leaks(text, parts):
    """Any six characters in a row count."""
    return any(part[at : at + 6] in text for part in parts for at in range(len(part) - 5))


def test_secrets_are_caught():
    draw, missed = random.Random(1), Counter()
    for line in SECRETS * DRAWS:
        text, parts = fill(line, draw)
        missed[line] += leaks(secrets.mask(text), parts)
    caught = 1 - missed.total() / (len(SECRETS) * DRAWS)
    print(f"\n{caught:.1%} of {len(SECRETS)} kinds, {DRAWS} draws each. Missed: {dict(+missed)}")
    assert caught >= 0.999


def test_hardly_any_ordinary_line_is_touched():
    """Real code is Python's own library. The look-alikes are far harder, and are scored apart."""
    library = Path(sysconfig.get_path("stdlib"))
    files = [path for folder in ("", "http", "email", "urllib") for path in (library / folder).glob("*.py")]
    code = "\n".join(path.read_text(encoding="utf-8") for path in files)
    lines, touched = sum(map(bool, code.split("\n"))), len(find(code))
    draw = random.Random(1)
    spoilt = Counter(line for line in ORDINARY * DRAWS if find(fill(line, draw)[0]))
    print(
        f"\n{touched} of {lines} lines of code. {spoilt.total()} of {len(ORDINARY) * DRAWS}: {dict(spoilt)}"
    )
    assert lines > 50_000
    assert touched <= 10
    assert not spoilt


@pytest.mark.parametrize("width", [64, 70])
@pytest.mark.parametrize("gutter", ["", " ", "+", "-", "    12 │ "])
def test_any_view_of_a_private_key_is_masked_and_a_certificate_is_not(width, gutter):
    body = "⏎".join([f"«b64 {width}»"] * 6 + ["«b64 19»="])
    key, parts = fill(f"-----BEGIN PRIVATE+KEY-----⏎{body}⏎-----END PRIVATE+KEY-----", random.Random(width))
    rows = [gutter + row for row in key.split("\n")]
    for first in range(len(rows)):
        for last in range(first + 3, len(rows) + 1):
            view = "\n".join(["$ less server.pem", *rows[first:last], ":"])
            screen = mask_screen(Screen(rows=parse(view), width=120))
            for shown in (secrets.mask(view), "\n".join(screen.lines())):
                assert not leaks(shown, parts), shown
                assert "$ less server.pem" in shown
    certificate = "\n".join(rows).replace("PRIVATE KEY", "CERTIFICATE")
    assert secrets.mask(certificate) == certificate


def test_a_mask_never_covers_an_operator():
    command = "echo password=';reboot;' token=\"$(reboot1)\""
    assert secrets.mask(command) == "echo password=';[masked];' token=\"$(reboot1)\""
    assert secrets.mask("PASSWORD=x1y2&reboot1") == "PASSWORD=[masked]&[masked]"
    assert rules.hides_code("PASSWORD=x1y2&reboot1")


def test_no_way_out_carries_a_secret(world):
    phone, secret = world.phone, github_token()
    desk = world.agent()
    world.bind()
    desk.script(("Bash", {"command": f"deploy {secret}", "description": secret}), reply=f"I used `{secret}`.")
    phone.tap(phone.sees("wants to run"), "Allow")
    phone.sees("I used [masked]")
    phone.write(f"/run {secret}")
    phone.sees("No commands are allowed")
    phone.write("/screen")
    phone.sees("Refresh")
    world.settle()
    sent = [(it.text, it.labels, it.file_name) for it in phone.bubbles if it.from_bot]
    assert not leaks(f"{sent} {world.output('log', '--json')} {world.log.read_text()}", [secret[4:]])


def test_a_traceback_in_the_log_is_masked(bare):
    fails = "try: raise KeyError(sys.argv[1])\nexcept KeyError: running.log.exception('It failed.')"
    code = f"import sys\nfrom bot import running\nrunning.log_to_stderr()\n{fails}"
    child = bare.start(sys.executable, "-I", "-c", code, f"/bot{bare.api.token}/getMe {github_token()}")
    log = child.communicate()[1]
    assert log.endswith("[masked]/getMe [masked]'\n")
    assert not leaks(log, [bare.api.token[11:]])


@pytest.mark.parametrize(
    "line",
    [
        "UUID=dcdeb525-ea16-4b14-96bc-52669f8b28f6 / ext4",
        "click/core.py,sha256=Qm3xT9aLw2Zr8Kd1Vb6Ny4Hc7Js0Pf5Ge2Ui9Ox3Rt8,114748",
        'FIELDS = ("start_token", "starts_work")',
        "manager->getKey = xmlSecKeysMngrGetKey;",
    ],
)
def test_names_and_digests_are_left_alone(line):
    assert secrets.mask(line) == line
