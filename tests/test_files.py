"""Files that people write, and the stores' saved formats."""

import json
import sqlite3
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bridge.runtime.store
from bot import audit, pairing
from bot.chat.input.leases import Lease
from bot.store import BotStore
from bot.store.held import Held
from bot.telegram.incoming import INCOMING
from bot.telegram.outbox import Post
from bridge import config
from bridge.agents.drivers.hooks import install, json_text
from bridge.agents.kinds.known import KINDS
from bridge.agents.state.session import Record
from bridge.api.agents import Typed
from bridge.api.errors import Problem
from bridge.api.machine import EVENT, Notice
from bridge.api.values import Agent, Gate
from bridge.runtime.home import Home
from bridge.runtime.store import MachineStore
from renderers.text.actions import ACTION
from renderers.text.cards import Draft
from tests.support.stores import MIGRATIONS, SAMPLES

THEIRS = {"theme": "dünkel // dark", "hooks": {"Stop": [{"hooks": [{"command": "say done"}]}], "Other": []}}
SAVED = {
    "missing": None,
    "empty": "",
    "bare": "{}",
    "empty lists": '{"hooks": {"SessionStart": []}}',
    "one line": json.dumps(THEIRS, separators=(",", ":")),
    "tabs": json.dumps(THEIRS, indent="\t", ensure_ascii=False) + "\n",
    "windows": "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n"),
}
COMMENTED = '// mine\n{\n  /* "hooks": { */\n  "url": "http://x/*" // last, with a } in it\n}\n'
KIND = {kind.name: kind for kind in KINDS if kind.hook_events}


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GONOGO_HOME", str(tmp_path / "gonogo"))
    return Home.find()


def save(kind, text):
    path = kind.settings_file()
    path.parent.mkdir()
    if text is not None:
        (dotfile := path.parent.with_name("dotfile")).write_bytes(text.encode())
        dotfile.chmod(0o640)
        path.symlink_to(dotfile)
    return path


@pytest.mark.parametrize(
    ("name", "text"), [*((name, text) for name in KIND for text in SAVED.values()), ("gemini", COMMENTED)]
)
def test_uninstall_undoes_install_byte_for_byte(home, name, text):
    kind = KIND[name]
    path = save(kind, text)
    assert (install.install(kind, home), install.install(kind, home)) == (True, False)
    assert install.status(kind, home) == "installed"
    written = path.read_bytes().decode("utf-8-sig")
    assert set(json.loads(json_text.without_comments(written))["hooks"]) >= set(kind.hook_events)
    assert ("\n" in written.replace("\r\n", "")) == ("\r\n" not in (text or ""))
    assert (install.uninstall(kind), install.uninstall(kind)) == (True, False)
    if text is None:
        assert list(path.parent.iterdir()) == []
    else:
        assert (path.read_bytes().decode(), path.is_symlink(), path.stat().st_mode & 0o777) == (
            text,
            True,
            0o640,
        )


@pytest.mark.parametrize("text", [COMMENTED, SAVED["windows"], SAVED["one line"]])
def test_uninstall_keeps_what_was_edited_since(home, text):
    def edited(text):
        return text.replace("http://x", "http://y").replace("say done", "say more")

    path = save(KIND["gemini"], text)
    install.install(KIND["gemini"], home)
    path.write_bytes(edited(path.read_bytes().decode()).encode())
    install.uninstall(KIND["gemini"])
    assert path.read_bytes().decode() == edited(text)


def test_comments_are_refused_where_the_agent_would_refuse_them(home):
    path = save(KIND["claude"], '{\n  // mine\n  "a": 1\n}')
    with pytest.raises(Problem, match=r"settings\.json is not valid JSON: .* line 2"):
        install.install(KIND["claude"], home)
    assert "hooks" not in path.read_text()


@given(st.lists(st.sampled_from(["", " ", "\n", "\r\n", '// ],"\n', "/* , */"]), min_size=7, max_size=7))
def test_any_member_can_be_taken_out_of_commented_json(gaps):
    text = '[{}1{},{}{{"a": 2}}{},{}"//"{}]{}'.format(*gaps)
    whole = [1, {"a": 2}, "//"]
    for place in range(3):
        rest = json_text.remove(text, (place,))
        assert json.loads(json_text.without_comments(rest)) == whole[:place] + whole[place + 1 :]
        assert (rest.count("/* , */"), rest.count("// ]")) == (text.count("/* , */"), text.count("// ]"))
    assert json_text.remove(json_text.append(text, (), {"b": [3]}), (3,)) == text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('# mine\n\nquiet_huors = "22:00-07:00"', "line 3, quiet_huors: there is no such setting"),
        (
            '[commands.a]\nargv = ["x"]\n[commands.b]\r\nargv = ["x"]\r\n"timeuot" = 1',
            "line 5, commands.b.timeuot",
        ),
        ('[commands.a]\nargv = ["x"]\n\n[comands.b]\nargv = ["x"]', "line 4, comands: there is no such"),
        ('[commands.a]\nargv = ["x"]\n[commands.b]\nabout = "x"', "line 3, commands.b.argv: it is missing"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * (2 << 20), "larger than 1 MB"),
    ],
    ids=range(6),
)
def test_a_bad_config_is_named_with_its_line(tmp_path, text, words):
    (tmp_path / "config.toml").write_bytes(text.encode())
    with pytest.raises(Problem, match=words):
        config.load(tmp_path / "config.toml")


