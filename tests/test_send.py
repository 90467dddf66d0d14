"""`/send` and its eight locks."""

import asyncio
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib

import pytest

from bridge.api.errors import Problem
from bridge.repo import fetch, file_check
from bridge.runtime.home import Home
from tests.support import samples
from tests.support.projects import repository, write

SECRET = "ghp_" + "a1B2" * 9


def zipped(name, text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return packed.getvalue()


def tarred(name):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo(name))
    return packed.getvalue()


def test_files_are_found_by_path_name_or_buttons_in_an_agents_repository(world):
    phone, shop = world.phone, repository(world, "shop")
    write(shop / "docs/a report.md", "All is well.")
    write(shop / "docs/server.pem", "x")
    world.agent("shop/docs")
    world.bind("docs")
    phone.write("/send")
    phone.tap(phone.sees("which file?"), "docs/")
    listing = phone.sees("docs/ · which file?")
    assert listing.labels == ["a report.md", "Up"]
    phone.tap(listing, "a report.md")
    sent = phone.sees("shop · docs/a report.md")
    assert (sent.file_name, sent.file) == ("a report.md", b"All is well.")
    phone.write("/send REPORT")
    assert phone.sees("REPORT · which file?").labels == ["docs/a report.md"]
    phone.write("/send docs/server.pem")
    phone.sees("lock: secret's name")
    phone.write("/state")
    phone.sees("shop · on main", "Agent docs")


def test_a_name_is_found_as_a_phone_types_it_and_every_button_leads_somewhere(bare, monkeypatch):
    monkeypatch.setenv("HOME", str(bare.home))
    root, _ = repository(bare, "shop"), repository(bare, "shop/nested")
    for name in [
        "cafe\u0301.txt",
        "it's",
        "a--b",
        "'quoted'",
        "space ",
        "src/app.py",
        "nested/inner",
        "gone",
    ]:
        write(root / name, name)
    bare.run("git", "add", "gone", cwd=root)
    (root / "gone").unlink()

    def find(path):
        return asyncio.run(fetch.find(root, path, Home.inside(bare.home / "gonogo")))

    def reachable(path):
        found = find(path)
        return [it for choice in found.choices for it in reachable(choice)] or [found.content.decode()]

    for typed, name in {
        "Caf\xe9": "cafe\u0301.txt",
        "it’s": "it's",
        "a—b": "a--b",
        "`src/app.py:12:4`": "src/app.py",
        "src\\app.py": "src/app.py",
    }.items():
        assert reachable(typed) == [name]
    assert reachable("") == [
        "nested/inner",
        "src/app.py",
        "'quoted'",
        "a--b",
        "cafe\u0301.txt",
        "it's",
        "space ",
    ]


def test_each_lock_names_itself(bare, monkeypatch):
    monkeypatch.setenv("HOME", str(bare.home))
    root = repository(bare, "shop")
    home = Home.inside(root / "own")
    for name, content in {
        "../outside": "x",
        "../shop-next/file": "x",
        ".hidden/notes": "x",
        "conf/prod.env": "x",
        "id_rsa.bak": "x",
        "secrets/db.yaml": "x",
        "secrets/manager.go": "text",
        "build/out": "x",
        ".gitignore": "build/\n",
        "dump.sql": "x",
        ".gitleaks.toml": '[extend]\npath = "base.toml"\n',
        "base.toml": "[[rules]]\nid = 'dumps'\npath = '''\\.sql\\z'''\n",
        "own/state/bot.db": "x",
        "own/config.toml": "x",
        "notes": f"one\ntwo {SECRET}",
        "wide": f"two {SECRET}".encode("utf-16"),
        "edge": " " * ((1 << 18) - 9) + SECRET,
        "doc.docx": zipped("word/document.xml", SECRET),
        "all.tgz": tarred("app/.env"),
        "log.gz": gzip.compress(SECRET.encode()),
        "log.xz": lzma.compress(b"x"),
        "big": "",
        "fine.zip": zipped("a", "text"),
        ":(top)fine": "text",
    }.items():
        write(root / name, content)
    os.truncate(root / "big", file_check.LARGEST + 1)
    os.mkfifo(root / "pipe")
    os.link(bare.home / "outside", root / "hard")
    for link, target in {"out": "..", "shy": ".hidden/notes", "alias": "build/out", "ring": "ring"}.items():
        (root / link).symlink_to(target)

    def send(path):
        return asyncio.run(fetch.find(root, path, home)).content

    for lock, paths in {
        "outside the project": ["../outside", "../missing", "out/outside", "../shop-next/file", "~", "hard"],
        "hidden": [".hidden/notes", "shy", ".git/config", ".git"],
        "secret's name": ["conf/prod.env", "id_rsa.bak", "secrets/db.yaml", "all.tgz"],
        "size and kind": ["big", "pipe", "ring"],
        "ignored by git": ["build/out", "alias"],
        "gitleaks": ["dump.sql"],
        "gonogo's own state": ["own/state/bot.db", "own/config.toml"],
        "secrets inside": ["notes", "wide", "edge", "doc.docx", "log.gz", "log.xz"],
    }.items():
        for path in paths:
            with pytest.raises(Problem, match=f"lock: {lock}"):
                send(path)
    assert send(str(root / "fine.zip")) == (root / "fine.zip").read_bytes()
    assert send(":(top)fine") == send("secrets/manager.go") == b"text"
    for undecidable in ["[[rules", "[[rules]]\npath = '[[:alpha:]]'", "rules = 1"]:
        write(root / "base.toml", undecidable)
        with pytest.raises(Problem, match="lock: gitleaks"):
            send("fine.zip")
    (root / ".gitleaks.toml").unlink()
    write(root / ".git/config", "[broken")
    with pytest.raises(Problem, match="git cannot say"):
        send("fine.zip")


def test_a_secret_on_a_compressed_page_of_a_pdf_is_found():
    def pdf(words):
        page = zlib.compress(f"BT /F1 12 Tf ({words}) Tj ET".encode())
        return b"%PDF-1.4\n1 0 obj <</Filter /FlateDecode>> stream\n" + page + b"\nendstream endobj"

    asyncio.run(file_check.check("report.pdf", pdf("All is well")))
    with pytest.raises(file_check.Locked, match="a page seems to hold a secret"):
        asyncio.run(file_check.check("report.pdf", pdf(samples.github_token())))
