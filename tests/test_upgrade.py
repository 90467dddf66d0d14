"""The released commit is run for real, and then replaced by this code in the same environment."""

import io
import json
import re
import subprocess
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from bot.demo.sandbox import eventually
from tests.support.hosts import executable

RELEASES = {"0.1.0": "6d44828"}
ROOT = Path(__file__).parents[1]


class Install:
    """A virtual environment that borrows our libraries, and whose gonogo can be swapped."""

    def __init__(self, folder):
        venv.create(folder / "venv", symlinks=True)
        self.folder = folder
        self.program = folder / "gonogo"
        executable(self.program, f'#!/bin/sh\nexec {folder}/venv/bin/python -I -m bot "$@"\n')

    def _use(self, source):
        [packages] = self.folder.glob("venv/lib/*/site-packages")
        (packages / "gonogo.pth").write_text(f"{source}\n{sysconfig.get_path('purelib')}\n")

    def release(self, version):
        archive = subprocess.run(["git", "archive", RELEASES[version]], cwd=ROOT, capture_output=True)
        if archive.returncode:
            pytest.skip("this needs a clone with the project's history")
        source = self.folder / version
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(source, filter="data")
        (about := source / f"gonogo-{version}.dist-info").mkdir()
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: gonogo\nVersion: {version}\n")
        self._use(source)

    def upgrade(self):
        self._use(ROOT)


@pytest.mark.parametrize("version", RELEASES)
def test_cards_held_text_hooks_and_a_host_carry_on_after_an_upgrade(sites, tmp_path, version):
    hub, far = sites(), sites()
    phone, install = hub.phone, Install(tmp_path)
    gonogo = install.program
    install.release(version)
    assert version in hub.run(gonogo, "--version")
    old = hub.start_bridge([gonogo, "run"])
    phone.write("/start " + re.search(r"start=(\S+)", hub.run(gonogo, "pair"))[1])
    phone.sees("Paired")
    hub.run(gonogo, "hooks", "install")
    hooks = (hub.home / ".claude/settings.json").read_bytes()
    hub.allow_counting()
    far.allow_counting()
    hub.run(gonogo, "host", "add", "lab", far.destination, "--program", gonogo)
    here, there = hub.agent(), far.agent("blog")
    phone.sees("lab:blog")
    bound = hub.bind()
    hub.deliver("build it")
    prompt = phone.sees("shop · Claude wants to run")
    phone.write("then the docs")
    held = phone.sees("Held", "Send")
    there.wake("build it")
    far_prompt = phone.sees("lab:blog · Claude wants to run")
    phone.write("/run lab:count")
    proposal = phone.sees("lab:count · run this?")
    phone.write("/agents")
    listed = phone.sees("Bind lab:blog")
    hub.expected_refusals = ["blocked"]
    hub.api.blocked.add(phone.chat)
    (hub.home / "report.txt").write_text("not sent yet")
    hub.run(gonogo, "notify", "The report", "--file", "report.txt")
    eventually(lambda: "Cannot send" in hub.run(gonogo, "status"), "the file to wait")

    install.upgrade()
    assert "Restart it first" in hub.error("log")
    old.terminate()
    old.wait()
    hub.api.blocked.clear()
    assert version not in hub.run(gonogo, "--version")
    hub.start_bridge([gonogo, "run"])
    assert phone.until(lambda: [one.file for one in phone.bubbles if one.file], "a file") == [b"not sent yet"]
    assert phone.tap(held, "Send") == ""
    assert phone.tap(prompt, "Allow") == ""
    phone.sees("shop · Claude", "The build is done")
    assert here.recorded("prompts", 2) == ["build it", "then the docs"]
    phone.sees("shop · Claude", "I got 13")
    phone.tap(bound, "Screen")
    assert phone.sees("shop", "Refresh").file.startswith(b"\x89PNG")

    hub.linked("lab")
    assert phone.tap(far_prompt, "Allow") == ""
    phone.sees("lab:blog · Claude", "The build is done")
    phone.tap(proposal, "Approve")  # its fingerprint is made in a new way, so it is shown again
    phone.tap(phone.sees("lab:count · run this?", "Reject"), "Approve")
    phone.sees("Exit status 0")
    assert (far.runs(), hub.runs()) == (1, 0)
    phone.tap(listed, "Bind lab:blog")
    phone.sees("Bound to lab:blog")
    hub.deliver("hello")
    assert there.recorded("prompts", 2) == ["build it", "hello"]

    assert (hub.home / ".claude/settings.json").read_bytes() == hooks
    assert [agent["name"] for agent in json.loads(hub.run(gonogo, "status", "--json"))["agents"]] == ["shop"]
    assert not any("has ended" in text for text in hub.bot_texts())
