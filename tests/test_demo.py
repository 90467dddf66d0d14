"""The demo, and the local Bot API that the other tests rely on."""

import json
import re
import signal
import time
from pathlib import Path

import httpx
import pytest


def test_the_tour_passes_in_a_project_that_has_its_own_bot_folder(bare):
    (bare.home / "bot").mkdir()
    (bare.home / "bot/__init__.py").write_text("raise SystemExit(2)")
    printed = bare.run("gonogo", "demo", "--tour")
    assert len(re.findall(r"^  ok ", printed, re.MULTILINE)) == 3
    assert not (bare.home / ".claude/settings.json").exists()


def test_the_page_needs_its_secret_and_ctrl_c_clears_up(bare):
    demo = bare.gonogo("demo")
    printed = "".join(demo.stdout.readline() for _ in range(5))
    url, folder = re.search(r"http://127\.0\.0\.1\S+", printed)[0], re.search(r"-S (\S+)/tmux-", printed)[1]
    with httpx.Client(base_url=url, trust_env=False, timeout=30) as page:
        assert "gonogo demo" in page.get("").text
        assert page.post(url[:-3] + "/write", data={"text": "/status"}).status_code == 404
        page.post("write", data={"text": "/agents"})
        chat, deadline = {"version": -1}, time.monotonic() + 30
        while "Bind shop" not in json.dumps(chat):
            assert time.monotonic() < deadline
            chat = page.post("chat", data={"seen": chat["version"]}).json()
        assert "Sample agent" in page.post("terminal").text
    demo.send_signal(signal.SIGINT)
    assert bare.finish(demo)[0] in (0, 130)
    assert not Path(folder).exists()


def keyboard(*rows):
    return json.dumps(
        {"inline_keyboard": [[{"text": "b", "callback_data": data} for data in row] for row in rows]}
    )


@pytest.fixture
def call(bare):
    bare.expected_refusals = [""]
    bare.phone.write("hello")
    with httpx.Client(
        base_url=f"{bare.env['GONOGO_API_URL']}/bot{bare.api.token}/", trust_env=False
    ) as client:
        yield lambda method, **given: client.post(
            method, data={"chat_id": 1001, "text": "hi", **given}
        ).json()


def test_the_local_api_refuses_what_telegram_refuses(bare, call):
    sent = call("sendMessage")["result"]["message_id"]
    for method, given, words in [
        ("sendMessage", {"text": "😀" * 2049}, "message is too long"),
        ("sendMessage", {"text": " \n"}, "text must be non-empty"),
        ("sendMessage", {"chat_id": 5}, "chat not found"),
        ("sendMessage", {"entities": '[{"type": "bold", "offset": 1, "length": 2}]'}, "can't parse entities"),
        ("sendMessage", {"reply_markup": keyboard(["é" * 33])}, "BUTTON_DATA_INVALID"),
        ("sendMessage", {"reply_markup": keyboard("123456789")}, "reply markup is too long"),
        ("sendMessage", {"reply_parameters": '{"message_id": 99}'}, "message to be replied not found"),
        ("editMessageText", {"message_id": sent}, "message is not modified"),
        ("editMessageText", {"message_id": 1}, "can't be edited"),
        ("setMessageReaction", {"message_id": 1, "reaction": '[{"emoji": "✅"}]'}, "REACTION_INVALID"),
        ("answerCallbackQuery", {"callback_query_id": "1"}, "query is too old"),
    ]:
        assert words in call(method, **given)["description"]
    assert call("sendMessage", text="a\tb\u202e")["result"]["text"] == "a b"
    assert [call("sendMessage") for _ in range(45)][-1]["parameters"]["retry_after"] in range(1, 6)
    bare.api.blocked.add(1001)
    assert call("sendMessage")["error_code"] == 403


def test_the_local_api_repeats_updates_until_confirmed_and_drops_old_taps(bare, call, monkeypatch):
    bare.phone.press(bare.phone.bubbles[0], "data")
    assert len(call("getUpdates")["result"]) == len(call("getUpdates")["result"]) == 2
    later = time.time() + 151
    monkeypatch.setattr(time, "time", lambda: later)
    assert [update["update_id"] for update in call("getUpdates")["result"]] == [1]
    assert call("getUpdates", offset=2)["result"] == []
