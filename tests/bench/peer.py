"""Runs the peers in a world and against its local Bot API.

The variable CCGRAM names an environment, outside the repository, with `ccgram==4.18.4` on Python 3.14.
AIPAGER names one with `aipager==1.3.10`.

    peer = Peer(world)      # before the agent starts, as this installs ccgram's hooks
    peer.start(desk.pane)   # binds a topic to each pane, whose own process must be the agent
    peer.write("hello")     # what it sends back is read with world.phone.sees(...)
"""

import json
import os
import re
import sys
from pathlib import Path

from bot.demo.botapi import ApiError
from bot.demo.sandbox import eventually

# ccgram has no setting for the API's address.
LAUNCHER = """
import os
from telegram.ext import ApplicationBuilder

url, token = os.environ["GONOGO_API_URL"], ApplicationBuilder.token
api, files = f"{url}/bot", f"{url}/file/bot"
ApplicationBuilder.token = lambda self, it: token(self, it).base_url(api).base_file_url(files)

from ccgram.main import main
main()
"""


def program(name="python", variable="CCGRAM"):
    path = Path(os.environ.get(variable, ""), "bin", name)
    if variable not in os.environ or not path.exists():
        sys.exit(f"Set {variable} to an environment that has {variable.lower()}. See docs/performance.md.")
    return path


def be_lenient(api):
    """The local Bot API knows only what gonogo calls. The rest is acknowledged here."""
    strict = api.call

    def call(token, method, given):
        given.pop("parse_mode", None)
        if "rich_message" in given:
            given["text"] = json.loads(given["rich_message"])["markdown"]
            method = method.replace("Rich", "")
        if method == "editMessageReplyMarkup":
            given["text"], method = api.bubbles[int(given["message_id"])].text, "editMessageText"
        try:
            return strict(token, method, given)
        except ApiError as error:
            is_unknown = error.code == 404 and not method.startswith("get")
            if is_unknown or method in ("setMessageReaction", "setMyCommands"):
                return True
            raise

    api.call = call


def start_aipager(world):
    """Returns the command that starts a session, which it addresses as /shop."""
    be_lenient(world.api)
    aipager = program("aipager", "AIPAGER")
    world.env |= {
        "AIPAGER_TELEGRAM_API_BASE": world.env["GONOGO_API_URL"],
        "AIPAGER_INSTANCE_DIR": str(world.home / "aipager"),
        "MINIAPP_ENABLED": "0",
        "PATH": f"{aipager.parent}:{world.env['PATH']}",
    }
    (world.home / "aipager").mkdir()
    (world.home / "token").write_text(world.api.token)
    world.phone.write("/start")
    world.run(aipager, "setup", "--token-file", "token", "--chat-id", str(world.phone.chat))
    polls = world.api._polls
    with world.log.open("a") as log:
        world.start(aipager, "start", stdout=log, stderr=log)
    eventually(lambda: world.api._polls > polls, "its first poll")
    return [aipager, "session", "shop", "--permission-mode", "default"]


class Peer:
    def __init__(self, world):
        self.world = world
        be_lenient(world.api)
        world.run(program("ccgram"), "hook", "--install")

    def start(self, *panes):
        world, user = self.world, self.world.phone.chat
        world.api.add(user, False, text="/start")  # makes the chat, and takes the id of the General topic
        with world.api.changed:
            world.api.forums.add(user)
            threads = [world.api.add_topic(user, pane.window_id) for pane in panes]
        self.thread, pane = threads[0], panes[0]
        state = {
            "chat_thread_bindings": {
                f"{user}:{user}:{thread}": it.window_id for thread, it in zip(threads, panes, strict=True)
            },
            "group_chat_ids": {f"{user}:{thread}": user for thread in threads},
            "private_topic_chats": [user],
        }
        (world.home / ".ccgram").mkdir(exist_ok=True)
        (world.home / ".ccgram/state.json").write_text(json.dumps(state))
        env = {
            "TELEGRAM_BOT_TOKEN": world.api.token,
            "ALLOWED_USERS": str(user),
            "TMUX_SESSION_NAME": pane.session_name,
            "CCGRAM_MULTIPLEXER": "tmux",
        }
        polls = world.api._polls
        with world.log.open("a") as log:
            self.process = world.start(program(), "-I", "-c", LAUNCHER, env=env, stdout=log, stderr=log)
        with world.api.changed:
            assert world.api.changed.wait_for(lambda: world.api._polls > polls, 180), world.log.read_text()
        return self.process

    def write(self, text):
        marks = [{"type": "bot_command", "offset": 0, "length": len(it)} for it in re.findall(r"^/\w+", text)]
        return self.world.phone.write(
            text, message_thread_id=self.thread, is_topic_message=True, entities=marks
        )