def test_a_bad_edit_leaves_the_last_good_settings(tmp_path):
    link, dotfile = tmp_path / "config.toml", tmp_path / "dotfile"
    link.symlink_to(dotfile)
    with pytest.raises(Problem, match="is a link to"):
        config.current(link)
    for text, hours in [
        ('quiet_hours = "22:00-07:00"', "22:00-07:00"),
        ('quiet_hours = "23:00', "22:00-07:00"),
        (None, "22:00-07:00"),
        ('\ufeffquiet_hours = "23:00-07:00" # late\r\n', "23:00-07:00"),
    ]:
        dotfile.write_bytes(text.encode()) if text else dotfile.unlink()
        assert config.current(link).quiet_hours == hours


STORES = {"bot": BotStore, "machine": MachineStore}
COLUMNS = {
    "bot": {
        "incoming FROM inbox WHERE incoming NOTNULL": INCOMING.validate_json,
        "post FROM outbox": Post.model_validate_json,
        "action FROM buttons": ACTION.validate_json,
        "agent FROM agents": Agent.model_validate_json,
        "agent FROM favourites": Agent.model_validate_json,
        "gate FROM cards": Gate.model_validate_json,
        "draft FROM cards": Draft.model_validate_json,
        "held FROM held": Held.model_validate_json,
        "lease FROM leases": Lease.model_validate_json,
        "entry FROM audit": audit.Entry.model_validate_json,
        "value FROM facts WHERE name = 'owner'": pairing.Owner.model_validate_json,
    },
    "machine": {
        "event FROM journal": EVENT.validate_json,
        "gate FROM gates": Gate.model_validate_json,
        "result FROM typed": Typed.model_validate_json,
        "agent FROM agents": Record.model_validate_json,
    },
}


def restore(home, name, version):
    path = home.private(f"{name}.db")
    with closing(sqlite3.connect(path)) as database:
        database.executescript((SAMPLES / f"{name}-{version}.sql").read_text(encoding="utf-8"))
    return path


def layout(store):
    tables = store.run("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    return {name: store.run(f"PRAGMA table_info('{name}')").fetchall() for (name,) in tables}


@pytest.mark.parametrize(
    ("name", "version"),
    [(name, number) for name, all in MIGRATIONS.items() for number in range(1, len(all) + 1)],
)
def test_a_saved_sample_of_every_format_opens(home, tmp_path, name, version):
    restore(home, name, version)
    store, fresh = STORES[name](home), STORES[name](Home.inside(tmp_path / "fresh"))
    assert layout(store) == layout(fresh), "Add a migration, then run: python -m tests.support.stores"
    for column, read in COLUMNS[name].items():
        assert [read(text) for (text,) in store.run(f"SELECT {column}")], column


@pytest.mark.parametrize("name", STORES)
def test_a_newer_format_is_refused_untouched(home, name):
    path = restore(home, name, 1)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    with pytest.raises(Problem, match="newer gonogo"):
        STORES[name](home)
    assert (path.read_bytes(), list(home.state.iterdir())) == (before, [path])


@pytest.mark.parametrize("name", STORES)
@pytest.mark.parametrize(("start", "end"), [(0, 100), (8192, 40_000)], ids=["head", "middle"])
def test_a_damaged_store_is_kept_aside_each_time(home, name, start, end):
    damaged = []
    for junk in (b"x", b"y"):
        (home.state / f"{name}.db").unlink(missing_ok=True)
        content = bytearray((path := restore(home, name, 1)).read_bytes())
        content[start:end] = junk * (end - start)
        path.write_bytes(content)
        damaged.append(content)
        with pytest.raises(Problem, match="is damaged, and is kept as"):
            STORES[name](home)
    assert [path.read_bytes() for path in sorted(home.state.glob("*.damaged"))] == damaged
    assert "A damaged store was replaced" in STORES[name](home).trouble()


def test_history_is_kept_for_so_long_and_up_to_a_size(home, monkeypatch):
    machine, chat = MachineStore(home), BotStore(home)
    monkeypatch.setattr(bridge.runtime.store, "KEEP_BYTES", 10_000)
    for number in range(20):
        machine.publish(Notice(who=str(number), text="x " * 430))
    audit.note(chat, "Owner", "Approved")

    def left_after(days):
        with monkeypatch.context() as later:
            later.setattr(time, "time", lambda now=time.time(): now + days * 86400)  # noqa: B008
            machine.prune()
            chat.prune()
        events = machine.run("SELECT event FROM journal").fetchall()
        return [int(EVENT.validate_json(text).who) for (text,) in events], len(audit.latest(chat, 5))

    assert [left_after(days) for days in (29, 31, 366)] == [(list(range(10, 20)), 1), ([], 1), ([], 0)]
